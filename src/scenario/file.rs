//! Scenarios as TOML files.

use std::fmt::Write;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::{MAX_BYTES, Scenario, check_version};
use joinlab_core::{Arg, Message, msg};
use joinlab_views::MAX_SAVED_BYTES;

#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

impl Scenario {
    pub fn from_toml(text: &str) -> Result<Self, Message> {
        let limit = if text.contains("[workload.data.files.") { MAX_SAVED_BYTES } else { MAX_BYTES };
        if text.len() > limit {
            return Err(msg!("scenario-too-large", limit = Arg::Bytes(limit as f64)));
        }
        // Only the user's files may be large, and each is one token. The parser takes far more than a byte for each.
        if toml_parser::Source::new(text).lex().nth(MAX_BYTES).is_some() {
            return Err(msg!("scenario-too-large", limit = Arg::Bytes(MAX_BYTES as f64)));
        }
        let unreadable = |line: usize, cause: &str| msg!("scenario-bad-file", line = line, cause = cause);
        check_version(read_toml::<Versioned>(text, unreadable)?.version)?;
        read_toml(text, unreadable)
    }

    /// The scenario without its secrets.
    pub fn to_toml(&self) -> String {
        let table = Table::try_from(self.without_secrets()).expect("TOML holds every scenario");
        let mut text = String::new();
        section(&[], &table, &mut text);
        text
    }
}

/// Reads a file as any editor saves it. `unreadable` is given the line of a mistake and its cause.
pub fn read_toml<T: DeserializeOwned>(text: &str, unreadable: fn(usize, &str) -> Message) -> Result<T, Message> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    toml::from_str(&text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        unreadable(before.matches('\n').count() + 1, error.message())
    })
}

/// The crate's own layout gives every small table a heading. This one gives a column or an event one line.
fn section(path: &[&str], table: &Table, text: &mut String) {
    let has_heading = |key: &str| match path {
        [] | ["workload", "tables" | "populations" | "data"] | ["workload", "data", "files"] => true,
        ["cluster"] | ["cluster", "databases"] => true,
        ["workload"] => key != "burst",
        ["workload", "tables", _] => key == "columns",
        _ => false,
    };
    let (sections, lines): (Vec<_>, Vec<_>) =
        table.iter().partition(|(key, value)| value.is_table() && has_heading(key));
    if !path.is_empty() && (!lines.is_empty() || sections.is_empty()) {
        let _ = writeln!(text, "\n[{}]", path.iter().map(|key| quoted(key)).collect::<Vec<_>>().join("."));
    }
    for (key, value) in lines {
        let _ = match value {
            Value::Array(items) if path == ["workload"] => {
                writeln!(text, "{key} = [\n{}]", items.iter().map(|item| format!("  {item},\n")).collect::<String>())
            }
            _ => writeln!(text, "{} = {value}", quoted(key)),
        };
    }
    for (key, value) in sections {
        value.as_table().into_iter().for_each(|table| section(&[path, &[key]].concat(), table, text));
    }
}

/// A key as the crate would write it.
fn quoted(key: &str) -> String {
    let line = Table::from_iter([(key.to_string(), Value::Integer(0))]).to_string();
    line.trim_end().trim_end_matches(" = 0").into()
}
