//! Changes to a few rows. Any of them can be taken out, and the rest still make a well-formed changelog.

use std::collections::BTreeMap;

use joinlab_core::{Duration, Millis, RowKind, TableId};
use joinlab_planner::plan::{Feed, Plan};
use joinlab_scenario::workload::{Listed, STEPS, Stated};

#[derive(Clone, Debug)]
pub struct Plot {
    /// The scenario's, from which the rows' values are drawn.
    pub seed: u32,
    pub changes: Vec<Change>,
    /// The time between two changes.
    pub pause: Millis,
    /// A longer wait between the opening rows and the later changes.
    pub interval: Millis,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub subject: Subject,
    pub action: Action,
    pub is_opening: bool,
}

/// One row of a table, through all its versions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Subject {
    pub table: TableId,
    pub entity: u32,
    pub step: u32,
}

#[derive(Clone, Debug)]
pub enum Action {
    /// Inserts the row, or updates it if it exists. `shift` is how far its event time is from its arrival.
    Put {
        version: u32,
        values: BTreeMap<String, Stated>,
        shift: Millis,
    },
    Delete,
    /// Sends the row's insert once more.
    Repeat,
}

impl Plot {
    pub fn len(&self) -> usize {
        self.changes.len()
    }

    pub fn without(&self, place: usize) -> Self {
        let mut shorter = self.clone();
        shorter.changes.remove(place);
        shorter
    }

    pub fn listed(&self, plan: &Plan) -> Vec<Listed> {
        let mut events: Vec<Listed> = Vec::new();
        let mut current: BTreeMap<Subject, Listed> = BTreeMap::new();
        for (change, place) in self.changes.iter().zip(1..) {
            let Subject { table, entity, step } = change.subject;
            let (name, feed) = (&plan.tables[table].name, plan.tables[table].feed);
            let at = Duration(place * self.pause + if change.is_opening { 0 } else { self.interval });
            let mut send = |row: &Listed, op: RowKind| {
                let earlier = events.iter().filter(|it| (&it.table, it.entity) == (name, entity)).count() as u32;
                let time = row.time.or(Some(row.at)).filter(|time| *time != at);
                events.push(Listed { at, time, op, ordinal: earlier * STEPS + step, ..row.clone() });
            };
            match (&change.action, current.get(&change.subject).cloned()) {
                (Action::Put { version, values, shift }, old) => {
                    let (table, time, values) = (name.clone(), Some(Duration(at.0 + shift)), values.clone());
                    let new = Listed { at, table, entity, time, version: *version, values, ..Listed::default() };
                    match old.filter(|_| feed != Feed::Append) {
                        None => send(&new, RowKind::Insert),
                        Some(old) => {
                            if feed == Feed::Changelog {
                                send(&old, RowKind::UpdateBefore);
                            }
                            send(&new, RowKind::UpdateAfter);
                        }
                    }
                    current.insert(change.subject, new);
                }
                (Action::Delete, Some(old)) if feed != Feed::Append => {
                    let values = if feed == Feed::Upsert { BTreeMap::new() } else { old.values.clone() };
                    send(&Listed { values, ..old }, RowKind::Delete);
                    current.remove(&change.subject);
                }
                (Action::Repeat, Some(old)) => send(&old, RowKind::Insert),
                (Action::Delete | Action::Repeat, _) => {}
            }
        }
        events
    }
}
