//! Each key's rows of both inputs, each held until a timer of its own.

use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use crate::context::{Context, Timer};
use crate::operators::{Pairs, millis};
use crate::report::{Removal, Until};
use crate::state::Visit;
use joinlab_core::{EventTime, Millis, OrderedMap, Row, Side, Value};
use joinlab_planner::plan::Interval;

/// Rows with their times, in order of time and then of arrival.
pub type Buffer = VecDeque<(i64, Row)>;

#[derive(Clone)]
pub struct Buffers {
    pub interval: Rc<Interval>,
    /// For each side, how far past a row's time its timer is set.
    retention: [Millis; 2],
    keys: OrderedMap<Value, [Buffer; 2]>,
}

/// The part of the other side's buffer that is within the bounds of a row of this side and time.
pub fn within(interval: &Interval, side: Side, time: i64, others: &Buffer) -> Range<usize> {
    let start = others.partition_point(|(other, _)| *other < time.saturating_sub(interval.reach(side.other())));
    start..others.partition_point(|(other, _)| *other <= time.saturating_add(interval.reach(side)))
}

impl Buffers {
    pub fn new(interval: &Interval, retention: [Millis; 2]) -> Self {
        Self { interval: Rc::new(interval.clone()), retention, keys: OrderedMap::default() }
    }

    pub fn time(&self, side: Side, row: &Row) -> EventTime {
        EventTime(millis(row, self.interval.times[side]))
    }

    pub fn deadline(&self, side: Side, row: &Row) -> EventTime {
        self.time(side, row) + self.retention[side]
    }

    /// The other side's rows that share the row's key and are within its bounds, earliest first, with their places.
    pub fn candidates<'a>(
        &'a self,
        pairs: &Pairs,
        (side, key, row): (Side, &Value, &Row),
    ) -> impl Iterator<Item = (usize, &'a Row)> + use<'a> {
        let others = self.keys.get(key).map(|sides| &sides[side.other()]);
        let others = others.filter(|_| pairs.can_match(side, row));
        let near = others.map(|others| (others, within(&self.interval, side, self.time(side, row).0, others)));
        near.into_iter().flat_map(|(others, places)| places.map(move |place| (place, &others[place].1)))
    }

    pub fn add(&mut self, side: Side, key: Value, row: Row, context: &mut Context) {
        let (time, deadline) = (self.time(side, &row).0, self.deadline(side, &row));
        context.set_timer(Timer::Event(deadline), key.clone());
        context.stored(side, &row, Until::Watermark(deadline));
        context.count_key_records(side, &row, 1);
        let buffer = &mut self.keys.entry(key).or_default()[side];
        buffer.insert(buffer.partition_point(|(other, _)| *other <= time), (time, row));
    }

    pub fn take(&mut self, side: Side, key: &Value, place: usize, context: &mut Context) -> Option<Row> {
        let (position, _, sides) = self.keys.get_full_mut(key)?;
        let (_, row) = sides[side].remove(place)?;
        if sides.iter().all(Buffer::is_empty) {
            self.keys.swap_remove_index(position);
        }
        context.count_key_records(side, &row, -1);
        context.removed(side, &row, Removal::Evicted);
        Some(row)
    }

    /// Takes one of the key's rows whose timer is this one or an earlier one.
    pub fn take_due(&mut self, timer: Timer, key: &Value, context: &mut Context) -> Option<(Side, Row)> {
        let (Timer::Event(now), sides) = (timer, self.keys.get(key)?) else { return None };
        let is_due = |side: &Side| sides[*side].front().is_some_and(|(_, row)| self.deadline(*side, row) <= now);
        let side = Side::BOTH.into_iter().find(is_due)?;
        Some((side, self.take(side, key, 0, context)?))
    }

    pub fn visit(&self, visit: &mut Visit) {
        for (key, sides) in &self.keys {
            for side in Side::BOTH {
                for (_, row) in &sides[side] {
                    visit(side.into(), key, row, 1, Until::Watermark(self.deadline(side, row)));
                }
            }
        }
    }
}
