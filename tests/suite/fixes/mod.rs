//! No fix breaks a job: each is safe by construction, is run before it is offered, and says what it loses.

mod dimensions;
mod page;
mod proofs;
mod ranges;
mod slow;

use std::collections::BTreeMap;
use std::rc::Rc;

use joinlab_analysis::advice::{self, Advice};
use joinlab_analysis::proof::Prover;
use joinlab_core::{Row, RowId};
use joinlab_planner::plan::Plan;
use joinlab_planner::sql::apply;
use joinlab_scenario::Scenario;
use joinlab_scenario::run::{Run, Totals};
use joinlab_views::proof::Proof;

use crate::common::read_fixture;

const TABLES: &str = "
CREATE TABLE orders (order_id BIGINT, user_id BIGINT, t TIMESTAMP(3), p AS PROCTIME(), WATERMARK FOR t AS t)
  WITH ('connector' = 'kafka', 'format' = 'json');
CREATE TABLE payments (pay_id BIGINT, order_id BIGINT, t TIMESTAMP(3), WATERMARK FOR t AS t)
  WITH ('connector' = 'kafka', 'format' = 'json');
CREATE TABLE users (user_id BIGINT, city STRING, t TIMESTAMP(3), PRIMARY KEY (user_id) NOT ENFORCED, WATERMARK FOR t AS t)
  WITH ('connector' = 'kafka', 'format' = 'debezium-json');
CREATE TABLE profiles (user_id BIGINT, city STRING, PRIMARY KEY (user_id) NOT ENFORCED)
  WITH ('connector' = 'upsert-kafka', 'key.format' = 'json', 'value.format' = 'json');
CREATE TABLE moves (user_id BIGINT, city STRING, p AS PROCTIME()) WITH ('connector' = 'kafka', 'format' = 'json');
CREATE TABLE levels (user_id BIGINT, city STRING, PRIMARY KEY (user_id) NOT ENFORCED) WITH ('connector' = 'jdbc');
";

/// A scenario that compiles.
#[derive(Clone)]
struct Job {
    scenario: Scenario,
    plan: Rc<Plan>,
}

/// What a run leaves, counted without the prover.
struct Outcome {
    totals: Totals,
    /// For each row of the sink's table, the input rows that it was made from.
    rows: Vec<Vec<RowId>>,
}

impl Job {
    fn new(mut scenario: Scenario) -> Self {
        let plan = scenario.compile().unwrap_or_else(|error| panic!("{error:?}\n{}", scenario.sql));
        Self { scenario, plan }
    }

    fn of(query: &str) -> Self {
        Self::new(Scenario::from_sql(format!("{TABLES}{query}")))
    }

    fn harm(name: &str) -> Self {
        Self::new(Scenario::from_toml(&read_fixture(&format!("harm/{name}.toml"))).unwrap())
    }

    fn with_sql(&self, sql: &str) -> Self {
        Self::new(Scenario { sql: sql.into(), ..self.scenario.clone() })
    }

    fn advice(&self) -> Vec<Advice> {
        advice::of(&self.scenario, &self.plan)
    }

    fn advice_ids(&self) -> Vec<&'static str> {
        self.advice().iter().map(|advice| advice.id).collect()
    }

    /// The job after the first fix with edits that this advice has.
    fn fixed(&self, id: &str) -> Option<Self> {
        let mut fixes = self.advice().into_iter().filter(|advice| advice.id == id).filter_map(|advice| advice.fix);
        let fix = fixes.find(|fix| !fix.edits.is_empty())?;
        Some(self.with_sql(&apply(&self.scenario.sql, &fix.edits)))
    }

    fn prove(&self, fixed: &Self) -> Proof {
        Prover::new(&self.scenario).prove(&fixed.scenario.sql)
    }

    fn run(&self) -> Outcome {
        let key = self.plan.first_sink().sink().unwrap().key.clone();
        let mut table = BTreeMap::<String, Vec<Vec<RowId>>>::new();
        let mut write = |row: &Row| {
            let name = if key.is_empty() { format!("{:?}", &row[..]) } else { format!("{:?}", row.key(&key)) };
            let (equal, origins) = (table.entry(name).or_default(), row.origins().collect::<Vec<_>>());
            if (!key.is_empty() || !row.kind.adds()) && !equal.is_empty() {
                equal.remove(equal.iter().position(|known| *known == origins).unwrap_or(0));
            }
            if row.kind.adds() {
                equal.push(origins);
            }
        };
        let mut run = Run::new(self.plan.clone(), &self.scenario).unwrap();
        run.advance(u64::MAX, &mut |step| step.output.iter().for_each(&mut write));
        Outcome { totals: run.totals(), rows: table.into_values().flatten().collect() }
    }
}
