//! A dimension never gets a TTL, and a TTL of 0 stays.

use joinlab_analysis::compare::rewrite;
use joinlab_analysis::tune::{Size, Study, Tuner};
use joinlab_analysis::verdict::Investigation;
use joinlab_analysis::{Dimensions, Recorder, Story};
use joinlab_core::{HOUR, Moment};
use joinlab_planner::edit::{settings, ttl};
use joinlab_planner::sql::apply;
use joinlab_scenario::run::Run;
use joinlab_scenario::workload::import::percentiles;
use joinlab_views::Rewrite;
use joinlab_views::proof::Verdict;
use joinlab_views::tuning::{Goal, Metric, Requirements};

use super::Job;

const JOB_TTL: &str = "SET 'table.exec.state.ttl' = '1 h';";
const LATEST_MOVE: &str = "CREATE VIEW v AS SELECT user_id, city FROM
    (SELECT *, ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY p DESC) AS n FROM moves) WHERE n = 1;";
const CASCADE: &str = "SELECT u.city, p.pay_id FROM orders o JOIN users u ON o.user_id = u.user_id
    JOIN payments p ON o.order_id = p.order_id";

/// For each piece of state, from the sources to the sink, `T` if it has a TTL and `-` if it has none.
fn ttls(job: &Job) -> String {
    ttl::states(&job.plan).iter().map(|state| if state.ttl.is_some() { 'T' } else { '-' }).collect()
}

fn orders_with(dimension: &str) -> String {
    format!("SELECT o.order_id, u.city FROM orders o JOIN {dimension} u ON o.user_id = u.user_id")
}

#[test]
fn the_ttl_fix_keeps_every_row_of_a_join_with_a_dimension() {
    let job = Job::harm("ttl-fix-on-dimension");
    let fixed = job.fixed("unbounded-state").unwrap();
    let (before, after) = (job.run(), fixed.run());
    assert_eq!([before.totals.rows_out, after.totals.rows_out], [6912, 6912]);
    assert!(after.totals.peak_state_rows < before.totals.peak_state_rows / 3);
    assert!(fixed.advice_ids().is_empty());
    assert_eq!(job.prove(&fixed).verdict, Verdict::Safe);
}

#[test]
fn a_ttl_of_zero_is_respected() {
    let job = Job::harm("ttl-fix-overrides-zero");
    assert!(job.advice_ids().is_empty());
    assert_eq!(job.run().totals.rows_out, 6912);

    let streams = "o.order_id FROM orders o JOIN payments p ON o.order_id = p.order_id";
    assert!(Job::of(&format!("SELECT /*+ STATE_TTL('o' = '0', 'p' = '0') */ {streams}")).advice_ids().is_empty());
    assert!(
        Job::of("SELECT /*+ STATE_TTL('o' = '0') */ user_id, COUNT(*) FROM orders o GROUP BY user_id")
            .advice()
            .is_empty()
    );
    let one_side = Job::of(&format!("SELECT /*+ STATE_TTL('o' = '0') */ {streams}"));
    assert_eq!(ttls(&one_side.fixed("unbounded-state").unwrap()), "-T");
    let job_wide =
        Job::of(&format!("SET 'table.exec.state.ttl' = '0'; SELECT {streams}")).fixed("unbounded-state").unwrap();
    assert_eq!((ttls(&job_wide).as_str(), job_wide.plan.config.state_ttl), ("TT", None));
}

#[test]
fn no_fix_gives_a_dimension_a_ttl_however_it_is_hidden() {
    let per_user = "(SELECT user_id, MAX(city) AS city FROM moves GROUP BY user_id)";
    let two_dimensions = "(SELECT a.user_id, b.city FROM users a JOIN profiles b ON a.user_id = b.user_id)";
    for (query, expected) in [
        (orders_with("users"), "T-"),
        (orders_with("levels"), "T-"),
        (orders_with("profiles"), "-T-"),
        (orders_with(per_user), "-T-"),
        (orders_with(two_dimensions), "---T-"),
        (format!("{LATEST_MOVE} {}", orders_with("v")), "-T-"),
        (format!("CREATE VIEW v AS SELECT * FROM users WHERE city <> 'x'; {}", orders_with("v")), "T-"),
        ("SELECT o.order_id, u.city FROM users u JOIN orders o ON o.user_id = u.user_id".into(), "-T"),
        (CASCADE.into(), "T-TT"),
        ("SELECT city, COUNT(*) FROM users GROUP BY city".into(), "-"),
        // No hint names these inputs, and the job's TTL would reach the dimension.
        (CASCADE.replace("users", "profiles"), "-T---"),
        ("SELECT order_id FROM orders WHERE user_id IN (SELECT user_id FROM users)".into(), "--"),
    ] {
        let mut job = Job::of(&query);
        while let Some(fixed) = job.fixed("unbounded-state") {
            job = fixed;
        }
        assert_eq!(ttls(&job), expected, "{}", job.scenario.sql);
        assert!(!job.advice_ids().contains(&"dimension-expires"), "{query}");
    }
}

#[test]
fn a_dimension_that_expires_is_warned_of_and_spared() {
    let temporal = orders_with("users FOR SYSTEM_TIME AS OF o.t");
    for (query, expected) in [(orders_with("users"), "T-"), (orders_with("profiles"), "-T-"), (temporal, "-")] {
        let job = Job::of(&format!("{JOB_TTL} {query}"));
        assert_eq!(job.advice_ids(), ["dimension-expires"], "{query}");
        let fixed = job.fixed("dimension-expires").unwrap();
        assert_eq!((ttls(&fixed).as_str(), fixed.advice_ids()), (expected, vec![]), "{query}");
    }
}

#[test]
fn mending_the_spelling_of_the_jobs_ttl_spares_the_dimension() {
    let job = Job::of(&format!("SET 'state.ttl' = '1 h'; {}", orders_with("users")));
    let fixed = job.fixed("unknown-option").unwrap();
    assert_eq!((ttls(&fixed).as_str(), fixed.plan.config.state_ttl), ("T-", Some(HOUR)));
}

#[test]
fn the_story_of_an_order_whose_user_expired_takes_the_ttl_off() {
    let job = Job::harm("ttl-fix-on-dimension");
    let job = job.with_sql(&format!("SET 'table.exec.state.ttl' = '1 d'; {}", job.scenario.sql));
    assert_eq!(job.run().totals.rows_out, 1728);
    let recorder = Recorder::new(Run::new(job.plan.clone(), &job.scenario).unwrap(), None).finish();
    let view = recorder.ledger().at(Moment::END);
    let story = Story::of(&Investigation::new(view, recorder.run().engine(), None), view.rows().len() as u32 - 1, None)
        .unwrap();
    let fix = story.remedy.unwrap().fix(&job.plan, &job.scenario.sql, &job.scenario.workload).unwrap();
    let fixed = job.with_sql(&apply(&job.scenario.sql, &fix.edits));
    assert_eq!((ttls(&fixed).as_str(), fixed.run().totals.rows_out), ("T-", 6912));
}

#[test]
fn a_rewrite_of_a_lookup_keeps_the_jobs_ttl_off_the_dimension() {
    let job = Job::of(&format!("{JOB_TTL} {}", orders_with("levels FOR SYSTEM_TIME AS OF o.p")));
    for (kind, expected) in [(Rewrite::RegularDimension, "T-"), (Rewrite::Temporal, "-")] {
        assert_eq!(ttls(&job.with_sql(&rewrite(&job.scenario, &job.plan, kind).unwrap().unwrap())), expected);
    }
}

#[test]
fn a_join_with_a_dimension_is_not_rewritten_with_bounds() {
    let behind_view = format!("CREATE VIEW v AS SELECT * FROM users; {}", orders_with("v"));
    for query in [&behind_view, "SELECT o.order_id FROM users u JOIN orders o ON o.user_id = u.user_id"] {
        let job = Job::of(query);
        for kind in [Rewrite::Interval, Rewrite::Window] {
            assert_eq!(rewrite(&job.scenario, &job.plan, kind), None, "{query}");
        }
    }
}

#[test]
fn a_variant_of_the_jobs_ttl_pins_the_dimension_or_is_not_offered() {
    let guards = |dimension: &str, id: &str| {
        let job = Job::of(&orders_with(dimension));
        let all = settings::list(&job.plan, &job.scenario.sql);
        let setting = all.iter().find(|setting| setting.id == id).unwrap();
        Dimensions::of(&job.plan, &job.scenario.workload).guards_of(setting, &all).map(|ids| ids.join(" "))
    };
    assert_eq!(guards("users", "state-ttl").as_deref(), Some("join1.right-ttl"));
    assert_eq!(guards("users", "join1.left-ttl").as_deref(), Some(""));
    assert_eq!([guards("users", "join1.right-ttl"), guards("profiles", "state-ttl")], [None, None]);
}

#[test]
fn tune_gives_no_dimension_a_ttl_and_keeps_a_zero() {
    let zero = "SELECT /*+ STATE_TTL('o' = '0') */ o.order_id FROM orders o JOIN payments p ON o.order_id = p.order_id";
    for (query, expected) in [
        (zero.to_owned(), "-T"),
        (CASCADE.replace("users", "levels"), "T-TT"),
        // A change to a user needs all of that user's orders, and their payments.
        (CASCADE.into(), "----"),
        (CASCADE.replace("users", "profiles"), "-----"),
        (format!("{LATEST_MOVE} {}", orders_with("v")), "---"),
    ] {
        let mut job = Job::of(&query);
        for table in job.scenario.workload.guessed_delays(&job.plan) {
            job.scenario.workload.set_delay(&job.plan.tables[table].name, percentiles("p100=5min").unwrap()).unwrap();
        }
        let mut tuner = Tuner::new(Study::new(&job.scenario, &job.plan, Size::AsWritten).unwrap());
        tuner.recommend(Requirements::new(vec![Goal::new(Metric::MatchRate, 0.9)]));
        while !tuner.advance(100_000) {}
        let sql = &tuner.findings().recommendation.as_ref().expect(&query).sql;
        assert_eq!(ttls(&job.with_sql(sql)), expected, "{sql}");
    }
}
