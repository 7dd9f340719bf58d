//! Flink's `WindowJoinOperator`.

use jiff::tz::TimeZone;
use smallvec::SmallVec;

use super::pairs::book;
use super::{Operator, Pairs, millis};
use crate::context::{Context, Timer};
use crate::state::{Panes, Visit};
use crate::{Removal, Until};
use joinlab_core::{Row, RowKind, Side, Value};
use joinlab_planner::plan::{JoinType, Window};
use joinlab_planner::scalar::Failure;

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
    /// How many of the pane's rows came before it.
    order: u32,
    matched: bool,
}

impl WindowJoin {
    pub fn new(pairs: Pairs, window: Window, ends: [usize; 2]) -> Self {
        Self { pairs, ends, panes: Panes::new(window) }
    }
}

impl Operator for WindowJoin {
    fn row(&mut self, side: Side, key: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        match self.panes.window(millis(&row, self.ends[side]), context) {
            Some((panes, until)) => panes.entry(key).or_default().add(side, row, until, context),
            None => context.late(side, &row, true),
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
        self.panes.iter(zone).for_each(|(key, pane, until)| pane.visit(key, until, visit));
    }
}

impl Pane {
    pub fn add(&mut self, side: Side, row: Row, until: Until, context: &mut Context) {
        context.stored(side, &row, until);
        let order = (self.rows[0].len() + self.rows[1].len()) as u32;
        if self.rows[side].is_empty() {
            context.book_key(side, &row, key_records(order));
        }
        self.rows[side].push(Collected { row, order, matched: false });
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
                    let second = if left.order > right.order { Side::Left } else { Side::Right };
                    if pairs.join.kind.is_filter() {
                        book(RowKind::Insert, rows, second, context);
                    } else {
                        pairs.emit(RowKind::Insert, rows, second, context);
                    }
                    (left.matched, right.matched) = (true, true);
                }
            }
        }
        Ok(())
    }

    pub fn clear(self, context: &mut Context) {
        for (side, rows) in Side::BOTH.into_iter().zip(self.rows) {
            if let Some(first) = rows.first() {
                context.book_key(side, &first.row, -key_records(first.order));
            }
            rows.iter().for_each(|collected| context.removed(side, &collected.row, Removal::Evicted));
        }
    }

    pub fn visit(&self, key: &Value, until: Until, visit: &mut Visit) {
        for side in Side::BOTH {
            self.rows[side].iter().for_each(|collected| visit(side, key, &collected.row, 1, until));
        }
    }
}

/// A side's first row starts its list, and a pane's first row also sets its timer.
fn key_records(order: u32) -> i64 {
    1 + i64::from(order == 0)
}
