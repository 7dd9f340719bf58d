//! `ROW_NUMBER() <= N`: Flink's top-N functions.

use std::ops::Range;
use std::rc::Rc;

use jiff::tz::TimeZone;

use super::Operator;
use crate::context::Context;
use crate::element::InputId;
use crate::failure::Failure;
use crate::report::{DropReason, Removal, ReportKind};
use crate::state::{Expiry, Held, Keyed, Visit, until};
use joinlab_core::{Millis, OrderedMap, ProcTime, Row, RowKind, Value, msg};
use joinlab_planner::plan::{Node, Plan, RankRange, SortColumn, TopN, TopNStrategy, compare_rows};

pub fn build(top_n: &TopN, plan: &Plan, node: &Node) -> Box<dyn Operator> {
    let places = Places::new(top_n.range, plan, node);
    let ttl = plan.config.state_ttl;
    match &top_n.strategy {
        TopNStrategy::FirstN => Box::new(FirstN::new(places, ttl)),
        TopNStrategy::AppendFast => Box::new(FastTopN::new(&top_n.order, None, places, ttl)),
        TopNStrategy::UpdateFast { upsert_key } => Box::new(FastTopN::new(&top_n.order, Some(upsert_key), places, ttl)),
        TopNStrategy::Retract => Box::new(RetractableTopN::new(&top_n.order, places, ttl)),
    }
}

/// Turns moves within a ranking into a changelog. Places count from 1, and only those in the range are emitted.
#[derive(Clone)]
pub struct Places {
    pub range: RankRange,
    update_before: bool,
    /// If the row number is emitted: the positions of the row's columns and of the number after them.
    numbered_columns: Option<Rc<[usize]>>,
}

impl Places {
    pub fn new(range: RankRange, plan: &Plan, node: &Node) -> Self {
        let has_number = node.columns.len() > plan.nodes[node.inputs[0]].columns.len();
        let numbered_columns = has_number.then(|| (0..node.columns.len()).collect());
        Self { range, update_before: node.mode.update_before, numbered_columns }
    }

    /// Whether Flink updates every place whose row changes. Otherwise it emits only the rows that enter or leave.
    pub fn updates_each_place(&self) -> bool {
        self.numbered_columns.is_some() || self.range.start > 1
    }

    /// How many places there are from this one to the last.
    pub fn count_from(&self, place: usize) -> usize {
        (self.range.end + 1).saturating_sub(place)
    }

    fn emits(&self, kind: RowKind, place: usize) -> bool {
        self.range.contains(place) && (kind != RowKind::UpdateBefore || self.update_before)
    }

    pub fn emit(&self, kind: RowKind, row: &Row, place: usize, context: &mut Context) {
        if self.emits(kind, place) {
            let row = row.with_kind(kind);
            context.emit(match &self.numbered_columns {
                Some(columns) => row.pick_with(columns, &[Value::Int(place as i64)]),
                None => row,
            });
        }
    }

    /// With no number to append, Flink emits the very object that its heap state holds, and so changes its kind.
    fn emit_stored(&self, kind: RowKind, row: &mut Row, place: usize, context: &mut Context) {
        self.emit(kind, row, place, context);
        if self.emits(kind, place) && self.numbered_columns.is_none() {
            row.kind = kind;
        }
    }

    pub fn report(&self, row: &Row, place: usize, context: &mut Context) {
        context.report(row.entry, if self.range.contains(place) { ReportKind::Placed } else { ReportKind::Unplaced });
    }

    /// A new row takes this place and pushes `last` out, if the places were full. Only those two rows are emitted.
    pub fn admit(&self, row: &Row, place: usize, last: Option<&Row>, context: &mut Context) {
        if let Some(last) = last {
            self.report(last, self.range.end + 1, context);
            self.emit(RowKind::Delete, last, self.range.end, context);
        }
        self.report(row, place, context);
        self.emit(RowKind::Insert, row, place, context);
    }

    /// A new row takes this place, and each of `followers` moves down by one.
    pub fn insert(&self, row: &mut Row, mut place: usize, followers: Vec<&mut Row>, context: &mut Context) {
        self.report(row, place, context);
        let mut moving = row;
        for follower in followers {
            self.emit_stored(RowKind::UpdateBefore, follower, place, context);
            self.emit_stored(RowKind::UpdateAfter, moving, place, context);
            place += 1;
            self.report(follower, place, context);
            moving = follower;
        }
        self.emit_stored(RowKind::Insert, moving, place, context);
    }

    /// The row leaves this place, and each of `followers` moves up by one.
    pub fn delete(&self, row: &mut Row, mut place: usize, followers: Vec<&mut Row>, context: &mut Context) {
        let mut leaving = row;
        for follower in followers {
            self.emit_stored(RowKind::UpdateBefore, leaving, place, context);
            self.emit_stored(RowKind::UpdateAfter, follower, place, context);
            self.report(follower, place, context);
            place += 1;
            leaving = follower;
        }
        self.emit_stored(RowKind::Delete, leaving, place, context);
    }

    /// An update takes a row up to this place, past the `overtaken` rows.
    pub fn move_up(&self, old: &Row, new: &Row, place: usize, overtaken: &[Row], context: &mut Context) {
        let old_place = place + overtaken.len();
        self.report(new, place, context);
        if overtaken.is_empty() {
            self.emit(RowKind::UpdateBefore, old, old_place, context);
        }
        let mut moving = new;
        for (passed_place, passed) in (place..).zip(overtaken) {
            self.emit(RowKind::UpdateBefore, passed, passed_place, context);
            // The old version must be retracted before the new one appears, since they share an upsert key.
            if passed_place == place {
                self.emit(RowKind::UpdateBefore, old, old_place, context);
            }
            self.emit(RowKind::UpdateAfter, moving, passed_place, context);
            self.report(passed, passed_place + 1, context);
            moving = passed;
        }
        self.emit(RowKind::UpdateAfter, moving, old_place, context);
    }

    /// An update takes a row down from this place, behind the `overtaking` rows.
    pub fn move_down(&self, old: &Row, new: &Row, old_place: usize, overtaking: &[Row], context: &mut Context) {
        self.emit(RowKind::UpdateBefore, old, old_place, context);
        for (place, row) in (old_place..).zip(overtaking) {
            self.emit(RowKind::UpdateBefore, row, place + 1, context);
            self.emit(RowKind::UpdateAfter, row, place, context);
            self.report(row, place, context);
        }
        self.report(new, old_place + overtaking.len(), context);
        self.emit(RowKind::UpdateAfter, new, old_place + overtaking.len(), context);
    }
}

/// Flink's `AppendOnlyFirstNFunction`. Rows come in their order, so it only counts each key's.
#[derive(Clone)]
pub struct FirstN {
    places: Places,
    counts: Keyed<Count>,
}

#[derive(Clone)]
struct Count {
    rows: usize,
    /// It stands for the counter wherever state is shown.
    first: Row,
}

impl Held for Count {
    fn rows(&self) -> &[Row] {
        std::slice::from_ref(&self.first)
    }
}

impl FirstN {
    pub fn new(places: Places, ttl: Option<Millis>) -> Self {
        Self { places, counts: Keyed::new(ttl) }
    }
}

impl Operator for FirstN {
    fn row(&mut self, input: InputId, key: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        if self.counts.get(&key).is_some_and(|count| count.rows == self.places.range.end) {
            context.dropped(&row, DropReason::Duplicate);
            return Ok(());
        }
        let (count, until) = self.counts.write(&key, || Count { rows: 0, first: row.clone() }, context);
        if count.rows == 0 {
            context.stored(input, &row, until);
        }
        count.rows += 1;
        self.places.admit(&row, count.rows, None, context);
        Ok(())
    }

    fn expire(&mut self, _: Value, context: &mut Context) {
        self.counts.expire(context);
    }

    fn state(&self, _: &TimeZone, visit: &mut Visit) {
        self.counts.visit(visit);
    }
}

/// Flink's `AppendOnlyTopNFunction` and `UpdatableTopNFunction`. No row is deleted or gets worse, so a row that has
/// dropped out can be forgotten.
#[derive(Clone)]
pub struct FastTopN {
    order: Rc<[SortColumn]>,
    /// If the input has updates: the columns by which a row replaces its earlier version.
    upsert_key: Option<Rc<[usize]>>,
    places: Places,
    keys: OrderedMap<Value, Buffer>,
    expiry: Expiry<Value>,
}

/// One key's rows, best first and then in order of arrival.
#[derive(Clone, Default)]
struct Buffer {
    rows: Vec<Row>,
    /// When each row's TTL ends.
    deadlines: Vec<ProcTime>,
}

impl Buffer {
    fn insert(&mut self, at: usize, row: &Row, deadline: ProcTime, context: &mut Context) {
        context.stored(InputId::FIRST, row, until(deadline));
        self.rows.insert(at, row.clone());
        self.deadlines.insert(at, deadline);
    }

    fn remove(&mut self, at: usize, why: Removal, context: &mut Context) -> Row {
        context.removed(InputId::FIRST, &self.rows[at], why);
        self.deadlines.remove(at);
        self.rows.remove(at)
    }

    /// Where the rows that tie with this one are, or would be.
    fn ties(&self, row: &Row, order: &[SortColumn]) -> Range<usize> {
        let start = self.rows.partition_point(|other| compare_rows(order, other, row).is_lt());
        start..self.rows.partition_point(|other| compare_rows(order, other, row).is_le())
    }

    /// When it updates each place, Flink keeps one row more than it emits, and all rows that tie with that one.
    fn trim(&mut self, last_place: usize, order: &[SortColumn], context: &mut Context) {
        let Some(spare) = self.rows.get(last_place) else { return };
        for at in (self.ties(spare, order).end..self.rows.len()).rev() {
            self.remove(at, Removal::Displaced, context);
        }
    }
}

impl FastTopN {
    pub fn new(order: &[SortColumn], upsert_key: Option<&[usize]>, places: Places, ttl: Option<Millis>) -> Self {
        let upsert_key = upsert_key.map(Rc::from);
        Self { order: order.into(), upsert_key, places, keys: OrderedMap::default(), expiry: Expiry::new(ttl) }
    }

    fn add(&mut self, key: Value, mut row: Row, context: &mut Context) {
        let buffer = self.keys.entry(key.clone()).or_default();
        let last_place = self.places.range.end;
        let ties = buffer.ties(&row, &self.order);
        let at = ties.end;
        if at == buffer.rows.len() && at >= last_place {
            context.dropped(&row, DropReason::Duplicate);
            return;
        }
        let deadline = self.expiry.write(|| key, context);
        // Over inserts, the rows that tie are one state entry, so writing one restarts the TTL of all.
        if self.upsert_key.is_none() {
            buffer.deadlines[ties].fill(deadline);
        }
        buffer.insert(at, &row, deadline, context);
        if self.places.updates_each_place() {
            let followers = buffer.rows[at + 1..].iter_mut().collect();
            self.places.insert(&mut row, at + 1, followers, context);
            buffer.trim(last_place, &self.order, context);
        } else {
            self.places.admit(&row, at + 1, buffer.rows.get(last_place), context);
            if buffer.rows.len() > last_place {
                buffer.remove(last_place, Removal::Displaced, context);
            }
        }
    }

    fn update(&mut self, key: Value, old_at: usize, row: Row, context: &mut Context) {
        let deadline = self.expiry.write(|| key.clone(), context);
        let buffer = &mut self.keys[&key];
        let old = buffer.remove(old_at, Removal::Replaced, context);
        let change = compare_rows(&self.order, &row, &old);
        let at = if change.is_eq() { old_at } else { buffer.ties(&row, &self.order).end };
        buffer.insert(at, &row, deadline, context);
        if !self.places.updates_each_place() {
            self.places.move_up(&old, &row, at + 1, &[], context);
        } else if change.is_gt() {
            // The planner rules this out, but it happens once the state of an earlier operator has expired.
            self.places.move_down(&old, &row, old_at + 1, &buffer.rows[old_at..at], context);
        } else {
            self.places.move_up(&old, &row, at + 1, &buffer.rows[at + 1..=old_at], context);
            if change.is_lt() && old_at >= self.places.range.end {
                buffer.trim(self.places.range.end, &self.order, context);
            }
        }
    }

    /// Where the row's earlier version is.
    fn find(&self, key: &Value, row: &Row) -> Option<usize> {
        let upsert_key = self.upsert_key.as_ref()?;
        self.keys.get(key)?.rows.iter().position(|old| upsert_key.iter().all(|column| old[*column] == row[*column]))
    }
}

impl Operator for FastTopN {
    fn row(&mut self, _: InputId, key: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        match self.find(&key, &row) {
            Some(old_at) => self.update(key, old_at, row, context),
            None => self.add(key, row, context),
        }
        Ok(())
    }

    fn expire(&mut self, _: Value, context: &mut Context) {
        while let Some(key) = self.expiry.next_due(context) {
            let Some(buffer) = self.keys.get_mut(&key) else { continue };
            for at in (0..buffer.rows.len()).rev() {
                if buffer.deadlines[at] <= context.now() {
                    buffer.remove(at, Removal::Expired, context);
                }
            }
            if buffer.rows.is_empty() {
                self.keys.swap_remove(&key);
            }
        }
    }

    fn state(&self, _: &TimeZone, visit: &mut Visit) {
        for (key, buffer) in &self.keys {
            for (row, deadline) in buffer.rows.iter().zip(&buffer.deadlines) {
                visit(InputId::FIRST, key, row, 1, until(*deadline));
            }
        }
    }
}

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
