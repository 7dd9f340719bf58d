//! What the cluster tells the outside. Bytes are real ones: the simulated rows' times the scale.

use super::clock::{Nanos, millis};
use super::job::{Job, Role};
use super::layout::{StationId, ThreadId};
use super::supervisor::{MEGABYTE, Supervisor};
use super::thread::Stall;
use crate::{Counters, Progress};
use joinlab_core::{Arg, EventTime, Message, Millis, ProcTime, TableId, Value, msg};
use joinlab_planner::plan::NodeId;
use joinlab_planner::plan::runtime::{Async, Backend};
use joinlab_planner::scalar::Failure;

/// Java objects take about this many times the bytes of their serialized form.
const HEAP_OVERHEAD: f64 = 3.0;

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

/// The least of the active ones, or the highest if all are idle.
pub(super) fn slowest(all: impl Iterator<Item = Progress> + Clone) -> Progress {
    let active = all.clone().filter(|it| !it.idle).min_by_key(|it| it.watermark);
    active.or(all.max_by_key(|it| it.watermark)).unwrap_or(Progress { watermark: EventTime::MIN, idle: false })
}

fn in_millis(nanos: Nanos) -> f64 {
    nanos as f64 / 1e6
}

impl Job {
    fn station_counters(&self, id: StationId) -> Counters {
        self.tasks[id].subtask_counters().sum()
    }

    /// Serialized, with what has expired and is not yet reclaimed.
    fn bytes_at(&self, id: StationId) -> u64 {
        let dead: u64 = self.stations[id].dead.iter().map(|(_, bytes)| bytes).sum();
        self.station_counters(id).state_bytes.iter().sum::<u64>() + dead
    }

    fn by_task_manager(&self, bytes: impl Fn(StationId) -> u64) -> Vec<f64> {
        let mut sums = vec![0.0; self.layout.spec.task_managers as usize];
        for (id, place) in self.layout.places.iter().enumerate() {
            sums[place.task_manager] += bytes(id) as f64 * self.layout.spec.scale;
        }
        sums
    }

    /// By TaskManager: all state, or what was added since an earlier checkpoint.
    pub(super) fn checkpoint_bytes(&self, since: Option<&Self>) -> Vec<f64> {
        let added = |id: StationId| since.map(|since| self.stations[id].bytes_added - since.stations[id].bytes_added);
        self.by_task_manager(|id| self.bytes_at(id).min(added(id).unwrap_or(u64::MAX)))
    }

    /// What a serialized byte takes in the backend, and a TaskManager's room.
    fn room(&self) -> (f64, f64) {
        match self.layout.runtime.backend {
            Backend::Heap => (HEAP_OVERHEAD, self.layout.spec.heap_gb * 1024.0 * MEGABYTE),
            Backend::RocksDb => (1.0, self.layout.spec.disk_gb * 1024.0 * MEGABYTE),
        }
    }

    fn memory(&self) -> Vec<f64> {
        self.by_task_manager(|id| self.bytes_at(id)).into_iter().map(|bytes| bytes * self.room().0).collect()
    }

    pub(super) fn check_memory(&self) -> Result<(), Failure> {
        let (overhead, limit) = self.room();
        let all = (self.shared.state_bytes + self.dead_bytes) as f64 * self.layout.spec.scale * overhead;
        if all <= limit || self.memory().iter().all(|bytes| *bytes <= limit) {
            return Ok(());
        }
        Err(Box::new(match self.layout.runtime.backend {
            Backend::Heap => msg!("cluster-fault-heap", limit = Arg::Bytes(limit)),
            Backend::RocksDb => msg!("cluster-fault-disk", limit = Arg::Bytes(limit)),
        }))
    }

    /// A source's partitions, or the slowest subtask's view of each input.
    pub fn inputs(&self, node: NodeId) -> Vec<Progress> {
        let stations = self.layout.stations[node].clone();
        let of = |id: StationId| match &self.stations[id].role {
            Role::Reader(reader) => reader.splits().to_vec(),
            _ => self.tasks[id].inputs(),
        };
        let each: Vec<_> = stations.map(of).collect();
        let nth = |at: usize| each.iter().filter_map(move |inputs| inputs.get(at).copied());
        match self.layout.plan.nodes[node].inputs.is_empty() {
            true => (0..each[0].len()).flat_map(nth).collect(),
            false => (0..each[0].len()).map(|input| slowest(nth(input))).collect(),
        }
    }

    fn load(&self, thread: ThreadId) -> Load {
        let (meter, stations) = (&self.world.meters[thread], &self.layout.threads[thread]);
        let inlets = stations.iter().flat_map(|id| &self.stations[*id].inlets);
        Load {
            busy: in_millis(meter.busy - (self.threads[thread].free_at - self.clock).max(0)),
            waiting: in_millis(meter.stalled(Stall::Database, self.clock)),
            backpressured: in_millis(meter.stalled(Stall::Backpressure, self.clock)),
            rows: meter.rows,
            queued: inlets.map(|inlet| inlet.rows as u64).sum(),
            state_rows: stations.iter().flat_map(|id| self.station_counters(*id).state_rows).sum(),
            state_bytes: stations.iter().map(|id| self.bytes_at(*id)).sum::<u64>() as f64 * self.layout.spec.scale,
        }
    }

    fn source(&self, table: TableId) -> SourceStatus {
        let readers = || self.readers().map(|(_, reader)| reader).filter(|reader| reader.table == table);
        SourceStatus {
            table,
            backlog: readers().map(|reader| reader.backlog()).sum(),
            lag: readers().filter_map(|reader| reader.oldest()).min().map_or(0, |oldest| self.shared.now - oldest),
            paused: readers().map(|reader| reader.paused() as u64).sum(),
        }
    }

    fn lookup(&self, node: NodeId) -> LookupStatus {
        let desk = &self.world.lookups.desks[&node];
        let server = &self.world.lookups.servers[&desk.table];
        let subtasks = self.stations[self.layout.stations[node].clone()].iter();
        let subtasks =
            subtasks.filter_map(|it| if let Role::Requests(requests) = &it.role { Some(requests) } else { None });
        LookupStatus {
            node,
            table: desk.table,
            subtasks: subtasks.clone().count() as u64,
            asynchronous: subtasks.clone().find_map(|requests| requests.asynchronous),
            in_flight: subtasks.map(|requests| requests.in_flight() as u64).sum(),
            retries: desk.retries,
            second_level_hits: desk.second_level_hits,
            down: server.is_down(self.clock),
            queries: server.queries,
            errors: server.errors,
            spent: server.spent / 1e6,
            queued: server.queued / 1e6,
        }
    }
}

impl Supervisor {
    pub fn status(&self) -> Status {
        let (job, layout) = (&self.job, &self.job.layout);
        let chain = |chain: &super::layout::Chain| ChainStatus {
            nodes: chain.nodes.clone(),
            subtasks: chain.threads.clone().map(|thread| job.load(thread)).collect(),
        };
        let scanned = (0..layout.plan.tables.len()).filter(|table| layout.plan.source_of(*table).is_some());
        Status {
            chains: layout.chains.iter().map(chain).collect(),
            sources: scanned.map(|table| job.source(table)).collect(),
            lookups: job.world.lookups.desks.keys().map(|node| job.lookup(*node)).collect(),
            memory: job.memory(),

            expired_memory: job.dead_bytes as f64 * layout.spec.scale * job.room().0,
            down: self.down_until.is_some_and(|time| millis(time) > 0),
            restarts: self.restarts.len() as u64,
            repeated: self.delivered.saturating_sub(job.written),
            uncommitted: self.uncommitted.len() as u64,
        }
    }

    /// The keys that have brought a node the most rows, each with the share that it is sure to have.
    pub fn hot_keys(&self, node: NodeId, count: usize) -> Vec<(Value, f64)> {
        let keys = &self.job.world.hot_keys[node];
        keys.top(count).into_iter().map(|(key, rows)| (key, rows as f64 / keys.rows as f64)).collect()
    }
}
