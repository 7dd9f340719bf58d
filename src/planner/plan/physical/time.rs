//! Flink's `RelTimeIndicatorConverter`: where a time attribute becomes a plain timestamp.
//!
//! A processing-time attribute has no value of its own. Rows carry NULL for it, and the clock is read where it is used.

use crate::plan::rel::Rel;
use crate::plan::{Column, Expr, ExprKind, Func, Op, TimeAttribute};
use crate::sql::{Checked, Diagnostic};
use joinlab_core::{Value, msg};

/// The expression with the clock in place of each processing-time column.
pub fn read_clock(expr: &Expr, columns: &[Column]) -> Expr {
    let is_proctime =
        |part: &Expr| part.as_column().is_some_and(|at| columns[at].time == Some(TimeAttribute::Proctime));
    expr.replace(&|part| {
        is_proctime(part).then(|| Expr { kind: ExprKind::Call(Func::ProcTime, Vec::new()), ..part.clone() })
    })
}

/// Turns the time attributes that `which` picks into plain timestamps.
pub fn materialize(rel: Rel, which: impl Fn(usize, TimeAttribute) -> bool) -> Rel {
    let select = rel.identity().into_iter().enumerate().map(|(at, (expr, column))| match column.time {
        Some(clock) if which(at, clock) => (read_clock(&expr, &rel.columns), Column { time: None, ..column }),
        _ => (expr, column),
    });
    let select = select.collect();
    rel.project(select)
}

pub fn materialize_proctime(rel: Rel) -> Rel {
    materialize(rel, |_, clock| clock == TimeAttribute::Proctime)
}

pub fn calc(mut rel: Rel) -> Rel {
    let (Op::Calc(calc), Some(input)) = (&rel.op, rel.inputs.pop()) else { unreachable!("a Calc has one input") };
    let select = calc.select.iter().zip(rel.columns).map(|(expr, column)| match (expr.as_column(), column.time) {
        (Some(at), _) => (expr.clone(), Column { time: input.columns[at].time, ..column }),
        (None, Some(TimeAttribute::Proctime)) => (Expr::constant(Value::Null, expr.ty.clone(), expr.span), column),
        (None, _) => (read_clock(expr, &input.columns), column),
    });
    let (select, filter) = (select.collect(), calc.filter.as_ref().map(|filter| read_clock(filter, &input.columns)));
    input.calc(filter, select)
}

pub fn union(mut rel: Rel) -> Checked<Rel> {
    for (at, column) in rel.columns.iter_mut().enumerate() {
        column.time = rel.inputs[0].columns[at].time;
        if rel.inputs.iter().any(|input| input.columns[at].time != column.time) {
            let flink = "Union fields with time attributes requires same types";
            return Err(Diagnostic::rejected(rel.span, msg!("plan-union-time", column = &column.name), flink));
        }
    }
    Ok(rel)
}
