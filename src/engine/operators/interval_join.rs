//! Flink's `TimeIntervalJoin`, on event time or processing time.

use std::rc::Rc;

use jiff::tz::TimeZone;
use smallvec::SmallVec;

use super::{Operator, Pairs, millis};
use crate::context::{Context, Timer};
use crate::element::InputId;
use crate::failure::Failure;
use crate::report::Removal;
use crate::state::Visit;
use joinlab_core::{EventTime, Millis, OrderedMap, ProcTime, Row, RowKind, Side, Value, java_bucket};
use joinlab_planner::plan::{Interval, TimeAttribute};

/// Caches each row until the watermark passes its *reach*, the latest time that a partner may have.
///
/// Matches leave at once; padding waits until the row is evicted. Lateness alone drops nothing: a late row joins
/// whatever is still cached.
#[derive(Clone)]
pub struct IntervalJoin {
    rules: Rules,
    keys: OrderedMap<Value, [Cache; 2]>,
    /// For each side, the time at or below which its rows were last found to have expired. Flink keeps this in a
    /// field that all keys share and that only probes and timers refresh, so one key's rows can affect another's.
    expired_through: [i64; 2],
}

#[derive(Clone)]
struct Rules {
    pairs: Pairs,
    interval: Rc<Interval>,
    /// Whether another interval join follows. It sets a key's timer by the first row that it gets, so the order of this
    /// join's output changes its result.
    is_cascaded: bool,
}

#[derive(Clone, Default)]
struct Cache {
    /// In order of time.
    rows: SmallVec<[Cached; 1]>,
    /// Set by the first row, and not moved by older ones that come after it.
    timer: Option<Timer>,
}

#[derive(Clone)]
struct Cached {
    row: Row,
    time: i64,
    matched: bool,
}

/// A cache's clean-up timer is in the timer queue, and its time again in a value state.
const TIMER_RECORDS: i64 = 2;

impl Cache {
    /// Frees the bytes of its timer, before its last rows go.
    fn release_timer(&self, side: Side, context: &mut Context) {
        if let Some(cached) = self.rows.first() {
            context.count_key_records(side, &cached.row, -TIMER_RECORDS);
        }
    }
}

impl IntervalJoin {
    pub fn new(pairs: Pairs, interval: &Interval, is_cascaded: bool) -> Self {
        let rules = Rules { pairs, interval: Rc::new(interval.clone()), is_cascaded };
        Self { rules, keys: OrderedMap::default(), expired_through: [0; 2] }
    }

    #[inline]
    fn forget_if_empty(&mut self, position: usize) {
        if self.keys[position].iter().all(|cache| cache.timer.is_none()) {
            self.keys.swap_remove_index(position);
        }
    }
}

impl Operator for IntervalJoin {
    fn row(&mut self, input: InputId, key: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        let side = input.side();
        let (rules, other) = (&self.rules, side.other());
        if rules.is_reversed() {
            rules.pad_if_outer(side, &row, context);
            return Ok(());
        }
        let time = if rules.is_rowtime() { millis(&row, rules.interval.times[side]) } else { context.now().0 };
        let reach = time.saturating_add(rules.interval.reach(side));
        let entry = self.keys.entry(key.clone());
        let position = entry.index();
        let caches = entry.or_default();
        let mut matched = false;
        if self.expired_through[other] < reach {
            self.expired_through[other] = rules.expired_through(other, context);
            if !caches[other].rows.is_empty() {
                matched = rules.probe(side, &row, time, &mut caches[other], context)?;
                rules.evict(other, &mut caches[other], self.expired_through[other], context);
            }
        }
        if rules.progress(context) < reach {
            let (cache, clean_up) = (&mut caches[side], rules.clean_up(side, time));
            let timer = *cache.timer.get_or_insert_with(|| {
                context.set_timer(clean_up, key);
                clean_up
            });
            context.stored(side, &row, later(timer, clean_up).into());
            if cache.rows.is_empty() {
                context.count_key_records(side, &row, TIMER_RECORDS);
            }
            let at = cache.rows.partition_point(|cached| cached.time <= time);
            cache.rows.insert(at, Cached { row, time, matched });
        } else {
            if rules.is_rowtime() && time < context.watermark().0 {
                context.late(side, &row);
            }
            if !matched {
                rules.pad_if_outer(side, &row, context);
            }
            self.forget_if_empty(position);
        }
        Ok(())
    }

    fn timer(&mut self, timer: Timer, key: Value, context: &mut Context) -> Result<(), Failure> {
        let Some((position, _, caches)) = self.keys.get_full_mut(&key) else { return Ok(()) };
        for side in [Side::Right, Side::Left] {
            let cache = &mut caches[side];
            if cache.timer != Some(timer) {
                continue;
            }
            self.expired_through[side] = self.rules.expired_through(side, context);
            self.rules.evict(side, cache, self.expired_through[side], context);
            // If the earliest remaining row is from 1970 or before, Flink reads that as "no rows", and clears the cache
            // without padding.
            let earliest = cache.rows.first().map(|cached| cached.time).filter(|time| *time > 0);
            cache.timer = earliest.map(|time| self.rules.clean_up(side, time));
            match cache.timer {
                Some(next) => context.set_timer(next, key.clone()),
                None => {
                    cache.release_timer(side, context);
                    for cached in cache.rows.drain(..) {
                        context.removed(side, &cached.row, Removal::Evicted);
                    }
                }
            }
        }
        self.forget_if_empty(position);
        Ok(())
    }

    /// Rows may wait here for that long, and must not be late when they leave.
    fn hold_back(&self) -> Millis {
        let interval = &self.rules.interval;
        let holds_rows = self.rules.is_rowtime() && !self.rules.is_reversed();
        if holds_rows { interval.reach(Side::Left).max(interval.reach(Side::Right)) } else { 0 }
    }

    fn state(&self, _: &TimeZone, visit: &mut Visit) {
        for (key, caches) in &self.keys {
            for side in Side::BOTH {
                for cached in &caches[side].rows {
                    let own = self.rules.clean_up(side, cached.time);
                    visit(side.into(), key, &cached.row, 1, later(caches[side].timer.unwrap_or(own), own).into());
                }
            }
        }
    }
}

impl Rules {
    fn is_rowtime(&self) -> bool {
        self.interval.clock == TimeAttribute::Rowtime
    }

    /// With the lower bound above the upper, Flink plans no join at all: it pads or drops each row at once.
    fn is_reversed(&self) -> bool {
        self.interval.lower.offset > self.interval.upper.offset
    }

    #[inline]
    fn progress(&self, context: &Context) -> i64 {
        if self.is_rowtime() { context.watermark().0.max(0) } else { context.now().0 }
    }

    #[inline]
    fn expired_through(&self, side: Side, context: &Context) -> i64 {
        match self.progress(context) {
            i64::MAX => i64::MAX,
            progress => progress.saturating_sub(self.interval.reach(side)).saturating_sub(1),
        }
    }

    #[inline]
    fn clean_up(&self, side: Side, time: i64) -> Timer {
        let after = self.interval.reach(side) + self.interval.min_cleanup_interval + 1;
        if self.is_rowtime() { Timer::Event(EventTime(time) + after) } else { Timer::Clock(ProcTime(time) + after) }
    }

    /// Joins the row with the partners within its bounds. Returns whether there were any.
    #[inline]
    fn probe(
        &self,
        side: Side,
        row: &Row,
        time: i64,
        partners: &mut Cache,
        context: &mut Context,
    ) -> Result<bool, Failure> {
        let partners = &mut partners.rows;
        if !self.pairs.can_match(side, row) {
            return Ok(false);
        }
        let earliest = time.saturating_sub(self.interval.reach(side.other()));
        let latest = time.saturating_add(self.interval.reach(side));
        let start = partners.partition_point(|partner| partner.time < earliest);
        let end = partners.partition_point(|partner| partner.time <= latest);
        let mut matched = false;
        let partners = &mut partners[start..end];
        self.order_like_flink(partners);
        for partner in &mut *partners {
            let rows = side.arrange(row, &partner.row);
            if self.pairs.meet(rows, context)? {
                self.pairs.emit(RowKind::Insert, rows, context);
                matched = true;
                partner.matched = true;
            }
        }
        if self.is_cascaded {
            partners.sort_by_key(|partner| partner.time);
        }
        Ok(matched)
    }

    /// Puts rows in the order of Flink's heap state, a Java `HashMap` of times, as it is with up to twelve of them.
    #[inline]
    fn order_like_flink(&self, rows: &mut [Cached]) {
        if self.is_cascaded {
            rows.sort_by_key(|cached| java_bucket(cached.time as u64));
        }
    }

    #[inline]
    fn evict(&self, side: Side, cache: &mut Cache, through: i64, context: &mut Context) {
        let expired = cache.rows.partition_point(|cached| cached.time <= through);
        if expired == cache.rows.len() {
            cache.release_timer(side, context);
        }
        self.order_like_flink(&mut cache.rows[..expired]);
        for cached in cache.rows.drain(..expired) {
            context.removed(side, &cached.row, Removal::Evicted);
            if !cached.matched {
                self.pad_if_outer(side, &cached.row, context);
            }
        }
    }

    fn pad_if_outer(&self, side: Side, row: &Row, context: &mut Context) {
        if self.pairs.preserves(side) {
            self.pairs.pad(RowKind::Insert, side, row, context);
        }
    }
}

fn later(a: Timer, b: Timer) -> Timer {
    match (a, b) {
        (Timer::Event(a), Timer::Event(b)) => Timer::Event(a.max(b)),
        (Timer::Clock(a), Timer::Clock(b)) => Timer::Clock(a.max(b)),
        _ => a,
    }
}
