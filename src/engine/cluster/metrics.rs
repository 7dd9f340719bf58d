//! Reads the cluster's [`Status`].

use super::clock::{Nanos, millis};
use super::executor::Executor;
use super::job::Job;
use super::job_manager::JobManager;
use super::layout::{Chain, ThreadId};
use super::status::{ChainStatus, Load, LookupStatus, SourceStatus, Status};
use super::threads::Stall;
use joinlab_core::TableId;
use joinlab_planner::plan::NodeId;

pub fn measure(manager: &JobManager) -> Status {
    let job = &manager.job;
    let executor = &job.executor;
    let chain = |chain: &Chain| ChainStatus {
        nodes: chain.nodes.clone(),
        subtasks: chain.threads.clone().map(|thread| load(executor, thread)).collect(),
    };
    let is_scanned = |table: &TableId| job.readers.iter().any(|reader| reader.table == *table);
    Status {
        chains: executor.layout.chains.iter().map(chain).collect(),
        sources: (0..executor.layout.plan.tables.len()).filter(is_scanned).map(|table| source(job, table)).collect(),
        lookups: executor.external.lookups.nodes.keys().map(|node| lookup(job, *node)).collect(),
        memory: executor.memory.used(&executor.tasks),
        expired_memory: executor.memory.used_by_expired(),
        // The job is also down before it first starts, at time 0, which is no outage.
        down: manager.down_until.is_some_and(|time| millis(time) > 0),
        restarts: manager.restarts.len() as u64,
        repeated: manager.sinks.repeated(&executor.written),
        uncommitted: manager.sinks.uncommitted(),
    }
}

fn load(executor: &Executor, thread: ThreadId) -> Load {
    let meter = &executor.external.meters[thread];
    let subtasks = &executor.layout.threads[thread];
    let gates = subtasks.iter().flat_map(|id| executor.network.gates(*id));
    let counters = subtasks.iter().flat_map(|id| executor.tasks[*id].subtask_counters());
    let bytes: u64 = subtasks.iter().map(|id| executor.memory.serialized_bytes(*id, &executor.tasks)).sum();
    Load {
        busy: in_millis(meter.busy - executor.threads.remaining_work(thread)),
        waiting: in_millis(meter.stalled(Stall::Database, executor.clock())),
        backpressured: in_millis(meter.stalled(Stall::Backpressure, executor.clock())),
        rows: meter.rows,
        queued: gates.map(|gate| gate.rows() as u64).sum(),
        state_rows: counters.map(|counters| counters.state_rows.total()).sum(),
        state_bytes: bytes as f64 * executor.layout.spec.scale,
    }
}

fn source(job: &Job, table: TableId) -> SourceStatus {
    let readers = || job.readers.iter().filter(|reader| reader.table == table);
    let oldest = readers().filter_map(|reader| reader.oldest()).min();
    SourceStatus {
        table,
        backlog: readers().map(|reader| reader.backlog()).sum(),
        lag: oldest.map_or(0, |oldest| job.executor.shared.now - oldest),
        paused: readers().map(|reader| reader.paused_splits() as u64).sum(),
    }
}

fn lookup(job: &Job, id: NodeId) -> LookupStatus {
    let executor = &job.executor;
    let node = &executor.external.lookups.nodes[&id];
    let server = &executor.external.lookups.servers[&node.table];
    let subtasks = || job.requests.iter().filter(|requests| executor.layout.subtasks[id].contains(&requests.subtask));
    LookupStatus {
        node: id,
        table: node.table,
        subtasks: subtasks().count() as u64,
        asynchronous: subtasks().find_map(|requests| requests.asynchronous),
        in_flight: subtasks().map(|requests| requests.in_flight() as u64).sum(),
        retries: node.retries,
        second_level_hits: node.second_level_hits,
        down: server.is_down(executor.clock()),
        queries: server.queries,
        errors: server.errors,
        spent: server.spent / 1e6,
        queued: server.queued / 1e6,
    }
}

fn in_millis(nanos: Nanos) -> f64 {
    nanos as f64 / 1e6
}
