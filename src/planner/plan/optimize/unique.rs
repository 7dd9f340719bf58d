//! Flink's `FlinkRelMdColumnUniqueness`, as it answers while the plan is still logical.

use std::collections::BTreeSet;

use super::push_down::key_pair;
use crate::plan::rel::Rel;
use crate::plan::{Expr, Join, Op, Strategy, Table};
use joinlab_core::Side;

pub type Columns = BTreeSet<usize>;

/// Whether Flink knows that no two live rows agree on these columns.
pub fn is_unique(rel: &Rel, columns: &Columns, tables: &[Table]) -> bool {
    let has = |key: &[usize]| key.iter().all(|at| columns.contains(at));
    match &rel.op {
        _ if columns.is_empty() => false,
        // It cannot see a primary key through the operator that assigns watermarks.
        Op::Source(table) => {
            let table = &tables[*table];
            table.watermark.is_none() && !table.primary_key.is_empty() && has(&table.primary_key)
        }
        Op::ChangelogNormalize { .. } | Op::Rank(_) => is_unique(&rel.inputs[0], columns, tables),
        Op::Calc(calc) => {
            is_unique(&rel.inputs[0], &columns.iter().filter_map(|at| calc.select[*at].as_column()).collect(), tables)
        }
        Op::Aggregate(aggregate) => {
            let has_edge = columns.range(aggregate.key.len() + aggregate.calls.len()..).next().is_some();
            (0..aggregate.key.len()).all(|at| columns.contains(&at)) && (aggregate.window.is_none() || has_edge)
        }
        Op::Join(join) if join.kind.is_filter() => is_unique(&rel.inputs[0], columns, tables),
        Op::Join(join) => {
            let parts = split(columns, rel.inputs[0].columns.len());
            let holds = |side: Side| match parts[side].is_empty() {
                true => !join.kind.preserves(side) && has_one_partner(join, &rel.inputs, side, tables),
                false => is_visible(join, side) && is_unique(&rel.inputs[side as usize], &parts[side], tables),
            };
            Side::BOTH.into_iter().all(holds)
        }
        _ => false,
    }
}

/// Whether a row of the other input can match at most one of this side.
pub fn has_one_partner(join: &Join, inputs: &[Rel], side: Side, tables: &[Table]) -> bool {
    let width = inputs[0].columns.len();
    let conditions = join.condition.clone().map_or(Vec::new(), Expr::conjuncts);
    let keys = conditions.iter().filter_map(|condition| key_pair(condition, width)?[side].as_column());
    is_visible(join, side) && is_unique(&inputs[side as usize], &split(&keys.collect(), width)[side], tables)
}

/// Nothing is known of the table under a `FOR SYSTEM_TIME AS OF`.
fn is_visible(join: &Join, side: Side) -> bool {
    side == Side::Left || matches!(join.strategy, Strategy::Regular(_))
}

/// A join's columns, as those of each input.
pub fn split(columns: &Columns, width: usize) -> [Columns; 2] {
    [columns.range(..width).copied().collect(), columns.range(width..).map(|at| at - width).collect()]
}
