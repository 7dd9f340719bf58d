//! The table that a sink's changes fold into.

use smallvec::SmallVec;

use super::columns::compared_columns;
use joinlab_core::{OrderedMap, Row, Value};
use joinlab_planner::plan::{NodeId, Plan};

/// A retraction looks among this many equal rows for the one that came from the same input rows.
const MAX_SEARCHED: usize = 32;

pub enum SinkTable {
    Appended(Vec<Row>),
    /// By the sink's primary key.
    Upserted(Vec<usize>, OrderedMap<Value, Row>),
    /// By all of a row's values, which is how a retraction names it.
    Retracted(Vec<usize>, OrderedMap<Value, SmallVec<[Row; 1]>>),
}

impl SinkTable {
    pub fn new(plan: &Plan, id: NodeId) -> Self {
        let node = &plan.nodes[id];
        let sink = node.sink().expect("the node is a sink");
        if !sink.key.is_empty() {
            Self::Upserted(sink.key.clone(), OrderedMap::default())
        } else if plan.nodes[node.inputs[0]].mode.is_insert_only() {
            Self::Appended(Vec::new())
        } else if sink.table.is_some_and(|table| !plan.tables[table].takes_any_change()) {
            Self::Retracted((0..node.columns.len()).collect(), OrderedMap::default())
        } else {
            // Nothing stores the rows of a bare `SELECT` or of `print`, so a clock in them does no harm.
            Self::Retracted(compared_columns(plan, id), OrderedMap::default())
        }
    }

    pub fn write(&mut self, row: &Row) {
        match self {
            Self::Appended(rows) => rows.push(row.clone()),
            Self::Upserted(key, rows) if row.kind.adds() => {
                rows.insert(row.key(key), row.clone());
            }
            Self::Upserted(key, rows) => {
                rows.swap_remove(&row.key(key));
            }
            Self::Retracted(columns, rows) if row.kind.adds() => {
                rows.entry(row.key(columns)).or_default().push(row.clone());
            }
            Self::Retracted(columns, rows) => {
                let values = row.key(columns);
                let Some(equal) = rows.get_mut(&values) else { return };
                let mut latest = (0..equal.len()).rev().take(MAX_SEARCHED);
                let same = latest.find(|place| equal[*place].origins().eq(row.origins()));
                equal.swap_remove(same.unwrap_or(0));
                if equal.is_empty() {
                    rows.swap_remove(&values);
                }
            }
        }
    }

    /// Equal rows that can be retracted count as one.
    pub fn len(&self) -> usize {
        match self {
            Self::Appended(rows) => rows.len(),
            Self::Upserted(_, rows) => rows.len(),
            Self::Retracted(_, rows) => rows.len(),
        }
    }

    pub fn rows(&self) -> Vec<Row> {
        match self {
            Self::Appended(rows) => rows.clone(),
            Self::Upserted(_, rows) => rows.values().cloned().collect(),
            Self::Retracted(_, rows) => rows.values().flatten().cloned().collect(),
        }
    }
}
