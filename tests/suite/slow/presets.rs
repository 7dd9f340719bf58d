//! Each preset shows what its summary says, and stops showing it once the cause is taken away.

use joinlab_core::SECOND;
use joinlab_scenario::run::{ClusterTotals, Ending, Totals};

use crate::common::in_parallel;
use crate::workloads::Job;

#[test]
fn each_preset_is_small_and_shows_its_story() {
    let names: Vec<_> = joinlab_scenario::presets().iter().map(|preset| preset.name).collect();
    in_parallel(&names, |name| {
        let job = Job::preset(name);
        let t = job.totals();
        let operators: Vec<_> = job.plan.joins().map(|(_, join)| join.operator()).collect();
        let shows = match *name {
            "first-join" => t.events_in < 20 && t.padded > 0,
            "choosing-the-bound" => {
                t.peak_state_rows * 4 < job.rewritten("'5' MINUTE", "'30' MINUTE").totals().peak_state_rows
            }
            "window-cuts-pairs" => t.matched * 8 < job.rewritten("'5' MINUTE", "'1' HOUR").totals().matched * 7,
            "retractions" | "three-streams" => t.retractions * 2 > t.matched,
            "state-never-shrinks" => t.state_rows == t.events_in,
            "not-the-join-you-wrote" => operators == ["Join"; 3] && t.matched > 3000,
            "slow-partition" => t.padding_latency.is_some_and(|latency| latency.p99 > 3 * latency.p50),
            "late-rows" => t.late > 200,
            "side-output" => t.side_output > 10 && t.side_output == t.late,
            "stale-profile" => t.stale > 0 && job.rewritten("'30 s'", "'1 h'").totals().stale > 10 * t.stale,
            "changes-as-a-stream" => t.queries == 0 && t.padded > 0 && t.latency.is_some_and(|l| l.p50 > 5 * SECOND),
            "wrong-clock" => {
                let by_event_time = job.rewritten(
                    "p.proc_time",
                    "p.pay_time BETWEEN o.order_time AND o.order_time + INTERVAL '5' MINUTE; --",
                );
                t.matched + 500 < by_event_time.totals().matched
            }
            "nothing-matches" => t.events_in > 5000 && t.rows_out == 0,
            "backlog-replay" => {
                let on_time = Job::preset(name)
                    .with(&[("tables.orders.backlog.length", 0.0), ("tables.payments.backlog.length", 0.0)]);
                t.matched > on_time.totals().matched + 500
            }
            _ => shows_trouble_on_its_cluster(name, &job, &t),
        };
        assert!(shows && t.events_in <= 60_000, "{name}: {t:?}");
    });
}

fn shows_trouble_on_its_cluster(name: &str, job: &Job, t: &Totals) -> bool {
    let on_cluster = |totals: &Totals| -> ClusterTotals { totals.cluster.clone().expect(name) };
    let edited = |from: &str, to: &str| job.rewritten(from, to).totals();
    let without_burst = || Job::preset(name).with(&[("burst.factor", 1.0)]).totals();
    let c = on_cluster(t);
    let lags_unlike =
        |mended: Totals| c.peak_lag_ms > 20 * SECOND && on_cluster(&mended).peak_lag_ms * 10 < c.peak_lag_ms;
    match name {
        "backpressure" | "slow-database" => lags_unlike(without_burst()),
        "hot-key" => {
            let with_more_subtasks = on_cluster(&edited("'8'", "'16'"));
            lags_unlike(without_burst()) && with_more_subtasks.peak_lag_ms * 2 > c.peak_lag_ms
        }
        "finer-key" => lags_unlike(edited("= p.seller_id", "= p.seller_id AND o.order_id = p.order_id")),
        "overloaded-database" => {
            let shuffled = edited("SELECT", "SELECT /*+ LOOKUP('table'='u', 'shuffle'='true') */");
            c.peak_lag_ms > 20 * SECOND && shuffled.queries * 4 < t.queries * 3
        }
        "database-outage" => {
            let patient = edited("'lookup.max-retries' = '3'", "'lookup.max-retries' = '12'");
            c.restarts > 1 && on_cluster(&patient).restarts == 0
        }
        "retry-on-miss" => t.padded == 0 && edited("'max-attempts'='5'", "'max-attempts'='1'").padded > 0,
        "full-cache" => t.queries < 10 && t.stale > 3 * edited("'5 min'", "'30 s'").stale,
        "idle-partition" => t.late > 200 && edited("'1 min'", "'1 h'").late == 0,
        "watermark-alignment" => t.peak_state_rows * 2 < edited("'30 s'", "'1 h'").peak_state_rows,
        "mini-batch" => t.rows_out * 5 < edited("'true'", "'false'").rows_out,
        "out-of-heap" => {
            let mut run = job.run();
            run.advance(u64::MAX, &mut |_| {});
            let on_disk = edited("SELECT", "SET 'state.backend.type' = 'rocksdb'; SELECT");
            matches!(run.ending(), Some(Ending::Failed(_))) && on_disk.events_in > t.events_in
        }
        "restart-loop" => {
            let incremental = edited("SELECT", "SET 'execution.checkpointing.incremental' = 'true'; SELECT");
            c.restarts > 1 && c.failed_checkpoints == c.restarts && on_cluster(&incremental).restarts == 0
        }
        "crash-and-restore" | "keyed-sink" => {
            let has_key = job.scenario.sql.contains("PRIMARY KEY");
            let is_written_twice = c.rows_repeated > 100 && t.rows_out == t.matched + c.rows_repeated;
            c.restarts == 1 && is_written_twice && has_key == (name == "keyed-sink")
        }
        _ => panic!("say here what {name} shows"),
    }
}
