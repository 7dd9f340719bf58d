//! A sound job gets no warning of a hazard: whichever recorded job gets one can be shown to go wrong.

use super::*;
use crate::common::in_parallel;
use joinlab_analysis::{advice, example};

/// The ids of the hazards that the job is warned of, each with whether its example goes wrong.
fn warnings(sql: &str) -> Vec<(&'static str, bool)> {
    let mut scenario = Scenario::from_sql(sql);
    let Ok(plan) = scenario.compile() else { return Vec::new() };
    let goes_wrong = |hazard| example::find(&scenario, hazard).is_some_and(|it| correct(&it.scenario) < 1.0);
    advice::of(&scenario, &plan).iter().filter_map(|it| Some((it.id, goes_wrong(it.hazard.as_ref()?)))).collect()
}

#[test]
fn every_recorded_job_that_is_warned_can_go_wrong() {
    let folders = std::fs::read_dir(fixtures("flink/2.3")).unwrap().map(|entry| entry.unwrap().path());
    let mut folders: Vec<_> = folders.filter(|folder| !folder.join("datastream.json").exists()).collect();
    folders.sort();
    let found = in_parallel(&folders, |folder| warnings(&std::fs::read_to_string(folder.join("job.sql")).unwrap()));
    let warned = folders.iter().zip(&found).flat_map(|(folder, found)| found.iter().map(move |it| (folder, it)));
    let unproved: Vec<_> =
        warned.filter(|(_, it)| !it.1).map(|(folder, it)| (folder.file_name().unwrap(), it.0)).collect();
    assert!(unproved.is_empty(), "{unproved:?}");
    let quiet = found.iter().filter(|found| found.is_empty()).count();
    assert!(quiet > folders.len() * 3 / 4 && quiet < folders.len(), "{quiet} of {}", folders.len());
}

#[test]
fn usual_ways_to_write_a_job_get_no_warning() {
    let tables =
        "CREATE TABLE rides (ride_id BIGINT, city STRING, fare INT, ts TIMESTAMP(3)) WITH ('connector' = 'kafka');
        CREATE TABLE tips (ride_id BIGINT, tip INT) WITH ('connector' = 'kafka');
        CREATE TABLE report (ride_id BIGINT, tip INT, seen TIMESTAMP_LTZ(3), PRIMARY KEY (ride_id) NOT ENFORCED)
            WITH ('connector' = 'jdbc');";
    for query in [
        "SELECT * FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY city ORDER BY fare DESC) n FROM rides) WHERE n = 1",
        "SET 'table.exec.state.ttl' = '36 h'; SELECT CAST(ts AS DATE), SUM(fare) FROM rides GROUP BY CAST(ts AS DATE)",
        "INSERT INTO report SELECT r.ride_id, t.tip, NOW() FROM rides r LEFT JOIN tips t ON r.ride_id = t.ride_id
            ON CONFLICT DO DEDUPLICATE",
    ] {
        let (review, _) = review(&Scenario::from_sql(format!("{tables} {query}")));
        assert!(review.advice.iter().all(|it| it.hazard.is_none()), "{query}: {:?}", review.advice);
        assert!(review.correctness().unwrap().is_right(), "{query}");
    }
}
