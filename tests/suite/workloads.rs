//! The generator: that it gives what was asked for, and that the data holds still.

use std::collections::BTreeMap;
use std::rc::Rc;

use joinlab_core::{Event, EventTime, MINUTE, ProcTime, RowId, RowKind, SECOND, Value};
use joinlab_planner::plan::Plan;
use joinlab_scenario::Scenario;
use joinlab_scenario::run::{Run, Totals};
use joinlab_scenario::workload::{Generator, RowEdit, START};

pub struct Job {
    pub scenario: Scenario,
    pub plan: Rc<Plan>,
}

impl Job {
    pub fn new(mut scenario: Scenario) -> Self {
        let plan = scenario.compile().unwrap();
        Self { scenario, plan }
    }

    pub fn preset(name: &str) -> Self {
        Self::new(joinlab_scenario::preset(name).unwrap())
    }

    /// A scenario in `fixtures/figures`.
    pub fn figure(name: &str) -> Self {
        Self::new(Scenario::from_toml(&crate::common::read_fixture(&format!("figures/{name}.toml"))).unwrap())
    }

    pub fn with(mut self, knobs: &[(&str, f64)]) -> Self {
        for (id, value) in knobs {
            self.scenario.workload.set(&self.plan, id, *value).unwrap();
        }
        self
    }

    pub fn rewritten(&self, from: &str, to: &str) -> Self {
        assert!(self.scenario.sql.contains(from), "{from}");
        Self::new(Scenario { sql: self.scenario.sql.replace(from, to), ..self.scenario.clone() })
    }

    /// The same tables and rows under another query, which takes the place of the script's last line.
    pub fn asking(&self, query: &str) -> Self {
        self.rewritten(self.scenario.sql.trim_end().lines().last().unwrap(), query)
    }

    pub fn generator(&self) -> Generator {
        Generator::new(&self.scenario.workload, &self.plan, self.scenario.seed).unwrap()
    }

    pub fn run(&self) -> Run {
        Run::new(self.plan.clone(), &self.scenario).unwrap()
    }

    pub fn totals(&self) -> Totals {
        let mut run = self.run();
        assert!(run.advance(u64::MAX, &mut |_| {}));
        run.totals()
    }

    /// Everything about every event.
    pub fn log(&self) -> Vec<String> {
        self.generator().map(|event| format!("{:?} {event:?}", id(&event))).collect()
    }

    pub fn events(&self, table: &str) -> Vec<Event> {
        let table = self.plan.table_named(table).unwrap();
        self.generator().filter(|event| event.table == table).collect()
    }
}

fn id(event: &Event) -> RowId {
    event.row.origins().next().unwrap()
}

fn time(event: &Event) -> i64 {
    event.row.iter().find_map(Value::as_time).unwrap().0
}

#[track_caller]
fn assert_share<T>(all: &[T], test: impl Fn(&T) -> bool, expected: f64) {
    let share = all.iter().filter(|item| test(item)).count() as f64 / all.len() as f64;
    let four_sigma = 4.0 * (expected * (1.0 - expected) / all.len() as f64).sqrt();
    assert!((share - expected).abs() <= four_sigma, "{share} of {} should be {expected}", all.len());
}

#[test]
fn shares_and_percentiles_come_out_as_asked() {
    let job = Job::preset("choosing-the-bound").with(&[("rate", 5.0)]);
    let (orders, payments) = (job.events("orders"), job.events("payments"));
    assert_eq!(orders.len(), 5 * 3 * 3600);
    let ordered: BTreeMap<_, _> = orders.iter().map(|order| (id(order).entity, time(order))).collect();
    let delays: BTreeMap<_, _> = payments.iter().map(|p| (id(p).entity, time(p) - ordered[&id(p).entity])).collect();
    assert_share(&orders, |order| delays.contains_key(&id(order).entity), 0.9);
    let delays: Vec<_> = delays.into_values().collect();
    for (minutes, share) in [(1, 0.5), (5, 0.93), (30, 0.997), (60, 1.0)] {
        assert_share(&delays, |delay| *delay <= minutes * MINUTE, share);
    }
}

#[test]
fn disorder_comes_out_as_asked() {
    let knobs = [("late_share", 0.1), ("duplicates", 0.2), ("null_keys", 0.3)];
    let job =
        knobs.iter().fold(Job::preset("retractions"), |job, (id, v)| job.with(&[(&format!("tables.orders.{id}"), *v)]));
    let (firsts, copies): (Vec<_>, Vec<_>) = job.events("orders").into_iter().partition(|event| id(event).ordinal == 0);
    assert_share(&firsts, |order| order.at.0 - time(order) > 3 * SECOND, 0.1);
    assert_share(&firsts, |order| order.row[0].is_null(), 0.3);
    assert_share(
        &firsts,
        |order| copies.iter().any(|copy| id(copy).entity == id(order).entity && copy.row == order.row),
        0.2,
    );
    let skewed = Job::preset("retractions").with(&[("tables.orders.clock_skew", -60_000.0)]).events("orders");
    assert!(skewed.iter().all(|order| (MINUTE..=MINUTE + 3 * SECOND).contains(&(order.at.0 - time(order)))));
}

#[test]
fn skew_comes_out_as_asked() {
    let users = |knobs: &[(&str, f64)]| -> Vec<i64> {
        let job = Job::preset("retractions").with(&[("rate", 5.0)]).with(knobs);
        job.events("orders").iter().map(|order| order.row[1].as_int().unwrap()).collect()
    };
    for skew in [0.0, 0.7, 1.0, 1.4] {
        let picked = users(&[("populations.user.size", 50_000.0), ("populations.user.skew", skew)]);
        let weight = |ranks: i64| (1..=ranks).map(|rank| (rank as f64).powf(-skew)).sum::<f64>();
        for ranks in [100, 1024, 10_000, 50_000] {
            assert_share(&picked, |user| (1..=ranks).contains(user), weight(ranks) / weight(50_000));
        }
    }
    assert_share(&users(&[("populations.user.hot_share", 0.3)]), |user| *user == 1, 0.3);
    assert_share(&users(&[("populations.user.new_share", 0.2)]), |user| *user > 5000, 0.2);
}

#[test]
fn the_rate_follows_the_curve_and_the_burst() {
    let between = |orders: &[Event], from: i64, until: i64| {
        orders.iter().filter(|order| (from * MINUTE..until * MINUTE).contains(&(time(order) - START.0))).count() as f64
    };
    let burst = Job::preset("retractions").with(&[("burst.factor", 10.0)]).events("orders");
    assert_eq!([between(&burst, 5, 10), between(&burst, 10, 15), between(&burst, 15, 20)], [300.0, 3000.0, 300.0]);
    let day = Job::preset("retractions").with(&[("rate", 0.1), ("duration", 86_400_000.0), ("daily_curve", 0.5)]);
    let day = day.events("orders");
    assert_eq!(day.len(), 8640);
    assert!((between(&day, 570, 630) / between(&day, 1290, 1350) - 3.0).abs() < 0.1);
}

#[test]
fn a_partition_lags_and_goes_silent() {
    let job = Job::preset("slow-partition").with(&[("tables.orders.silence.length", 600_000.0)]);
    for payment in job.events("payments") {
        let (written, lag) = (time(&payment) - START.0, payment.at.0 - time(&payment));
        if payment.partition != 7 || !(19 * MINUTE..=66 * MINUTE).contains(&written) {
            assert!(lag <= 3 * SECOND);
        } else if (20 * MINUTE..34 * MINUTE).contains(&written) {
            assert!(lag >= 15 * MINUTE);
        }
    }
    let first = job.events("orders").into_iter().find(|order| order.partition == 0).unwrap();
    assert!((10 * MINUTE..11 * MINUTE).contains(&(first.at - START)));
}

/// Jobs that between them use every kind of row.
pub fn busy_jobs() -> Vec<Job> {
    let short = [("duration", 600_000.0)];
    let changing = [
        ("tables.payments.update_share", 0.5),
        ("tables.payments.delete_share", 0.3),
        ("tables.payments.late_share", 0.2),
    ];
    let keyed = |connector: &str| {
        let keyed = format!(", PRIMARY KEY (pay_id) NOT ENFORCED) WITH ('connector' = {connector}");
        let plain = ") WITH ('connector' = 'kafka', 'topic' = 'payments', 'format' = 'json'";
        Job::preset("retractions").with(&short).rewritten(plain, &keyed)
    };
    let dimension = [
        ("populations.product.new_share", 0.2),
        ("tables.dim_products.update_rate", 1.0),
        ("tables.dim_products.delete_share", 0.3),
        ("tables.dim_products.partitions", 3.0),
    ];
    vec![
        keyed("'kafka', 'format' = 'debezium-json'").with(&changing),
        keyed("'upsert-kafka', 'key.format' = 'json', 'value.format' = 'json'").with(&changing),
        Job::preset("changes-as-a-stream").with(&short).with(&dimension),
        Job::preset("stale-profile").with(&short).with(&[("rate", 1.0), ("populations.user.size", 64.0)]),
        Job::preset("three-streams").with(&[("rate", 0.0002)]),
        Job::preset("late-rows").with(&short),
        Job::preset("wrong-clock").with(&[("rate", 0.1)]),
        Job::preset("slow-partition")
            .with(&[("rate", 0.1)])
            .rewritten("CREATE TABLE orders", "SET 'table.exec.source.idle-timeout' = '1 min';\nCREATE TABLE orders"),
    ]
}

#[test]
fn events_arrive_in_order_with_unique_ids_that_tell_their_arrival() {
    for job in busy_jobs() {
        let (generator, events): (_, Vec<_>) = (job.generator(), job.generator().collect());
        assert!(events.is_sorted_by_key(|event| event.at));
        assert_eq!(events.iter().map(id).collect::<std::collections::BTreeSet<_>>().len(), events.len());
        events.iter().for_each(|event| assert_eq!(generator.arrival(id(event)), Some(event.at), "{event:?}"));
        let estimate = job.scenario.workload.estimated_events(&job.plan) as f64;
        assert!((0.8..1.35).contains(&(estimate / events.len() as f64)), "{estimate} for {}", events.len());
    }
}

#[test]
fn a_changelog_retracts_exactly_what_it_said_and_an_upsert_feed_sends_tombstones() {
    let jobs = busy_jobs();
    for events in [jobs[0].events("payments"), jobs[2].events("dim_products")] {
        let mut table = BTreeMap::new();
        for Event { row, .. } in &events {
            match row.kind.adds() {
                true => assert_eq!(table.insert(row[0].as_int(), row), None),
                false => assert_eq!(table.remove(&row[0].as_int()), Some(row)),
            }
        }
        assert!([RowKind::UpdateBefore, RowKind::Delete].iter().all(|kind| events.iter().any(|e| e.row.kind == *kind)));
    }
    let upserts = jobs[1].events("payments");
    let tombstones: Vec<_> = upserts.iter().filter(|event| !event.row.kind.adds()).collect();
    assert!(tombstones.len() > 50);
    for Event { row, .. } in tombstones {
        assert!(row.kind == RowKind::Delete && !row[0].is_null() && row[1..].iter().all(Value::is_null));
    }
}

#[test]
fn changing_the_sql_leaves_the_rows_alone() {
    let job = Job::preset("choosing-the-bound").with(&[("duration", 600_000.0)]);
    let inferred = Job::new(Scenario::from_sql(&job.scenario.sql));
    for job in [job, inferred] {
        let log = job.log();
        for (from, to) in [
            ("'5' MINUTE", "'2' HOUR"),
            ("'5' SECOND", "'1' MINUTE"),
            ("LEFT JOIN", "JOIN"),
            ("MINUTE;", "MINUTE WHERE amount > 9;"),
        ] {
            assert!(job.rewritten(from, to).log() == log, "{to}");
        }
    }
}

#[test]
fn turning_one_knob_leaves_the_other_draws_alone() {
    let base = || Job::preset("retractions").with(&[("duration", 300_000.0)]);
    let rows = |job: &Job, table| -> BTreeMap<_, _> {
        job.events(table).into_iter().map(|e| (id(&e), (e.at, e.row))).collect()
    };
    let (orders, payments) = (rows(&base(), "orders"), rows(&base(), "payments"));
    for knob in
        base().scenario.workload.knobs(&base().plan).iter().filter(|knob| knob.id.starts_with("tables.payments."))
    {
        let turned = base().with(&[(&knob.id, knob.max.min(20_000.0))]);
        assert_eq!(rows(&turned, "orders"), orders, "{}", knob.id);
    }
    for more in [
        ("tables.payments.share", 1.0),
        ("tables.payments.duplicates", 0.5),
        ("tables.payments.rows", 3.0),
        ("duration", 400_000.0),
    ] {
        let turned = rows(&base().with(&[more]), "payments");
        assert!(turned.len() > payments.len() && payments.iter().all(|(id, row)| turned[id] == *row), "{more:?}");
    }
    let slower = rows(&base().with(&[("tables.payments.delay.p50", 50_000.0)]), "payments");
    assert!(slower != payments && payments.iter().all(|(id, (_, row))| slower[id].1[..3] == row[..3]));
    let mut reseeded = base();
    reseeded.scenario.seed = 1;
    assert_ne!(rows(&reseeded, "orders"), orders);
}

#[test]
fn every_knob_reads_back_works_at_its_limits_and_refuses_more() {
    for job in busy_jobs().into_iter().take(4) {
        for knob in job.scenario.workload.knobs(&job.plan) {
            for value in [knob.min, knob.max] {
                let turned = Job { scenario: job.scenario.clone(), plan: job.plan.clone() }.with(&[(&knob.id, value)]);
                let knobs = turned.scenario.workload.knobs(&job.plan);
                assert_eq!(knobs.iter().find(|other| other.id == knob.id).unwrap().value, value, "{}", knob.id);
                if !["rate", "tables.dim_products.update_rate", "tables.dim_users.update_rate"]
                    .contains(&knob.id.as_str())
                {
                    assert!(turned.generator().take(150).is_sorted_by_key(|event| event.at), "{}", knob.id);
                }
            }
            for value in [knob.min - 1.0, knob.max + 1.0, f64::NAN] {
                let mut workload = job.scenario.workload.clone();
                assert_eq!(workload.set(&job.plan, &knob.id, value).unwrap_err().id, "workload-out-of-range");
                assert_eq!(workload, job.scenario.workload);
            }
        }
    }
}

#[test]
fn a_small_workload_becomes_a_list_with_the_same_rows_and_ids() {
    for job in busy_jobs().into_iter().take(4) {
        let mut job = job.with(&[("duration", 40_000.0)]);
        let log = job.log();
        job.scenario.workload.events = Some(job.scenario.workload.listed(&job.plan, 0).unwrap());
        assert_eq!(Job::new(Scenario::from_toml(&job.scenario.to_toml()).unwrap()).log(), log);
    }
    let large = Job::preset("retractions");
    assert_eq!(large.scenario.workload.listed(&large.plan, 0).unwrap_err().id, "workload-too-many-to-edit");
}

#[test]
fn editing_rows_changes_the_outcome() {
    let mut job = Job::preset("first-join");
    assert_eq!((job.totals().matched, job.totals().padded), (5, 3));
    assert_eq!(
        ["'50' SECOND", "'90' SECOND"].map(|bound| job.rewritten("'30' SECOND", bound).totals().matched),
        [6, 7]
    );
    let [order, payment] = [0, 1].map(|table| move |entity| RowId { table, entity, ordinal: 0 });
    let at = |seconds| START.0 + seconds * SECOND;
    for (edit, matched) in [
        (RowEdit::Add { table: 1, at: ProcTime(at(50)), partner: Some(order(3)) }, 6),
        (RowEdit::Move { id: payment(2), time: Some(EventTime(at(40))), arrival: Some(ProcTime(at(41))) }, 7),
        (RowEdit::Move { id: payment(1), time: None, arrival: Some(ProcTime(at(170))) }, 6),
        (RowEdit::Delete(order(8)), 5),
    ] {
        job.scenario.workload.edit(&job.plan, 0, edit).unwrap();
        assert_eq!(job.totals().matched, matched, "{edit:?}");
    }
    assert!(job.scenario.workload.edit(&job.plan, 0, RowEdit::Delete(order(8))).is_err());
}
