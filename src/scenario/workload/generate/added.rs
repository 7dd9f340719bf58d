//! Rows for a table that is added to a job whose rows are listed, so that its joins have something to match.

use std::collections::{BTreeMap, BTreeSet};

use super::stream::{Pending, Stream};
use super::{Generator, List};
use crate::workload::{Listed, Population, START, Workload, leaves};
use joinlab_core::{Message, Value, text};
use joinlab_planner::plan::Plan;

impl Workload {
    /// The rows that the generator gives this table for the entities, or the members, that the listed rows have.
    pub(in crate::workload) fn rows_for(&self, table: &str, plan: &Plan, seed: u32) -> Result<Vec<Listed>, Message> {
        let fixed = Generator::new(self, plan, seed)?.fixed;
        let stream_of = |name: &str| fixed.streams.iter().find(|stream| plan.tables[stream.table].name == name);
        let (Some(own), Some(list)) = (stream_of(table), &fixed.listed) else { return Ok(Vec::new()) };
        let mut rows = Vec::new();
        let mut collect =
            |row: Pending| rows.push(own.listed(&Pending { arrival: row.arrival.max(START.0), ..row }, plan));
        if let Some(population) = &own.spec.population {
            for member in self.members_in(list, population, plan) {
                own.member_row(member, None, &mut collect);
            }
        } else {
            for (entity, (partner, time)) in self.first_rows(own, stream_of) {
                own.rows_beside(partner, entity, time, &mut collect);
            }
        }
        Ok(rows)
    }

    /// Each entity's first row in the table that `own` follows or, if it follows none, in any stream.
    fn first_rows<'a>(
        &self,
        own: &Stream,
        stream_of: impl Fn(&str) -> Option<&'a Stream>,
    ) -> BTreeMap<u32, (&'a Stream, i64)> {
        let mut first_rows = BTreeMap::new();
        for row in self.events.iter().flatten() {
            let is_followed = own.spec.follows.as_ref().is_none_or(|parent| *parent == row.table);
            if let Some(stream) = stream_of(&row.table).filter(|stream| is_followed && stream.members.is_none()) {
                first_rows.entry(row.entity).or_insert((stream, START.0 + row.time.unwrap_or(row.at).0));
            }
        }
        first_rows
    }

    /// The members of a population that the listed rows refer to.
    fn members_in(&self, list: &List, population: &str, plan: &Plan) -> BTreeSet<u32> {
        let mut members = BTreeSet::new();
        for (id, table) in plan.tables.iter().enumerate() {
            let Some(spec) = self.tables.get(&table.name) else { continue };
            for leaf in leaves(table, id) {
                if spec.columns.get(&leaf.name).and_then(|field| field.population()) != Some(population) {
                    continue;
                }
                for event in list.events.iter().filter(|event| event.table == id) {
                    let value = nested(&event.row[leaf.source.column], &leaf.source.path);
                    members.extend(value.and_then(|value| member_named(value, self.populations.get(population)?)));
                }
            }
        }
        members
    }
}

fn nested<'a>(value: &'a Value, path: &[usize]) -> Option<&'a Value> {
    match (value, path) {
        (_, []) => Some(value),
        (Value::Row(fields), [field, rest @ ..]) => nested(&fields[*field], rest),
        _ => None,
    }
}

/// A column holds a member's name, if it has one, or else its number.
fn member_named(value: &Value, population: &Population) -> Option<u32> {
    let written = text::plain(value)?;
    match population.names.iter().position(|name| **name == *written) {
        Some(place) => Some(place as u32 + 1),
        None => written.parse::<f64>().ok().map(|number| number as u32),
    }
}
