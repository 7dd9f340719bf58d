//! What lookup joins ask, nearest first: a TaskManager's cache, a second level, the database.

use std::collections::BTreeMap;

use super::clock::{Nanos, nanos, time_for};
use super::job::{Role, Station};
use super::layout::Layout;
use super::server::Server;
use crate::context::Shared;
use crate::database::{Database, Found, IndexId};
use crate::lookup_cache::LookupCache;
use crate::operators::Answer;
use crate::timers::Timers;
use crate::{CacheEntry, Counters, LookupSource};
use joinlab_core::{Map, ProcTime, Row, TableId, Value};
use joinlab_planner::plan::runtime::Reload;
use joinlab_planner::plan::{NodeId, PartialCache};

/// Rows a second that a full cache loads.
const SCAN_RATE: f64 = 50_000.0;

#[derive(Clone, Default)]
pub struct Lookups {
    pub desks: BTreeMap<NodeId, Desk>,
    pub servers: BTreeMap<TableId, Server>,
    /// By TaskManager, and then as [`Caches`](crate::lookup_cache::Caches) has them.
    shelves: Vec<Vec<Shelf>>,
    empty: Vec<Shelf>,
}

/// One lookup join, over all its subtasks.
#[derive(Clone)]
pub struct Desk {
    pub table: TableId,
    pub index: IndexId,
    cache: Option<usize>,
    pub full: Option<FullCache>,
    pub second_level: Option<Shelf>,
    pub counters: Counters,
    pub second_level_hits: u64,
    /// Queries that were sent again because they found nothing.
    pub retries: u64,
    /// How many TaskManagers run it.
    hosts: usize,
}

/// A partial cache that expires its own entries.
#[derive(Clone)]
pub struct Shelf {
    cache: LookupCache,
    expiries: Timers<Value>,
}

/// A copy of the whole table. It is kept as what the keys that have changed since held then.
#[derive(Clone)]
pub struct FullCache {
    reload: Reload,
    before: Map<Value, Found>,
    loaded: Nanos,
    /// When the first load is over. Later ones do not hold rows up.
    pub ready: Option<Nanos>,
    next_load: Nanos,
}

impl Shelf {
    fn new(cache: LookupCache) -> Self {
        Self { cache, expiries: Timers::new() }
    }

    fn expire(&mut self, now: ProcTime) {
        while let Some((due, key)) = self.expiries.pop_due(now.0) {
            if let Some(again) = self.cache.expire(&key, ProcTime(due)) {
                self.expiries.push(again.0, key);
            }
        }
    }

    pub fn get(&mut self, key: &Value, now: ProcTime) -> Option<(Found, ProcTime)> {
        self.expire(now);
        self.cache.get(key, now).map(|cached| (cached.rows.clone(), cached.written))
    }

    pub fn put(&mut self, key: &Value, rows: &[Row], now: ProcTime) {
        if let Some(expires) = self.cache.put(key, rows, now) {
            self.expiries.push(expires.0, key.clone());
        }
    }
}

impl Desk {
    /// An answer that was kept since `written`, and may be out of date.
    pub fn recall(&mut self, key: &Value, (found, written): (Found, ProcTime), database: &Database) -> Answer {
        let current = Some(Found::from(database.query(self.index, key))).filter(|current| *current != found);
        self.counters.stale += u64::from(current.is_some());
        Answer { source: LookupSource::Cache(written), found, current }
    }

    /// Does the loads of a full cache that are due. Each is one query from each TaskManager.
    pub fn load(&mut self, now: Nanos, database: &Database) {
        let Some(full) = self.full.as_mut().filter(|full| full.ready.is_none() || full.next_load <= now) else {
            return;
        };
        let scan = time_for(database.keys(self.index) as f64, SCAN_RATE);
        let interval = nanos(full.reload.interval);
        let period = if full.reload.fixed_rate { interval.max(scan) } else { interval + scan };
        if full.ready.is_none() {
            (full.ready, full.next_load) = (Some(now + scan), now);
        }
        let missed = (now - full.next_load) / period;
        full.loaded = full.next_load + missed * period;
        full.next_load = full.loaded + period;
        full.before.clear();
        self.counters.queries += (missed as u64 + 1) * self.hosts as u64;
    }

    pub fn ask_full_cache(&mut self, key: &Value, layout: &Layout, now: Nanos, database: &Database) -> Option<Answer> {
        self.load(now, database);
        let full = self.full.as_ref().filter(|full| full.ready.is_some_and(|ready| ready <= now))?;
        let found = full.before.get(key).cloned().unwrap_or_else(|| database.query(self.index, key).into());
        self.counters.cache_hits += 1;
        Some(self.recall(key, (found, layout.time(full.loaded)), database))
    }
}

impl Lookups {
    pub fn new(layout: &Layout, stations: &[Station], shared: &Shared) -> Self {
        let empty: Vec<_> = shared.caches.0.iter().cloned().map(Shelf::new).collect();
        let task_managers = layout.spec.task_managers as usize;
        let mut lookups = Self { shelves: vec![empty.clone(); task_managers], empty, ..Self::default() };
        for (&node, mode) in &layout.runtime.lookups {
            let Role::Requests(requests) = &stations[layout.stations[node].start].role else { continue };
            let (join, name) = (&requests.join, &layout.plan.tables[mode.table].name);
            let spec = layout.spec.databases.get(name).cloned().unwrap_or_default();
            let options = PartialCache {
                max_rows: Some(spec.second_level_rows.into()),
                expire_after_write: Some(spec.second_level_ttl.0),
                expire_after_access: None,
                cache_missing_key: false,
            };
            let second_level = || Shelf::new(LookupCache::new(join.index, options, join.key_types.to_vec()));
            let full = |reload| FullCache { reload, before: Map::default(), loaded: 0, ready: None, next_load: 0 };
            let desk = Desk {
                table: mode.table,
                index: join.index,
                cache: join.cache,
                full: mode.reload.map(full),
                second_level: (spec.second_level_rows > 0).then(second_level),
                counters: Counters::default(),
                second_level_hits: 0,
                retries: 0,
                hosts: task_managers.min(layout.stations[node].len()),
            };
            lookups.desks.insert(node, desk);
            lookups.servers.entry(mode.table).or_insert_with(|| Server::new(spec, layout.draw.of(name)));
        }
        lookups
    }

    /// A join's desk, its partial cache on this TaskManager, and its database.
    pub fn of(&mut self, node: NodeId, task_manager: usize) -> Option<(&mut Desk, Option<&mut Shelf>, &mut Server)> {
        let desk = self.desks.get_mut(&node)?;
        let (shelf, server) =
            (desk.cache.map(|at| &mut self.shelves[task_manager][at]), self.servers.get_mut(&desk.table)?);
        Some((desk, shelf, server))
    }

    /// Brings the caches up to this time.
    pub fn advance(&mut self, clock: Nanos, shared: &Shared) {
        self.shelves.iter_mut().flatten().for_each(|shelf| shelf.expire(shared.now));
        let loaded = self.desks.values_mut().filter(|desk| desk.full.as_ref().is_some_and(|full| full.ready.is_some()));
        loaded.for_each(|desk| desk.load(clock, &shared.database));
    }

    /// To be called before the row is written to the database.
    pub fn note_write(&mut self, table: TableId, row: &Row, database: &Database) {
        for desk in self.desks.values_mut().filter(|desk| desk.table == table) {
            let Some(full) = desk.full.as_mut().filter(|full| full.ready.is_some()) else { continue };
            for key in database.keys_changed_by(desk.index, row) {
                full.before.entry(key).or_insert_with_key(|key| database.query(desk.index, key).into());
            }
        }
    }

    /// A restart empties the TaskManagers' caches. The second level is not theirs.
    pub fn restart(&mut self) {
        self.shelves.fill(self.empty.clone());
        self.servers.values_mut().for_each(Server::disconnect);
        self.desks.values_mut().filter_map(|desk| desk.full.as_mut()).for_each(|full| full.ready = None);
    }

    pub fn counters(&self, node: NodeId, database: &Database) -> Counters {
        let Some(desk) = self.desks.get(&node) else { return Counters::default() };
        let cached = match (&desk.full, desk.cache) {
            (Some(full), _) => full.ready.map_or(0, |_| database.keys(desk.index) * desk.hosts),
            (_, Some(at)) => self.shelves.iter().map(|shelves| shelves[at].cache.len()).sum(),
            _ => 0,
        };
        Counters { cached_keys: cached as u64, ..desk.counters }
    }

    /// One TaskManager's after another.
    pub fn entries(&self, node: NodeId, database: &Database) -> Vec<CacheEntry> {
        let Some(at) = self.desks.get(&node).and_then(|desk| desk.cache) else { return Vec::new() };
        self.shelves.iter().flat_map(|shelves| shelves[at].cache.entries(database)).collect()
    }
}
