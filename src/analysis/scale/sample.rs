//! Chooses how many orders to simulate, and for how long.

use super::steady::Holding;
use joinlab_core::{DAY, MINUTE, Message, Millis, SECOND};
use joinlab_planner::plan::{Feed, Node, Plan};
use joinlab_scenario::workload::{Duration, Fault, TableSpec, Workload};
use joinlab_scenario::{Scenario, Volume};

/// Enough for 10,000 live rows in most jobs, and about a second's work.
pub const EVENTS: u64 = 400_000;

/// A job that forgets is simulated for this many times its warm-up.
const WARM_UPS: Millis = 8;

/// No workload may run for longer.
pub const LONGEST_RUN: Millis = Volume::PERIOD[1];

/// A scenario small enough to run, that stands for the production workload.
#[derive(Clone, Debug)]
pub struct Sample {
    pub scenario: Scenario,
    pub one_in: u32,
    /// Orders a day in production.
    pub per_day: f64,
    /// The production period, of which the scenario may cover only the beginning.
    pub period: Millis,
    /// After this the job is in its steady state, which stands for the rest of the period.
    pub(super) warm_up: Millis,
    /// The volume's own period, if that ended before the steady state and so was extended.
    pub(super) stated_period: Option<Millis>,
    pub(super) task_managers: u32,
    /// Whether it stands in for imported rows.
    pub(super) from_fit: bool,
    /// The ids of the fields that inference made up, and that no volume replaces.
    pub guessed: Vec<String>,
}

impl Sample {
    /// `reach` is the longest bound, window or TTL that variants of the plan will have, or 0.
    pub fn new(scenario: &Scenario, plan: &Plan, max_events: u64, reach: Millis) -> Result<Self, Message> {
        let mut scenario = Scenario { cluster: None, ..scenario.clone() };
        // Files hold what they hold. Another volume takes the generator that was fitted to them.
        let from_fit = scenario.volume.is_some() && scenario.workload.is_replayed();
        if from_fit {
            scenario.workload = scenario.workload.generated();
        }
        let volume = scenario.volume.take().filter(|_| !scenario.workload.is_listed());
        let workload = &mut scenario.workload;
        if let Some(volume) = &volume {
            volume.apply(workload)?;
        }
        let guessed = workload.guessed(plan);
        let (mut warm_up, mut stated_period) = (0, None);
        if let Some(filled) = time_to_fill(workload, plan).filter(|_| volume.is_some()) {
            let steady = if workload.daily_curve > 0.0 { (filled / 4 / DAY + 1) * DAY } else { filled / 4 };
            stated_period = Some(workload.duration.0);
            workload.duration = Duration((filled + steady).min(LONGEST_RUN));
            warm_up = filled.min(LONGEST_RUN - DAY);
        }
        let period = workload.length();
        if !workload.is_listed() && workload.estimated_events(plan) > max_events {
            if let Some(settled) = settling_time(workload, plan, reach).filter(|_| stated_period.is_none()) {
                let steady = (WARM_UPS - 1) * settled;
                // Whole days, so that every hour of the daily curve counts alike.
                let steady = if workload.daily_curve > 0.0 { (steady + DAY - 1) / DAY * DAY } else { steady };
                if settled + steady < period {
                    warm_up = settled;
                    workload.duration = Duration(settled + steady);
                }
            }
            thin(workload, plan, max_events);
        }
        let (one_in, per_day) = (workload.one_in, workload.rate * (DAY / SECOND) as f64);
        let task_managers = volume.map_or(1, |volume| volume.task_managers);
        Ok(Self { scenario, one_in, per_day, period, warm_up, stated_period, task_managers, from_fit, guessed })
    }

    /// A sample of about as many events from a changed workload. Files give way to the generator fitted to them.
    pub fn changed(&self, plan: &Plan, change: impl FnOnce(&mut Workload)) -> Self {
        let mut scenario = self.scenario.clone();
        let workload = &mut scenario.workload;
        let events = workload.estimated_events(plan).clamp(EVENTS / 8, EVENTS);
        if workload.is_replayed() {
            *workload = workload.generated();
        }
        change(workload);
        workload.duration.0 = workload.duration.0.min(LONGEST_RUN);
        if workload.estimated_events(plan) > events + events / 2 {
            thin(workload, plan, events);
        }
        let (one_in, per_day) = (workload.one_in, workload.rate * (DAY / SECOND) as f64);
        Self {
            period: self.period.max(workload.length()),
            one_in,
            per_day,
            scenario,
            guessed: self.guessed.clone(),
            ..*self
        }
    }

    /// Whether this plan holds rows for longer than the sample runs, and a longer run would fill its state.
    pub fn is_too_short_for(&self, plan: &Plan) -> bool {
        time_to_fill(&self.scenario.workload, plan).is_some()
    }

    /// For how long the sample's orders begin.
    pub fn length(&self) -> Millis {
        if self.warm_up == 0 { self.period.max(1) } else { self.scenario.workload.duration.0 }
    }

    /// Turns a count of orders' rows over the sample's whole run into production's count a day.
    pub fn daily(&self) -> f64 {
        f64::from(self.one_in) * DAY as f64 / self.length() as f64
    }
}

/// Keeps so few orders that their rows fit the budget. Dimensions come on top: the generator bounds them itself.
fn thin(workload: &mut Workload, plan: &Plan, max_events: u64) {
    for _ in 0..4 {
        let dimensions = Workload { rate: 0.0, ..workload.clone() }.estimated_events(plan);
        let orders = workload.estimated_events(plan).saturating_sub(dimensions);
        let needed = libm::ceil(f64::from(workload.one_in) * orders as f64 / max_events.max(1) as f64) as u32;
        workload.one_in = workload.one_in.max(needed).max(if dimensions > max_events { 2 } else { 1 });
    }
}

/// How long the job's state takes to fill, if the workload ends before the first rows leave it.
fn time_to_fill(workload: &Workload, plan: &Plan) -> Option<Millis> {
    let Holding::UpTo(held) = Holding::of(plan, workload) else { return None };
    let is_cut_short = !workload.is_listed() && workload.duration.0 < held && held < LONGEST_RUN;
    is_cut_short.then(|| held + MINUTE + workload.tables.values().map(lead_time).sum::<Millis>())
}

/// How long the job takes to reach its steady state. `None` if some of its state may grow for ever.
fn settling_time(workload: &Workload, plan: &Plan, reach: Millis) -> Option<Millis> {
    let mut total = MINUTE;
    for node in &plan.nodes {
        let held = if let Some(table) = node.scanned_table() {
            let table = &plan.tables[table];
            // A dimension's rows may be too rare to move the watermark.
            if table.feed == Feed::Database || workload.tables.get(&table.name)?.population.is_some() {
                return None;
            }
            if table.empty_subtasks() > 0 {
                return None;
            }
            table.watermark.as_ref().and_then(|watermark| watermark.delay).unwrap_or(0)
        } else if let Some(state) = node.state() {
            state.retention.longest()?.max(reach)
        } else {
            cache_lifetime(node).unwrap_or(0)
        };
        total = total.saturating_add(held);
    }
    let burst = if workload.burst.factor > 1.0 { workload.burst.from.0 + workload.burst.length.0 } else { 0 };
    let tables: Millis = workload.tables.values().map(lead_time).sum();
    Some(total.saturating_add(burst + tables)).filter(|total| *total < Millis::MAX / (2 * WARM_UPS))
}

fn cache_lifetime(node: &Node) -> Option<Millis> {
    node.join()?.lookup()?.cache?.expire_after_write
}

/// How long until a table's rows come at nearly their full rate, and its faults are over.
fn lead_time(spec: &TableSpec) -> Millis {
    let faults = spec.faults.iter().map(Fault::over).max().unwrap_or(0);
    let late = if spec.late_share > 0.01 { spec.late_by.0 } else { 0 };
    let changes = if spec.update_share + spec.delete_share > 0.0 { 5 * spec.change_after.0 } else { 0 };
    let skew = spec.clock_skew.0.abs();
    spec.delay.quantile(0.99) * Millis::from(spec.rows) + spec.disorder.0 + skew + late + changes + faults
}
