//! A database under load: when a query that is sent now will be answered, and whether it fails.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::clock::{LONGEST, Nanos, nanos, time_for};
use super::spec::Database;
use joinlab_core::Draw;

/// The 99th percentile of the standard normal distribution.
const Z99: f64 = 2.326_347_874;

#[derive(Clone)]
pub struct Server {
    pub spec: Database,
    draw: Draw,
    /// When its capacity lets the next query begin.
    free_at: Nanos,
    /// When each connection in use becomes free, if they are limited.
    connections: BinaryHeap<Reverse<Nanos>>,
    pub queries: u64,
    pub errors: u64,
    /// The sums of the queries' times: in the queue, and in all.
    pub queued: f64,
    pub spent: f64,
}

impl Server {
    pub fn new(spec: Database, draw: Draw) -> Self {
        Self { spec, draw, free_at: 0, connections: BinaryHeap::new(), queries: 0, errors: 0, queued: 0.0, spent: 0.0 }
    }

    /// First come, first served, so the outcome is known at once: when it ends, and whether it has failed.
    pub fn query(&mut self, now: Nanos) -> (Nanos, bool) {
        self.queries += 1;
        let number = self.queries as u32;
        let mut begins = now.max(self.free_at);
        if self.spec.connections > 0 && self.connections.len() >= self.spec.connections as usize {
            begins = begins.max(self.connections.pop().map_or(0, |free| free.0));
        }
        if self.spec.capacity > 0.0 {
            self.free_at = (begins + time_for(1.0, self.spec.capacity)).min(LONGEST);
        }
        let ends = (begins + self.latency(number)).min(LONGEST);
        if self.spec.connections > 0 {
            self.connections.push(Reverse(ends));
        }
        let failed = self.is_down(begins) || self.draw.chance(self.spec.errors, number, 0);
        self.errors += u64::from(failed);
        self.queued += (begins - now) as f64;
        self.spent += (ends - now) as f64;
        (ends, failed)
    }

    pub fn is_down(&self, time: Nanos) -> bool {
        self.spec.outages.iter().any(|it| (nanos(it.from.0)..nanos(it.from.0 + it.length.0)).contains(&time))
    }

    /// Log-normal, through the median and the 99th percentile.
    fn latency(&self, number: u32) -> Nanos {
        let (median, tail) = (nanos(self.spec.latency.0), nanos(self.spec.latency_p99.0));
        if tail <= median || median == 0 {
            return median;
        }
        let radius = libm::sqrt(-2.0 * libm::log(1.0 - self.draw.unit(number, 1)));
        let normal = radius * libm::cos(std::f64::consts::TAU * self.draw.unit(number, 2));
        ((median as f64 * libm::pow(tail as f64 / median as f64, normal / Z99)) as Nanos).min(LONGEST)
    }

    /// The job's connections close, and its queries with them.
    pub fn disconnect(&mut self) {
        self.free_at = 0;
        self.connections.clear();
    }
}
