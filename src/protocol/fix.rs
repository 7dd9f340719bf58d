//! Fixes, and how one is applied without overwriting what the user has typed since.

use serde::{Deserialize, Serialize};

use joinlab_core::Message;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    pub label: Message,
    /// A fix without one only says what to do.
    pub patch: Option<Patch>,
}

/// A change of the whole script. The worker makes it only while the script is still `before`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Patch {
    pub before: String,
    pub after: String,
}
