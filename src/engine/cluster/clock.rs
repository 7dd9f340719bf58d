//! The cluster's clock, which is finer than the job's.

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

/// How long this amount takes at this rate a second.
pub fn time_for(amount: f64, rate: f64) -> Nanos {
    ((amount / rate * 1e9) as Nanos).min(LONGEST)
}

/// The first multiple of the period after `now`.
pub fn next_multiple(now: Nanos, period: Millis) -> Nanos {
    let period = nanos(period.max(1));
    (now / period + 1) * period
}
