//! Moves each filter as near the sources as Flink does. A row that is filtered before a join is never stored by it.

use std::ops::Range;

use super::facts::literal_test;
use super::reduce::with_common_type;
use super::simplify;
use super::strong::{Padding, is_search};
use crate::plan::rel::{Rel, join_columns};
use crate::plan::{Calc, Comparison, Config, Expr, ExprKind, Func, Join, JoinType, Op, Strategy};
use crate::sql::{Checked, Diagnostic};
use joinlab_core::{DataType, Side, Value, msg};

/// The tree with `filters`, which are over its output, applied as deep in it as they can go.
pub fn push_down(mut rel: Rel, filters: Vec<Expr>, config: &Config) -> Checked<Rel> {
    let simple = filters.iter().flat_map(|filter| simplify(filter, &rel.columns, config).conjuncts());
    let mut above = Vec::new();
    simple.for_each(|filter| add(&mut above, filter));
    let mut below = vec![Vec::new(); rel.inputs.len()];
    match &mut rel.op {
        Op::Calc(Calc { filter, select }) => {
            below[0].extend(filter.take());
            above.retain(|filter| {
                let moved = filter.through(select).filter(Expr::is_deterministic);
                moved.map(|moved| below[0].push(moved)).is_none()
            });
            let select =
                select.iter().map(|expr| simplify(expr, &rel.inputs[0].columns, config)).zip(rel.columns).collect();
            return Ok(push_down(rel.inputs.remove(0), below.remove(0), config)?.project(select).filter(above));
        }
        Op::Union => below.fill(std::mem::take(&mut above)),
        Op::Aggregate(aggregate) if !aggregate.key.is_empty() && aggregate.window.is_none() => {
            let on_key =
                above.extract_if(.., |filter| filter.reads_only(0..aggregate.key.len()) && filter.is_deterministic());
            below[0].extend(on_key.map(|filter| filter.remap(|at| aggregate.key[at])));
        }
        Op::Join(join) => {
            let columns = [&rel.inputs[0].columns[..], &rel.inputs[1].columns[..]].concat();
            let mut on = join.condition.take().map_or(Vec::new(), |it| simplify(&it, &columns, config).conjuncts());
            // Filtering an event-time temporal join's versions would change which one is current.
            if !matches!(join.strategy, Strategy::Temporal { .. }) {
                // The join's own condition is shared out first, while the join is as outer as it was written.
                let width = rel.inputs[0].columns.len();
                for above in [&mut Vec::new(), &mut above] {
                    let pushed = into_join(join, above, &mut on, width);
                    below.iter_mut().zip(pushed).for_each(|(below, pushed)| below.extend(pushed));
                }
            }
            join.condition = Expr::all(on);
        }
        Op::Rank(_) if rel.columns.len() > rel.inputs[0].columns.len() => return limit_rank(rel, above, config),
        _ => {}
    }
    let inputs = rel.inputs.into_iter().zip(below).map(|(input, filters)| push_down(input, filters, config));
    rel.inputs = inputs.collect::<Checked<_>>()?;
    if let Op::Join(join) = &rel.op {
        rel.columns = join_columns(join, &rel.inputs[0].columns, &rel.inputs[1].columns);
    }
    Ok(rel.filter(above))
}

fn add(filters: &mut Vec<Expr>, filter: Expr) {
    if !filters.contains(&filter) {
        filters.push(filter);
    }
}

/// Flink's `FlinkFilterJoinRule`. Shares the `WHERE` and `ON` conditions out, and returns each input's.
fn into_join(join: &mut Join, above: &mut Vec<Expr>, on: &mut Vec<Expr>, width: usize) -> [Vec<Expr>; 2] {
    let ranges = [0..width, width..usize::MAX];
    narrow(join, above, &ranges);
    let kind = join.kind;
    let written = [above.clone(), on.clone()];
    let mut pushed = [Vec::new(), Vec::new()];
    for side in Side::BOTH {
        let local = |filter: &mut Expr| {
            filter.reads_only(ranges[side].clone()) && !filter.columns().is_empty() && filter.is_deterministic()
        };
        // WHERE must see the padding of a side that can be padded, and ON must not remove rows that are preserved.
        if !kind.preserves(side.other()) {
            pushed[side].extend(above.extract_if(.., local));
        }
        if !kind.preserves(side) && kind != JoinType::Anti {
            pushed[side].extend(on.extract_if(.., local));
        }
    }
    if kind == JoinType::Inner {
        on.extend(above.extract_if(.., |filter| filter.is_deterministic()));
        for side in Side::BOTH {
            pushed[side].extend(on.iter().filter_map(|condition| implied(condition, &ranges[side])));
        }
    }
    let mut keys: Vec<_> = written[1].iter().filter_map(|condition| key_pair(&as_equality(condition), width)).collect();
    if keys.is_empty() {
        // An equality that has just come from WHERE has no columns for its casts and expressions yet.
        let pairs = on.iter().filter_map(|condition| key_pair(condition, width));
        keys.extend(pairs.filter(is_plain));
    }
    let [above, _] = &written;
    let mirrored = match kind {
        JoinType::Inner => written.concat(),
        JoinType::Left | JoinType::Right => {
            above.iter().filter(|it| literal_test(it).is_some() && !is_search(it, above)).cloned().collect()
        }
        _ => Vec::new(),
    };
    for (filter, side) in mirrored.iter().flat_map(|filter| Side::BOTH.map(|side| (filter, side))) {
        // What holds for one side's key holds for the other's.
        let partner = |at| keys.iter().rfind(|pair| pair[side].as_column() == Some(at)).map(|pair| &pair[side.other()]);
        let columns = filter.columns();
        if !columns.is_empty() && columns.iter().all(|at| partner(*at).is_some()) && filter.is_deterministic() {
            let on_partner = |part: &Expr| partner(part.as_column()?).cloned();
            add(&mut pushed[side.other()], filter.replace(&on_partner));
        }
    }
    // A computed key puts a projection between the join and those filters.
    if on.iter().filter_map(|condition| key_pair(condition, width)).all(|pair| is_plain(&pair)) {
        on.iter_mut().for_each(|condition| *condition = with_fixed_values(condition, &pushed.concat(), width));
    }
    pushed[Side::Right].iter_mut().for_each(|filter| *filter = filter.remap(|at| at - width));
    pushed
}

/// A `WHERE` that no padded row can pass makes that padding pointless, and the join less outer.
fn narrow(join: &mut Join, above: &[Expr], ranges: &[Range<usize>; 2]) {
    for side in Side::BOTH {
        let rejecting = |as_calcite| Padding { nulls: &ranges[side.other()], as_calcite }.rejected_by(above);
        if join.kind.preserves(side) && !join.written.is_subquery {
            join.written.narrowed_by = rejecting(false).map(|filter| filter.span).or(join.written.narrowed_by);
        }
        if join.kind.preserves(side) && rejecting(true).is_some() {
            join.kind = match (join.kind, side) {
                (JoinType::Full, Side::Left) => JoinType::Right,
                (JoinType::Full, Side::Right) => JoinType::Left,
                _ => JoinType::Inner,
            };
        }
    }
}

/// What an `OR` over both inputs demands of one of them, if each of its branches demands something.
fn implied(condition: &Expr, side: &Range<usize>) -> Option<Expr> {
    let ExprKind::Call(Func::Or, branches) = &condition.kind else { return None };
    let local = |it: &Expr| it.reads_only(side.clone()) && !it.columns().is_empty() && it.is_deterministic();
    let demands = branches.iter().map(|branch| Expr::all(branch.clone().conjuncts().into_iter().filter(local)));
    Expr::connect(Func::Or, demands.collect::<Option<Vec<_>>>()?)
}

/// `IS NOT DISTINCT FROM` makes a key as `=` does.
fn as_equality(condition: &Expr) -> Expr {
    match &condition.kind {
        ExprKind::Call(Func::IsNotDistinct, args) => Expr::test(Func::Compare(Comparison::Equal), args.clone()),
        _ => condition.clone(),
    }
}

/// The left and right operands of an equality between the inputs.
fn operands(condition: &Expr, width: usize) -> Option<[Expr; 2]> {
    let (Comparison::Equal, a, b) = condition.as_comparison()? else { return None };
    let ranges = [0..width, width..usize::MAX];
    let within = |expr: &Expr, side: Side| !expr.columns().is_empty() && expr.reads_only(ranges[side].clone());
    let side = Side::BOTH.into_iter().find(|side| within(a, *side) && within(b, side.other()))?;
    Some(side.arrange(a.clone(), b.clone()))
}

/// The same, in their common type.
pub fn key_pair(condition: &Expr, width: usize) -> Option<[Expr; 2]> {
    operands(&with_common_type(condition), width)
}

fn is_plain(keys: &[Expr; 2]) -> bool {
    keys.iter().all(|key| key.as_column().is_some())
}

/// The condition with the constants of `filters`, which have just gone below the join. It sees them before any
/// projection can hide that a nullable column is constant.
fn with_fixed_values(condition: &Expr, filters: &[Expr], width: usize) -> Expr {
    let fixed = |part: &Expr| {
        let fixes = |filter: &&Expr| matches!(literal_test(filter), Some((it, Comparison::Equal, _)) if it == part);
        let value = filters.iter().find(fixes)?.args().iter().find(|arg| arg.as_literal().is_some())?;
        (!part.ty.is_timestamp())
            .then(|| Expr { kind: ExprKind::Call(Func::Cast, vec![value.clone()]), ..part.clone() })
    };
    match key_pair(condition, width) {
        None => condition.replace(&|part| part.as_column().and_then(|_| fixed(part))),
        Some(keys) if keys.iter().all(|key| fixed(key).is_none()) => condition.clone(),
        Some(keys) => {
            let keys = keys.map(|key| fixed(&key).unwrap_or(key));
            Expr { kind: ExprKind::Call(Func::Compare(Comparison::Equal), keys.into()), ..condition.clone() }
        }
    }
}

/// A filter that keeps row number 1 alone is what makes `ROW_NUMBER()` an operator that can run on a stream.
fn limit_rank(mut rel: Rel, mut filters: Vec<Expr>, config: &Config) -> Checked<Rel> {
    let number = rel.columns.len() - 1;
    let keeps_first = |filter: &Expr| {
        let (comparison, a, b) = filter.as_comparison()?;
        let (comparison, limit) = match (a.as_column(), b.as_column()) {
            (Some(at), _) if at == number => (comparison, b),
            (_, Some(at)) if at == number => (comparison.mirrored(), a),
            _ => return None,
        };
        let limit = limit.as_literal()?.as_int()?;
        Some(matches!((comparison, limit), (Comparison::Equal | Comparison::LessOrEqual, 1) | (Comparison::Less, 2)))
    };
    let Some(limit) = filters.iter().position(|filter| keeps_first(filter) == Some(true)) else {
        return Err(Diagnostic::unsupported(rel.span, msg!("plan-construct-row-number")));
    };
    let limit = filters.remove(limit);
    if let Op::Rank(rank) = &mut rel.op {
        rank.is_equality = matches!(limit.as_comparison(), Some((Comparison::Equal, ..)));
    }
    let one = rel.columns.pop().map(|column| (Expr::constant(Value::Int(1), DataType::BigInt, rel.span), column));
    let select = rel.identity().into_iter().chain(one).collect();
    push_down(rel.project(select), filters, config)
}
