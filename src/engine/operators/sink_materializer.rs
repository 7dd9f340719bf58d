//! What stands before an upsert sink whose key is not the query's: several live rows may claim one sink key.

use std::rc::Rc;

use jiff::tz::TimeZone;

use super::Operator;
use crate::context::{Context, Timer};
use crate::element::InputId;
use crate::failure::Failure;
use crate::report::{Removal, Until};
use crate::state::{Keyed, Visit};
use joinlab_core::{Millis, OrderedMap, Row, RowKind, Value, msg};
use joinlab_planner::sql::ast::OnConflict;

/// Where the row that `row` updates or retracts stands: by upsert key or, without one, by all its values.
fn find(rows: &[Row], row: &Row, upsert_key: &[usize]) -> Option<usize> {
    rows.iter().position(|other| match upsert_key {
        [] => other == row,
        key => key.iter().all(|column| other[*column] == row[*column]),
    })
}

/// Adds a row to a sink key's live rows. Returns the one that it replaces.
fn add(rows: &mut Vec<Row>, row: Row, upsert_key: &[usize]) -> Option<Row> {
    if let Some(at) = find(rows, &row, upsert_key).filter(|_| !upsert_key.is_empty()) {
        return Some(std::mem::replace(&mut rows[at], row));
    }
    rows.push(row);
    None
}

/// Flink's `SinkUpsertMaterializer`: the newest live row wins, and retracting it restores the one before.
#[derive(Clone)]
pub struct Materializer {
    upsert_key: Rc<[usize]>,
    live: Keyed<Vec<Row>>,
}

impl Materializer {
    pub fn new(upsert_key: &[usize], ttl: Option<Millis>) -> Self {
        Self { upsert_key: upsert_key.into(), live: Keyed::new(ttl) }
    }
}

impl Operator for Materializer {
    fn row(&mut self, input: InputId, key: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        if row.kind.adds() {
            let (rows, until) = self.live.write(&key, Vec::new, context);
            context.emit(row.with_kind(if rows.is_empty() { RowKind::Insert } else { RowKind::UpdateAfter }));
            if let Some(old) = add(rows, row.clone(), &self.upsert_key) {
                context.removed(input, &old, Removal::Replaced);
            }
            context.stored(input, &row, until);
        } else if let Some(at) = self.live.get(&key).and_then(|rows| find(rows, &row, &self.upsert_key)) {
            let (rows, _) = self.live.write(&key, Vec::new, context);
            context.removed(input, &rows.remove(at), Removal::Retracted);
            match rows.last() {
                Some(previous) if at == rows.len() => context.emit(previous.with_kind(RowKind::UpdateAfter)),
                Some(_) => {}
                None => {
                    context.emit(row.with_kind(RowKind::Delete));
                    self.live.remove(&key, Removal::Retracted, context);
                }
            }
        }
        Ok(())
    }

    fn expire(&mut self, _: Value, context: &mut Context) {
        self.live.expire(context);
    }

    fn state(&self, _: &TimeZone, visit: &mut Visit) {
        self.live.visit(visit);
    }
}

/// Flink's `WatermarkCompactingSinkMaterializer`, for `DO NOTHING` and `DO ERROR`. It folds a key's changes at the next
/// watermark, so that a retraction and an addition that arrive out of order are no conflict.
#[derive(Clone)]
pub struct Compactor {
    upsert_key: Rc<[usize]>,
    on_conflict: OnConflict,
    buffers: OrderedMap<Value, Vec<Row>>,
    current: Keyed<Row>,
}

impl Compactor {
    pub fn new(upsert_key: &[usize], on_conflict: OnConflict, ttl: Option<Millis>) -> Self {
        Self { upsert_key: upsert_key.into(), on_conflict, buffers: OrderedMap::default(), current: Keyed::new(ttl) }
    }
}

impl Operator for Compactor {
    fn row(&mut self, input: InputId, key: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        let next = context.watermark() + 1;
        let buffer = self.buffers.entry(key.clone()).or_insert_with(|| {
            context.set_timer(Timer::Event(next), key);
            Vec::new()
        });
        if let Some(at) = buffer.iter().position(|other| other.kind.adds() != row.kind.adds() && *other == row) {
            context.removed(input, &buffer.remove(at), Removal::Retracted);
        } else {
            context.stored(input, &row, Until::Watermark(next));
            buffer.push(row);
        }
        Ok(())
    }

    fn timer(&mut self, _: Timer, key: Value, context: &mut Context) -> Result<(), Failure> {
        let previous = self.current.get(&key).cloned();
        let mut live = Vec::from_iter(previous.clone());
        for change in self.buffers.swap_remove(&key).unwrap_or_default() {
            context.removed(InputId::FIRST, &change, Removal::Evicted);
            if change.kind.adds() {
                add(&mut live, change, &self.upsert_key);
            } else if let Some(at) = find(&live, &change, &self.upsert_key) {
                live.remove(at);
            }
        }
        let (kind, row) = match (previous, &live[..]) {
            (_, [_, _, ..]) if self.on_conflict == OnConflict::Error => {
                return Err(Failure::fatal(msg!("engine-key-conflict")));
            }
            (None, [first, ..]) => (RowKind::Insert, first.clone()),
            (Some(previous), [only]) if previous != *only => (RowKind::UpdateAfter, only.clone()),
            (Some(previous), []) => (RowKind::Delete, previous),
            _ => return Ok(()),
        };
        context.emit(row.with_kind(kind));
        if kind.adds() {
            self.current.replace(&key, row, Removal::Replaced, context);
        } else {
            self.current.remove(&key, Removal::Retracted, context);
        }
        Ok(())
    }

    fn expire(&mut self, _: Value, context: &mut Context) {
        self.current.expire(context);
    }

    fn state(&self, _: &TimeZone, visit: &mut Visit) {
        self.current.visit(visit);
        for (key, buffer) in &self.buffers {
            for row in buffer.iter() {
                visit(InputId::FIRST, key, row, 1, Until::Forever);
            }
        }
    }
}
