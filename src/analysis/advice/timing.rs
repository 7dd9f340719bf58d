//! Options that have an effect only once work takes time, and those that Flink's JDBC connector ignores.

use super::Advice;
use joinlab_core::msg;
use joinlab_planner::edit::settings::options::find;
use joinlab_planner::plan::Plan;
use joinlab_planner::plan::option_keys::KeyScope;
use joinlab_planner::plan::runtime::{ALIGNMENT_GROUP, MINI_BATCH};
use joinlab_planner::sql::ast::Property;

pub const NEEDS_CLUSTER: &str = "needs-cluster";

pub fn advise(plan: &Plan, _sql: &str) -> Vec<Advice> {
    let is = |value: &'static str| move |option: &&Property| option.value.eq_ignore_ascii_case(value);
    let set = &plan.config.properties;
    let scanned = plan.tables.iter().enumerate().filter(|(id, _)| plan.source_of(*id).is_some());
    let lookups = || plan.joins().filter_map(|(_, join)| join.lookup().map(|lookup| (&lookup.hint, lookup)));
    let timed =
        (find(set, MINI_BATCH).filter(is("true")).into_iter())
            .chain(set.iter().find(|option| {
                option.key.starts_with("table.exec.async-lookup.") && KeyScope::Options.reads(&option.key)
            }))
            .chain(scanned.filter_map(|(_, table)| find(&table.options, ALIGNMENT_GROUP)))
            .chain(lookups().filter_map(|(hint, _)| {
                hint.iter().find(|option| option.key != "table" && KeyScope::LookupHint.reads(&option.key))
            }));
    let ignored = lookups().filter(|(_, lookup)| plan.tables[lookup.table].is_jdbc()).flat_map(|(hint, lookup)| {
        [find(hint, "async").filter(is("true")), find(&lookup.options, "lookup.cache").filter(is("FULL"))]
    });
    let name = |option: &Property| format!("'{}' = '{}'", option.key, option.value);
    let timed = timed.map(|it| Advice::note(NEEDS_CLUSTER, it.key_span, msg!("cluster-advice-off", name = name(it))));
    let ignored = ignored
        .flatten()
        .map(|it| Advice::note("jdbc-ignores", it.key_span, msg!("cluster-advice-jdbc", name = name(it))));
    timed.chain(ignored).collect()
}
