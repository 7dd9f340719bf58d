//! A workload that keeps one entity in so many: its smaller populations, and the watermarks of the rows left out.

use super::Generator;
use super::members::{HEAD, Members};
use super::stream::{Pending, Stream};
use crate::workload::{CATCH_UP, FaultKind, Population, START, TableSpec, Workload};
use joinlab_core::{Event, Millis, ProcTime, RowKind};

/// The most members beyond the head, and the most changes of a dimension, that a sample has.
const MAX_TAIL: u32 = 20_000;
const MAX_CHANGES: f64 = 50_000.0;

/// Members that entities take about equally often.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Odds {
    pub members: f64,
    /// The share of entities that take each of them.
    pub share: f64,
}

/// The newest row that a table would have delivered by now with every entity.
pub struct WatermarkRow {
    /// It is stamped with the present.
    pub event: Event,
    /// By how much each partition's newest row is ahead of that. `None` for one that delivers nothing.
    pub leads: Vec<Option<Millis>>,
}

impl Population {
    /// How many entities take each new member, on average.
    pub const USES_OF_NEWCOMER: f64 = 3.0;

    /// How many cold members become one in a sample, which then has as many rows as each has in full. The hottest stay
    /// as they are, and so keep their shares.
    pub(super) fn fold(&self, one_in: u32) -> u32 {
        if one_in <= 1 { 1 } else { one_in.max(self.size / MAX_TAIL) }
    }

    pub fn sampled_size(&self, one_in: u32) -> u32 {
        folded(self.size, self.fold(one_in))
    }

    /// The established members, hottest first.
    pub fn odds(&self, one_in: u32) -> Vec<Odds> {
        let (members, fold) = (Members::new(self, 1), self.fold(one_in));
        let (mut odds, mut from) = (Vec::new(), 0);
        while from < self.size {
            let until = (from + from / 8 + 1).min(if from < HEAD { HEAD } else { u32::MAX }).min(self.size);
            let hot = if from == 0 { self.hot_share } else { 0.0 };
            let share = hot + (members.share_through(until) - members.share_through(from)) * (1.0 - self.hot_share);
            let count = f64::from(until - from) / f64::from(if from < HEAD { 1 } else { fold });
            odds.push(Odds { members: count, share: share * (1.0 - self.new_share) / count });
            from = until;
        }
        odds
    }
}

/// A member's number in the sample.
pub fn folded(member: u32, fold: u32) -> u32 {
    member.min(HEAD) + member.saturating_sub(HEAD).div_ceil(fold)
}

impl Workload {
    /// A dimension's changes a second, such that each member changes as often as in full, if those are not too many.
    pub(super) fn sampled_update_rate(&self, spec: &TableSpec) -> f64 {
        let most = if self.one_in == 1 { f64::MAX } else { MAX_CHANGES * 1000.0 / self.duration.0 as f64 };
        self.update_rate_in_step(spec).min(most)
    }

    /// Whether a dimension's members change less often in the sample than in full.
    pub fn thins_changes(&self, spec: &TableSpec) -> bool {
        self.sampled_update_rate(spec) < self.update_rate_in_step(spec)
    }

    fn update_rate_in_step(&self, spec: &TableSpec) -> f64 {
        let population = spec.population.as_ref().and_then(|name| self.populations.get(name));
        spec.update_rate * population.map_or(1.0, |it| f64::from(it.sampled_size(self.one_in)) / f64::from(it.size))
    }

    /// How far a partition's newest row trails the clock at the full rate. `None` if the table has no steady flow.
    pub(super) fn trail(&self, table: &str, spec: &TableSpec) -> Option<Millis> {
        let share: f64 = self.ancestry(table).filter_map(|name| Some(self.tables.get(name)?.share)).product();
        let rate = if spec.population.is_some() { spec.update_rate } else { self.rate * f64::from(spec.rows) };
        let gap = 1000.0 * f64::from(spec.partition_count()) / (rate * share);
        // Among many rows in transit, some are quick.
        let disorder = spec.disorder.0 as f64;
        let transit = libm::sqrt(std::f64::consts::FRAC_PI_2 * disorder * gap).min(disorder / 2.0 + gap);
        (gap < self.duration.0 as f64).then_some(gap.max(transit) as Millis)
    }
}

impl Generator {
    /// What the rows that the sample leaves out would have told the watermarks by now. Nothing if it leaves none out.
    pub fn watermark_rows(&self, now: ProcTime) -> impl Iterator<Item = WatermarkRow> {
        let streams = self.fixed.streams.iter().filter(move |_| now.0 > START.0 && now.0 <= self.fixed.end);
        streams.filter_map(move |stream| {
            let trail = stream.trail?;
            let entity = if stream.members.is_some() { 1 } else { self.next_entity.max(2) - 1 };
            let row = Pending { arrival: now.0, stream: 0, entity, ordinal: 0, time: now.0, version: 0, partition: 0 };
            let event = stream.event(&row, RowKind::Insert, stream.values(&row, RowKind::Insert, &self.fixed.traffic));
            let leads =
                (0..stream.spec.partition_count()).map(|partition| Some(lead(stream, partition, now - START)? - trail));
            Some(WatermarkRow { event, leads: leads.collect() })
        })
    }
}

/// Undoes a partition's faults: how far ahead of the clock is the stamp of a row that arrives this long after the start?
fn lead(Stream { spec, .. }: &Stream, partition: u32, arrival: Millis) -> Option<Millis> {
    let mut written = arrival;
    for fault in spec.faults.iter().filter(|fault| fault.strikes(partition)) {
        let (from, until, by) = (fault.from.0, fault.from.0 + fault.length.0, fault.by.0);
        match fault.kind {
            FaultKind::Silence | FaultKind::Outage | FaultKind::Backlog if (from..until).contains(&arrival) => {
                return None;
            }
            FaultKind::Outage | FaultKind::Backlog if arrival >= until => {
                written = written.min(from + (arrival - until) * CATCH_UP);
            }
            FaultKind::Lag if (from..from + by).contains(&arrival) => return None,
            FaultKind::Lag if arrival >= from => written = written.min((arrival - by).max(2 * (arrival - by) - until)),
            _ => {}
        }
    }
    Some(written - arrival + spec.clock_skew.0 * i64::from(partition + 1) / i64::from(spec.partition_count()))
}
