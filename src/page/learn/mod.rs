//! Learn: the course's pages, and the card that leads through a lesson beside the usual panels.

mod agenda;
mod card;
mod contents;
mod guide;
mod host;
mod key;
mod layout;
mod pages;
mod progress;
mod prose;
mod reference;
mod route;
mod tools;

use std::rc::Rc;

use wasm_bindgen::prelude::*;

use super::host::{callback, to_js};
use super::state::{Action, act};
pub use card::view as card;
use joinlab_core::{Message, msg};
use joinlab_protocol::course::{Course, Entry};
use joinlab_protocol::learn::{
    Card, Grade, Kind, LessonFile, LessonReply, LessonRequest, Source, TurnMode, split_links,
};
use joinlab_protocol::{Direction, Request, Seek};
use joinlab_views::prose::Prose;
pub use pages::view as page;
use progress::{OWN, Progress, Record};
pub use route::Route;
pub use tools::{Embed, corner, present};

#[derive(Default)]
pub struct Learning {
    pub route: Route,
    /// Fetched when it is first needed.
    course: Option<Rc<Course>>,
    fetching: bool,
    /// The last lesson that was opened from a file in this tab.
    pub file: Option<LessonFile>,
    pub card: Option<Box<Card>>,
    grade: Option<Grade>,
    grading: bool,
    failed: Option<Message>,
    /// Set while the worker has yet to be told of the route: what turning to it does to the open scenario.
    pending: Option<TurnMode>,
    /// Whether the address's scenario is being opened, which has to come first.
    arriving: bool,
    /// Whether the part that the card points at has yet to be scrolled to.
    needs_scrolling: bool,
    /// A prediction's page, and the option that was picked there.
    guess: Option<(usize, usize)>,
    hints: usize,
    notes: bool,
    /// The answer key's cards, by lesson.
    key: Vec<Vec<Card>>,
    progress: Progress,
}

pub enum Event {
    Go(Box<Route>),
    Fetched(Option<Box<Course>>),
    Turn(usize),
    Back,
    Next,
    Guess(usize),
    Hint,
    /// Opens the page's job as it was.
    Reset,
    Notes,
    Present(bool),
    ClearResults,
    RestoreResults,
    DeleteClearedResults,
}

fn raise(event: Event) {
    act(Action::Learn(event));
}

fn order(order: LessonRequest) {
    act(Action::Send(Request::Learn(order)));
}

pub fn listen_to_keys() {
    host::on_lesson_key(callback!(|name: String| {
        raise(match (name.as_str(), name.parse::<usize>()) {
            (_, Ok(option)) => Event::Guess(option),
            ("next", _) => Event::Next,
            ("back", _) => Event::Back,
            ("notes", _) => Event::Notes,
            _ => Event::Present(false),
        });
    }));
}

impl Learning {
    /// Reads the address. Returns the link to a scenario that its fragment holds, if it holds one.
    pub fn arrive(&mut self, fragment: &str, is_kept: bool) -> Option<String> {
        self.arriving = true;
        let route = Route::current();
        let link = if route.link.is_some() { split_links(fragment).1 } else { Some(fragment) };
        let link = link.filter(|link| !link.is_empty());
        self.enter(route, if is_kept || link.is_some() { TurnMode::Keep } else { TurnMode::Follow });
        link.map(String::from)
    }

    /// The file of the lesson that the address has, if that was opened from a file in this tab.
    pub fn open_file(&self) -> Option<LessonFile> {
        self.file.clone().filter(|file| Some(&file.link) == self.route.link.as_ref())
    }

    /// Tells a new worker of the lesson, once it has opened the work.
    pub fn resume(&mut self) {
        self.arriving = true;
        self.pending = Some(TurnMode::Keep);
    }

    /// Called when the worker has answered every request.
    pub fn settle(&mut self) {
        if std::mem::take(&mut self.arriving) {
            self.send_pending();
        }
        if self.card.is_some() && std::mem::take(&mut self.needs_scrolling) {
            host::bring_into_sight();
        }
    }

    pub fn is_busy(&self) -> bool {
        self.fetching || self.grading || (self.failed.is_none() && (self.is_opening() || self.missing_key().is_some()))
    }

    /// Whether the scenario in the worker is not yet the card's.
    pub fn is_opening(&self) -> bool {
        self.route.has_card() && self.card.is_none() && self.failed.is_none()
    }

    pub fn update(&mut self, event: Event) {
        let (page, pages) = (self.route.page(), self.card.as_ref().map_or(0, |card| card.kinds.len()));
        match event {
            Event::Go(route) => self.go(*route, true),
            Event::Fetched(course) => {
                self.course = course.map(Rc::from);
                self.fetching = false;
                if self.course.is_none() && self.route.link.is_none() {
                    self.failed = Some(msg!("learn-not-fetched"));
                }
                self.send_pending();
            }
            Event::Turn(page) => self.go(self.route.on_page(page), false),
            Event::Back if !self.route.has_lesson() => act(Action::Seek(Seek::Step(Direction::Back))),
            Event::Next if !self.route.has_lesson() => act(Action::Seek(Seek::Step(Direction::Forward))),
            Event::Back if page > 0 => self.update(Event::Turn(page - 1)),
            Event::Next if page + 1 < pages => self.update(Event::Turn(page + 1)),
            Event::Next if pages > 0 => self.go(self.after_lesson(), true),
            Event::Back | Event::Next => {}
            Event::Guess(option) => {
                if self.card.as_ref().is_some_and(|card| card.page == page && option < card.options.len()) {
                    self.guess = Some((page, option));
                    self.update(Event::Next);
                }
            }
            Event::Hint => {
                self.hints += 1;
                let hints = self.hints;
                self.note(|record| record.hints = record.hints.max(if record.solved { 0 } else { hints }));
            }
            Event::Reset => {
                self.pending = Some(TurnMode::Reset);
                self.send_pending();
            }
            Event::Notes => self.notes = !self.notes,
            Event::Present(on) => {
                self.route.present = route::flag(on);
                host::go(to_js(&self.route), false);
                host::bring_into_sight();
            }
            Event::ClearResults => self.progress.clear(),
            Event::RestoreResults => self.progress.restore(),
            Event::DeleteClearedResults => self.progress.delete_cleared(),
        }
    }

    pub fn hear(&mut self, news: LessonReply) {
        match news {
            LessonReply::Card(card) if self.route.has_card() => self.show(card),
            LessonReply::Card(_) | LessonReply::ViewState(_) => {}
            LessonReply::Attempt(attempt) => progress::store_attempt(attempt),
            LessonReply::Grading => self.grading = true,
            LessonReply::Grade(grade) => {
                if grade.passes() {
                    self.note(|record| record.solved = true);
                }
                self.grade = Some(grade);
                self.grading = false;
            }
            LessonReply::Key(cards) => {
                self.key.push(cards);
                self.ask_for_key();
            }
            LessonReply::Linked(file) => {
                let link = Some(file.link.clone());
                self.file = Some(file);
                self.go(Route { link, ..self.route.outside() }, true);
            }
            LessonReply::Left if self.route.has_card() || self.route.is_reading() => {
                self.go(self.route.outside(), true)
            }
            LessonReply::Left => {}
            LessonReply::Failed(cause) => {
                self.failed = Some(cause);
                self.card = None;
            }
        }
    }

    fn show(&mut self, card: Box<Card>) {
        let (page, kind) = (card.page, card.kind());
        let guess = self.guess.filter(|(asked, _)| asked + 1 == page).zip(card.answer.as_ref());
        let guess = guess.map(|((asked, option), (right, ..))| (asked, option == *right));
        host::point(&card.point);
        if self.route.page() >= card.kinds.len() {
            self.route = self.route.on_page(page);
        }
        self.card = Some(card);
        self.needs_scrolling = true;
        self.grading = false;
        self.grade.take_if(|_| kind != Kind::Challenge);
        self.note(|record| {
            record.page = page;
            record.peeked |= kind == Kind::Solution && !record.solved;
            record.guesses.extend(guess.filter(|(asked, _)| record.guesses.iter().all(|it| it.0 != *asked)));
        });
    }

    fn note(&mut self, change: impl FnOnce(&mut Record)) {
        let own = self.route.link.as_ref().and(self.card.as_ref()).map(|card| format!("{OWN}{}", card.title.get("")));
        if let Some(lesson) = own.or_else(|| self.route.lesson.clone()) {
            self.progress.note(lesson, change);
        }
    }

    /// A new place gets an entry in the browser's history. A page of the same lesson does not.
    fn go(&mut self, route: Route, is_new: bool) {
        host::go(to_js(&route), is_new);
        self.enter(route, TurnMode::Follow);
    }

    fn enter(&mut self, route: Route, mode: TurnMode) {
        if route.on_page(0) != self.route.on_page(0) {
            self.card = None;
            self.grade = None;
            self.guess = None;
            self.hints = 0;
            self.grading = false;
            host::point("");
        }
        self.route = route;
        self.pending = Some(mode);
        self.failed = None;
        if self.route.has_card() || self.route.is_reading() {
            self.progress.load();
            self.fetch();
        }
        self.send_pending();
    }

    fn fetch(&mut self) {
        if self.course.is_none() && !std::mem::replace(&mut self.fetching, true) {
            host::fetch_course(Closure::once_into_js(|course: JsValue| {
                raise(Event::Fetched(serde_wasm_bindgen::from_value(course).ok()));
            }));
        }
    }

    /// Tells the worker of the route, once the address's scenario is open and the course has been fetched.
    fn send_pending(&mut self) {
        let Some(mode) = self.pending.take_if(|_| !self.arriving && !self.fetching) else { return };
        match self.wanted(mode) {
            Some(wanted) => order(wanted),
            None => {
                self.failed.get_or_insert(msg!("learn-no-such-page"));
                order(LessonRequest::Leave);
            }
        }
        self.ask_for_key();
    }

    fn wanted(&self, mode: TurnMode) -> Option<LessonRequest> {
        let (route, course) = (&self.route, self.course.as_deref());
        let attempt = || progress::stored_attempt(route.lesson_name().unwrap_or_default());
        let turn = |lesson| LessonRequest::Turn { lesson, page: route.page(), mode, attempt: attempt() };
        Some(match (&route.link, &route.lesson) {
            (Some(link), _) => turn(self.open_file().map_or_else(|| Source::Link(link.clone()), Source::File)),
            (_, Some(name)) => turn(Source::Text(course?.lesson(name)?.file.clone())),
            _ if route.has_card() => LessonRequest::Show { step: self.exhibit()?.2.clone(), mode },
            _ => LessonRequest::Leave,
        })
    }

    /// The title, the text and the step of the claim or the guide's answer whose scenario is open.
    fn exhibit(&self) -> Option<(&Prose, &Prose, &String)> {
        let (course, at) = (self.course.as_deref()?, self.route.at.as_ref()?);
        if self.route.learn.as_deref() == Some("guide") {
            course.guide.iter().find(|it| it.id == *at).and_then(|it| Some((&it.title, &it.text, it.show.as_ref()?)))
        } else {
            course.claims.iter().find(|it| it.id == *at).and_then(|it| Some((&it.claim, &it.truth, it.show.as_ref()?)))
        }
    }

    fn next_lesson(&self) -> Option<&Entry> {
        let order = self.course.as_ref()?.order(self.route.agenda.as_deref());
        order.into_iter().skip_while(|it| Some(&it.name) != self.route.lesson.as_ref()).nth(1)
    }

    fn after_lesson(&self) -> Route {
        self.next_lesson().map_or_else(|| self.route.up(), |next| self.route.of_lesson(&next.name))
    }
}
