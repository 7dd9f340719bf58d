use joinlab_core::{MINUTE, SECOND};

use super::{Job, assert_says};
use crate::common::assert_near;

#[test]
fn a_hot_key_is_helped_by_salting_and_not_by_more_subtasks() {
    let job = || {
        Job::preset("hot-key").with(&[("duration", 900_000.0), ("burst.from", 120_000.0), ("burst.length", 120_000.0)])
    };
    let (hot, wide) = (job().play(), job().tuned(&[("sql.parallelism", 32.0)]).play());
    assert_says(&hot.sentence(), "A hot key is the bottleneck: key 1 has 30");
    assert!(hot.cluster.peak_lag_ms > MINUTE && wide.cluster.peak_lag_ms > hot.cluster.peak_lag_ms / 2);
    // The source is held up by the one full queue, and the other subtasks starve.
    assert!(hot.spell(4 * MINUTE).shares(0).iter().all(|source| source.backpressured > 0.9));
    for remedy in [("joins.join1.salts", 8.0), ("joins.join1.broadcast", 1.0)] {
        let spread = job().tuned(&[remedy]).play();
        assert!(spread.spell(4 * MINUTE).last.cluster.as_ref().unwrap().lag() < SECOND);
        assert_eq!(spread.sorted(), hot.sorted());
        assert_eq!(spread.totals.peak_state_rows, hot.totals.peak_state_rows + 7 * 200);
    }
}

#[test]
fn a_finer_key_spreads_the_work() {
    let job = || Job::preset("finer-key").with(&[("duration", 300_000.0)]);
    let finer = job().tuned(&[("sql.join1.key", 1.0)]);
    assert_says(&finer.scenario.sql, "AND o.order_id = p.order_id;");
    assert_eq!((job().play().kind(), finer.play().kind()), ("hot-key", "healthy"));
}

#[test]
fn a_slow_subtask_backs_up_to_the_source_and_the_watermark() {
    let job = || Job::preset("backpressure").with(&[("duration", 900_000.0), ("burst.from", 120_000.0)]);
    let (slow, heap) = (job().play(), job().tuned(&[("sql.backend", 0.0), ("heap_gb", 100.0)]).play());
    assert_eq!((slow.kind(), heap.kind()), ("saturated", "healthy"));
    let (sample, join) = (slow.spell(7 * MINUTE).last, job().plan.joins().next().unwrap().0);
    let (status, queue) = (sample.cluster.as_ref().unwrap(), 50_000 / 2500);
    assert!(status.lag() > MINUTE && sample.moment.at.0 - sample.nodes[join].watermark.0 > status.lag());
    assert!(status.chains.iter().flat_map(|chain| &chain.subtasks).all(|load| load.queued <= 2 * queue));
    assert_eq!(slow.sorted(), job().instant().play().sorted());
}

#[test]
fn a_subtask_passes_its_service_rate() {
    let job = Job::preset("slow-database").with(&[("duration", 10_000.0)]);
    let played = job.tuned(&[("databases.dim_users.latency", 0.0), ("scale", 100.0), ("write_rate", 8000.0)]).play();
    // Reading takes 0.2 ms and writing 12.5.
    assert_near(
        played.totals.rows_out as f64 / (played.player.end() - joinlab_scenario::workload::START) as f64,
        1.0 / 12.7,
        0.02,
    );
}

#[test]
fn expired_state_keeps_its_bytes_until_it_is_reclaimed() {
    let job = || Job::preset("out-of-heap").with(&[("rate", 0.5)]).tuned(&[("scale", 12_000.0)]);
    assert_says(&job().play().failure(), "outgrew its heap of 4");
    let (prompt, on_disk) = (job().tuned(&[("reclaim", 0.0)]).play(), job().tuned(&[("sql.backend", 1.0)]).play());
    assert_eq!((prompt.failure(), on_disk.failure()), (String::new(), String::new()));
    // Twice the rows, at a third of the bytes for each.
    assert_near(on_disk.cluster.peak_memory_bytes, prompt.cluster.peak_memory_bytes * 2.0 / 3.0, 0.05);
}

#[test]
fn a_mini_batch_folds_changes_and_delays_them() {
    let job = || Job::preset("mini-batch").with(&[("duration", 180_000.0)]);
    let (batched, plain) = (job().play(), job().tuned(&[("sql.mini_batch", 0.0)]).play());
    assert!(batched.totals.rows_out * 2 < plain.totals.rows_out);
    assert!(batched.totals.latency.unwrap().p50 > 200 && plain.totals.latency.unwrap().p99 == 0);
    let last = |played: &super::Played| {
        let rows = played.output.iter().map(|row| (format!("{:?}", row[0]), format!("{:?}", &row[1..])));
        rows.collect::<std::collections::BTreeMap<_, _>>()
    };
    assert_eq!(last(&batched), last(&plain));
}

#[test]
fn a_cluster_that_would_take_years_is_stopped() {
    let job = Job::preset("idle-partition").with(&[("rate", 0.2)]).rewritten("'1 min'", "'1 ms'");
    let played = job.tuned(&[("scale", 1e7), ("write_rate", 1.0), ("heap_gb", 1e5)]).play();
    assert_says(&played.failure(), "more than ten years");
}
