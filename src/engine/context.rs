//! All that an operator may touch: its clocks, its timers, its output, and the books on its state.

use jiff::tz::TimeZone;

use super::binary_row::EntrySize;
use super::database::Database;
use super::limits::Effort;
use super::lookup_cache::Caches;
use super::timers::Timers;
use super::watermark::Signal;
use super::{Counters, Removal, Report, Until, What};
use joinlab_core::{EventTime, ProcTime, Row, Side, Value};
use joinlab_planner::plan::{NodeId, Plan};
use joinlab_planner::scalar::Scope;

#[derive(Clone, Debug)]
pub enum Element {
    Row(Row),
    Signal(Signal),
}

impl Element {
    pub fn row(&self) -> Option<&Row> {
        if let Self::Row(row) = self { Some(row) } else { None }
    }
}

/// A moment on either clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timer {
    /// The watermark has reached this time.
    Event(EventTime),
    /// The processing clock has reached this time.
    Clock(ProcTime),
}

/// A processing-time timer on the scheduler's agenda.
#[derive(Clone)]
pub struct Alarm {
    pub node: NodeId,
    pub subtask: usize,
    /// Whether it only clears away what has outlived its time to live.
    pub ttl: bool,
    pub key: Value,
}

/// What the whole job has in common.
#[derive(Clone)]
pub struct Shared {
    pub now: ProcTime,
    pub zone: TimeZone,
    pub agenda: Timers<Alarm>,
    pub database: Database,
    pub caches: Caches,
    /// The running task's output, until the scheduler delivers it.
    pub emitted: Vec<Element>,
    pub reporting: bool,
    pub reports: Vec<Report>,
    pub state_rows: u64,
    pub state_bytes: u64,
    /// Writes to state whose TTL has yet to end.
    pub deadlines: u64,
    pub effort: Effort,
}

/// What belongs to one subtask, apart from its operator.
#[derive(Clone)]
pub struct Local {
    pub node: NodeId,
    pub subtask: usize,
    pub watermark: EventTime,
    pub timers: Timers<Value>,
    pub counters: Counters,
    pub sizes: [EntrySize; 2],
    pub key_sizes: [EntrySize; 2],
}

pub struct Context<'a> {
    pub local: &'a mut Local,
    pub shared: &'a mut Shared,
}

impl Shared {
    pub fn new(plan: &Plan) -> Self {
        Self {
            now: ProcTime::default(),
            zone: plan.config.zone.clone(),
            agenda: Timers::new(),
            database: Database::default(),
            caches: Caches::default(),
            emitted: Vec::new(),
            reporting: false,
            reports: Vec::new(),
            state_rows: 0,
            state_bytes: 0,
            deadlines: 0,
            effort: Effort::default(),
        }
    }

    #[inline]
    pub fn scope<'a>(&'a self, left: &'a [Value], right: &'a [Value]) -> Scope<'a> {
        Scope { left, right, now: self.now, zone: &self.zone }
    }
}

impl Context<'_> {
    pub fn now(&self) -> ProcTime {
        self.shared.now
    }

    pub fn watermark(&self) -> EventTime {
        self.local.watermark
    }

    #[inline]
    pub fn emit(&mut self, row: Row) {
        self.local.counters.rows_out += 1;
        self.local.counters.retractions += u64::from(!row.kind.adds());
        self.shared.emitted.push(Element::Row(row));
    }

    /// Emits a row as it came, and counts it in as well.
    #[inline]
    pub fn pass(&mut self, row: Row) {
        self.local.counters.rows_in[Side::Left] += 1;
        self.emit(row);
    }

    /// Timers cannot be deleted: an operator ignores one that it no longer expects.
    pub fn set_timer(&mut self, timer: Timer, key: Value) {
        match timer {
            Timer::Event(time) => self.local.timers.push(time.0, key),
            Timer::Clock(time) => self.set_alarm(time, false, key),
        }
    }

    pub fn set_ttl_timer(&mut self, time: ProcTime, key: Value) {
        self.set_alarm(time, true, key);
    }

    fn set_alarm(&mut self, time: ProcTime, ttl: bool, key: Value) {
        self.shared.agenda.push(time.0, Alarm { node: self.local.node, subtask: self.local.subtask, ttl, key });
    }

    /// The closure runs only while reporting is on.
    #[inline]
    pub fn report(&mut self, what: impl FnOnce() -> What) {
        if self.shared.reporting {
            let Local { node, watermark, .. } = *self.local;
            self.shared.reports.push(Report { node, at: self.shared.now, watermark, what: what() });
        }
    }

    /// Books a new state entry.
    #[inline]
    pub fn stored(&mut self, side: Side, row: &Row, until: Until) {
        let bytes = self.local.sizes[side].of(row);
        self.local.counters.state_rows[side] += 1;
        self.local.counters.state_bytes[side] += bytes;
        self.shared.state_rows += 1;
        self.shared.state_bytes += bytes;
        self.report(|| What::Stored { side, row: row.clone(), until });
    }

    /// Books the end of a state entry.
    #[inline]
    pub fn removed(&mut self, side: Side, row: &Row, why: Removal) {
        let bytes = self.local.sizes[side].of(row);
        let counters = &mut self.local.counters;
        counters.state_rows[side] -= 1;
        counters.state_bytes[side] -= bytes;
        counters.evicted[side] += u64::from(why == Removal::Evicted);
        counters.expired[side] += u64::from(why == Removal::Expired);
        self.shared.state_rows -= 1;
        self.shared.state_bytes -= bytes;
        self.report(|| What::Removed { side, row: row.clone(), why });
    }

    /// Books records that Flink keeps for this row's key, such as timers, or with a negative count their end.
    #[inline]
    pub fn book_key(&mut self, side: Side, row: &Row, records: i64) {
        let bytes = self.local.key_sizes[side].of(row) as i64 * records;
        for total in [&mut self.local.counters.state_bytes[side], &mut self.shared.state_bytes] {
            *total = total.wrapping_add_signed(bytes);
        }
    }

    pub fn late(&mut self, side: Side, row: &Row, dropped: bool) {
        self.local.counters.late[side] += 1;
        self.report(|| What::Late { side, row: row.clone(), dropped });
    }
}

impl From<Timer> for Until {
    fn from(timer: Timer) -> Self {
        match timer {
            Timer::Event(time) => Self::Watermark(time),
            Timer::Clock(time) => Self::Clock(time),
        }
    }
}
