//! Something that the user can make go wrong during a run.

use serde::{Deserialize, Serialize};

use joinlab_core::Duration;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NewIncident {
    pub mishap: Mishap,
    /// Since the start of the run.
    pub from: Duration,
    pub length: Duration,
}

/// All but a crash name their table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mishap {
    Crash,
    DatabaseOutage(String),
    Lag(String),
    Silence(String),
    Outage(String),
    Backlog(String),
}
