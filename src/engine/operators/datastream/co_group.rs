//! Flink's `WindowOperator` over the union of two streams, which is what `join` and `coGroup` both run.

use jiff::tz::TimeZone;

use crate::context::{Context, Timer};
use crate::element::InputId;
use crate::failure::Failure;
use crate::operators::window_join::Pane;
use crate::operators::{Operator, Pairs, millis};
use crate::state::{Panes, Visit};
use joinlab_core::{EventTime, Row, Value};
use joinlab_planner::plan::Window;

/// Joins a window when the watermark reaches its end, and keeps it for the allowed lateness. Each row that comes in that
/// time makes its key's whole window fire again, so pairs are repeated, and padding is never taken back.
#[derive(Clone)]
pub struct CoGroup {
    pairs: Pairs,
    ends: [usize; 2],
    panes: Panes<Pane>,
}

impl CoGroup {
    pub fn new(pairs: Pairs, window: Window, ends: [usize; 2]) -> Self {
        Self { panes: Panes::new(window).kept_for(pairs.join.allowed_lateness), pairs, ends }
    }

    fn fires(&self, end: i64, context: &Context) -> EventTime {
        EventTime(self.panes.window.last_instant(end, &context.shared.zone))
    }
}

impl Operator for CoGroup {
    fn row(&mut self, input: InputId, key: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        let side = input.side();
        let end = millis(&row, self.ends[side]);
        let fires = self.fires(end, context);
        let Some((panes, until)) = self.panes.window(end, context) else {
            context.dropped_late(side, &row);
            return Ok(());
        };
        let has_fired = fires <= context.watermark();
        // Without lateness, the timer that clears the window fires it too.
        if panes.is_empty() && !has_fired && self.pairs.join.allowed_lateness > 0 {
            context.set_timer(Timer::Event(fires), Value::Int(end));
        }
        let pane = panes.entry(key).or_default();
        pane.add(side, row, until, context);
        if has_fired { pane.fire(&self.pairs, context) } else { Ok(()) }
    }

    fn timer(&mut self, timer: Timer, key: Value, context: &mut Context) -> Result<(), Failure> {
        let end = key.as_int().unwrap_or_default();
        let fires = self.fires(end, context);
        if timer == Timer::Event(fires) {
            for pane in self.panes.of(end) {
                pane.fire(&self.pairs, context)?;
            }
        }
        if timer == Timer::Event(fires + self.pairs.join.allowed_lateness) {
            for pane in self.panes.close(&key).1 {
                pane.clear(context);
            }
        }
        Ok(())
    }

    fn state(&self, zone: &TimeZone, visit: &mut Visit) {
        for (key, pane, until) in self.panes.iter(zone) {
            pane.visit(key, until, visit);
        }
    }
}
