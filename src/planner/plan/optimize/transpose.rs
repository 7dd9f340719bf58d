//! `FlinkAggregateJoinTransposeRule`: groups one input of an inner join before the join, if that seems cheaper.
//!
//! With a key, it can be so only when the other input is unique. JoinLab follows it when that input is not aggregated.

use super::cost::estimate;
use super::push_down::key_pair;
use super::unique::{is_unique, split};
use crate::plan::rel::{Rel, null};
use crate::plan::{Aggregate, AggregateCall, AggregateFunction, Expr, JoinType, Op, Strategy, Table};
use joinlab_core::Side;

/// What takes the place of an aggregate, whose calls but the `read` ones have been dropped.
pub fn group_first(rel: &Rel, read: &[usize], tables: &[Table]) -> Option<Rel> {
    use AggregateFunction::{Count, Max, Min, Sum};
    let (Op::Aggregate(aggregate), [input]) = (&rel.op, &rel.inputs[..]) else { return None };
    let (origins, joined): (Vec<_>, _) = match &input.op {
        Op::Calc(calc) if calc.filter.is_none() => {
            (calc.select.iter().map(Expr::as_column).collect(), &input.inputs[0])
        }
        _ => ((0..input.columns.len()).map(Some).collect(), input),
    };
    let Op::Join(join) = &joined.op else { return None };
    let calls: Vec<_> = read.iter().map(|at| aggregate.calls[*at].clone()).collect();
    let splits =
        |it: &AggregateCall| matches!(it.function, Count | Sum | Min | Max) && it.filter.is_none() && !it.distinct;
    if join.kind != JoinType::Inner || !matches!(join.strategy, Strategy::Regular(_)) || !calls.iter().all(splits) {
        return None;
    }
    let width = joined.inputs[0].columns.len();
    let [left, right] = key_pair(join.condition.as_ref()?, width)?.map(|key| key.as_column());
    let keys = [left?, right?];
    let groups: Vec<_> = aggregate.key.iter().map(|at| origins[*at]).collect::<Option<_>>()?;
    let below = split(&groups.iter().copied().chain(keys).collect(), width);
    let unique = Side::BOTH.map(|side| is_unique(&joined.inputs[side as usize], &below[side], tables));
    let side = Side::BOTH.into_iter().find(|side| !unique[*side] && unique[side.other()])?;
    let (start, mut rows) = ([0, width][side], joined.inputs[side as usize].clone());
    let (own, old_columns) = (start..start + rows.columns.len(), rows.columns.clone());
    let in_side = |at: &usize| origins[*at].filter(|at| own.contains(at)).map(|at| at - start);

    // A call on the other input is the least or greatest of its one row. The others move down.
    let (moved, left_above): (Vec<_>, Vec<_>) =
        read.iter().partition(|at| aggregate.calls[**at].args.iter().all(|at| in_side(at).is_some()));
    let is_single = keys.iter().any(|key| groups.contains(key));
    if !left_above.iter().all(|at: &usize| matches!(aggregate.calls[*at].function, Min | Max))
        || !(is_single || moved.is_empty())
    {
        return None;
    }
    rows.carry(aggregate.calls.iter().flat_map(|call| &call.args).filter_map(in_side).collect());
    let key: Vec<_> = below[side].iter().copied().collect();
    let columns = key.iter().map(|at| old_columns[*at].clone());
    let columns = columns.chain(moved.iter().map(|at| rel.columns[aggregate.key.len() + at].clone())).collect();
    let lowered =
        |call: &AggregateCall| AggregateCall { args: call.args.iter().filter_map(in_side).collect(), ..call.clone() };
    let early = Aggregate {
        key: key.clone(),
        calls: moved.iter().map(|at| lowered(&aggregate.calls[*at])).collect(),
        ..*aggregate
    };
    let early = Rel::new(Op::Aggregate(early), vec![rows], columns, rel.span);

    // The input keeps its columns' places, and the results come after them.
    let kept = old_columns
        .iter()
        .enumerate()
        .map(|(at, column)| key.binary_search(&at).map_or_else(|_| null(column), |at| early.pick(at)));
    let select = kept.chain((key.len()..early.columns.len()).map(|at| early.pick(at))).collect();
    let shifted = |at: usize| if at < own.end { at } else { at + moved.len() };
    let (mut join, mut inputs) = (join.clone(), [joined.inputs[0].clone(), joined.inputs[1].clone()]);
    join.condition = join.condition.map(|condition| condition.remap(shifted));
    inputs[side] = early.project(select);
    let [left, right] = inputs;
    let joined = Rel::join(*join, left, right, joined.span);

    let result = if is_single {
        let results =
            aggregate.calls.iter().enumerate().map(|(at, call)| match moved.iter().position(|it| *it == at) {
                Some(place) => Some(joined.pick(own.end + place).0),
                None if read.contains(&at) => Some(joined.pick(shifted(origins[call.args[0]]?)).0),
                None => Some(null(&rel.columns[aggregate.key.len() + at]).0),
            });
        let select: Vec<_> =
            groups.iter().map(|at| Some(joined.pick(shifted(*at)).0)).chain(results).collect::<Option<_>>()?;
        joined.project(select.into_iter().zip(rel.columns.clone()).collect())
    } else {
        let mut rel = rel.clone();
        let above = &mut rel.inputs[0];
        *(if matches!(above.op, Op::Calc(_)) { &mut above.inputs[0] } else { above }) = joined;
        rel
    };
    let cost = |rel: &Rel| match &rel.op {
        Op::Aggregate(_) => {
            let op = Op::Aggregate(Aggregate { key: aggregate.key.clone(), calls: calls.clone(), ..*aggregate });
            estimate(&Rel { op, ..rel.clone() }, tables).cpu
        }
        _ => estimate(rel, tables).cpu,
    };
    (cost(&result) < cost(rel)).then_some(result)
}
