//! Flink's `WindowJoinOperator`.

use jiff::tz::TimeZone;
use smallvec::SmallVec;

use super::pairs::report_pair;
use super::{Operator, Pairs, millis};
use crate::context::{Context, Timer};
use crate::element::InputId;
use crate::failure::Failure;
use crate::report::{Removal, Until};
use crate::state::{Panes, Visit};
use joinlab_core::{Row, RowKind, Side, Value};
use joinlab_planner::plan::{JoinType, Window};

/// Collects both sides of each window, and joins them once, when the watermark closes it. Later rows are dropped.
#[derive(Clone)]
pub struct WindowJoin {
    pairs: Pairs,
    ends: [usize; 2],
    panes: Panes<Pane>,
}

/// One key's rows in one window.
#[derive(Clone, Default)]
pub struct Pane {
    rows: [SmallVec<[Collected; 1]>; 2],
}

#[derive(Clone)]
struct Collected {
    row: Row,
    /// Whether it was the first row of its pane.
    is_first: bool,
    matched: bool,
}

impl WindowJoin {
    pub fn new(pairs: Pairs, window: Window, ends: [usize; 2]) -> Self {
        Self { pairs, ends, panes: Panes::new(window) }
    }
}

impl Operator for WindowJoin {
    fn row(&mut self, input: InputId, key: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        let side = input.side();
        match self.panes.window(millis(&row, self.ends[side]), context) {
            Some((panes, until)) => panes.entry(key).or_default().add(side, row, until, context),
            None => context.dropped_late(side, &row),
        }
        Ok(())
    }

    fn timer(&mut self, _: Timer, key: Value, context: &mut Context) -> Result<(), Failure> {
        for mut pane in self.panes.close(&key).1 {
            pane.fire(&self.pairs, context)?;
            pane.clear(context);
        }
        Ok(())
    }

    fn state(&self, zone: &TimeZone, visit: &mut Visit) {
        for (key, pane, until) in self.panes.iter(zone) {
            pane.visit(key, until, visit);
        }
    }
}

impl Pane {
    pub fn add(&mut self, side: Side, row: Row, until: Until, context: &mut Context) {
        context.stored(side, &row, until);
        let is_first = self.rows.iter().all(SmallVec::is_empty);
        if self.rows[side].is_empty() {
            context.count_key_records(side, &row, key_records(is_first));
        }
        self.rows[side].push(Collected { row, is_first, matched: false });
    }

    /// Emits the pairs, and then what the kind of join makes of each row.
    pub fn fire(&mut self, pairs: &Pairs, context: &mut Context) -> Result<(), Failure> {
        self.pair(pairs, context)?;
        for side in Side::BOTH {
            for Collected { row, matched, .. } in &self.rows[side] {
                match (pairs.join.kind, side, matched) {
                    (JoinType::Semi, Side::Left, true) | (JoinType::Anti, Side::Left, false) => {
                        context.emit(row.clone())
                    }
                    (kind, _, false) if kind.preserves(side) => pairs.pad(RowKind::Insert, side, row, context),
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn pair(&mut self, pairs: &Pairs, context: &mut Context) -> Result<(), Failure> {
        let [lefts, rights] = &mut self.rows;
        for left in lefts {
            if !pairs.can_match(Side::Left, &left.row) {
                continue;
            }
            for right in rights.iter_mut() {
                let rows = [&left.row, &right.row];
                if pairs.meet(rows, context)? {
                    if pairs.join.kind.is_filter() {
                        context.local.counters.matched += 1;
                        report_pair(RowKind::Insert, &left.row, &right.row, context);
                    } else {
                        pairs.emit(RowKind::Insert, rows, context);
                    }
                    left.matched = true;
                    right.matched = true;
                }
            }
        }
        Ok(())
    }

    pub fn clear(self, context: &mut Context) {
        for (side, rows) in Side::BOTH.into_iter().zip(self.rows) {
            if let Some(first) = rows.first() {
                context.count_key_records(side, &first.row, -key_records(first.is_first));
            }
            for collected in rows.iter() {
                context.removed(side, &collected.row, Removal::Evicted);
            }
        }
    }

    pub fn visit(&self, key: &Value, until: Until, visit: &mut Visit) {
        for side in Side::BOTH {
            for collected in &self.rows[side] {
                visit(side.into(), key, &collected.row, 1, until);
            }
        }
    }
}

/// A side's first row starts its list, and a pane's first row also sets its timer.
fn key_records(is_first_of_pane: bool) -> i64 {
    if is_first_of_pane { 2 } else { 1 }
}
