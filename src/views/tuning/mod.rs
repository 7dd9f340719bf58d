//! What tuning finds, in a form that the page, the report and the command line can all show.

mod goal;
mod metric;

use serde::{Deserialize, Serialize};

pub use goal::{Goal, OUTAGE, Requirements};
pub use metric::{Figures, JoinRate, Metric};

use crate::Projection;
use joinlab_core::{Arg, Message, msg};

/// Everything found so far. It fills in as runs finish.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    /// The settings that can be swept, the most telling first.
    pub dials: Vec<Dial>,
    /// The joins that can have a goal of their own, each with its number and the table that it joins in.
    pub joins: Vec<(usize, String)>,
    /// The ids of the workload's fields that inference made up.
    pub guessed: Vec<String>,
    /// What must be stated before a bound, a window or a state TTL is tuned.
    pub unknown_delays: Vec<UnknownDelay>,
    /// The tables whose updates and deletes come at a guessed time.
    pub unknown_changes: Vec<String>,
    /// The job as it is written.
    pub now: Option<Figures>,
    /// What the same run says of each operator.
    pub projection: Option<Projection>,
    /// One for each join that waits for partners.
    pub delays: Vec<Delays>,
    pub sweep: Option<Sweep>,
    pub recommendation: Option<Recommendation>,
    pub assumptions: Vec<Message>,
    /// What is running, and how much of it is done.
    pub progress: Option<(Message, f64)>,
    /// Why there are no figures.
    pub problem: Option<Message>,
    /// Whether work was cancelled that can be resumed.
    pub is_cancelled: bool,
}

/// Nobody has said how long the rows of `table` come after those that it `follows`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnknownDelay {
    pub table: String,
    pub follows: String,
}

/// A setting of the SQL.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dial {
    pub id: String,
    pub label: Message,
    /// Whether it belongs to a lookup cache.
    pub of_cache: bool,
    pub is_state_ttl: bool,
    /// Whether it counts a cache's rows rather than milliseconds.
    pub in_rows: bool,
    /// `None` is no limit.
    pub value: Option<i64>,
}

/// How long after each row its partner comes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delays {
    pub title: Message,
    /// Round delays in rising order. A negative one means that the right input's row was first.
    pub edges: Vec<i64>,
    /// The rows between each edge and the next.
    pub counts: Vec<u64>,
    /// What limits the join before and after zero.
    pub handles: Vec<Handle>,
}

/// A bound or TTL, as a line over [`Delays`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Handle {
    pub dial: Dial,
    pub is_upper: bool,
    /// The setting's value is its place on the axis times this: the right input's TTL reaches backwards.
    pub sign: i64,
    /// The least value that it may be given. To Flink, a TTL of 0 is none at all.
    pub least: Option<i64>,
}

/// One setting's values, or the grid of two.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sweep {
    pub axes: Vec<Axis>,
    /// The first axis changes fastest.
    pub points: Vec<Point>,
    /// The figures that these settings bear on.
    pub metrics: Vec<Metric>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    pub dial: Dial,
    pub values: Vec<i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// One for each axis.
    pub values: Vec<i64>,
    pub estimate: Figures,
    /// What a full run gave, or why it did not finish.
    pub exact: Option<Result<Figures, Message>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recommendation {
    pub requirements: Requirements,
    pub verdict: Verdict,
    pub headline: Message,
    pub changes: Vec<Change>,
    /// The whole script with the changes made.
    pub sql: String,
    pub before: Figures,
    /// On the scenario's own data.
    pub after: Figures,
    /// On data from other seeds, which had no part in the choice.
    pub confirmations: Vec<Figures>,
    pub notes: Vec<Message>,
    /// The recommended settings under each trouble, or why its run did not finish. It fills in last.
    pub bad_day: Vec<(Trouble, Result<Figures, Message>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trouble {
    Peak,
    Stall,
    Backlog,
    Restart,
}

impl Trouble {
    pub const ALL: [Self; 4] = [Self::Peak, Self::Stall, Self::Backlog, Self::Restart];

    pub fn label(self) -> Message {
        match self {
            Self::Peak => msg!("bad-day-peak"),
            Self::Stall => msg!("bad-day-stall"),
            Self::Backlog => msg!("bad-day-backlog"),
            Self::Restart => msg!("bad-day-restart"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Met,
    /// The sample meets the goals, but is too small to show that production will.
    SampleTooSmall,
    /// No setting meets every goal. The changes are the nearest miss.
    Impossible,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// With its value before the change.
    pub dial: Dial,
    pub to: Option<i64>,
}

impl Findings {
    /// Whether these goals, or a sweep of these settings, rest on how long partners take.
    pub fn needs_delays<'a>(&self, goals: Option<&Requirements>, swept: impl IntoIterator<Item = &'a String>) -> bool {
        let is_timed = |id: &String| self.dials.iter().any(|dial| dial.id == *id && !dial.of_cache);
        goals.is_some_and(Requirements::moves_state) || swept.into_iter().any(is_timed)
    }
}

impl Dial {
    pub fn show(&self, value: Option<i64>) -> Arg {
        match value {
            None => msg!("tune-no-limit").into(),
            Some(0) if self.in_rows => msg!("tune-no-cache").into(),
            Some(rows) if self.in_rows => rows.into(),
            Some(millis) => Arg::duration(millis),
        }
    }
}

impl Point {
    pub fn measured(&self) -> Option<&Figures> {
        self.exact.as_ref()?.as_ref().ok()
    }

    /// The exact figures if there are any yet, else the estimate.
    pub fn best(&self) -> &Figures {
        self.measured().unwrap_or(&self.estimate)
    }
}

impl Recommendation {
    /// The least and the most that the other seeds gave.
    pub fn spread(&self, figure: impl Fn(&Figures) -> Option<f64>) -> Option<[f64; 2]> {
        let values = self.confirmations.iter().filter_map(&figure);
        Some([values.clone().reduce(f64::min)?, values.reduce(f64::max)?])
    }
}
