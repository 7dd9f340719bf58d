//! Flink's `StreamingSemiAntiJoinOperator`: `EXISTS`, `IN` and their negations.

use jiff::tz::TimeZone;

use super::pairs::{report_overwritten_pair, report_pair};
use super::{Operator, Pairs};
use crate::context::Context;
use crate::element::InputId;
use crate::failure::Failure;
use crate::state::{JoinState, Visit};
use joinlab_core::{Row, RowKind, Side, Value};
use joinlab_planner::plan::{JoinType, Regular};

/// Counts each left row's partners. The row appears or vanishes when its count moves between 0 and 1.
#[derive(Clone)]
pub struct SemiJoin {
    pairs: Pairs,
    state: JoinState,
}

impl SemiJoin {
    pub fn new(pairs: Pairs, regular: &Regular) -> Self {
        Self { pairs, state: JoinState::new(regular) }
    }
}

impl Operator for SemiJoin {
    fn row(&mut self, input: InputId, key: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        let side = input.side();
        let (pairs, other, adds) = (&self.pairs, side.other(), row.kind.adds());
        let anti = pairs.join.kind == JoinType::Anti;
        let mut slot = self.state.open(key);
        if !adds {
            slot.retract(side, &row, context);
        }
        let replaced = slot.replaced_by(side, &row, context);
        let mut matches = 0;
        if pairs.can_match(side, &row) {
            for at in 0..slot.rows(other).len() {
                let partner = &slot.rows(other)[at];
                let rows = side.arrange(&row, &partner.row);
                if !pairs.meet(rows, context)? {
                    continue;
                }
                report_overwritten_pair(replaced, &partner.row, context);
                report_pair(row.kind, &row, &partner.row, context);
                for _ in 0..partner.copies {
                    context.local.counters.matched += u64::from(adds);
                    context.shared.count_pair()?;
                }
                matches += partner.copies as i32;
                if side == Side::Right {
                    if partner.associations == i32::from(!adds) {
                        let kind = match (anti, adds) {
                            (false, _) => row.kind,
                            (true, true) => RowKind::Delete,
                            (true, false) => RowKind::Insert,
                        };
                        for _ in 0..partner.copies {
                            context.emit(partner.row.with_kind(kind));
                        }
                    }
                    slot.count_partner(other, at, if adds { 1 } else { -1 }, context);
                }
            }
        }
        if side == Side::Left && (matches == 0) == anti {
            context.emit(row.clone());
        }
        if adds {
            slot.add(side, row, matches, context);
        }
        slot.close();
        Ok(())
    }

    fn expire(&mut self, _: Value, context: &mut Context) {
        self.state.expire(context);
    }

    fn state(&self, _: &TimeZone, visit: &mut Visit) {
        self.state.visit(visit);
    }
}
