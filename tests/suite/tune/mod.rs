//! What Tune recommends is safe to ship, and rests on no guess.

mod files;
mod guesses;
mod page;
mod promises;
mod settings;
mod ttls;

use std::path::Path;

use serde_json::Value;

use crate::common::{command, fixtures};

const TABLES: &str = "
CREATE TABLE orders (order_id BIGINT, user_id BIGINT, amount INT, t TIMESTAMP(3), p AS PROCTIME(),
  WATERMARK FOR t AS t - INTERVAL '2' SECOND) WITH ('connector' = 'kafka', 'format' = 'json');
CREATE TABLE payments (pay_id BIGINT, order_id BIGINT, t TIMESTAMP(3), WATERMARK FOR t AS t - INTERVAL '2' SECOND)
  WITH ('connector' = 'kafka', 'format' = 'json');
CREATE TABLE ships (ship_id BIGINT, order_id BIGINT, t TIMESTAMP(3), WATERMARK FOR t AS t - INTERVAL '2' SECOND)
  WITH ('connector' = 'kafka', 'format' = 'json');
CREATE TABLE carts (order_id BIGINT, status STRING, amount INT, PRIMARY KEY (order_id) NOT ENFORCED)
  WITH ('connector' = 'kafka', 'format' = 'debezium-json');
CREATE TABLE users (user_id BIGINT, city STRING, PRIMARY KEY (user_id) NOT ENFORCED)
  WITH ('connector' = 'kafka', 'format' = 'debezium-json');
";
const INTERVAL: &str = "SELECT o.order_id, p.pay_id FROM orders o LEFT JOIN payments p
  ON o.order_id = p.order_id AND p.t BETWEEN o.t AND o.t + INTERVAL '5' MINUTE;";
const REGULAR: &str = "SELECT o.order_id, p.pay_id FROM orders o JOIN payments p ON o.order_id = p.order_id;";
const DELAY: &str = "payments=p50=40s,p99=10min,p100=30min";

/// What a command printed, and whether it succeeded.
struct Printed {
    out: String,
    error: String,
    is_ok: bool,
}

fn joinlab(args: &[&str]) -> Printed {
    let output = command().args(args).output().unwrap();
    let [out, error] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Printed { out, error, is_ok: output.status.success() }
}

fn json(args: &[&str]) -> Value {
    let printed = joinlab(&[args, &["--json"]].concat());
    assert!(printed.is_ok, "{}", printed.error);
    serde_json::from_str(&printed.out).unwrap()
}

/// A quick `joinlab tune`.
fn tune(input: &str, flags: &[&str]) -> Value {
    json(&[&["tune", input, "--events", "5000"], flags].concat())
}

fn figure(path: &str) -> String {
    fixtures("figures").join(path).to_str().unwrap().into()
}

fn file(name: &str, text: &str) -> String {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("tune-{name}"));
    std::fs::write(&path, text).unwrap();
    path.to_str().unwrap().into()
}

fn script(name: &str, query: &str) -> String {
    file(&format!("{name}.sql"), &format!("{TABLES}{query}"))
}

fn scenario_text(query: &str, rest: &str) -> String {
    format!("version = 1\nsql = '''{TABLES}{query}\n'''\n{rest}")
}

/// The value that a recommendation gives a setting. `None` if it leaves it alone.
fn change<'a>(tuned: &'a Value, id: &str) -> Option<&'a Value> {
    tuned["changes"].as_array().unwrap().iter().find(|change| change["setting"] == id).map(|change| &change["to"])
}

#[track_caller]
fn millis(tuned: &Value, id: &str) -> i64 {
    change(tuned, id).and_then(Value::as_i64).unwrap_or_else(|| panic!("{id} is not among {}", tuned["changes"]))
}

#[track_caller]
fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

#[track_caller]
fn assert_note(tuned: &Value, words: &str) {
    assert!(tuned["notes"].to_string().contains(words), "{words} is not in {}", tuned["notes"]);
}
