//! Flink's aggregate functions, each able to take a row back.

use std::cmp::Ordering;

use ethnum::I256;

use super::data_views::{Arrivals, EntryChange, Extreme, Seen, TtlClock};
use crate::binary_row::map_key_bytes;
use crate::context::Context;
use crate::element::InputId;
use crate::report::{Removal, Until};
use crate::state::{Held, MapSize};
use joinlab_core::{DataType, Decimal, ProcTime, Row, RowKind, Value};
use joinlab_planner::plan::{Aggregate, AggregateCall, AggregateFunction};

/// The accumulators of one key, and what they come to.
#[derive(Clone)]
pub struct Group {
    /// The key and the calls' values. It has the origins and the id of the last row that the group took in.
    pub result: Row,
    /// Additions less retractions.
    pub size: i64,
    pub maps: MapSize,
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
        let accumulators = aggregate.calls.iter().map(Accumulator::new).collect();
        Self { result: row.clone(), size: 0, maps: MapSize::default(), accumulators }
    }

    /// `on_write` is told of each map entry that is written: the position of its call, and its value.
    pub fn accumulate(
        &mut self,
        aggregate: &Aggregate,
        row: &Row,
        ttl: TtlClock,
        mut on_write: impl FnMut(usize, &Value),
    ) {
        let sign = if row.kind.adds() { 1 } else { -1 };
        self.size += sign;
        for (at, call) in aggregate.calls.iter().enumerate() {
            let passes = call.filter.is_none_or(|filter| row[filter] == Value::Bool(true));
            if passes && call.args.iter().all(|arg| !row[*arg].is_null()) {
                let value = if call.args.is_empty() { Value::Null } else { row.key(&call.args) };
                if self.take_in(aggregate, at, &value, sign, ttl) {
                    on_write(at, &value);
                }
            }
        }
        let key = aggregate.key.iter().map(|column| row[*column].clone());
        self.result = self.result_after(aggregate, key, row);
    }

    /// Returns whether the call wrote an entry of a map.
    #[inline]
    fn take_in(&mut self, aggregate: &Aggregate, at: usize, value: &Value, sign: i64, ttl: TtlClock) -> bool {
        let call = &aggregate.calls[at];
        let mut has_written = false;
        if let Some(seen) = &mut self.accumulators[at].seen {
            let (change, counts) = seen.accumulate(value, sign, call.retracts, ttl);
            if matches!(change, EntryChange::Added | EntryChange::Removed) {
                self.count_distinct_entry(aggregate, at, value, change);
            }
            has_written = change.is_write();
            if !counts {
                return has_written;
            }
        }
        let change = self.accumulators[at].accumulate(call, value, sign, ttl);
        self.count_entry(value, change);
        has_written || change.is_write()
    }

    /// Adds the accumulators of a group that has taken only inserts. Call [`update_result`](Self::update_result) next.
    pub fn merge(&mut self, aggregate: &Aggregate, other: &Self) {
        self.size += other.size;
        for (at, theirs) in other.accumulators.iter().enumerate() {
            match &theirs.seen {
                Some(seen) => {
                    for value in seen.values() {
                        self.take_in(aggregate, at, value, 1, TtlClock::NO_TTL);
                    }
                }
                None => self.accumulators[at].merge(&aggregate.calls[at], theirs),
            }
        }
    }

    /// `latest` is the result of the merged group that took in the last row.
    pub fn update_result(&mut self, aggregate: &Aggregate, latest: &Row) {
        self.result = self.result_after(aggregate, latest[..aggregate.key.len()].iter().cloned(), latest);
    }

    #[inline]
    fn result_after(&self, aggregate: &Aggregate, key: impl Iterator<Item = Value>, row: &Row) -> Row {
        let values = self.accumulators.iter().zip(&aggregate.calls).map(|(accumulator, call)| accumulator.value(call));
        let mut result = Row::derive(RowKind::Insert, key.chain(values), [Some(row), None]);
        result.entry = row.entry;
        result
    }

    /// Removes the value from the maps of one call, if its TTL has ended there.
    pub fn expire_entry(&mut self, aggregate: &Aggregate, at: usize, value: &Value, now: ProcTime) {
        if self.accumulators[at].seen.as_mut().is_some_and(|seen| seen.expire(value, now)) {
            self.count_distinct_entry(aggregate, at, value, EntryChange::Removed);
        }
        if let State::Extreme(extreme) = &mut self.accumulators[at].state
            && extreme.expire(value, now)
        {
            self.count_entry(value, EntryChange::Removed);
        }
    }

    /// In Flink, `DISTINCT` calls with the same arguments share one map, so a value takes one entry for them all.
    fn count_distinct_entry(&mut self, aggregate: &Aggregate, at: usize, value: &Value, change: EntryChange) {
        let has_it_too = |other: usize| {
            other != at
                && aggregate.calls[other].args == aggregate.calls[at].args
                && self.accumulators[other].seen.as_ref().is_some_and(|seen| seen.contains(value))
        };
        if !(0..aggregate.calls.len()).any(has_it_too) {
            self.count_entry(value, change);
        }
    }

    #[inline]
    fn count_entry(&mut self, value: &Value, change: EntryChange) {
        match change {
            EntryChange::Added => {
                self.maps.entries += 1;
                self.maps.key_bytes += map_key_bytes(value);
            }
            EntryChange::Removed => {
                self.maps.entries -= 1;
                self.maps.key_bytes -= map_key_bytes(value);
            }
            EntryChange::Untouched | EntryChange::Rewritten => {}
        }
    }
}

/// The group of a window or a slice.
impl Group {
    /// Takes a row in, and counts the state that this adds. `is_new` says that the group is not yet in state.
    #[inline]
    pub fn add_to_window(
        &mut self,
        aggregate: &Aggregate,
        row: &Row,
        is_new: bool,
        until: Until,
        context: &mut Context,
    ) {
        if !is_new {
            context.removed(InputId::FIRST, &self.result, Removal::Replaced);
        }
        let maps = self.maps;
        self.accumulate(aggregate, row, TtlClock::NO_TTL, |_, _| {});
        context.stored(InputId::FIRST, &self.result, until);
        context.resize_maps(&self.result, maps, self.maps);
    }

    /// Counts the group and its maps as gone from state.
    pub fn evict(&self, context: &mut Context) {
        context.removed(InputId::FIRST, &self.result, Removal::Evicted);
        context.resize_maps(&self.result, self.maps, MapSize::default());
    }

    /// The result, followed by the window's columns.
    pub fn output(&self, edges: &[Value]) -> Row {
        Row::derive(RowKind::Insert, self.result.iter().chain(edges).cloned(), [Some(&self.result), None])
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

    /// Returns what it did to the map of a `MIN` or a `MAX`.
    fn accumulate(&mut self, call: &AggregateCall, value: &Value, sign: i64, ttl: TtlClock) -> EntryChange {
        self.count += sign;
        match &mut self.state {
            State::Count => {}
            State::Exact(sum, scale) => {
                if let Some(decimal) = value.as_decimal() {
                    *sum += I256::new(decimal.unscaled) * i128::from(sign);
                    *scale = decimal.scale;
                }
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
                    *best = value.clone();
                }
            }
            State::Extreme(extreme) => {
                let better = if call.function == AggregateFunction::Min { Ordering::Less } else { Ordering::Greater };
                return extreme.accumulate(value.clone(), sign, better, ttl);
            }
            State::Arrivals(values) => {
                values.accumulate(value.clone(), sign, call.function == AggregateFunction::FirstValue, ttl)
            }
        }
        EntryChange::Untouched
    }

    fn merge(&mut self, call: &AggregateCall, other: &Self) {
        if other.count == 0 {
            return;
        }
        let count = self.count + other.count;
        match (&mut self.state, &other.state) {
            (State::Count, _) => {}
            (State::Exact(sum, scale), State::Exact(their_sum, their_scale)) => {
                *sum += *their_sum;
                *scale = *their_scale;
            }
            (_, State::Best(best)) => {
                self.accumulate(call, best, 1, TtlClock::NO_TTL);
            }
            _ => unreachable!("the planner shares slices only between calls that can merge, over inserts"),
        }
        self.count = count;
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
