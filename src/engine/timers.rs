//! A queue of things due at a time. Equal times leave in the order in which they came.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BinaryHeap};

/// Times that differ only in this many low bits share a bucket: about a second.
const BUCKET_BITS: u32 = 10;

/// A join has a timer for nearly every row that it holds, and one heap of them all would miss the processor's cache at
/// every level. So only the nearest bucket is a heap, and later ones wait unsorted.
#[derive(Clone)]
pub struct Timers<T> {
    near: BinaryHeap<Due<T>>,
    /// The last bucket that has moved into `near`.
    horizon: i64,
    far: BTreeMap<i64, Vec<Due<T>>>,
    sequence: u64,
}

#[derive(Clone)]
struct Due<T> {
    time: i64,
    sequence: u64,
    item: T,
}

impl<T> Timers<T> {
    pub fn new() -> Self {
        Self { near: BinaryHeap::new(), horizon: i64::MIN, far: BTreeMap::new(), sequence: 0 }
    }

    pub fn push(&mut self, time: i64, item: T) {
        self.sequence += 1;
        let (due, bucket) = (Due { time, sequence: self.sequence, item }, time >> BUCKET_BITS);
        if bucket <= self.horizon { self.near.push(due) } else { self.far.entry(bucket).or_default().push(due) }
    }

    /// The earliest item, if it is due by `now`.
    #[inline]
    pub fn pop_due(&mut self, now: i64) -> Option<(i64, T)> {
        if self.near.is_empty() {
            let bucket = self.far.first_entry().filter(|bucket| *bucket.key() <= now >> BUCKET_BITS)?;
            self.horizon = *bucket.key();
            self.near = bucket.remove().into();
        }
        if self.near.peek()?.time > now {
            return None;
        }
        self.near.pop().map(|due| (due.time, due.item))
    }

    /// Every waiting item, in no order.
    pub fn iter(&self) -> impl Iterator<Item = (i64, &T)> {
        self.near.iter().chain(self.far.values().flatten()).map(|due| (due.time, &due.item))
    }
}

/// Reversed, because the standard heap yields its greatest.
impl<T> Ord for Due<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        (other.time, other.sequence).cmp(&(self.time, self.sequence))
    }
}

impl<T> PartialOrd for Due<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for Due<T> {
    fn eq(&self, other: &Self) -> bool {
        self.sequence == other.sequence
    }
}

impl<T> Eq for Due<T> {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_leave_by_time_and_then_by_arrival() {
        let (mut timers, mut waiting) = (Timers::new(), Vec::new());
        for step in 0..2000 {
            let (now, time) = (step * 7 - 5000, (step * 7 + step * step % 4001) / 10 * 10 - 6000);
            timers.push(time, step);
            waiting.push((time, step));
            waiting.sort_unstable();
            let due: Vec<_> = waiting.extract_if(.., |(time, _)| *time <= now).collect();
            assert_eq!(std::iter::from_fn(|| timers.pop_due(now)).collect::<Vec<_>>(), due);
        }
        assert_eq!(timers.iter().count(), waiting.len());
    }
}
