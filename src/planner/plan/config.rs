//! Job-wide settings: those that the script makes with `SET`, and the few that SQL cannot state.

use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::sql::ast::Property;
use joinlab_core::{Millis, StandIn};

/// The Flink release to imitate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum FlinkVersion {
    #[serde(rename = "1.20")]
    V1_20,
    #[default]
    #[serde(rename = "2.3")]
    V2_3,
}

/// What planning needs beside the script.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    pub flink: FlinkVersion,
    /// By upper-case function name.
    pub stand_ins: BTreeMap<String, StandIn>,
}

/// The settings in force for the job's query.
#[derive(Clone, Debug)]
pub struct Config {
    pub flink: FlinkVersion,
    /// `table.exec.state.ttl`; Flink's 0 is `None`.
    pub state_ttl: Option<Millis>,
    /// `table.local-time-zone`, or UTC.
    pub zone: TimeZone,
    pub parallelism: u32,
    /// The number of key groups.
    pub max_parallelism: u32,
    /// Every `SET` in force, known to JoinLab or not.
    pub properties: Vec<Property>,
}
