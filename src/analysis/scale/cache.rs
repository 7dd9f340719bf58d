//! A lookup cache under production's traffic. A sample has too few keys, each too seldom, to fill or hit one.
//!
//! This is Che's approximation: an LRU cache behaves as if each entry left after the same time without a read, the
//! time at which the entries just fill it.

use super::keys::{SharedKeys, solve};
use joinlab_planner::plan::PartialCache;
use joinlab_scenario::workload::Population;

/// What one TaskManager's cache is asked. Times are in milliseconds.
pub struct Demand<'a> {
    pub keys: &'a SharedKeys,
    pub lookups_per_milli: f64,
    pub period: f64,
    /// The share of keys that the table has a row for.
    pub found: f64,
    /// The time between two changes of one row.
    pub changes_every: f64,
}

/// Shares of all lookups, and a count of keys.
#[derive(Clone, Copy, Debug, Default)]
pub struct Service {
    pub hits: f64,
    pub stale: f64,
    pub keys: f64,
}

impl Demand<'_> {
    pub fn served_by(&self, cache: PartialCache) -> Service {
        let longest = cache.expire_after_access.map_or(self.period, |ttl| self.period.min(ttl as f64)).max(1.0);
        let capacity = cache.max_rows.map_or(f64::MAX, |rows| rows as f64);
        self.service(cache, solve(|idle| self.service(cache, idle).keys, capacity, longest))
    }

    /// If an entry leaves after `idle` without a read.
    fn service(&self, cache: PartialCache, idle: f64) -> Service {
        let oldest = cache.expire_after_write.map_or(self.period, |ttl| self.period.min(ttl as f64));
        let kept = if cache.cache_missing_key { 1.0 } else { self.found };
        let newcomers = self.keys.new_share / Population::USES_OF_NEWCOMER;
        let mut total = Service {
            hits: (self.keys.new_share - newcomers) * kept,
            stale: 0.0,
            keys: newcomers * self.lookups_per_milli * idle.min(oldest) * kept,
        };
        for odds in self.keys.production.iter().filter(|odds| odds.share > 0.0) {
            let rate = odds.share * self.lookups_per_milli;
            let life = lifetime(rate, idle, oldest);
            // An entry serves the reads of its lifetime for one miss. The cache starts empty, which may cost more.
            let reads = rate * self.period;
            let hits = (rate * life / (1.0 + rate * life)).min(1.0 + libm::expm1(-reads) / reads);
            let present = if life < self.period { rate * life / (1.0 + rate * life) } else { -libm::expm1(-reads) };
            let lookups = odds.members * odds.share * kept;
            total.hits += lookups * hits;
            total.stale += lookups * hits * self.found / kept * outdated(life / self.changes_every);
            total.keys += odds.members * kept * present;
        }
        total
    }
}

/// How long an entry that is read at this rate stays: until it goes unread for `idle`, or is `oldest`.
fn lifetime(rate: f64, idle: f64, oldest: f64) -> f64 {
    if oldest <= idle {
        return oldest;
    }
    let extension = (libm::expm1((rate * idle).min(200.0)) / rate - idle).max(f64::MIN_POSITIVE);
    idle - extension * libm::expm1(-(oldest - idle) / extension)
}

/// The share of an entry's life that it spends outdated, if its row changes so many times in it.
fn outdated(changes: f64) -> f64 {
    if changes < 1.0 { changes / 2.0 } else { 1.0 - 0.5 / changes }
}
