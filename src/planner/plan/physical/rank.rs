//! Picks the operator for a `ROW_NUMBER()`.

use crate::plan::bind::rank_needs_order;
use crate::plan::logical::LogicalRank;
use crate::plan::operators::{Context, PhysicalRel};
use crate::plan::optimize::rank_needs_limit;
use crate::plan::{Column, PhysicalOp, Rank, RankRange, RankStrategy, SortColumn, TimeAttribute, TopN, TopNStrategy};
use crate::sql::{Checked, Diagnostic, Span};

pub fn choose(
    rank: LogicalRank,
    input: PhysicalRel,
    columns: Vec<Column>,
    span: Span,
    context: Context,
) -> Checked<PhysicalRel> {
    let LogicalRank { mut partition, order, limit } = rank;
    let range = limit.ok_or_else(|| rank_needs_limit(span))?.range;
    if order.is_empty() {
        return Err(rank_needs_order(span));
    }
    if range != RankRange::FIRST {
        if input.window_edges().is_some_and(|edges| edges.end_among(&partition).is_some()) {
            return Err(Diagnostic::unsupported(span, "PARTITION BY window_start, window_end … <= N"));
        }
        let by_arrival = matches!(time_order(&order, &input), Some((TimeAttribute::Proctime, key)) if !key.descending);
        let strategy = if by_arrival { TopNStrategy::FirstN } else { TopNStrategy::AppendFast };
        return Ok(input.extended_by(PhysicalOp::TopN(TopN { partition, order, range, strategy }), &columns, span));
    }
    let strategy = if let Some(edges) = input.window_edges()
        && let Some(end) = edges.end_among(&partition)
    {
        // The window keeps its rows apart, so its edges leave the key.
        partition.retain(|column| edges.edge_of(*column).is_none());
        let keep_last = matches!(time_order(&order, &input), Some((_, key)) if key.descending);
        RankStrategy::Window { window: edges.window, end, keep_last }
    } else {
        strategy_for_inserts(&order, &input, context)
    };
    Ok(input.extended_by(PhysicalOp::Rank(Rank { partition, order, strategy }), &columns, span))
}

/// Changelog inference changes the strategy if the input turns out to update.
fn strategy_for_inserts(order: &[SortColumn], input: &PhysicalRel, context: Context) -> RankStrategy {
    let Some((clock, key)) = time_order(order, input) else { return RankStrategy::Top1 };
    let rowtime = clock == TimeAttribute::Rowtime;
    if rowtime && !key.descending && context.config.release().keep_first_waits_for_watermark {
        return RankStrategy::FirstOnWatermark;
    }
    RankStrategy::Deduplicate { rowtime, keep_last: key.descending }
}

/// The clock and the sort column, if the order is by one time attribute alone.
fn time_order(order: &[SortColumn], input: &PhysicalRel) -> Option<(TimeAttribute, SortColumn)> {
    let [key] = *order else { return None };
    Some((input.columns[key.column].time?, key))
}
