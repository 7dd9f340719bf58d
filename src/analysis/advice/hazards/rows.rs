//! Hazards that only the rows can show.

use super::{Advice, HazardKind};
use crate::ledger::View;
use crate::result::Duplicates;
use crate::zone;
use joinlab_core::{Arg, MINUTE, Millis, SECOND, msg, text};
use joinlab_planner::edit::settings::options;
use joinlab_planner::plan::{Feed, Join, NodeId, Plan};
use joinlab_scenario::Scenario;

const ZONE: &str = "table.local-time-zone";

/// `view` is at the end of the scenario's run.
pub fn in_rows(scenario: &Scenario, view: View, duplicates: &[Duplicates]) -> Vec<Advice> {
    let (plan, workload) = (view.ledger.plan(), &scenario.workload);
    let mut advice: Vec<_> = duplicates.iter().filter_map(|it| duplicate_insert(plan, &scenario.sql, it)).collect();
    // The zone of generated times is JoinLab's own choice, and says nothing of the user's.
    if workload.is_listed() {
        for fates in &view.ledger.joins {
            let (node, join) = (fates.log.node, &fates.log.join);
            advice.extend(zone::offset(view, fates).map(|offset| zone_offset(scenario, plan, node, join, offset)));
        }
    }
    advice
}

fn duplicate_insert(plan: &Plan, sql: &str, duplicates: &Duplicates) -> Option<Advice> {
    let (table, source) = (&plan.tables[duplicates.table], plan.source_of(duplicates.table)?);
    let key = text::plain_or_null(&duplicates.key);
    let texts = [
        msg!("hazard-duplicate-insert", table = &table.name, count = duplicates.count, key = key),
        msg!("hazard-duplicate-insert-reason", table = &table.name),
    ];
    let advice = Advice::hazard(HazardKind::DuplicateInsert, source, plan.nodes[source].span, texts);
    Some(match table.feed {
        Feed::Changelog => advice.fixed_by(
            msg!("hazard-fix-cdc-duplicates"),
            [options::set(plan, sql, "table.exec.source.cdc-events-duplicate", "true")],
        ),
        Feed::Append | Feed::Upsert | Feed::Database => advice.fixed_by(msg!("hazard-fix-deduplicate"), None),
    })
}

fn zone_offset(scenario: &Scenario, plan: &Plan, node: NodeId, join: &Join, offset: Millis) -> Advice {
    let ([left, right], apart) = (&join.written.names, Arg::duration(offset.abs()));
    let texts = [
        msg!("hazard-zone", left = left, right = right, offset = apart.clone()),
        msg!("hazard-zone-reason", left = left, right = right, offset = apart),
    ];
    let advice = Advice::hazard(HazardKind::ZoneOffset(offset), node, join.written.keyword, texts);
    match zone::that_aligns(scenario, plan, node, offset) {
        Some(utc_offset) => {
            let (hours, minutes) = (utc_offset.abs() / (60 * MINUTE), utc_offset.abs() / (60 * SECOND) % 60);
            let sign = if utc_offset < 0 { '-' } else { '+' };
            let name = if utc_offset == 0 { "UTC".into() } else { format!("GMT{sign}{hours:02}:{minutes:02}") };
            advice.fixed_by(msg!("hazard-fix-zone", zone = &name), [options::set(plan, &scenario.sql, ZONE, &name)])
        }
        None => advice.fixed_by(msg!("hazard-fix-one-zone"), None),
    }
}
