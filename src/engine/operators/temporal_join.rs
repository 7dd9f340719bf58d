//! Flink's `TemporalRowTimeJoinOperator`: `FOR SYSTEM_TIME AS OF` an event time.

use std::collections::BTreeMap;

use jiff::tz::TimeZone;

use super::{Operator, Pairs, millis};
use crate::context::{Context, Timer};
use crate::element::InputId;
use crate::failure::Failure;
use crate::report::{Removal, Until};
use crate::state::Visit;
use joinlab_core::{EventTime, Millis, OrderedMap, ProcTime, Row, Set, Side, Value};

/// Keeps the versions of each key. A probe waits until the watermark shows that no version at or before its time can
/// still come, and then takes the newest such version. A late probe is kept, and joins whatever has survived.
#[derive(Clone)]
pub struct TemporalJoin {
    pairs: Pairs,
    times: [usize; 2],
    ttl: Option<Millis>,
    keys: OrderedMap<Value, History>,
    /// Timers that their key has forgotten. The TTL wipes a key's note of its timer, but the timer still fires.
    forgotten: Set<(Value, EventTime)>,
}

#[derive(Clone, Default)]
struct History {
    /// In order of arrival.
    probes: Vec<Row>,
    versions: BTreeMap<EventTime, Row>,
    timer: Option<EventTime>,
    /// When the TTL wipes the whole key.
    wipe: Option<ProcTime>,
}

impl TemporalJoin {
    pub fn new(pairs: Pairs, times: [usize; 2], ttl: Option<Millis>) -> Self {
        Self { pairs, times, ttl, keys: OrderedMap::default(), forgotten: Set::default() }
    }
}

impl History {
    fn set_timer_by(&mut self, time: EventTime, key: &Value, context: &mut Context) {
        if self.timer.is_none_or(|timer| time < timer) {
            self.timer = Some(time);
            context.set_timer(Timer::Event(time), key.clone());
        }
    }

    /// To save on timers, Flink puts the wipe off only when it is less than one TTL away, and then to one and a half.
    fn keep_alive(&mut self, ttl: Option<Millis>, key: &Value, context: &mut Context) {
        let Some(ttl) = ttl else { return };
        if self.wipe.is_none_or(|wipe| wipe < context.now() + ttl) {
            let wipe = context.now() + ttl + ttl / 2;
            self.wipe = Some(wipe);
            context.set_ttl_timer(wipe, key.clone());
        }
    }

    /// A version goes once the watermark has reached the next one and something fires the key's timer.
    fn end_of(&self, version: EventTime) -> Until {
        let next = self.versions.range(version + 1..).next().map(|(next, _)| Until::Watermark(*next));
        next.or(self.wipe.map(Until::Ttl)).unwrap_or(Until::Forever)
    }
}

impl Operator for TemporalJoin {
    fn row(&mut self, input: InputId, key: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        let side = input.side();
        let time = EventTime(millis(&row, self.times[side]));
        let history = self.keys.entry(key.clone()).or_default();
        if let Some(deleted) = history.timer.filter(|timer| time < *timer) {
            self.forgotten.remove(&(key.clone(), deleted));
        }
        history.set_timer_by(time, &key, context);
        history.keep_alive(self.ttl, &key, context);
        if side == Side::Left {
            if !row.kind.adds() {
                // It removes nothing from state: it waits like any probe, and retracts the pair that it then makes.
                context.retracted(side, &row, None);
            }
            context.stored(side, &row, Until::Watermark(time));
            history.probes.push(row);
            return Ok(());
        }
        if let Some(old) = history.versions.insert(time, row.clone()) {
            context.removed(side, &old, Removal::Replaced);
        }
        context.stored(side, &row, history.end_of(time));
        Ok(())
    }

    fn timer(&mut self, timer: Timer, key: Value, context: &mut Context) -> Result<(), Failure> {
        let Timer::Event(time) = timer else { return Ok(()) };
        let was_forgotten = self.forgotten.remove(&(key.clone(), time));
        let history = self.keys.get_mut(&key).filter(|history| was_forgotten || history.timer == Some(time));
        let Some(history) = history else { return Ok(()) };
        let watermark = context.watermark();
        let time_of = |probe: &Row| EventTime(millis(probe, self.times[Side::Left]));
        for probe in history.probes.extract_if(.., |probe| time_of(probe) <= watermark) {
            let newest = history.versions.range(..=time_of(&probe)).next_back();
            match newest.map(|(_, version)| version).filter(|version| version.kind.adds()) {
                // Unlike the other joins, this one has no test for NULL keys: they match each other.
                Some(version) if self.pairs.meet([&probe, version], context)? => {
                    self.pairs.emit(probe.kind, [&probe, version], context);
                }
                _ if self.pairs.preserves(Side::Left) => self.pairs.pad(probe.kind, Side::Left, &probe, context),
                _ => {}
            }
            context.removed(Side::Left, &probe, Removal::Evicted);
        }
        while history.versions.keys().nth(1).is_some_and(|next| *next <= watermark)
            && let Some((_, superseded)) = history.versions.pop_first()
        {
            context.removed(Side::Right, &superseded, Removal::Evicted);
        }
        if let Some(other) = history.timer.take().filter(|other| *other != time) {
            self.forgotten.insert((key.clone(), other));
        }
        if let Some(next) = history.probes.iter().map(time_of).min() {
            history.set_timer_by(next, &key, context);
        }
        if history.probes.is_empty() && history.versions.is_empty() {
            self.keys.swap_remove(&key);
        } else {
            history.keep_alive(self.ttl, &key, context);
        }
        Ok(())
    }

    fn expire(&mut self, key: Value, context: &mut Context) {
        if self.keys.get(&key).is_some_and(|history| history.wipe == Some(context.now()))
            && let Some(history) = self.keys.swap_remove(&key)
        {
            if let Some(timer) = history.timer {
                self.forgotten.insert((key, timer));
            }
            for probe in &history.probes {
                context.removed(Side::Left, probe, Removal::Expired);
            }
            for version in history.versions.values() {
                context.removed(Side::Right, version, Removal::Expired);
            }
        }
    }

    fn state(&self, _: &TimeZone, visit: &mut Visit) {
        for (key, history) in &self.keys {
            for probe in &history.probes {
                visit(
                    Side::Left.into(),
                    key,
                    probe,
                    1,
                    Until::Watermark(EventTime(millis(probe, self.times[Side::Left]))),
                );
            }
            for (time, row) in &history.versions {
                visit(Side::Right.into(), key, row, 1, history.end_of(*time));
            }
        }
    }
}
