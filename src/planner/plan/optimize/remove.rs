//! The rewrites that depend on which columns are read. Most take out a join or an aggregate that cannot change the
//! result, though it would change the changelog and keep state.

use super::semi_first::semi_join_first;
use super::transpose::group_first;
use super::unique::{Columns, has_one_partner, is_unique, split};
use crate::plan::rel::{Rel, null};
use crate::plan::{Aggregate, AggregateFunction, Expr, ExprKind, FlinkVersion, Func, Op, Strategy, Table, Written};
use joinlab_core::{Side, Value};

pub struct Remover<'a> {
    pub tables: &'a [Table],
    /// Flink 1.20 removes no join.
    pub flink: FlinkVersion,
    /// The joins that have gone.
    pub joins: Vec<Written>,
}

/// What the operators above make of one's rows.
#[derive(Default)]
struct Use {
    columns: Columns,
    /// Only whether a row is there, not how often.
    as_set: bool,
}

impl Use {
    fn of(columns: impl IntoIterator<Item = usize>) -> Self {
        Self { columns: columns.into_iter().collect(), ..Self::default() }
    }
}

impl Remover<'_> {
    /// The tree has the same columns afterwards, but those that nothing reads may be NULL.
    pub fn run(&mut self, rel: Rel) -> Rel {
        let all = Use::of(0..rel.columns.len());
        self.visit(rel, all)
    }

    fn visit(&mut self, mut rel: Rel, used: Use) -> Rel {
        let below = match &rel.op {
            Op::Calc(calc) => {
                let read = || used.columns.iter().map(|at| &calc.select[*at]);
                let as_set = used.as_set && calc.filter.is_none() && read().all(|expr| expr.as_column().is_some());
                vec![Use { as_set, ..Use::of(read().chain(&calc.filter).flat_map(Expr::columns)) }]
            }
            Op::Aggregate(aggregate) if aggregate.window.is_none() => {
                let is_read = |at: usize| used.columns.contains(&(aggregate.key.len() + at));
                let read: Vec<_> = (0..aggregate.calls.len()).filter(|at| is_read(*at)).collect();
                let calls: Vec<_> = read.iter().map(|at| &aggregate.calls[*at]).collect();
                let input = &rel.inputs[0];
                let has_single_rows = is_unique(input, &aggregate.key.iter().copied().collect(), self.tables);
                if has_single_rows && let Some(select) = of_single_rows(aggregate, is_read, input) {
                    let select = select.into_iter().zip(rel.columns).collect();
                    return self.visit(rel.inputs.remove(0).project(select), used);
                }
                if let Some(grouped) = group_first(&rel, &read, self.tables) {
                    return self.visit(grouped, used);
                }
                let columns = calls.iter().flat_map(|call| call.args.iter().chain(&call.filter)).chain(&aggregate.key);
                vec![Use { as_set: calls.iter().all(|call| call.distinct), ..Use::of(columns.copied()) }]
            }
            Op::Join(join) => {
                let width = rel.inputs[0].columns.len();
                let is_idle = |side: &Side| {
                    let only_pads = join.kind.preserves(side.other()) && !join.kind.preserves(*side);
                    only_pads
                        && split(&used.columns, width)[*side].is_empty()
                        && (used.as_set || has_one_partner(join, &rel.inputs, *side, self.tables))
                };
                if let Some(idle) = Side::BOTH.into_iter().find(is_idle).filter(|_| self.flink != FlinkVersion::V1_20) {
                    self.joins.push(join.written.clone());
                    // Below an aggregate, nothing narrows the other input again.
                    if !has_one_partner(join, &rel.inputs, idle, self.tables) {
                        let compared = split(&join.condition.iter().flat_map(Expr::columns).collect(), width);
                        rel.inputs[idle.other() as usize].carry(compared[idle.other()].clone());
                    }
                    return self.visit(without(rel, idle), used);
                }
                let read = join.condition.iter().flat_map(Expr::columns).chain(used.columns.clone()).collect();
                let mut read = split(&read, width);
                if let Strategy::Temporal { times } = join.strategy {
                    read.iter_mut().zip(times).for_each(|(read, time)| read.extend([time]));
                }
                read.map(Use::of).into()
            }
            Op::Union => rel.inputs.iter().map(|_| Use::of(used.columns.clone())).collect(),
            _ => rel.inputs.iter().map(|input| Use::of(0..input.columns.len())).collect(),
        };
        rel.inputs = rel.inputs.into_iter().zip(below).map(|(input, used)| self.visit(input, used)).collect();
        semi_join_first(&rel, &used.columns, self.tables).unwrap_or(rel)
    }
}

/// `FlinkAggregateRemoveRule`: the sum, least or greatest of one row is that row's value.
fn of_single_rows(aggregate: &Aggregate, is_read: impl Fn(usize) -> bool, input: &Rel) -> Option<Vec<Expr>> {
    use AggregateFunction::{Max, Min, Sum};
    let results = aggregate.calls.iter().enumerate().map(|(at, call)| {
        let kind = match call.function {
            _ if !is_read(at) => ExprKind::Literal(Value::Null),
            Sum | Min | Max if call.filter.is_none() => ExprKind::Call(Func::Cast, vec![input.pick(call.args[0]).0]),
            _ => return None,
        };
        Some(Expr { kind, ty: call.ty.clone(), span: input.span })
    });
    aggregate.key.iter().map(|at| Some(input.pick(*at).0)).chain(results).collect()
}

/// Calcite's `ProjectJoinRemoveRule` and `AggregateJoinRemoveRule`: an outer join's preserved input, with no join.
fn without(mut join: Rel, idle: Side) -> Rel {
    let kept = join.inputs.remove(idle.other() as usize);
    let select = idle.arrange::<Vec<_>>(join.inputs[0].columns.iter().map(null).collect(), kept.identity()).concat();
    kept.project(select)
}
