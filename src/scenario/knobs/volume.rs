//! The production volume as knobs.

use super::{Home, ScenarioKnob};
use crate::workload::{Duration, Workload};
use crate::{Scenario, Volume};
use joinlab_core::{DAY, Message, SECOND, msg};
use joinlab_planner::plan::Plan;
use joinlab_views::{Knob, KnobGroup, Unit, rough};

const SECONDS_A_DAY: f64 = (DAY / SECOND) as f64;

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    PerDay,
    /// The same as `PerDay`, counted over all tables.
    RowsPerSecond,
    Period,
    TaskManagers,
    /// The size of the population of this name.
    Population(String),
}

impl Part {
    fn id(&self) -> String {
        match self {
            Self::PerDay => "volume.per_day".into(),
            Self::RowsPerSecond => "volume.rows".into(),
            Self::Period => "volume.period".into(),
            Self::TaskManagers => "volume.task_managers".into(),
            Self::Population(name) => format!("volume.populations.{name}"),
        }
    }
}

/// Rows that are listed by hand cannot be scaled, so they have none.
pub fn knobs(scenario: &Scenario, plan: &Plan) -> Vec<ScenarioKnob> {
    if scenario.workload.is_listed() && !scenario.workload.is_replayed() {
        return Vec::new();
    }
    let workload = scenario.workload.generated();
    let volume = volume_of(scenario);
    let rows = rough(volume.per_day * rows_per_entity(&workload, plan) / SECONDS_A_DAY);
    let periods = Volume::PERIOD.map(|millis| millis as f64);
    let mut knobs = vec![
        knob(Part::PerDay, msg!("scale-per-day"), Unit::Count, [1000.0, 1e10], volume.per_day),
        knob(Part::RowsPerSecond, msg!("scale-rows-a-second"), Unit::PerSecond, [0.1, 5e5], rows),
        knob(Part::Period, msg!("scale-period"), Unit::Duration, periods, volume.period.0 as f64),
    ];
    if plan.joins().any(|(_, join)| join.lookup().is_some()) {
        let range = [1.0, Volume::MAX_TASK_MANAGERS.into()];
        knobs.push(knob(
            Part::TaskManagers,
            msg!("scale-task-managers"),
            Unit::Count,
            range,
            volume.task_managers.into(),
        ));
    }
    // The workload offers a size only for the populations that matter to this job.
    let offered = workload.knobs(plan);
    for name in workload.populations.keys() {
        let Some(own) = offered.iter().find(|knob| knob.id == size_knob(name)) else { continue };
        let size = volume.populations.get(name).map_or(own.value, |size| f64::from(*size));
        knobs.push(knob(Part::Population(name.clone()), own.label.clone(), Unit::Count, [own.min, own.max], size));
    }
    knobs
}

/// The scenario's volume with one part of it set or, without a value, taken back.
pub fn changed(scenario: &Scenario, plan: &Plan, part: &Part, value: Option<f64>) -> Result<Option<Volume>, Message> {
    let Some(value) = value else { return Ok(without(scenario, part)) };
    let mut volume = volume_of(scenario);
    match part {
        Part::PerDay => volume.per_day = value,
        Part::RowsPerSecond => {
            volume.per_day = libm::round(value * SECONDS_A_DAY / rows_per_entity(&scenario.workload, plan));
        }
        Part::Period => volume.period = Duration(value as i64),
        Part::TaskManagers => volume.task_managers = libm::round(value) as u32,
        Part::Population(name) => {
            // The size has the limits of the workload's own knob.
            scenario.workload.generated().set(plan, &size_knob(name), value)?;
            volume.populations.insert(name.clone(), libm::round(value) as u32);
        }
    }
    volume.check()?;
    Ok(Some(volume))
}

/// A volume cannot do without its rate. Any other part goes back to the workload's own value.
fn without(scenario: &Scenario, part: &Part) -> Option<Volume> {
    let mut volume = scenario.volume.clone()?;
    let [shortest, longest] = Volume::PERIOD;
    match part {
        Part::PerDay | Part::RowsPerSecond => return None,
        Part::Period => volume.period = Duration(scenario.workload.duration.0.clamp(shortest, longest)),
        Part::TaskManagers => volume.task_managers = 1,
        Part::Population(name) => volume.populations.retain(|other, _| other != name),
    }
    Some(volume)
}

fn knob(part: Part, label: Message, unit: Unit, [min, max]: [f64; 2], value: f64) -> ScenarioKnob {
    let knob = Knob {
        id: part.id(),
        group: KnobGroup::Volume,
        label,
        unit,
        min,
        max,
        log: true,
        can_be_unlimited: false,
        value,
        choices: Vec::new(),
    };
    ScenarioKnob { knob, home: Home::Volume(part), applies: true }
}

fn size_knob(population: &str) -> String {
    format!("populations.{population}.size")
}

/// Until the user sets one, a scenario's volume is that of its workload.
fn volume_of(scenario: &Scenario) -> Volume {
    let [least, most] = Volume::PER_DAY;
    let [shortest, longest] = Volume::PERIOD;
    let per_day = libm::round(scenario.workload.rate * SECONDS_A_DAY).clamp(least, most);
    let period = scenario.workload.duration.0.clamp(shortest, longest);
    scenario.volume.clone().unwrap_or_else(|| Volume::new(per_day, period))
}

/// How many rows one entity, such as an order, brings to all the job's tables together.
fn rows_per_entity(workload: &Workload, plan: &Plan) -> f64 {
    const ENTITIES: f64 = 1e6;
    let steady =
        Workload { duration: Duration(SECOND), daily_curve: 0.0, burst: Default::default(), ..workload.generated() };
    let events = |rate| Workload { rate, ..steady.clone() }.estimated_events(plan) as f64;
    (events(ENTITIES) - events(0.0)).max(1.0) / ENTITIES
}
