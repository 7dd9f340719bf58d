//! Flink's `FlinkLogicalRankRule`. `ROW_NUMBER()` can run on a stream only if a filter limits it.

use super::facts::literal_test;
use crate::plan::logical::{LogicalOp, LogicalRel, RankLimit};
use crate::plan::{Comparison, Expr};
use crate::sql::{Checked, Diagnostic, Span};
use joinlab_core::{DataType, Value, msg};

/// Takes the limit out of `filters`, which are over the rank's output, and puts it into the rank.
pub fn limit_rank(mut rel: LogicalRel, filters: &mut Vec<Expr>) -> Checked<LogicalRel> {
    let LogicalOp::Rank(rank) = &mut rel.op else { unreachable!("only a rank has a row number") };
    let number = rel.columns.len() - 1;
    let limit = filters.iter().position(|filter| keeps_first_row(filter, number));
    let limit = limit.ok_or_else(|| rank_needs_limit(rel.span))?;
    rank.limit = Some(RankLimit { condition: filters.remove(limit) });

    // Every row has the same number, so a projection adds it.
    let number_column = rel.columns.remove(number);
    let mut select = rel.identity();
    select.push((Expr::constant(Value::Int(1), DataType::BigInt, rel.span), number_column));
    Ok(rel.project(select))
}

fn keeps_first_row(filter: &Expr, number: usize) -> bool {
    let Some((operand, comparison, limit)) = literal_test(filter) else { return false };
    operand.as_column() == Some(number)
        && matches!(
            (comparison, limit.as_int()),
            (Comparison::Equal | Comparison::LessOrEqual, Some(1)) | (Comparison::Less, Some(2))
        )
}

pub fn rank_needs_limit(span: Span) -> Box<Diagnostic> {
    Diagnostic::unsupported(span, msg!("plan-construct-row-number"))
}
