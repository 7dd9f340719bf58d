//! The figures by which a job's settings are judged.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use joinlab_core::{Arg, Message, msg};

/// All are at production volume, if the scenario states one. The names are those of the command line's JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    MatchRate,
    Correct,
    LostPerDay,
    LostAmountPerDay,
    PeakStateBytes,
    PeakStateRows,
    LatencyP50,
    LatencyP99,
    PaddingLatencyP50,
    PaddingLatencyP99,
    HitRate,
    QueriesPerSecond,
    StaleRate,
    CacheBytes,
}

/// What one run gave. A figure that the job does not have is `None`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Figures {
    values: [Option<f64>; Metric::ALL.len()],
    /// The match rate's denominator: how many rows of the sample it rests on.
    pub rated: u64,
    /// Each join's own match rate, from the sources to the sink.
    pub joins: Vec<JoinRate>,
    /// The 95% interval of the peak state's bytes, if the sample holds too few rows to do without one.
    pub state_range: Option<[f64; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct JoinRate {
    pub share: Option<f64>,
    pub rated: u64,
}

impl Metric {
    pub const ALL: [Self; 14] = [
        Self::MatchRate,
        Self::Correct,
        Self::LostPerDay,
        Self::LostAmountPerDay,
        Self::PeakStateBytes,
        Self::PeakStateRows,
        Self::LatencyP50,
        Self::LatencyP99,
        Self::PaddingLatencyP50,
        Self::PaddingLatencyP99,
        Self::HitRate,
        Self::QueriesPerSecond,
        Self::StaleRate,
        Self::CacheBytes,
    ];

    pub fn label(self) -> Message {
        match self {
            Self::MatchRate => msg!("tune-match-rate"),
            Self::Correct => msg!("tune-correct"),
            Self::LostPerDay => msg!("tune-lost-per-day"),
            Self::LostAmountPerDay => msg!("tune-lost-amount-per-day"),
            Self::PeakStateBytes => msg!("tune-peak-state-bytes"),
            Self::PeakStateRows => msg!("tune-peak-state-rows"),
            Self::LatencyP50 => msg!("tune-latency", percentile = 50),
            Self::LatencyP99 => msg!("tune-latency", percentile = 99),
            Self::PaddingLatencyP50 => msg!("tune-padding-latency", percentile = 50),
            Self::PaddingLatencyP99 => msg!("tune-padding-latency", percentile = 99),
            Self::HitRate => msg!("tune-hit-rate"),
            Self::QueriesPerSecond => msg!("tune-queries"),
            Self::StaleRate => msg!("tune-stale-rate"),
            Self::CacheBytes => msg!("tune-cache-bytes"),
        }
    }

    pub fn show(self, value: f64) -> Arg {
        match self {
            // Match rates differ in their second decimal, and must never be rounded up to a goal that they miss.
            Self::MatchRate | Self::Correct => msg!("tune-percent", percent = floor_percent(value)).into(),
            Self::HitRate | Self::StaleRate => Arg::Share(value),
            Self::PeakStateBytes | Self::CacheBytes => Arg::Bytes(value),
            Self::LatencyP50 | Self::LatencyP99 | Self::PaddingLatencyP50 | Self::PaddingLatencyP99 => {
                Arg::Duration(if value < 10_000.0 { value } else { libm::round(value / 1000.0) * 1000.0 })
            }
            Self::QueriesPerSecond => Arg::Number(value),
            Self::LostPerDay | Self::LostAmountPerDay | Self::PeakStateRows => Arg::Number(libm::round(value)),
        }
    }

    pub fn more_is_better(self) -> bool {
        matches!(self, Self::MatchRate | Self::Correct | Self::HitRate)
    }

    /// Whether it counts rows that are lost or wrong.
    pub fn is_of_loss(self) -> bool {
        matches!(self, Self::MatchRate | Self::Correct | Self::LostPerDay | Self::LostAmountPerDay)
    }

    /// Whether the workload's field with this id, such as `tables.payments.delay`, does much to decide it.
    pub fn rests_on(self, field: &str) -> bool {
        let name = field.rsplit('.').next().unwrap_or(field);
        match self {
            Self::MatchRate | Self::LatencyP50 | Self::LatencyP99 => name == "delay",
            Self::Correct => matches!(name, "delay" | "change_after" | "update_rate"),
            Self::PaddingLatencyP50 | Self::PaddingLatencyP99 => matches!(name, "delay" | "rate"),
            Self::LostPerDay | Self::LostAmountPerDay => matches!(name, "delay" | "rate" | "share"),
            Self::PeakStateBytes | Self::PeakStateRows => matches!(name, "rate" | "share" | "rows" | "size"),
            Self::HitRate | Self::QueriesPerSecond | Self::CacheBytes => matches!(name, "rate" | "size" | "skew"),
            Self::StaleRate => matches!(name, "rate" | "size" | "skew" | "update_rate"),
        }
    }

    pub fn is_of_cache(self) -> bool {
        matches!(self, Self::HitRate | Self::QueriesPerSecond | Self::StaleRate | Self::CacheBytes)
    }
}

fn floor_percent(share: f64) -> String {
    let scale = if share > 0.999 { 1000.0 } else { 100.0 };
    // The addend undoes binary rounding: 0.997 is stored as slightly less.
    (libm::floor(share * 100.0 * scale + 1e-6) / scale).to_string()
}

impl Figures {
    pub fn state_interval(&self) -> Option<Message> {
        let ([low, high], peak) = (self.state_range?.map(Arg::Bytes), Arg::Bytes(self[Metric::PeakStateBytes]?));
        Some(msg!("tune-state-interval", peak = peak, low = low, high = high))
    }

    /// The figures that the job has.
    pub fn iter(&self) -> impl Iterator<Item = (Metric, f64)> + '_ {
        Metric::ALL.into_iter().filter_map(|metric| Some((metric, self[metric]?)))
    }
}

impl Index<Metric> for Figures {
    type Output = Option<f64>;
    fn index(&self, metric: Metric) -> &Option<f64> {
        &self.values[metric as usize]
    }
}

impl IndexMut<Metric> for Figures {
    fn index_mut(&mut self, metric: Metric) -> &mut Option<f64> {
        &mut self.values[metric as usize]
    }
}
