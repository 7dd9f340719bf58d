//! The weights of an aggregate's slices and map entries. Each is one key among the rows of some stretch of time, so
//! their number follows from how many different keys such a stretch brings.

use super::keys::{SharedKeys, solve};
use super::weights::Seen;
use joinlab_core::{Millis, SECOND};
use joinlab_engine::InputId;
use joinlab_planner::plan::{Aggregate, AggregateWindow, Column, Node, Plan, Window, WindowKind};
use joinlab_scenario::workload::Workload;

/// On average so many sets of keys are live, each of which has collected the rows of so many seconds.
#[derive(Clone, Copy)]
struct Stretch {
    count: f64,
    seconds: f64,
}

/// The keys of one map, or of the groups. `None` if each order brings its own.
type Keys = Option<SharedKeys>;

/// The weight of an entry in the aggregate's maps. `row_weight` is that of an input row.
pub fn map_entry(
    node: &Node,
    aggregate: &Aggregate,
    plan: &Plan,
    workload: &Workload,
    seen: &Seen,
    row_weight: f64,
) -> f64 {
    let held = seen.state_rows[InputId::MAP_VIEWS.index()];
    if held == 0.0 || workload.is_listed() {
        return row_weight;
    }
    let columns = &plan.nodes[node.inputs[0]].columns;
    let keys_of = |arguments: &[usize]| {
        let is_time = |column: &Column| column.ty.is_timestamp();
        if arguments.iter().any(|at| is_time(&columns[*at])) {
            return None;
        }
        SharedKeys::of(columns, &[&aggregate.key, arguments].concat(), plan, workload)
    };
    let maps: Vec<_> = aggregate.map_views().into_iter().map(keys_of).collect();
    let stretches = match aggregate.window {
        Some(over) if node.is_sliced || over.window.kind == WindowKind::Tumble => {
            slices(&over.window, plan, seen.is_peak)
        }
        Some(AggregateWindow { window, .. }) => filling(window.size as f64 / window.step() as f64, window.size),
        None => vec![Stretch { count: 1.0, seconds: seen.rows_in / seen.rate.max(f64::MIN_POSITIVE) }],
    };
    weight(&maps, &stretches, order_rate(&maps, &stretches, held, seen), row_weight)
}

/// The weights of a key's accumulator in a slice, and of its result for a window.
pub fn sliced(window: &Window, keys: SharedKeys, plan: &Plan, seen: &Seen, row_weight: f64) -> [f64; 2] {
    let (keys, slices) = ([Some(keys)], slices(window, plan, seen.is_peak));
    let rate = order_rate(&keys, &slices, seen.state_rows[InputId::FIRST.index()], seen);
    let fired = match window.kind {
        WindowKind::Cumulate { step } => (1..=window.size / step).map(|steps| full(1.0, steps * step)).collect(),
        WindowKind::Tumble | WindowKind::Hop { .. } => vec![full(1.0, window.size)],
    };
    [slices, fired].map(|stretches| weight(&keys, &stretches, rate, row_weight))
}

/// A `TUMBLE` window is one slice.
fn slices(window: &Window, plan: &Plan, is_peak: bool) -> Vec<Stretch> {
    let slice = window.slice_size();
    let mut stretches = if is_peak { vec![full(1.0, slice)] } else { filling(1.0, slice) };
    match window.kind {
        WindowKind::Cumulate { .. } if is_peak => stretches.push(full(1.0, window.size - slice)),
        WindowKind::Cumulate { .. } => stretches.extend(filling(1.0, window.size - slice)),
        WindowKind::Tumble | WindowKind::Hop { .. } => stretches.push(full((window.size / slice - 1) as f64, slice)),
    }
    // The next slices begin to fill while the watermark is on its way.
    let delays = plan.tables.iter().filter_map(|table| table.watermark.as_ref()?.delay);
    let delay = if window.proctime { 0 } else { delays.max().unwrap_or(0).max(0) };
    if is_peak {
        stretches.extend([full((delay / slice) as f64, slice), full(1.0, delay % slice)]);
    } else {
        stretches.push(full(delay as f64 / slice as f64, slice));
    }
    stretches
}

fn full(count: f64, length: Millis) -> Stretch {
    Stretch { count, seconds: length as f64 / SECOND as f64 }
}

/// Stretches that are as likely to be at one age as at any other, up to this length.
fn filling(count: f64, length: Millis) -> Vec<Stretch> {
    const AGES: Millis = 8;
    (0..AGES).map(|age| full(count / AGES as f64, length * (2 * age + 1) / (2 * AGES))).collect()
}

/// The orders a second that explain what the sample holds. It is below the rate of rows if an order has several.
fn order_rate(keys: &[Keys], stretches: &[Stretch], held: f64, seen: &Seen) -> f64 {
    solve(|rate| entries(keys, stretches, rate, in_sample), held, seen.rate)
}

fn weight(keys: &[Keys], stretches: &[Stretch], rate: f64, row_weight: f64) -> f64 {
    let sampled = entries(keys, stretches, rate, in_sample);
    if sampled > 0.0 { entries(keys, stretches, rate * row_weight, in_production) / sampled } else { row_weight }
}

fn entries(keys: &[Keys], stretches: &[Stretch], rate: f64, reached: fn(&SharedKeys, f64) -> f64) -> f64 {
    let mut total = 0.0;
    for Stretch { count, seconds } in stretches {
        let orders = rate * seconds;
        total +=
            count * keys.iter().map(|keys| keys.as_ref().map_or(orders, |keys| reached(keys, orders))).sum::<f64>();
    }
    total
}

fn in_sample(keys: &SharedKeys, orders: f64) -> f64 {
    keys.reached(&keys.sample, orders)
}

fn in_production(keys: &SharedKeys, orders: f64) -> f64 {
    keys.reached(&keys.production, orders)
}
