use joinlab_core::{MINUTE, SECOND};

use super::{Job, assert_says};
use crate::common::assert_near;

/// Far more orders than any of these lookups can take, for ten seconds.
fn flood(rate: f64) -> Job {
    let knobs = [("rate", rate), ("duration", 10_000.0), ("burst.factor", 1.0), ("populations.user.size", 50.0)];
    Job::preset("slow-database").with(&knobs)
}

#[test]
fn a_synchronous_subtask_saturates_at_one_over_the_latency() {
    for (latency, subtasks, expected) in [(5.0, 1.0, 200.0), (5.0, 4.0, 200.0), (20.0, 2.0, 50.0)] {
        let played =
            flood(1000.0).tuned(&[("databases.dim_users.latency", latency), ("sql.parallelism", subtasks)]).play();
        let rates = played.rates(0, 9 * SECOND);
        assert_eq!(rates.len(), subtasks as usize);
        // A spell is a quarter of a second, so one row more or less is 4 a second.
        rates.into_iter().for_each(|rate| assert!((rate - expected).abs() <= 4.0, "{rate}"));
        let seconds = (played.player.end() - joinlab_scenario::workload::START) as f64 / 1000.0;
        assert_near(played.totals.rows_out as f64 / seconds / subtasks, expected, 0.05);
        assert_eq!(played.kind(), "database");
    }
    assert_says(
        &Job::preset("slow-database").play().sentence(),
        "waits 5 ms for each query, and so passes 200 rows a second",
    );
}

#[test]
fn an_asynchronous_subtask_saturates_at_capacity_over_latency() {
    for (capacity, latency) in [(10.0, 10.0), (100.0, 50.0), (5.0, 5.0)] {
        let controls =
            [("sql.join1.async", 1.0), ("sql.join1.capacity", capacity), ("databases.dim_users.latency", latency)];
        let played = flood(3000.0).tuned(&controls).play();
        assert_near(played.rates(0, 9 * SECOND)[0], capacity / latency * 1000.0, 0.02);
        assert_says(&played.sentence(), "The lookup capacity is the bottleneck");
    }
}

#[test]
fn two_synchronous_lookups_in_a_chain_add_their_times() {
    let second =
        "ON o.user_id = u.user_id JOIN dim_users FOR SYSTEM_TIME AS OF o.proc_time AS v ON o.user_id = v.user_id";
    let played = flood(300.0).rewritten("ON o.user_id = u.user_id", second).play();
    assert_near(played.rates(0, 9 * SECOND)[0], 100.0, 0.05);
}

#[test]
fn order_costs_throughput_when_latency_varies() {
    let job = |way| {
        flood(2000.0).tuned(&[
            ("sql.join1.async", way),
            ("sql.join1.capacity", 10.0),
            ("databases.dim_users.latency_p99", 50.0),
        ])
    };
    let (ordered, unordered) = (job(1.0).play(), job(2.0).play());
    assert_eq!(ordered.totals.digest, flood(2000.0).tuned(&[]).play().totals.digest);
    assert_ne!(unordered.totals.digest, ordered.totals.digest);
    assert_eq!(unordered.sorted(), ordered.sorted());
    assert!(unordered.cluster.peak_lag_ms * 2 < ordered.cluster.peak_lag_ms);
    // The mean of that log-normal distribution is 8.16 ms.
    let database = unordered.player.head().engine().status().unwrap().lookups[0];
    assert_near(database.spent / database.queries as f64, 8.16, 0.03);
}

#[test]
fn the_database_has_its_own_limits() {
    let job = || flood(2000.0).tuned(&[("sql.join1.async", 1.0)]);
    let capped = job().tuned(&[("databases.dim_users.capacity", 800.0)]).play();
    assert_near(capped.rates(0, 9 * SECOND)[0], 800.0, 0.02);
    assert_says(&capped.sentence(), "dim_users is overloaded");
    assert_near(job().tuned(&[("databases.dim_users.connections", 3.0)]).play().rates(0, 9 * SECOND)[0], 600.0, 0.02);
    let timed_out = job().tuned(&[("databases.dim_users.capacity", 50.0), ("sql.join1.timeout", 1000.0)]).play();
    assert_says(&timed_out.failure(), "a lookup in dim_users timed out after 1 s");
    let refused = flood(10.0).tuned(&[("sql.parallelism", 4.0), ("databases.dim_users.connections", 3.0)]).play();
    assert_says(&refused.failure(), "4 synchronous subtasks");
}

#[test]
fn an_outage_restarts_the_job_unless_the_retries_outlast_it() {
    let job = || Job::preset("database-outage").with(&[("rate", 2.0)]);
    let (failing, patient) = (job().play(), job().tuned(&[("sql.dim_users.max_retries", 12.0)]).play());
    assert!(failing.cluster.restarts >= 2 && failing.cluster.rows_repeated > 0);
    assert_says(&failing.sentence(), "a query to dim_users failed 4 times in a row");
    assert_eq!((patient.cluster.restarts, patient.sorted()), (0, failing.distinct()));
    assert!(patient.cluster.peak_lag_ms > MINUTE);
}

#[test]
fn retries_find_late_rows_but_a_cached_miss_bypasses_them() {
    let job = || Job::preset("retry-on-miss").with(&[("duration", 300_000.0)]);
    let (retried, plain) = (job().play(), job().tuned(&[("sql.join1.retries", 0.0)]).play());
    assert_eq!(retried.totals.padded, 0);
    assert!(plain.totals.padded > 10 && retried.totals.latency.unwrap().p99 > SECOND);

    let retries = |job: Job| job.play().player.head().engine().status().unwrap().lookups[0].retries;
    let absent = || {
        job().with(&[
            ("rate", 0.2),
            ("populations.user.size", 1.0),
            ("populations.user.new_share", 0.0),
            ("tables.dim_users.share", 0.0),
        ])
    };
    let cache = "'users', 'lookup.cache' = 'PARTIAL', 'lookup.partial-cache.max-rows' = '10'";
    assert_eq!((retries(absent()), retries(absent().rewritten("'users'", cache))), (60 * 5, 5));
}

#[test]
fn each_task_manager_has_a_cache_and_a_shuffle_or_second_level_spares_the_database() {
    let job = || {
        Job::preset("overloaded-database")
            .with(&[("duration", 60_000.0), ("populations.user.size", 200.0)])
            .tuned(&[("databases.dim_users.capacity", 0.0)])
    };
    let queries = |controls: &[(&str, f64)]| job().tuned(controls).play().totals.queries as f64;
    // Misses that are in flight together each ask.
    assert_near(queries(&[]), 800.0, 0.03);
    assert_near(queries(&[("task_managers", 1.0)]), 200.0, 0.03);
    assert_near(queries(&[("sql.join1.shuffle", 1.0)]), 200.0, 0.03);
    assert_near(queries(&[("databases.dim_users.second_level_rows", 1000.0)]), 200.0, 0.03);
}

#[test]
fn a_full_cache_is_stale_until_its_next_reload() {
    let job = |interval: i64| {
        Job::preset("full-cache")
            .with(&[("duration", 810_000.0)])
            .tuned(&[("sql.dim_users.full_cache", interval as f64)])
            .play()
    };
    let (rare, often, none) = (job(5 * MINUTE), job(MINUTE), job(0));
    assert_eq!((rare.totals.queries, often.totals.queries), (3, 14));
    assert!(none.totals.stale == 0 && often.totals.stale > 0 && rare.totals.stale > 2 * often.totals.stale);
    assert_eq!(none.totals.queries, none.totals.rows_out);
}
