//! The fix of a join that has only one bound.

use joinlab_views::proof::Verdict;

use super::Job;

#[test]
fn the_other_bound_keeps_the_matches() {
    let job = Job::harm("other-bound-fix");
    let fixed = job.fixed("regular-join").unwrap();
    assert!(fixed.scenario.sql.contains("INTERVAL '3' HOUR AND p.pay_time >= o.order_time;"), "{}", fixed.scenario.sql);
    assert!(fixed.advice_ids().is_empty());
    // One order in 200 comes after the watermark has cleared its payment, which no interval join waits for.
    assert_eq!([job.run().totals.matched, fixed.run().totals.matched], [3600, 3585]);
    let proof = job.prove(&fixed);
    assert_eq!((proof.verdict, proof.trials[0].rows.lost), (Verdict::LosesRows, 15));
}

#[test]
fn a_range_closes_at_the_bare_column_unless_that_cuts_partners_off() {
    let mut job = Job::harm("other-bound-fix");
    job.scenario.workload.tables.get_mut("orders").unwrap().late_share = 0.0;
    for (written, added) in [
        ("o.order_time + INTERVAL '3' HOUR > p.pay_time", "o.order_time <= p.pay_time"),
        ("p.pay_time - INTERVAL '3' HOUR <= o.order_time", "p.pay_time >= o.order_time"),
        ("o.order_time >= TIMESTAMPADD(HOUR, -3, p.pay_time)", "o.order_time <= p.pay_time"),
        ("pay_time <= INTERVAL '3' HOUR + order_time", "pay_time >= order_time"),
        ("p.pay_time > o.order_time", "p.pay_time <= o.order_time + INTERVAL '1' HOUR"),
        ("p.pay_time >= o.order_time - INTERVAL '3' HOUR", "p.pay_time <= o.order_time + INTERVAL '1' HOUR"),
        ("order_time <= pay_time + INTERVAL '3' HOUR", "order_time >= pay_time - INTERVAL '1' HOUR"),
        ("p.pay_time >= o.order_time + INTERVAL '2' MINUTE", "p.pay_time <= o.order_time + INTERVAL '62' MINUTE"),
    ] {
        let job = job.with_sql(&job.scenario.sql.replace("p.pay_time <= o.order_time + INTERVAL '3' HOUR", written));
        let fixed = job.fixed("regular-join").expect(written);
        assert!(fixed.scenario.sql.contains(&format!("{written} AND {added};")), "{}", fixed.scenario.sql);
        assert_eq!(fixed.plan.joins().next().unwrap().1.operator(), "IntervalJoin");
        assert_eq!(fixed.run().totals.matched, job.run().totals.matched, "{written}");
    }
}
