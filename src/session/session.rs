//! One page's requests, and the work that they ask for, a slice at a time.

use std::mem::take;
use std::rc::Rc;

use super::background::Slice;
use super::compare::Comparer;
use super::fixes::Proofs;
use super::history::{History, Origin, Reason, is_same_work};
use super::learn::{Outcome, Tutor};
use super::projection::Forecast;
use super::simulation::{END, Simulation};
use super::tune::Bench;
use super::work::Work;
use super::{files, import, job, opening, view};
use joinlab_core::{Message, Moment, msg};
use joinlab_protocol::learn::{News, Order};
use joinlab_protocol::{Change, Look, Mode, Numbered, Reply, Request, Source};
use joinlab_scenario::run::Target;
use joinlab_scenario::{Scenario, View};

/// Give it requests, call [`Session::work`] until that is false, and take its replies. It never blocks for long, so
/// a newer edit cancels the run of an older one.
pub struct Session {
    requests: Vec<Numbered<Request>>,
    replies: Vec<Numbered<Reply>>,
    /// The number of the last request that was handled.
    serial: u32,
    /// `None` until something is opened.
    work: Option<Work>,
    simulation: Option<Simulation>,
    proofs: Proofs,
    comparer: Comparer,
    forecast: Forecast,
    bench: Bench,
    tutor: Tutor,
    look: Look,
    target: Target,
    /// Where the cursor last came to rest, unless at the end.
    moment: Option<Moment>,
    /// The scenario of the last link that was sent.
    linked: Option<Scenario>,
    /// The revision of the history that the page was last sent, and the origin of the work then.
    sent_history: Option<(u32, Origin)>,
    draft: import::Draft,
    stored: import::Stored,
    /// Whether the page is waiting for a frame, and for [`Reply::Settled`] after it.
    owes_frame: bool,
}

impl Default for Session {
    fn default() -> Self {
        Self {
            requests: Vec::new(),
            replies: Vec::new(),
            serial: 0,
            work: None,
            simulation: None,
            proofs: Proofs::default(),
            comparer: Comparer::default(),
            forecast: Forecast::default(),
            bench: Bench::default(),
            tutor: Tutor::default(),
            look: Look::default(),
            target: END,
            moment: None,
            linked: None,
            sent_history: None,
            draft: import::Draft::default(),
            stored: import::Stored::default(),
            owes_frame: false,
        }
    }
}

impl Session {
    pub fn receive(&mut self, mut request: Numbered<Request>) {
        // Of the steps of a drag that have piled up, only the last needs doing.
        if let Request::Change { change, continues: continues @ true } = &mut request.body
            && let Some(Request::Change { change: last, continues: before }) = self.requests.last().map(|it| &it.body)
            && last.has_target_of(change)
        {
            *continues = *before;
            self.requests.pop();
        }
        // Likewise, only the last of several texts needs planning.
        if let Request::Type { before, continues: continues @ true, .. } = &mut request.body
            && let Some(Request::Type { before: first, continues: earlier, .. }) =
                self.requests.last().map(|it| &it.body)
        {
            before.clone_from(first);
            *continues = *earlier;
            self.requests.pop();
        }
        self.requests.push(request);
    }

    pub fn replies(&mut self) -> Vec<Numbered<Reply>> {
        take(&mut self.replies)
    }

    /// Does a short slice of work. Returns whether there is more to do.
    pub fn work(&mut self) -> bool {
        let is_busy = self.simulate() || self.grade();
        // Proofs take turns with the rest, so that a long run or a sweep does not keep the fixes waiting.
        self.prove() || is_busy
    }

    /// Proves only after the frame is sent, so that the page draws first. Returns whether there was anything to prove.
    fn prove(&mut self) -> bool {
        let Some(work) = self.work.as_ref().filter(|_| !self.owes_frame) else { return false };
        let Some(replies) = self.proofs.advance(&work.scenario) else { return false };
        for reply in replies {
            self.reply(reply);
        }
        true
    }

    /// Grades only once the frame has been sent, so that the page draws first. Returns whether there is more to grade.
    fn grade(&mut self) -> bool {
        if let Some(grade) = self.tutor.advance() {
            self.tell(grade);
        }
        self.tutor.is_grading()
    }

    fn tell(&mut self, news: News) {
        self.reply(Reply::Learn(Box::new(news)));
    }

    fn simulate(&mut self) -> bool {
        for Numbered { serial, body } in take(&mut self.requests) {
            self.serial = serial;
            self.owes_frame = true;
            if let Err(cause) = self.handle(body) {
                self.reply(Reply::Refused(cause));
            }
        }
        let Some(simulation) = &mut self.simulation else {
            if self.owes_frame {
                self.settle();
            }
            return false;
        };
        simulation.cover(&self.look);
        if self.owes_frame && simulation.is_showable() {
            if let Some((moment, frame)) = simulation.show(self.target, &self.look) {
                self.moment = Some(moment).filter(|_| self.target != END);
                self.reply(frame);
                self.settle();
                // Compute a slice too. Otherwise playback, which asks for frame after frame, would starve a long run.
                self.advance();
            }
            return true;
        }
        self.advance()
    }

    /// Tells the page of the variants, if they are in sight and have changed.
    fn line_up(&mut self) {
        if self.look.mode == Mode::Compare
            && let Some(sound) = self.work.as_ref().and_then(|work| work.sound.as_ref())
            && let Some(lineup) = self.comparer.follow(sound)
        {
            self.reply(lineup);
        }
    }

    /// Does a slice of the work that the mode in sight needs. Returns whether there was any.
    fn advance_mode(&mut self) -> bool {
        let sound = self.work.as_ref().and_then(|work| work.sound.as_ref());
        let slices = match (self.look.mode, sound) {
            (Mode::Compare, _) => vec![self.comparer.advance()],
            // The page counts a request as done when its frame comes, so tuning waits until that has been sent.
            (Mode::Tune, Some(sound)) if !self.owes_frame => {
                vec![self.bench.advance(sound, &self.look), self.forecast.advance(sound)]
            }
            (Mode::Play | Mode::Tune, _) => Vec::new(),
        };
        let mut worked = false;
        for slice in slices {
            if let Slice::Worked(replies) = slice {
                worked = true;
                for reply in replies {
                    self.reply(reply);
                }
            }
        }
        worked
    }

    fn advance(&mut self) -> bool {
        self.line_up();
        if self.advance_mode() {
            return true;
        }
        let Some(simulation) = self.simulation.as_mut().filter(|it| !it.is_complete()) else { return false };
        for reply in simulation.advance() {
            self.owes_frame |= matches!(reply, Reply::Charts(_));
            self.reply(reply);
        }
        true
    }

    fn reply(&mut self, body: Reply) {
        self.proofs.follow(&body);
        self.replies.push(Numbered { serial: self.serial, body });
    }

    fn settle(&mut self) {
        if !self.look.playing {
            self.send_link();
        }
        self.owes_frame = false;
        self.line_up();
        self.reply(Reply::Settled);
    }

    fn send_link(&mut self) {
        let Some(work) = &mut self.work else { return };
        work.scenario.view = view::of(&self.look, self.moment);
        let store = self.stored.update(&work.scenario.workload);
        work.origin.files = self.stored.key();
        let history = Some((work.history.revision(), work.origin.clone()));
        let mut replies = Vec::from_iter(store);
        if self.sent_history != history {
            self.sent_history = history;
            self.linked = None;
            replies.push(Reply::History(Box::new(work.describe_history())));
        }
        if self.linked.as_ref() != Some(&work.scenario) {
            let mut link = files::link(self.linked.insert(work.scenario.clone()), self.stored.key());
            link.fragment = self.tutor.link(link.fragment, &work.scenario.view, work.origin.is_edited);
            replies.push(Reply::Link(link));
        }
        for reply in replies {
            self.reply(reply);
        }
    }

    fn handle(&mut self, request: Request) -> Result<(), Message> {
        if let Some(work) = &mut self.work {
            work.in_gesture &= matches!(
                request,
                Request::Change { continues: true, .. }
                    | Request::Type { continues: true, .. }
                    | Request::Look(_)
                    | Request::Seek(_)
            );
        }
        match request {
            Request::Open(source) => match files::lesson(&source) {
                Some(lesson) => self.tell(News::Linked(lesson?)),
                None => return self.open(source),
            },
            Request::Learn(order) => self.learn(order),
            Request::Change { change, .. } => return self.change(change),
            Request::Type { before, after, .. } => self.type_in(&before, after),
            Request::Restore(id) => self.restore(id),
            Request::Undo => self.edit(Work::undo),
            Request::Redo => self.edit(Work::redo),
            Request::Look(look) => self.look = look,
            Request::Seek(seek) => {
                let target = self.simulation.as_ref().and_then(|it| it.target(seek, self.target));
                self.target = target.unwrap_or(self.target);
            }
            Request::Import(request) => {
                let draft = self.work.as_ref().map(|work| self.draft.handle(request, &work.scenario)).transpose()?;
                self.reply(Reply::Import(draft.flatten().map(Box::new)));
            }
            Request::Tune(order) => self.bench.order(order),
            Request::Save(kind) => {
                if let Some(work) = &self.work {
                    self.reply(files::save(work, kind)?);
                }
            }
        }
        Ok(())
    }

    fn open(&mut self, source: Source) -> Result<(), Message> {
        let held = matches!(source, Source::Kept { held: true, .. });
        // Send the link again even if the work stays, since the address bar may hold a link that cannot be opened.
        self.linked = None;
        let lost_files = matches!(&source, Source::Kept { files: Some(files), .. } if files.is_empty());
        // A preset opens in the mode that the user is in.
        let mode = if matches!(source, Source::Preset(_)) { Some(self.look.mode) } else { None };
        let is_picked = matches!(source, Source::Preset(_) | Source::File(_));
        // After a reload the history comes from the page. A worker that has one has all that the page kept.
        let history = match &source {
            Source::Kept { history, earlier_files, .. } if self.work.is_none() => {
                History::from_kept(history, earlier_files)
            }
            _ => History::default(),
        };
        let (version, failure) = match opening::version(source) {
            Ok(version) => (version, lost_files.then(|| msg!("import-not-found"))),
            Err(cause) if self.work.is_none() => (opening::version(Source::Start)?, Some(cause)),
            Err(cause) => return Err(cause),
        };
        match mode.filter(|mode| *mode != Mode::Play) {
            Some(mode) => self.turn_to(&view::of(&Look { mode, ..Look::default() }, None)),
            None => self.turn_to(&version.scenario.view),
        }
        self.tutor.pause();
        if is_picked {
            self.tell(News::Left);
        }
        match &mut self.work {
            Some(work) => work.open(version, Reason::Opened),
            None => self.work = Some(Work::new(version, history)),
        }
        self.start(held);
        failure.map_or(Ok(()), Err)
    }

    /// Opens work that was set aside. A lesson is left, unless the work is an attempt at the challenge in sight.
    fn restore(&mut self, id: u32) {
        let Some(work) = &mut self.work else { return };
        let Some(version) = work.history.withdraw(id) else { return };
        let is_attempt = work.challenge.is_some() && work.challenge == version.origin.challenge;
        let view = version.scenario.view.clone();
        work.open(version, Reason::Restored);
        self.turn_to(&view);
        if !is_attempt {
            self.tutor.pause();
            self.tell(News::Left);
        }
        self.start(false);
    }

    fn learn(&mut self, order: Order) {
        let reason = if self.tutor.is_teaching() { Reason::PageTurned } else { Reason::Opened };
        let open = self.work.as_ref().map(|work| (&work.scenario, &work.origin));
        let Outcome { job, displaced, news } = self.tutor.order(order, open);
        if let Some(news) = news {
            self.tell(news);
        }
        self.linked = None;
        match (job, &mut self.work) {
            // A page that only looks at the same job in another way keeps its run.
            (Some(job), Some(work)) if is_same_work(&work.scenario, &job.scenario) => {
                work.origin.is_edited = job.origin.is_edited;
                self.look_at(&job.scenario.view);
                self.tell(News::Look(Box::new(self.look.clone())));
            }
            (Some(job), work) => {
                let view = job.scenario.view.clone();
                match work {
                    Some(work) => work.open(job, reason),
                    None => *work = Some(Work::new(job, History::default())),
                }
                self.turn_to(&view);
                return self.start(false);
            }
            (None, Some(work)) => {
                if let Some(attempt) = displaced {
                    work.history.set_aside(attempt, Reason::Opened);
                }
            }
            (None, None) => {}
        }
        let could_undo = self.work.as_ref().map(Work::can_undo);
        self.mark_challenge();
        if self.work.as_ref().map(Work::can_undo) == could_undo { self.follow_work() } else { self.announce() }
    }

    /// The work is an attempt at a challenge from when that challenge is turned to.
    fn mark_challenge(&mut self) {
        let Some(work) = &mut self.work else { return };
        work.challenge = self.tutor.challenge();
        if work.challenge.is_some() {
            work.origin.challenge.clone_from(&work.challenge);
        }
    }

    fn follow_work(&mut self) {
        let Some(work) = &self.work else { return };
        for news in self.tutor.follow(&work.scenario, work.origin.is_edited) {
            self.tell(news);
        }
    }

    /// Runs work that has just been opened, unless it is `held`.
    fn start(&mut self, held: bool) {
        self.mark_challenge();
        let Some(work) = &mut self.work else { return };
        work.sound = None;
        self.simulation = None;
        if held {
            work.problem = Some(job::obstacle(msg!("page-held")));
        } else {
            work.compile();
        }
        self.announce();
    }

    fn look_at(&mut self, view: &View) {
        self.look = view::look(view);
        self.moment = view.moment;
        self.target = view.moment.map_or(END, Target::Moment);
    }

    fn turn_to(&mut self, view: &View) {
        self.look_at(view);
        self.reply(Reply::Opened(Box::new(self.look.clone())));
    }

    fn change(&mut self, change: Change) -> Result<(), Message> {
        let Some(work) = &self.work else { return Ok(()) };
        let replaces_workload = match change {
            Change::Infer => Some(Reason::Inferred),
            Change::Import => Some(Reason::Imported),
            _ => None,
        };
        let next = work.changed(change, self.look.inspector.selected, &self.draft);
        match next.as_ref().ok().filter(|next| **next != work.scenario) {
            Some(next) => self.edit(|work| work.edit(next.clone(), replaces_workload)),
            // Send the job again, so that the slider goes back from the value that was refused.
            None => self.announce(),
        }
        next.map(drop)
    }

    fn type_in(&mut self, before: &str, after: String) {
        if self.work.as_ref().is_some_and(|work| work.scenario.sql == after) {
            return self.announce();
        }
        self.edit(|work| {
            work.return_to_text(before);
            work.edit(Scenario { sql: after, ..work.scenario.clone() }, None);
        });
    }

    fn edit(&mut self, edit: impl FnOnce(&mut Work)) {
        let Some(work) = &mut self.work else { return };
        let before = work.sound.clone();
        edit(work);
        work.compile();
        if let Some((before, after)) = before.zip(work.sound.clone()) {
            let (old, new) = (&before.scenario, &after.scenario);
            let [old_names, new_names] = [&before, &after].map(|it| it.plan().tables.iter().map(|table| &table.name));
            if !old_names.eq(new_names) || old.preset != new.preset || old.workload.start() != new.workload.start() {
                // The selected row, the chosen join and the moment belong to the old job, so the view starts afresh.
                let look = Look {
                    mode: self.look.mode,
                    picture: self.look.picture,
                    tune: self.look.tune.clone(),
                    ..Look::default()
                };
                self.turn_to(&view::of(&look, None));
            } else if let Some(moment) = self.moment.filter(|_| old.workload != new.workload || old.seed != new.seed) {
                self.target = Target::Time(moment.at);
            }
        }
        self.announce();
    }

    /// Tells the page of the work as it is now, and starts its run unless that has started.
    fn announce(&mut self) {
        let Some(work) = &self.work else { return };
        let running =
            self.simulation.take().filter(|it| work.sound.as_ref().is_some_and(|now| Rc::ptr_eq(&it.sound, now)));
        self.simulation = running.or_else(|| work.sound.clone().map(|sound| Simulation::new(sound, &self.look)));
        let job = job::describe(work);
        // The lineup goes first. When the job comes, the page takes every slider's value from the worker again.
        self.line_up();
        self.reply(Reply::Job(Box::new(job)));
        self.follow_work();
        self.send_link();
    }
}
