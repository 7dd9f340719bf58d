//! The `KeyedCoProcessFunction` that teams write by hand: wait for one partner, or time out.

use jiff::tz::TimeZone;

use super::buffers::Buffers;
use super::side_output;
use crate::context::{Context, Timer};
use crate::element::InputId;
use crate::failure::Failure;
use crate::operators::{Operator, Pairs};
use crate::state::Visit;
use joinlab_core::{Row, RowKind, Side, Value};
use joinlab_planner::plan::Interval;

/// A row takes the earliest partner that waits, and both are forgotten. Otherwise it waits until the watermark reaches
/// the latest time that a partner may have, and then goes to a side output. Nothing is dropped for being late.
#[derive(Clone)]
pub struct CoProcess {
    pairs: Pairs,
    buffers: Buffers,
}

impl CoProcess {
    pub fn new(pairs: Pairs, interval: &Interval) -> Self {
        Self { pairs, buffers: Buffers::new(interval, Side::BOTH.map(|side| interval.reach(side))) }
    }

    /// Emits the row with its first partner, and returns that partner's place.
    fn pair(&self, side: Side, key: &Value, row: &Row, context: &mut Context) -> Result<Option<usize>, Failure> {
        for (place, partner) in self.buffers.candidates(&self.pairs, (side, key, row)) {
            let rows = side.arrange(row, partner);
            if self.pairs.meet(rows, context)? {
                self.pairs.emit(RowKind::Insert, rows, context);
                return Ok(Some(place));
            }
        }
        Ok(None)
    }
}

impl Operator for CoProcess {
    fn row(&mut self, input: InputId, key: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        let side = input.side();
        if let Some(place) = self.pair(side, &key, &row, context)? {
            self.buffers.take(side.other(), &key, place, context);
            return Ok(());
        }
        // Its timer is in the past, and fires with the next watermark.
        if self.buffers.deadline(side, &row).max(self.buffers.time(side, &row)) < context.watermark() {
            context.late(side, &row);
        }
        self.buffers.add(side, key, row, context);
        Ok(())
    }

    fn timer(&mut self, timer: Timer, key: Value, context: &mut Context) -> Result<(), Failure> {
        while let Some((side, row)) = self.buffers.take_due(timer, &key, context) {
            side_output(side, &row, context);
            if self.pairs.preserves(side) {
                self.pairs.pad(RowKind::Insert, side, &row, context);
            }
        }
        Ok(())
    }

    fn state(&self, _: &TimeZone, visit: &mut Visit) {
        self.buffers.visit(visit);
    }
}
