//! Seeded random jobs, made of the parts that hazards come from.

use std::collections::BTreeSet;

use super::*;
use crate::common::{draws, in_parallel};
use joinlab_analysis::example;
use joinlab_planner::sql::apply;
use joinlab_protocol::text::english;
use joinlab_scenario::workload::Duration;

const JOBS: u64 = 160;

fn job(seed: u64) -> String {
    let mut draw = draws(seed);
    let mut pick = |choices: &[&str]| choices[draw(choices.len())].to_owned();
    let feeds =
        ["'connector' = 'mysql-cdc'", "'connector' = 'upsert-kafka', 'key.format' = 'json', 'value.format' = 'json'"];
    let settings = pick(&[
        "",
        "",
        "",
        "SET 'table.exec.sink.upsert-materialize' = 'NONE';",
        "SET 'parallelism.default' = '2'; SET 'table.exec.sink.upsert-materialize' = 'NONE';",
        "SET 'table.exec.state.ttl' = '1 h';",
        "SET 'table.exec.state.ttl' = '20 s';",
        "SET 'parallelism.default' = '3';",
        "SET 'table.exec.sink.upsert-materialize' = 'NONE';",
        "SET 'parallelism.default' = '3'; SET 'table.exec.sink.upsert-materialize' = 'NONE';",
    ]);
    let tables = format!(
        "CREATE TABLE loans (loan_id BIGINT, branch_id BIGINT, amount INT, pt AS PROCTIME(), PRIMARY KEY (loan_id) NOT ENFORCED)
            WITH ({});
        CREATE TABLE branches (branch_id BIGINT, amount INT, PRIMARY KEY (branch_id) NOT ENFORCED) WITH ({});
        CREATE TABLE reviews (loan_id BIGINT, amount INT, PRIMARY KEY (loan_id) NOT ENFORCED) WITH ({});
        CREATE TABLE instalments (instalment_id BIGINT, loan_id BIGINT, amount INT, PRIMARY KEY (instalment_id) NOT ENFORCED)
            WITH ({});
        CREATE TABLE calls (loan_id BIGINT, amount INT, made_at TIMESTAMP(3), logged_at TIMESTAMP(3), pt AS PROCTIME())
            WITH ('connector' = 'kafka', 'format' = 'json');
        CREATE TABLE rates (branch_id BIGINT, amount INT, PRIMARY KEY (branch_id) NOT ENFORCED) WITH ('connector' = 'jdbc');",
        pick(&feeds),
        pick(&feeds),
        pick(&feeds),
        pick(&feeds)
    );
    let latest = |order: &str| {
        let ranked = format!("SELECT *, ROW_NUMBER() OVER (PARTITION BY loan_id ORDER BY {order}) AS n FROM calls");
        format!("(SELECT loan_id, amount FROM ({ranked}) WHERE n = 1) r ON l.loan_id = r.loan_id")
    };
    let partner = pick(&[
        "branches r ON l.branch_id = r.branch_id",
        "branches r ON l.branch_id = r.branch_id",
        "reviews r ON l.loan_id = r.loan_id",
        "instalments r ON l.loan_id = r.loan_id",
        "instalments r ON l.loan_id = r.loan_id",
        "calls r ON l.loan_id = r.loan_id",
        "rates FOR SYSTEM_TIME AS OF l.pt AS r ON l.branch_id = r.branch_id",
        "(SELECT loan_id, SUM(amount) AS amount FROM instalments GROUP BY loan_id) r ON l.loan_id = r.loan_id",
        &latest("made_at DESC"),
        &latest("pt DESC"),
    ]);
    let from = format!(
        "FROM loans l {} {partner} {}",
        pick(&["JOIN", "LEFT JOIN"]),
        pick(&["", "", "AND l.amount < r.amount"])
    );
    let note = pick(&["'x'", "'x'", "'x'", "UUID()", "CAST(NOW() AS STRING)"]);
    let query = pick(&[
        &format!("SELECT l.loan_id, l.amount, r.amount, {note} {from}"),
        &format!("SELECT l.loan_id, l.amount, r.amount, {note} {from} WHERE l.amount > 20"),
        &format!("SELECT l.branch_id, CAST(COUNT(*) AS INT), MAX(r.amount), 'x' {from} GROUP BY l.branch_id"),
    ]);
    let sink = "CREATE TABLE report (id BIGINT, own INT, other INT, note STRING";
    let keyed =
        format!("{sink}, PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'jdbc');\nINSERT INTO report {query}");
    let end = pick(&[&query, &keyed, &format!("{keyed} ON CONFLICT DO DEDUPLICATE")]);
    format!("{settings}\n{tables}\n{end};")
}

/// `None` if Flink refuses the job.
fn scenario(seed: u64) -> Option<Scenario> {
    let mut scenario = Scenario { seed: seed as u32, ..Scenario::from_sql(job(seed)) };
    scenario.compile().ok()?;
    scenario.workload.duration = Duration(120_000);
    scenario.workload.rate = 1.0;
    for population in scenario.workload.populations.values_mut() {
        population.size = 8;
    }
    for table in scenario.workload.tables.values_mut() {
        (table.update_share, table.delete_share, table.update_rate) = (0.6, 0.3, 0.3);
    }
    Some(scenario)
}

#[test]
fn a_job_without_a_hazard_is_right_unless_rows_are_late_stale_or_expired() {
    let seeds: Vec<_> = (0..JOBS).collect();
    let judged = in_parallel(&seeds, |seed| {
        let scenario = scenario(*seed)?;
        let (review, totals) = review(&scenario);
        let is_sound = review.advice.iter().all(|it| it.hazard.is_none());
        let has_losses = totals.late + totals.stale > 0 || scenario.sql.contains("'20 s'");
        let is_right = review.correctness().unwrap().is_right();
        assert!(is_right || !is_sound || has_losses, "{seed}: {}\n{}", english(&review.sentence), scenario.sql);
        Some((is_sound && !has_losses, is_right))
    });
    let count = |wanted| judged.iter().flatten().filter(|it| **it == wanted).count();
    assert!(count((true, true)) >= 30 && count((false, false)) >= 30, "{judged:?}");
}

#[test]
fn each_example_goes_wrong_and_its_fix_mends_it() {
    let seeds: Vec<_> = (0..JOBS).collect();
    let shown = in_parallel(&seeds, |seed| {
        let Some(scenario) = scenario(*seed) else { return Vec::new() };
        let advice = review(&scenario).0.advice;
        let hazards = advice.iter().filter_map(|it| Some((it, it.hazard.as_ref()?)));
        let show = |(advice, hazard): (&joinlab_analysis::advice::Advice, _)| {
            let Some(example) = example::find(&scenario, hazard) else {
                return Err(format!("{seed}: {} has no example", advice.id));
            };
            assert!(
                example.events.len() <= example::MAX_ROWS && correct(&example.scenario) < 1.0,
                "{seed}: {}",
                advice.id
            );
            if let Some(fix) = advice.fix.as_ref().filter(|fix| !fix.edits.is_empty()) {
                let fixed = Scenario { sql: apply(&scenario.sql, &fix.edits), ..example.scenario };
                let (after, _) = review(&fixed);
                let has_another = after.advice.iter().any(|it| it.hazard.is_some() && it.id != advice.id);
                assert!(after.correctness().unwrap().is_right() || has_another, "{seed}: {}", fixed.sql);
            }
            Ok(advice.id)
        };
        hazards.map(show).collect()
    });
    let (ids, failures): (Vec<_>, Vec<_>) = shown.into_iter().flatten().partition(Result::is_ok);
    assert!(failures.is_empty(), "{failures:?} of {}", ids.len());
    let kinds: BTreeSet<_> = ids.iter().flatten().collect();
    assert!(kinds.len() >= 7, "{kinds:?}");
}
