//! Inserts with a primary key that already has a row. Flink trusts the key, and does not check it.

use crate::batch::Batch;
use joinlab_core::{Map, RowId, RowKind, Set, TableId, Value};
use joinlab_planner::plan::{Feed, Plan, StateContents};

#[derive(Clone, Debug)]
pub struct Duplicates {
    pub table: TableId,
    pub count: u64,
    /// That of the first.
    pub key: Value,
    /// Both inserts of each pair.
    pub rows: Set<RowId>,
}

pub fn find(plan: &Plan, batch: &Batch) -> Vec<Duplicates> {
    (0..plan.tables.len())
        .filter(|table| trusts_key(plan, *table))
        .filter_map(|table| in_table(plan, batch, table))
        .collect()
}

/// Whether a second insert becomes a second row. An upsert replaces the first, and so does a `ChangelogNormalize`.
fn trusts_key(plan: &Plan, id: TableId) -> bool {
    let Some(mut node) = plan.source_of(id) else { return false };
    while let [(reader, _)] = plan.readers(node)[..] {
        match plan.nodes[reader].state() {
            Some(state) if state.contents == StateContents::LatestRows => return false,
            Some(_) => break,
            None => node = reader,
        }
    }
    let table = &plan.tables[id];
    !table.primary_key.is_empty() && matches!(table.feed, Feed::Changelog | Feed::Append)
}

fn in_table(plan: &Plan, batch: &Batch, table: TableId) -> Option<Duplicates> {
    let mut live: Map<Value, RowId> = Map::default();
    let mut found: Option<Duplicates> = None;
    for row in batch.changes(table) {
        let (key, id) = (row.key(&plan.tables[table].primary_key), row.origins().next()?);
        if !row.kind.adds() {
            live.remove(&key);
        } else if let Some(first) = live.insert(key.clone(), id).filter(|_| row.kind == RowKind::Insert) {
            let duplicates = found.get_or_insert(Duplicates { table, count: 0, key, rows: Set::default() });
            duplicates.count += 1;
            duplicates.rows.extend([first, id]);
        }
    }
    found
}
