//! Turns one join's reports into visits and the links between them.

use std::rc::Rc;

use smallvec::SmallVec;

use super::inputs::Inputs;
use super::visit::{Answer, Link, Visit};
use super::{RowIndex, Tick, VisitIndex};
use joinlab_core::{Api, Map, Row, Side, Value};
use joinlab_engine::{Removal, Report, What};
use joinlab_planner::plan::{Join, NodeId, Plan, Strategy, TimeAttribute};

pub type Visits = SmallVec<[VisitIndex; 2]>;

pub struct JoinLog {
    pub plan: Rc<Plan>,
    pub node: NodeId,
    pub join: Rc<Join>,
    pub visits: Vec<Visit>,
    pub links: Vec<Link>,
    /// Every visit of each key, by side and in order of time. Unlike the operator, the log forgets none.
    pub(super) keys: Map<Value, [Visits; 2]>,
    /// The visits whose fate may have changed since they were last taken.
    pub(super) touched: Vec<VisitIndex>,
    /// What the operator holds, as the operator tells its rows apart.
    held: [Map<Identity, Visits>; 2],
    /// If the side outputs are replayed: every visit, by its row's address.
    archive: Option<[Map<usize, VisitIndex>; 2]>,
    /// On an input that can retract: the visits that a retraction may still mean, in state or not.
    standing: [Option<Map<Row, Visits>>; 2],
    /// The row whose reports are coming in, and its key.
    current: Option<(VisitIndex, Value)>,
    /// Equal rows share one entry, and their matches are all reported with the first: how many so far, and of which.
    copies_matched: (usize, usize),
}

#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Values(Row),
    /// Each visit keeps its row alive, so no other row can have this address.
    Address(usize),
}

impl JoinLog {
    pub fn new(plan: &Rc<Plan>, node: NodeId, join: &Join) -> Self {
        let retracts = |side: Side| {
            let versions = side == Side::Right && matches!(join.strategy, Strategy::Temporal { .. });
            let input = plan.nodes[node].inputs.get(side as usize).map(|input| &plan.nodes[*input]);
            !versions && input.is_some_and(|input| !input.mode.is_insert_only())
        };
        Self {
            plan: plan.clone(),
            node,
            join: Rc::new(join.clone()),
            visits: Vec::new(),
            links: Vec::new(),
            keys: Map::default(),
            touched: Vec::new(),
            held: Default::default(),
            archive: (join.api == Api::IntervalJoinReplay).then(Default::default),
            standing: Side::BOTH.map(|side| retracts(side).then(Map::default)),
            current: None,
            copies_matched: (0, 0),
        }
    }

    pub fn read(&mut self, report: &Report, tick: Tick, inputs: &Inputs) {
        match report.what {
            What::Arrived { side, ref key, ref row } => {
                self.settle(inputs);
                if row.kind.adds() || self.is_version(side) {
                    self.arrive(side, key, row, report, tick, inputs);
                } else {
                    self.retract(side, row, tick);
                }
            }
            What::Stored { side, ref row, until } => {
                let Some(index) = self.arriving(side, row) else { return };
                self.touch(index).until = Some(until);
                let identity = self.identity(row);
                self.held[side].entry(identity).or_default().push(index);
            }
            What::Removed { side, ref row, why } => self.remove(side, row, why, tick),
            What::Matched { ref rows, .. } => self.link(rows, tick, inputs),
            What::Padded { side, ref row } => self.each(side, row, tick, |visit| visit.padded.get_or_insert(tick)),
            What::Unpadded { side, ref row } => self.each(side, row, tick, |visit| visit.unpadded.get_or_insert(tick)),
            What::SideOutput { side, ref row } => {
                self.each(side, row, tick, |visit| visit.side_output.get_or_insert(tick));
            }
            What::Late { side, ref row, dropped } => {
                let Some(index) = self.arriving(side, row) else { return };
                let visit = self.touch(index);
                (visit.late, visit.dropped) = (true, dropped);
            }
            What::LookedUp { ref row, source, ref found, ref current } => {
                let Some(index) = self.arriving(Side::Left, row) else { return };
                self.touch(index).answer =
                    Some(Box::new(Answer { source, found: found.clone(), current: current.clone() }));
            }
            What::Filtered { .. } | What::Checkpointed(_) | What::Completed(_) | What::Restored(_) => {}
        }
    }

    /// Judges the latest row, now that the operator has said all that it will of its arrival.
    pub fn settle(&mut self, inputs: &Inputs) {
        self.copies_matched = (0, 0);
        if let Some((index, key)) = self.current.take().filter(|_| self.join.lookup().is_none()) {
            self.meet_partners(index, key, inputs);
        }
    }

    fn arrive(&mut self, side: Side, key: &Value, row: &Row, report: &Report, tick: Tick, inputs: &Inputs) {
        let origins = inputs.origins(row);
        if origins.is_empty() {
            return;
        }
        let column = match &self.join.strategy {
            Strategy::Interval(interval) if interval.clock == TimeAttribute::Rowtime => Some(interval.times[side]),
            Strategy::Window { ends: times, .. } | Strategy::Temporal { times } => Some(times[side]),
            _ => None,
        };
        let mut keys = self.join.keys[side].iter().zip(&self.join.null_safe);
        let index = self.visits.len() as VisitIndex;
        self.visits.push(Visit {
            side,
            row: row.clone(),
            origins,
            time: column.and_then(|column| row[column].as_time()).map_or(report.at.0, |time| time.0),
            arrived: tick,
            watermark: report.watermark,
            holder: None,
            null_key: keys.any(|(column, null_safe)| !null_safe && row[*column].is_null()),
            late: false,
            dropped: false,
            until: None,
            left: None,
            ended: None,
            padded: None,
            unpadded: None,
            side_output: None,
            links: SmallVec::new(),
            partners: 0,
            miss: None,
            answer: None,
        });
        self.touched.push(index);
        self.archive.iter_mut().for_each(|archive| _ = archive[side].insert(address(row), index));
        if let Some(standing) = &mut self.standing[side] {
            standing.entry(row.clone()).or_default().push(index);
        }
        self.current = Some((index, key.clone()));
    }

    /// Ends the visit that the retraction means: of equal rows, the one from the same input rows, or else the first.
    fn retract(&mut self, side: Side, row: &Row, tick: Tick) {
        let Some(equal) = self.standing[side].as_mut().and_then(|standing| standing.get_mut(row)) else { return };
        equal.retain(|index| self.visits[*index as usize].ended.is_none());
        let same = equal.iter().find(|index| self.visits[**index as usize].row.origins().eq(row.origins()));
        let Some(&index) = same.or(equal.first()) else { return };
        let identity = self.identity(&self[index].row);
        if let (Identity::Values(_), Some(copies)) = (&identity, self.held[side].get_mut(&identity)) {
            copies.retain(|copy| *copy != index);
            self.touch(index).left.get_or_insert((tick, Removal::Retracted));
        }
        self.end(index, tick);
    }

    fn remove(&mut self, side: Side, row: &Row, why: Removal, tick: Tick) {
        let identity = self.identity(row);
        for index in self.held[side].remove(&identity).unwrap_or_default() {
            // Most rows leave matched, and need not be judged again.
            let is_settled = why == Removal::Evicted && self[index].partners > 0 && self.join.api == Api::Sql;
            self.touched.extend((!is_settled).then_some(index));
            self.visits[index as usize].left = Some((tick, why));
            match why {
                Removal::Replaced | Removal::Retracted => self.end(index, tick),
                _ if side == Side::Left && self.is_version(Side::Right) => self.judge_probe(index),
                Removal::Evicted | Removal::Expired => {}
            }
        }
    }

    /// A pair whose other half has expired is never retracted, so that half stays matched.
    fn end(&mut self, index: VisitIndex, tick: Tick) {
        self.touch(index).ended.get_or_insert(tick);
        if self.is_version(self[index].side) {
            return;
        }
        for place in self[index].links.clone() {
            let link = self.links[place as usize];
            let partner = link.visits[self[index].side.other()];
            let expired = partner.is_some_and(|partner| matches!(self[partner].left, Some((_, Removal::Expired))));
            if link.broken.is_none() && !expired {
                self.links[place as usize].broken = Some(tick);
                link.visits.into_iter().flatten().for_each(|half| self.touch(half).partners -= 1);
            }
        }
    }

    fn link(&mut self, rows: &[Row; 2], tick: Tick, inputs: &Inputs) {
        let visits =
            Side::BOTH.map(|side| self.arriving(side, &rows[side]).or_else(|| self.next_copy(side, &rows[side])));
        if visits == [None, None] {
            return;
        }
        let lead = |side: Side| -> Option<RowIndex> {
            visits[side].map(|index| self[index].origins[0]).or_else(|| inputs.origins(&rows[side]).first().copied())
        };
        let place = self.links.len() as u32;
        self.links.push(Link { visits, rows: Side::BOTH.map(lead), made: tick, broken: None });
        for index in visits.into_iter().flatten() {
            let visit = self.touch(index);
            visit.links.push(place);
            visit.partners += 1;
        }
    }

    fn next_copy(&mut self, side: Side, row: &Row) -> Option<VisitIndex> {
        if let Some(archive) = &self.archive {
            return archive[side].get(&address(row)).copied();
        }
        let copies = self.held[side].get(&self.identity(row))?;
        let (matched, of) = self.copies_matched;
        let matched = if of == address(row) { matched } else { 0 };
        self.copies_matched = (matched + 1, address(row));
        copies.get(matched.checked_rem(copies.len())?).copied()
    }

    /// Marks the visits that a report about padding means. An evicted row is padded just after it leaves.
    fn each(&mut self, side: Side, row: &Row, tick: Tick, mark: impl Fn(&mut Visit) -> &mut Tick) {
        let just_left = || {
            let visit = |index: &VisitIndex| &self[*index];
            let left_now = |index: &VisitIndex| visit(index).left.is_some_and(|(left, _)| left == tick);
            self.touched.last().copied().filter(|index| left_now(index) && address(&visit(index).row) == address(row))
        };
        let one = self.arriving(side, row).or_else(just_left).map(|index| Visits::from_slice(&[index]));
        for index in one.or_else(|| self.held[side].get(&self.identity(row)).cloned()).unwrap_or_default() {
            mark(self.touch(index));
        }
    }

    fn arriving(&self, side: Side, row: &Row) -> Option<VisitIndex> {
        let index = self.current.as_ref()?.0;
        (self[index].side == side && address(&self[index].row) == address(row)).then_some(index)
    }

    fn identity(&self, row: &Row) -> Identity {
        match self.join.strategy {
            Strategy::Regular(_) => Identity::Values(row.clone()),
            _ => Identity::Address(address(row)),
        }
    }

    /// A temporal join stores each change to its right input as a version, deletes included.
    pub fn is_version(&self, side: Side) -> bool {
        side == Side::Right && matches!(self.join.strategy, Strategy::Temporal { .. })
    }

    pub(super) fn touch(&mut self, index: VisitIndex) -> &mut Visit {
        self.touched.push(index);
        &mut self.visits[index as usize]
    }
}

impl std::ops::Index<VisitIndex> for JoinLog {
    type Output = Visit;
    fn index(&self, index: VisitIndex) -> &Visit {
        &self.visits[index as usize]
    }
}

fn address(row: &Row) -> usize {
    row.as_ptr().addr()
}
