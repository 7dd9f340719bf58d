//! What the cluster tells the outside. Bytes are real ones: the simulated rows' times the scale.

use joinlab_core::{Message, Millis, ProcTime, TableId, msg};
use joinlab_planner::plan::NodeId;
use joinlab_planner::plan::runtime::Async;

/// The cluster at one moment. Counts and times are totals since the start, which no restart takes back.
#[derive(Clone, Debug, PartialEq)]
pub struct Status {
    pub chains: Vec<ChainStatus>,
    pub sources: Vec<SourceStatus>,
    pub lookups: Vec<LookupStatus>,
    /// What state takes on each TaskManager.
    pub memory: Vec<f64>,
    /// The part of all that memory whose TTL has ended.
    pub expired_memory: f64,
    pub down: bool,
    pub restarts: u64,
    /// Rows that a sink's readers have seen and that the job, after a restart, writes again.
    pub repeated: u64,
    /// Rows in a transactional sink that its readers cannot see yet.
    pub uncommitted: u64,
}

/// Operators that share their threads.
#[derive(Clone, Debug, PartialEq)]
pub struct ChainStatus {
    pub nodes: Vec<NodeId>,
    pub subtasks: Vec<Load>,
}

/// One thread. Times are in milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Load {
    pub busy: f64,
    /// For a database. Flink's metrics count it as busy.
    pub waiting: f64,
    pub backpressured: f64,
    pub rows: u64,
    pub queued: u64,
    pub state_rows: u64,
    pub state_bytes: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SourceStatus {
    pub table: TableId,
    /// Rows that are written and not yet read, and the age of the oldest.
    pub backlog: u64,
    pub lag: Millis,
    /// Partitions with rows that watermark alignment holds back.
    pub paused: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LookupStatus {
    pub node: NodeId,
    pub table: TableId,
    pub subtasks: u64,
    pub asynchronous: Option<Async>,
    pub in_flight: u64,
    pub retries: u64,
    pub second_level_hits: u64,
    /// The rest is the database's, over all joins that ask it.
    pub down: bool,
    pub queries: u64,
    pub errors: u64,
    /// The milliseconds that all queries took, and the part in which they waited for their turn.
    pub spent: f64,
    pub queued: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Checkpoint {
    pub number: u32,
    pub began: ProcTime,
    pub bytes: f64,
    /// How long its barriers took to get through.
    pub barriers: Option<Millis>,
    pub ended: Option<(ProcTime, Outcome)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Completed,
    Expired,
    /// The job failed meanwhile.
    Aborted,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Restart {
    pub at: ProcTime,
    pub until: ProcTime,
    pub cause: Message,
    /// 0 if none had completed.
    pub checkpoint: u32,
    /// The rows that were written to the sources since that checkpoint.
    pub replayed: u64,
}

impl Restart {
    pub fn sentence(&self) -> Message {
        let (cause, until) = (self.cause.clone(), self.until.second());
        msg!("diagnosis-down", cause = cause, checkpoint = self.checkpoint, until = until, rows = self.replayed)
    }
}

impl Status {
    /// The age of the oldest unread row.
    pub fn lag(&self) -> Millis {
        self.sources.iter().map(|source| source.lag).max().unwrap_or(0)
    }

    pub fn backlog(&self) -> u64 {
        self.sources.iter().map(|source| source.backlog).sum()
    }
}
