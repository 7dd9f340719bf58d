//! The equalities between the inputs of a logical join. `width` is always the left input's number of columns.

use std::ops::Range;

use crate::plan::{Comparison, Expr, ExprKind, Func};
use crate::scalar;
use joinlab_core::Side;

/// Where one input's columns are in a join's condition.
pub fn columns_of(side: Side, width: usize) -> Range<usize> {
    match side {
        Side::Left => 0..width,
        Side::Right => width..usize::MAX,
    }
}

/// Whether the expression reads this input, and only this one.
pub fn is_over(expr: &Expr, side: Side, width: usize) -> bool {
    !expr.columns().is_empty() && expr.reads_only(columns_of(side, width))
}

/// The left and right operands of an equality between the inputs, in their common type.
pub fn key_pair(condition: &Expr, width: usize) -> Option<[Expr; 2]> {
    let condition = with_common_type(condition);
    let (Comparison::Equal, a, b) = condition.as_comparison()? else { return None };
    let side = Side::BOTH.into_iter().find(|side| is_over(a, *side, width) && is_over(b, side.other(), width))?;
    Some(side.arrange(a.clone(), b.clone()))
}

/// An equality as Flink's `JoinConditionTypeCoerceRule` leaves it: the narrower operand is cast to the other's type.
pub fn with_common_type(condition: &Expr) -> Expr {
    let ExprKind::Call(func @ Func::Compare(Comparison::Equal), args) = &condition.kind else {
        return condition.clone();
    };
    let Some(common) = scalar::common_type(&[args[0].ty.clone(), args[1].ty.clone()]) else { return condition.clone() };
    let widened = |arg: &Expr| {
        if arg.ty == common {
            return arg.clone();
        }
        Expr { kind: ExprKind::Call(Func::Cast, vec![arg.clone()]), ty: common.clone(), span: arg.span }
    };
    Expr { kind: ExprKind::Call(func.clone(), args.iter().map(widened).collect()), ..condition.clone() }
}
