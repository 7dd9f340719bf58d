//! Calcite's `Strong`: whether a `WHERE` is seen to reject the NULLs of an outer join's padding.
//!
//! Calcite knows this of few operators. Where it does not see it, the join stays outer and the filter stays above it,
//! so `p.amount > 1` and `p.amount BETWEEN 1 AND 9` give different changelogs.

use std::ops::Range;

use super::facts::literal_test;
use crate::plan::{Expr, ExprKind, Func};

/// Those of the other functions that Calcite knows to give NULL for NULL.
const STRICT: [&str; 16] = [
    "*",
    "/",
    "-",
    "LIKE",
    "SIMILAR TO",
    "TRIM",
    "LTRIM",
    "RTRIM",
    "CEIL",
    "CEILING",
    "FLOOR",
    "EXTRACT",
    "GREATEST",
    "LEAST",
    "TIMESTAMPDIFF",
    "ITEM",
];

/// Asks what a condition comes to when some columns are all NULL.
pub struct Padding<'a> {
    pub nulls: &'a Range<usize>,
    /// Whether to know only what Calcite knows.
    pub as_calcite: bool,
}

/// Calcite merges the comparisons of one column with literals into a `SEARCH`, which few of its rules look into.
pub fn is_search(term: &Expr, terms: &[Expr]) -> bool {
    let operand = |term: &Expr| literal_test(term).and_then(|(operand, ..)| operand.as_column());
    operand(term).is_some() && terms.iter().filter(|other| operand(other) == operand(term)).count() > 1
}

impl Padding<'_> {
    /// The conjunct that cannot be true.
    pub fn rejected_by<'e>(&self, conjuncts: &'e [Expr]) -> Option<&'e Expr> {
        conjuncts.iter().find(|conjunct| self.is_not_true(conjunct, conjuncts))
    }

    fn is_not_true(&self, term: &Expr, siblings: &[Expr]) -> bool {
        match &term.kind {
            _ if self.as_calcite && is_search(term, siblings) => false,
            ExprKind::Call(Func::And, args) => self.rejected_by(args).is_some(),
            ExprKind::Call(Func::Or, args) => args.iter().all(|arg| self.is_not_true(arg, args)),
            ExprKind::Call(Func::IsNotNull, args) => self.is_null(&args[0]),
            _ => self.is_null(term),
        }
    }

    fn is_null(&self, expr: &Expr) -> bool {
        let any = |args: &[Expr]| args.iter().any(|arg| self.is_null(arg));
        match &expr.kind {
            ExprKind::Column(at) => self.nulls.contains(at),
            ExprKind::Literal(value) => value.is_null(),
            ExprKind::Call(Func::Other(builtin), _) if self.as_calcite && !STRICT.contains(&builtin.name()) => false,
            ExprKind::Call(Func::Coalesce | Func::Field(_), _) if self.as_calcite => false,
            ExprKind::Call(Func::And | Func::Or | Func::Coalesce, args) => args.iter().all(|arg| self.is_null(arg)),
            ExprKind::Call(Func::Case, args) => args.chunks(2).all(|branch| any(&branch[branch.len() - 1..])),
            ExprKind::Call(func, args) => func.is_strict() && any(args),
        }
    }
}
