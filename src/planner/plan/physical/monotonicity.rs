//! Flink's `FlinkRelMdModifiedMonotonicity`: how a column's value can move when its row is updated.
//!
//! Flink drops the retraction from a `MAX` whose input it believes never to fall. It believes that of outer joins of
//! appends too, although they delete their padding, so such a `MAX` can keep a value that has been retracted.

use crate::plan::rel::Rel;
use crate::plan::{Aggregate, AggregateCall, AggregateFunction, Column, Expr, JoinType, Op, SortColumn, TimeAttribute};
use joinlab_core::Side;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Trend {
    Constant,
    Rising,
    Falling,
    Any,
}

pub fn needs_retraction(aggregate: &Aggregate, call: &AggregateCall, input: &Rel) -> bool {
    let below = trends(input).filter(|below| aggregate.window.is_none() && all_constant(below, &aggregate.key));
    let settled = matches!(call.function, AggregateFunction::Min | AggregateFunction::Max)
        && below.is_some_and(|below| of_call(call, &below) != Trend::Any);
    !input.mode.is_insert_only() && !settled
}

/// Whether an update can only move a row towards the top, so that a top-1 need not keep the others.
pub fn only_improves(order: &[SortColumn], input: &Rel) -> bool {
    let improves = |key: &SortColumn, trend| {
        matches!((trend, key.descending), (Trend::Constant, _) | (Trend::Rising, true) | (Trend::Falling, false))
    };
    trends(input).is_some_and(|trends| order.iter().all(|key| improves(key, trends[key.column])))
}

fn all_constant(trends: &[Trend], columns: &[usize]) -> bool {
    columns.iter().all(|at| trends[*at] == Trend::Constant)
}

fn of_call(call: &AggregateCall, input: &[Trend]) -> Trend {
    match (call.function, call.args.first().map(|at| input[*at])) {
        (AggregateFunction::Count, _) | (AggregateFunction::Max, Some(Trend::Constant | Trend::Rising)) => {
            Trend::Rising
        }
        (AggregateFunction::Min, Some(Trend::Constant | Trend::Falling)) => Trend::Falling,
        _ => Trend::Any,
    }
}

/// `None` if rows may be deleted.
fn trends(rel: &Rel) -> Option<Vec<Trend>> {
    if rel.mode.is_insert_only() {
        return Some(vec![Trend::Constant; rel.columns.len()]);
    }
    let by_key = |key: &[usize]| {
        (0..rel.columns.len()).map(|at| if key.contains(&at) { Trend::Constant } else { Trend::Any }).collect()
    };
    match &rel.op {
        // Flink overlooks that these delete.
        Op::ChangelogNormalize { key, .. } => return Some(by_key(key)),
        Op::Rank(rank) if rel.inputs[0].mode.is_insert_only() => return Some(by_key(&rank.partition)),
        _ => {}
    }
    let inputs: Vec<_> = rel.inputs.iter().map(trends).collect::<Option<_>>()?;
    match &rel.op {
        Op::Calc(calc) => {
            let constant = |expr: &Expr| all_constant(&inputs[0], &expr.columns());
            let computed = |expr: &Expr| if constant(expr) { Trend::Constant } else { Trend::Any };
            let nothing_moves = inputs[0].iter().all(|trend| *trend == Trend::Constant);
            let trend = |(expr, column): (&Expr, &Column)| match (expr.as_column(), column.time) {
                (Some(at), _) => inputs[0][at],
                (None, Some(TimeAttribute::Proctime)) if !nothing_moves => Trend::Any,
                (None, _) => computed(expr),
            };
            let trends = calc.select.iter().zip(&rel.columns).map(trend);
            calc.filter.as_ref().is_none_or(constant).then(|| trends.collect())
        }
        Op::Aggregate(aggregate) if all_constant(&inputs[0], &aggregate.key) => {
            let calls = aggregate.calls.iter().map(|call| of_call(call, &inputs[0]));
            Some(aggregate.key.iter().map(|_| Trend::Constant).chain(calls).collect())
        }
        Op::Join(join) if join.kind != JoinType::Anti && inputs.len() == 2 => {
            let stable = Side::BOTH.iter().all(|side| all_constant(&inputs[*side as usize], &join.keys[*side]));
            stable.then(|| inputs.concat()[..rel.columns.len()].to_vec())
        }
        _ => None,
    }
}
