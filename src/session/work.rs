//! The scenario that the user is editing, what it compiles to, and its history.

use std::rc::Rc;

use super::import::Draft;
use super::{compare, job, projection};
use joinlab_analysis::compare::run_as;
use joinlab_core::{EventTime, Message, ProcTime, RowId, msg};
use joinlab_planner::edit::settings;
use joinlab_planner::plan::{FlinkVersion, Plan};
use joinlab_planner::sql;
use joinlab_protocol::{Change, Remark};
use joinlab_scenario::run::Run;
use joinlab_scenario::workload::{RowEdit, Workload};
use joinlab_scenario::{CLUSTER, Scenario};
use joinlab_views::Variant;

/// How many edits can be undone.
const HISTORY: usize = 200;

pub struct Work {
    pub scenario: Scenario,
    /// Why the scenario cannot run.
    pub problem: Option<Remark>,
    /// The last version that could, so that a half-typed edit does not blank the page.
    pub sound: Option<Rc<Sound>>,
    pub undone: Vec<Scenario>,
    pub earlier: Vec<Scenario>,
    /// Whether the gesture in progress has changed anything yet. It is one step of undo, however many changes it makes.
    pub in_gesture: bool,
}

pub struct Sound {
    pub scenario: Scenario,
    /// At its start.
    pub run: Run,
}

impl Sound {
    pub fn plan(&self) -> &Rc<Plan> {
        self.run.plan()
    }
}

impl Work {
    /// Not compiled yet.
    pub fn new(scenario: Scenario) -> Self {
        Self { scenario, problem: None, sound: None, undone: Vec::new(), earlier: Vec::new(), in_gesture: false }
    }

    /// Puts the next version in place, and keeps this one for undo unless it is of the same gesture.
    pub fn replace(&mut self, next: Scenario) {
        let before = std::mem::replace(&mut self.scenario, next);
        if !std::mem::replace(&mut self.in_gesture, true) {
            self.earlier.drain(..self.earlier.len().saturating_sub(HISTORY - 1));
            self.earlier.push(before);
        }
        self.undone.clear();
    }

    pub fn undo(&mut self) {
        self.undone.extend(self.earlier.pop().map(|version| std::mem::replace(&mut self.scenario, version)));
    }

    pub fn redo(&mut self) {
        self.earlier.extend(self.undone.pop().map(|version| std::mem::replace(&mut self.scenario, version)));
    }

    pub fn compile(&mut self) {
        let scenario = &mut self.scenario;
        // The editor has one kind of line end, and places in its text must be places in this one.
        scenario.sql = scenario.sql.replace("\r\n", "\n").replace('\r', "\n");
        self.problem = match scenario.compile().map(|plan| Run::new(plan, scenario)) {
            Ok(Ok(run)) => {
                self.sound = Some(Rc::new(Sound { scenario: scenario.clone(), run }));
                None
            }
            Ok(Err(cause)) => Some(job::obstacle(cause)),
            Err(diagnostic) => Some(job::error(&diagnostic, &scenario.sql)),
        };
    }

    /// The scenario with the change made. A new row joins the `selected` one, if that is of another table.
    pub fn changed(&self, change: Change, selected: Option<RowId>, draft: &Draft) -> Result<Scenario, Message> {
        let mut next = self.scenario.clone();
        let plan = self.sound.as_ref().filter(|_| self.problem.is_none()).map(|sound| sound.plan());
        let plan = plan.ok_or_else(|| msg!("page-mend-first"));
        let edit = |next: &mut Scenario, plan: &Rc<Plan>, edit| next.workload.edit(plan, next.seed, edit);
        match change {
            Change::Sql(sql) => next.sql = sql,
            // The cluster may be what stops the job from running.
            Change::Slide(id, Some(0.0)) if id == CLUSTER && plan.is_err() => next.cluster = None,
            Change::SlideAll(values) => {
                let plan = plan?;
                values.into_iter().try_for_each(|(id, value)| slide(&mut next, plan, &id, Some(value)))?;
            }
            Change::Slide(id, value) => slide(&mut next, plan?, &id, value)?,
            Change::Flink(name) => next.flink = FlinkVersion::named(&name).unwrap_or(next.flink),
            Change::Api(api) => next.sql = run_as(&next, plan?, api)?,
            Change::StandIn(function, stand_in) => {
                next.stand_ins.retain(|name, _| name.to_uppercase() != function);
                next.stand_ins.insert(function, stand_in);
            }
            Change::Seed(seed) => next.seed = seed,
            Change::Infer => next.workload = Workload::default(),
            Change::Import => next = draft.used(next)?,
            Change::LinkRows(included) => {
                next.workload.data.in_links = included;
                next.to_link().map_err(|_| msg!("import-link-too-long"))?;
            }
            Change::AddVariant(variant) => {
                next.variants.extend((next.variants.len() < Variant::MOST).then_some(variant))
            }
            Change::RemoveVariant(place) if place < next.variants.len() => drop(next.variants.remove(place)),
            Change::RemoveVariant(_) => {}
            Change::AdoptVariant(place) => compare::adopt(&mut next, plan?, place)?,
            Change::AddRow { table, at } => {
                let partner = selected.filter(|row| usize::from(row.table) != table);
                edit(&mut next, plan?, RowEdit::Add { table, at: ProcTime(at as i64), partner })?;
            }
            Change::DeleteRow(id) => edit(&mut next, plan?, RowEdit::Delete(id))?,
            Change::MoveRow { id, time, arrival } => {
                let (time, arrival) = (time.map(|time| EventTime(time as i64)), Some(ProcTime(arrival as i64)));
                edit(&mut next, plan?, RowEdit::Move { id, time, arrival })?;
            }
        }
        Ok(next)
    }
}

/// A slider is a variant's, the volume's or the cluster's, or a setting in the SQL, or else a knob of the workload.
fn slide(scenario: &mut Scenario, plan: &Plan, id: &str, value: Option<f64>) -> Result<(), Message> {
    if compare::slide(scenario, id, value) || projection::slide(scenario, plan, id, value)? {
        return Ok(());
    }
    if Scenario::is_control(id) {
        *scenario = scenario.with_control(plan, id, value.unwrap_or_default())?;
        return Ok(());
    }
    let setting = settings::list(plan, &scenario.sql).into_iter().find(|setting| setting.id == id);
    match setting.map(|setting| setting.edits(value.map(|value| value.round() as i64))) {
        Some(edits) => scenario.sql = sql::apply(&scenario.sql, &edits),
        None => scenario.workload.set(plan, id, value.unwrap_or_default())?,
    }
    Ok(())
}
