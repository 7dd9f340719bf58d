//! `+`, `-`, `*`, `/` and `%`, on numbers, times and intervals.

use ethnum::I256;

use super::builtin::Behaviour;
use super::call::{Param, bare_null};
use super::cast::convert_number;
use super::time::add_months;
use super::types::{digits, merge};
use super::{Call, Failure, constant, value_of};
use crate::plan::{Expr, Func};
use crate::sql::Checked;
use joinlab_core::text::wrap;
use joinlab_core::{DAY, DataType, Decimal, Value, msg};

#[derive(Clone, Copy, PartialEq)]
enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

fn is_interval(ty: &DataType) -> bool {
    matches!(ty, DataType::Interval | DataType::MonthInterval)
}

pub fn plan(call: &Call) -> Checked<Option<Expr>> {
    let operator = match (call.name, &call.args[..]) {
        ("+" | "-", [operand]) => return sign(call, operand).map(Some),
        ("+", _) => Operator::Add,
        ("-", _) => Operator::Subtract,
        ("*", _) => Operator::Multiply,
        ("/", _) => Operator::Divide,
        ("%" | "MOD", _) => call.takes(&[Param::Exact; 2], &[]).map(|_| Operator::Remainder)?,
        _ => return Ok(None),
    };
    let mut args = call.takes(&[Param::Any; 2], &[])?.args.clone();
    if let Some(null) = args.iter().find(|arg| arg.ty == DataType::Null) {
        return Err(bare_null(null, &DataType::Int));
    }
    // The time comes before the interval, and the interval before its factor.
    let [first, second] = [0, 1].map(|index| is_interval(&args[index].ty));
    if (operator == Operator::Add && first && !second) || (operator == Operator::Multiply && second) {
        args.swap(0, 1);
    }
    let ty = result_type(operator, &args[0].ty, &args[1].ty).ok_or_else(|| call.mismatch())?;
    Ok(Some(match operator {
        Operator::Add => call.node(Func::Add, args, ty),
        Operator::Subtract => call.node(Func::Subtract, args, ty),
        _ => call.with(call.name, args).builtin(
            ty.clone(),
            Behaviour::Strict,
            Box::new(move |args| multiplicative(operator, &args.values[0], &args.values[1], &ty)),
        ),
    }))
}

fn sign(call: &Call, operand: &Expr) -> Checked<Expr> {
    let ty = operand.ty.clone();
    if !ty.is_numeric() && !is_interval(&ty) {
        return Err(call.mismatch());
    }
    Ok(match value_of(operand) {
        _ if call.name == "+" => operand.clone(),
        Some(value) => constant(negate(value, &ty), ty, call.span),
        None => call.gives(ty.clone(), move |args| negate(&args.values[0], &ty)),
    })
}

pub fn negate(value: &Value, ty: &DataType) -> Value {
    match value {
        Value::Int(int) => Value::Int(wrap(int.wrapping_neg(), ty)),
        Value::Float(float) => Value::Float(-float),
        Value::Double(double) => Value::Double(-double),
        _ => value.as_decimal().map(|decimal| Decimal { unscaled: -decimal.unscaled, ..decimal }).into(),
    }
}

fn result_type(operator: Operator, left: &DataType, right: &DataType) -> Option<DataType> {
    let additive = matches!(operator, Operator::Add | Operator::Subtract);
    if !left.is_numeric() || !right.is_numeric() {
        let shifts = is_interval(right) && (left == right || left.is_timestamp() || *left == DataType::Date);
        let scales = operator == Operator::Multiply && is_interval(left) && right.is_integer();
        return ((additive && shifts) || scales).then(|| left.clone());
    }
    match (digits(left), digits(right)) {
        (Some((_, 0)), Some((_, 0))) if operator == Operator::Remainder => Some(right.clone()),
        (Some(a), Some(b)) if !left.is_integer() || !right.is_integer() => Some(decimal_type(operator, a, b)),
        _ => merge(left, right),
    }
}

/// Flink's `LogicalTypeMerging`. Past 38 digits the whole part is kept and decimals are given up, down to six.
fn decimal_type(operator: Operator, (p1, s1): (u8, u8), (p2, s2): (u8, u8)) -> DataType {
    const MIN_SCALE: u8 = 6;
    let (whole, scale) = match operator {
        Operator::Add | Operator::Subtract => ((p1 - s1).max(p2 - s2) + 1, s1.max(s2)),
        Operator::Multiply => (p1 - s1 + p2 - s2 + 1, s1 + s2),
        Operator::Divide => (p1 - s1 + s2, MIN_SCALE.max(s1 + p2 + 1)),
        Operator::Remainder => ((p1 - s1).min(p2 - s2), s1.max(s2)),
    };
    let kept = scale.min(Decimal::MAX_PRECISION.saturating_sub(whole).max(MIN_SCALE));
    DataType::Decimal((whole + kept).min(Decimal::MAX_PRECISION), kept)
}

/// `+` or `-`, with a result of type `ty`.
#[inline]
pub fn add(left: &Value, right: &Value, subtract: bool, right_type: &DataType, ty: &DataType) -> Value {
    let signed = |amount: &i64| if subtract { amount.wrapping_neg() } else { *amount };
    let months = *right_type == DataType::MonthInterval;
    match (left, right) {
        (Value::Timestamp(millis, nanos), Value::Int(amount)) => Value::Timestamp(
            if months { add_months(*millis, signed(amount)) } else { millis.saturating_add(signed(amount)) },
            *nanos,
        ),
        (Value::Int(int), Value::Int(amount)) => Value::Int(wrap(int.wrapping_add(signed(amount)), ty)),
        (Value::Date(days), Value::Int(amount)) if months => {
            Value::Date((add_months(i64::from(*days) * DAY, signed(amount)) / DAY) as i32)
        }
        (Value::Date(days), Value::Int(amount)) => Value::Date(days.wrapping_add((signed(amount) / DAY) as i32)),
        _ => compute(if subtract { Operator::Subtract } else { Operator::Add }, left, right, ty).into(),
    }
}

fn multiplicative(operator: Operator, left: &Value, right: &Value, ty: &DataType) -> Result<Value, Failure> {
    let exact = !matches!(ty, DataType::Float | DataType::Double);
    if operator != Operator::Multiply && exact && right.as_f64() == Some(0.0) {
        return Err(msg!("scalar-division-by-zero").into());
    }
    let (Value::Int(a), Value::Int(b)) = (left, right) else { return Ok(compute(operator, left, right, ty).into()) };
    let int = match operator {
        Operator::Multiply => a.wrapping_mul(*b),
        Operator::Divide => a.wrapping_div(*b),
        _ => a.wrapping_rem(*b),
    };
    Ok(Value::Int(wrap(int, ty)))
}

/// Any operator on numbers that are not both integers. `None` is NULL.
fn compute(operator: Operator, left: &Value, right: &Value, ty: &DataType) -> Option<Value> {
    if let (Some((precision, scale)), Some(a), Some(b)) = (digits(ty), left.as_decimal(), right.as_decimal()) {
        let (unscaled, from) = compute_exactly(operator, a, b, scale)?;
        return convert_number(&Decimal::fit(unscaled, from.into(), precision, scale)?.into(), ty);
    }
    // Rounding a double's result to a float gives what float arithmetic gives.
    let operand =
        |value: &Value| if *ty == DataType::Float { convert_number(value, ty)?.as_f64() } else { value.as_f64() };
    let (a, b) = (operand(left)?, operand(right)?);
    let result = match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide | Operator::Remainder => a / b,
    };
    convert_number(&super::math::double(result), ty)
}

/// The digits of the result and their scale. A quotient has one digit more than `scale`, to round by.
fn compute_exactly(operator: Operator, a: Decimal, b: Decimal, scale: u8) -> Option<(I256, u8)> {
    let common = a.scale.max(b.scale);
    Some(match operator {
        Operator::Add => (a.widened(common) + b.widened(common), common),
        Operator::Subtract => (a.widened(common) - b.widened(common), common),
        Operator::Multiply => (I256::new(a.unscaled) * I256::new(b.unscaled), a.scale + b.scale),
        Operator::Remainder => (a.widened(common) % b.widened(common), common),
        Operator::Divide => {
            let scale = (scale + 1).max(a.scale);
            let shift = I256::new(10).checked_pow((scale + b.scale - a.scale).into())?;
            (shift.checked_mul(a.unscaled.into())? / I256::new(b.unscaled), scale)
        }
    })
}
