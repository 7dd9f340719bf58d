//! The cluster as a scenario states it: what Flink's own options, which stay in the SQL, cannot say.
//!
//! Links store these types and leave defaults out, so a default can never change.

use std::collections::BTreeMap;

use joinlab_core::{Duration, MINUTE, SECOND, Side, with_defaults};

with_defaults! {
    Cluster {
        task_managers: u32 = 1,
        /// How many real rows each simulated row stands for, in service time and in bytes.
        scale: f64 = 1.0,
        /// What one subtask does in a second: rows read, accesses to state in each backend, and rows written.
        read_rate: f64 = 500_000.0,
        heap_rate: f64 = 300_000.0,
        rocksdb_rate: f64 = 30_000.0,
        write_rate: f64 = 500_000.0,
        /// The real rows that the network buffers before one input of a subtask hold.
        buffer_rows: u32 = 2000,
        /// A TaskManager's room for state, with the heap backend and with RocksDB.
        heap_gb: f64 = 8.0,
        disk_gb: f64 = 500.0,
        /// For how long state keeps its bytes after its TTL has ended.
        reclaim: Duration = Duration(10 * MINUTE),
        /// Megabytes a second between a TaskManager and the checkpoint storage.
        storage_rate: f64 = 100.0,
        /// How long a restart takes, apart from the strategy's delay and the download of state.
        restart: Duration = Duration(20 * SECOND),
        /// Times since the start.
        crashes: Vec<Duration> = Vec::new(),
        /// By `join1`, `join2` and so on, from the sources to the sink.
        joins: BTreeMap<String, Spread> = BTreeMap::new(),
        /// By the name of the table that is looked up.
        databases: BTreeMap<String, Database> = BTreeMap::new(),
    }
}

with_defaults! {
    /// Spreads the rows of one key over several subtasks, and copies their partners to each.
    Spread {
        salts: u32 = 1,
        /// Copies to every subtask, whatever `salts` says.
        broadcast: bool = false,
        /// The input to copy. By default it is the right one, if that may be copied.
        copied: Option<Side> = None,
    }
}

with_defaults! {
    Database {
        /// The median time of a query.
        latency: Duration = Duration(5),
        /// The 99th percentile. Up to `latency`, every query takes the same time.
        latency_p99: Duration = Duration(0),
        /// Queries a second; 0 is no limit.
        capacity: f64 = 0.0,
        /// 0 is no limit.
        connections: u32 = 0,
        /// The share of queries that fail.
        errors: f64 = 0.0,
        outages: Vec<Outage> = Vec::new(),
        /// Supposes a connector with asynchronous look-ups, whether or not this one has them.
        asynchronous: bool = false,
        /// The keys in a store such as Redis, which all TaskManagers ask before the database; 0 is no store.
        second_level_rows: u32 = 0,
        second_level_ttl: Duration = Duration(10 * MINUTE),
        second_level_latency: Duration = Duration(1),
    }
}

with_defaults! {
    /// A time in which every query fails.
    Outage {
        from: Duration = Duration(MINUTE),
        length: Duration = Duration(0),
    }
}
