//! A workload that lists its events, and edits to single rows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Duration, Generator, LONGEST, START, Workload};
use joinlab_core::{DataType, EventTime, Message, ProcTime, RowId, RowKind, TableId, Value, json, msg};
use joinlab_planner::plan::Plan;

/// The most events that can be edited by hand.
const MAX_LISTED: usize = 500;

/// One event. The table's column generators give it the values that it does not state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Listed {
    /// When it arrives, since the start. Events that arrive together keep their order in the list.
    pub at: Duration,
    pub table: String,
    pub entity: u32,
    /// Tells apart the rows that one entity gives one table.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ordinal: u32,
    /// Its event time since the start, if that is not when it arrives.
    #[serde(default, skip_serializing_if = "is_default")]
    pub time: Option<Duration>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub op: RowKind,
    /// How many times the row has been updated; each version draws its values anew.
    #[serde(default, skip_serializing_if = "is_default")]
    pub version: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub partition: u16,
    #[serde(default, skip_serializing_if = "is_default")]
    pub values: BTreeMap<String, Stated>,
}

/// A value in a list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Stated {
    Text(String),
    Bool(bool),
    Int(i64),
    Float(f64),
    /// Written `[]`, since TOML has no word for it.
    Null([u8; 0]),
}

impl Stated {
    /// `None` for a nested value, which a list cannot state.
    pub fn of(value: &Value, ty: &DataType) -> Option<Self> {
        if value.is_null() { Some(Self::Null([])) } else { serde_json::from_str(&json::write_value(value, ty)).ok() }
    }

    /// `None` if a column of this type cannot hold it.
    pub(crate) fn read(&self, ty: &DataType) -> Option<Value> {
        json::read_value(&self.json(), ty)
    }

    pub(super) fn json(&self) -> String {
        match self {
            Self::Text(text) => json::quote(text),
            Self::Bool(bool) => bool.to_string(),
            Self::Int(int) => int.to_string(),
            Self::Float(float) => float.to_string(),
            Self::Null(_) => "null".into(),
        }
    }
}

/// For serde, to leave out what goes without saying.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum RowEdit {
    /// A new row that happens and arrives at `at`. With a partner, it belongs to the same entity and so has its keys.
    Add {
        table: TableId,
        at: ProcTime,
        partner: Option<RowId>,
    },
    Delete(RowId),
    /// Changes the row's event time, its arrival, or both.
    Move {
        id: RowId,
        time: Option<EventTime>,
        arrival: Option<ProcTime>,
    },
}

impl Listed {
    pub(super) fn id(&self, table: TableId) -> RowId {
        RowId { table: table as u16, entity: self.entity, ordinal: self.ordinal }
    }
}

impl Workload {
    /// Whether it is small enough for [`Self::edit`].
    pub fn is_editable(&self, plan: &Plan) -> bool {
        self.events.is_some() || (!self.is_replayed() && self.estimated_events(plan) <= MAX_LISTED as u64)
    }

    /// The same events with the same ids, as a list.
    pub fn listed(&self, plan: &Plan, seed: u32) -> Result<Vec<Listed>, Message> {
        match &self.events {
            Some(events) => Ok(events.clone()),
            None if self.is_editable(plan) => Ok(Generator::new(self, plan, seed)?.into_list(plan).collect()),
            None => Err(msg!("workload-too-many-to-edit", limit = MAX_LISTED)),
        }
    }

    /// Changes one row, after turning a generated workload into a list. A failed edit changes nothing.
    pub fn edit(&mut self, plan: &Plan, seed: u32, edit: RowEdit) -> Result<(), Message> {
        let mut events = self.listed(plan, seed)?;
        let since_start = |time: i64, least| Duration(time.saturating_sub(START.0).clamp(least, LONGEST));
        let find = |id: RowId| {
            let has_id = |event: &Listed| plan.table_named(&event.table).is_some_and(|table| event.id(table) == id);
            events.iter().position(has_id).ok_or_else(|| msg!("workload-no-such-row"))
        };
        match edit {
            RowEdit::Add { table, at, partner } => {
                let table = plan.tables.get(table).ok_or_else(|| msg!("workload-no-such-row"))?.name.clone();
                let unused = || events.iter().map(|event| event.entity).max().unwrap_or(0).saturating_add(1);
                let entity = partner.map_or_else(unused, |partner| partner.entity);
                let taken =
                    |ordinal| events.iter().any(|e| e.table == table && (e.entity, e.ordinal) == (entity, ordinal));
                let ordinal = (0..).find(|ordinal| !taken(*ordinal)).unwrap_or(0);
                events.push(Listed { at: since_start(at.0, 0), table, entity, ordinal, ..Listed::default() });
            }
            RowEdit::Delete(id) => drop(events.remove(find(id)?)),
            RowEdit::Move { id, time, arrival } => {
                let index = find(id)?;
                let event = &mut events[index];
                let time = time.map_or(event.time.unwrap_or(event.at), |time| since_start(time.0, -LONGEST));
                event.at = arrival.map_or(event.at, |arrival| since_start(arrival.0, 0));
                event.time = (time != event.at).then_some(time);
            }
        }
        events.sort_by_key(|event| event.at);
        self.events = Some(events);
        Ok(())
    }
}
