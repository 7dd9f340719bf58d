//! Flink's `DefaultLookupCache`, which is a Guava cache: a few segments, each with its own LRU order.

use std::cmp::Reverse;

use foldhash::fast::FixedState;
use lru::LruCache;

use super::CacheEntry;
use super::binary_row::hash_key;
use super::database::{Database, Found, IndexId};
use joinlab_core::{DataType, ProcTime, Row, Value};
use joinlab_planner::plan::{NodeId, PartialCache};

/// A TaskManager has one cache for each distinct lookup, shared by all the joins and subtasks that make it.
#[derive(Clone, Default)]
pub struct Caches(pub Vec<LookupCache>);

#[derive(Clone)]
pub struct LookupCache {
    index: IndexId,
    nodes: Vec<NodeId>,
    options: PartialCache,
    key_types: Vec<DataType>,
    segments: Vec<Segment>,
    /// Counts uses, to order entries across segments.
    uses: u64,
    buffer: Vec<u8>,
}

#[derive(Clone)]
struct Segment {
    entries: LruCache<Value, Cached, FixedState>,
    capacity: u64,
}

#[derive(Clone)]
pub struct Cached {
    pub rows: Found,
    pub written: ProcTime,
    read: ProcTime,
    last_use: u64,
    /// When its timer is due.
    alarm: Option<ProcTime>,
}

impl Caches {
    /// The position of the cache that this join uses.
    pub fn open(&mut self, node: NodeId, index: IndexId, options: PartialCache, key_types: Vec<DataType>) -> usize {
        let existing = self.0.iter().position(|cache| cache.index == index && cache.options == options);
        let position = existing.unwrap_or_else(|| {
            self.0.push(LookupCache::new(index, options, key_types));
            self.0.len() - 1
        });
        self.0[position].nodes.push(node);
        position
    }

    pub fn of(&self, node: NodeId) -> Option<&LookupCache> {
        self.0.iter().find(|cache| cache.nodes.contains(&node))
    }
}

impl LookupCache {
    pub fn new(index: IndexId, options: PartialCache, key_types: Vec<DataType>) -> Self {
        let capacity = options.max_rows.unwrap_or(u64::MAX);
        let count = match options.max_rows {
            None | Some(..20) => 1,
            Some(20..40) => 2,
            Some(40..) => 4,
        };
        let segment = |n| Segment {
            entries: LruCache::unbounded_with_hasher(FixedState::default()),
            capacity: capacity / count + u64::from(n < capacity % count),
        };
        let segments = (0..count).map(segment).collect();
        Self { index, nodes: Vec::new(), options, key_types, segments, uses: 0, buffer: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.segments.iter().map(|segment| segment.entries.len()).sum()
    }

    /// Guava's choice of segment differs from one JVM to the next, so any even spread is as true as another.
    fn segment(&mut self, key: &Value) -> &mut Segment {
        let count = self.segments.len();
        let hash = if count == 1 { 0 } else { hash_key(key, &self.key_types, &mut self.buffer) };
        &mut self.segments[hash as usize % count]
    }

    pub fn get(&mut self, key: &Value, now: ProcTime) -> Option<&Cached> {
        self.uses += 1;
        let uses = self.uses;
        let cached = self.segment(key).entries.get_mut(key)?;
        (cached.read, cached.last_use) = (now, uses);
        Some(cached)
    }

    /// Returns when to call [`expire`](Self::expire) for this key.
    pub fn put(&mut self, key: &Value, rows: &[Row], now: ProcTime) -> Option<ProcTime> {
        if rows.is_empty() && !self.options.cache_missing_key {
            return None;
        }
        let mut cached = Cached { rows: rows.into(), written: now, read: now, last_use: self.uses, alarm: None };
        cached.alarm = cached.expires(&self.options);
        let alarm = cached.alarm;
        let segment = self.segment(key);
        segment.entries.put(key.clone(), cached);
        if segment.entries.len() as u64 > segment.capacity {
            segment.entries.pop_lru();
        }
        alarm
    }

    /// Drops the key if its time has come. If reads have put that off, returns when to call again.
    pub fn expire(&mut self, key: &Value, now: ProcTime) -> Option<ProcTime> {
        let options = self.options;
        let entries = &mut self.segment(key).entries;
        let cached = entries.peek_mut(key).filter(|cached| cached.alarm == Some(now))?;
        cached.alarm = cached.expires(&options).filter(|expires| *expires > now);
        let again = cached.alarm;
        if again.is_none() {
            entries.pop(key);
        }
        again
    }

    pub fn entries(&self, database: &Database) -> Vec<CacheEntry> {
        let mut entries: Vec<_> = self.segments.iter().flat_map(|segment| &segment.entries).collect();
        entries.sort_by_key(|(_, cached)| Reverse(cached.last_use));
        let describe = |(key, cached): (&Value, &Cached)| CacheEntry {
            key: key.clone(),
            rows: cached.rows.to_vec(),
            written: cached.written,
            read: cached.read,
            expires: cached.expires(&self.options),
            current: Some(database.query(self.index, key)).filter(|rows| **rows != *cached.rows).map(<[Row]>::to_vec),
        };
        entries.into_iter().map(describe).collect()
    }
}

impl Cached {
    fn expires(&self, options: &PartialCache) -> Option<ProcTime> {
        let after_write = options.expire_after_write.map(|ttl| self.written + ttl);
        after_write.into_iter().chain(options.expire_after_access.map(|ttl| self.read + ttl)).min()
    }
}
