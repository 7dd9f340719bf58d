//! The user's own data: files as people save them, replay, the fit, and what an export hides.

mod exports;
mod files;

use std::collections::BTreeMap;
use std::rc::Rc;

use joinlab_core::Event;
use joinlab_planner::plan::Plan;
use joinlab_protocol::text::english;
use joinlab_scenario::Scenario;
use joinlab_scenario::run::{Run, Totals};
use joinlab_scenario::workload::Generator;
use joinlab_scenario::workload::import::File;
use joinlab_views::Problem;

const ORDERS: &str = include_str!("../../../fixtures/samples/orders.csv");
const PAYMENTS: &str = include_str!("../../../fixtures/samples/payments.csv");

struct Job {
    scenario: Scenario,
    plan: Rc<Plan>,
}

impl Job {
    fn new(sql: &str) -> Self {
        let mut scenario = Scenario::from_sql(sql);
        Self { plan: scenario.compile().unwrap(), scenario }
    }

    /// Orders and payments, joined within five minutes.
    fn shop() -> Self {
        Self::new(&shop_sql())
    }

    fn with(mut self, files: &[(&str, &str)]) -> Self {
        let file = |(table, text): &(&str, &str)| (table.to_string(), File::new("data.txt", text, BTreeMap::new()));
        self.scenario.workload.import(&self.plan, files.iter().map(file).collect()).unwrap();
        self
    }

    /// The events that a file gives the first table.
    fn read(mut self, text: &str, options: &[(&str, &str)]) -> Result<Vec<Event>, Problem> {
        let file = File::new("data.txt", text, options.iter().map(|(a, b)| (a.to_string(), b.to_string())).collect());
        file.preview(&self.plan, 0).1?;
        self.scenario.workload.import(&self.plan, [(self.plan.tables[0].name.clone(), file)].into())?;
        Ok(self.events().filter(|event| event.table == 0).collect())
    }

    fn events(&self) -> Generator {
        Generator::new(&self.scenario.workload, &self.plan, 0).unwrap()
    }

    fn totals(&self) -> Totals {
        let mut run = Run::new(self.plan.clone(), &self.scenario).unwrap();
        while !run.advance(10_000, &mut |_| {}) {}
        run.totals()
    }

    fn findings(&self) -> Vec<String> {
        self.scenario.workload.findings(&self.plan).into_iter().map(|finding| finding.message.id.into()).collect()
    }

    fn reopened(mut scenario: Scenario) -> Self {
        Self { plan: scenario.compile().unwrap(), scenario }
    }
}

fn shop_sql() -> String {
    joinlab_scenario::preset("choosing-the-bound").unwrap().sql
}

fn samples() -> Job {
    Job::shop().with(&[("orders", ORDERS), ("payments", PAYMENTS)])
}

#[test]
fn replay_matches_what_a_count_of_the_files_gives() {
    let time = |line: &str| line.rsplit(',').next().unwrap().parse::<jiff::civil::DateTime>().unwrap();
    let placed: BTreeMap<_, _> = ORDERS.lines().skip(1).map(|line| (line.split(',').next(), time(line))).collect();
    let delays = PAYMENTS.lines().skip(1).map(|line| time(line).duration_since(placed[&line.split(',').nth(1)]));
    let totals = samples().totals();
    assert_eq!(totals.matched, delays.filter(|delay| delay.as_secs() <= 300).count() as u64);
    assert_eq!(totals.events_in as usize, ORDERS.lines().count() + PAYMENTS.lines().count() - 2);
    assert_eq!(totals.late, 0);
}

#[test]
fn a_link_holds_the_fit_and_no_rows_unless_asked() {
    let text = ORDERS.lines().take(20).collect::<Vec<_>>().join("\n");
    let mut job = Job::shop().with(&[("orders", &text)]);
    job.scenario.view.page.insert("search".into(), "50001".into());
    let shared = Job::reopened(Scenario::from_link(&job.scenario.to_link().unwrap()).unwrap());
    assert_eq!(shared.scenario.workload, job.scenario.workload.generated());
    assert!(!shared.scenario.to_toml().contains("50001") && !shared.scenario.to_toml().contains("data.txt"));
    assert_eq!(shared.scenario.workload.link_holds().unwrap().id, "import-link-fitted");

    job.scenario.workload.data.in_links = true;
    let shared = Job::reopened(Scenario::from_link(&job.scenario.to_link().unwrap()).unwrap());
    assert_eq!(shared.totals().digest, job.totals().digest);
    assert_eq!(shared.scenario.workload.link_holds().unwrap().id, "import-link-rows");
}

#[test]
fn a_scenario_file_loses_nothing_even_of_columns_that_are_declared_later() {
    let orders = "order_id,order_time,note\n1,2026-03-14 10:00:00,\"''' \\ \"\"\"\"\"\" é\"\n";
    let job = Job::shop().with(&[("orders", orders), ("payments", PAYMENTS)]);
    let mut saved = Job::reopened(Scenario::from_toml(&job.scenario.to_toml()).unwrap()).scenario;
    assert_eq!(saved, job.scenario);
    saved.sql = saved.sql.replacen("order_id BIGINT,", "note STRING, order_id BIGINT,", 1);
    let order = Job::reopened(saved).events().find(|event| event.table == 0).unwrap();
    assert_eq!(order.row[0].as_text(), Some("''' \\ \"\"\" é"));
}

#[test]
fn files_outlast_another_script() {
    let mut scenario = samples().scenario;
    let digest = samples().totals().digest;
    scenario.sql = "CREATE TABLE t (a INT) WITH ('connector' = 'kafka', 'format' = 'json'); SELECT a FROM t".into();
    let mut other = Job::reopened(scenario);
    assert!(!other.scenario.workload.is_replayed() && other.totals().events_in > 0);
    other.scenario.sql = shop_sql();
    assert_eq!(Job::reopened(other.scenario).totals().digest, digest);
}

#[test]
fn a_table_without_a_file_gets_rows_for_the_keys_of_the_other() {
    for (table, text) in [("orders", ORDERS), ("payments", PAYMENTS)] {
        let job = Job::shop().with(&[(table, text)]);
        let share = job.totals().matched as f64 / text.lines().count() as f64;
        assert!((0.7..0.95).contains(&share), "{table}: {share}");
        assert_eq!(job.findings(), ["import-generated"]);
    }
}

#[test]
fn a_database_is_full_before_the_stream_begins() {
    let sql = "CREATE TABLE clicks (user_id STRING, pt AS PROCTIME()) WITH ('connector' = 'kafka', 'format' = 'json');
        CREATE TABLE users (id STRING, joined TIMESTAMP(3), PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'jdbc');
        SELECT * FROM clicks v JOIN users FOR SYSTEM_TIME AS OF v.pt u ON u.id = v.user_id";
    let clicks = ("clicks", "user_id\nann\nbo\ncy\nann\n");
    let users = ("users", "id,joined\nann,2030-01-01 00:00:00\nbo,2001-01-01 00:00:00\n");
    assert_eq!(Job::new(sql).with(&[clicks, users]).totals().matched, 3);
    assert_eq!(Job::new(sql).with(&[clicks]).totals().matched, 4);
}

#[test]
fn a_file_that_no_longer_suits_the_sql_stops_the_run_and_says_why() {
    let mut scenario = samples().scenario;
    scenario.sql = scenario.sql.replace("pay_time", "paid_at");
    let job = Job::reopened(scenario);
    let error = english(&Run::new(job.plan, &job.scenario).err().unwrap());
    assert!(error.starts_with("data.txt: The job needs paid_at"), "{error}");
}
