//! Folds constants and flattens logic, so that later rules see conditions in one shape.

use crate::plan::{Column, Config, Expr, ExprKind, Func, Rule};
use crate::scalar::Scope;
use joinlab_core::{ProcTime, Value};

pub fn simplify(expr: &Expr, columns: &[Column], config: &Config) -> Expr {
    let ExprKind::Call(func, args) = &expr.kind else { return expr.clone() };
    let mut args: Vec<_> = args.iter().map(|arg| simplify(arg, columns, config)).collect();
    let constant = |value| Expr::constant(value, expr.ty.clone(), expr.span);
    let simpler = match func {
        Func::And | Func::Or => connective(func, args, config),
        Func::Not => negate(args.remove(0), config),
        // A cast of a time attribute always has an effect: it makes a plain timestamp.
        Func::Cast if args[0].ty == expr.ty && !expr.ty.is_timestamp() => args.remove(0),
        Func::IsNull | Func::IsNotNull if !args[0].is_nullable(columns) => {
            constant(Value::Bool(*func == Func::IsNotNull))
        }
        _ => Expr { kind: ExprKind::Call(func.clone(), args), ..constant(Value::Null) },
    };
    // An expression that fails is left for the job to fail on, if it is ever reached.
    let scope = Scope { left: &[], right: &[], now: ProcTime::default(), zone: &config.zone };
    let is_constant = simpler.args().iter().all(|arg| arg.as_literal().is_some()) && simpler.as_column().is_none();
    let folded = (is_constant && simpler.is_deterministic()).then(|| simpler.eval(&scope).ok()).flatten();
    folded.map_or(Expr { span: expr.span, ..simpler }, constant)
}

fn truth(value: bool) -> Expr {
    Expr::constant(Value::Bool(value), joinlab_core::DataType::Boolean, Default::default())
}

fn connective(func: &Func, args: Vec<Expr>, config: &Config) -> Expr {
    let neutral = truth(*func == Func::And);
    let mut terms: Vec<Expr> = Vec::new();
    for arg in args {
        match arg.kind {
            ExprKind::Call(inner, nested) if inner == *func => terms.extend(nested),
            ExprKind::Literal(Value::Bool(_)) if arg != neutral => return arg,
            ExprKind::Literal(Value::Bool(_)) => {}
            kind => terms.push(Expr { kind, ..arg }),
        }
    }
    if *func == Func::Or && terms.len() > 1 && config.applies(Rule::PullCommonFactors) {
        pull_factors(terms)
    } else {
        Expr::connect(func.clone(), terms).unwrap_or(neutral)
    }
}

/// `(k AND a) OR (k AND b)` is `k AND (a OR b)`, in which `k` may be a join key.
fn pull_factors(terms: Vec<Expr>) -> Expr {
    let mut terms: Vec<_> = terms.into_iter().map(Expr::conjuncts).collect();
    let mut common = terms[0].clone();
    common.retain(|factor| terms.iter().all(|term| term.contains(factor)));
    for term in &mut terms {
        term.retain(|factor| !common.contains(factor));
    }
    let rest: Option<Vec<_>> = terms.into_iter().map(Expr::all).collect();
    Expr::all(common.into_iter().chain(rest.and_then(|rest| Expr::connect(Func::Or, rest)))).unwrap_or(truth(true))
}

fn negate(expr: Expr, config: &Config) -> Expr {
    let ExprKind::Call(func, args) = &expr.kind else { return Expr::test(Func::Not, vec![expr]) };
    let negated = || args.iter().map(|arg| negate(arg.clone(), config)).collect();
    let opposite = match func {
        Func::Not => return args[0].clone(),
        Func::And => return connective(&Func::Or, negated(), config),
        Func::Or => return connective(&Func::And, negated(), config),
        Func::IsNull => Func::IsNotNull,
        Func::IsNotNull => Func::IsNull,
        Func::Compare(comparison) => Func::Compare(comparison.negated()),
        _ => return Expr::test(Func::Not, vec![expr]),
    };
    Expr { kind: ExprKind::Call(opposite, args.clone()), ..expr }
}
