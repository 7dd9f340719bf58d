//! Partners whose times are a whole time zone apart.

use crate::ledger::{Fates, View, Visit};
use crate::shape::{scanned_tables, subject};
use joinlab_core::{DataType, HOUR, MINUTE, Millis, Side, calendar};
use joinlab_planner::plan::{Expr, ExprKind, Func, NodeId, Plan, Strategy, Table};
use joinlab_scenario::Scenario;
use joinlab_views::Fate;

/// This many of a join's rows are looked at.
const EXAMINED: usize = 500;
/// A usual delay, on top of the offset.
const NEAR: Millis = 5 * MINUTE;

/// How far the right input's clock is ahead of the left's, if that is what keeps a join's rows apart.
pub fn offset(view: View, fates: &Fates) -> Option<Millis> {
    let log = &fates.log;
    let stride = log.visits.len().div_ceil(EXAMINED).max(1);
    let own = log.visits.iter().filter(|visit| visit.side == subject(&log.join) && visit.arrived < view.end);
    let mut matched = 0;
    // For each pair that was missed: how far apart its times are, and its arrivals.
    let mut gaps = Vec::new();
    for visit in own.step_by(stride) {
        matched += usize::from(visit.partners > 0);
        let miss =
            visit.miss.filter(|miss| visit.partners == 0 && matches!(miss.fate, Fate::OutOfBounds | Fate::OtherWindow));
        if let Some(miss) = miss {
            let [left, right] = visit.side.arrange(visit, &log[miss.partner]);
            let arrival = |visit: &Visit| view.ledger.inputs[visit.origins[0]].arrival;
            gaps.extend(
                time(view, fates, right)
                    .zip(time(view, fates, left))
                    .map(|(r, l)| (r - l, arrival(right) - arrival(left))),
            );
        }
    }
    // Rows that arrive together with times far apart prove it. Without arrivals, nearly every row must be that far out.
    let has_arrivals = gaps.iter().any(|(times, arrivals)| (times - arrivals).abs() > NEAR);
    let mut offsets: Vec<_> =
        gaps.iter().map(|(times, arrivals)| if has_arrivals { times - arrivals } else { *times }).collect();
    offsets.sort_unstable();
    let zone = nearest_zone(*offsets.get(offsets.len() / 2)?)?;
    let near = offsets.iter().filter(|offset| (**offset - zone).abs() <= NEAR).count();
    (2 * near > offsets.len() && (has_arrivals || 10 * matched <= offsets.len())).then_some(zone)
}

/// Zones are whole hours apart, or half hours from Iran's on. Nepal's is a quarter.
fn nearest_zone(offset: Millis) -> Option<Millis> {
    const NEPAL: Millis = 5 * HOUR + 45 * MINUTE;
    if (offset.abs() - NEPAL).abs() <= NEAR {
        return Some(NEPAL * offset.signum());
    }
    let step = if offset.abs() > 3 * HOUR { HOUR / 2 } else { HOUR };
    let zone = (offset.abs() + step / 2) / step * step;
    (HOUR..=14 * HOUR).contains(&zone).then_some(zone * offset.signum())
}

/// The time by which the join compares a row.
fn time(view: View, fates: &Fates, visit: &Visit) -> Option<i64> {
    let log = &fates.log;
    match log.join.strategy {
        Strategy::Interval(_) | Strategy::Temporal { .. } => Some(visit.time),
        Strategy::Window { .. } => Some(view.ledger.inputs[visit.origins[0]].time?.0),
        Strategy::Regular(_) | Strategy::Lookup(_) => {
            let start = if visit.side == Side::Left {
                0
            } else {
                log.plan.nodes[log.plan.nodes[log.node].inputs[0]].columns.len()
            };
            let mut columns = log.partnership.on_time.as_ref()?.columns().into_iter();
            columns.find_map(|column| Some(visit.row.get(column.checked_sub(start)?)?.as_time()?.0))
        }
    }
}

/// The session's offset from UTC that would bring the two sides together. There is one if the times of exactly one
/// side are computed in the session's zone.
pub fn that_aligns(scenario: &Scenario, plan: &Plan, join: NodeId, offset: Millis) -> Option<Millis> {
    let start = scenario.workload.start().0;
    let present = calendar::to_local(start, &plan.config.zone) - start;
    let follows_zone =
        |input: &NodeId| scanned_tables(plan, *input).iter().any(|table| has_local_time(&plan.tables[*table]));
    let aligned = match plan.nodes[join].inputs.iter().map(follows_zone).collect::<Vec<_>>()[..] {
        [true, false] => present + offset,
        [false, true] => present - offset,
        _ => return None,
    };
    (aligned.abs() <= 14 * HOUR).then_some(aligned)
}

/// Whether it computes a wall-clock time from an instant, such as seconds since 1970.
fn has_local_time(table: &Table) -> bool {
    fn converts(expr: &Expr) -> bool {
        let is_conversion = match &expr.kind {
            ExprKind::Call(Func::Other(builtin), _) => builtin.name() == "FROM_UNIXTIME",
            ExprKind::Call(Func::Cast, args) => {
                matches!((&args[0].ty, &expr.ty), (DataType::TimestampLtz(_), DataType::Timestamp(_)))
            }
            _ => false,
        };
        is_conversion || expr.args().iter().any(converts)
    }
    table.declared.iter().any(|(column, expr)| column.ty.is_timestamp() && converts(expr))
}
