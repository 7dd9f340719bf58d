//! A lesson's file is a scenario's file with a `[lesson]` part.

use serde::Deserialize;
use serde_json::Value;

use super::{Lesson, MAX_STEPS, Patch, Text, VERSION};
use joinlab_core::{Arg, Message, msg};
use joinlab_scenario::{MAX_BYTES, Scenario, read_toml};

#[derive(Deserialize)]
struct File {
    lesson: Text,
}

/// Whether a file is meant as a lesson, sound or not.
pub fn is_lesson(text: &str) -> bool {
    text.lines().any(|line| ["[lesson]", "[lesson.", "[[lesson."].iter().any(|it| line.trim_start().starts_with(it)))
}

pub(super) fn read<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, Message> {
    if text.len() > MAX_BYTES {
        return Err(msg!("lesson-too-large", limit = Arg::Bytes(MAX_BYTES as f64)));
    }
    read_toml(text, |line, cause| msg!("lesson-bad-file", line = line, cause = cause))
}

impl Lesson {
    pub fn from_toml(text: &str) -> Result<Self, Message> {
        let mut set: serde_json::Map<String, Value> = read(text)?;
        // A newer format may have any fields at all, so its version is refused before they are read.
        let version = set.remove("lesson").and_then(|lesson| lesson.get("version")?.as_u64());
        version.map_or(Ok(()), check_version)?;
        let File { lesson: text } = read(text)?;
        if !(1..=MAX_STEPS).contains(&text.steps.len()) {
            return Err(msg!("lesson-step-count", limit = MAX_STEPS));
        }
        let preset = set.get("preset").and_then(Value::as_str).filter(|_| !set.contains_key("sql")).map(String::from);
        let scenario = Patch { preset, set, ..Patch::default() }.apply(&Scenario::from_sql(""))?;
        Ok(Self { scenario: text.job.apply(&scenario)?, text })
    }
}

pub(super) fn check_version(version: u64) -> Result<(), Message> {
    if version == u64::from(VERSION) { Ok(()) } else { Err(msg!("lesson-newer", version = version, known = VERSION)) }
}
