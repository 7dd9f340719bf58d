//! Whatever the cluster does, an event-time job on inserts with nothing late ends with the same result.

use std::collections::BTreeMap;

use joinlab_core::{Duration, Side};
use joinlab_engine::cluster::{Cluster, Spread, replicable};

use super::random::{input, queries};
use super::*;
use crate::common::Random;

const PARTITIONS: u32 = 3;

/// Each row of the result, and how often it stands.
fn fold(mut engine: Engine, events: Vec<Event>) -> (BTreeMap<String, i64>, usize) {
    events.into_iter().for_each(|event| engine.push(event).unwrap());
    while !engine.is_settled() {
        engine.advance_to(engine.now() + 10_000).unwrap();
    }
    engine.finish().unwrap();
    let mut result = BTreeMap::new();
    for row in engine.drain_output() {
        *result.entry(format!("{:?}", &*row)).or_default() += if row.kind.adds() { 1 } else { -1 };
    }
    result.retain(|_, count| *count != 0);
    (result, engine.restarts().len())
}

/// The query with random options, writing to a sink that is transactional unless its rows are their own keys.
fn job(query: &str, random: &mut Random) -> (Rc<Plan>, bool) {
    let (sets, query) = query.rsplit_once(';').unwrap_or(("", query));
    let bare = compile(&script(&format!("{sets};{query}")));
    let columns = bare.sink().columns.iter().enumerate().map(|(at, column)| format!("c{at} {}", column.ty));
    let keyed = bare.sink().mode.is_insert_only() && random.below(2) == 0;
    let guarantee = if keyed { "at-least-once" } else { "exactly-once" };
    let sql = format!(
        "{sets}; SET 'parallelism.default' = '{}'; SET 'execution.checkpointing.interval' = '{} s';
        SET 'execution.checkpointing.unaligned.enabled' = '{}'; SET 'table.exec.mini-batch.enabled' = '{}';
        SET 'table.exec.mini-batch.allow-latency' = '20 s'; SET 'table.exec.mini-batch.size' = '1000000';
        CREATE TABLE out_ ({}) WITH ('connector' = 'kafka', 'format' = 'debezium-json', 'sink.delivery-guarantee' = '{guarantee}');
        INSERT INTO out_ {query}",
        1 + random.below(6),
        10 + random.below(80),
        random.below(2) == 0,
        random.below(3) == 0,
        columns.collect::<Vec<_>>().join(", ").replace(" NOT NULL", ""),
    );
    (compile(&script(&sql)), keyed)
}

fn cluster(plan: &Plan, random: &mut Random) -> Cluster {
    let crashes = (0..random.below(3)).map(|_| Duration(100_000 + random.below(280_000))).collect();
    let mut cluster = Cluster { crashes, task_managers: 2, buffer_rows: 1, heap_gb: 1e4, ..Cluster::default() };
    cluster.scale = [1.0, 1e5, 5e5][random.below(3) as usize];
    for (place, (node, join)) in plan.joins().enumerate() {
        let sides: Vec<Side> = replicable(plan, node, join);
        if let Some(side) = sides.get(random.below(2) as usize) {
            let spread =
                Spread { salts: 1 + random.below(5) as u32, broadcast: random.below(4) == 0, copied: Some(*side) };
            cluster.joins.insert(format!("join{}", place + 1), spread);
        }
    }
    cluster
}

#[test]
fn no_crash_parallelism_or_salt_changes_the_final_result() {
    let (mut restarts, mut spread) = (0, 0);
    for (number, query) in (0..).zip(queries()).filter(|(_, query)| !query.contains("_cdc")) {
        for seed in (0..6).map(|round| number * 10 + round) {
            let random = &mut Random(seed);
            let mut lines = input(seed, 3, false);
            let appends = lines.iter_mut().filter(|line| ["orders", "payments", "parcels"].contains(&line.table));
            appends.for_each(|line| line.partition = random.below(PARTITIONS.into()) as u32);
            let (plan, keyed) = job(&query, random);
            let (cluster, partitions) = (cluster(&plan, random), vec![PARTITIONS; plan.tables.len()]);
            let timed = Engine::on_cluster(plan.clone(), &partitions, &cluster, ProcTime(START), 0).unwrap();
            let (mut expected, _) = fold(Engine::new(plan.clone(), &partitions), events(&plan, &lines));
            let (mut actual, count) = fold(timed, events(&plan, &lines));
            if keyed {
                expected.values_mut().chain(actual.values_mut()).for_each(|count| *count = 1);
            }
            assert_eq!(actual, expected, "seed {seed}: {query}\n{cluster:?}\n{:?}", plan.config.properties);
            restarts += count;
            spread += cluster.joins.values().filter(|it| it.salts > 1 && plan.config.parallelism > 1).count();
        }
    }
    assert!(restarts > 200 && spread > 50, "{restarts} restarts, {spread} spread joins");
}
