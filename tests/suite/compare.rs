//! Rewrites of joins, and variants run on the same events.

use std::rc::Rc;

use joinlab_analysis::compare::{Contender, Differences, MAX_EVENTS, derive, rewrite, run_as, shorten};
use joinlab_core::{Api, MINUTE, Moment, Value};
use joinlab_planner::plan::Plan;
use joinlab_protocol::text::english;
use joinlab_scenario::workload::Generator;
use joinlab_scenario::{Scenario, preset, presets};
use joinlab_views::{Fate, Rewrite, Variant};

use crate::common::read_fixture;

const TABLES: &str = "\
CREATE TABLE orders (id INT, sku INT, t TIMESTAMP(3), WATERMARK FOR t AS t) WITH ('connector' = 'kafka');
CREATE TABLE payments (id INT, amount INT, t TIMESTAMP(3), WATERMARK FOR t AS t) WITH ('connector' = 'kafka');
";

fn compiled(mut scenario: Scenario) -> (Scenario, Rc<Plan>) {
    let plan = scenario.compile().unwrap_or_else(|problem| panic!("{}", english(&problem.cause)));
    (scenario, plan)
}

fn rewritten(sql: &str, wanted: Rewrite) -> Option<Result<String, String>> {
    let (scenario, plan) = compiled(Scenario::from_sql(sql));
    rewrite(&scenario, &plan, wanted).map(|sql| sql.map_err(|cause| english(&cause)))
}

#[track_caller]
fn assert_query(query: &str, wanted: Rewrite, expected: &str) {
    assert_eq!(rewritten(&format!("{TABLES}{query}"), wanted), Some(Ok(format!("{TABLES}{expected}"))));
}

fn variant(rewrite: Rewrite) -> Variant {
    Variant { rewrite: Some(rewrite), ..Variant::default() }
}

fn contender(scenario: &Scenario, plan: &Rc<Plan>, variant: &Variant) -> Contender {
    let (scenario, plan) = derive(scenario, plan, variant).unwrap();
    let mut contender = Contender::new(&scenario, plan).unwrap();
    assert!(contender.advance(u64::MAX) && contender.has_rows());
    contender
}

#[test]
fn a_rewrite_changes_only_what_makes_the_kind_of_join() {
    let regular =
        "SELECT o.id /* 订单 */ FROM orders o left join payments AS p ON o.id = p.id AND p.amount > 0 -- why\n;";
    let bounds = "\n  AND p.t BETWEEN o.t AND o.t + INTERVAL '5' MINUTE";
    let interval = regular.replace("> 0", &format!("> 0{bounds}"));
    let tumble = |table| format!("TABLE(TUMBLE(TABLE {table}, DESCRIPTOR(t), INTERVAL '5' MINUTE))");
    let window = (regular.replace("orders", &tumble("orders")).replace("payments", &tumble("payments")))
        .replace("> 0", "> 0\n  AND o.window_start = p.window_start AND o.window_end = p.window_end");
    let forms = [(Rewrite::Regular, regular), (Rewrite::Interval, &*interval), (Rewrite::Window, &*window)];
    for (kind, from) in forms {
        forms.iter().filter(|(other, _)| *other != kind).for_each(|(wanted, to)| assert_query(from, *wanted, to));
        assert_eq!(rewritten(&format!("{TABLES}{from}"), kind), None);
        assert_eq!(rewritten(&format!("{TABLES}{from}"), Rewrite::Lookup), None);
    }
}

#[test]
fn bounds_go_wherever_they_are_written_and_keys_stay() {
    let from = "SELECT o.id FROM orders o";
    for (query, expected) in [
        (
            ", payments p WHERE p.t >= o.t AND o.id = p.id AND p.t < o.t + INTERVAL '1' HOUR",
            ", payments p WHERE o.id = p.id",
        ),
        (" JOIN payments p ON (p.t >= o.t AND o.id = p.id) AND p.t <= o.t", " JOIN payments p ON (o.id = p.id)"),
        (" JOIN payments p ON o.id = p.id WHERE p.t BETWEEN o.t AND o.t", " JOIN payments p ON o.id = p.id"),
        (
            " JOIN payments p ON o.id = p.id WHERE p.t = o.t + INTERVAL '1' DAY AND o.sku = 1",
            " JOIN payments p ON o.id = p.id WHERE o.sku = 1",
        ),
    ] {
        assert_query(&format!("{from}{query}"), Rewrite::Regular, &format!("{from}{expected}"));
    }
}

#[test]
fn a_rewrite_that_flink_would_refuse_says_why() {
    let sink = "CREATE TABLE sink (id INT, amount INT) WITH ('connector' = 'kafka', 'format' = 'json');";
    let insert = "INSERT INTO sink SELECT o.id, p.amount FROM orders o LEFT JOIN payments p
        ON o.id = p.id AND p.t BETWEEN o.t AND o.t + INTERVAL '1' HOUR";
    let cause = rewritten(&format!("{TABLES}{sink}{insert}"), Rewrite::Regular).unwrap().unwrap_err();
    assert!(cause.contains("sink"), "{cause}");
    let using = format!("{TABLES}SELECT id FROM orders JOIN payments USING (id)");
    assert!(rewritten(&using, Rewrite::Interval).unwrap().unwrap_err().contains("ON"));
}

/// Each `rewrite-*` recording is Flink's run of what a rewrite makes of another recording's script.
#[test]
fn flink_has_run_each_kind_of_rewrite() {
    let script = |name: &str| read_fixture(&format!("flink/2.3/{name}/job.sql"));
    for (from, wanted, to) in [
        ("rewrite-regular", Rewrite::Interval, "rewrite-interval"),
        ("rewrite-interval", Rewrite::Window, "rewrite-window"),
        ("rewrite-window", Rewrite::Regular, "rewrite-regular"),
        ("rewrite-lookup", Rewrite::Temporal, "rewrite-temporal"),
        ("rewrite-lookup", Rewrite::RegularDimension, "rewrite-regular-dimension"),
        ("rewrite-temporal", Rewrite::Lookup, "rewrite-back-to-lookup"),
    ] {
        assert_eq!(rewritten(&script(from), wanted), Some(Ok(script(to))), "{to}");
    }
}

#[test]
fn every_variant_of_every_preset_reads_the_same_rows() {
    let mut offered = Vec::new();
    for name in presets().iter().map(|preset| preset.name) {
        let (scenario, plan) = compiled(preset(name).unwrap());
        // A change feed has the rows before an update as well, and a rewrite may add a column at the end.
        let rows = |scenario: &Scenario, of: &Plan| {
            let events = Generator::new(&scenario.workload, of, scenario.seed).unwrap().filter(|it| it.row.kind.adds());
            let mut rows: Vec<_> = (events.take_while(|it| it.at - scenario.workload.start() < 3 * MINUTE))
                .map(|it| (it.row.origins().next(), it.at, it.row[..plan.tables[it.table].stored.len()].to_vec()))
                .collect();
            rows.sort_by_key(|row| row.0);
            rows
        };
        for wanted in Rewrite::ALL {
            let Some(Ok(sql)) = rewrite(&scenario, &plan, wanted) else { continue };
            let (derived, its_plan) = derive(&scenario, &plan, &variant(wanted)).unwrap();
            assert_eq!(derived.sql, sql);
            assert!(rows(&derived, &its_plan) == rows(&scenario, &plan), "{name} {wanted:?}");
            offered.push(wanted);
        }
    }
    assert!(Rewrite::ALL.iter().all(|kind| offered.contains(kind)), "{offered:?}");
}

#[test]
fn the_rows_that_differ_are_the_orders_that_a_shorter_bound_loses() {
    let mut scenario = preset("choosing-the-bound").unwrap();
    (scenario.workload.rate, scenario.workload.duration.0) = (1.0, 10 * MINUTE);
    let (scenario, plan) = compiled(scenario);
    let mut longer = Variant::default();
    longer.choose("join1.upper", Some(30.0 * MINUTE as f64));
    let all = [Variant::default(), longer, variant(Rewrite::Regular), Variant::default()];
    let all = all.map(|variant| contender(&scenario, &plan, &variant));
    let differences = Differences::among(&all.each_ref(), 1000);
    let gained = all.each_ref().map(|it| it.run().totals().matched - all[0].run().totals().matched);
    assert!(0 < gained[1] && gained[1] <= gained[2]);
    assert_eq!(differences.counts, gained);
    assert_eq!(differences.subjects.len() as u64, gained[2]);
    for subject in &differences.subjects {
        let [short, _, regular, _] = &subject.outcomes[..] else { panic!() };
        assert!(short.rows[0].iter().all(Value::is_null) && !regular.rows[0].iter().any(Value::is_null));
        assert_eq!(short.fate, Some(Fate::OutOfBounds));
    }
    assert!(all.iter().all(|it| it.series.iter().map(|it| it.moment).eq(all[0].series.iter().map(|it| it.moment))));
}

#[test]
fn a_changing_dimension_gives_three_answers() {
    let mut scenario = preset("changes-as-a-stream").unwrap();
    scenario.workload.duration.0 = scenario.workload.duration.0.min(10 * MINUTE);
    let (scenario, plan) = compiled(scenario);
    let all = [Variant::default(), variant(Rewrite::Lookup), variant(Rewrite::RegularDimension)];
    let all = all.map(|variant| contender(&scenario, &plan, &variant));
    let differences = Differences::among(&all.each_ref(), 10);
    assert_eq!(differences.columns, ["price"]);
    assert!(0 < differences.counts[1] && differences.counts[1] < differences.counts[2], "{:?}", differences.counts);
    let totals = all.map(|it| it.run().totals()).map(|it| [it.queries > 0, it.retractions > 0]);
    assert_eq!(totals, [[false, false], [true, false], [false, true]]);
}

#[test]
fn any_join_of_two_streams_runs_with_any_api_and_back() {
    for name in ["first-join", "late-rows", "state-never-shrinks", "side-output"] {
        let (scenario, plan) = compiled(preset(name).unwrap());
        for first in Api::ALL {
            let variant = Variant { api: Some(first), ..Variant::default() };
            let (scenario, plan) = derive(&scenario, &plan, &variant).unwrap();
            assert_eq!(plan.api(), first, "{name}");
            for second in Api::ALL {
                let sql = run_as(&scenario, &plan, second).unwrap();
                assert_eq!(sql.contains("joinlab."), second != Api::Sql, "{sql}");
                assert_eq!(compiled(Scenario { sql, ..scenario.clone() }).1.api(), second, "{name} {first:?}");
            }
        }
    }
    let (scenario, plan) = compiled(preset("stale-profile").unwrap());
    assert!(english(&run_as(&scenario, &plan, Api::CoProcess).unwrap_err()).contains("one join of two streams"));
}

#[test]
fn sql_matches_some_of_the_side_output_and_a_replay_all_of_it() {
    let (scenario, plan) = compiled(preset("side-output").unwrap());
    let all = [&Variant::default(), &scenario.variants[0], &scenario.variants[1]];
    let [aside, sql, replayed] = all.map(|variant| contender(&scenario, &plan, variant).run().totals());
    assert!(aside.matched < sql.matched && sql.matched < replayed.matched);
    assert_eq!(replayed.matched, aside.matched + aside.side_output);
}

#[test]
fn a_long_workload_is_cut_short_and_a_lost_setting_is_named() {
    let (mut scenario, plan) = compiled(preset("choosing-the-bound").unwrap());
    scenario.workload.rate = 1000.0;
    assert_eq!(shorten(&mut scenario, &plan), Some(scenario.workload.duration.0));
    assert!((MAX_EVENTS / 3..=MAX_EVENTS).contains(&scenario.workload.estimated_events(&plan)));
    assert_eq!(shorten(&mut scenario, &plan), None);

    let mut lost = variant(Rewrite::Regular);
    lost.choose("join1.upper", Some(1000.0));
    assert!(english(&derive(&scenario, &plan, &lost).unwrap_err()).contains("join1.upper"));
}

#[test]
fn a_lookup_and_a_join_have_match_rates_with_one_denominator() {
    let (scenario, plan) = compiled(preset("changes-as-a-stream").unwrap());
    let variants = [Variant::default(), variant(Rewrite::Lookup)];
    let [join, lookup] = variants.map(|it| contender(&scenario, &plan, &it).match_rate(Moment::END).unwrap());
    assert!((join - lookup).abs() <= 11.0 / 7200.0, "{join} against {lookup}");
}
