//! Files with a stray row, a second partner, or too little time to show the tail.

use std::fmt::Write;

use joinlab_core::{HOUR, MINUTE, SECOND};

use super::*;
use crate::common::{assert_near, read_fixture};

const MIDNIGHT: i64 = 1_772_323_200_000;

/// The `--data` values for an order every ten seconds, and the payments that `delays` gives each, until `end`.
fn export(name: &str, orders: i64, end: i64, delays: impl Fn(i64) -> Vec<i64>) -> [String; 2] {
    let [mut placed, mut paid] = ["order_id,user_id,amount,t\n", "pay_id,order_id,t\n"].map(String::from);
    for order in 0..orders {
        let time = order * 10 * SECOND;
        writeln!(placed, "{order},1,5,{}", MIDNIGHT + time).unwrap();
        for (place, delay) in (0..).zip(delays(order)).filter(|(_, delay)| time + delay < end) {
            writeln!(paid, "{},{order},{}", 2 * order + place, MIDNIGHT + time + delay).unwrap();
        }
    }
    [("orders", placed), ("payments", paid)]
        .map(|(table, text)| format!("{table}={}", file(&format!("{name}-{table}.csv"), &text)))
}

#[test]
fn a_stray_row_changes_no_fit_and_gets_a_warning() {
    let orders = read_fixture("figures/stray-row/orders.csv");
    let clean = &orders[..=orders.trim_end().rfind('\n').unwrap()];
    let payments = format!("payments={}", figure("stray-row/payments.csv"));
    let run = |text: &str, flags: &[&str]| {
        let (job, orders) = (figure("stray-row/job.sql"), format!("orders={}", file("stray.csv", text)));
        joinlab(&[&["run", &job, "--data", &orders, "--data", &payments], flags].concat())
    };
    let fitted = run(clean, &["--fit", "--json"]);
    assert!(fitted.out.contains("\"peak_state_rows\":204") && !fitted.error.contains("far from"), "{}", fitted.out);
    let stray = |date: &str| format!("{clean}99999,1,1.00,{date} 00:00:00\n");
    for text in [orders.clone(), stray("1970-01-01"), stray("2099-12-31")] {
        let printed = run(&text, &["--fit", "--json"]);
        assert_eq!(printed.out, fitted.out);
        assert!(printed.error.contains("One row of orders is dated"), "{}", printed.error);
        // Replayed, the losses are still those of an hour and not of years.
        let lost = ["--require", "lost_per_day<=1000"];
        assert!(run(&text, &lost).error.contains("MISSED: lost_per_day is 1,"), "{}", run(&text, &lost).error);
    }
}

#[test]
fn lost_second_payments_move_the_recommendation() {
    let job = script("second", INTERVAL);
    for fit in [&[][..], &["--fit"]] {
        let tuned = |name: &str, has_second: fn(i64) -> bool| {
            let delays = |order| if has_second(order) { vec![MINUTE, HOUR] } else { vec![MINUTE] };
            let [orders, payments] = export(name, 3000, 100 * HOUR, delays);
            tune(&job, &[&["--target", "99", "--data", &orders, "--data", &payments], fit].concat())
        };
        assert_eq!(millis(&tuned("single", |_| false), "join1.upper"), MINUTE);
        let twice = tuned("double", |order| order % 10 == 0);
        assert_near(number(&twice["before"]["match_rate"]), 0.9, 0.02);
        assert_eq!(millis(&twice, "join1.upper"), HOUR);
    }
}

#[test]
fn an_export_too_short_for_the_tail_is_not_called_met() {
    let job = script("short-export", INTERVAL);
    let delays = |order: i64| vec![if order % 5 == 0 { order * 7919 % 300 * MINUTE } else { MINUTE }];
    let verdict = |name: &str, orders: i64| {
        let [orders, payments] = export(name, orders, orders * 10 * SECOND, delays);
        let tuned = tune(&job, &["--target", "90", "--data", &orders, "--data", &payments]);
        (tuned["verdict"].clone(), tuned["summary"].as_str().unwrap().starts_with("The export is too short"))
    };
    assert_eq!(verdict("short", 1500), ("sample_too_small".into(), true));
    assert_eq!(verdict("long", 6000), ("met".into(), false));
}

#[test]
fn the_time_to_a_change_is_fitted() {
    let mut carts = String::from("op,order_id,status,amount,arrival\n");
    for (op, after) in [("+I", 0), ("-D", 3 * HOUR)] {
        for order in 0..100 {
            writeln!(carts, "{op},{order},new,5,{}", MIDNIGHT + order * MINUTE + after).unwrap();
        }
    }
    let job = script("fitted-changes", "SELECT c.status FROM carts c JOIN payments p ON c.order_id = p.order_id;");
    let link = joinlab(&["link", &job, "--data", &format!("carts={}", file("carts.csv", &carts))]).out;
    let mut scenario = joinlab_scenario::Scenario::from_link(&link).unwrap();
    let plan = scenario.compile().unwrap();
    assert_eq!(scenario.workload.tables["carts"].change_after.0, 3 * HOUR);
    assert!(scenario.workload.guessed_changes(&plan).is_empty());
}
