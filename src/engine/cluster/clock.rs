//! The cluster's clock, which is finer than the job's, and what waits for it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::layout::{StationId, ThreadId};
use joinlab_core::{DAY, Millis};

/// Since the start of the run.
pub type Nanos = i64;

const MILLISECOND: Nanos = 1_000_000;
/// No length of time is longer and no run goes further, so that sums of a few cannot overflow.
pub const LONGEST: Nanos = 3650 * DAY * MILLISECOND;

pub fn nanos(millis: Millis) -> Nanos {
    millis.saturating_mul(MILLISECOND).min(LONGEST)
}

pub fn millis(nanos: Nanos) -> Millis {
    nanos.div_euclid(MILLISECOND)
}

/// How long this much takes at so much a second.
pub fn time_for(amount: f64, rate: f64) -> Nanos {
    ((amount / rate * 1e9) as Nanos).min(LONGEST)
}

/// The first multiple of the period after `now`.
pub fn next_beat(now: Nanos, period: Millis) -> Nanos {
    let period = nanos(period.max(1));
    (now / period + 1) * period
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wake {
    Thread(ThreadId),
    /// The next stage of a lookup.
    Request(StationId, u64),
    Batch(StationId),
    Watermarks(StationId),
    Idleness(StationId),
    Alignment,
}

/// Equal times leave in the order in which they came.
#[derive(Clone, Default)]
pub struct Wakes {
    heap: BinaryHeap<Reverse<(Nanos, u64, Wake)>>,
    sequence: u64,
}

impl Wakes {
    pub fn push(&mut self, at: Nanos, wake: Wake) {
        self.sequence += 1;
        self.heap.push(Reverse((at, self.sequence, wake)));
    }

    pub fn next(&self) -> Option<Nanos> {
        self.heap.peek().map(|first| first.0.0)
    }

    pub fn pop(&mut self) -> Option<Wake> {
        self.heap.pop().map(|first| first.0.2)
    }

    /// Whether any work is under way. An idle timeout is none.
    pub fn has_work(&self) -> bool {
        self.heap.iter().any(|wake| !matches!(wake.0.2, Wake::Idleness(_)))
    }

    pub fn forget_requests(&mut self) {
        self.heap.retain(|wake| !matches!(wake.0.2, Wake::Request(..)));
    }
}
