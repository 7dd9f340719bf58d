//! Runs a plan on a virtual clock: as Flink would if work took no time, or on a modelled [`cluster`].
//!
//! An event enters at its [`source`], and the [`scheduler`] carries it from one [`task`] to the next. A task hands
//! rows and timers to its [`operators`], which keep [`state`] and [`report`] what they did. Nothing here reads a real
//! clock, and cloning an [`Engine`] takes a snapshot that shares its rows.

mod binary_row;
pub mod cluster;
mod context;
mod database;
mod instant;
mod limits;
mod lookup_cache;
mod operators;
mod report;
mod scheduler;
mod source;
mod state;
mod task;
mod timers;
mod watermark;

use std::rc::Rc;

pub use binary_row::row_bytes;
pub use limits::is_limit;
pub use report::*;

use cluster::{Checkpoint, Cluster, Restart, Status, Supervisor};
use context::Shared;
use instant::Instant;
use joinlab_core::{Event, EventTime, Message, Millis, ProcTime, Row, TableId, Value};
use joinlab_planner::plan::{Feed, NodeId, Plan};
use joinlab_planner::scalar::Failure;
use source::Source;
use task::Task;

#[derive(Clone)]
pub struct Engine {
    plan: Rc<Plan>,
    job: Job,
    /// Whether a stream has delivered a row. A scan of a database table reads only what was written before that.
    streaming: bool,
}

#[derive(Clone)]
enum Job {
    Instant(Box<Instant>),
    Timed(Box<Supervisor>),
}

impl Engine {
    /// `partitions` is by table; a table that it leaves out has one.
    pub fn new(plan: Rc<Plan>, partitions: &[u32]) -> Self {
        Self { job: Job::Instant(Box::new(Instant::new(&plan, partitions))), plan, streaming: false }
    }

    /// `partitions` has every table. The cluster's times count from `start`, and `seed` draws its latencies and errors.
    pub fn on_cluster(
        plan: Rc<Plan>,
        partitions: &[u32],
        cluster: &Cluster,
        start: ProcTime,
        seed: u32,
    ) -> Result<Self, Message> {
        let supervisor = Supervisor::new(plan.clone(), cluster, partitions, start, seed)?;
        Ok(Self { job: Job::Timed(Box::new(supervisor)), plan, streaming: false })
    }

    pub fn plan(&self) -> &Rc<Plan> {
        &self.plan
    }

    pub fn now(&self) -> ProcTime {
        self.shared().now
    }

    /// Takes one event through the whole job, and then the watermark that it raised. A cluster takes it as far as it
    /// can at that instant.
    pub fn push(&mut self, event: Event) -> Result<(), Failure> {
        let is_at_rest = |table: TableId| self.plan.tables[table].feed == Feed::Database;
        let at_rest = is_at_rest(event.table);
        if !at_rest && !self.streaming {
            self.streaming = true;
            match &mut self.job {
                Job::Instant(job) => job.close(is_at_rest)?,
                Job::Timed(job) => job.close(is_at_rest),
            }
        }
        self.advance_to(event.at)?;
        match &mut self.job {
            Job::Instant(job) if at_rest => job.scheduler.shared.database.write(event.table, &event.row),
            Job::Timed(job) if at_rest => job.write(event.table, &event.row),
            _ => {}
        }
        match &mut self.job {
            _ if at_rest && self.streaming => Ok(()),
            Job::Instant(job) => job.feed(event),
            Job::Timed(job) => job.feed(event),
        }
    }

    /// Raises a table's watermarks as this row would, with each partition's lead added, but keeps the row out of the
    /// job. A sample of the rows can so have the watermarks of them all. A cluster reads only the rows that it is given.
    pub fn overhear(&mut self, event: &Event, leads: &[Option<Millis>]) -> Result<(), Failure> {
        if let Job::Instant(job) = &mut self.job { job.overhear(event, leads) } else { Ok(()) }
    }

    /// Moves the processing clock forward: state expires, timers fire and silent partitions go idle.
    #[inline]
    pub fn advance_to(&mut self, now: ProcTime) -> Result<(), Failure> {
        match &mut self.job {
            Job::Instant(job) => job.advance_to(now),
            Job::Timed(job) => job.advance_to(now),
        }
    }

    /// Lets processing-time windows and intervals run out, and then ends every stream with the maximum watermark.
    pub fn finish(&mut self) -> Result<(), Failure> {
        match &mut self.job {
            Job::Instant(job) => job.finish(),
            Job::Timed(job) => job.finish(),
        }
    }

    /// The rows that have reached the sink since the last call.
    pub fn drain_output(&mut self) -> std::vec::Drain<'_, Row> {
        match &mut self.job {
            Job::Instant(job) => job.scheduler.output.drain(..),
            Job::Timed(job) => job.output.drain(..),
        }
    }

    /// When each of those rows reached it. There are no times without a cluster.
    pub fn take_output_times(&mut self) -> Vec<ProcTime> {
        if let Job::Timed(job) = &mut self.job { std::mem::take(&mut job.output_times) } else { Vec::new() }
    }

    pub fn set_reporting(&mut self, on: bool) {
        self.shared_mut().reporting = on;
    }

    pub fn drain_reports(&mut self) -> std::vec::Drain<'_, Report> {
        self.shared_mut().reports.drain(..)
    }

    /// The node's totals over its subtasks. A restart takes them back with the state, apart from those of lookups.
    pub fn counters(&self, node: NodeId) -> Counters {
        let shared = self.shared();
        let lookups = match &self.job {
            Job::Instant(_) => {
                Counters { cached_keys: shared.caches.of(node).map_or(0, |it| it.len() as u64), ..Counters::default() }
            }
            Job::Timed(it) => it.job.world.lookups.counters(node, &shared.database),
        };
        self.tasks(node).iter().flat_map(Task::subtask_counters).chain([lookups]).sum()
    }

    /// The state entries of the whole job.
    pub fn state_rows(&self) -> u64 {
        self.shared().state_rows
    }

    pub fn state_bytes(&self) -> u64 {
        self.shared().state_bytes
    }

    /// Writes to state whose TTL has yet to end. Each is remembered until then.
    pub fn deadlines(&self) -> u64 {
        self.shared().deadlines
    }

    pub fn pairs_tested(&self) -> u64 {
        self.shared().effort.pairs
    }

    pub fn subtask_state_rows(&self, node: NodeId) -> Vec<[u64; 2]> {
        self.tasks(node).iter().flat_map(Task::subtask_counters).map(|counters| counters.state_rows).collect()
    }

    /// The operator's own watermark, at its slowest subtask. An interval join passes on an earlier one.
    pub fn watermark(&self, node: NodeId) -> EventTime {
        match &self.job {
            Job::Instant(it) => {
                it.source_at(node).map_or_else(|| self.tasks(node)[0].progress().watermark, Source::watermark)
            }
            Job::Timed(it) => it.job.watermark(node),
        }
    }

    /// A source's partitions, or any other node's inputs.
    pub fn inputs(&self, node: NodeId) -> Vec<Progress> {
        match &self.job {
            Job::Instant(it) => it.source_at(node).map_or_else(|| self.tasks(node)[0].inputs(), Source::partitions),
            Job::Timed(it) => it.job.inputs(node),
        }
    }

    /// The rows that the node holds, by side and then by the input rows that they came from.
    pub fn state(&self, node: NodeId) -> Vec<StateEntry> {
        let mut entries: Vec<_> = self.tasks(node).iter().flat_map(|task| task.state(&self.plan.config.zone)).collect();
        entries.sort_by(|a, b| a.side.cmp(&b.side).then_with(|| a.row.origins().cmp(b.row.origins())));
        entries
    }

    /// A lookup join's cache, most recently used first.
    pub fn cache(&self, node: NodeId) -> Vec<CacheEntry> {
        let shared = self.shared();
        match &self.job {
            Job::Instant(_) => shared.caches.of(node).map_or_else(Vec::new, |cache| cache.entries(&shared.database)),
            Job::Timed(it) => it.job.world.lookups.entries(node, &shared.database),
        }
    }

    /// The rows of a table that the job looks up.
    pub fn database(&self, table: TableId) -> Vec<Row> {
        self.shared().database.rows(table)
    }

    #[inline]
    fn shared(&self) -> &Shared {
        match &self.job {
            Job::Instant(it) => &it.scheduler.shared,
            Job::Timed(it) => &it.job.shared,
        }
    }

    #[inline]
    fn shared_mut(&mut self) -> &mut Shared {
        match &mut self.job {
            Job::Instant(it) => &mut it.scheduler.shared,
            Job::Timed(it) => &mut it.job.shared,
        }
    }

    fn tasks(&self, node: NodeId) -> &[Task] {
        match &self.job {
            Job::Instant(it) => &it.scheduler.tasks[node..=node],
            Job::Timed(it) => &it.job.tasks[it.job.layout.stations[node].clone()],
        }
    }
}

/// What only a cluster has.
impl Engine {
    #[inline]
    fn supervisor(&self) -> Option<&Supervisor> {
        if let Job::Timed(supervisor) = &self.job { Some(supervisor) } else { None }
    }

    pub fn is_on_cluster(&self) -> bool {
        self.supervisor().is_some()
    }

    /// Whether a failure could still take back what operators have reported.
    pub fn may_restart(&self) -> bool {
        self.supervisor().is_some_and(Supervisor::may_restart)
    }

    /// Whether it has done all that it can without another event.
    pub fn is_settled(&self) -> bool {
        self.supervisor().is_none_or(Supervisor::is_settled)
    }

    /// Rows that are unread, kept for a replay or uncommitted.
    pub fn rows_in_transit(&self) -> u64 {
        self.supervisor().map_or(0, Supervisor::rows_in_transit)
    }

    pub fn status(&self) -> Option<Status> {
        self.supervisor().map(Supervisor::status)
    }

    pub fn hot_keys(&self, node: NodeId, count: usize) -> Vec<(Value, f64)> {
        self.supervisor().map(|it| it.hot_keys(node, count)).unwrap_or_default()
    }

    pub fn checkpoints(&self) -> &[Checkpoint] {
        self.supervisor().map_or(&[], |it| &it.checkpoints)
    }

    pub fn restarts(&self) -> &[Restart] {
        self.supervisor().map_or(&[], |it| &it.restarts)
    }
}
