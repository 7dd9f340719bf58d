//! What inference made up is known as such, and decides nothing.

use joinlab_scenario::Scenario;
use joinlab_scenario::workload::import::percentiles;

use super::*;

#[test]
fn a_field_is_a_guess_until_it_is_stated_even_in_a_file_or_a_link() {
    let mut scenario = Scenario::from_sql(format!("{TABLES}{INTERVAL}"));
    let plan = scenario.compile().unwrap();
    let guessed = |scenario: &Scenario, id: &str| scenario.workload.guessed(&plan).iter().any(|it| it == id);
    let linked = Scenario::from_link(&scenario.to_link().unwrap()).unwrap();
    let saved = Scenario::from_toml(&scenario.to_toml()).unwrap();
    for id in ["rate", "tables.payments.delay", "tables.orders.late_share"] {
        assert!([&scenario, &linked, &saved].iter().all(|it| guessed(it, id)), "{id}");
    }
    scenario.workload.set(&plan, "rate", 7.0).unwrap();
    assert!(!guessed(&scenario, "rate") && guessed(&scenario, "duration"));
    let edited = Scenario::from_toml(&saved.to_toml().replacen("p100 = \"25 min\"", "p100 = \"2 h\"", 1)).unwrap();
    assert!(!guessed(&edited, "tables.payments.delay") && guessed(&edited, "tables.payments.share"));

    let same = percentiles("p50=75s,p90=5min,p99=15min,p100=25min").unwrap();
    assert_eq!(scenario.workload.tables["payments"].delay, same);
    scenario.workload.set_delay("payments", same).unwrap();
    assert!(!guessed(&scenario, "tables.payments.delay"));
    assert_eq!(scenario.workload.tables["orders"].late_share, 0.0);
}

#[test]
fn run_lists_its_guesses_and_has_none_for_given_rows() {
    let guessed = |args: &[&str]| json(&[&["run"], args].concat())["guessed"].to_string();
    let job = figure("stray-row/job.sql");
    assert!(guessed(&[&job]).contains("tables.payments.delay"));
    let stated = guessed(&[&job, "--delay", DELAY]);
    assert!(!stated.contains("delay") && stated.contains("rate"), "{stated}");
    assert_eq!(guessed(&["first-join"]), "[]");
    let [orders, payments] =
        ["orders", "payments"].map(|it| format!("{it}={}", figure(&format!("stray-row/{it}.csv"))));
    assert_eq!(guessed(&[&job, "--data", &orders, "--data", &payments]), "[]");
    assert_eq!(guessed(&[&job, "--data", &orders, "--data", &payments, "--fit"]), "[]");
    assert!(guessed(&[&job, "--data", &payments]).contains("tables.payments.delay"), "it places the orders");
}

#[test]
fn a_guessed_delay_is_refused_where_it_would_decide() {
    let (interval, regular) = (script("guessed-interval", INTERVAL), script("guessed-regular", REGULAR));
    let expiring = script("guessed-ttl", &format!("SET 'table.exec.state.ttl' = '1 h'; {REGULAR}"));
    let timed = script("guessed-condition", &REGULAR.replace(';', " AND TIMESTAMPDIFF(MINUTE, o.t, p.t) < 5;"));
    for (args, is_refused) in [
        (["tune", &interval, "--target", "99"], true),
        (["tune", &interval, "--sweep", "join1.upper"], true),
        (["tune", &regular, "--correct", "99"], true),
        (["run", &interval, "--require", "match_rate>=50%"], true),
        (["run", &interval, "--require", "padding_latency_p99<=1d"], true),
        (["run", &expiring, "--require", "correct>=50%"], true),
        (["run", &timed, "--require", "match_rate>=50%"], true),
        (["run", &interval, "--require", "peak_state_bytes<=1GB"], false),
        (["run", &regular, "--require", "match_rate>=100%"], false),
    ] {
        let printed = joinlab(&args);
        assert_eq!(!printed.is_ok, is_refused, "{args:?}: {}", printed.error);
        assert_eq!(printed.error.contains("--delay 'payments="), is_refused, "{args:?}: {}", printed.error);
    }
}

#[test]
fn tuning_a_bare_script_settles_and_its_rerun_passes() {
    let first = tune(&figure("bare-sql-tune-loop.sql"), &["--target", "99", "--delay", DELAY]);
    assert_eq!(first["verdict"], "met");
    assert!((600_000..=1_200_000).contains(&millis(&first, "join1.upper")), "{}", first["changes"]);
    let tuned = file("loop.sql", first["sql"].as_str().unwrap());
    let rerun = joinlab(&["run", &tuned, "--delay", DELAY, "--require", "match_rate>=99%"]);
    assert!(rerun.is_ok, "{}", rerun.error);
    let second = tune(&tuned, &["--target", "99", "--delay", DELAY]);
    let again = change(&second, "join1.upper").map_or(millis(&first, "join1.upper") as f64, number);
    crate::common::assert_near(again, millis(&first, "join1.upper") as f64, 0.2);
}
