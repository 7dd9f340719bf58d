//! `GROUP BY`: collect each group's rows, then compute each call over them.

use std::cmp::Ordering;

use ethnum::I256;

use super::Batch;
use joinlab_core::text::wrap;
use joinlab_core::{DataType, Decimal, OrderedMap, Row, RowKind, Set, Value};
use joinlab_planner::plan::{Aggregate, AggregateCall, AggregateFunction};

impl Batch<'_> {
    pub(super) fn aggregate(&self, aggregate: &Aggregate, rows: Vec<Row>) -> Vec<Row> {
        let mut groups: OrderedMap<(Value, i64), Vec<Row>> = OrderedMap::default();
        for row in self.in_order_of_arrival(rows) {
            let ends = match &aggregate.window {
                None => vec![0],
                Some(over) if over.attached => self.time(&row, over.column, false).into_iter().collect(),
                Some(over) => self.window_ends(&over.window, over.column, &row),
            };
            for end in ends {
                groups.entry((row.key(&aggregate.key), end)).or_default().push(row.clone());
            }
        }
        let result = |((_, end), rows): ((Value, i64), Vec<Row>)| {
            let key = aggregate.key.iter().map(|column| rows[0][*column].clone());
            let calls = aggregate.calls.iter().map(|call| compute(call, &rows));
            let edges = aggregate.window.iter().flat_map(|over| over.window.columns(end, &self.plan.config.zone));
            Row::derive(RowKind::Insert, key.chain(calls).chain(edges), [rows.last(), None])
        };
        groups.into_iter().map(result).collect()
    }
}

fn compute(call: &AggregateCall, rows: &[Row]) -> Value {
    let mut seen = Set::default();
    let values: Vec<Value> = rows
        .iter()
        .filter(|row| call.filter.is_none_or(|column| row[column] == Value::Bool(true)))
        .filter(|row| call.args.iter().all(|column| !row[*column].is_null()))
        .map(|row| row.key(&call.args))
        .filter(|value| !call.distinct || seen.insert(value.clone()))
        .collect();
    let order = |a: &&Value, b: &&Value| a.compare(b).unwrap_or(Ordering::Equal);
    match call.function {
        AggregateFunction::Count => Value::Int(values.len() as i64),
        _ if values.is_empty() => Value::Null,
        AggregateFunction::Sum => sum_over(&values, 1, &call.ty),
        AggregateFunction::Avg => sum_over(&values, values.len() as i128, &call.ty),
        AggregateFunction::Min => values.iter().min_by(order).cloned().into(),
        AggregateFunction::Max => values.iter().max_by(order).cloned().into(),
        AggregateFunction::FirstValue => values.first().cloned().into(),
        AggregateFunction::LastValue => values.last().cloned().into(),
    }
}

/// The sum of the values, divided.
fn sum_over(values: &[Value], divisor: i128, ty: &DataType) -> Value {
    let approximate = || values.iter().filter_map(Value::as_f64).sum::<f64>() / divisor as f64;
    let decimals = || values.iter().filter_map(Value::as_decimal);
    let exact = || decimals().map(|decimal| I256::new(decimal.unscaled)).sum::<I256>();
    match *ty {
        DataType::Float => Value::Float(approximate() as f32),
        DataType::Double => Value::Double(approximate()),
        DataType::Decimal(precision, scale) => {
            let spare_digits = u32::from(scale) + 1;
            let from = decimals().next().map_or(0, |decimal| u32::from(decimal.scale)) + spare_digits;
            Decimal::fit(exact() * I256::new(10).pow(spare_digits) / divisor, from, precision, scale).into()
        }
        _ => Value::Int(wrap((exact() / divisor).as_i64(), ty)),
    }
}
