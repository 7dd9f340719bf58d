//! The answer key, for paper. Its answers and figures come from the same runs as the lessons'.

use yew::prelude::*;

use super::card::{changes, goals, kind_name};
use super::pages::{Page, heading};
use super::prose::{Reader, plain};
use super::tools::print;
use super::{Learning, order};
use crate::text::{say, t};
use joinlab_protocol::course::{Agenda, Entry};
use joinlab_protocol::learn::{Card, Kind, LessonRequest, Source};

impl Learning {
    pub(super) fn key_of(&self, lesson: &Entry) -> Option<&Vec<Card>> {
        self.key.iter().find(|cards| cards.first().is_some_and(|card| card.title == lesson.title))
    }

    pub(super) fn missing_key(&self) -> Option<&Entry> {
        let course = self.course.as_ref().filter(|_| self.route.learn.as_deref() == Some("key"))?;
        course.order(self.route.agenda.as_deref()).into_iter().find(|lesson| self.key_of(lesson).is_none())
    }

    /// One lesson at a time, so that the page fills as they come.
    pub(super) fn ask_for_key(&self) {
        if let Some(lesson) = self.missing_key() {
            order(LessonRequest::Key(Source::Text(lesson.file.clone())));
        }
    }
}

pub fn view(page: &Page, agenda: Option<&Agenda>) -> Html {
    let lesson = |lesson: &Entry| {
        let cards = page.learning.key_of(lesson).map_or(&[][..], Vec::as_slice);
        let card = |(place, card)| answers(page, card, cards.get(place + 1));
        html! {
            <section class="key">
                <h3>{plain(&lesson.title)}</h3>
                <div class="notes">{page.reader.paragraphs(&lesson.notes)}</div>
                if cards.is_empty() { <p class="muted">{page.learning.failed.as_ref().map_or_else(|| t!("page-computing"), say)}</p> }
                {for cards.iter().enumerate().map(card)}
            </section>
        }
    };
    let title = agenda.map_or_else(|| t!("learn-key"), |agenda| t!("learn-key-of", agenda = plain(&agenda.title)));
    html! {
        <>
            {heading(title, t!("learn-key-lead"))}
            <div class="row start">if page.learning.missing_key().is_none() { {print()} }</div>
            {for page.course.order(page.route.agenda.as_deref()).into_iter().map(lesson)}
        </>
    }
}

fn answers(page: &Page, card: &Card, next: Option<&Card>) -> Html {
    let reader = Reader { figures: &card.figures, ..page.reader };
    let right = next.and_then(|next| next.answer.as_ref()).map(|answer| answer.0);
    let option = |(place, text)| {
        html! { <li class={classes!((Some(place) == right).then_some("right"))}>{reader.line(text)}</li> }
    };
    html! {
        <div class="key-card">
            if card.kind() != Kind::Step { <h4 class="kind">{kind_name(card.kind())}</h4> }
            {reader.paragraphs(&card.text)}
            if !card.options.is_empty() { <ol>{for card.options.iter().enumerate().map(option)}</ol> }
            {changes(card)}
            if !card.goals.is_empty() { {goals(&card.goals)} }
        </div>
    }
}
