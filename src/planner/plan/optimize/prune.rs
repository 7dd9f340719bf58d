//! Drops the columns that nothing reads. This decides how wide state is, and which of its rows count as equal.

use std::collections::BTreeSet;

use crate::plan::rel::Rel;
use crate::plan::{Aggregate, Expr, Join, Op, RankStrategy, Strategy};
use joinlab_core::Side;

type Columns = BTreeSet<usize>;

/// The tree with exactly the `needed` columns, in their order.
pub fn prune(rel: Rel, needed: &Columns, upsert_keys: &dyn Fn(&Rel) -> Vec<Vec<usize>>) -> Rel {
    Pruner { upsert_keys, late: false }.prune(rel, needed)
}

#[derive(Clone, Copy)]
struct Pruner<'a> {
    upsert_keys: &'a dyn Fn(&Rel) -> Vec<Vec<usize>>,
    /// Flink learns what a `ROW_NUMBER()` needs only after it has narrowed joins, aggregates and unions. From then on it
    /// narrows nothing but projections, ranks and `ChangelogNormalize`.
    late: bool,
}

fn position(kept: &Columns, column: usize) -> usize {
    kept.range(..column).count()
}

impl Pruner<'_> {
    fn prune(self, rel: Rel, needed: &Columns) -> Rel {
        let (rel, kept) = self.narrow(rel, needed);
        let select = needed.iter().map(|at| rel.pick(position(&kept, *at))).collect();
        rel.project(select)
    }

    /// Prunes `input` to the columns given and those at `places`, which are updated to where they end up.
    fn prune_input<'a>(
        self,
        input: Rel,
        mut needed: Columns,
        places: impl IntoIterator<Item = &'a mut usize>,
    ) -> (Rel, Columns) {
        let places: Vec<_> = places.into_iter().collect();
        needed.extend(places.iter().map(|place| **place));
        places.into_iter().for_each(|place| *place = position(&needed, *place));
        (self.prune(input, &needed), needed)
    }

    /// The tree with at least the `needed` columns, and which of its old columns it still has.
    fn narrow(self, mut rel: Rel, needed: &Columns) -> (Rel, Columns) {
        let all: Columns = (0..rel.columns.len()).collect();
        if self.late && !matches!(rel.op, Op::Calc(_) | Op::Rank(_) | Op::ChangelogNormalize { .. }) {
            return (rel, all);
        }
        let needed = &(needed | &std::mem::take(&mut rel.carried));
        let mut inputs = std::mem::take(&mut rel.inputs);
        let kept = match &mut rel.op {
            Op::Source(_) => all,
            Op::Calc(calc) => {
                let exprs = needed.iter().map(|at| &calc.select[*at]).chain(&calc.filter);
                let (input, kept) = self.narrow(inputs.remove(0), &exprs.flat_map(Expr::columns).collect());
                let moved = |expr: &Expr| expr.remap(|at| position(&kept, at));
                let select = needed.iter().map(|at| (moved(&calc.select[*at]), rel.columns[*at].clone())).collect();
                return (input.calc(calc.filter.as_ref().map(moved), select), needed.clone());
            }
            Op::Union => {
                rel.inputs = inputs.into_iter().map(|input| self.prune(input, needed)).collect();
                needed.clone()
            }
            Op::Join(join) => {
                let kept;
                (rel.inputs, kept) = self.narrow_join(join, inputs, needed);
                kept.intersection(&all).copied().collect()
            }
            Op::Aggregate(aggregate) => {
                // Flink drops an unread call, but not the columns that it took.
                let taken =
                    aggregate.calls.iter().flat_map(|call| call.args.iter().chain(&call.filter)).copied().collect();
                let kept = drop_unused_calls(aggregate, needed, &all);
                let calls = aggregate.calls.iter_mut().flat_map(|call| call.args.iter_mut().chain(&mut call.filter));
                let places =
                    aggregate.key.iter_mut().chain(calls).chain(aggregate.window.iter_mut().map(|it| &mut it.column));
                rel.inputs = vec![self.prune_input(inputs.remove(0), taken, places).0];
                kept
            }
            op => {
                let (mut input, width) = (inputs.remove(0), rel.columns.len());
                let passed = 0..input.columns.len();
                let mut read: Columns = needed.range(passed.clone()).copied().collect();
                let ranked = matches!(op, Op::Rank(_));
                if ranked && !self.late {
                    input = self.prune(input, &passed.clone().collect());
                }
                if ranked {
                    read.extend((self.upsert_keys)(&input).concat());
                }
                let (input, kept) = Self { late: self.late || ranked, ..self }.prune_input(input, read, places(op));
                rel.inputs = vec![input];
                kept.into_iter().chain(passed.end..width).collect()
            }
        };
        rel.columns = kept.iter().map(|at| rel.columns[*at].clone()).collect();
        (rel, kept)
    }

    fn narrow_join(self, join: &mut Join, inputs: Vec<Rel>, needed: &Columns) -> (Vec<Rel>, Columns) {
        let width = inputs[0].columns.len();
        let read: Columns = needed.iter().copied().chain(join.condition.iter().flat_map(Expr::columns)).collect();
        let mut read: [Columns; 2] =
            [read.range(..width).copied().collect(), read.range(width..).map(|at| at - width).collect()];
        let mut pruned = Vec::new();
        for (side, input) in Side::BOTH.into_iter().zip(inputs) {
            let time = match &mut join.strategy {
                Strategy::Interval(interval) => Some(&mut interval.times[side]),
                Strategy::Window { ends: times, .. } | Strategy::Temporal { times } => Some(&mut times[side]),
                Strategy::Regular(_) | Strategy::Lookup(_) => None,
            };
            // Calcite leaves no input without a column, so its rows differ by their first.
            if read[side].is_empty() && join.keys[side].is_empty() && time.is_none() && !join.kind.is_filter() {
                read[side].extend(input.columns.first().map(|_| 0));
            }
            let (input, kept) =
                self.prune_input(input, std::mem::take(&mut read[side]), join.keys[side].iter_mut().chain(time));
            read[side] = kept;
            pruned.push(input);
        }
        if let Strategy::Lookup(lookup) = &mut join.strategy {
            lookup.calc.select = read[Side::Right].iter().map(|at| lookup.calc.select[*at].clone()).collect();
            lookup.columns = read[Side::Right].iter().map(|at| lookup.columns[*at].clone()).collect();
        }
        let [left, right] = read;
        let kept = left.into_iter().chain(right.into_iter().map(|at| at + width)).collect();
        join.condition = join.condition.as_ref().map(|condition| condition.remap(|at| position(&kept, at)));
        (pruned, kept)
    }
}

/// The columns that an operator reads, if it passes its input's columns on.
fn places(op: &mut Op) -> Vec<&mut usize> {
    match op {
        Op::ChangelogNormalize { key, .. } => key.iter_mut().collect(),
        Op::WindowAssign { time, .. } => vec![time],
        Op::Rank(rank) => {
            let end = if let RankStrategy::Window { end, .. } = &mut rank.strategy { Some(end) } else { None };
            rank.partition.iter_mut().chain(rank.order.iter_mut().map(|key| &mut key.column)).chain(end).collect()
        }
        _ => Vec::new(),
    }
}

/// An unread call must go, or its changes would pass as changes of the result.
fn drop_unused_calls(aggregate: &mut Aggregate, needed: &Columns, all: &Columns) -> Columns {
    let calls = aggregate.key.len()..aggregate.key.len() + aggregate.calls.len();
    let mut columns = calls.clone();
    aggregate.calls.retain(|_| columns.next().is_some_and(|at| needed.contains(&at)));
    all.iter().copied().filter(|at| !calls.contains(at) || needed.contains(at)).collect()
}
