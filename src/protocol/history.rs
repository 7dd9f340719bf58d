//! The earlier versions of the user's work: what the page shows of them, and what it keeps across a reload.

use serde::{Deserialize, Serialize};

use joinlab_core::Message;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// Work that was replaced as a whole, the newest first.
    pub set_aside: Vec<EarlierWork>,
    /// What the last edit dropped of the user's work. The first of `set_aside` still has it.
    pub lost: Vec<Message>,
    pub kept: KeptHistory,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EarlierWork {
    /// For [`Request::Restore`](super::Request::Restore).
    pub id: u32,
    pub title: Message,
    /// What replaced it.
    pub reason: Message,
}

/// Only the worker reads the texts. Each is JSON of its own, so that one that is damaged does not cost the others.
/// Browsers store this, so a field may be added but never changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct KeptHistory {
    /// What is known about the present version, beside its scenario.
    pub present: String,
    /// Each list has the oldest entry first.
    pub undo: Vec<String>,
    pub redo: Vec<String>,
    pub set_aside: Vec<String>,
    /// The keys under which the page has stored the imported files of these versions.
    pub file_keys: Vec<String>,
}
