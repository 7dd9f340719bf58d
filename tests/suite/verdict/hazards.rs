//! The jobs of `fixtures/hazards`, each with its own files, on the command line.

use super::*;

/// The arguments that name a case's script and files.
fn input(case: &str) -> Vec<String> {
    let mut args = vec![format!("hazards/{case}/job.sql")];
    for file in std::fs::read_dir(fixtures(&format!("hazards/{case}"))).unwrap().map(|it| it.unwrap().path()) {
        if file.extension().unwrap() == "csv" {
            args.extend(["--data".into(), format!("{}={}", file.file_stem().unwrap().display(), file.display())]);
        }
    }
    args
}

fn ask(command: &str, case: &str, more: &[&str]) -> Value {
    let input = input(case);
    json(&[&[command], &input.iter().map(String::as_str).collect::<Vec<_>>()[..], more].concat())
}

/// The run's verdict, and its warning with this id, which has an example that goes wrong.
fn warning(case: &str, id: &str) -> (Value, Value) {
    let run = ask("run", case, &[]);
    let advice = run["advice"].as_array().unwrap().iter().find(|it| it["id"] == id);
    let advice = advice.unwrap_or_else(|| panic!("{:#}", run["advice"])).clone();
    assert_eq!(advice["level"], "warning");
    assert_eq!(run["advice"], ask("explain", case, &[])["advice"]);
    assert!(advice["example"]["rows"].as_u64().unwrap() <= 12);
    let example = json(&["run", advice["example"]["link"].as_str().unwrap()]);
    assert!(example["result"]["correct"].as_f64().unwrap() < 1.0 || example["match_rate"] == 0.0, "{example:#}");
    assert_eq!(example["verdict"], advice["example"]["verdict"]);
    (run, advice)
}

/// The same files through the fixed script.
fn fixed(case: &str, advice: &Value) -> Value {
    let script = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fixed-{case}.sql"));
    std::fs::write(&script, advice["fixed_sql"].as_str().unwrap_or_else(|| panic!("{advice:#}"))).unwrap();
    let input = input(case);
    let files: Vec<_> = input[1..].iter().map(String::as_str).collect();
    let run = json(&[&["run", script.to_str().unwrap()], &files[..]].concat());
    assert!(run["advice"].as_array().unwrap().iter().all(|it| it["id"] != advice["id"]));
    run
}

fn headlines(case: &str, key: &str) -> Vec<Value> {
    ask("why", case, &["--key", key])["rows"].as_array().unwrap().iter().map(|row| row["headline"].clone()).collect()
}

#[track_caller]
fn assert_wrong_and_mended(case: &str, id: &str, cause: &[&str]) {
    let (run, advice) = warning(case, id);
    assert!(run["result"]["correct"].as_f64().unwrap() < 1.0);
    assert_says(&run["verdict"], cause);
    assert_eq!(fixed(case, &advice)["result"]["correct"], 1.0);
}

#[test]
fn an_update_that_fails_the_condition_leaves_the_old_pair() {
    let cause =
        ["should not be in the sink", "-U of shelves", "dropped before the join", "+U fails on_hand < at_least"];
    assert_wrong_and_mended("non-equi-phantom-row", "condition-on-upserts", &cause);
}

#[test]
fn an_outer_join_on_upserts_loses_a_row_whose_partner_is_updated_and_deleted() {
    assert_wrong_and_mended(
        "outer-join-never-pads-again",
        "outer-join-on-upserts",
        &["missing", "as a second partner"],
    );
}

#[test]
fn a_left_join_that_keeps_an_old_partner_is_mended_by_its_padding() {
    assert_wrong_and_mended("non-equi-left-join", "condition-on-upserts", &["has the wrong cap"]);
}

#[test]
fn a_duplicate_after_the_ttl_is_blamed_on_the_ttl() {
    assert_wrong_and_mended("ttl-lets-duplicate-through", "ttl-loses-changes", &["expired after 10 min"]);
}

#[test]
fn a_database_that_never_changed_is_not_blamed() {
    let (run, _) = warning("update-finds-nothing", "condition-on-upserts");
    assert_says(&run["verdict"], &["dropped before the lookup", "finds nothing in agent"]);
}

#[test]
fn no_fix_puts_a_column_that_can_be_null_in_the_sinks_key() {
    assert!(warning("key-from-padded-side", "sink-key-shared").1["fixed_sql"].is_null());
}

#[test]
fn a_uuid_keeps_a_delete_from_the_sink() {
    assert_wrong_and_mended("uuid-blocks-delete", "non-deterministic-update", &["UUID() differs", "SinkMaterializer"]);
}

#[test]
fn a_delete_after_the_ttl_takes_nothing_back() {
    assert_wrong_and_mended("ttl-loses-retraction", "ttl-loses-changes", &["expired after 10 min"]);
}

#[test]
fn of_two_rows_that_tie_the_older_stays() {
    assert_wrong_and_mended("rank-tie-keeps-old", "rank-tie", &["tie", "the older one stays"]);
}

#[test]
fn an_insert_that_is_sent_twice_counts_twice() {
    assert_wrong_and_mended("cdc-insert-sent-twice", "duplicate-insert", &["two inserts with one primary key"]);
}

#[test]
fn times_in_two_zones_get_a_zone_and_no_wider_bound() {
    let (run, advice) = warning("zone-eight-hours", "zone-offset");
    assert_says(&run["verdict"], &["different zones, 8 h apart"]);
    assert_eq!((&run["match_rate"], &fixed("zone-eight-hours", &advice)["match_rate"]), (&0.0.into(), &1.0.into()));
    for row in ask("why", "zone-eight-hours", &["--key", "1"])["rows"].as_array().unwrap() {
        assert_says(&row["headline"], &["different zones"]);
        assert!(row["fix"].is_null());
    }
}

#[test]
fn changes_that_cross_subtasks_need_the_materializer() {
    let (run, advice) = warning("parallel-sink-disorder", "sink-disorder");
    assert_says(&run["verdict"], &["Other rows can go wrong"]);
    assert_says(&advice["message"], &["cross subtasks", "out of order"]);
    assert_eq!(advice["proof"]["trials"][1]["after"]["result"]["right"], 1);
    assert_eq!(fixed("parallel-sink-disorder", &advice)["result"]["correct"], 1.0);
}

#[test]
fn rows_that_share_a_sink_key_are_named() {
    let (_, advice) = warning("three-way-deleted-comes-back", "sink-key-shared");
    assert_says(&advice["message"], &["Several rows", "share one sink key (course_id)"]);
}

#[test]
fn a_looked_up_row_that_fails_the_filter_is_not_called_absent() {
    let rows = ask("why", "union-of-two-lookups", &["--key", "3"])["rows"].clone();
    assert_says(&rows.to_string().into(), &["has a row with its key, but that row fails"]);
    assert!(!rows.to_string().contains("no row with its key"), "{rows:#}");
}

#[test]
fn no_story_tells_of_a_retraction_that_did_not_happen() {
    for (case, key, cause) in [
        ("non-equi-phantom-row", "1", "-U of shelves"),
        ("uuid-blocks-delete", "1", "UUID() differs"),
        ("ttl-loses-retraction", "1", "expired after 10 min"),
        ("rank-tie-keeps-old", "1", "the older one stays"),
    ] {
        let headlines = headlines(case, key);
        assert!(headlines.iter().any(|it| it.as_str().unwrap().contains(cause)), "{case}: {headlines:#?}");
        assert!(headlines.iter().all(|it| !it.as_str().unwrap().contains("row back from the sink")), "{headlines:#?}");
    }
}
