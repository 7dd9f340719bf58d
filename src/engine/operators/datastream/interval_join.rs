//! Flink's `IntervalJoinOperator`, which `KeyedStream.intervalJoin` runs.

use jiff::tz::TimeZone;

use super::buffers::Buffers;
use super::replay::Archive;
use super::side_output;
use crate::context::{Context, Timer};
use crate::element::InputId;
use crate::failure::Failure;
use crate::operators::{Operator, Pairs};
use crate::state::Visit;
use joinlab_core::{Api, EventTime, Row, RowKind, Side, Value};
use joinlab_planner::plan::Interval;

/// Unlike SQL's interval join, it turns away a row that is behind the watermark, even if its partner is still held.
#[derive(Clone)]
pub struct IntervalJoin {
    pairs: Pairs,
    buffers: Buffers,
    archive: Option<Archive>,
}

impl IntervalJoin {
    pub fn new(pairs: Pairs, interval: &Interval) -> Self {
        let buffers = Buffers::new(interval, Side::BOTH.map(|side| interval.reach(side).max(0)));
        Self { buffers, archive: (pairs.join.api == Api::IntervalJoinReplay).then(Archive::default), pairs }
    }
}

impl Operator for IntervalJoin {
    fn row(&mut self, input: InputId, key: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        let side = input.side();
        let late = self.buffers.time(side, &row) < context.watermark();
        if let Some(archive) = &mut self.archive {
            archive.add(side, &row, late, context)?;
        }
        if late {
            context.dropped_late(side, &row);
            if self.pairs.join.api.has_side_outputs() {
                side_output(side, &row, context);
            }
            return Ok(());
        }
        for (_, partner) in self.buffers.candidates(&self.pairs, (side, &key, &row)) {
            let rows = side.arrange(&row, partner);
            if self.pairs.meet(rows, context)? {
                self.pairs.emit(RowKind::Insert, rows, context);
            }
        }
        self.buffers.add(side, key, row, context);
        Ok(())
    }

    fn timer(&mut self, timer: Timer, key: Value, context: &mut Context) -> Result<(), Failure> {
        if let Some(archive) = self.archive.take_if(|_| timer == Timer::Event(EventTime::MAX)) {
            return archive.replay(&self.pairs, &self.buffers, context);
        }
        while self.buffers.take_due(timer, &key, context).is_some() {}
        Ok(())
    }

    fn state(&self, _: &TimeZone, visit: &mut Visit) {
        self.buffers.visit(visit);
    }
}
