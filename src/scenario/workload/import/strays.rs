//! Rows whose time lies far from all the others', such as a default of 1970. One of them would stretch an hour of data
//! over decades, and so make its rate a trickle.

use std::ops::RangeInclusive;

use super::read::Entry;
use joinlab_core::{DAY, HOUR, Millis};

/// No more than one row in this many, at either end, is taken for a stray.
const ONE_IN: usize = 50;
/// With fewer rows, nothing says what is usual.
const LEAST_ROWS: usize = 10;
/// A stray is further from the usual rows than this many times their whole span.
const SPANS: Millis = 3;

/// Whether a file's last rows may rightly come long after the others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tail {
    Short,
    /// They are partners or changes, and the slowest are the ones that matter.
    Long,
}

/// The times that are not strays among these.
pub fn usual(mut times: Vec<i64>, tail: Tail) -> RangeInclusive<i64> {
    if times.len() < LEAST_ROWS {
        return i64::MIN..=i64::MAX;
    }
    times.sort_unstable();
    let spare = (times.len() / ONE_IN).max(1);
    let (first, last) = (times[spare], times[times.len() - 1 - spare]);
    let margin = last.saturating_sub(first).saturating_mul(SPANS).max(HOUR);
    let after = if tail == Tail::Long { margin.max(60 * DAY) } else { margin };
    first.saturating_sub(margin)..=last.saturating_add(after)
}

impl Entry {
    /// The time by which it is fitted.
    pub(super) fn written(&self) -> Option<i64> {
        self.time.or(self.arrival)
    }
}
