//! Typed scalar expressions over a row's columns.

use crate::scalar::Builtin;
use crate::sql::Span;
use joinlab_core::{DataType, Value};

/// Two expressions are equal when they compute the same thing, wherever they were written.
#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: DataType,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// In a join's condition, the right input's columns follow the left's.
    Column(usize),
    Literal(Value),
    Call(Func, Vec<Expr>),
}

/// The functions that the planner reasons about. `BETWEEN`, `IN` and the like are spelled out with these.
#[derive(Clone, Debug, PartialEq)]
pub enum Func {
    /// Any number of arguments.
    And,
    /// Any number of arguments.
    Or,
    Not,
    IsNull,
    IsNotNull,
    Compare(Comparison),
    IsNotDistinct,
    Add,
    Subtract,
    /// To the expression's own type.
    Cast,
    /// Conditions and results in turn, then the `ELSE`.
    Case,
    Coalesce,
    /// A field of a nested `ROW`.
    Field(usize),
    ProcTime,
    /// Any other function, ready to run.
    Other(Builtin),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.ty == other.ty
    }
}
