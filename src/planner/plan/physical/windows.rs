//! Follows a window's edges through the tree. Grouping, ranking or joining by both of them picks a window operator.

use super::time::materialize;
use crate::plan::bind::window_columns;
use crate::plan::rel::Rel;
use crate::plan::{AggregateWindow, Column, Op, Rank, RankStrategy, Strategy, Window, WindowKind};
use crate::sql::{Checked, Diagnostic};
use joinlab_core::msg;

/// Which columns are `window_start`, `window_end` and `window_time`. Each may have been copied.
pub struct Edges {
    pub window: Window,
    pub columns: [Vec<usize>; 3],
}

pub const START: usize = 0;
pub const END: usize = 1;

pub fn edges(rel: &Rel) -> Option<Edges> {
    let last_three = |window| Some(Edges { window, columns: [3, 2, 1].map(|back| vec![rel.columns.len() - back]) });
    match &rel.op {
        Op::WindowAssign { window, .. } => last_three(*window),
        Op::Aggregate(aggregate) => last_three(aggregate.window.filter(|over| !over.legacy)?.window),
        Op::Calc(calc) => {
            let below = edges(&rel.inputs[0])?;
            let copies = |edge: Vec<usize>| {
                (0..calc.select.len())
                    .filter(|at| calc.select[*at].as_column().is_some_and(|it| edge.contains(&it)))
                    .collect()
            };
            Some(Edges { columns: below.columns.map(copies), ..below })
        }
        Op::Rank(Rank { strategy: RankStrategy::Window { .. }, .. }) => edges(&rel.inputs[0]),
        Op::Union => {
            let first = edges(&rel.inputs[0])?;
            let agrees = |other: Edges| other.window.same_as(&first.window) && other.columns == first.columns;
            rel.inputs.iter().all(|input| edges(input).is_some_and(agrees)).then_some(first)
        }
        Op::Join(join) => match join.strategy {
            Strategy::Lookup(_) => edges(&rel.inputs[0]),
            Strategy::Window { .. } => {
                let (mut both, right) = (edges(&rel.inputs[0])?, edges(&rel.inputs[1])?);
                for (edge, right) in both.columns.iter_mut().zip(right.columns).filter(|_| !join.kind.is_filter()) {
                    edge.extend(right.into_iter().map(|at| at + rel.inputs[0].columns.len()));
                }
                Some(both)
            }
            _ => None,
        },
        _ => None,
    }
}

impl Edges {
    /// The `window_end` among these columns, if a `window_start` is among them too.
    fn end_among(&self, columns: &[usize]) -> Option<usize> {
        let find = |edge: usize| columns.iter().copied().find(|at| self.columns[edge].contains(at));
        find(START).and(find(END))
    }

    fn edge_of(&self, column: usize) -> Option<usize> {
        self.columns.iter().position(|edge| edge.contains(&column))
    }
}

/// The window strategy, if the rank is partitioned by a window. The edges then leave its key.
pub fn rank(rank: &mut Rank, input: &Rel) -> Option<RankStrategy> {
    let edges = edges(input)?;
    let end = edges.end_among(&rank.partition)?;
    rank.partition.retain(|at| edges.edge_of(*at).is_none());
    let keep_last = matches!(rank.order[..], [key] if key.descending && input.columns[key.column].time.is_some());
    Some(RankStrategy::Window { window: edges.window, end, keep_last })
}

pub fn aggregate(mut rel: Rel) -> Checked<Rel> {
    let (Op::Aggregate(aggregate), Some(input)) = (&mut rel.op, rel.inputs.pop()) else { unreachable!("one input") };
    let windowed = edges(&input).and_then(|edges| Some((edges.end_among(&aggregate.key)?, edges)));
    let keys = aggregate.key.len();
    let Some((end, edges)) = windowed.filter(|_| aggregate.window.is_none()) else {
        rel.inputs.push(materialize(input, |_, _| true));
        rel.columns[..keys].iter_mut().for_each(|column| column.time = None);
        return Ok(rel);
    };
    let window = edges.window;
    if matches!(window.kind, WindowKind::Hop { slide } if window.size % slide != 0) {
        let flink = "HOP table function based aggregate requires size must be an integral multiple of slide";
        return Err(Diagnostic::rejected(window.size_span, msg!("plan-window-multiple"), flink));
    }
    // The operator emits the edges last. A projection puts them back where the query has them.
    let edge_of: Vec<_> =
        (0..rel.columns.len()).map(|at| aggregate.key.get(at).and_then(|it| edges.edge_of(*it))).collect();
    aggregate.key.retain(|at| edges.edge_of(*at).is_none());
    aggregate.window = Some(AggregateWindow { window, column: end, attached: true, legacy: false });
    let logical = std::mem::take(&mut rel.columns);
    let plain = logical.iter().zip(&edge_of).filter(|(_, edge)| edge.is_none());
    rel.columns = plain.map(|(column, _)| Column { time: None, ..column.clone() }).collect();
    let first_edge = rel.columns.len();
    rel.columns.extend(window_columns(&input.columns[edges.columns[2].first().copied().unwrap_or(end)]));
    rel.inputs.push(materialize(input, |_, _| true));
    let mut next_plain = 0..;
    let select = logical.into_iter().zip(edge_of).map(|(column, edge)| {
        let (expr, own) =
            rel.pick(edge.map_or_else(|| next_plain.next().unwrap_or_default(), |edge| first_edge + edge));
        (expr, Column { time: own.time, ..column })
    });
    let select = select.collect();
    Ok(rel.project(select))
}
