//! Top-N over inserts, and over updates that only improve a row.

use std::ops::Range;
use std::rc::Rc;

use jiff::tz::TimeZone;

use super::places::Places;
use crate::context::Context;
use crate::element::InputId;
use crate::failure::Failure;
use crate::operators::Operator;
use crate::report::{DropReason, Removal};
use crate::state::{Expiry, Visit, until};
use joinlab_core::{Millis, OrderedMap, ProcTime, Row, Value};
use joinlab_planner::plan::{SortColumn, compare_rows};

/// Flink's `AppendOnlyTopNFunction` and `UpdatableTopNFunction`. No row is deleted or gets worse, so a row that has
/// dropped out can be forgotten.
#[derive(Clone)]
pub struct FastTopN {
    order: Rc<[SortColumn]>,
    /// If the input has updates: the columns by which a row replaces its earlier version.
    upsert_key: Option<Rc<[usize]>>,
    places: Places,
    keys: OrderedMap<Value, Buffer>,
    expiry: Expiry<Value>,
}

/// One key's rows, best first and then in order of arrival.
#[derive(Clone, Default)]
struct Buffer {
    rows: Vec<Row>,
    /// When each row's TTL ends.
    deadlines: Vec<ProcTime>,
}

impl Buffer {
    fn insert(&mut self, at: usize, row: &Row, deadline: ProcTime, context: &mut Context) {
        context.stored(InputId::FIRST, row, until(deadline));
        self.rows.insert(at, row.clone());
        self.deadlines.insert(at, deadline);
    }

    fn remove(&mut self, at: usize, why: Removal, context: &mut Context) -> Row {
        context.removed(InputId::FIRST, &self.rows[at], why);
        self.deadlines.remove(at);
        self.rows.remove(at)
    }

    /// Where the rows that tie with this one are, or would be.
    fn ties(&self, row: &Row, order: &[SortColumn]) -> Range<usize> {
        let start = self.rows.partition_point(|other| compare_rows(order, other, row).is_lt());
        start..self.rows.partition_point(|other| compare_rows(order, other, row).is_le())
    }

    /// When it updates each place, Flink keeps one row more than it emits, and all rows that tie with that one.
    fn trim(&mut self, last_place: usize, order: &[SortColumn], context: &mut Context) {
        let Some(spare) = self.rows.get(last_place) else { return };
        for at in (self.ties(spare, order).end..self.rows.len()).rev() {
            self.remove(at, Removal::Displaced, context);
        }
    }
}

impl FastTopN {
    pub fn new(order: &[SortColumn], upsert_key: Option<&[usize]>, places: Places, ttl: Option<Millis>) -> Self {
        let upsert_key = upsert_key.map(Rc::from);
        Self { order: order.into(), upsert_key, places, keys: OrderedMap::default(), expiry: Expiry::new(ttl) }
    }

    fn add(&mut self, key: Value, mut row: Row, context: &mut Context) {
        let buffer = self.keys.entry(key.clone()).or_default();
        let last_place = self.places.range.end;
        let ties = buffer.ties(&row, &self.order);
        let at = ties.end;
        if at == buffer.rows.len() && at >= last_place {
            context.dropped(&row, DropReason::Duplicate);
            return;
        }
        let deadline = self.expiry.write(|| key, context);
        // Over inserts, the rows that tie are one state entry, so writing one restarts the TTL of all.
        if self.upsert_key.is_none() {
            buffer.deadlines[ties].fill(deadline);
        }
        buffer.insert(at, &row, deadline, context);
        if self.places.updates_each_place() {
            let followers = buffer.rows[at + 1..].iter_mut().collect();
            self.places.insert(&mut row, at + 1, followers, context);
            buffer.trim(last_place, &self.order, context);
        } else {
            self.places.admit(&row, at + 1, buffer.rows.get(last_place), context);
            if buffer.rows.len() > last_place {
                buffer.remove(last_place, Removal::Displaced, context);
            }
        }
    }

    fn update(&mut self, key: Value, old_at: usize, row: Row, context: &mut Context) {
        let deadline = self.expiry.write(|| key.clone(), context);
        let buffer = &mut self.keys[&key];
        let old = buffer.remove(old_at, Removal::Replaced, context);
        let change = compare_rows(&self.order, &row, &old);
        let at = if change.is_eq() { old_at } else { buffer.ties(&row, &self.order).end };
        buffer.insert(at, &row, deadline, context);
        if !self.places.updates_each_place() {
            self.places.move_up(&old, &row, at + 1, &[], context);
        } else if change.is_gt() {
            // The planner rules this out, but it happens once the state of an earlier operator has expired.
            self.places.move_down(&old, &row, old_at + 1, &buffer.rows[old_at..at], context);
        } else {
            self.places.move_up(&old, &row, at + 1, &buffer.rows[at + 1..=old_at], context);
            if change.is_lt() && old_at >= self.places.range.end {
                buffer.trim(self.places.range.end, &self.order, context);
            }
        }
    }

    /// Where the row's earlier version is.
    fn find(&self, key: &Value, row: &Row) -> Option<usize> {
        let upsert_key = self.upsert_key.as_ref()?;
        self.keys.get(key)?.rows.iter().position(|old| upsert_key.iter().all(|column| old[*column] == row[*column]))
    }
}

impl Operator for FastTopN {
    fn row(&mut self, _: InputId, key: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        match self.find(&key, &row) {
            Some(old_at) => self.update(key, old_at, row, context),
            None => self.add(key, row, context),
        }
        Ok(())
    }

    fn expire(&mut self, _: Value, context: &mut Context) {
        while let Some(key) = self.expiry.next_due(context) {
            let Some(buffer) = self.keys.get_mut(&key) else { continue };
            for at in (0..buffer.rows.len()).rev() {
                if buffer.deadlines[at] <= context.now() {
                    buffer.remove(at, Removal::Expired, context);
                }
            }
            if buffer.rows.is_empty() {
                self.keys.swap_remove(&key);
            }
        }
    }

    fn state(&self, _: &TimeZone, visit: &mut Visit) {
        for (key, buffer) in &self.keys {
            for (row, deadline) in buffer.rows.iter().zip(&buffer.deadlines) {
                visit(InputId::FIRST, key, row, 1, until(*deadline));
            }
        }
    }
}
