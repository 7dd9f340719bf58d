//! What a job would cost at production volume, described so that the page can draw it.

use serde::{Deserialize, Serialize};

use joinlab_core::Message;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Projection {
    /// How many orders each simulated one stands for.
    pub one_in: u32,
    /// For how long the job has run, in milliseconds.
    pub period: i64,
    /// Why the state is still growing by then. `None` if it has reached its steady state.
    pub unsteady: Option<Message>,
    /// The ids of the workload's fields that inference made up.
    pub guessed: Vec<String>,
    /// The mean number of rows in the sample's state.
    pub live_rows: f64,
    pub state_rows: Level,
    pub state_bytes: Level,
    /// Rows a second that reach the sink.
    pub output_rate: f64,
    /// Database queries a second.
    pub query_rate: f64,
    /// Those that keep state, from the sources to the sink.
    pub operators: Vec<OperatorLoad>,
    pub lookups: Vec<LookupLoad>,
    /// How the figures came about, a sentence each.
    pub method: Vec<Message>,
}

/// Something that rises and falls over the period.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Level {
    pub mean: Estimate,
    pub peak: Estimate,
}

/// A figure with its 95% interval. The three are equal when the sample is large enough to need none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OperatorLoad {
    pub node: usize,
    pub label: Message,
    pub rows: Level,
    pub bytes: Level,
    /// Rows a second.
    pub output_rate: f64,
    /// Each subtask's share of the state.
    pub subtasks: Vec<f64>,
    /// The largest first.
    pub hot_keys: Vec<HotKey>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HotKey {
    pub key: String,
    /// Of the operator's state.
    pub share: f64,
    pub subtask: u32,
}

/// One lookup join. Rates are a second, for the whole cluster.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LookupLoad {
    pub node: usize,
    pub table: String,
    pub lookups: f64,
    pub queries: f64,
    /// At the top of the daily curve and in the burst.
    pub peak_queries: f64,
    pub hit_rate: f64,
    /// The share of lookups that the cache answers differently from the database.
    pub stale_share: f64,
    /// In each TaskManager.
    pub cached_keys: f64,
    pub cache_bytes: f64,
}

impl Estimate {
    pub fn is_interval(self) -> bool {
        self.low < self.high
    }

    pub fn times(self, factor: f64) -> Self {
        Self { value: self.value * factor, low: self.low * factor, high: self.high * factor }
    }
}

impl OperatorLoad {
    /// The subtask with the most state, and its share.
    pub fn busiest(&self) -> (usize, f64) {
        let shares = self.subtasks.iter().copied().enumerate().rev();
        shares.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, 1.0))
    }
}

/// To three significant digits, which is all that a sample can tell.
pub fn rough(value: f64) -> f64 {
    let step = libm::pow(10.0, libm::floor(libm::log10(value)) - 2.0);
    if value >= 100.0 { libm::round(value / step) * step } else { value }
}
