//! The headline figures of a run on a cluster. All are modelled.

use serde::{Deserialize, Serialize};

use joinlab_core::{Millis, ProcTime};
use joinlab_engine::Engine;
use joinlab_engine::cluster::Outcome;

/// `docs/cli.md` defines each figure.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClusterTotals {
    pub peak_lag_ms: Millis,
    pub peak_backlog: u64,
    /// The share of the run in which the busiest subtask worked or waited for a database.
    pub busiest: f64,
    /// Of the fullest TaskManager.
    pub peak_memory_bytes: f64,
    pub checkpoints: u64,
    pub failed_checkpoints: u64,
    pub restarts: u64,
    pub rows_repeated: u64,
}

impl ClusterTotals {
    /// Takes in the cluster's state now. Peaks are of the moments at which it is called.
    pub(super) fn update(&mut self, engine: &Engine, start: ProcTime) {
        let Some(status) = engine.status() else { return };
        let occupied = status.chains.iter().flat_map(|chain| &chain.subtasks).map(|load| load.busy + load.waiting);
        let ended = || engine.checkpoints().iter().filter_map(|it| it.ended);
        let completed = ended().filter(|(_, outcome)| *outcome == Outcome::Completed).count() as u64;
        *self = Self {
            peak_lag_ms: self.peak_lag_ms.max(status.lag()),
            peak_backlog: self.peak_backlog.max(status.backlog()),
            busiest: (occupied.fold(0.0, f64::max) / (engine.now() - start).max(1) as f64).min(1.0),
            peak_memory_bytes: status.memory.iter().copied().fold(self.peak_memory_bytes, f64::max),
            checkpoints: completed,
            failed_checkpoints: ended().count() as u64 - completed,
            restarts: status.restarts,
            rows_repeated: status.repeated,
        };
    }
}
