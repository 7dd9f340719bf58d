//! Exports of a known workload: the fit finds its numbers again, and a cut export is found out.

use joinlab_core::{HOUR, MINUTE, Millis, SECOND, text};
use joinlab_scenario::workload::START;
use joinlab_scenario::workload::import::{File, Quotes, percentiles};

use super::Job;

const ALL: (Millis, Millis) = (0, 100 * HOUR);

/// Three hours of orders, 90% of them paid, 93% of those within five minutes and all within the hour. Each table is
/// exported between two times since the start.
fn exported(spans: [(Millis, Millis); 2]) -> Job {
    let mut files = ["order_id,user_id,amount,order_time,arrival\n", "pay_id,order_id,pay_amount,pay_time,arrival\n"]
        .map(String::from);
    for event in Job::reopened(joinlab_scenario::preset("choosing-the-bound").unwrap()).events() {
        let (from, to) = spans[event.table];
        if (from..to).contains(&(event.at - START)) {
            let cells: Vec<_> = event.row.iter().map(|value| text::plain(value).unwrap()).collect();
            files[event.table] += &format!("{},{}\n", cells.join(","), event.at.0);
        }
    }
    Job::shop().with(&[("orders", &files[0]), ("payments", &files[1])])
}

#[test]
fn the_fit_finds_the_workload_that_made_the_files() {
    let mut job = exported([ALL, ALL]);
    assert_eq!(job.findings(), ["import-pairs"]);
    let (workload, replayed) = (job.scenario.workload.clone(), job.totals());
    let payments = &workload.tables["payments"];
    assert!((workload.rate - 1.0).abs() < 0.01 && (workload.duration.0 - 3 * HOUR).abs() < MINUTE);
    assert!((payments.share - 0.9).abs() < 0.01);
    assert!((payments.delay.quantile(0.93) - 5 * MINUTE).abs() < 20 * SECOND);
    assert!((payments.disorder.0 - 3 * SECOND).abs() < 200 && payments.late_share == 0.0);
    job.scenario.workload.data.replay = false;
    let fitted = job.totals();
    assert_ne!(fitted.digest, replayed.digest);
    assert!((fitted.matched as f64 / replayed.matched as f64 - 1.0).abs() < 0.02);
}

#[test]
fn orders_too_recent_to_judge_are_left_out() {
    let mut job = exported([(0, 3 * HOUR); 2]);
    assert_eq!(job.findings(), ["import-pairs", "import-too-recent"]);
    let last_order = |job: &Job| job.events().filter(|event| event.table == 0).last().unwrap().at - START;
    assert!(last_order(&job) > 3 * HOUR - MINUTE);
    assert_eq!(job.scenario.workload.leave_out_recent(&job.plan).len(), 1);
    assert!((2 * HOUR..150 * MINUTE).contains(&last_order(&job)));
    assert_eq!(job.events().count() as u64, job.scenario.workload.estimated_events(&job.plan));
}

#[test]
fn exports_that_flatter_are_found_out() {
    for (spans, id) in [
        ([(0, 15 * MINUTE); 2], "import-too-short"),
        ([(0, HOUR), (50 * MINUTE, 2 * HOUR)], "import-little-overlap"),
        ([(0, 3 * HOUR), (0, 30 * MINUTE)], "import-little-overlap"),
        ([(0, 30 * MINUTE), (2 * HOUR, 3 * HOUR)], "import-no-pairs"),
        ([(0, 3 * HOUR), (30 * MINUTE, 3 * HOUR)], "import-too-early"),
        ([(2 * HOUR, 3 * HOUR), ALL], "import-few-keys"),
    ] {
        let findings = exported(spans).findings();
        assert!(findings.iter().any(|found| found == id), "{id}: {findings:?}");
    }
}

#[test]
fn a_column_of_delays_sets_the_distribution() {
    let column = |header: &str, cell: &dyn Fn(u32) -> String| {
        header.to_string() + &(1..=100).map(|n| cell(n) + "\n").collect::<String>()
    };
    for text in [
        column("delay_seconds\n", &|n| (n * 30).to_string()),
        column("Delay (min)\n", &|n| (f64::from(n) / 2.0).to_string()),
        column("Delay (min)\n", &|n| format!("{:.1}", f64::from(n) / 2.0).replace('.', ",")),
        column("", &|n| format!("{}m {}s", n / 2, n % 2 * 30)),
        column("wait\n", &|n| format!("00:{:02}:{:02}", n / 2, n % 2 * 30)),
    ] {
        let workload = Job::shop().with(&[("payments", &text)]).scenario.workload;
        assert!(!workload.is_replayed());
        assert!((workload.tables["payments"].delay.quantile(0.9) - 45 * MINUTE).abs() < MINUTE, "{text}");
    }
    let problem = File::new("a", "delay\n5\n", Default::default()).preview(&Job::shop().plan, 1).1.unwrap_err();
    assert_eq!(problem.option.unwrap().0, "unit");
}

#[test]
fn typed_percentiles() {
    let wanted = percentiles("p50=90s,p99.7=30min").unwrap();
    assert_eq!(
        wanted.points.iter().map(|point| (point.0, point.1.0)).collect::<Vec<_>>(),
        [(50.0, 90 * SECOND), (99.7, 30 * MINUTE)]
    );
    for text in ["99,7% within 0,5 h; 50 % in 1.5 minutes", "Median: 1m 30s\nP99.7 30 min\n"] {
        assert_eq!(percentiles(text).unwrap(), wanted);
    }
    assert_eq!(percentiles("p50=2min, p90=1min").unwrap_err().id, "import-percentiles-fall");
    for text in ["", "p50", "p50=40", "p101=1s", "p50=1 fortnight"] {
        assert_eq!(percentiles(text).unwrap_err().id, "import-bad-percentile");
    }
}

#[test]
fn the_sampling_sql_quotes_every_name() {
    let job = Job::new(&super::shop_sql().replace("order_id", "`order\"; --id`"));
    let sql = job.scenario.workload.sampling_sql(&job.plan, Quotes::Double).unwrap();
    assert_eq!(sql.matches(r#"WHERE MD5(CONCAT("order""; --id", '')) LIKE '00%'"#).count(), 2, "{sql}");
    assert!(sql.contains(r#""order_time" < CURRENT_DATE"#) && !sql.contains(r#""pay_time" <"#), "{sql}");
}
