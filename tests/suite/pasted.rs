//! Scripts as people paste them. Those of `fixtures/paste` say in their first line what should happen.

use std::io::Write;
use std::process::Stdio;

use crate::common::{command, read_fixture};
use joinlab_analysis::advice;
use joinlab_planner::sql::{Diagnostic, Severity, apply};
use joinlab_protocol::text::english;
use joinlab_scenario::Scenario;
use joinlab_scenario::run::{Ending, Run};

const TABLES: &str = "CREATE TABLE a (id INT, x INT) WITH ('connector' = 'kafka');
    CREATE TABLE b (id INT, y STRING) WITH ('connector' = 'kafka');";

fn script(name: &str) -> String {
    read_fixture(&format!("paste/{name}.sql"))
}

/// The operator of its join, once it has run and matched some rows.
#[track_caller]
fn plays(sql: &str) -> &'static str {
    let mut scenario = Scenario::from_sql(sql);
    let plan = scenario.compile().unwrap_or_else(|problem| panic!("{}", english(&problem.cause)));
    let mut run = Run::new(plan.clone(), &scenario).unwrap();
    while !run.advance(10_000, &mut |_| {}) {}
    assert!(run.ending() == Some(&Ending::Drained) && run.totals().matched > 0, "{sql}");
    plan.joins().next().unwrap().1.operator()
}

fn problem(sql: &str) -> Diagnostic {
    *Scenario::from_sql(sql).compile().map(drop).unwrap_err()
}

fn fixed(sql: &str) -> String {
    apply(sql, &problem(sql).fix.unwrap().edits)
}

#[test]
fn what_flink_accepts_plays() {
    for (name, operator) in [
        ("false-reject-as-of-right-proctime", "LookupJoin"),
        ("false-reject-character-set", "Join"),
        ("false-reject-deep-row-field", "LookupJoin"),
        ("false-reject-legacy-csv-lookup", "LookupJoin"),
        ("false-reject-max-of-time", "Join"),
        ("unsimulated-ctas-columns", "Join"),
    ] {
        assert_eq!(plays(&script(name)), operator, "{name}");
    }
}

#[test]
fn a_slip_is_named_and_its_fix_plays() {
    for (name, cause) in
        [("message-ellipsis", "placeholder"), ("message-stray-semicolon", "too early"), ("paste-prompt", "SQL client")]
    {
        let said = english(&problem(&script(name)).cause);
        assert!(said.contains(cause), "{name}: {said}");
        plays(&fixed(&script(name)));
    }
}

#[test]
fn the_clients_output_goes_with_its_prompts() {
    let transcript = "Flink SQL> CREATE TABLE a (id INT)\n>   WITH ('connector' = 'kafka'); -- a topic\n\
        [INFO] Execute statement succeeded. It's there.\n\nFlink SQL> SELECT id\nFROM a\nWHERE id\n> > 1;\n+----+\n| id |\n";
    assert_eq!(
        fixed(transcript),
        "CREATE TABLE a (id INT)\n  WITH ('connector' = 'kafka'); -- a topic\n\nSELECT id\nFROM a\nWHERE id\n> 1;\n"
    );
    plays(&format!("{TABLES} SELECT x FROM a JOIN b ON a.id = b.id WHERE x\n> 1"));
}

#[test]
fn an_error_names_what_is_really_missing() {
    assert_eq!(
        english(&problem(&script("message-insert-column")).cause),
        "The sink ledger has no column named counter."
    );
    let rowtime = problem(&script("paste-rowtime-column"));
    assert!(english(&rowtime.cause).contains("Confluent Cloud") && rowtime.flink.is_none());
}

#[test]
fn a_table_of_an_unseen_catalog_is_a_question_or_as_a_sink_a_select() {
    let unseen = problem(&format!("{TABLES} SELECT * FROM a JOIN lake.shop.c ON a.id = c.id"));
    assert_eq!((unseen.severity, unseen.flink), (Severity::Unsupported, None));
    assert_eq!(problem(&format!("{TABLES} SELECT * FROM c")).severity, Severity::Rejected);
    let mut scenario = Scenario::from_sql(script("paste-catalog-sink"));
    plays(&scenario.sql);
    let plan = scenario.compile().unwrap();
    assert!(advice::of(&scenario, &plan).iter().any(|advice| advice.id == "sink-not-seen"));
}

#[test]
fn the_columns_of_a_create_table_as_come_first_or_set_a_type() {
    let sql = format!(
        "{TABLES} CREATE TABLE c (note STRING, x BIGINT) WITH ('connector' = 'kafka')
        AS SELECT y, x FROM a JOIN b ON a.id = b.id"
    );
    let plan = Scenario::from_sql(sql).compile().unwrap();
    let columns: Vec<_> = plan.first_sink().columns.iter().map(|it| format!("{} {}", it.name, it.ty)).collect();
    assert_eq!(columns, ["note STRING", "y STRING", "x BIGINT"]);
}

#[test]
fn a_script_comes_from_any_file_or_standard_input_with_its_variables() {
    let sql = format!("{TABLES} SELECT x FROM ${{source}} JOIN b ON ${{source}}.id = b.id");
    let file = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("job.txt");
    std::fs::write(&file, &sql).unwrap();
    let of_file = command().arg("explain").arg(&file).args(["--var", "source=a"]).output().unwrap();
    let piped =
        command().args(["explain", "-", "--var", "source=a"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut piped = piped.unwrap();
    piped.stdin.take().unwrap().write_all(sql.as_bytes()).unwrap();
    assert!(of_file.stdout.starts_with(b"a INNER JOIN b"));
    assert_eq!(piped.wait_with_output().unwrap().stdout, of_file.stdout);
    let misspelt = command().arg("explain").arg(&file).args(["--var", "sorce=a"]).output().unwrap();
    assert!(String::from_utf8(misspelt.stderr).unwrap().contains("has no ${sorce}"));
}
