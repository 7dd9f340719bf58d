//! The job's one join, written against another API.

use super::rewrite;
use joinlab_core::text::format_duration;
use joinlab_core::{Api, Message, msg};
use joinlab_planner::edit::settings::options::{find, set, unset};
use joinlab_planner::plan;
use joinlab_planner::plan::{ALLOWED_LATENESS, API, Plan, Strategy};
use joinlab_planner::sql::{Edit, apply};
use joinlab_scenario::Scenario;
use joinlab_views::Rewrite;

/// The new script, or why there is none. The join gets the bounds or the window that the API needs, and becomes an inner
/// one if the API has no other.
pub fn run_as(scenario: &Scenario, plan: &Plan, api: Api) -> Result<String, Message> {
    let (mut draft, lateness) =
        as_sql(scenario, plan).map(|draft| (draft, find(&plan.config.properties, ALLOWED_LATENESS)))?;
    if api == Api::Sql {
        return Ok(draft.0.sql);
    }
    let shape = if api.is_windowed() { Rewrite::Window } else { Rewrite::Interval };
    if let Some(sql) = rewrite(&draft.0, &draft.1, shape) {
        draft = planned(scenario, sql?)?;
    }
    let (Scenario { sql, .. }, plan) = &draft;
    let join = plan.sole_join().ok_or_else(|| msg!("datastream-needs-one-join"))?;
    let mut edits = vec![set(plan, sql, API, &api.slug())];
    if api.is_inner_only() && !join.written.is_subquery && join.kind != plan::JoinType::Inner {
        edits.push(Edit::replace(join.written.keyword, "JOIN"));
    }
    if let Strategy::Window { window, .. } = &join.strategy {
        let usual = (api == Api::CoGroup).then(|| format_duration(window.size));
        let value = lateness.map(|written| written.value.clone()).or(usual);
        edits.extend(value.map(|value| set(plan, sql, ALLOWED_LATENESS, &value)));
    }
    Ok(planned(scenario, apply(sql, &edits))?.0.sql)
}

/// The scenario without the statements that make it a DataStream job, and its plan.
pub fn as_sql(scenario: &Scenario, plan: &Plan) -> Result<(Scenario, Plan), Message> {
    let own = plan.config.properties.iter().filter(|set| [API, ALLOWED_LATENESS].contains(&&*set.key));
    let edits: Vec<_> = own.filter_map(|set| unset(plan, &scenario.sql, set)).collect();
    let (bare, plan) = planned(scenario, apply(&scenario.sql, &edits))?;
    // An earlier SET of the same key is in force now.
    if plan.api() == Api::Sql { Ok((bare, plan)) } else { as_sql(&bare, &plan) }
}

fn planned(scenario: &Scenario, sql: String) -> Result<(Scenario, Plan), Message> {
    let plan = plan::compile(&sql, &scenario.options()).map_err(|problem| problem.cause)?;
    Ok((Scenario { sql, ..scenario.clone() }, plan))
}
