//! What is known of every row that an operator emits: Calcite's pulled-up predicates.

use std::cmp::Ordering;

use crate::plan::{Column, Comparison, Expr, ExprKind, Func};
use crate::scalar;
use joinlab_core::{DataType, Value};

/// Conditions that are true of each row.
#[derive(Clone, Default)]
pub struct Facts(pub Vec<Expr>);

/// `operand <comparison> literal`, whichever way round it is written.
pub fn literal_test(test: &Expr) -> Option<(&Expr, Comparison, &Value)> {
    let (comparison, a, b) = test.as_comparison()?;
    let direct = b.as_literal().map(|literal| (a, comparison, literal));
    direct.or(a.as_literal().map(|literal| (b, comparison.mirrored(), literal)))
}

/// What a true comparison says of each of its operands alone.
pub fn operands_not_null(test: &Expr) -> Vec<Expr> {
    let operands = test.as_comparison().map_or(&[][..], |_| test.args());
    operands.iter().map(|operand| Expr::test(Func::IsNotNull, vec![operand.clone()])).collect()
}

impl Facts {
    /// The facts about the `output` columns of a projection.
    pub fn projected(&self, select: &[Expr], output: &[Column]) -> Self {
        let position = |column: usize| select.iter().position(|expr| expr.as_column() == Some(column));
        let survives = |fact: &Expr| fact.columns().into_iter().all(|at| position(at).is_some());
        let remains = self.0.iter().filter(|fact| !survives(fact)).flat_map(operands_not_null);
        let kept = self.0.iter().cloned().chain(remains).filter(survives);
        let mut facts: Vec<_> = kept.map(|fact| fact.remap(|at| position(at).unwrap_or(at))).collect();
        for (at, expr) in select.iter().enumerate() {
            let column = Expr::column(at, output);
            match expr.as_literal() {
                Some(Value::Null) => facts.push(Expr::test(Func::IsNull, vec![column])),
                // Calcite wraps the constant of a nullable column in a cast, and then no longer knows it for one.
                Some(_) if output[at].nullable => {}
                Some(_) => facts.push(Expr::test(Func::Compare(Comparison::Equal), vec![column, expr.clone()])),
                None => {}
            }
        }
        Self(facts)
    }

    /// The expression with each column that can have only one value replaced by that value.
    pub fn with_constants(&self, expr: &Expr, columns: &[Column]) -> Expr {
        expr.replace(&|part| {
            // Times stay, as windows and bounds are laid over them.
            let at = part.as_column().filter(|at| !columns[*at].ty.is_timestamp())?;
            let value = self.0.iter().find_map(|fact| constant_of(fact, at))?;
            Some(Expr { kind: ExprKind::Call(Func::Cast, vec![value]), ..part.clone() })
        })
    }

    /// The conjunct without the tests whose outcome is known. It is true of the same rows, but may be false where it
    /// was unknown.
    pub fn decide(&self, conjunct: &Expr) -> Expr {
        let decided = self.decide_comparisons(conjunct);
        match &decided.kind {
            ExprKind::Call(func @ (Func::IsNull | Func::IsNotNull), args) if self.excludes_null(&args[0]) => {
                Expr::constant(Value::Bool(*func == Func::IsNotNull), DataType::Boolean, conjunct.span)
            }
            _ => decided,
        }
    }

    /// A comparison that is known to hold becomes `IS NOT NULL`, as in Calcite.
    fn decide_comparisons(&self, condition: &Expr) -> Expr {
        let kind = match (&condition.kind, self.0.iter().find_map(|fact| outcome(fact, condition))) {
            (ExprKind::Call(func @ (Func::And | Func::Or), args), _) => {
                ExprKind::Call(func.clone(), args.iter().map(|arg| self.decide_comparisons(arg)).collect())
            }
            (_, Some((operand, true))) => ExprKind::Call(Func::IsNotNull, vec![operand.clone()]),
            (_, Some((_, false))) => ExprKind::Literal(Value::Bool(false)),
            (kind, None) => kind.clone(),
        };
        Expr { kind, ..condition.clone() }
    }

    pub fn excludes_null(&self, expr: &Expr) -> bool {
        self.0.iter().any(|fact| match &fact.kind {
            ExprKind::Call(Func::IsNotNull, args) => args[0] == *expr,
            _ => literal_test(fact).is_some_and(|(operand, ..)| operand == expr),
        })
    }
}

fn constant_of(fact: &Expr, column: usize) -> Option<Expr> {
    let is_column = |expr: &Expr| match &expr.kind {
        // A join key that was widened to its partner's type.
        ExprKind::Call(Func::Cast, args) if scalar::can_assign(&args[0].ty, &expr.ty) => {
            args[0].as_column() == Some(column)
        }
        _ => expr.as_column() == Some(column),
    };
    match (&fact.kind, literal_test(fact)) {
        (ExprKind::Call(Func::IsNull, args), _) if is_column(&args[0]) => {
            Some(Expr::constant(Value::Null, args[0].ty.clone(), fact.span))
        }
        (_, Some((operand, Comparison::Equal, _))) if is_column(operand) => {
            fact.args().iter().find(|arg| arg.as_literal().is_some()).cloned()
        }
        _ => None,
    }
}

/// The operand and outcome of one comparison with a literal, if another of the same operand settles it.
fn outcome<'a>(fact: &Expr, test: &'a Expr) -> Option<(&'a Expr, bool)> {
    use Ordering::*;
    let ((operand, known, bound), (tested, asked, limit)) = (literal_test(fact)?, literal_test(test)?);
    // Where a value can lie, against the fact's literal and against the test's.
    let places: &[(Ordering, Ordering)] = match bound.compare(limit).filter(|_| operand == tested)? {
        Less => &[(Less, Less), (Equal, Less), (Greater, Less), (Greater, Equal), (Greater, Greater)],
        Equal => &[(Less, Less), (Equal, Equal), (Greater, Greater)],
        Greater => &[(Less, Less), (Less, Equal), (Less, Greater), (Equal, Greater), (Greater, Greater)],
    };
    let mut outcomes = places.iter().filter(|(a, _)| known.holds(*a)).map(|(_, b)| asked.holds(*b));
    let first = outcomes.next()?;
    outcomes.all(|other| other == first).then_some((tested, first))
}
