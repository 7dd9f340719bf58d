//! `UNION ALL`.

use super::PhysicalRel;
use super::operator::*;
use crate::plan::{ChangelogMode, Table, Traits};
use crate::sql::Checked;

/// Passes on the rows of all its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Union;

impl Operator for Union {
    fn name(&self) -> &'static str {
        "Union"
    }

    fn window_edges(&self, rel: &PhysicalRel) -> Option<WindowEdges> {
        let first = rel.inputs[0].window_edges()?;
        let agrees = |other: WindowEdges| other.window.same_as(&first.window) && other.columns == first.columns;
        rel.inputs.iter().all(|input| input.window_edges().is_some_and(agrees)).then_some(first)
    }

    fn upsert_keys(&self, _: &PhysicalRel, _: Context) -> Keys {
        Vec::new()
    }

    fn column_use(&mut self) -> ColumnUse<'_> {
        ColumnUse::Union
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
        Traits { state: None, origins: node.copied_columns(), row_key: None, filter: None, assigned_window: None }
    }

    fn explain(&self, _: &NodeContext, _: &[Table]) -> Vec<Term> {
        Vec::new()
    }
}
