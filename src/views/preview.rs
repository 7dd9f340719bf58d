//! What the reader of a user's file has to show and to say.

use serde::{Deserialize, Serialize};

use joinlab_core::Message;

/// The largest file that is read, in bytes.
pub const MAX_FILE_BYTES: u64 = 50 << 20;
/// The most that a scenario's files may hold together.
pub const MAX_DATA_BYTES: u64 = 2 * MAX_FILE_BYTES;
/// The largest scenario file that holds them, with room for TOML's escapes.
pub const MAX_SAVED_BYTES: usize = 2 * MAX_DATA_BYTES as usize;

/// How a file was read, as far as the reader got.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    pub format: Option<Message>,
    /// Whether it holds one column of delays, and not rows.
    pub is_delays: bool,
    /// The file's own column names.
    pub header: Vec<String>,
    pub columns: Vec<PreviewColumn>,
    /// The file's column that says when each row arrives.
    pub arrival: Option<String>,
    /// The lines that the columns' cells come from.
    pub lines: Vec<u32>,
    pub findings: Vec<Finding>,
}

/// One of the table's columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PreviewColumn {
    pub name: String,
    pub ty: String,
    /// The file's column that fills it.
    pub source: Option<String>,
    /// The first cells as they are written and, unless that fails, as they are read.
    pub cells: Vec<(String, Option<String>)>,
}

/// Something that the user should know about their data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// Whether it casts doubt on the results.
    pub warns: bool,
    pub message: Message,
}

/// Why a file cannot be read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub message: Message,
    /// The reading option that settles it, with the values worth trying.
    pub option: Option<(String, Vec<String>)>,
}

impl Finding {
    pub fn note(message: Message) -> Self {
        Self { warns: false, message }
    }

    pub fn warning(message: Message) -> Self {
        Self { warns: true, message }
    }
}

impl Problem {
    pub fn settled_by(message: Message, option: &str, values: &[&str]) -> Self {
        Self { message, option: Some((option.into(), values.iter().map(|value| value.to_string()).collect())) }
    }
}

impl From<Message> for Problem {
    fn from(message: Message) -> Self {
        Self { message, option: None }
    }
}
