//! Flink's `FlinkLogicalRankRule`. `ROW_NUMBER()` can run on a stream only if a filter limits it.

use super::facts::literal_test;
use crate::plan::logical::{LogicalOp, LogicalRel, RankLimit};
use crate::plan::{Comparison, Expr, RankRange};
use crate::sql::{Checked, Diagnostic, Span};
use joinlab_core::{DataType, Value, msg};

/// The last place that a range may have, so that places fit a `usize` in WebAssembly too.
const MAX_PLACES: i64 = i32::MAX as i64;

/// Takes the limit out of `filters`, which are over the rank's output, and puts it into the rank.
pub fn limit_rank(mut rel: LogicalRel, filters: &mut Vec<Expr>) -> Checked<LogicalRel> {
    let LogicalOp::Rank(rank) = &mut rel.op else { unreachable!("only a rank has a row number") };
    let number = rel.columns.len() - 1;
    let limit = match filters.iter().position(|filter| keeps_first_row(filter, number)) {
        Some(at) => RankLimit { range: RankRange::FIRST, condition: filters.remove(at) },
        None => {
            let bounds = filters.extract_if(.., |filter| filter.columns().contains(&number)).collect();
            limit_of(bounds, rel.span)?
        }
    };
    let range = limit.range;
    rank.limit = Some(limit);
    if range.start < range.end {
        return Ok(rel);
    }

    // Every row has the same number, so a projection adds it.
    let number_column = rel.columns.remove(number);
    let mut select = rel.identity();
    select.push((Expr::constant(Value::Int(range.start as i64), DataType::BigInt, rel.span), number_column));
    Ok(rel.project(select))
}

/// Flink's `RankUtil.extractRankRange`. Each condition must compare the row number with a whole number.
fn limit_of(bounds: Vec<Expr>, span: Span) -> Checked<RankLimit> {
    let (mut start, mut end) = (1, i64::MAX);
    for bound in &bounds {
        let test = literal_test(bound).filter(|(operand, ..)| operand.as_column().is_some());
        let test = test.and_then(|(_, comparison, limit)| Some((comparison, limit.as_int()?)));
        let (from, to) = match test {
            Some((Comparison::Equal, limit)) => (limit, limit),
            Some((Comparison::Less, limit)) => (1, limit.saturating_sub(1)),
            Some((Comparison::LessOrEqual, limit)) => (1, limit),
            Some((Comparison::Greater, limit)) => (limit.saturating_add(1), i64::MAX),
            Some((Comparison::GreaterOrEqual, limit)) => (limit, i64::MAX),
            Some((Comparison::NotEqual, _)) | None => return Err(rank_needs_limit(span)),
        };
        start = start.max(from);
        end = end.min(to);
    }
    let condition = Expr::all(bounds).ok_or_else(|| rank_needs_limit(span))?;
    let rejected = |flink: &str| Err(Diagnostic::rejected(condition.span, msg!("plan-rank-end"), flink));
    if end == i64::MAX {
        return rejected(
            "Rank end is not specified. Currently rank only support TopN, which means the rank end must be specified.",
        );
    }
    if end < 1 {
        return rejected(&format!("Rank end should not less than zero, but now is {end}"));
    }
    if start > end || end > MAX_PLACES {
        return Err(rank_needs_limit(span));
    }
    Ok(RankLimit { range: RankRange { start: start as usize, end: end as usize }, condition })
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
