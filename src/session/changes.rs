//! What each change that the page can ask for does to a scenario.

use std::rc::Rc;

use super::import::Draft;
use super::work::Work;
use super::{compare, projection};
use joinlab_analysis::compare::run_as;
use joinlab_core::{EventTime, Message, ProcTime, RowId, msg};
use joinlab_planner::edit::settings;
use joinlab_planner::plan::{FlinkVersion, Plan};
use joinlab_planner::sql;
use joinlab_protocol::Change;
use joinlab_scenario::workload::{RowEdit, Workload};
use joinlab_scenario::{CLUSTER, Scenario};
use joinlab_views::Variant;

impl Work {
    /// The scenario with the change made. A new row joins the `selected` one, if that is of another table.
    pub fn changed(&self, change: Change, selected: Option<RowId>, draft: &Draft) -> Result<Scenario, Message> {
        let mut next = self.scenario.clone();
        // While there is a problem, the last plan is of an earlier text, and its positions would cut into this one.
        let plan = self.sound.as_ref().filter(|_| self.problem.is_none()).map(|sound| sound.plan());
        let plan = plan.ok_or_else(|| msg!("page-mend-first"));
        let edit = |next: &mut Scenario, plan: &Rc<Plan>, edit| next.workload.edit(plan, next.seed, edit);
        match change {
            Change::Sql(sql) => next.sql = sql,
            // The page sends what was typed before any other change, so this also sees keystrokes that were in flight.
            Change::Patch(patch) if patch.before != next.sql => return Err(msg!("proof-refused")),
            Change::Patch(patch) => next.sql = patch.after,
            // The cluster may be what stops the job from running.
            Change::Slide(id, Some(0.0)) if id == CLUSTER && plan.is_err() => next.cluster = None,
            Change::Slide(id, Some(1.0)) if id == CLUSTER && next.cluster.is_none() => {
                next.cluster = Some(self.origin.cluster_while_off.clone().unwrap_or_default());
            }
            Change::Slide(id, value) => {
                // A crash that is dragged to 0 is removed. The rest of that drag must not move the next one.
                if let Some(start) = self.start_of_gesture().filter(|_| Scenario::is_control(&id) && id != CLUSTER) {
                    next.cluster.clone_from(&start.cluster);
                }
                slide(&mut next, plan?, &id, value)?;
            }
            Change::SlideAll(values) => {
                plan?;
                for (id, value) in values {
                    // Each slider may move the text that the next one edits.
                    let plan = next.plan().map_err(|problem| problem.cause)?;
                    slide(&mut next, &plan, &id, Some(value))?;
                }
            }
            Change::AddIncident(incident) => next = next.with_incident(plan?, &incident)?,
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
            Change::AddVariant(variant) if next.variants.len() < Variant::MOST => next.variants.push(variant),
            Change::AddVariant(_) => return Err(msg!("compare-full")),
            Change::RemoveVariant(place) => {
                if place < next.variants.len() {
                    next.variants.remove(place);
                }
            }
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
