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
