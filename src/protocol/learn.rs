//! A lesson as the page shows it, one card at a time.

use serde::{Deserialize, Serialize};

use super::ViewState;
use joinlab_core::{Arg, Message};
use joinlab_views::prose::Prose;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Source {
    /// The file of one of the course's lessons.
    Text(String),
    Link(String),
    File(LessonFile),
}

/// A lesson that was opened from a file. Its text stays in this tab, since its link leaves out comments and secrets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LessonFile {
    pub link: String,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum LessonRequest {
    Turn {
        lesson: Source,
        page: usize,
        mode: TurnMode,
        attempt: Attempt,
    },
    Leave,
    /// Opens a step that belongs to no lesson, given as JSON.
    Show {
        step: String,
        mode: TurnMode,
    },
    /// Asks for the cards that hold the lesson's answers.
    Key(Source),
}

/// The learner's unfinished work on a challenge, which the page stores.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    /// The page's name for the lesson.
    pub lesson: String,
    /// The scenario as JSON, or `None` if it is as the challenge gives it.
    pub scenario: Option<String>,
}

/// The link to a lesson and, after it, that to the work on its page.
pub fn join_links(lesson: &str, scenario: &str) -> String {
    format!("{lesson}.{scenario}")
}

/// Undoes [`join_links`]. Each of the two links has one dot, after its version.
pub fn split_links(fragment: &str) -> (&str, Option<&str>) {
    match fragment.match_indices('.').nth(1) {
        Some((dot, _)) if fragment[dot..].starts_with(".v") => (&fragment[..dot], Some(&fragment[dot + 1..])),
        _ => (fragment, None),
    }
}

/// What turning to a page of a lesson does to the scenario that is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TurnMode {
    /// Opens the page's job or, at the challenge, the learner's last attempt.
    Follow,
    /// Opens the page's job.
    Reset,
    /// Leaves it, as after a reload.
    Keep,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum LessonReply {
    Card(Box<Card>),
    /// The job is the same, and only the view of it changes.
    ViewState(Box<ViewState>),
    /// The work has changed, and its grade will follow.
    Grading,
    Grade(Grade),
    /// The attempt has changed, and is to be stored.
    Attempt(Attempt),
    Key(Vec<Card>),
    /// The file that was to be opened holds a lesson.
    Linked(LessonFile),
    /// Another scenario has been opened in the lesson's place.
    Left,
    /// Why the lesson cannot be shown.
    Failed(Message),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    Incident,
    Step,
    Prediction,
    Challenge,
    Solution,
}

/// What texts quote, by name.
pub type Figures = Vec<(String, Arg)>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Card {
    pub title: Prose,
    pub notes: Prose,
    /// Of all the lesson's pages.
    pub kinds: Vec<Kind>,
    pub page: usize,
    pub text: Prose,
    pub figures: Figures,
    pub point: String,
    /// A piece of the SQL to highlight.
    pub mark: String,
    pub options: Vec<Prose>,
    /// The right option of the page before: its place, and its text with the figures that it quotes.
    pub answer: Option<(usize, Prose, Figures)>,
    pub hints: Vec<Prose>,
    /// Of the page's own job, at the challenge and the solution.
    pub goals: Vec<Goal>,
    /// The lines that the solution takes out of the SQL, and those that it puts in.
    pub changes: [Vec<String>; 2],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grade {
    pub goals: Vec<Goal>,
    /// Why the job could not be graded.
    pub problem: Option<Message>,
    /// Whether the learner has changed what the grade ignores, such as the workload.
    pub strayed: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Goal {
    pub label: Message,
    pub wanted: Message,
    pub value: Arg,
    pub met: bool,
    /// Whether it is about the share of the result that is correct, which the page has to explain.
    pub is_about_correctness: bool,
}

impl Card {
    pub fn kind(&self) -> Kind {
        self.kinds[self.page]
    }
}

impl Grade {
    pub fn passes(&self) -> bool {
        self.problem.is_none() && self.goals.iter().all(|goal| goal.met)
    }
}
