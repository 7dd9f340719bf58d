//! The run as of the cursor. Times are milliseconds since 1970.

use serde::{Deserialize, Serialize};

use super::cluster::{Diagnosis, Overview};
use joinlab_core::{Arg, EventTime, Message, RowId, TableId};
use joinlab_views::{Fate, Landmark, Outcome, Unit};

/// The order in which a density bar stacks its rows, from the bottom.
pub const OUTCOMES: [Outcome; 4] = [Outcome::Lost, Outcome::Joined, Outcome::Waiting, Outcome::Unjoined];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Frame {
    pub now: f64,
    /// When the run starts and ends.
    pub span: [f64; 2],
    /// The events taken in so far, and in all.
    pub events: [u64; 2],
    pub at_end: bool,
    /// Whether the whole run has been computed.
    pub complete: bool,
    /// Why the run ended early.
    pub ending: Option<Message>,
    /// On the whole run, wherever the cursor is. It comes with a frame of its own once the run has been judged.
    pub verdict: Option<Verdict>,
    /// Which guesses the figures rest on.
    pub guesses: Option<Message>,
    /// The join that fates are of.
    pub join: Option<usize>,
    pub figures: Vec<Figure>,
    pub timeline: Timeline,
    /// By node of the plan.
    pub gauges: Vec<Gauge>,
    /// Only while its picture is in sight.
    pub cluster: Option<Box<Overview>>,
    pub diagnosis: Option<Diagnosis>,
    /// The jumps that lead somewhere, by [`Direction`](super::Direction).
    pub landmarks: [Vec<Landmark>; 2],
    /// Of all that has reached the sink.
    pub digest: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verdict {
    pub standing: Standing,
    /// The share of rows that are right.
    pub correct: Option<Arg>,
    pub counts: Option<Message>,
    pub sentence: Message,
    /// An input row whose story shows what the sentence says.
    pub telling_row: Option<RowId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Standing {
    Right,
    /// Right on these rows, in a job that has a hazard.
    AtRisk,
    Wrong,
    Unjudged,
}

/// A headline figure.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Figure {
    /// Its `data-metric`.
    pub id: String,
    pub label: Message,
    pub unit: Unit,
    pub value: Option<f64>,
    pub detail: Message,
    /// What exactly it counts.
    pub meaning: Message,
    /// The fate whose mark it carries.
    pub fate: Option<Fate>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gauge {
    pub rows_in: u64,
    pub rows_out: u64,
    pub watermark: Watermark,
    pub state_rows: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Watermark {
    #[default]
    Unset,
    At(f64),
    /// The stream has ended.
    End,
}

impl From<EventTime> for Watermark {
    fn from(time: EventTime) -> Self {
        match time {
            _ if time.is_unset() => Self::Unset,
            _ if time.is_end() => Self::End,
            _ => Self::At(time.0 as f64),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Timeline {
    /// The times that hold every row.
    pub whole: [f64; 2],
    /// The times in sight.
    pub range: [f64; 2],
    pub lanes: Vec<Lane>,
    pub marks: Vec<Mark>,
    pub ties: Vec<Tie>,
    /// The times in which the selected row's partner must lie.
    pub band: Option<[f64; 2]>,
    /// The join's.
    pub watermark: Watermark,
    /// The join's watermark so far, against the processing clock.
    pub curve: Vec<[f64; 2]>,
    /// Says so if not every row is drawn.
    pub note: Option<Message>,
}

/// One input table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lane {
    pub table: TableId,
    pub name: String,
    /// How many have arrived.
    pub rows: u64,
    pub watermark: Watermark,
    /// The partition that holds the watermark back, or that the table is idle.
    pub remark: Option<Message>,
    /// If it has too many rows in sight to mark each: their counts in equal slices of the range, by [`OUTCOMES`].
    pub density: Vec<[u32; 4]>,
    /// The most rows that any slice will have, so that the bars keep their scale as the run plays.
    pub peak: u32,
}

/// One input row.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mark {
    pub id: RowId,
    pub lane: usize,
    /// Its place among the lane's rows.
    pub rank: u32,
    pub key: String,
    pub time: Option<f64>,
    pub arrival: f64,
    /// None until it has arrived.
    pub fate: Option<Fate>,
    /// Until when it has been in the join's state, and whether it was then evicted or expired.
    pub held: Option<(f64, bool)>,
    /// Whether the filter or search leaves it out.
    pub dimmed: bool,
}

/// A line between two marks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tie {
    pub marks: [usize; 2],
    pub kind: TieKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TieKind {
    Matched,
    Retracted,
    /// They have the same key, and time came between them.
    Missed,
}

/// Lines over the whole run, against the processing clock.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Chart {
    /// Names its files.
    pub id: String,
    pub title: Message,
    pub unit: Unit,
    pub times: Vec<f64>,
    /// Each has a value, or a gap, for every time.
    pub lines: Vec<(Message, Vec<Option<f64>>)>,
}

impl Mark {
    /// Where it lies on the timeline: at its event time, if it has one.
    pub fn at(&self) -> f64 {
        self.time.unwrap_or(self.arrival)
    }
}
