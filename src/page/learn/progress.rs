//! What the learner has done. It stays in this browser.

use serde::{Deserialize, Serialize};

use super::host;
use crate::host::to_js;
use crate::learn::prose::plain;
use crate::text::t;
use joinlab_protocol::course::Course;

/// Stored, so a field may be added but never changed.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// The name of one of the course's lessons or, after [`OWN`], the title of another.
    pub lesson: String,
    /// The last page seen, from 0.
    pub page: usize,
    /// Each prediction's page, and whether the first guess was right.
    pub guesses: Vec<(usize, bool)>,
    /// This and `peeked` stop counting once it is solved.
    pub hints: usize,
    /// Whether the worked solution has been seen.
    pub peeked: bool,
    pub solved: bool,
}

pub const OWN: &str = "own:";

#[derive(Default)]
pub struct Progress {
    pub records: Vec<Record>,
}

impl Record {
    pub fn describe(&self) -> String {
        let state = match (self.solved, self.peeked, self.hints) {
            (false, ..) => t!("learn-begun"),
            (true, true, _) => t!("learn-solved-after-solution"),
            (true, false, 0) => t!("learn-solved"),
            (true, false, hints) => t!("learn-solved-with-hints", hints = hints),
        };
        let (right, asked) = (self.guesses.iter().filter(|guess| guess.1).count(), self.guesses.len());
        if asked == 0 { state } else { t!("learn-with-guesses", state = state, right = right, asked = asked) }
    }
}

impl Progress {
    /// Another tab may have added to it. Without storage it lasts as long as the page.
    pub fn load(&mut self) {
        for record in host::records().into_iter().filter_map(|it| serde_wasm_bindgen::from_value::<Record>(it).ok()) {
            self.records.retain(|it| it.lesson != record.lesson);
            self.records.push(record);
        }
    }

    pub fn forget(&mut self) {
        self.records.clear();
        host::forget_records();
    }

    pub fn of(&self, lesson: &str) -> Option<&Record> {
        self.records.iter().find(|record| record.lesson == lesson)
    }

    pub fn is_solved(&self, lesson: &str) -> bool {
        self.of(lesson).is_some_and(|record| record.solved)
    }

    pub fn note(&mut self, lesson: String, change: impl FnOnce(&mut Record)) {
        self.load();
        let mut record = self.of(&lesson).cloned().unwrap_or(Record { lesson, ..Record::default() });
        change(&mut record);
        host::store_record(to_js(&record));
        self.records.retain(|it| it.lesson != record.lesson);
        self.records.push(record);
    }

    pub fn solved(&self, course: &Course) -> usize {
        course.lessons.iter().filter(|lesson| self.is_solved(&lesson.name)).count()
    }

    /// Plain text, for a chat or a mail to the trainer.
    pub fn summary(&self, course: &Course) -> String {
        let line = |title: String, record: &Record| t!("learn-summary-line", title = title, result = record.describe());
        let lessons = course.order(None).into_iter().filter_map(|it| Some(line(plain(&it.title), self.of(&it.name)?)));
        let own = self.records.iter().filter_map(|it| Some(line(it.lesson.strip_prefix(OWN)?.into(), it)));
        let head = t!("learn-summary-head", solved = self.solved(course), lessons = course.lessons.len());
        [head].into_iter().chain(lessons).chain(own).collect::<Vec<_>>().join("\n")
    }
}
