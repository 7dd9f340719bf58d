//! The lessons' jobs against recordings of real Flink, in `fixtures/flink/lessons`.
//!
//! After a change to a lesson, `JOINLAB_WRITE_CASES=1` makes the first test rewrite the cases that it outdates and
//! delete their recordings. `docs/lessons.md` says how to record them again.

use std::collections::BTreeMap;
use std::{env, fs};

use joinlab_core::json;
use joinlab_scenario::Scenario;
use joinlab_scenario::workload::Generator;

use super::{lesson, names};
use crate::common::{command, fixtures};

/// The recorder takes a checkpoint after each event, so a generated workload is thinned to about this many.
/// One that spans too long for the lowest rate is cut off at twice as many.
const EVENTS: f64 = 150.0;

/// A job that Flink rejects needs no events.
fn events(mut job: Scenario) -> String {
    let Ok(plan) = job.compile() else { return String::new() };
    let workload = &mut job.workload;
    if !workload.is_listed() {
        workload.populations.values_mut().for_each(|population| population.size = population.size.min(8));
        workload.tables.values_mut().for_each(|table| table.update_rate = table.update_rate.min(0.005));
        workload.rate = (workload.rate * (EVENTS / workload.estimated_events(&plan) as f64).min(1.0)).max(0.0001);
    }
    let generator = Generator::new(workload, &plan, job.seed).unwrap();
    let counts = plan.tables.iter().zip(generator.partitions()).filter(|(_, count)| *count > 1);
    let head: String =
        counts.map(|(it, count)| format!("{{\"table\":\"{}\",\"partitions\":{count}}}\n", it.name)).collect();
    generator.take(2 * EVENTS as usize).fold(head, |lines, event| {
        let (table, at) = (&plan.tables[event.table], event.at - workload.start());
        let row = json::write_row(&event.row, table.stored.iter().map(|column| (column.name.as_str(), &column.ty)));
        let (name, op, partition) = (&table.name, event.row.kind, event.partition);
        lines
            + &format!("{{\"at\":{at},\"table\":\"{name}\",\"op\":\"{op}\",\"partition\":{partition},\"row\":{row}}}\n")
    })
}

/// By folder: each lesson's challenge and solution, and the steps whose rows are few enough to record whole.
fn cases() -> BTreeMap<String, [String; 2]> {
    let mut cases = BTreeMap::new();
    for name in names() {
        let lesson = lesson(&name);
        let ends = [("challenge".to_owned(), lesson.start().unwrap()), ("solution".into(), lesson.solution().unwrap())];
        let steps = (1..)
            .zip(&lesson.text.steps)
            .map(|(it, step)| (format!("step-{it}"), step.job.apply(&lesson.scenario).unwrap()));
        let steps = steps.filter(|(_, job)| job.workload.is_listed() || job.clone().compile().is_err());
        // A DataStream case needs its job written a second time, as the cases in `2.3` have it.
        let steps = steps.filter(|(_, job)| !job.sql.contains("joinlab.api"));
        for (page, job) in ends.into_iter().chain(steps) {
            let case = [job.sql.clone(), events(job)];
            if cases.values().all(|known| *known != case) {
                cases.insert(format!("{name}-{page}"), case);
            }
        }
    }
    cases
}

#[test]
fn the_recorded_cases_are_the_jobs_of_the_lessons() {
    let (cases, root) = (cases(), fixtures("flink/lessons"));
    for (name, texts) in &cases {
        let (folder, files) = (root.join(name), ["job.sql", "events.jsonl"]);
        let is_current = || files.map(|file| fs::read_to_string(folder.join(file)).unwrap_or_default()) == *texts;
        if env::var_os("JOINLAB_WRITE_CASES").is_some() && !is_current() {
            fs::remove_dir_all(&folder).ok();
            fs::create_dir_all(&folder).unwrap();
            files.iter().zip(texts).for_each(|(file, text)| fs::write(folder.join(file), text).unwrap());
        }
        assert!(is_current(), "{name} is not what its lesson runs");
    }
    for entry in fs::read_dir(root).unwrap().map(Result::unwrap) {
        assert!(cases.contains_key(&*entry.file_name().to_string_lossy()), "no lesson runs {:?}", entry.file_name());
    }
}

#[test]
fn the_engine_agrees_with_flink_on_them() {
    let mut faults = Vec::new();
    for name in cases().into_keys() {
        let run = command().arg("replay").arg(fixtures("flink/lessons").join(&name)).arg("--check").output().unwrap();
        faults.extend((!run.status.success()).then(|| format!("{name}: {}", String::from_utf8_lossy(&run.stderr))));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
