//! Links and exports.

use joinlab_core::StandIn;
use joinlab_export::Job as Export;
use joinlab_protocol::text::english;
use joinlab_scenario::Scenario;
use joinlab_scenario::secrets::Comments;

use super::{KNOWN, MISTYPED, assert_no_secret, received, received_sql, scripts_with};
use crate::common::read_fixture;
use crate::workloads::Job;

const TABLE: &str = "CREATE TABLE t (id BIGINT, url STRING) WITH ('connector' = 'kafka', 'format' = 'json');\n";

#[test]
fn no_secret_enters_a_link_whatever_its_name() {
    let sql = joinlab_scenario::preset("first-join").unwrap().sql;
    let unknown = ["'x' = 'S3c'", "'topic' = 'S3c'", "'table' = 'S3c'", "'a' = 'b' -- S3c\n", "'a' = 'b' // S3c\n"];
    let scripts = KNOWN.iter().chain(&unknown).flat_map(|option| scripts_with(&sql, option));
    let mistyped = MISTYPED.iter().flat_map(|script| [script.to_string(), script.replace("password", "x")]);
    let others = [
        read_fixture("harm/link-secrets.sql"),
        format!("ADD JAR 'https://repo/udf.jar?s=S3c'; CREATE FUNCTION f AS 'a.F' USING JAR 's3://S3c/f.jar'; {sql}"),
        format!("CREATE CATALOG c WITH (type = jdbc, x = S3c); SET x = S3c; {sql}"),
        format!("mysql -uroot -pS3c\nexport X=S3c\nFlink SQL> {sql}"),
        "CREATE TABLE t (a INT COMMENT 'S3c', r ROW<b INT 'S3c'>) COMMENT 'S3c' WITH ('a' = 'b');".into(),
        "SELECT /*+ OTHER('x' = 'S3c'), LOOKUP('x' = 'S3c') */ a FROM t /* S3c".into(),
    ];
    for script in scripts.chain(mistyped).chain(others) {
        let shared = received_sql(&script);
        assert_no_secret(&shared);
        assert_eq!(shared.matches('\n').count(), script.matches('\n').count(), "{shared}");
        assert_eq!(received_sql(&shared), shared);
    }
}

#[test]
fn a_link_keeps_what_is_read_and_the_names_of_the_rest() {
    let written = "-- The orders
SET table.exec.state.ttl = 1 h; SET 'pipeline.name' = 'wide'; -- a day is too long
CREATE TABLE t (id BIGINT COMMENT 'the order', note/**/STRING) WITH ('connector' = 'kafka', 'topic' = 'orders');
SELECT /*+ STATE_TTL('device_tokens' = '7d') */ '-- a' FROM t WHERE note LIKE 'http://%@%';";
    let shared = "
SET table.exec.state.ttl = 1 h; SET 'pipeline.name' = '******';
CREATE TABLE t (id BIGINT, note STRING) WITH ('connector' = 'kafka', 'topic' = '******');
SELECT /*+ STATE_TTL('device_tokens' = '7d') */ '-- a' FROM t WHERE note LIKE 'http://%@%';";
    assert_eq!(received_sql(written), shared);
    // Its recipient can still see, and mend, a typo.
    for (right, wrong) in
        [("FROM t", "FORM t"), ("SELECT", "SELCT"), ("(id BIGINT", "(id BIGNT"), ("'kafka',", "'kafka'")]
    {
        assert_eq!(received_sql(&written.replace(right, wrong)), shared.replace(right, wrong));
    }
}

#[test]
fn only_the_comments_that_the_user_included_stay_and_not_their_known_secrets() {
    let mut scenario = Scenario::from_sql(format!("-- Orders; password: S3c\n{TABLE}SELECT id FROM t"));
    let included = scenario.own_comments();
    scenario.sql += " -- typed later";
    let shared = Scenario::from_link(&scenario.to_link_with(&included).unwrap()).unwrap();
    assert_eq!(shared.sql, format!("-- Orders; password: ******\n{TABLE}SELECT id FROM t"));
}

#[test]
fn a_preset_keeps_its_own_text_and_not_the_users() {
    let preset = Job::preset("full-cache");
    assert!(preset.scenario.sql.contains("-- A connector") && preset.scenario.own_comments().is_empty());
    assert_eq!(received(&preset.scenario), preset.scenario);
    let edited = preset.rewritten("'topic' = '", "-- S3c\n'topic' = 'S3c");
    assert_no_secret(&received(&edited.scenario).sql);
}

#[test]
fn a_secret_in_the_query_is_masked_if_no_result_needs_it_and_else_there_is_no_link() {
    let job = |select: &str| Job::new(Scenario::from_sql(format!("{TABLE}SELECT {select} FROM t")));
    let ignored = job("ask(id, CONCAT('jdbc:mysql://me:S3c@db/', url))");
    let shared = received(&ignored.scenario);
    assert_no_secret(&shared.sql);
    assert_eq!(Job::new(shared).totals(), ignored.totals());

    for select in ["ask('https://api/?token=S3c')", "CONCAT('https://api/?token=S3c&id=', url)"] {
        let refusal = english(&job(select).scenario.to_link().unwrap_err());
        assert!(refusal.contains("line 2 of the SQL computes with"), "{refusal}");
    }
    let mut constant = job("ask('https://api/?token=S3c')").scenario;
    constant.stand_ins.insert("ASK".into(), StandIn::Constant("1".into()));
    assert_no_secret(&received(&constant).sql);
}

#[test]
fn these_jobs_and_their_links_give_the_same_figures() {
    let scripts = ["masking-breaks-hint", "masking-changes-query", "link-secrets"];
    let scripts = scripts.map(|name| Scenario::from_sql(read_fixture(&format!("harm/{name}.sql"))));
    let deployed = Scenario::from_toml(&read_fixture("harm/order-wide-with-secrets.toml")).unwrap();
    for job in scripts.into_iter().chain([deployed]).map(Job::new) {
        let shared = received(&job.scenario);
        assert_no_secret(&serde_json::to_string(&shared).unwrap());
        assert_eq!(Job::new(shared).totals(), job.totals());
    }
}

#[test]
fn an_export_has_no_comment_jar_or_setting_that_is_not_read() {
    let scenario = Scenario::from_sql(format!(
        "SET 'table.exec.other' = 'S3c'; SET 'table.exec.state.ttl' = '1 h';
        CREATE FUNCTION f AS 'shop.F' USING JAR 'https://repo/f.jar?s=S3c';
        {TABLE}SELECT /* S3c */ f(id) FROM t"
    ));
    let script = |included| {
        let files = Export::new(&scenario, &included, "/job", english).unwrap().files;
        files.into_iter().find(|(name, _)| name == "job.sql").unwrap().1
    };
    let sql = script(Comments::new());
    assert_no_secret(&sql);
    assert!(sql.contains("'table.exec.state.ttl' = '1 h'") && sql.contains("AS 'shop.F';") && !sql.contains("other"));
    assert!(script(scenario.own_comments()).contains("/* S3c */"));
}
