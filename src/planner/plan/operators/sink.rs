//! Writing a query's result.

use super::PhysicalRel;
use super::operator::*;
use crate::plan::{ChangelogMode, Growth, Retention, State, StateContents, Table, Traits};
use crate::sql::Checked;
use crate::sql::ast::OnConflict;
use joinlab_core::TableId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sink {
    /// A bare `SELECT` has no table.
    pub table: Option<TableId>,
    /// The primary key. It is empty if there is none.
    pub key: Vec<usize>,
}

/// Keeps every live row of each sink key, so that retracting one restores another.
#[derive(Clone, Debug, PartialEq)]
pub struct SinkMaterializer {
    pub key: Vec<usize>,
    pub upsert_key: Vec<usize>,
    pub on_conflict: OnConflict,
}

impl Operator for Sink {
    fn name(&self) -> &'static str {
        "Sink"
    }

    fn window_edges(&self, _: &PhysicalRel) -> Option<WindowEdges> {
        None
    }

    fn upsert_keys(&self, _: &PhysicalRel, _: Context) -> Keys {
        Vec::new()
    }

    fn column_use(&mut self) -> ColumnUse<'_> {
        ColumnUse::PassesOn { reads: self.key.iter_mut().collect(), narrows_below_rank: false }
    }

    fn infer_changes(&mut self, rel: &PhysicalRel, _: Context) -> Checked<ChangelogMode> {
        Ok(rel.input_changes())
    }

    fn forwards_changes(&self) -> bool {
        true
    }

    fn monotonicity(&self, _: &PhysicalRel) -> Option<Vec<Monotonicity>> {
        None
    }

    fn can_skip_update_before(&self, rel: &PhysicalRel, context: Context) -> bool {
        rel.inputs_can_skip_update_before(context)
    }

    fn needs_update_before(&self, _: usize) -> NeedsUpdateBefore {
        NeedsUpdateBefore::IfItsReaderDoes
    }

    fn traits(&self, node: &NodeContext) -> Traits {
        let row_key = if self.key.is_empty() { node.inputs[0].traits.row_key.clone() } else { Some(self.key.clone()) };
        Traits { state: None, origins: node.copied_columns(), row_key, filter: None, assigned_window: None }
    }

    fn explain(&self, _: &NodeContext, tables: &[Table]) -> Vec<Term> {
        self.table.iter().map(|table| ("table", tables[*table].name.clone())).collect()
    }
}

impl Operator for SinkMaterializer {
    fn name(&self) -> &'static str {
        "SinkMaterializer"
    }

    fn window_edges(&self, _: &PhysicalRel) -> Option<WindowEdges> {
        None
    }

    fn upsert_keys(&self, _: &PhysicalRel, _: Context) -> Keys {
        vec![self.key.clone()]
    }

    fn column_use(&mut self) -> ColumnUse<'_> {
        ColumnUse::PassesOn {
            reads: self.key.iter_mut().chain(&mut self.upsert_key).collect(),
            narrows_below_rank: false,
        }
    }

    fn infer_changes(&mut self, _: &PhysicalRel, _: Context) -> Checked<ChangelogMode> {
        Ok(ChangelogMode::UPSERTS)
    }

    fn forwards_changes(&self) -> bool {
        false
    }

    fn monotonicity(&self, _: &PhysicalRel) -> Option<Vec<Monotonicity>> {
        None
    }

    fn can_skip_update_before(&self, _: &PhysicalRel, _: Context) -> bool {
        true
    }

    fn needs_update_before(&self, _: usize) -> NeedsUpdateBefore {
        NeedsUpdateBefore::IfItsReaderDoes
    }

    fn traits(&self, node: &NodeContext) -> Traits {
        let state = State {
            contents: StateContents::SinkRows,
            keys: vec![self.key.clone()],
            retention: Retention::Ttl(node.config.state_ttl),
            growth: Growth::WithRows,
            emits_once: false,
        };
        Traits {
            state: Some(state),
            origins: node.copied_columns(),
            row_key: Some(self.key.clone()),
            filter: None,
            assigned_window: None,
        }
    }

    fn explain(&self, node: &NodeContext, _: &[Table]) -> Vec<Term> {
        vec![node.key_term(&self.key)]
    }
}
