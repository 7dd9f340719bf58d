//! Top-N over any changes.

use std::rc::Rc;

use jiff::tz::TimeZone;

use super::places::Places;
use crate::context::Context;
use crate::element::InputId;
use crate::failure::Failure;
use crate::operators::Operator;
use crate::report::Removal;
use crate::state::{Expiry, Visit, until};
use joinlab_core::{Millis, OrderedMap, ProcTime, Row, RowKind, Value, msg};
use joinlab_planner::plan::{SortColumn, compare_rows};

/// Flink's `RetractableTopNFunction`. It keeps all of a key's rows, since retracting one promotes the next.
///
/// Flink holds the count of each sort value in one state and its rows in another, and each has its own TTL. Rows that
/// have expired therefore still hold their places, until a change runs into them.
#[derive(Clone)]
pub struct RetractableTopN {
    order: Rc<[SortColumn]>,
    places: Places,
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
    /// How many places they hold.
    count: usize,
    rows: Vec<Row>,
    deadline: ProcTime,
}

impl RetractableTopN {
    pub fn new(order: &[SortColumn], places: Places, ttl: Option<Millis>) -> Self {
        Self { order: order.into(), places, keys: OrderedMap::default(), expiry: Expiry::new(ttl) }
    }
}

impl Tie {
    /// Flink reads the rows. If they have all expired, it frees their places.
    fn read_rows(&mut self) -> &mut [Row] {
        if self.rows.is_empty() {
            self.count = 0;
        }
        &mut self.rows
    }

    /// Flink indexes the rows by their count, and fails if some have expired and others have come since.
    fn row_at(&self, index: usize) -> Result<Row, Failure> {
        let out_of_bounds = || Failure::fatal(msg!("engine-rank-expired", index = index, rows = self.rows.len()));
        self.rows.get(index).cloned().ok_or_else(out_of_bounds)
    }
}

impl Ranking {
    /// How many places the ties before this one hold. It stops counting beyond the last place.
    fn places_before(&self, at: usize, places: &Places) -> usize {
        let mut held = 0;
        for tie in &self.ties[..at] {
            held += tie.count;
            if held > places.range.end {
                break;
            }
        }
        held
    }

    fn ties_after(&mut self, at: usize) -> impl Iterator<Item = &mut Tie> {
        self.ties[at + 1..].iter_mut().filter(|tie| tie.count > 0)
    }

    /// The first rows from this position in this tie on.
    fn followers(&mut self, at: usize, position: usize, wanted: usize) -> Vec<&mut Row> {
        let (tie, later) = self.ties[at..].split_first_mut().expect("the row has a tie");
        let later = later.iter_mut().filter(|tie| tie.count > 0).flat_map(Tie::read_rows);
        tie.rows[position..].iter_mut().chain(later).take(wanted).collect()
    }

    /// The row that follows this tie after `skipped` others, now that a new row has pushed it out.
    fn pushed_out(&mut self, at: usize, mut skipped: usize) -> Result<Option<Row>, Failure> {
        for tie in self.ties_after(at) {
            tie.read_rows();
            if skipped < tie.count {
                return tie.row_at(skipped).map(Some);
            }
            skipped -= tie.count;
        }
        Ok(None)
    }

    /// The same, for a row that moves up. Here Flink does not read the rows that it skips.
    fn promoted(&mut self, at: usize, mut skipped: usize) -> Result<Option<Row>, Failure> {
        for tie in self.ties_after(at) {
            if skipped >= tie.count {
                skipped -= tie.count;
            } else if !tie.read_rows().is_empty() {
                return tie.row_at(skipped).map(Some);
            }
        }
        Ok(None)
    }

    fn add(&mut self, at: usize, row: &Row, places: &Places, context: &mut Context) -> Result<(), Failure> {
        let mut row = row.with_kind(RowKind::Insert);
        context.stored(InputId::FIRST, &row, until(self.deadline));
        self.ties[at].count += 1;
        let place = self.places_before(at, places) + self.ties[at].count;
        if place > places.range.end {
            places.report(&row, place, context);
        } else if places.updates_each_place() {
            let followers = self.followers(at, self.ties[at].rows.len(), places.count_from(place));
            places.insert(&mut row, place, followers, context);
        } else {
            let last = self.pushed_out(at, places.range.end - place)?;
            places.admit(&row, place, last.as_ref(), context);
        }
        self.ties[at].rows.push(row);
        Ok(())
    }

    fn retract(&mut self, at: usize, row: &Row, places: &Places, context: &mut Context) -> Result<(), Failure> {
        let places_before = self.places_before(at, places);
        let tie = &mut self.ties[at];
        let holds_places = tie.count > 0;
        // When it updates each place, Flink looks one place further than it emits.
        if places_before < places.range.end + usize::from(places.updates_each_place()) {
            tie.read_rows();
        }
        tie.count = tie.count.saturating_sub(1);
        // Flink compares the kinds too, so it misses a stored row whose kind has changed.
        let is_retracted = |stored: &Row| stored == row && stored.kind == RowKind::Insert;
        let Some(position) = tie.rows.iter().position(is_retracted) else { return Ok(()) };
        let mut removed = tie.rows.remove(position);
        context.removed(InputId::FIRST, &removed, Removal::Retracted);
        let place = places_before + position + 1;
        if !holds_places || place > places.range.end {
            return Ok(());
        }
        let wanted = places.count_from(place);
        if places.updates_each_place() {
            places.delete(&mut removed, place, self.followers(at, position, wanted), context);
            return Ok(());
        }
        let tied = &tie.rows[position..];
        places.emit(RowKind::Delete, &removed, place, context);
        let promoted = match tied.get(wanted - 1) {
            Some(row) => Some(row.clone()),
            None => {
                let skipped = wanted - 1 - tied.len();
                self.promoted(at, skipped)?
            }
        };
        if let Some(row) = promoted {
            places.admit(&row, places.range.end, None, context);
        }
        Ok(())
    }
}

impl Operator for RetractableTopN {
    fn row(&mut self, _: InputId, key: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        let deadline = self.expiry.write(|| key.clone(), context);
        let ranking = self.keys.entry(key.clone()).or_default();
        let found = ranking.ties.binary_search_by(|tie| compare_rows(&self.order, &tie.sorts_as, &row));
        let at = found.unwrap_or_else(|at| {
            ranking.ties.insert(at, Tie { sorts_as: row.clone(), count: 0, rows: Vec::new(), deadline });
            at
        });
        ranking.deadline = deadline;
        ranking.ties[at].deadline = deadline;
        if row.kind.adds() {
            ranking.add(at, &row, &self.places, context)?;
        } else {
            ranking.retract(at, &row, &self.places, context)?;
        }
        ranking.ties.retain(|tie| tie.count > 0 || !tie.rows.is_empty());
        if ranking.ties.is_empty() {
            self.keys.swap_remove(&key);
        }
        Ok(())
    }

    fn expire(&mut self, _: Value, context: &mut Context) {
        let now = context.now();
        while let Some(key) = self.expiry.next_due(context) {
            let Some(ranking) = self.keys.get_mut(&key) else { continue };
            for tie in ranking.ties.iter_mut().filter(|tie| tie.deadline <= now) {
                for row in tie.rows.drain(..) {
                    context.removed(InputId::FIRST, &row, Removal::Expired);
                }
            }
            if ranking.deadline <= now {
                self.keys.swap_remove(&key);
            }
        }
    }

    fn state(&self, _: &TimeZone, visit: &mut Visit) {
        for (key, ranking) in &self.keys {
            for tie in &ranking.ties {
                for row in &tie.rows {
                    visit(InputId::FIRST, key, row, 1, until(tie.deadline));
                }
            }
        }
    }
}
