//! No work is lost: the session is driven as the page drives it, reloads included.

mod history;
mod incidents;
mod lessons;
mod schema;

use std::collections::BTreeMap;

use joinlab_core::RowId;
use joinlab_protocol::history::History;
use joinlab_protocol::learn::{Attempt, Grade, LessonReply};
use joinlab_protocol::text::english;
use joinlab_protocol::*;
use joinlab_scenario::Scenario;
use joinlab_scenario::workload::START;
use joinlab_session::Session;

/// A browser tab: a session, and what the page keeps of its replies.
#[derive(Default)]
struct Tab {
    session: Session,
    job: Option<Job>,
    frame: Option<Frame>,
    link: Option<Link>,
    history: History,
    grade: Option<Grade>,
    refusal: Option<String>,
    stored_files: BTreeMap<String, String>,
    stored_attempts: BTreeMap<String, String>,
}

impl Tab {
    fn open(source: Source) -> Self {
        let mut tab = Self::default();
        tab.ask(Request::Open(source));
        tab
    }

    fn preset(name: &str) -> Self {
        Self::open(Source::Preset(name.into()))
    }

    /// The first page, with an order deleted, a payment moved and an order added.
    fn with_edited_rows() -> Self {
        let mut tab = Self::open(Source::Start);
        let at = |seconds: f64| START.0 as f64 + seconds * 1000.0;
        tab.change(Change::DeleteRow(RowId { table: 0, entity: 3, ordinal: 0 }));
        let id = RowId { table: 1, entity: 2, ordinal: 0 };
        tab.change(Change::MoveRow { id, time: Some(at(40.0)), arrival: at(41.0) });
        tab.change(Change::AddRow { table: 0, at: at(100.0) });
        tab
    }

    fn send(&mut self, body: Request) {
        self.session.receive(Numbered { serial: 0, body });
    }

    fn ask(&mut self, request: Request) {
        self.send(request);
        self.refusal = None;
        while self.session.work() {}
        for reply in self.session.replies() {
            match reply.body {
                Reply::Job(job) => self.job = Some(*job),
                Reply::Frame(frame, _) => self.frame = Some(*frame),
                Reply::Link(link) => self.link = Some(link),
                Reply::History(history) => self.history = *history,
                Reply::Store { key, files } => _ = self.stored_files.insert(key, files),
                Reply::Refused(cause) => self.refusal = Some(english(&cause)),
                Reply::Learn(news) => self.hear(*news),
                _ => {}
            }
        }
    }

    fn hear(&mut self, news: LessonReply) {
        match news {
            LessonReply::Grade(grade) => self.grade = Some(grade),
            LessonReply::Attempt(Attempt { lesson, scenario: Some(json) }) => {
                _ = self.stored_attempts.insert(lesson, json)
            }
            LessonReply::Attempt(Attempt { lesson, scenario: None }) => _ = self.stored_attempts.remove(&lesson),
            _ => {}
        }
    }

    fn change(&mut self, change: Change) {
        self.ask(Request::Change { change, continues: false });
    }

    fn slide(&mut self, id: &str, value: f64) {
        self.change(Change::Slide(id.into(), Some(value)));
        assert_eq!(self.refusal, None);
    }

    fn paste(&mut self, sql: &str) {
        self.ask(Request::Type { before: self.sql(), after: sql.into(), continues: false });
    }

    /// Replaces each first text by its second wherever the SQL has it, all in one edit.
    fn replace(&mut self, edits: &[[&str; 2]]) {
        let mut sql = self.sql();
        for [old, new] in edits {
            assert!(sql.contains(old), "{old}");
            sql = sql.replace(old, new);
        }
        self.paste(&sql);
    }

    /// The same one key at a time, with a pause after each: in each place the old text is erased and the new one typed.
    fn retype(&mut self, edits: &[[&str; 2]]) {
        for [old, new] in edits {
            let kept = old.bytes().zip(new.bytes()).take_while(|(one, other)| one == other).count();
            let places: Vec<_> = self.sql().rmatch_indices(old).map(|(place, _)| place).collect();
            assert!(!places.is_empty(), "{old}");
            for place in places {
                let sql = self.sql();
                let erased = (kept..old.len()).rev().map(|length| &old[..length]);
                for text in erased.chain((kept + 1..=new.len()).map(|length| &new[..length])) {
                    self.paste(&format!("{}{text}{}", &sql[..place], &sql[place + old.len()..]));
                }
            }
        }
    }

    fn reload(&mut self) {
        self.reload_with_text(self.sql());
    }

    /// `sql` is in the editor, and the worker has not been sent it.
    fn reload_with_text(&mut self, sql: String) {
        let Link { work, files, .. } = self.link.take().unwrap();
        let history = std::mem::take(&mut self.history).kept;
        let earlier_files = history.file_keys.iter().map(|key| (key.clone(), self.stored_files[key].clone())).collect();
        let files = files.map(|key| self.stored_files[&key].clone());
        self.session = Session::default();
        self.frame = None;
        self.ask(Request::Open(Source::Kept { work, sql, held: false, files, history, earlier_files }));
    }

    fn job(&self) -> &Job {
        self.job.as_ref().unwrap()
    }

    fn sql(&self) -> String {
        self.job().sql.clone()
    }

    fn scenario(&self) -> Scenario {
        serde_json::from_str(&self.link.as_ref().unwrap().work).unwrap()
    }

    /// The events, the matches and the digest of the output.
    #[track_caller]
    fn result(&self) -> (u64, f64, String) {
        assert_eq!(self.job().problem.as_ref().map(|problem| english(&problem.text)), None, "{}", self.sql());
        let frame = self.frame.as_ref().unwrap();
        let matched = frame.figures.iter().find(|figure| figure.id == "matched").and_then(|figure| figure.value);
        (frame.events[1], matched.unwrap_or_default(), frame.digest.clone())
    }

    fn lost(&self) -> Vec<String> {
        self.history.lost.iter().map(english).collect()
    }

    fn restore_newest(&mut self) {
        self.ask(Request::Restore(self.history.set_aside[0].id));
    }
}

const OTHER_JOB: &str = "CREATE TABLE clicks (page STRING, n INT) WITH ('connector' = 'kafka', 'format' = 'json');
CREATE TABLE ads (page STRING, bid DOUBLE) WITH ('connector' = 'kafka', 'format' = 'json');
SELECT n, bid FROM clicks c JOIN ads a ON c.page = a.page";
