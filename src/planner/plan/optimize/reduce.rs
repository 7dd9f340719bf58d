//! Flink's `ReduceExpressionsRule`s: rewrites each expression in the light of the filters below it.
//!
//! After `WHERE id = 2` a join on `id` has no key any more, and its other input is filtered by that constant instead.

use super::facts::{Facts, operands_not_null};
use super::simplify;
use crate::plan::rel::Rel;
use crate::plan::{Column, Comparison, Config, Expr, ExprKind, Func, JoinType, Op, Strategy};
use crate::scalar;
use joinlab_core::{Side, Value};

/// Each rule goes through the whole tree before the next. A projection, once reduced, can hide that a column is constant.
#[derive(Clone, Copy, PartialEq)]
enum Rule {
    Filters,
    Projections,
    Joins,
}

pub fn reduce(rel: &mut Rel, config: &Config) {
    for rule in [Rule::Filters, Rule::Projections, Rule::Joins] {
        visit(rel, rule, config);
    }
}

/// Returns what is known of the tree's rows.
fn visit(rel: &mut Rel, rule: Rule, config: &Config) -> Facts {
    let mut below: Vec<_> = rel.inputs.iter_mut().map(|input| visit(input, rule, config)).collect();
    let columns: Vec<_> = rel.inputs.iter().flat_map(|input| input.columns.iter().cloned()).collect();
    match &mut rel.op {
        Op::Calc(calc) => {
            let mut facts = below.remove(0);
            let conditions = reduce_condition(calc.filter.take(), &facts, &columns, config);
            calc.filter = Expr::all(conditions.clone());
            facts.0.extend(conditions.into_iter().filter(Expr::is_deterministic));
            for expr in calc.select.iter_mut().filter(|_| rule == Rule::Projections) {
                *expr = simplify(&facts.with_constants(expr, &columns), &columns, config);
            }
            facts.projected(&calc.select, &rel.columns)
        }
        Op::Join(join) => {
            let width = rel.inputs[0].columns.len();
            let right = below.remove(1).0.iter().map(|fact| fact.remap(|at| at + width)).collect();
            let inputs = [below.remove(0).0, right];
            // A temporal join cannot do without its key.
            let usable = if matches!(join.strategy, Strategy::Temporal { .. }) { Vec::new() } else { inputs.concat() };
            // Calcite judges a column's nullability by the join's output. A lookup's condition starts out as a filter.
            let padded = if join.kind.is_filter() || join.lookup().is_some() { &columns } else { &rel.columns };
            let conditions = if rule != Rule::Joins {
                join.condition.clone().map_or(Vec::new(), Expr::conjuncts)
            } else {
                let condition = join.condition.take().map(|condition| plain_equalities(&condition, padded));
                reduce_condition(condition, &Facts(usable), &columns, config)
            };
            // A comparison with NULL is never true, and takes the keys and bounds with it. Any other kind of join then
            // loses a whole input.
            let with_null = |it: &&Expr| {
                it.as_comparison().is_some() && it.args().iter().any(|arg| arg.as_literal().is_some_and(Value::is_null))
            };
            let never = conditions.iter().find(with_null).filter(|_| join.kind == JoinType::Full);
            join.condition = never.cloned().or_else(|| Expr::all(conditions.clone()));
            let reaches_output = |side: Side| match side {
                Side::Right if join.kind.is_filter() => false,
                _ => !join.kind.preserves(side.other()),
            };
            if rule == Rule::Filters
                && join.kind == JoinType::Inner
                && matches!(join.strategy, Strategy::Temporal { .. })
            {
                return Facts::default();
            }
            let own = conditions.iter().filter(|it| join.kind == JoinType::Inner && it.is_deterministic());
            let passed = Side::BOTH.into_iter().zip(inputs).filter(|(side, _)| reaches_output(*side));
            Facts(passed.flat_map(|(_, facts)| facts).chain(own.flat_map(of_join_condition)).collect())
        }
        Op::Aggregate(aggregate) if aggregate.window.is_none() => below[0]
            .projected(&aggregate.key.iter().map(|at| Expr::column(*at, &columns)).collect::<Vec<_>>(), &rel.columns),
        Op::Union => Facts(below[0].0.iter().filter(|fact| below[1].0.contains(fact)).cloned().collect()),
        Op::Rank(rank) => {
            let varies =
                |at: usize| below[0].with_constants(&Expr::column(at, &columns), &columns).as_column().is_some();
            rank.order.retain(|key| varies(key.column));
            below.remove(0)
        }
        _ => Facts::default(),
    }
}

/// `a IS NOT DISTINCT FROM b` is `a = b` if either is never NULL.
fn plain_equalities(condition: &Expr, columns: &[Column]) -> Expr {
    let plain = |conjunct: Expr| match conjunct.kind {
        ExprKind::Call(Func::IsNotDistinct, args) if args.iter().any(|arg| !arg.is_nullable(columns)) => {
            Expr { kind: ExprKind::Call(Func::Compare(Comparison::Equal), args), ..conjunct }
        }
        kind => Expr { kind, ..conjunct },
    };
    Expr::all(condition.clone().conjuncts().into_iter().map(plain)).unwrap_or_else(|| condition.clone())
}

/// A key that is computed has a column of its own, which a projection hides again. Only "not NULL" outlives that.
fn of_join_condition(condition: &Expr) -> Vec<Expr> {
    let condition = with_common_type(condition);
    match condition.as_comparison() {
        Some((Comparison::Equal, a, b))
            if [a, b].iter().any(|it| it.as_column().is_none() && it.as_literal().is_none()) =>
        {
            operands_not_null(&condition)
        }
        _ => vec![condition],
    }
}

/// The conjuncts that are left, each judged by the facts and by the others.
fn reduce_condition(condition: Option<Expr>, facts: &Facts, columns: &[Column], config: &Config) -> Vec<Expr> {
    let tidy = |expr: &Expr| simplify(expr, columns, config).conjuncts();
    let written: Vec<_> = condition.iter().flat_map(|it| tidy(&facts.with_constants(it, columns))).collect();
    let mut pending: Vec<_> =
        written.iter().flat_map(|it| tidy(&unwrapped(it.clone(), columns, config))).rev().collect();
    let mut kept = Vec::new();
    while let Some(mut conjunct) = pending.pop() {
        let others = kept.iter().chain(&pending).filter(|it: &&Expr| it.is_deterministic());
        let mut known = Facts(others.clone().cloned().chain(others.flat_map(operands_not_null)).collect());
        // One that was spelled out with OR is an operator of its own by now, which Calcite does not look into.
        if written.contains(&conjunct)
            && let ExprKind::Call(func @ Func::IsNotDistinct, args) = &mut conjunct.kind
            && args.iter().any(|arg| known.excludes_null(arg))
        {
            *func = Func::Compare(Comparison::Equal);
        }
        known.0.extend(facts.0.iter().cloned());
        kept.extend(tidy(&known.decide(&conjunct)));
    }
    kept
}

/// The plain form of a conjunct that is written in a roundabout way. It is true of the same rows.
fn unwrapped(conjunct: Expr, columns: &[Column], config: &Config) -> Expr {
    let ExprKind::Call(func, args) = &conjunct.kind else { return conjunct };
    let plain = match (func, &args[..]) {
        (Func::Other(test), [condition]) if test.name() == "IS TRUE" => Some(condition.clone()),
        (Func::Or, terms) => null_safe_equality(terms),
        // CASE WHEN c THEN 1 ELSE 0 END = 1
        (Func::Compare(_), [case @ Expr { kind: ExprKind::Call(Func::Case, parts), .. }, other])
            if parts.len() == 3 =>
        {
            let outcome = |result: &Expr| {
                let test = Expr::test(func.clone(), vec![Expr { span: case.span, ..result.clone() }, other.clone()]);
                simplify(&test, columns, config).as_literal().map(|value| *value == Value::Bool(true))
            };
            (outcome(&parts[1]) == Some(true) && outcome(&parts[2]) == Some(false)).then(|| parts[0].clone())
        }
        _ => None,
    };
    plain.map_or(conjunct.clone(), |plain| Expr { span: conjunct.span, ..plain })
}

/// `a = b OR (a IS NULL AND b IS NULL)` is `a IS NOT DISTINCT FROM b`, which can be a join key.
fn null_safe_equality(terms: &[Expr]) -> Option<Expr> {
    let [first, second] = terms else { return None };
    [(first, second), (second, first)].into_iter().find_map(|(equality, nulls)| {
        let (Comparison::Equal, a, b) = equality.as_comparison()? else { return None };
        let is_null = |operand: &Expr| Expr::test(Func::IsNull, vec![operand.clone()]);
        let nulls = nulls.clone().conjuncts();
        // An operand that the equality casts no longer looks like the one that is tested for NULL.
        let uncast = a.ty == b.ty || a.ty.is_text();
        let spelled_out = uncast && nulls.len() == 2 && nulls.contains(&is_null(a)) && nulls.contains(&is_null(b));
        spelled_out.then(|| Expr::test(Func::IsNotDistinct, equality.args().to_vec()))
    })
}

/// An equality as Flink's `JoinConditionTypeCoerceRule` leaves it: the narrower operand is cast to the other's type.
pub fn with_common_type(condition: &Expr) -> Expr {
    let ExprKind::Call(func @ Func::Compare(Comparison::Equal), args) = &condition.kind else {
        return condition.clone();
    };
    let Some(common) = scalar::common_type(&[args[0].ty.clone(), args[1].ty.clone()]) else { return condition.clone() };
    let widened = |arg: &Expr| match arg.ty == common {
        true => arg.clone(),
        false => Expr { kind: ExprKind::Call(Func::Cast, vec![arg.clone()]), ty: common.clone(), span: arg.span },
    };
    Expr { kind: ExprKind::Call(func.clone(), args.iter().map(widened).collect()), ..condition.clone() }
}
