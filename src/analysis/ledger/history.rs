//! Every change of fate at one join, so that a row's fate and the totals can be read as of any moment.

use super::{RowIndex, Tick, VisitIndex};
use crate::rate::{MatchRate, Rating};
use joinlab_views::{Fate, Outcome};

/// The totals are saved after this many changes.
const SNAPSHOT_INTERVAL: usize = 1024;

/// A fate, with the evidence for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub fate: Fate,
    pub rating: Rating,
    /// `None` if the row is not at the join.
    pub visit: Option<VisitIndex>,
    /// The row that it missed.
    pub partner: Option<VisitIndex>,
}

/// How many input rows have each fate at a join.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Breakdown {
    counts: [u32; Fate::ALL.len()],
    /// Among the rows that the ledger follows. [`View::match_rate`](super::View::match_rate) is of all rows.
    pub match_rate: MatchRate,
}

#[derive(Default)]
pub struct History {
    changes: Vec<Change>,
    /// By row: its last change.
    latest: Vec<Option<u32>>,
    /// The totals as they were after each [`SNAPSHOT_INTERVAL`] changes, starting with none.
    snapshots: Vec<Breakdown>,
    totals: Breakdown,
}

struct Change {
    tick: Tick,
    previous: Option<u32>,
    verdict: Verdict,
}

impl History {
    /// A row usually waits, and then gets its fate.
    pub fn reserve(&mut self, rows: usize) {
        self.changes.reserve(2 * rows);
        self.latest.reserve(rows);
    }

    pub fn set(&mut self, row: RowIndex, tick: Tick, verdict: Verdict) {
        if self.current(row) == Some(verdict) {
            return;
        }
        if self.changes.len().is_multiple_of(SNAPSHOT_INTERVAL) {
            self.snapshots.push(self.totals);
        }
        self.latest.resize(self.latest.len().max(row as usize + 1), None);
        let previous = self.latest[row as usize].replace(self.changes.len() as u32);
        let change = Change { tick, previous, verdict };
        self.totals.apply(&change, &self.changes);
        self.changes.push(change);
    }

    pub fn current(&self, row: RowIndex) -> Option<Verdict> {
        self.verdict(row, Tick::MAX)
    }

    /// As of the moment before tick `end`.
    pub fn verdict(&self, row: RowIndex, end: Tick) -> Option<Verdict> {
        let mut change = &self.changes[(*self.latest.get(row as usize)?)? as usize];
        while change.tick >= end {
            change = &self.changes[change.previous? as usize];
        }
        Some(change.verdict)
    }

    pub fn breakdown(&self, end: Tick) -> Breakdown {
        let count = self.changes.partition_point(|change| change.tick < end);
        let Some(mut totals) = self.snapshots.get(count / SNAPSHOT_INTERVAL).copied() else { return self.totals };
        for change in &self.changes[count - count % SNAPSHOT_INTERVAL..count] {
            totals.apply(change, &self.changes);
        }
        totals
    }
}

impl Breakdown {
    pub fn count(&self, fate: Fate) -> u64 {
        self.counts[fate as usize].into()
    }

    /// The fates that any row has.
    pub fn parts(&self) -> impl Iterator<Item = (Fate, u64)> {
        Fate::ALL.into_iter().map(|fate| (fate, self.count(fate))).filter(|(_, count)| *count > 0)
    }

    pub fn outcome(&self, outcome: Outcome) -> u64 {
        self.parts().filter(|(fate, _)| fate.outcome() == outcome).map(|(_, count)| count).sum()
    }

    pub fn total(&self) -> u64 {
        self.parts().map(|(_, count)| count).sum()
    }

    fn apply(&mut self, change: &Change, changes: &[Change]) {
        if let Some(previous) = change.previous {
            self.add(changes[previous as usize].verdict, -1);
        }
        self.add(change.verdict, 1);
    }

    fn add(&mut self, verdict: Verdict, rows: i32) {
        let count = &mut self.counts[verdict.fate as usize];
        *count = count.wrapping_add_signed(rows);
        self.match_rate.add(verdict.rating, rows.into());
    }
}

/// The whole job's match rate after each of its changes.
#[derive(Default)]
pub struct JobRateHistory {
    /// By row.
    ratings: Vec<Rating>,
    rates: Vec<(Tick, MatchRate)>,
}

impl JobRateHistory {
    pub fn set(&mut self, row: RowIndex, tick: Tick, rating: Rating) {
        self.ratings.resize(self.ratings.len().max(row as usize + 1), Rating::NotCounted);
        let old = std::mem::replace(&mut self.ratings[row as usize], rating);
        if old != rating {
            let mut rate = self.at(Tick::MAX);
            rate.add(old, -1);
            rate.add(rating, 1);
            self.rates.push((tick, rate));
        }
    }

    /// As of the moment before tick `end`.
    pub fn at(&self, end: Tick) -> MatchRate {
        let is_past = |(tick, _): &(Tick, MatchRate)| *tick < end;
        let past =
            if self.rates.last().is_some_and(is_past) { self.rates.len() } else { self.rates.partition_point(is_past) };
        self.rates[..past].last().map(|(_, rate)| *rate).unwrap_or_default()
    }
}
