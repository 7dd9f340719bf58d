//! The cluster's picture, and the incidents under it.

use serde::{Deserialize, Serialize};

use joinlab_core::Message;
use joinlab_views::NewIncident;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Overview {
    /// Empty if the scenario has no cluster.
    pub chains: Vec<Chain>,
    /// The stretch of time that the shares and rates are of.
    pub period: Option<Message>,
    pub tracks: Vec<Track>,
    /// The incidents that can be placed at the cursor, and their prompt.
    pub offers: Vec<Offer>,
    pub offers_label: Message,
}

/// An incident, with its name.
pub type Offer = (Message, NewIncident);

/// Operators that share their threads.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Chain {
    pub name: String,
    pub subtasks: Vec<Subtask>,
    /// Each has the id of its `data-metric`.
    pub facts: Vec<(String, Message)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subtask {
    /// Shares of its time: at work, waiting for a database, and backpressured.
    pub time: [f64; 3],
    /// Its state, as a share of the chain's largest.
    pub state: f64,
    pub text: Message,
}

/// One line of incidents over the whole run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Track {
    pub name: Message,
    pub spans: Vec<Incident>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Incident {
    pub times: [f64; 2],
    pub kind: IncidentKind,
    pub text: Message,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum IncidentKind {
    /// A fault, an outage, a restart or a checkpoint that failed.
    Harmful,
    Completed,
    /// A checkpoint that is still under way where the run ends.
    Running,
}

/// What holds the job up.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Diagnosis {
    pub kind: String,
    pub text: Message,
    /// The earlier time that it is about, if any.
    pub about: Option<f64>,
}
