//! Lessons: a scenario, steps through it, and a challenge that the engine grades. `docs/lessons.md` has the format.
//!
//! A lesson states no result. The figures in its text, the right answer to a prediction and the verdict on a solution
//! all come from running its jobs.

mod check;
mod figures;
mod file;
mod grade;
mod link;
mod patch;
mod step;
mod trial;
mod verify;

use serde::Deserialize;

pub use check::{Check, Sign};
pub use figures::Figure;
pub use file::is_lesson;
pub use grade::{Exam, Verdict};
pub use patch::Patch;
pub use step::{Guess, LessonStep, Scene};
pub use trial::Trial;

use joinlab_core::Message;
use joinlab_scenario::Scenario;
use joinlab_views::prose::Prose;

/// The version of the `[lesson]` part of a file.
pub const VERSION: u32 = 1;
pub const MAX_STEPS: usize = 30;

pub struct Lesson {
    pub scenario: Scenario,
    pub text: Text,
}

/// The `[lesson]` part of a file.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Text {
    pub version: u32,
    pub title: Prose,
    #[serde(default)]
    pub summary: Prose,
    #[serde(default)]
    pub minutes: u32,
    /// For the speaker.
    #[serde(default)]
    pub notes: Prose,
    /// Whether the lesson's link keeps the comments in its SQL.
    #[serde(default)]
    pub share_comments: bool,
    /// Changes the file's scenario for the whole lesson.
    #[serde(default)]
    pub job: Patch,
    /// The first tells of the incident.
    pub steps: Vec<LessonStep>,
    pub challenge: Challenge,
    /// Its job is a change of the challenge's.
    pub solution: LessonStep,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Challenge {
    pub text: Prose,
    #[serde(default)]
    pub point: String,
    #[serde(default)]
    pub mark: String,
    #[serde(default)]
    pub job: Patch,
    pub goals: Vec<String>,
    /// The change of the challenge's job whose result is the right one. Without it, the solution's is.
    pub expected: Option<Patch>,
    /// What the learner may change beside the SQL, as paths in the scenario such as `cluster.task_managers`.
    #[serde(default)]
    pub free: Vec<String>,
    #[serde(default)]
    pub hints: Vec<Prose>,
}

impl Lesson {
    /// The steps, then the challenge, then the solution.
    pub fn pages(&self) -> usize {
        self.text.steps.len() + 2
    }

    pub fn challenge_page(&self) -> usize {
        self.text.steps.len()
    }

    /// A page as a step. One past the end is the last.
    pub fn step(&self, page: usize) -> LessonStep {
        let Challenge { text, point, mark, job, .. } = self.text.challenge.clone();
        match self.text.steps.get(page) {
            Some(step) => step.clone(),
            None if page == self.challenge_page() => LessonStep { text, point, mark, job, ..LessonStep::default() },
            None => self.text.solution.clone(),
        }
    }

    /// Runs a page's job up to its moment.
    pub fn scene(&self, page: usize) -> Result<Scene, Message> {
        let base = if page > self.challenge_page() { self.start()? } else { self.scenario.clone() };
        self.step(page).play(&base)
    }

    /// The job that the challenge starts from.
    pub fn start(&self) -> Result<Scenario, Message> {
        self.text.challenge.job.apply(&self.scenario)
    }

    pub fn solution(&self) -> Result<Scenario, Message> {
        self.text.solution.job.apply(&self.start()?)
    }

    /// Every job that the file describes.
    pub fn jobs(&self) -> Result<Vec<Scenario>, Message> {
        let start = self.start()?;
        let steps = self.text.steps.iter().map(|step| step.job.apply(&self.scenario));
        let expected = self.text.challenge.expected.iter().map(|expected| expected.apply(&start));
        steps.chain(expected).chain([Ok(self.scenario.clone()), self.start(), self.solution()]).collect()
    }
}
