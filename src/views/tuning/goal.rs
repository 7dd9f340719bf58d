//! What the user asks of a job's settings.

use serde::{Deserialize, Serialize};

use super::{Figures, JoinRate, Metric};
use joinlab_core::{HOUR, Message, Millis, msg};

/// Every TTL outlasts an outage this long, unless the user states another. It is the backlog of a bad day.
pub const OUTAGE: Millis = 2 * HOUR;

/// A floor under a match rate, a share of correct rows or a hit rate, or a ceiling over any other figure.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    pub metric: Metric,
    pub limit: f64,
    /// Makes it a goal for one join's match rate. Joins are numbered from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub join: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Requirements {
    pub goals: Vec<Goal>,
    /// The ids of the settings that must stay as they are.
    pub pinned: Vec<String>,
    /// For how long a source may stall, or the job be down, without a TTL running out.
    pub outage: Millis,
}

impl Goal {
    pub fn new(metric: Metric, limit: f64) -> Self {
        Self { metric, limit, join: None }
    }

    /// Its figure in this run.
    pub fn value(self, figures: &Figures) -> Option<f64> {
        match self.join {
            Some(_) => self.join_rate(figures)?.share,
            None => figures[self.metric],
        }
    }

    /// How many rows its match rate rests on.
    pub fn rated(self, figures: &Figures) -> u64 {
        match self.join {
            Some(_) => self.join_rate(figures).map_or(0, |rate| rate.rated),
            None => figures.rated,
        }
    }

    fn join_rate(self, figures: &Figures) -> Option<&JoinRate> {
        figures.joins.get(self.join?.checked_sub(1)?)
    }

    /// A figure that was not measured cannot be said to meet a floor. It is under any ceiling.
    pub fn is_met(self, figures: &Figures) -> bool {
        match self.value(figures) {
            Some(value) if self.metric.more_is_better() => value >= self.limit - 1e-12,
            Some(value) => value <= self.limit,
            None => !self.metric.more_is_better(),
        }
    }

    /// What to call its figure.
    pub fn label(self) -> Message {
        self.join.map_or_else(|| self.metric.label(), |join| msg!("tune-match-rate-at", join = join))
    }

    /// Such as "at least 99.7%".
    pub fn show(self) -> Message {
        let limit = self.metric.show(self.limit);
        if self.metric.more_is_better() {
            msg!("tune-at-least", limit = limit)
        } else {
            msg!("tune-at-most", limit = limit)
        }
    }
}

impl Requirements {
    /// Nothing is pinned, and the outage is the usual one.
    pub fn new(goals: Vec<Goal>) -> Self {
        Self { goals, pinned: Vec::new(), outage: OUTAGE }
    }

    /// The goal for this figure of the whole job.
    pub fn goal(&self, metric: Metric) -> Option<Goal> {
        self.goals.iter().copied().find(|goal| goal.metric == metric && goal.join.is_none())
    }

    pub fn is_pinned(&self, id: &str) -> bool {
        self.pinned.iter().any(|pinned| pinned == id)
    }

    /// Whether any goal is met by moving bounds, windows or state TTLs.
    pub fn moves_state(&self) -> bool {
        self.goals.iter().any(|goal| !goal.metric.is_of_cache())
    }
}
