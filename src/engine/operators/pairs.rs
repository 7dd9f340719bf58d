//! What every join does with two rows that share a key: test them, and emit the pair or the padding.

use std::rc::Rc;

use crate::What;
use crate::context::Context;
use joinlab_core::{Row, RowKind, Side};
use joinlab_planner::plan::{Calc, Join, NodeId, Op, Plan};
use joinlab_planner::scalar::Failure;

#[derive(Clone)]
pub struct Pairs {
    pub join: Rc<Join>,
    left_width: usize,
    /// The columns to emit.
    picks: Rc<[usize]>,
}

impl Pairs {
    pub fn new(plan: &Plan, id: NodeId, join: &Join) -> Self {
        let node = &plan.nodes[id];
        let picks = picks(plan, id);
        Self { join: Rc::new(join.clone()), left_width: plan.nodes[node.inputs[0]].columns.len(), picks }
    }

    #[inline]
    pub fn preserves(&self, side: Side) -> bool {
        self.join.kind.preserves(side)
    }

    /// False for a row with a NULL key, which is stored like any other but equals nothing.
    #[inline]
    pub fn can_match(&self, side: Side, row: &Row) -> bool {
        let mut keys = self.join.keys[side].iter().zip(&self.join.null_safe);
        keys.all(|(column, null_safe)| *null_safe || !row[*column].is_null())
    }

    /// Whether the rest of the condition holds.
    #[inline]
    pub fn meet(&self, rows: [&Row; 2], context: &mut Context) -> Result<bool, Failure> {
        context.shared.count_pair()?;
        let Some(condition) = &self.join.condition else { return Ok(true) };
        condition.holds(&context.shared.scope(rows[0], rows[1]))
    }

    /// Emits a pair, or its retraction, because of the row on side `cause`.
    #[inline]
    pub fn emit(&self, kind: RowKind, rows: [&Row; 2], cause: Side, context: &mut Context) {
        book(kind, rows, cause, context);
        context.emit(Row::pick(kind, &self.picks, rows.map(Some), self.left_width));
    }

    /// Emits a row with NULLs for its partner, or retracts such a row.
    #[inline]
    pub fn pad(&self, kind: RowKind, side: Side, row: &Row, context: &mut Context) {
        context.local.counters.padded += u64::from(kind.adds());
        context.report(|| {
            let row = row.clone();
            if kind.adds() { What::Padded { side, row } } else { What::Unpadded { side, row } }
        });
        context.emit(Row::pick(kind, &self.picks, side.arrange(Some(row), None), self.left_width));
    }
}

/// The columns that a join or a window function emits.
pub fn picks(plan: &Plan, id: NodeId) -> Rc<[usize]> {
    let reader = (id..plan.nodes.len()).find(|reader| plan.nodes[*reader].inputs == [id]);
    reader.and_then(|reader| fused(plan, reader)).unwrap_or_else(|| (0..plan.nodes[id].columns.len()).collect()).into()
}

/// The columns of a `Calc` that only picks from a join's or a window function's rows. That operator emits just those,
/// which saves a row for each.
pub fn fused(plan: &Plan, id: NodeId) -> Option<Vec<usize>> {
    let Op::Calc(calc @ Calc { filter: None, .. }) = &plan.nodes[id].op else { return None };
    let below = &plan.nodes[plan.nodes[id].inputs[0]].op;
    calc.picks().filter(|_| match below {
        Op::Join(join) => !join.kind.is_filter(),
        other => matches!(other, Op::WindowAssign { .. }),
    })
}

/// Counts and reports a pair. Its retraction needs no report: it follows from that of either row.
#[inline]
pub fn book(kind: RowKind, rows: [&Row; 2], cause: Side, context: &mut Context) {
    if kind.adds() {
        context.local.counters.matched += 1;
        context.report(|| What::Matched { rows: rows.map(Row::clone), second: cause });
    }
}
