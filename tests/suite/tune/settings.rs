//! Which settings move: pins, a goal for one join, the side of zero, and the present values.

use joinlab_core::{HOUR, MINUTE};

use super::*;

const CHAIN: &str = "SELECT o.order_id FROM orders o
  JOIN payments p ON o.order_id = p.order_id AND p.t BETWEEN o.t AND o.t + INTERVAL '1' MINUTE
  JOIN ships s ON o.order_id = s.order_id AND s.t BETWEEN o.t AND o.t + INTERVAL '1' MINUTE;";
const DELAYS: [&str; 4] = ["--delay", DELAY, "--delay", "ships=p50=40s,p99=10min,p100=30min"];

#[test]
fn each_join_can_have_its_own_goal() {
    let job = script("own-goals", CHAIN);
    let both = tune(&job, &[&["--target", "join1=80", "--target", "join2=99"], &DELAYS[..]].concat());
    assert_eq!(both["verdict"], "met");
    assert!((0.8..0.9).contains(&number(&both["joins"][0]["match_rate"])), "{}", both["joins"]);
    assert!(number(&both["joins"][1]["match_rate"]) >= 0.99 && millis(&both, "join2.upper") >= 10 * MINUTE);
    let one = tune(&job, &[&["--target", "join2=99"], &DELAYS[..]].concat());
    assert!(change(&one, "join1.upper").is_none() && change(&one, "join2.upper").is_some());
    for (targets, words) in
        [(["join3=99", "99"], "no join3"), (["98", "99"], "two goals"), (["p=99", "99"], "join2=99.9")]
    {
        let flags = ["tune", &job, "--events", "500", "--target", targets[0], "--target", targets[1]];
        let printed = joinlab(&[&flags, &DELAYS[..]].concat());
        assert!(printed.error.contains(words), "{}", printed.error);
    }
}

#[test]
fn a_pinned_setting_stays() {
    let pinned = tune(&script("pinned", CHAIN), &[&["--target", "99", "--pin", "join1.upper"], &DELAYS[..]].concat());
    assert!(change(&pinned, "join1.upper").is_none());
    assert_eq!(pinned["verdict"], "impossible");
    assert_note(&pinned, "pinned");

    // It has the job's TTL, which moves.
    let query = "SET 'table.exec.state.ttl' = '9 d'; SELECT o.order_id FROM orders o
      JOIN payments p ON o.order_id = p.order_id JOIN ships s ON o.order_id = s.order_id;";
    let job = script("pinned-ttl", query);
    let tuned = tune(&job, &[&["--target", "99", "--pin", "join1.right-ttl"], &DELAYS[..]].concat());
    assert!(millis(&tuned, "state-ttl") < 4 * HOUR && change(&tuned, "join1.right-ttl").is_none());
    assert!(tuned["sql"].as_str().unwrap().contains("'p' = '9 d'"), "{}", tuned["sql"]);
    let unknown =
        joinlab(&[&["tune", &job, "--events", "500", "--target", "99", "--pin", "ttl"], &DELAYS[..]].concat());
    assert!(unknown.error.contains("join1.left-ttl"), "{}", unknown.error);
}

#[test]
fn a_goal_for_correct_leaves_bounds_alone_and_waits_for_late_rows() {
    let rest = "[workload.tables.payments]\ndelay = { p50 = \"4 min\", p100 = \"20 min\" }\nlate_share = 0.2\nlate_by = \"10 min\"";
    let tuned = tune(&file("late.toml", &scenario_text(INTERVAL, rest)), &["--correct", "99.5"]);
    assert!(number(&tuned["before"]["correct"]) < 0.95 && number(&tuned["correct"]) >= 0.995, "{tuned}");
    assert!(change(&tuned, "join1.upper").is_none() && millis(&tuned, "payments.watermark") > MINUTE);
}

fn with_files(command: &str, folder: &str, tables: [&str; 2], flags: &[&str]) -> Value {
    let [first, second] = tables.map(|table| format!("{table}={}", figure(&format!("{folder}/{table}.csv"))));
    json(&[&[command, &figure(&format!("{folder}/job.sql")), "--data", &first, "--data", &second], flags].concat())
}

#[test]
fn a_bound_that_looks_back_is_not_made_to_look_ahead() {
    let tuned = with_files("tune", "tune-bound-looks-ahead", ["trips", "tides"], &["--target", "99"]);
    assert_eq!((millis(&tuned, "join1.lower"), change(&tuned, "join1.upper")), (-HOUR, None));
    assert_eq!(number(&tuned["match_rate"]), 1.0);
}

#[test]
fn a_bound_crosses_zero_only_if_it_must_and_then_says_so() {
    let rest = "[workload.tables.payments]\ndelay = { p50 = \"1 min\", p100 = \"5 min\" }\nclock_skew = \"-6 s\"";
    let job = file("skew.toml", &scenario_text(INTERVAL, rest));
    // One payment in twenty seems to come before its order.
    assert!(change(&tune(&job, &["--target", "90"]), "join1.lower").is_none());
    let crossed = tune(&job, &["--target", "99"]);
    assert!((-6000..=-4000).contains(&millis(&crossed, "join1.lower")), "{}", crossed["changes"]);
    assert_note(&crossed, "moves from 0");
}

#[test]
fn a_cache_that_meets_its_goal_stays() {
    let tuned = with_files("tune", "tune-cache-worse", ["scans", "bins"], &["--max-queries", "0.0005"]);
    assert_eq!((&tuned["verdict"], tuned["changes"].to_string().as_str()), (&"met".into(), "[]"));
    let fitted = with_files("tune", "tune-fit-400-days", ["scans", "bins"], &["--fit", "--max-queries", "0.0005"]);
    assert_eq!(fitted["verdict"], "met");

    let beyond = with_files("tune", "tune-cache-worse", ["scans", "bins"], &["--max-queries", "0.00001"]);
    assert_eq!(beyond["verdict"], "impossible");
    assert!(number(&beyond["queries_per_second"]) <= number(&beyond["before"]["queries_per_second"]));
}

#[test]
fn a_cache_that_just_meets_its_goal_stays_too() {
    let text = crate::common::read_fixture("presets/stale-profile.toml").replace("'30 s'", "'150 s'");
    let job = file("stale.toml", &text);
    let tuned = json(&["tune", &job, "--events", "60000", "--max-queries", "2.15"]);
    assert!(number(&tuned["before"]["queries_per_second"]) > 0.97 * 2.1, "{}", tuned["before"]);
    assert_eq!((&tuned["verdict"], tuned["changes"].to_string().as_str()), (&"met".into(), "[]"), "{tuned}");
    assert_note(&tune(&job, &["--max-queries", "1.6"]), "less correct");
}

#[test]
fn a_key_that_repeats_in_the_file_is_not_taken_for_the_rows_own_id() {
    let run = |folder| with_files("run", folder, ["scans", "bins"], &["--fit"]);
    let (called_id, called_bin_id) = (run("fit-ignored-when-key-is-id"), run("tune-fit-400-days"));
    // The files have 200 scans of 30 bins.
    assert!((215.0..245.0).contains(&number(&called_id["events_in"])), "{called_id}");
    assert_eq!(called_id["queries"], called_bin_id["queries"]);
    assert!((28.0..35.0).contains(&number(&called_id["queries"])), "{called_id}");
}
