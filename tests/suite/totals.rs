//! A run's late rows and padding, against counts made from its events and its output.

use joinlab_core::{MINUTE, SECOND};
use joinlab_scenario::Scenario;

use crate::common::{assert_near, read_fixture};
use crate::workloads::Job;

#[test]
fn a_late_row_counts_once_however_many_windows_and_operators_it_misses() {
    let hop = "TABLE(HOP(TABLE orders, DESCRIPTOR(order_time), INTERVAL '10' SECOND, INTERVAL '1' MINUTE))";
    let count = format!("SELECT window_end, COUNT(*) FROM {hop} GROUP BY window_start, window_end");
    let queries = [
        count.clone(),
        format!("{count} UNION ALL {}", count.replace("COUNT(*)", "MAX(order_id)")),
        "SELECT COUNT(*) FROM orders GROUP BY HOP(order_time, INTERVAL '10' SECOND, INTERVAL '1' MINUTE)".into(),
        format!(
            "SELECT a.order_id FROM (SELECT * FROM {hop}) a JOIN (SELECT * FROM {hop}) b
            ON a.order_id = b.order_id AND a.window_start = b.window_start AND a.window_end = b.window_end"
        ),
    ];
    for query in queries {
        let job = Job::figure("cumulate-state").with(&[("tables.orders.disorder", 90_000.0)]).asking(&query);
        // A row is late if the watermark has closed its earliest window.
        let (mut watermark, mut late) = (i64::MIN, 0);
        for event in job.events("orders") {
            let time = event.row[3].as_time().unwrap().0;
            let last_instant = time - time % (10 * SECOND) + 10 * SECOND - 1;
            late += u64::from(last_instant <= watermark);
            watermark = watermark.max(time - 5 * SECOND);
        }
        assert!(late > 300, "{late}");
        assert_eq!(job.totals().late, late, "{query}");
    }
}

#[test]
fn the_padding_of_a_self_join_is_padding() {
    let totals = Job::new(Scenario::from_sql(read_fixture("figures/self-join-padding.sql"))).totals();
    assert!(totals.matched > 0 && totals.padded > 0);
    assert_eq!(totals.latency.unwrap().p50, 0);
    assert_near(totals.padding_latency.unwrap().p50 as f64, (5 * MINUTE) as f64, 0.5);
}
