//! The production volume's sliders, and the projection that follows them.

use std::rc::Rc;

use super::work::Sound;
use joinlab_analysis::scale::{EVENTS, Projector};
use joinlab_core::{DAY, Message, SECOND, msg};
use joinlab_planner::plan::Plan;
use joinlab_protocol::projection::rough;
use joinlab_protocol::{Reply, Slider, stops};
use joinlab_scenario::workload::{Duration, Workload};
use joinlab_scenario::{Scenario, Volume};
use joinlab_views::Unit;

const PREFIX: &str = "volume.";
const SECONDS_A_DAY: f64 = (DAY / SECOND) as f64;
/// Steps in one slice.
const SLICE: u64 = 2000;

#[derive(Default)]
pub struct Forecast {
    of: Option<Rc<Sound>>,
    /// With the last progress that the page was told, in twentieths.
    running: Option<(Projector, u32)>,
}

impl Forecast {
    /// Does a slice. `None` if the page has the projection of this scenario.
    #[inline(never)]
    pub fn advance(&mut self, sound: &Rc<Sound>) -> Option<Vec<Reply>> {
        if !self.of.replace(sound.clone()).is_some_and(|before| Rc::ptr_eq(&before, sound)) {
            self.running = None;
            return Some(vec![match Projector::new(&sound.scenario, EVENTS) {
                Ok(projector) => Reply::Projecting(self.running.insert((projector, 0)).0.progress()),
                Err(cause) => Reply::Projected(Box::new(Err(cause))),
            }]);
        }
        let (projector, told) = self.running.as_mut()?;
        if let Some(answer) = projector.advance(SLICE) {
            self.running = None;
            return Some(vec![Reply::Projected(Box::new(answer))]);
        }
        let (share, before) = (projector.progress(), *told);
        *told = (share * 20.0) as u32;
        Some((*told != before).then_some(Reply::Projecting(share)).into_iter().collect())
    }
}

/// Until it has one, a scenario's volume is that of its workload.
fn volume(scenario: &Scenario) -> Volume {
    let (workload, [least, most], [shortest, longest]) = (&scenario.workload, Volume::PER_DAY, Volume::PERIOD);
    let per_day = libm::round(workload.rate * SECONDS_A_DAY).clamp(least, most);
    scenario.volume.clone().unwrap_or_else(|| Volume::new(per_day, workload.duration.0.clamp(shortest, longest)))
}

/// How many rows an order brings to all the job's tables together.
fn rows_an_order(workload: &Workload, plan: &Plan) -> f64 {
    const ORDERS: f64 = 1e6;
    let steady =
        Workload { duration: Duration(SECOND), daily_curve: 0.0, burst: Default::default(), ..workload.generated() };
    let events = |rate| Workload { rate, ..steady.clone() }.estimated_events(plan) as f64;
    (events(ORDERS) - events(0.0)).max(1.0) / ORDERS
}

pub fn sliders(sound: &Sound) -> Vec<Slider> {
    let (workload, plan, volume) = (&sound.scenario.workload, sound.plan(), volume(&sound.scenario));
    if workload.is_listed() && !workload.is_replayed() {
        return Vec::new();
    }
    let workload = &workload.generated();
    let slider = |name: &str, label, unit, [min, max]: [f64; 2], value| {
        let stops = stops(unit, min, max, false).into_iter().map(Some).collect();
        Slider { id: format!("{PREFIX}{name}"), label, unit, stops, value: Some(value), choices: Vec::new() }
    };
    let rows = rough(volume.per_day * rows_an_order(workload, plan) / SECONDS_A_DAY);
    let period = Volume::PERIOD.map(|millis| millis as f64);
    let mut sliders = vec![
        slider("per_day", msg!("scale-per-day"), Unit::Count, [1000.0, 1e10], volume.per_day),
        slider("rows", msg!("scale-rows-a-second"), Unit::PerSecond, [0.1, 5e5], rows),
        slider("period", msg!("scale-period"), Unit::Duration, period, volume.period.0 as f64),
    ];
    if plan.joins().any(|(_, join)| join.lookup().is_some()) {
        let range = [1.0, Volume::MAX_TASK_MANAGERS.into()];
        sliders.push(slider(
            "task_managers",
            msg!("scale-task-managers"),
            Unit::Count,
            range,
            volume.task_managers.into(),
        ));
    }
    // The workload offers a size only for the populations that matter to this job.
    for knob in workload.knobs(plan) {
        let Some(name) = knob.id.strip_prefix("populations.").and_then(|rest| rest.strip_suffix(".size")) else {
            continue;
        };
        let size = volume.populations.get(name).map_or(knob.value, |size| f64::from(*size));
        sliders.push(slider(&format!("populations.{name}"), knob.label, Unit::Count, [knob.min, knob.max], size));
    }
    sliders
}

/// Whether the slider is the volume's, which then has the value.
pub fn slide(scenario: &mut Scenario, plan: &Plan, id: &str, value: Option<f64>) -> Result<bool, Message> {
    let (Some(name), mut volume, value) = (id.strip_prefix(PREFIX), volume(scenario), value.unwrap_or_default()) else {
        return Ok(false);
    };
    match (name, name.strip_prefix("populations.")) {
        (_, Some(population)) => {
            scenario.workload.generated().set(plan, &format!("{name}.size"), value)?;
            volume.populations.insert(population.into(), libm::round(value) as u32);
        }
        ("per_day", _) => volume.per_day = value,
        ("rows", _) => volume.per_day = libm::round(value * SECONDS_A_DAY / rows_an_order(&scenario.workload, plan)),
        ("period", _) => volume.period = Duration(value as i64),
        ("task_managers", _) => volume.task_managers = libm::round(value) as u32,
        _ => return Ok(false),
    }
    volume.check()?;
    scenario.volume = Some(volume);
    Ok(true)
}
