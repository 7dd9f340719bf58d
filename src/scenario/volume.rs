//! The production volume that a scenario's workload stands for.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::workload::{Duration, Workload, is_default};
use joinlab_core::{Arg, DAY, MINUTE, Message, Millis, SECOND, msg};

/// It replaces the workload's rate, duration and population sizes in projections. Everything else stays.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Volume {
    /// Orders, or whatever the workload's entities are.
    pub per_day: f64,
    pub period: Duration,
    /// Each has a lookup cache of its own.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub task_managers: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub populations: BTreeMap<String, u32>,
}

fn one() -> u32 {
    1
}

fn is_one(count: &u32) -> bool {
    *count == 1
}

impl Volume {
    pub const PER_DAY: [f64; 2] = [10.0, 5e10];
    pub const PERIOD: [Millis; 2] = [MINUTE, 60 * DAY];
    pub const MAX_TASK_MANAGERS: u32 = 1000;

    pub fn new(per_day: f64, period: Millis) -> Self {
        Self { per_day, period: Duration(period), task_managers: 1, populations: BTreeMap::new() }
    }

    pub fn check(&self) -> Result<(), Message> {
        let ([least, most], [shortest, longest]) = (Self::PER_DAY, Self::PERIOD);
        if !(least..=most).contains(&self.per_day) {
            return Err(msg!("scale-bad-volume", least = least, most = most));
        }
        if !(shortest..=longest).contains(&self.period.0) {
            return Err(msg!("scale-bad-period", least = Arg::duration(shortest), most = Arg::duration(longest)));
        }
        if !(1..=Self::MAX_TASK_MANAGERS).contains(&self.task_managers) {
            return Err(msg!("scale-bad-task-managers", most = Self::MAX_TASK_MANAGERS));
        }
        Ok(())
    }

    /// Makes the workload production's. A population that the SQL no longer has is passed over.
    pub fn apply(&self, workload: &mut Workload) -> Result<(), Message> {
        self.check()?;
        (workload.rate, workload.duration) = (self.per_day / (DAY / SECOND) as f64, self.period);
        workload.guessed.forget(&["rate", "duration"]);
        for (name, population) in &mut workload.populations {
            if let Some(size) = self.populations.get(name) {
                population.size = *size;
                population.guessed.forget(&["size"]);
            }
        }
        Ok(())
    }
}
