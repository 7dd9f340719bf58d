//! The native baselines of `./dev bench`. Each prints its times in seconds, as one JSON object.

use std::hint::black_box;
use std::time::Instant;
use std::{env, fs};

use joinlab_analysis::tune::{Size, Study, Tuner};
use joinlab_core::{Event, Map, SECOND, Value};
use joinlab_scenario::Scenario;
use joinlab_scenario::run::Run;
use joinlab_scenario::workload::case::Case;
use serde_json::json;
use smallvec::SmallVec;

const POINTS: i64 = 50;
const SLICE: u64 = 1000;

/// As in the command line.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let args: Vec<_> = env::args().skip(1).collect();
    let times = match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["hash-join", case, ..] => hash_join(case),
        ["sweep", scenario, ..] => sweep(scenario),
        _ => return eprintln!("./dev bench runs this, with `hash-join CASE` or `sweep SCENARIO`"),
    };
    println!("{times}");
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (black_box(work()), start.elapsed().as_secs_f64())
}

#[derive(Clone)]
struct Order {
    id: i64,
    user: i64,
    city: Value,
    cents: i64,
}

#[derive(Clone, Copy)]
struct Payment {
    id: i64,
    order: i64,
    cents: i64,
}

enum Typed {
    Order(Order),
    Payment(Payment),
}

impl From<&Event> for Typed {
    fn from(event: &Event) -> Self {
        match event.row[..] {
            [Value::Int(id), Value::Int(user), ref city, Value::Decimal(cents, _), _] => {
                Self::Order(Order { id, user, city: city.clone(), cents })
            }
            [Value::Int(id), Value::Int(order), Value::Decimal(cents, _), _] => {
                Self::Payment(Payment { id, order, cents })
            }
            _ => panic!("the case is not the regular one of ./dev bench"),
        }
    }
}

/// The regular case's `LEFT JOIN`, written by hand for its two row types. It emits the same changelog, with the same
/// hash function, and keeps no lineage, counters or watermarks.
fn hash_join(case: &str) -> serde_json::Value {
    let read = |name| fs::read_to_string(format!("{case}/{name}")).unwrap();
    let plan = Scenario::from_sql(read("job.sql")).compile().unwrap();
    let events: Vec<_> = Case::parse(&read("events.jsonl"), &plan).unwrap().events.iter().map(Typed::from).collect();
    let count = events.len();
    type Sides = (SmallVec<[Order; 1]>, SmallVec<[Payment; 1]>);
    let (mut state, mut rows_out) = (Map::<i64, Sides>::default(), 0);
    let mut emit = |adds: bool, order: &Order, payment: Option<&Payment>| {
        black_box((adds, order.id, order.user, order.city.clone(), order.cents, payment.map(|it| (it.id, it.cents))));
        rows_out += 1;
    };
    let ((), seconds) = timed(|| {
        for event in events {
            match event {
                Typed::Order(order) => {
                    let (orders, payments) = state.entry(order.id).or_default();
                    if payments.is_empty() {
                        emit(true, &order, None);
                    }
                    payments.iter().for_each(|payment| emit(true, &order, Some(payment)));
                    orders.push(order);
                }
                Typed::Payment(payment) => {
                    let (orders, payments) = state.entry(payment.order).or_default();
                    for order in &*orders {
                        if payments.is_empty() {
                            emit(false, order, None);
                        }
                        emit(true, order, Some(&payment));
                    }
                    payments.push(payment);
                }
            }
        }
    });
    json!({ "events": count, "rows_out": rows_out, "seconds": seconds })
}

/// A bare run, then a sweep of the upper bound over the same rows: until every estimate is there, and each exact point.
fn sweep(path: &str) -> serde_json::Value {
    let mut scenario = Scenario::from_toml(&fs::read_to_string(path).unwrap()).unwrap();
    let plan = scenario.compile().unwrap();
    let bare = || timed(|| Run::new(plan.clone(), &scenario).unwrap().advance(u64::MAX, &mut |_| {})).1;
    let run = (0..5).map(|_| bare()).fold(f64::MAX, f64::min);
    let (mut tuner, estimate) = timed(|| {
        let mut tuner = Tuner::new(Study::new(&scenario, &plan, Size::AsWritten).unwrap());
        tuner.sweep_over("join1.upper", (1..=POINTS).map(|point| point * 12 * SECOND + 1).collect());
        while tuner.findings().sweep.is_none() {
            assert!(!tuner.advance(SLICE), "{:?}", tuner.findings().problem);
        }
        tuner
    });
    let ((), exact) = timed(|| while !tuner.advance(SLICE) {});
    let points = &tuner.findings().sweep.as_ref().unwrap().points;
    assert_eq!(points.iter().filter(|point| matches!(point.exact, Some(Ok(_)))).count(), POINTS as usize);
    json!({ "run": run, "estimate": estimate, "point": exact / POINTS as f64 })
}
