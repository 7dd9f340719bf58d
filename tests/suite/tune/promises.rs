//! On random jobs and workloads, the recommended SQL does in a plain run what Tune said that it would.

use joinlab_analysis::MatchCounter;
use joinlab_analysis::result::Audit;
use joinlab_analysis::tune::{Size, Study, Tuner};
use joinlab_scenario::Scenario;
use joinlab_scenario::run::Run;
use joinlab_views::tuning::{Goal, Metric, Requirements, Verdict};

use super::{INTERVAL, REGULAR, scenario_text};
use crate::common::{draws, in_parallel};

const SHAPES: [&str; 7] = [
    INTERVAL,
    REGULAR,
    "SELECT o.order_id, p.pay_id, s.ship_id FROM orders o LEFT JOIN payments p ON o.order_id = p.order_id
     LEFT JOIN ships s ON o.order_id = s.order_id;",
    "SELECT c.order_id, c.status, p.pay_id FROM carts c JOIN payments p ON c.order_id = p.order_id;",
    "SELECT c.order_id, c.status, p.pay_id, s.ship_id FROM carts c LEFT JOIN payments p ON c.order_id = p.order_id
     LEFT JOIN ships s ON c.order_id = s.order_id;",
    "SELECT o.order_id, s.ship_id FROM orders o LEFT JOIN (SELECT * FROM (
       SELECT *, ROW_NUMBER() OVER (PARTITION BY order_id ORDER BY t DESC) AS n FROM ships) WHERE n = 1) s
     ON o.order_id = s.order_id;",
    "SELECT c.order_id, c.status FROM carts c WHERE NOT EXISTS (SELECT 1 FROM payments p WHERE p.order_id = c.order_id);",
];

fn random_scenario(seed: u64) -> (Scenario, Requirements) {
    let mut draw = draws(seed);
    let mut pick = |choices: &[&'static str]| choices[draw(choices.len())];
    let query = SHAPES[seed as usize % SHAPES.len()];
    let first = if query.contains("carts") { "carts" } else { "orders" };
    let mut rest = format!("seed = {seed}\n[workload]\nrate = 0.02\nduration = \"10 h\"\n[workload.tables.{first}]\n");
    if first == "carts" {
        rest +=
            &format!("update_share = 0.6\ndelete_share = 0.2\nchange_after = \"{}\"\n", pick(&["2 min", "1 h", "9 h"]));
    }
    for table in ["payments", "ships"].into_iter().filter(|table| query.contains(table)) {
        let delay = pick(&[r#"p50 = "20 s", p100 = "9 min""#, r#"p50 = "1 min", p90 = "1 h", p100 = "20 h""#]);
        rest += &format!("[workload.tables.{table}]\nfollows = \"{first}\"\nshare = 0.8\ndelay = {{ {delay} }}\n");
        rest += &format!("rows = {}\nlate_share = {}\n", pick(&["1", "2"]), pick(&["0.0", "0.03"]));
    }
    let ttl = pick(&["0 s", "10 s", "3 min", "30 d"]);
    let limit = pick(&["0.9", "0.98"]).parse().unwrap();
    let metrics = [&[Metric::MatchRate][..], &[Metric::Correct], &[Metric::MatchRate, Metric::Correct]][draw(3)];
    let mut requirements = Requirements::new(metrics.iter().map(|metric| Goal::new(*metric, limit)).collect());
    requirements.outage *= draw(2) as i64;
    (
        Scenario::from_toml(&scenario_text(&format!("SET 'table.exec.state.ttl' = '{ttl}'; {query}"), &rest)).unwrap(),
        requirements,
    )
}

/// The match rate and `correct` of a plain run.
fn rerun(mut scenario: Scenario) -> [f64; 2] {
    let mut run = Run::new(scenario.compile().unwrap(), &scenario).unwrap();
    run.set_reporting(true);
    let (mut matches, mut audit) = (MatchCounter::new(run.plan()), Audit::new(&run));
    run.advance(u64::MAX, &mut |step| {
        matches.record(&step);
        audit.record(&step);
    });
    [matches.finish().job.share().unwrap(), audit.finish(&run).unwrap().correctness.share()]
}

#[test]
fn the_recommended_sql_keeps_its_promises_when_it_is_run() {
    let seeds: Vec<u64> = (0..4 * SHAPES.len() as u64).collect();
    let mended = in_parallel(&seeds, |seed| {
        let (scenario, requirements) = random_scenario(*seed);
        let mut compiled = scenario.clone();
        let plan = compiled.compile().unwrap();
        let mut tuner = Tuner::new(Study::new(&compiled, &plan, Size::Events(3000)).unwrap());
        tuner.recommend(requirements.clone());
        while tuner.findings().recommendation.is_none() {
            assert!(!tuner.advance(100_000), "seed {seed}: {:?}", tuner.findings().problem);
        }
        let found = tuner.findings().recommendation.clone().unwrap();
        let before = rerun(scenario.clone());
        let [rate, correct] = rerun(Scenario { sql: found.sql.clone(), ..scenario });
        let story =
            format!("seed {seed}: {before:?} became {rate} and {correct} for {requirements:?} by {:?}", found.changes);
        assert_eq!(found.verdict, Verdict::Met, "{story}\n{:?}", found.headline);
        let limit = requirements.goals[0].limit;
        assert!(requirements.goal(Metric::MatchRate).is_none() || rate >= limit, "{story}");
        let floor = if requirements.goal(Metric::Correct).is_some() { limit } else { limit.min(before[1]) };
        assert!(correct >= floor, "{story}");
        before.iter().any(|figure| *figure < limit)
    });
    let count = mended.iter().filter(|was_mended| **was_mended).count();
    assert!(4 * count >= seeds.len(), "only {count} jobs needed mending");
}
