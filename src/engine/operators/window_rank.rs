//! `ROW_NUMBER() = 1` within a window: Flink's `WindowRank` and `WindowDeduplicate`.

use std::rc::Rc;

use jiff::tz::TimeZone;

use super::{Operator, millis};
use crate::context::{Context, Timer};
use crate::element::InputId;
use crate::failure::Failure;
use crate::report::{DropReason, Removal};
use crate::state::{Panes, Visit};
use joinlab_core::{Row, Value};
use joinlab_planner::plan::{Rank, Window};

/// Keeps the best row of each key and window, and emits it when the window closes.
#[derive(Clone)]
pub struct WindowRank {
    rank: Rc<Rank>,
    end: usize,
    /// Whether the later of two equal rows wins.
    keep_last: bool,
    panes: Panes<Row>,
}

impl WindowRank {
    pub fn new(rank: &Rank, window: Window, end: usize, keep_last: bool) -> Self {
        Self { rank: Rc::new(rank.clone()), end, keep_last, panes: Panes::new(window) }
    }
}

impl Operator for WindowRank {
    fn row(&mut self, input: InputId, key: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        let Some((panes, until)) = self.panes.window(millis(&row, self.end), context) else {
            context.dropped_late(input, &row);
            return Ok(());
        };
        let order = panes.get(&key).map(|old| self.rank.compare(&row, old));
        if order.is_none_or(|order| order.is_lt() || (order.is_eq() && self.keep_last)) {
            if let Some(old) = panes.insert(key, row.clone()) {
                context.removed(input, &old, Removal::Displaced);
            }
            context.stored(input, &row, until);
        } else {
            context.dropped(&row, DropReason::Duplicate);
        }
        Ok(())
    }

    fn timer(&mut self, _: Timer, key: Value, context: &mut Context) -> Result<(), Failure> {
        for row in self.panes.close(&key).1 {
            context.removed(InputId::FIRST, &row, Removal::Evicted);
            context.emit(row);
        }
        Ok(())
    }

    fn state(&self, zone: &TimeZone, visit: &mut Visit) {
        for (key, row, until) in self.panes.iter(zone) {
            visit(InputId::FIRST, key, row, 1, until);
        }
    }
}
