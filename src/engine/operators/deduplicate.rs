//! `ROW_NUMBER() = 1` over inserts: Flink's deduplicate functions and `FastTop1Function`.

use std::rc::Rc;

use jiff::tz::TimeZone;

use super::{Operator, Upserts, millis};
use crate::context::{Context, Timer};
use crate::element::InputId;
use crate::failure::Failure;
use crate::report::{DropReason, Removal, Until};
use crate::state::{Keyed, Visit};
use joinlab_core::{EventTime, Millis, OrderedMap, Row, RowKind, Value};
use joinlab_planner::plan::{Node, Rank, RankStrategy};

/// Keeps each key's best row so far, and emits an update as soon as a better one comes.
#[derive(Clone)]
pub struct KeepOne {
    rank: Rc<Rank>,
    rows: Keyed<Row>,
    upserts: Upserts,
    has_ttl: bool,
}

impl KeepOne {
    pub fn new(rank: &Rank, node: &Node, ttl: Option<Millis>) -> Self {
        Self { rank: Rc::new(rank.clone()), rows: Keyed::new(ttl), upserts: Upserts::of(node), has_ttl: ttl.is_some() }
    }

    fn replaces(&self, new: &Row, old: &Row) -> bool {
        match self.rank.strategy {
            RankStrategy::Deduplicate { rowtime: false, keep_last } => keep_last,
            RankStrategy::Deduplicate { rowtime: true, keep_last: true } => self.rank.compare(new, old).is_le(),
            _ => self.rank.compare(new, old).is_lt(),
        }
    }

    fn ties(&self, new: &Row, old: &Row) -> bool {
        matches!(self.rank.strategy, RankStrategy::Top1) && self.rank.compare(new, old).is_eq() && new != old
    }
}

impl Operator for KeepOne {
    fn row(&mut self, _: InputId, key: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        let old = self.rows.get(&key);
        if let Some(old) = old.filter(|old| !self.replaces(&row, old)) {
            let is_tie = context.is_reporting() && self.ties(&row, old);
            context.dropped(&row, if is_tie { DropReason::Tied } else { DropReason::Duplicate });
            return Ok(());
        }
        // On processing time Flink holds back a repeat, but compares kinds too, and heap state keeps a row as the very
        // object that was emitted. So only the repeat of a row that left as +I is held back.
        let by_arrival = matches!(self.rank.strategy, RankStrategy::Deduplicate { rowtime: false, .. });
        let repeat = by_arrival && !self.has_ttl && old.is_some_and(|old| old.kind == RowKind::Insert && *old == row);
        let kind = if old.is_some() && !repeat { RowKind::UpdateAfter } else { RowKind::Insert };
        let old = self.rows.replace(&key, row.with_kind(kind), Removal::Displaced, context);
        if !repeat {
            self.upserts.emit(old.as_ref(), &row, context);
        }
        Ok(())
    }

    fn expire(&mut self, _: Value, context: &mut Context) {
        self.rows.expire(context);
    }

    fn state(&self, _: &TimeZone, visit: &mut Visit) {
        self.rows.visit(visit);
    }
}

/// Holds each key's earliest row until the watermark shows that no earlier one can come. Late rows are dropped.
#[derive(Clone)]
pub struct FirstOnWatermark {
    time: usize,
    waiting: OrderedMap<Value, Row>,
    emitted: Keyed<Row>,
}

impl FirstOnWatermark {
    pub fn new(rank: &Rank, ttl: Option<Millis>) -> Self {
        Self { time: rank.order[0].column, waiting: OrderedMap::default(), emitted: Keyed::new(ttl) }
    }

    fn time(&self, row: &Row) -> EventTime {
        EventTime(millis(row, self.time))
    }
}

impl Operator for FirstOnWatermark {
    fn row(&mut self, input: InputId, key: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        let time = self.time(&row);
        if time < context.watermark() {
            context.dropped_late(input, &row);
        } else if self.emitted.get(&key).is_none() && self.waiting.get(&key).is_none_or(|old| time < self.time(old)) {
            context.set_timer(Timer::Event(time), key.clone());
            if let Some(old) = self.waiting.insert(key, row.clone()) {
                context.removed(input, &old, Removal::Displaced);
            }
            context.stored(input, &row, Until::Watermark(time));
        } else {
            context.dropped(&row, DropReason::Duplicate);
        }
        Ok(())
    }

    fn timer(&mut self, timer: Timer, key: Value, context: &mut Context) -> Result<(), Failure> {
        if self.waiting.get(&key).is_some_and(|row| Timer::Event(self.time(row)) == timer)
            && let Some(row) = self.waiting.swap_remove(&key)
        {
            context.removed(InputId::FIRST, &row, Removal::Evicted);
            self.emitted.replace(&key, row.clone(), Removal::Displaced, context);
            context.emit(row);
        }
        Ok(())
    }

    fn expire(&mut self, _: Value, context: &mut Context) {
        self.emitted.expire(context);
    }

    fn state(&self, _: &TimeZone, visit: &mut Visit) {
        for (key, row) in &self.waiting {
            visit(InputId::FIRST, key, row, 1, Until::Watermark(self.time(row)));
        }
        self.emitted.visit(visit);
    }
}
