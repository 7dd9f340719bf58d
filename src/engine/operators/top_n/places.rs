//! What a top-N emits when rows change places.

use std::rc::Rc;

use crate::context::Context;
use crate::report::ReportKind;
use joinlab_core::{Row, RowKind, Value};
use joinlab_planner::plan::{Node, Plan, RankRange};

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
