//! The missing bound of a join that compares times in one direction only.

use super::{covering_delays, scanned};
use crate::Dimensions;
use joinlab_core::{DAY, HOUR, Millis, Side, text};
use joinlab_planner::plan::{Join, NodeId, Plan};
use joinlab_planner::sql::ast::{Expr, ExprKind, Ident, Literal};
use joinlab_planner::sql::{Span, interval_literal};
use joinlab_scenario::workload::Workload;

/// A time column plus a constant.
struct Shifted<'a> {
    column: &'a [Ident],
    span: Span,
    offset: Millis,
}

/// The comparison that closes the range which `comparison` opens. `None` if no bound is safe to guess.
///
/// It closes at the bare time column: `p.t <= o.t + 3 h` gets `p.t >= o.t`. If that would leave no room, or cut off the
/// side on which partners come, it closes beyond the column by an hour or by the workload's longest delay.
pub fn other_bound(
    plan: &Plan,
    sql: &str,
    workload: &Workload,
    node: NodeId,
    join: &Join,
    comparison: &Expr,
) -> Option<String> {
    // A bound would make a dimension's rows expire just as a TTL does.
    let dimensions = Dimensions::of(plan, workload);
    if Side::BOTH.into_iter().any(|side| dimensions.is_input(node, side)) {
        return None;
    }
    let ExprKind::Call(call) = &comparison.kind else { return None };
    let [first, second] = &call.args[..] else { return None };
    let (first, second) = (shifted(first)?, shifted(second)?);
    let is_upper = match call.name.as_str() {
        "<" | "<=" => true,
        ">" | ">=" => false,
        _ => return None,
    };
    // The comparison lets `capped` exceed `open` by at most `room`, and lets `open` exceed `capped` by any time.
    let (capped, open) = if is_upper { (&first, &second) } else { (&second, &first) };
    let room = open.offset - capped.offset;
    let open_side = side_of(plan, node, join, open.column);
    let tables = |side: Side| scanned(plan, plan.nodes[node].inputs[side as usize]);
    let comes_later = |later: Side| {
        let earlier = tables(later.other());
        tables(later).iter().any(|table| earlier.iter().any(|other| workload.comes_after(&table.name, &other.name)))
    };
    let beyond = match room {
        ..=0 => covering_delays(workload, HOUR) - room,
        _ if comes_later(open_side) => covering_delays(workload, HOUR),
        _ => 0,
    };
    let (opposite, sign) = if is_upper { (">=", '-') } else { ("<=", '+') };
    let bare = format!("{} {opposite} {}", first.span.text(sql), second.span.text(sql));
    Some(if beyond == 0 { bare } else { format!("{bare} {sign} {}", interval_literal(beyond)) })
}

fn shifted(expr: &Expr) -> Option<Shifted<'_>> {
    let (time, by) = match &expr.kind {
        ExprKind::Name(column) => return Some(Shifted { column, span: expr.span, offset: 0 }),
        ExprKind::Cast { value, .. } => (&**value, 0),
        ExprKind::Call(call) => match (call.name.as_str(), &call.args[..]) {
            ("+", [time, length] | [length, time]) if interval(length).is_some() => (time, interval(length)?),
            ("-", [time, length]) => (time, -interval(length)?),
            ("TIMESTAMPADD", [unit, count, time]) => (time, units(unit, count)?),
            _ => return None,
        },
        _ => return None,
    };
    let inner = shifted(time)?;
    Some(Shifted { offset: inner.offset.checked_add(by)?, ..inner })
}

fn interval(expr: &Expr) -> Option<Millis> {
    match expr.kind {
        ExprKind::Literal(Literal::Interval(millis)) => Some(millis),
        // Flink takes a month in a bound for 31 days.
        ExprKind::Literal(Literal::MonthInterval(months)) => months.checked_mul(31 * DAY),
        _ => None,
    }
}

fn units(unit: &Expr, count: &Expr) -> Option<Millis> {
    let (ExprKind::Literal(Literal::Symbol(unit)), ExprKind::Literal(Literal::Number(count))) =
        (&unit.kind, &count.kind)
    else {
        return None;
    };
    text::parse_duration(&format!("1 {unit}"))?.checked_mul(count.parse().ok()?)
}

fn side_of(plan: &Plan, node: NodeId, join: &Join, column: &[Ident]) -> Side {
    let is_right = match column {
        [.., qualifier, _] => join.written.aliases[Side::Right].as_ref() == Some(&qualifier.text),
        _ => plan.nodes[plan.nodes[node].inputs[1]].columns.iter().any(|it| it.name == column[0].text),
    };
    if is_right { Side::Right } else { Side::Left }
}
