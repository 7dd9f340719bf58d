//! Aggregates over `TUMBLE`, `HOP` and `CUMULATE`, in either syntax.
//!
//! Flink shares slices between overlapping windows. One group for each window gives the same rows.

use std::rc::Rc;

use indexmap::map::Entry;
use jiff::tz::TimeZone;

use super::accumulator::Group;
use super::data_views::TtlClock;
use super::{Operator, millis};
use crate::context::{Context, Timer};
use crate::element::InputId;
use crate::failure::Failure;
use crate::report::{Removal, ReportKind};
use crate::state::{Panes, Visit};
use joinlab_core::{Row, RowKind, Value};
use joinlab_planner::plan::{Aggregate, AggregateWindow};

/// Emits each key's result once, when its window closes. A row is dropped only if all its windows have closed.
#[derive(Clone)]
pub struct WindowAggregate {
    aggregate: Rc<Aggregate>,
    over: AggregateWindow,
    panes: Panes<Group>,
}

impl WindowAggregate {
    pub fn new(aggregate: &Aggregate, over: AggregateWindow) -> Self {
        Self { aggregate: Rc::new(aggregate.clone()), over, panes: Panes::new(over.window) }
    }

    /// Returns whether the window was still open.
    fn add(&mut self, end: i64, key: &Value, row: &Row, context: &mut Context) -> bool {
        let Some((panes, until)) = self.panes.window(end, context) else { return false };
        let entry = panes.entry(key.clone());
        if let Entry::Occupied(group) = &entry {
            context.removed(InputId::FIRST, &group.get().result, Removal::Replaced);
        }
        let group = entry.or_insert_with(|| Group::new(&self.aggregate, row));
        group.accumulate(&self.aggregate, row, TtlClock::NO_TTL);
        context.stored(InputId::FIRST, &group.result, until);
        true
    }
}

impl Operator for WindowAggregate {
    fn row(&mut self, input: InputId, key: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        let AggregateWindow { window, column, attached, .. } = self.over;
        let mut in_time = false;
        if attached {
            in_time = self.add(millis(&row, column), &key, &row, context);
        } else if window.proctime || !row[column].is_null() {
            let time = if window.proctime { context.now().0 } else { millis(&row, column) };
            for (_, end) in window.assign(time, &context.shared.zone) {
                in_time |= self.add(end, &key, &row, context);
            }
        }
        if in_time {
            context.report(row.entry, ReportKind::Aggregated);
        } else {
            context.dropped_late(input, &row);
        }
        Ok(())
    }

    fn timer(&mut self, _: Timer, key: Value, context: &mut Context) -> Result<(), Failure> {
        let (end, panes) = self.panes.close(&key);
        let edges = self.over.window.columns(end, &context.shared.zone);
        for Group { result, size, .. } in panes {
            context.removed(InputId::FIRST, &result, Removal::Evicted);
            if size != 0 {
                context.emit(Row::derive(RowKind::Insert, result.iter().chain(&edges).cloned(), [Some(&result), None]));
            }
        }
        Ok(())
    }

    fn state(&self, zone: &TimeZone, visit: &mut Visit) {
        for (key, group, until) in self.panes.iter(zone) {
            visit(InputId::FIRST, key, &group.result, 1, until);
        }
    }
}
