//! `ROW_NUMBER() = 1` over updates: Flink's `RetractableTopNFunction`, for one row.

use std::rc::Rc;

use jiff::tz::TimeZone;

use super::Operator;
use crate::context::Context;
use crate::element::InputId;
use crate::failure::Failure;
use crate::report::{Removal, ReportKind};
use crate::state::{Expiry, Visit, until};
use joinlab_core::{Millis, OrderedMap, ProcTime, Row, RowKind, Value};
use joinlab_planner::plan::Rank;

/// Keeps all of a key's rows, best first, since retracting the best promotes the next. It emits only `+I` and `-D`.
///
/// Flink holds the count of each sort value in one state and its rows in another, and each has its own TTL. Rows that
/// have expired therefore still hold their place, until a change runs into them.
#[derive(Clone)]
pub struct RetractableTop1 {
    rank: Rc<Rank>,
    keys: OrderedMap<Value, Ranking>,
    expiry: Expiry<Value>,
}

#[derive(Clone, Default)]
struct Ranking {
    /// Best first.
    ties: Vec<Tie>,
    deadline: ProcTime,
}

/// The rows that have one sort value, in order of arrival.
#[derive(Clone)]
struct Tie {
    sorts_as: Row,
    count: u32,
    rows: Vec<Row>,
    deadline: ProcTime,
}

impl RetractableTop1 {
    pub fn new(rank: &Rank, ttl: Option<Millis>) -> Self {
        Self { rank: Rc::new(rank.clone()), keys: OrderedMap::default(), expiry: Expiry::new(ttl) }
    }
}

impl Ranking {
    fn leads(&self, at: usize) -> bool {
        self.ties[..at].iter().all(|tie| tie.count == 0)
    }

    /// The best row after this tie. Expired rows on the way lose their place.
    fn runner_up(&mut self, at: usize) -> Option<Row> {
        self.ties[at + 1..].iter_mut().filter(|tie| tie.count > 0).find_map(|tie| {
            if tie.rows.is_empty() {
                tie.count = 0;
            }
            tie.rows.first().cloned()
        })
    }

    fn add(&mut self, at: usize, row: Row, context: &mut Context) {
        context.stored(InputId::FIRST, &row, until(self.deadline));
        if self.leads(at) && self.ties[at].count == 0 {
            if let Some(old) = self.runner_up(at) {
                context.report(old.entry, ReportKind::Unplaced);
                context.emit(old.with_kind(RowKind::Delete));
            }
            context.report(row.entry, ReportKind::Placed);
            context.emit(row.with_kind(RowKind::Insert));
        } else {
            context.report(row.entry, ReportKind::Unplaced);
        }
        self.ties[at].count += 1;
        self.ties[at].rows.push(row);
    }

    fn retract(&mut self, at: usize, row: &Row, context: &mut Context) {
        let leads = self.leads(at) && self.ties[at].count > 0;
        let tie = &mut self.ties[at];
        tie.count = if leads && tie.rows.is_empty() { 0 } else { tie.count.saturating_sub(1) };
        let Some(position) = tie.rows.iter().position(|other| other == row) else { return };
        let removed = tie.rows.remove(position);
        context.removed(InputId::FIRST, &removed, Removal::Retracted);
        if leads && position == 0 {
            context.emit(removed.with_kind(RowKind::Delete));
            let next = tie.rows.first().cloned().or_else(|| self.runner_up(at));
            if let Some(next) = next {
                context.report(next.entry, ReportKind::Placed);
                context.emit(next.with_kind(RowKind::Insert));
            }
        }
    }

    fn drop_empty_ties(&mut self) {
        self.ties.retain(|tie| tie.count > 0 || !tie.rows.is_empty());
    }
}

impl Operator for RetractableTop1 {
    fn row(&mut self, _: InputId, key: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        let deadline = self.expiry.write(|| key.clone(), context);
        let ranking = self.keys.entry(key.clone()).or_default();
        let at = ranking.ties.binary_search_by(|tie| self.rank.compare(&tie.sorts_as, &row)).unwrap_or_else(|at| {
            ranking.ties.insert(at, Tie { sorts_as: row.clone(), count: 0, rows: Vec::new(), deadline });
            at
        });
        (ranking.deadline, ranking.ties[at].deadline) = (deadline, deadline);
        if row.kind.adds() {
            ranking.add(at, row, context);
        } else {
            ranking.retract(at, &row, context);
        }
        ranking.drop_empty_ties();
        if ranking.ties.is_empty() {
            self.keys.swap_remove(&key);
        }
        Ok(())
    }

    fn expire(&mut self, _: Value, context: &mut Context) {
        while let Some(key) = self.expiry.next_due(context) {
            let (Some(ranking), now) = (self.keys.get_mut(&key), context.now()) else { continue };
            let expired = ranking.ties.iter_mut().filter(|tie| tie.deadline <= now).flat_map(|tie| tie.rows.drain(..));
            expired.for_each(|row| context.removed(InputId::FIRST, &row, Removal::Expired));
            if ranking.deadline <= now {
                self.keys.swap_remove(&key);
            }
        }
    }

    fn state(&self, _: &TimeZone, visit: &mut Visit) {
        for (key, tie) in self.keys.iter().flat_map(|(key, ranking)| ranking.ties.iter().map(move |tie| (key, tie))) {
            tie.rows.iter().for_each(|row| visit(InputId::FIRST, key, row, 1, until(tie.deadline)));
        }
    }
}
