//! Flink's aggregate functions, each able to take a row back.

use std::cmp::Ordering;

use ethnum::I256;

use super::data_views::{Arrivals, Extreme, Seen, TtlClock};
use crate::state::Held;
use joinlab_core::{DataType, Decimal, Row, RowKind, Value};
use joinlab_planner::plan::{Aggregate, AggregateCall, AggregateFunction};

/// The accumulators of one key, and what they come to.
#[derive(Clone)]
pub struct Group {
    /// The key and the calls' values. It has the origins and the id of the last row that the group took in.
    pub result: Row,
    /// Additions less retractions.
    pub size: i64,
    accumulators: Vec<Accumulator>,
}

#[derive(Clone)]
struct Accumulator {
    /// How many values it holds.
    count: i64,
    state: State,
    seen: Option<Box<Seen>>,
}

#[derive(Clone)]
enum State {
    Count,
    /// The unscaled sum and its scale.
    Exact(I256, u8),
    Approximate(f64),
    /// The answer so far, of a function that is never asked to retract.
    Best(Value),
    Extreme(Box<Extreme>),
    Arrivals(Box<Arrivals>),
}

impl Group {
    /// The group of `row`, before it has taken that row in.
    pub fn new(aggregate: &Aggregate, row: &Row) -> Self {
        Self { result: row.clone(), size: 0, accumulators: aggregate.calls.iter().map(Accumulator::new).collect() }
    }

    pub fn accumulate(&mut self, aggregate: &Aggregate, row: &Row, ttl: TtlClock) {
        let sign = if row.kind.adds() { 1 } else { -1 };
        self.size += sign;
        for (accumulator, call) in self.accumulators.iter_mut().zip(&aggregate.calls) {
            let passes = call.filter.is_none_or(|filter| row[filter] == Value::Bool(true));
            if passes && call.args.iter().all(|arg| !row[*arg].is_null()) {
                accumulator.accumulate(
                    call,
                    if call.args.is_empty() { Value::Null } else { row.key(&call.args) },
                    sign,
                    ttl,
                );
            }
        }
        let key = aggregate.key.iter().map(|column| row[*column].clone());
        let values = self.accumulators.iter().zip(&aggregate.calls).map(|(accumulator, call)| accumulator.value(call));
        self.result = Row::derive(RowKind::Insert, key.chain(values), [Some(row), None]);
        self.result.entry = row.entry;
    }
}

impl Held for Group {
    fn rows(&self) -> &[Row] {
        self.result.rows()
    }
}

impl Accumulator {
    fn new(call: &AggregateCall) -> Self {
        use AggregateFunction::*;
        let state = match call.function {
            Count => State::Count,
            Sum | Avg if matches!(call.ty, DataType::Float | DataType::Double) => State::Approximate(0.0),
            Sum | Avg => State::Exact(I256::ZERO, 0),
            _ if !call.retracts => State::Best(Value::Null),
            Min | Max => State::Extreme(Box::default()),
            FirstValue | LastValue => State::Arrivals(Box::default()),
        };
        Self { count: 0, state, seen: call.distinct.then(Box::default) }
    }

    fn accumulate(&mut self, call: &AggregateCall, value: Value, sign: i64, ttl: TtlClock) {
        if self.seen.as_mut().is_some_and(|seen| !seen.accumulate(&value, sign, call.retracts, ttl)) {
            return;
        }
        self.count += sign;
        match &mut self.state {
            State::Count => {}
            State::Exact(sum, scale) => {
                let Some(decimal) = value.as_decimal() else { return };
                *sum += I256::new(decimal.unscaled) * i128::from(sign);
                *scale = decimal.scale;
            }
            State::Approximate(sum) => {
                *sum += value.as_f64().unwrap_or(0.0) * sign as f64;
                if call.function == AggregateFunction::Sum && call.ty == DataType::Float {
                    *sum = f64::from(*sum as f32);
                }
            }
            State::Best(best) => {
                let wins = match call.function {
                    AggregateFunction::Min => value.compare(best) == Some(Ordering::Less),
                    AggregateFunction::Max => value.compare(best) == Some(Ordering::Greater),
                    function => function == AggregateFunction::LastValue,
                };
                if sign > 0 && (wins || best.is_null()) {
                    *best = value;
                }
            }
            State::Extreme(extreme) => {
                let better = if call.function == AggregateFunction::Min { Ordering::Less } else { Ordering::Greater };
                extreme.accumulate(value, sign, better, ttl);
            }
            State::Arrivals(values) => {
                values.accumulate(value, sign, call.function == AggregateFunction::FirstValue, ttl)
            }
        }
    }

    fn value(&self, call: &AggregateCall) -> Value {
        let divisor = if call.function == AggregateFunction::Avg { self.count } else { 1 };
        match (&self.state, &call.ty) {
            (State::Count, _) => Value::Int(self.count),
            (State::Exact(..) | State::Approximate(_), _) if self.count == 0 => Value::Null,
            (State::Exact(sum, from), &DataType::Decimal(precision, scale)) => {
                // One digit more than the result has, to round on.
                let digits = u32::from(scale.saturating_sub(*from)) + 1;
                let quotient = *sum * I256::new(10).pow(digits) / i128::from(divisor);
                Decimal::fit(quotient, u32::from(*from) + digits, precision, scale).into()
            }
            (State::Exact(sum, _), ty) => Value::Int(wrap(sum.as_i64().wrapping_div(divisor), ty)),
            (State::Approximate(sum), DataType::Float) => Value::Float((sum / divisor as f64) as f32),
            (State::Approximate(sum), _) => Value::Double(sum / divisor as f64),
            (State::Best(best), _) => best.clone(),
            (State::Extreme(extreme), _) => extreme.best.clone(),
            (State::Arrivals(values), _) => values.best.clone(),
        }
    }
}

/// Integer sums overflow silently, in the width of their type.
fn wrap(int: i64, ty: &DataType) -> i64 {
    match ty {
        DataType::TinyInt => (int as i8).into(),
        DataType::SmallInt => (int as i16).into(),
        DataType::Int => (int as i32).into(),
        _ => int,
    }
}
