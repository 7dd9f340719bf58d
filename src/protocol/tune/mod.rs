//! Tune mode's requests and replies, and its findings as tables and documents, which the command line shares.

mod document;
pub mod tables;

use serde::{Deserialize, Serialize};

pub use document::{Block, Document};

use joinlab_core::{LONGEST, Message, Millis};
use joinlab_views::tuning::{Dial, Findings, Goal, Metric, OUTAGE, Requirements};

/// What the user has set in Tune mode. Links keep it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Query {
    /// The ids of the settings to sweep.
    pub sweep: Vec<String>,
    /// `None` until the user changes them.
    pub goals: Option<Vec<Goal>>,
    /// The ids of the settings that a recommendation leaves alone.
    pub pinned: Vec<String>,
    /// In milliseconds. `None` until the user changes it.
    pub outage: Option<Millis>,
    pub sample: SampleSize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SampleSize {
    Quick,
    #[default]
    Thorough,
    AsWritten,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum TuneRequest {
    /// For the query's goals.
    Recommend,
    Cancel,
    /// Goes on with what was cancelled.
    Resume,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tuning {
    pub findings: Findings,
    /// Whether the figures are still those of the job before the last edit.
    pub outdated: bool,
    /// The SQL that was tuned. A recommendation replaces this text and no other.
    pub tuned_sql: String,
    /// What the report is about.
    pub title: Option<Message>,
    /// For the report: the recommended SQL, or else the present, without its secrets; and the link to it.
    pub sql: String,
    pub fragment: Option<String>,
}

/// What is running, and how much of it is done.
pub type Progress = Option<(Message, f64)>;

impl Query {
    /// The chosen settings that this job has or, failing that, its first.
    pub fn axes(&self, dials: &[Dial]) -> Vec<String> {
        let mut ids: Vec<_> =
            self.sweep.iter().filter(|id| dials.iter().any(|it| it.id == **id)).take(2).cloned().collect();
        ids.dedup();
        if ids.is_empty() { dials.iter().take(1).map(|dial| dial.id.clone()).collect() } else { ids }
    }

    /// What is asked of the settings that this job has. At first there is one goal, so that one click gives an answer.
    pub fn requirements(&self, findings: &Findings) -> Requirements {
        let dials = &findings.dials;
        let first = match dials.first() {
            Some(dial) if dial.of_cache => Goal::new(Metric::StaleRate, 0.01),
            _ => Goal::new(Metric::MatchRate, 0.997),
        };
        let has_join = |number: usize| findings.joins.len() > 1 && findings.joins.iter().any(|it| it.0 == number);
        let mut goals = self.goals.clone().unwrap_or(vec![first]);
        goals.retain(|goal| !goal.metric.is_of_cache() || dials.iter().any(|dial| dial.of_cache));
        goals.retain(|goal| goal.join.is_none_or(has_join));
        let pinned = self.pinned.iter().filter(|id| dials.iter().any(|dial| dial.id == **id)).cloned().collect();
        Requirements { goals, pinned, outage: self.outage.unwrap_or(OUTAGE).clamp(0, LONGEST) }
    }
}
