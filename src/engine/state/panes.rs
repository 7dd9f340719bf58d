//! State for each open window and key, dropped whole when the window closes.

use std::collections::BTreeMap;

use jiff::tz::TimeZone;

use crate::context::{Context, Timer};
use crate::report::Until;
use joinlab_core::{EventTime, Millis, OrderedMap, ProcTime, Value};
use joinlab_planner::plan::Window;

#[derive(Clone)]
pub struct Panes<T> {
    pub window: Window,
    /// For how long after its end a window stays open.
    lateness: Millis,
    /// By window end.
    open: BTreeMap<i64, OrderedMap<Value, T>>,
    /// The emptied map of the last window to close, which has about the room that the next needs.
    spare: OrderedMap<Value, T>,
}

impl<T> Panes<T> {
    pub fn new(window: Window) -> Self {
        Self { window, lateness: 0, open: BTreeMap::new(), spare: OrderedMap::default() }
    }

    pub fn kept_for(self, lateness: Millis) -> Self {
        Self { lateness, ..self }
    }

    /// The panes of the open window that ends at `end`.
    pub fn of(&mut self, end: i64) -> impl Iterator<Item = &mut T> {
        self.open.get_mut(&end).into_iter().flat_map(OrderedMap::values_mut)
    }

    /// The panes of the window that ends at `end`, and when they go. `None` if that window has closed.
    #[inline]
    pub fn window(&mut self, end: i64, context: &mut Context) -> Option<(&mut OrderedMap<Value, T>, Until)> {
        let closes = self.closes(end, &context.shared.zone);
        if matches!(closes, Timer::Event(time) if time <= context.watermark()) {
            return None;
        }
        let panes = self.open.entry(end).or_insert_with(|| {
            context.set_timer(closes, Value::Int(end));
            std::mem::take(&mut self.spare)
        });
        Some((panes, closes.into()))
    }

    /// Takes the panes of the window whose timer carried this key, with the window's end.
    pub fn close(&mut self, timer_key: &Value) -> (i64, impl Iterator<Item = T>) {
        let closed = timer_key.as_int().and_then(|end| self.open.remove_entry(&end));
        let (end, panes) = closed.expect("only an open window has a timer");
        self.spare = panes;
        (end, self.spare.drain(..).map(|(_, pane)| pane))
    }

    pub fn iter<'a>(&'a self, zone: &'a TimeZone) -> impl Iterator<Item = (&'a Value, &'a T, Until)> {
        self.open.iter().flat_map(move |(end, panes)| {
            let until = self.closes(*end, zone).into();
            panes.iter().map(move |(key, pane)| (key, pane, until))
        })
    }

    /// Every key's pane in every open window.
    pub fn values(&self) -> impl Iterator<Item = (&Value, &T)> {
        self.open.values().flatten()
    }

    fn closes(&self, end: i64, zone: &TimeZone) -> Timer {
        match closing(&self.window, end, zone) {
            Timer::Event(time) => Timer::Event(time + self.lateness),
            clock @ Timer::Clock(_) => clock,
        }
    }
}

/// When the window that ends at `end` fires.
#[inline]
pub fn closing(window: &Window, end: i64, zone: &TimeZone) -> Timer {
    let last = window.last_instant(end, zone);
    if window.proctime { Timer::Clock(ProcTime(last) + 1) } else { Timer::Event(EventTime(last)) }
}
