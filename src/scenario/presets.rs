//! The scenarios that come with JoinLab, from `fixtures/presets`.

use super::Scenario;
use joinlab_core::{Message, msg};

pub struct Preset {
    pub name: &'static str,
    pub title: Message,
    pub summary: Message,
    file: &'static str,
}

macro_rules! preset {
    ($name:literal, $title:expr, $summary:expr) => {
        Preset {
            name: $name,
            title: $title,
            summary: $summary,
            file: include_str!(concat!("../../fixtures/presets/", $name, ".toml")),
        }
    };
}

/// In the order of a menu. The first is for a first visit.
pub fn presets() -> Vec<Preset> {
    vec![
        preset!("first-join", msg!("preset-first-join"), msg!("preset-first-join-summary")),
        preset!("choosing-the-bound", msg!("preset-choosing-the-bound"), msg!("preset-choosing-the-bound-summary")),
        preset!("window-cuts-pairs", msg!("preset-window-cuts-pairs"), msg!("preset-window-cuts-pairs-summary")),
        preset!("retractions", msg!("preset-retractions"), msg!("preset-retractions-summary")),
        preset!("state-never-shrinks", msg!("preset-state-never-shrinks"), msg!("preset-state-never-shrinks-summary")),
        preset!(
            "not-the-join-you-wrote",
            msg!("preset-not-the-join-you-wrote"),
            msg!("preset-not-the-join-you-wrote-summary")
        ),
        preset!("slow-partition", msg!("preset-slow-partition"), msg!("preset-slow-partition-summary")),
        preset!("late-rows", msg!("preset-late-rows"), msg!("preset-late-rows-summary")),
        preset!("side-output", msg!("preset-side-output"), msg!("preset-side-output-summary")),
        preset!("three-streams", msg!("preset-three-streams"), msg!("preset-three-streams-summary")),
        preset!("stale-profile", msg!("preset-stale-profile"), msg!("preset-stale-profile-summary")),
        preset!("changes-as-a-stream", msg!("preset-changes-as-a-stream"), msg!("preset-changes-as-a-stream-summary")),
        preset!("wrong-clock", msg!("preset-wrong-clock"), msg!("preset-wrong-clock-summary")),
        preset!("nothing-matches", msg!("preset-nothing-matches"), msg!("preset-nothing-matches-summary")),
        preset!("slow-database", msg!("preset-slow-database"), msg!("preset-slow-database-summary")),
        preset!("overloaded-database", msg!("preset-overloaded-database"), msg!("preset-overloaded-database-summary")),
        preset!("database-outage", msg!("preset-database-outage"), msg!("preset-database-outage-summary")),
        preset!("retry-on-miss", msg!("preset-retry-on-miss"), msg!("preset-retry-on-miss-summary")),
        preset!("full-cache", msg!("preset-full-cache"), msg!("preset-full-cache-summary")),
        preset!("hot-key", msg!("preset-hot-key"), msg!("preset-hot-key-summary")),
        preset!("finer-key", msg!("preset-finer-key"), msg!("preset-finer-key-summary")),
        preset!("backpressure", msg!("preset-backpressure"), msg!("preset-backpressure-summary")),
        preset!("out-of-heap", msg!("preset-out-of-heap"), msg!("preset-out-of-heap-summary")),
        preset!("mini-batch", msg!("preset-mini-batch"), msg!("preset-mini-batch-summary")),
        preset!("idle-partition", msg!("preset-idle-partition"), msg!("preset-idle-partition-summary")),
        preset!("watermark-alignment", msg!("preset-watermark-alignment"), msg!("preset-watermark-alignment-summary")),
        preset!("backlog-replay", msg!("preset-backlog-replay"), msg!("preset-backlog-replay-summary")),
        preset!("crash-and-restore", msg!("preset-crash-and-restore"), msg!("preset-crash-and-restore-summary")),
        preset!("keyed-sink", msg!("preset-keyed-sink"), msg!("preset-keyed-sink-summary")),
        preset!("restart-loop", msg!("preset-restart-loop"), msg!("preset-restart-loop-summary")),
    ]
}

pub fn preset(name: &str) -> Option<Scenario> {
    let preset = presets().into_iter().find(|preset| preset.name == name)?;
    let scenario = Scenario::from_toml(preset.file).expect("a preset is a valid scenario");
    Some(Scenario { preset: Some(name.into()), ..scenario })
}
