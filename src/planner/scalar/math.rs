//! Functions of numbers.

use std::f64::consts::{E, PI};

use ethnum::I256;

use super::arithmetic::negate;
use super::builtin::Behaviour;
use super::call::Param::{Int, Number};
use super::cast::convert_number;
use super::stand_in::draw;
use super::{Call, constant, value_of};
use crate::plan::Expr;
use crate::sql::{Checked, Diagnostic};
use joinlab_core::{DataType, Decimal, Value, msg, text};

/// A double with one NaN, whose bits would otherwise differ between processors.
pub fn double(number: f64) -> Value {
    Value::Double(if number.is_nan() { f64::NAN } else { number })
}

pub fn plan(call: &Call) -> Checked<Option<Expr>> {
    if let Some(function) = of_one_double(call.name).filter(|_| call.name != "LOG" || call.args.len() != 2) {
        return Ok(Some(call.takes(&[Number], &[])?.gives(DataType::Double, move |a| double(function(a.double(0))))));
    }
    let of_two = |function: fn(f64, f64) -> f64| -> Checked<Expr> {
        Ok(call.takes(&[Number; 2], &[])?.gives(DataType::Double, move |a| double(function(a.double(0), a.double(1)))))
    };
    Ok(Some(match call.name {
        "PI" | "E" => {
            constant(double(if call.name == "E" { E } else { PI }), DataType::Double, call.takes(&[], &[])?.span)
        }
        "POWER" => of_two(libm::pow)?,
        "ATAN2" => of_two(libm::atan2)?,
        "LOG" => of_two(|base, number| libm::log(number) / libm::log(base))?,
        "ABS" => {
            let ty = call.takes(&[Number], &[])?.ty(0);
            call.gives(ty.clone(), move |a| {
                if a.double(0).is_sign_negative() { negate(&a.values[0], &ty) } else { a.values[0].clone() }
            })
        }
        "SIGN" => {
            let ty = call.takes(&[Number], &[])?.ty(0);
            let sign = |number: f64| if number == 0.0 { number } else { number.signum() };
            call.gives(ty.clone(), move |a| convert_number(&double(sign(a.double(0))), &ty))
        }
        "FLOOR" | "CEIL" | "CEILING" => floor_or_ceil(call.takes(&[Number], &[])?),
        "ROUND" | "TRUNCATE" => round(call.takes(&[Number], &[Int])?)?,
        "BIN" => call.takes(&[Int], &[])?.gives(DataType::STRING, |a| format!("{:b}", a.int(0))),
        "RAND" | "RAND_INTEGER" | "UUID" => random(call)?,
        _ => return Ok(None),
    }))
}

fn of_one_double(name: &str) -> Option<fn(f64) -> f64> {
    Some(match name {
        "SQRT" => libm::sqrt,
        "EXP" => libm::exp,
        "LN" | "LOG" => libm::log,
        "LOG10" => libm::log10,
        "LOG2" => |number| libm::log(number) / libm::log(2.0),
        "SIN" => libm::sin,
        "COS" => libm::cos,
        "TAN" => libm::tan,
        "COT" => |angle| 1.0 / libm::tan(angle),
        "ASIN" => libm::asin,
        "ACOS" => libm::acos,
        "ATAN" => libm::atan,
        "SINH" => libm::sinh,
        "COSH" => libm::cosh,
        "TANH" => libm::tanh,
        "RADIANS" => f64::to_radians,
        "DEGREES" => f64::to_degrees,
        _ => return None,
    })
}

fn floor_or_ceil(call: &Call) -> Expr {
    let down = call.name == "FLOOR";
    let ty =
        if let DataType::Decimal(precision, _) = call.ty(0) { DataType::Decimal(precision, 0) } else { call.ty(0) };
    call.gives(ty.clone(), move |args| {
        let whole = match args.values[0].as_decimal() {
            Some(Decimal { unscaled, scale }) => {
                let (sign, unit) = (if down { 1 } else { -1 }, 10i128.pow(scale.into()));
                Decimal { unscaled: sign * (sign * unscaled).div_euclid(unit), scale: 0 }.into()
            }
            None => double(if down { args.double(0).floor() } else { args.double(0).ceil() }),
        };
        convert_number(&whole, &ty)
    })
}

/// Flink rounds every kind of number through its decimal digits, and half away from zero.
fn round(call: &Call) -> Checked<Expr> {
    let half_up = call.name == "ROUND";
    let places = call.args.get(1).map_or(Some(0), |places| value_of(places)?.as_int());
    let ty = match (call.ty(0), places) {
        (DataType::Decimal(precision, scale), Some(places)) if places < scale.into() => {
            let places = places.max(0) as u8;
            DataType::Decimal((1 + precision - scale + places).min(Decimal::MAX_PRECISION), places)
        }
        // Flink then gives values whose scale is not that of their type.
        (DataType::Decimal(..), None) => return Err(Diagnostic::unsupported(call.span, msg!("scalar-varying-places"))),
        (ty, _) => ty,
    };
    Ok(call.may_give(ty.clone(), move |args| {
        let (value, places) = (&args.values[0], args.int(1).clamp(-400, 400));
        let (unscaled, scale) = match value.as_decimal() {
            Some(exact) => (exact.unscaled.into(), exact.scale.into()),
            None => text::decimal_digits(&text::plain(value)?)?,
        };
        let Ok(dropped @ 1..) = u32::try_from(i64::from(scale) - places) else { return Some(value.clone()) };
        let kept = I256::new(10).checked_pow(dropped).map_or(I256::ZERO, |unit| {
            (unscaled + if half_up { unit / 2 * unscaled.signum() } else { I256::ZERO }) / unit
        });
        let wide = if ty.is_integer() { &DataType::Decimal(Decimal::MAX_PRECISION, 0) } else { &ty };
        convert_number(&text::parse(&format!("{kept}e{}", -places), wide, args.scope.zone)?, &ty)
    }))
}

/// Random functions draw from the row and the clock, so that a run can be repeated.
fn random(call: &Call) -> Checked<Expr> {
    let salt = call.scalars.random_calls.replace(call.scalars.random_calls.get() + 1);
    let (ty, shape): (_, fn(u64, i64) -> Value) = match call.name {
        "RAND" => (call.takes(&[], &[Int]).map(|_| DataType::Double)?, |bits, _| double(share(bits))),
        "UUID" => (call.takes(&[], &[]).map(|_| DataType::Char(36))?, |bits, _| {
            let hex = format!("{bits:016x}{:016x}", draw(bits, []));
            format!("{}-{}-4{}-8{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..]).into()
        }),
        _ => {
            (call.takes(&[Int], &[Int]).map(|_| DataType::Int)?, |bits, end| ((share(bits) * end as f64) as i64).into())
        }
    };
    let kernel = move |args: super::builtin::Args| {
        let (scope, now) = (args.scope, Value::Int(args.scope.now.0));
        let bits = draw(salt, scope.left.iter().chain(scope.right).chain([&now]));
        Ok(shape(bits, args.values.last().and_then(Value::as_int).unwrap_or(0)))
    };
    Ok(call.builtin(ty, Behaviour::Volatile, Box::new(kernel)))
}

/// Random bits as a number from 0 up to 1.
pub fn share(bits: u64) -> f64 {
    (bits >> 11) as f64 / (1u64 << 53) as f64
}
