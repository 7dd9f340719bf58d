//! Secrets are planted at random in every preset and recorded job.

use std::fs;

use joinlab_analysis::advice;
use joinlab_core::Message;
use joinlab_planner::sql::apply;
use joinlab_scenario::Scenario;
use joinlab_scenario::run::Totals;
use regex_lite::{Captures, Regex};

use super::{KNOWN, assert_no_secret, received, received_sql};
use crate::common::{draws, fixtures, in_parallel};
use crate::workloads::Job;

const VALUES: [&str; 8] = ["S3c", "it''s S3c", "a, b) S3c", "S3c; SELECT 1", "-- S3c", "/* S3c", "S3c\nS3c", "#S3c\"`"];
const KEYS: [&str; 6] = ["x", "topic", "properties.group.id", "lookup.url", "table.exec.async-lookup.x", "capacity"];
const COMMENTS: [&str; 6] =
    [" -- S3c\n", " -- it's S3c;\n", " // S3c\n", "/* S3c */", " /* 'a' = 'S3c',\n) S3c */ ", " -- 密码是S3c\n"];
/// Advice reads these, or their fixes do.
const READ: [&str; 5] = [
    "SET 'state.ttl' = '2 h';",
    "SET 'table.exec.mini-batch.enabled' = 'true';",
    "SET 'table.optimizer.join-reorder-enabled' = 'false';",
    "SET 'table.exec.async-lookup.timeout' = '1 min';",
    "SET table.exec.source.idle-timeout = 1 min;",
];

fn jobs() -> Vec<String> {
    let mut cases: Vec<_> = fs::read_dir(fixtures("flink/2.3")).unwrap().map(|it| it.unwrap().path()).collect();
    cases.sort();
    let recorded = cases.iter().map(|case| fs::read_to_string(case.join("job.sql")).unwrap());
    let presets = joinlab_scenario::presets().into_iter().map(|it| joinlab_scenario::preset(it.name).unwrap().sql);
    recorded.chain(presets).filter(|sql| Scenario::from_sql(sql).compile().is_ok()).collect()
}

fn planted(sql: &str, seed: u64) -> String {
    let mut draw = draws(seed);
    let places = Regex::new(r"WITH \(|\b(?:FROM|JOIN|ON) ").unwrap();
    let option = |draw: &mut dyn FnMut(usize) -> usize| match draw(2) {
        0 => KNOWN[draw(KNOWN.len())].to_owned(),
        _ => format!("'{}' = '{}'", KEYS[draw(KEYS.len())], VALUES[draw(VALUES.len())]),
    };
    let sql: Vec<_> = sql.lines().filter(|line| !line.trim_start().starts_with("--")).collect();
    let sql = sql.join("\n");
    let sql = places.replace_all(&sql, |found: &Captures| match &found[0] {
        "WITH (" => format!("WITH ({},{}", option(&mut draw), COMMENTS[draw(COMMENTS.len())]),
        keyword => format!("{}{}", keyword.trim(), COMMENTS[draw(COMMENTS.len())]),
    });
    let (set, catalog) = (option(&mut draw), option(&mut draw));
    format!("{}\nSET {set};\nCREATE CATALOG c WITH ({catalog});\n{sql}", READ[draw(READ.len())])
}

/// The digest and the other totals of the run's first thousand steps.
fn first_totals(job: &Job) -> Totals {
    let mut run = job.run();
    run.advance(1000, &mut |_| {});
    run.totals()
}

/// Each piece of advice: its id, text and line, and whether its fix gives a script that plans.
fn advice_of(job: &Job) -> Vec<(&'static str, Message, usize, Option<bool>)> {
    let sql = &job.scenario.sql;
    let describe = |advice: advice::Advice| {
        let plans = advice.fix.map(|fix| Scenario::from_sql(apply(sql, &fix.edits)).compile().is_ok());
        (advice.id, advice.message, sql[..advice.span.start].matches('\n').count(), plans)
    };
    advice::of(&job.scenario, &job.plan).into_iter().map(describe).collect()
}

#[test]
fn a_job_its_link_and_its_saved_file_give_the_same_digest_and_advice() {
    let jobs: Vec<_> = jobs().into_iter().zip(1..).collect();
    assert!(jobs.len() > 100);
    in_parallel(&jobs, |(sql, seed)| {
        let mut scenario = Scenario::from_sql(planted(sql, *seed));
        // What only a cluster reads must be right for one, and a mini-batch has no size here.
        if scenario.compile().is_err() {
            scenario.sql = scenario.sql.split_once('\n').unwrap().1.into();
        }
        let job = Job::new(scenario);
        let (shared, saved) = (received(&job.scenario), Scenario::from_toml(&job.scenario.to_toml()).unwrap());
        assert_no_secret(&shared.sql);
        let (totals, advice) = (first_totals(&job), advice_of(&job));
        for copy in [shared, saved].map(Job::new) {
            assert_eq!(first_totals(&copy), totals, "{}", copy.scenario.sql);
            assert_eq!(advice_of(&copy), advice, "{}", copy.scenario.sql);
        }
    });
}

/// The address bar holds a link at every keystroke.
#[test]
fn no_slip_and_no_half_typed_script_lets_a_secret_into_a_link() {
    let sql = "CREATE TABLE a (id INT, t AS f(id, 'x')) WITH (
  'connector' = 'kafka',
  'x' = 'S3c', 'y' = 'a, b) S3c',
  'z' = 'Login\n  user=\"S3c\";\n S3c' -- it's S3c
);
SET 'k' = '#S3c'; SET k = S3c;
CREATE CATALOG c WITH ('x'='S3c','format'='json','y'='S3c');
SELECT 'a' FROM a /*+ OPTIONS('x' = 'S3c') */ -- S3c
WHERE id = '1';
CREATE TABLE b (id INT) WITH ('x' = 'S3c');";
    for (at, c) in sql.char_indices() {
        let (before, after) = sql.split_at(at);
        let mut slips = vec![before.to_owned()];
        if "'(),;= ".contains(c) {
            slips.push(format!("{before}{}", &after[1..]));
            slips.extend(['\'', '"', '`', '‘', ',', '(', ')', ';'].map(|typed| format!("{before}{typed}{after}")));
        }
        for slip in slips {
            let shared = received_sql(&slip);
            assert!(!shared.contains("S3"), "{slip}\n\ngave\n\n{shared}");
        }
    }
}
