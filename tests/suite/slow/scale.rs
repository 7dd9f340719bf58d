//! Projections against runs of every order.

use joinlab_analysis::scale::{ENOUGH_ROWS, Projector, Sample};
use joinlab_core::{DAY, HOUR, MINUTE};
use joinlab_protocol::text::english;
use joinlab_scenario::run::{Run, Totals};
use joinlab_scenario::workload::START;
use joinlab_scenario::{Scenario, Volume, preset};
use joinlab_views::Projection;

use crate::common::assert_near;

const TABLES: &str = "
CREATE TABLE orders (order_id BIGINT, user_id BIGINT, t TIMESTAMP(3), now AS PROCTIME(),
  WATERMARK FOR t AS t - INTERVAL '5' SECOND) WITH ('connector' = 'kafka', 'format' = 'json');
CREATE TABLE payments (order_id BIGINT, user_id BIGINT, t TIMESTAMP(3),
  WATERMARK FOR t AS t - INTERVAL '5' SECOND) WITH ('connector' = 'kafka', 'format' = 'json');";
const BY_ORDER: &str = "SELECT o.order_id FROM orders o LEFT JOIN payments p ON o.order_id = p.order_id";
const BOUNDS: &str = "AND p.t BETWEEN o.t AND o.t + INTERVAL '5' MINUTE";

/// `users` are the fields of their population, and `more` goes on after the table of payments.
fn shop(query: &str, rate: f64, duration: &str, users: &str, more: &str) -> Scenario {
    let columns = r#"columns = { order_id = "entity", user_id = { member = "user" }, t = "time" }"#;
    let text = format!(
        "version = 1\nsql = \"\"\"{TABLES}\n{query}\"\"\"\n[workload]\nrate = {rate:?}\nduration = \"{duration}\"\n\
         populations.user = {{ {users} }}\n[workload.tables.orders]\n{columns}\n\
         [workload.tables.payments]\nfollows = \"orders\"\nshare = 0.9\n\
         delay = {{ p50 = \"20 s\", p99 = \"2 min\" }}\n{columns}\n{more}"
    );
    Scenario::from_toml(&text).unwrap_or_else(|error| panic!("{}", english(&error)))
}

fn project(scenario: &Scenario, max_events: u64) -> Projection {
    Projector::new(scenario, max_events)
        .and_then(Projector::finish)
        .unwrap_or_else(|error| panic!("{}", english(&error)))
}

/// A projection from so many times fewer events.
fn project_one_in(scenario: &Scenario, one_in: u64) -> Projection {
    let mut scenario = scenario.clone();
    let plan = scenario.compile().unwrap();
    project(&scenario, scenario.workload.estimated_events(&plan) / one_in + 2)
}

/// What a plain run shows while orders come, with no help from the projection.
struct Full {
    mean_rows: f64,
    mean_bytes: f64,
    output_rate: f64,
    /// Of the last join, at the end of the period.
    subtasks: Vec<u64>,
    totals: Totals,
}

fn run(scenario: &Scenario) -> Full {
    let mut scenario = scenario.clone();
    let mut run = Run::new(scenario.compile().unwrap(), &scenario).unwrap();
    let (length, mut before, mut held, mut area) = (scenario.workload.duration.0, START, [0, 0], [0.0, 0.0]);
    run.advance_to(joinlab_scenario::run::Target::Time(START + length), u64::MAX, &mut |step| {
        area = [0, 1].map(|it| area[it] + held[it] as f64 * (step.moment.at - before) as f64 / length as f64);
        (before, held) = (step.moment.at, [step.engine.state_rows(), step.engine.state_bytes()]);
    });
    let last_join = run.plan().joins().next_back().map(|(node, _)| run.engine().subtask_state_rows(node));
    let subtasks = last_join.iter().flatten().map(|rows| rows.total()).collect();
    let totals = run.totals();
    let output_rate = totals.rows_out as f64 * 1000.0 / length as f64;
    Full { mean_rows: area[0], mean_bytes: area[1], output_rate, subtasks, totals }
}

#[test]
fn ten_thousand_live_rows_project_within_five_percent_of_a_run_ten_times_the_size() {
    let window = |table| format!("(SELECT * FROM TUMBLE(TABLE {table}, DESCRIPTOR(t), INTERVAL '10' MINUTE))");
    let windows = format!(
        "SELECT o.order_id FROM {} o JOIN {} p ON o.order_id = p.order_id \
         AND o.window_start = p.window_start AND o.window_end = p.window_end",
        window("orders"),
        window("payments")
    );
    let regular = format!("SET 'table.exec.state.ttl' = '5 min'; {BY_ORDER}");
    let interval = interval_join().replace("BETWEEN o.t", "BETWEEN o.t - INTERVAL '5' MINUTE");
    for (query, rate, duration) in [(regular, 290.0, "8 min"), (interval, 290.0, "8 min"), (windows, 200.0, "11 min")] {
        let scenario = shop(&query, rate, duration, "", "");
        let (projection, full) = (project_one_in(&scenario, 10), run(&scenario));
        assert_eq!(projection.one_in, 10);
        assert!(projection.live_rows >= ENOUGH_ROWS, "{query}: {}", projection.live_rows);
        assert!(!projection.state_rows.mean.is_interval());
        assert_near(projection.state_rows.mean.value, full.mean_rows, 0.05);
        assert_near(projection.state_bytes.mean.value, full.mean_bytes, 0.05);
        assert_near(projection.state_rows.peak.value, full.totals.peak_state_rows as f64, 0.05);
        assert_near(projection.output_rate, full.output_rate, 0.05);
    }
}

fn interval_join() -> String {
    format!("{BY_ORDER} {BOUNDS}")
}

#[test]
fn a_small_sample_of_a_shorter_time_gives_an_interval_that_holds_the_full_run() {
    let scenario = shop(&interval_join(), 1.0, "6 h", "", "");
    let (projection, full) = (project(&scenario, 1000), run(&scenario));
    assert!(projection.method.iter().any(|sentence| sentence.id == "scale-method-steady"));
    for (estimate, real) in
        [(projection.state_rows.mean, full.mean_rows), (projection.state_rows.peak, full.totals.peak_state_rows as f64)]
    {
        assert!(estimate.low < real && real < estimate.high, "{estimate:?}, real {real}");
    }
    assert_near(projection.state_rows.mean.value, full.mean_rows, 0.1);
    assert_near(projection.output_rate, full.output_rate, 0.05);
}

#[test]
fn a_sample_has_the_late_rows_and_the_stalls_of_the_full_rate() {
    let faults = r#"partitions = 12
disorder = "40 s"
faults = [{ kind = "lag", partition = 3, from = "5 min", length = "5 min", by = "3 min" }]"#;
    let query = format!(
        "SET 'table.exec.source.idle-timeout' = '4 min'; {}",
        interval_join().replace("'5' MINUTE", "'1' MINUTE")
    );
    let mut scenario = shop(&query, 40.0, "20 min", "", faults);
    let full = run(&scenario);
    scenario.workload.one_in = 50;
    let sample = run(&scenario);
    assert_near(sample.mean_rows * 50.0, full.mean_rows, 0.08);
    assert_near(sample.totals.late as f64 * 50.0, full.totals.late as f64, 0.2);

    // Merely slower traffic has slower watermarks, so it holds its rows for longer and few of them are late.
    (scenario.workload.one_in, scenario.workload.rate) = (1, 0.8);
    assert!(run(&scenario).totals.late * 50 < full.totals.late / 2);
}

#[test]
fn a_hot_key_keeps_its_subtask_and_its_pairs_grow_with_the_square() {
    let query = "SET 'parallelism.default' = '4';
        SELECT o.order_id FROM orders o JOIN payments p ON o.user_id = p.user_id
        AND p.t BETWEEN o.t AND o.t + INTERVAL '30' SECOND";
    let scenario = shop(query, 10.0, "20 min", "size = 50000, hot_share = 0.2", "");
    let (projection, full) = (project_one_in(&scenario, 2), run(&scenario));
    assert!(projection.one_in > 1);
    assert_near(projection.output_rate, full.output_rate, 0.15);

    let query = "SET 'parallelism.default' = '4'; SELECT o.order_id FROM orders o JOIN payments p ON o.user_id = p.user_id AND p.order_id < 0";
    let scenario = shop(query, 30.0, "20 min", "size = 50000, hot_share = 0.3", "");
    let (projection, full) = (project_one_in(&scenario, 10), run(&scenario));
    let (join, rows) = (&projection.operators[0], full.subtasks.iter().sum::<u64>() as f64);
    for (share, real) in join.subtasks.iter().zip(&full.subtasks) {
        assert_near(*share, *real as f64 / rows, 0.08);
    }
    assert_eq!((join.hot_keys.len(), &*join.hot_keys[0].key), (1, "1"));
    assert_eq!(join.hot_keys[0].subtask as usize, join.busiest().0);
    assert_near(join.hot_keys[0].share, 0.3, 0.08);
}

#[test]
fn state_with_a_row_for_each_user_does_not_grow_with_the_orders() {
    for users in ["size = 300", "size = 20000, skew = 0.8", "size = 2000000, skew = 1.0"] {
        let scenario = shop("SELECT user_id, COUNT(*) FROM orders GROUP BY user_id", 30.0, "20 min", users, "");
        let (projection, full) = (project_one_in(&scenario, 10), run(&scenario));
        assert_near(projection.state_rows.peak.value, full.totals.peak_state_rows as f64, 0.05);
        assert_near(projection.state_rows.mean.value, full.mean_rows, 0.08);
    }
}

#[test]
fn the_cache_model_agrees_with_a_real_cache_under_all_the_keys() {
    for (rows, ttl) in [(10_000, "30 s"), (500, "1 h"), (1500, "2 min"), (100_000, "1 d")] {
        let query = format!(
            "CREATE TABLE users (user_id BIGINT, level BIGINT, PRIMARY KEY (user_id) NOT ENFORCED) WITH (
               'connector' = 'jdbc', 'lookup.cache' = 'PARTIAL', 'lookup.partial-cache.max-rows' = '{rows}',
               'lookup.partial-cache.expire-after-write' = '{ttl}');
             SELECT o.order_id, u.level FROM orders o JOIN users FOR SYSTEM_TIME AS OF o.now u ON o.user_id = u.user_id"
        );
        let users =
            "[workload.tables.users]\npopulation = \"user\"\nupdate_rate = 5.0\ncolumns.level = { range = [0.0, 1e9] }";
        let scenario = shop(&query, 30.0, "20 min", "size = 8000, skew = 0.9", users);
        let (projection, full) = (project_one_in(&scenario, 20), run(&scenario).totals);
        let (cache, lookups) = (&projection.lookups[0], (full.cache_hits + full.cache_misses) as f64);
        assert!(projection.one_in >= 10);
        assert_near(projection.query_rate, full.queries as f64 / 1200.0, 0.05);
        assert_near(cache.hit_rate, full.cache_hits as f64 / lookups, 0.05);
        assert_near(cache.stale_share, full.stale as f64 / lookups, 0.5);
    }
}

#[test]
fn twenty_million_orders_a_day_hold_a_week_of_rows() {
    let scenario = preset("three-streams").unwrap();
    assert_eq!(scenario.volume, Some(Volume::new(20e6, 14 * DAY)));
    let projection = project(&scenario, 60_000);
    // The first join holds seven days of orders and of the 97% that are paid. The burst is off.
    assert_near(
        projection.operators.iter().find(|it| english(&it.label).contains("payments")).unwrap().rows.peak.value,
        7.0 * 20e6 * 1.97,
        0.05,
    );
    assert_eq!(projection.operators.len(), 3);
}

#[test]
fn any_volume_within_the_limits_fits_the_budget_and_others_are_refused() {
    for name in joinlab_scenario::presets().iter().map(|preset| preset.name) {
        let mut scenario = preset(name).unwrap();
        let plan = scenario.compile().unwrap();
        for (per_day, period) in [(10.0, MINUTE), (8.64e9, HOUR), (5e10, 60 * DAY)] {
            scenario.volume = Some(Volume::new(per_day, period));
            let sample = Sample::new(&scenario, &plan, 5000, 0).unwrap();
            assert!(sample.scenario.workload.estimated_events(&plan) < 150_000, "{name}");
            assert!(Run::new(plan.clone(), &sample.scenario).is_ok(), "{name}");
        }
        for (per_day, period) in [(f64::NAN, DAY), (-1.0, DAY), (1e6, 0), (1e6, 61 * DAY)] {
            scenario.volume = Some(Volume::new(per_day, period));
            assert!(scenario.workload.is_listed() || Sample::new(&scenario, &plan, 5000, 0).is_err(), "{name}");
        }
    }
}
