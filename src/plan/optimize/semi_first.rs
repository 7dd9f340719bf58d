//! `FlinkSemiAntiJoinJoinTransposeRule`: applies a subquery's test to one input of an inner join, before the join, if
//! that seems cheaper.

use super::cost::estimate;
use crate::data::Side;
use crate::plan::rel::Rel;
use crate::plan::{Expr, JoinType, Op, Strategy, Table};

pub fn semi_joins_first(mut rel: Rel, tables: &[Table]) -> Rel {
    rel.inputs = rel.inputs.into_iter().map(|input| semi_joins_first(input, tables)).collect();
    moved_down(&rel, tables).unwrap_or(rel)
}

/// Each step down is judged alone, since equivalent trees share one estimate of their rows.
fn moved_down(rel: &Rel, tables: &[Table]) -> Option<Rel> {
    let (Op::Join(semi), [rows, subquery]) = (&rel.op, &rel.inputs[..]) else { return None };
    let (select, joined) = match &rows.op {
        Op::Calc(calc) if calc.filter.is_none() => (calc.select.clone(), &rows.inputs[0]),
        _ => (rows.identity().into_iter().map(|(expr, _)| expr).collect(), rows),
    };
    let Op::Join(join) = &joined.op else { return None };
    let (width, left_width) = (rows.columns.len(), joined.inputs[0].columns.len());
    if !semi.kind.is_filter() || join.kind != JoinType::Inner || !matches!(join.strategy, Strategy::Regular(_)) {
        return None;
    }
    let condition = semi.condition.as_ref().filter(|condition| !condition.reads_only(0..width))?;
    let read = condition.columns().into_iter().filter_map(|at| select.get(at));
    let read: Vec<_> = read.map(Expr::as_column).collect::<Option<_>>()?;
    let side = if *read.first()? < left_width { Side::Left } else { Side::Right };
    let (start, input) = ([0, left_width][side], &joined.inputs[side as usize]);
    if !read.iter().all(|at| (start..start + input.columns.len()).contains(at)) {
        return None;
    }
    let mut semi = semi.clone();
    semi.condition = Some(condition.remap(|at| match select.get(at).and_then(Expr::as_column) {
        Some(column) => column - start,
        None => at - width + input.columns.len(),
    }));
    let mut joined = joined.clone();
    joined.inputs[side as usize] = Rel::join(*semi, input.clone(), subquery.clone(), rel.span);
    if estimate(&joined, tables).cpu >= estimate(rel, tables).cpu {
        return None;
    }
    if let Some(further) = moved_down(&joined.inputs[side as usize], tables) {
        joined.inputs[side as usize] = further;
    }
    Some(joined.project(select.into_iter().zip(rows.columns.clone()).collect()))
}
