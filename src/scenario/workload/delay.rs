//! Delays given by their percentiles.

use std::collections::BTreeMap;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use joinlab_core::{Duration, Millis};

/// A distribution, by percentile: `{ p50 = "40 s", "p99.7" = "30 min", p100 = "2 h" }`. With none, there is no delay.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Delay {
    /// In order of percentile.
    pub points: Vec<(f64, Duration)>,
}

impl Delay {
    /// Whether no delay is negative and none is shorter than that of a lower percentile.
    pub fn rises(&self) -> bool {
        [Duration(0)].into_iter().chain(self.points.iter().map(|point| point.1)).is_sorted()
    }

    /// Sets one percentile's delay, and pushes the others as far as keeps them in order.
    pub fn set(&mut self, index: usize, delay: Duration) {
        for (other, (_, held)) in self.points.iter_mut().enumerate() {
            *held = match other.cmp(&index) {
                std::cmp::Ordering::Less => delay.min(*held),
                std::cmp::Ordering::Equal => delay,
                std::cmp::Ordering::Greater => delay.max(*held),
            };
        }
    }

    /// The delay that `share` of all delays are shorter than.
    ///
    /// It rises evenly to the first percentile. From there on it is a power law through each pair of percentiles, and
    /// the last of these goes on as the tail, as far as `p100` or else four times the last delay.
    pub fn quantile(&self, share: f64) -> Millis {
        let percent = share * 100.0;
        let stated = |wanted| self.points.iter().find(|point| point.0 == wanted).map(|point| point.1.0 as f64);
        let (least, most) = (stated(0.0), stated(100.0));
        let inner = &self.points[usize::from(least.is_some())..self.points.len() - usize::from(most.is_some())];
        let least = least.unwrap_or(0.0);
        let (Some(first), Some(last)) = (inner.first(), inner.last()) else {
            return (least + (most.unwrap_or(least) - least) * share) as Millis;
        };
        if percent <= first.0 {
            return (least + (first.1.0 as f64 - least) * percent / first.0) as Millis;
        }
        let below = inner.partition_point(|point| point.0 < percent) - 1;
        let height = |point: &(f64, Duration)| point.1.0 as f64 + 1.0;
        let exponent = match inner.windows(2).nth(below.min(inner.len().saturating_sub(2))) {
            Some([a, b]) => libm::log(height(b) / height(a)) / libm::log((100.0 - a.0) / (100.0 - b.0)),
            _ => 0.5,
        };
        let delay = height(&inner[below]) * libm::pow((100.0 - inner[below].0) / (100.0 - percent), exponent) - 1.0;
        delay.min(most.unwrap_or(4.0 * last.1.0 as f64)) as Millis
    }
}

impl Serialize for Delay {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.points.iter().map(|(percent, delay)| (format!("p{percent}"), delay)))
    }
}

impl<'de> Deserialize<'de> for Delay {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut points: Vec<(f64, Duration)> = Vec::new();
        for (name, delay) in BTreeMap::<String, Duration>::deserialize(deserializer)? {
            let percent = name.strip_prefix('p').and_then(|digits| digits.parse().ok());
            let fresh = |percent: &f64| points.iter().all(|point| point.0 != *percent);
            let percent = percent.filter(|percent| (0.0..=100.0).contains(percent)).filter(fresh);
            points.push((percent.ok_or_else(|| Error::unknown_field(&name, &["p0", "p50", "p99.7", "p100"]))?, delay));
        }
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(Self { points })
    }
}

impl super::Workload {
    /// How long after an entity begins its last row may come.
    pub fn longest_delay(&self) -> Millis {
        let own =
            |name: &str| self.tables.get(name).map_or(0, |spec| spec.delay.quantile(1.0) * Millis::from(spec.rows));
        let streams = self.tables.keys().filter(|name| !self.is_dimension(name));
        streams.map(|name| self.ancestry(name).map(own).sum()).max().unwrap_or(0)
    }

    /// Whether an entity gives `table` its rows after those of `earlier`.
    pub fn comes_after(&self, table: &str, earlier: &str) -> bool {
        self.ancestry(table).skip(1).any(|name| name == earlier)
    }
}
