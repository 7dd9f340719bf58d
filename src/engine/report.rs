//! What operators tell the outside: counters, which are always on, and row-by-row reports, which are not.

use joinlab_core::{EventTime, ProcTime, Row, Side, Value};
use joinlab_planner::plan::NodeId;

/// One operator's running totals and current state size. Pairs are by input side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    pub rows_in: [u64; 2],
    pub rows_out: u64,
    /// `-U` and `-D` rows emitted.
    pub retractions: u64,
    /// Pairs emitted as `+I` or `+U`.
    pub matched: u64,
    /// Rows emitted with NULLs for a partner.
    pub padded: u64,
    /// Rows that came behind the watermark, so that they were dropped or could not be stored.
    pub late: [u64; 2],
    /// Rows that a DataStream join sent to its side outputs.
    pub side_output: u64,
    /// Rows that a watermark or timer removed.
    pub evicted: [u64; 2],
    /// Rows that state TTL removed.
    pub expired: [u64; 2],
    pub state_rows: [u64; 2],
    /// Modelled from Flink's binary row and state layout.
    pub state_bytes: [u64; 2],
    pub cache_hits: u64,
    pub cache_misses: u64,
    /// Hits that answered differently from the database.
    pub stale: u64,
    pub queries: u64,
    pub cached_keys: u64,
}

#[derive(Clone, Debug)]
pub struct Report {
    pub node: NodeId,
    pub at: ProcTime,
    /// The operator's watermark at that moment.
    pub watermark: EventTime,
    pub what: What,
}

/// Rows are as the operator saw them; [`Row::origins`] names the input rows behind them.
#[derive(Clone, Debug)]
pub enum What {
    /// A row reached a stateful operator or a lookup join. What it caused there follows.
    Arrived {
        side: Side,
        key: Value,
        row: Row,
    },
    /// A `Calc` dropped the row.
    Filtered {
        row: Row,
    },
    Stored {
        side: Side,
        row: Row,
        until: Until,
    },
    Removed {
        side: Side,
        row: Row,
        why: Removal,
    },
    /// `second` is the side whose row came last.
    Matched {
        rows: [Row; 2],
        second: Side,
    },
    Padded {
        side: Side,
        row: Row,
    },
    /// The row's padding was retracted.
    Unpadded {
        side: Side,
        row: Row,
    },
    /// The row came behind the watermark. A window drops it; an interval join lets it probe but does not store it.
    Late {
        side: Side,
        row: Row,
        dropped: bool,
    },
    /// A DataStream join set the row aside, as late or as having timed out.
    SideOutput {
        side: Side,
        row: Row,
    },
    /// `found` are stored rows of the table. `current` is what the database holds, if a hit differed from it.
    LookedUp {
        row: Row,
        source: LookupSource,
        found: Vec<Row>,
        current: Option<Vec<Row>>,
    },
    /// The checkpoint with this number holds all that was reported before.
    Checkpointed(u32),
    Completed(u32),
    /// The job went back to this checkpoint, or with 0 to its start.
    Restored(u32),
}

/// When a stored row will go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Until {
    /// Only a retraction or a newer row removes it.
    Forever,
    /// When the operator's watermark reaches this.
    Watermark(EventTime),
    /// When its TTL ends, unless it is written again.
    Ttl(ProcTime),
    /// When a processing-time interval or window ends.
    Clock(ProcTime),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Removal {
    /// The watermark or clock passed it.
    Evicted,
    Expired,
    Retracted,
    /// A newer row with the same key took its place.
    Replaced,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LookupSource {
    /// A cache hit, on an entry written then.
    Cache(ProcTime),
    /// A cache miss, or no cache.
    Database,
    /// A NULL key asks neither.
    NullKey,
}

/// A row that an operator holds now.
#[derive(Clone, Debug, PartialEq)]
pub struct StateEntry {
    pub subtask: u32,
    pub side: Side,
    pub key: Value,
    pub row: Row,
    /// Equal rows share one entry in a regular join.
    pub copies: u32,
    pub until: Until,
}

/// A key in a lookup cache. No rows means a cached miss.
#[derive(Clone, Debug, PartialEq)]
pub struct CacheEntry {
    pub key: Value,
    pub rows: Vec<Row>,
    pub written: ProcTime,
    pub read: ProcTime,
    pub expires: Option<ProcTime>,
    /// What the database holds now, if that differs.
    pub current: Option<Vec<Row>>,
}

/// One partition of a source, or one input of a join.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub watermark: EventTime,
    pub idle: bool,
}

impl std::iter::Sum for Counters {
    fn sum<I: Iterator<Item = Self>>(subtasks: I) -> Self {
        let both = |a: [u64; 2], b: [u64; 2]| [a[0] + b[0], a[1] + b[1]];
        subtasks.fold(Self::default(), |a, b| Self {
            rows_in: both(a.rows_in, b.rows_in),
            rows_out: a.rows_out + b.rows_out,
            retractions: a.retractions + b.retractions,
            matched: a.matched + b.matched,
            padded: a.padded + b.padded,
            late: both(a.late, b.late),
            side_output: a.side_output + b.side_output,
            evicted: both(a.evicted, b.evicted),
            expired: both(a.expired, b.expired),
            state_rows: both(a.state_rows, b.state_rows),
            state_bytes: both(a.state_bytes, b.state_bytes),
            cache_hits: a.cache_hits + b.cache_hits,
            cache_misses: a.cache_misses + b.cache_misses,
            stale: a.stale + b.stale,
            queries: a.queries + b.queries,
            cached_keys: a.cached_keys + b.cached_keys,
        })
    }
}
