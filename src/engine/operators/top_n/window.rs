//! `ROW_NUMBER()` within a window: Flink's `WindowRank` and `WindowDeduplicate`.

use std::rc::Rc;

use jiff::tz::TimeZone;
use smallvec::SmallVec;

use super::places::Places;
use crate::context::{Context, Timer};
use crate::element::InputId;
use crate::failure::Failure;
use crate::operators::{Operator, millis};
use crate::report::{DropReason, Removal, ReportKind};
use crate::state::{Panes, Visit};
use joinlab_core::{Row, RowKind, Value};
use joinlab_planner::plan::{SortColumn, Window, compare_rows};

/// Keeps the best rows of each key and window, and emits them when the window closes.
#[derive(Clone)]
pub struct WindowRank {
    order: Rc<[SortColumn]>,
    places: Places,
    /// The `window_end` column.
    end: usize,
    /// Whether the later of two equal rows wins.
    keep_last: bool,
    /// Best first.
    panes: Panes<SmallVec<[Row; 1]>>,
}

impl WindowRank {
    pub fn new(order: &[SortColumn], places: Places, window: Window, end: usize, keep_last: bool) -> Self {
        Self { order: order.into(), places, end, keep_last, panes: Panes::new(window) }
    }
}

impl Operator for WindowRank {
    fn row(&mut self, input: InputId, key: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        let Some((panes, until)) = self.panes.window(millis(&row, self.end), context) else {
            context.dropped_late(input, &row);
            return Ok(());
        };
        let rows = panes.entry(key).or_default();
        let at = rows.partition_point(|old| {
            let order = compare_rows(&self.order, old, &row);
            order.is_lt() || (order.is_eq() && !self.keep_last)
        });
        if at == self.places.range.end {
            context.dropped(&row, DropReason::Duplicate);
            return Ok(());
        }
        if rows.len() == self.places.range.end
            && let Some(last) = rows.pop()
        {
            context.removed(input, &last, Removal::Displaced);
        }
        context.stored(input, &row, until);
        rows.insert(at, row);
        Ok(())
    }

    fn timer(&mut self, _: Timer, key: Value, context: &mut Context) -> Result<(), Failure> {
        let (_, panes) = self.panes.close(&key);
        for rows in panes {
            for (place, row) in (1..).zip(rows) {
                context.removed(InputId::FIRST, &row, Removal::Evicted);
                if self.places.range.contains(place) {
                    self.places.emit(RowKind::Insert, &row, place, context);
                } else {
                    context.report(row.entry, ReportKind::Unplaced);
                }
            }
        }
        Ok(())
    }

    fn state(&self, zone: &TimeZone, visit: &mut Visit) {
        for (key, rows, until) in self.panes.iter(zone) {
            for row in rows {
                visit(InputId::FIRST, key, row, 1, until);
            }
        }
    }
}
