//! Why two rows with the same key did not join. An operator cannot say: it has forgotten the earlier one.

use super::VisitIndex;
use super::inputs::Inputs;
use super::join_log::{JoinLog, Visits};
use super::visit::{Miss, Visit};
use joinlab_core::{Api, EntryId, ProcTime, Side};
use joinlab_engine::Removal;
use joinlab_planner::plan::{Strategy, WindowKind};
use joinlab_planner::scalar::Scope;
use joinlab_views::{Fate, Outcome};

/// A row is compared with this many rows of its key on each side of its time, so that a hot key stays linear.
const NEIGHBOURS: usize = 16;

impl JoinLog {
    /// Files the latest visit under its key, and compares it with the other side's visits of that key. The operator must
    /// have finished with its arrival.
    pub(super) fn compare_latest(&mut self, inputs: &Inputs) {
        let Some(index) = self.uncompared.take() else { return };
        let Visit { side, time, null_key, .. } = self[index];
        if null_key {
            return;
        }
        // The middle of the times that a partner may have.
        let target = match &self.join.strategy {
            Strategy::Interval(it) => time + (it.reach(side) - it.reach(side.other())) / 2,
            _ => time,
        };
        let key = self[index].row.key(&self.join.keys[side]);
        let (visits, sides) = (&self.visits, self.keys.entry(key).or_default());
        let after = |list: &Visits, time: i64| list.partition_point(|other| visits[*other as usize].time <= time);
        let place = after(&sides[side], time);
        sides[side].insert(place, index);
        if let [first, second] = sides[side][..] {
            // The first is no longer the only row of its key.
            self.touched.extend([first, second].into_iter().filter(|it| visits[*it as usize].missed_a_partner));
        }
        let (others, centre) = (&sides[side.other()], after(&sides[side.other()], target));
        // No row of the other side has had a row to miss before, so all of them are compared with the first one.
        let reach = if sides[side].len() == 1 { others.len() } else { NEIGHBOURS };
        let near = &others[centre.saturating_sub(reach)..others.len().min(centre + reach)];
        // The first of all is the likeliest to have expired.
        let first = others.first().filter(|_| centre > reach);
        for other in first.into_iter().chain(near).copied().collect::<smallvec::SmallVec<[_; 4]>>() {
            if !self.is_version(Side::Right) {
                self.compare(other, index, inputs);
            } else if side == Side::Right && self[other].left.is_some() {
                self.compare_probe(other);
            }
        }
    }

    fn compare(&mut self, earlier: VisitIndex, later: VisitIndex, inputs: &Inputs) {
        let has_expired = matches!(self[earlier].left, Some((_, Removal::Expired)));
        if self[earlier].ended.is_some() || (self[earlier].partners > 0 && self[later].partners > 0 && !has_expired) {
            return;
        }
        let Some(misses) = self.misses(earlier, later, inputs) else { return };
        // In overlapping windows, two rows that miss each other in one may meet in the next.
        let is_final =
            !matches!(self.join.strategy, Strategy::Window { window, .. } if window.kind != WindowKind::Tumble);
        for (index, miss) in [earlier, later].into_iter().zip(misses) {
            let is_lost = has_expired || self[miss.partner].partners == 0;
            if is_lost && is_final && miss.fate.outcome() == Outcome::Lost && !self[index].missed_a_partner {
                self.touch(index).missed_a_partner = true;
            }
            if self[index].partners == 0 && self.visits[index as usize].consider(miss) {
                self.touched.push(index);
            }
        }
    }

    /// See [`Partnership::needs_every_partner`](crate::rate::Partnership::needs_every_partner).
    pub fn needs_every_partner(&self, visit: &Visit) -> bool {
        let sides = self.keys.get(&visit.row.key(&self.join.keys[visit.side]));
        let mut of_key = sides.into_iter().flat_map(|sides| sides[visit.side].iter().rev().take(2 * NEIGHBOURS));
        let is_only = of_key.all(|other| self[*other].ended.is_some() || self[*other].origins[0] == visit.origins[0]);
        self.partnership.needs_every_partner(is_only)
    }

    /// Why two rows made no pair, for each of them. `None` if they may yet make one.
    pub fn misses(&self, first: VisitIndex, second: VisitIndex, inputs: &Inputs) -> Option<[Miss; 2]> {
        let (earlier, later) = (&self[first], &self[second]);
        let [left, right] = earlier.side.arrange(earlier, later);
        let gap = right.time - left.time;
        let event_time = |visit: &Visit| inputs[visit.origins[0]].time.map_or(visit.time, |time| time.0);
        let (fates, distance) = match &self.join.strategy {
            _ if !self.condition_holds(left, right) => ([self.fate_of_failed(left, right); 2], gap.unsigned_abs()),
            Strategy::Interval(it) if gap > it.upper.offset => ([Fate::OutOfBounds; 2], gap.abs_diff(it.upper.offset)),
            Strategy::Interval(it) if gap < it.lower.offset => ([Fate::OutOfBounds; 2], gap.abs_diff(it.lower.offset)),
            Strategy::Window { .. } if gap != 0 => {
                ([Fate::OtherWindow; 2], event_time(left).abs_diff(event_time(right)))
            }
            Strategy::Window { .. } if earlier.late => ([Fate::Late; 2], 0),
            Strategy::Window { .. } if later.late => ([Fate::PartnerLate, Fate::Late], 0),
            Strategy::Window { .. } => return None,
            _ if self.join.api == Api::CoProcess && earlier.partners + later.partners > 0 => {
                ([Fate::PartnerGone; 2], 0)
            }
            _ if earlier.late => ([Fate::Late, Fate::PartnerLate], 0),
            _ if matches!(earlier.left, Some((_, Removal::Expired))) => ([Fate::Expired; 2], gap.unsigned_abs()),
            Strategy::Interval(_) if earlier.is_held() => ([Fate::PartnerLate, Fate::Late], 0),
            Strategy::Interval(_) => ([Fate::PartnerLate, Fate::PartnerGone], 0),
            _ => return None,
        };
        Some([Miss { fate: fates[0], distance, partner: second }, Miss { fate: fates[1], distance, partner: first }])
    }

    /// A temporal join decides on a probe only when the probe leaves its state.
    pub(super) fn compare_removed(&mut self, entry: EntryId) {
        if !self.is_version(Side::Right) {
            return;
        }
        for index in self.visits_of(entry) {
            if self[index].side == Side::Left {
                self.compare_probe(index);
            }
        }
    }

    /// Compares a probe that left a temporal join unmatched with the version that it should have had.
    fn compare_probe(&mut self, index: VisitIndex) {
        let probe = &self[index];
        let Some(sides) = self.keys.get(&probe.row.key(&self.join.keys[Side::Left])) else { return };
        let versions = &sides[Side::Right];
        let valid = versions.partition_point(|version| self[*version].time <= probe.time);
        if let Some(&version) = versions.get(valid.saturating_sub(1)).filter(|_| probe.partners == 0) {
            self.touch(index).miss = self.version_miss(index, version);
        }
    }

    pub fn version_miss(&self, probe: VisitIndex, partner: VisitIndex) -> Option<Miss> {
        let (probe, version) = (&self[probe], &self[partner]);
        let (judged, removal) = probe.left?;
        let fate = match version.left {
            _ if !version.row.kind.adds() => Fate::NoPartner,
            _ if !self.condition_holds(probe, version) => self.fate_of_failed(probe, version),
            _ if version.time > probe.time => Fate::OutOfBounds,
            _ if removal == Removal::Expired => Fate::Expired,
            _ if version.arrived > judged => Fate::PartnerLate,
            Some((_, Removal::Expired)) => Fate::Expired,
            _ => Fate::PartnerGone,
        };
        Some(Miss { fate, distance: version.time.abs_diff(probe.time), partner })
    }

    /// The other side's visits with this one's key, in order of time.
    pub fn visits_with_key_of(&self, visit: &Visit) -> &[VisitIndex] {
        let sides = self.keys.get(&visit.row.key(&self.join.keys[visit.side]));
        sides.map_or(&[], |sides| &sides[visit.side.other()])
    }

    /// For a pair that fails the join's condition. A condition on time loses a row just as a bound does.
    fn fate_of_failed(&self, left: &Visit, right: &Visit) -> Fate {
        let are_partners = self.partnership.are_partners(&self.plan, &left.row, &right.row);
        if are_partners { Fate::OutOfBounds } else { Fate::FailedCondition }
    }

    pub fn condition_holds(&self, left: &Visit, right: &Visit) -> bool {
        let now = ProcTime(left.time.max(right.time));
        let scope = Scope { left: &left.row, right: &right.row, now, zone: &self.plan.config.zone };
        self.join.condition.as_ref().is_none_or(|condition| condition.holds(&scope).unwrap_or(false))
    }
}
