//! What the learner has done. It stays in this browser.

use js_sys::JSON;
use serde::{Deserialize, Serialize};
use wasm_bindgen::UnwrapThrowExt;

use super::host;
use crate::host::to_js;
use crate::learn::prose::plain;
use crate::text::t;
use joinlab_protocol::course::Course;
use joinlab_protocol::learn::Attempt;

// Each lesson has keys of its own, so that two tabs do not write over each other. The 1 is the format.
const RECORD: &str = "joinlab.progress.1.";
const ATTEMPT: &str = "joinlab.attempt.1.";
/// Comes before the whole key of what has been cleared.
const CLEARED: &str = "joinlab.cleared.1.";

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
    /// Whether there are cleared results to bring back.
    pub can_restore: bool,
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
    /// Another tab may have changed it.
    pub fn load(&mut self) {
        self.records = host::stored_keys(RECORD).iter().filter_map(|key| read_record(key)).collect();
        self.can_restore = !host::stored_keys(CLEARED).is_empty();
    }

    /// Moves the results and the attempts out of sight, from where [`Self::restore`] can bring them back.
    pub fn clear(&mut self) {
        for key in [RECORD, ATTEMPT].into_iter().flat_map(host::stored_keys) {
            move_stored(&key, &format!("{CLEARED}{key}"));
        }
        self.load();
    }

    /// An attempt that was made since the clearing stays.
    pub fn restore(&mut self) {
        for cleared in host::stored_keys(CLEARED) {
            let key = &cleared[CLEARED.len()..];
            if key.starts_with(RECORD) || host::read_stored(key).is_none() {
                move_stored(&cleared, key);
            }
        }
        self.delete_cleared();
    }

    pub fn delete_cleared(&mut self) {
        for key in host::stored_keys(CLEARED) {
            host::write_stored(&key, None);
        }
        self.load();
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
        let json = JSON::stringify(&to_js(&record)).expect_throw("a record is plain data");
        host::write_stored(&format!("{RECORD}{}", record.lesson), Some(json.into()));
        self.load();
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

pub fn stored_attempt(lesson: String) -> Attempt {
    Attempt { scenario: host::read_stored(&format!("{ATTEMPT}{lesson}")), lesson }
}

pub fn store_attempt(Attempt { lesson, scenario }: Attempt) {
    host::write_stored(&format!("{ATTEMPT}{lesson}"), scenario);
}

/// `None` also for a damaged record, which should not cost the others.
fn read_record(key: &str) -> Option<Record> {
    serde_wasm_bindgen::from_value(JSON::parse(&host::read_stored(key)?).ok()?).ok()
}

/// If both keys have a record, the one that has come further is kept.
fn move_stored(from: &str, to: &str) {
    let reach = |key| read_record(key).map(|record| (record.solved, record.page));
    let is_behind = reach(from) < reach(to);
    let value = host::read_stored(from);
    // Removing comes first, which makes room in storage that is full.
    host::write_stored(from, None);
    if !is_behind {
        host::write_stored(to, value);
    }
}
