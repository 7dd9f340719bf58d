//! How long output rows waited, in a histogram that is cheap to snapshot.

use serde::{Deserialize, Serialize};

use joinlab_core::Millis;

/// In milliseconds, to within 1%.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Percentiles {
    pub p50: Millis,
    pub p99: Millis,
}

/// Each doubling of the latency has 2 to the power of this many buckets.
const BITS: u32 = 6;

#[derive(Clone, Debug, Default)]
pub struct Histogram {
    counts: Vec<u64>,
}

impl Histogram {
    pub fn add(&mut self, latency: Millis) {
        let latency = latency.max(0) as u64;
        let shift = (latency | 1).ilog2().saturating_sub(BITS);
        let bucket = ((u64::from(shift) << BITS) + (latency >> shift)) as usize;
        if self.counts.len() <= bucket {
            self.counts.resize(bucket + 1, 0);
        }
        self.counts[bucket] += 1;
    }

    /// Of what has been added since it was `earlier`.
    pub fn percentiles_since(&self, earlier: &Self) -> Option<Percentiles> {
        let counts = self.counts.iter().enumerate().map(|(at, count)| count - earlier.counts.get(at).unwrap_or(&0));
        let total: u64 = counts.clone().sum();
        let percentile = |percent: u64| {
            let mut below = 0;
            let bucket = counts.clone().position(|count| {
                below += count;
                below > 0 && below * 100 >= total * percent
            })? as Millis;
            let shift = ((bucket >> BITS) - 1).max(0);
            Some(((bucket - (shift << BITS)) << shift) + ((1 << shift) >> 1))
        };
        Some(Percentiles { p50: percentile(50)?, p99: percentile(99)? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_within_one_percent() {
        for unit in [1, 37, 1000, 86_400_000] {
            let mut histogram = Histogram::default();
            (1..=100).for_each(|n| histogram.add(n * unit));
            let Percentiles { p50, p99 } = histogram.percentiles_since(&Histogram::default()).unwrap();
            assert!((p50 - 50 * unit).abs() <= unit / 2 && (p99 - 99 * unit).abs() <= unit, "{unit}: {p50} {p99}");
            assert_eq!(histogram.percentiles_since(&histogram), None);
        }
    }
}
