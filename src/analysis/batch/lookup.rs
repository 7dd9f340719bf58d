//! A lookup reads the database as it was when the row came.

use std::iter::repeat_n;

use super::{Batch, Rows};
use crate::rate::can_be_found;
use joinlab_core::{Map, Row, RowId, RowKind, Side, Value};
use joinlab_engine::LookupAnswer;
use joinlab_planner::plan::{Join, Lookup, NodeId};

/// What the database held for rows that did not come to a lookup when they came to the job.
#[derive(Clone, Debug, Default)]
pub struct DelayedLookups {
    /// For rows that came later, as after a window.
    by_origins: Map<(NodeId, Vec<RowId>), Vec<Row>>,
    /// An update that changes none of a row's values can be dropped on the way, and the older answer then stands.
    by_values: Map<(NodeId, Vec<Value>), Vec<Row>>,
}

impl DelayedLookups {
    /// `is_updated` says whether the lookup's input has updates.
    pub fn note(&mut self, node: NodeId, row: &Row, answer: &LookupAnswer, is_updated: bool) {
        let in_database = answer.current.as_ref().unwrap_or(&answer.found);
        self.by_origins.insert((node, row.origins().collect()), in_database.to_vec());
        if is_updated {
            self.by_values.insert((node, row.to_vec()), in_database.to_vec());
        }
    }

    fn get(&self, node: NodeId, row: &Row) -> Option<&Vec<Row>> {
        if self.by_origins.is_empty() {
            return None;
        }
        self.by_origins.get(&(node, row.origins().collect())).or_else(|| self.by_values.get(&(node, row.to_vec())))
    }
}

/// A database row, and the places in the input between which it was there.
struct Version<'a> {
    row: &'a Row,
    from: u32,
    until: u32,
}

impl Batch<'_> {
    pub(super) fn look_up(&self, id: NodeId, join: &Join, lookup: &Lookup) -> Rows {
        let by_key = self.versions_by_key(join, lookup);
        let primary_key = &self.plan.tables[lookup.table].primary_key;
        let is_unique = !primary_key.is_empty() && primary_key.iter().all(|it| join.keys[Side::Right].contains(it));
        let mut rows = Vec::new();
        for left in self.rows(self.plan.nodes[id].inputs[0])? {
            let has_key = join.keys[Side::Left].iter().all(|column| !left[*column].is_null());
            let versions = by_key.get(&left.key(&join.keys[Side::Left])).filter(|_| has_key).map_or(&[][..], |it| it);
            let (place, _) = self.arrival(&left);
            let written = &versions[..versions.partition_point(|version| version.from <= place)];
            let candidates = if is_unique { &written[written.len().saturating_sub(1)..] } else { written };
            let found: Vec<&Row> = match self.delayed_lookups.and_then(|delayed| delayed.get(id, &left)) {
                Some(found) => found.iter().filter(|row| can_be_found(self.plan, lookup, row)).collect(),
                None => candidates.iter().filter(|version| place < version.until).map(|version| version.row).collect(),
            };
            let before = rows.len();
            for stored in found {
                let right = self.select(&lookup.calc, stored)?;
                if self.meet(join, &left, &right)? {
                    let values = left.iter().chain(right.iter()).cloned();
                    rows.push(Row::derive(RowKind::Insert, values, [Some(&left), Some(&right)]));
                }
            }
            if rows.len() == before && join.kind.preserves(Side::Left) {
                let values = left.iter().cloned().chain(repeat_n(Value::Null, lookup.columns.len()));
                rows.push(Row::derive(RowKind::Insert, values, [Some(&left), None]));
            }
            super::check_size(rows.len())?;
        }
        Ok(rows)
    }

    /// The rows that the lookup could ever find, in order of writing.
    fn versions_by_key(&self, join: &Join, lookup: &Lookup) -> Map<Value, Vec<Version<'_>>> {
        let primary_key = &self.plan.tables[lookup.table].primary_key;
        let mut next_write: Map<Value, u32> = Map::default();
        let mut by_key: Map<Value, Vec<Version>> = Map::default();
        for row in self.tables[lookup.table].iter().rev() {
            let (from, _) = self.arrival(row);
            let until = if primary_key.is_empty() { None } else { next_write.insert(row.key(primary_key), from) };
            if row.kind.adds() && can_be_found(self.plan, lookup, row) {
                let version = Version { row, from, until: until.unwrap_or(u32::MAX) };
                by_key.entry(row.key(&join.keys[Side::Right])).or_default().push(version);
            }
        }
        for versions in by_key.values_mut() {
            versions.reverse();
        }
        by_key
    }
}
