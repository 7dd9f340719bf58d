//! Input past each limit of `docs/limits.md` is refused, or stops the run, by name.

use joinlab_core::{Event, ProcTime, Row, RowId, RowKind, Value};
use joinlab_engine::{Engine, FailureKind};
use joinlab_scenario::Scenario;
use joinlab_scenario::run::Ending;

use crate::workloads::Job;

#[test]
fn a_workload_that_gives_no_rows_stops() {
    let job = Job::preset("choosing-the-bound").with(&[("tables.orders.share", 0.0), ("rate", 100_000.0)]);
    let mut run = job.run();
    assert!(run.advance(10, &mut |_| {}));
    assert!(matches!(run.ending(), Some(Ending::Stopped(why)) if why.id == "workload-barren"));
}

#[test]
fn one_event_may_not_fill_memory() {
    let table = |name| format!("CREATE TABLE {name} (k INT, text STRING) WITH ('connector' = 'kafka');");
    let sql = format!("{} {} SELECT * FROM a JOIN b ON a.k = b.k", table("a"), table("b"));
    let mut engine = Engine::new(Scenario::from_sql(sql).compile().unwrap(), &[]);
    let wide = Value::from("x".repeat(1 << 20));
    let mut push = |table: u16, entity, text| {
        let row = Row::new(RowKind::Insert, RowId { table, entity, ordinal: 0 }, [Value::Int(1), text]);
        engine.push(Event { at: ProcTime(0), table: table.into(), partition: 0, row })
    };
    (0..600).for_each(|entity| push(0, entity, entity.to_string().into()).unwrap());
    assert_eq!(push(1, 0, wide).unwrap_err().kind(), FailureKind::Limit);
}

#[test]
fn a_slice_of_a_join_without_a_key_has_fewer_steps() {
    let job = Job::preset("retractions").rewritten("o.order_id = p.order_id", "o.order_id < -p.order_id");
    let mut run = job.run();
    run.advance(5000, &mut |_| {});
    let before = run.engine().pairs_tested();
    assert!(!run.advance(500, &mut |_| {}));
    assert!((20_000..33_000).contains(&(run.engine().pairs_tested() - before)));
}

#[test]
fn a_list_of_too_many_entries_is_refused() {
    let mut job = Job::preset("slow-partition");
    let faults = job.scenario.workload.tables.values_mut().map(|it| &mut it.faults).find(|it| !it.is_empty()).unwrap();
    faults.resize(257, faults[0].clone());
    assert_eq!(joinlab_scenario::run::Run::new(job.plan, &job.scenario).err().unwrap().id, "workload-too-long-a-list");
}

#[test]
fn only_data_files_may_make_a_scenario_file_large() {
    let text = format!("# [workload.data.files.a]\nversion = 1\nsql = [{}]", "0,".repeat(3 << 20));
    assert_eq!(Scenario::from_toml(&text).unwrap_err().id, "scenario-too-large");
}
