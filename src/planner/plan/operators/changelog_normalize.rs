//! Turning upserts into a full changelog.

use super::PhysicalRel;
use super::operator::*;
use crate::plan::{ChangelogMode, Expr, Growth, Retention, State, StateContents, Table, Traits};
use crate::sql::Checked;

/// Remembers each key's row, so that it can say what an update replaces and what a delete removes.
#[derive(Clone, Debug, PartialEq)]
pub struct ChangelogNormalize {
    pub key: Vec<usize>,
    /// It sees a row before the row is stored.
    pub filter: Option<Expr>,
}

impl Operator for ChangelogNormalize {
    fn name(&self) -> &'static str {
        "ChangelogNormalize"
    }

    fn window_edges(&self, _: &PhysicalRel) -> Option<WindowEdges> {
        None
    }

    fn upsert_keys(&self, _: &PhysicalRel, _: Context) -> Keys {
        vec![self.key.clone()]
    }

    fn column_use(&mut self) -> ColumnUse<'_> {
        ColumnUse::PassesOn { reads: self.key.iter_mut().collect(), narrows_below_rank: true }
    }

    fn infer_changes(&mut self, _: &PhysicalRel, _: Context) -> Checked<ChangelogMode> {
        Ok(ChangelogMode::UPSERTS)
    }

    fn forwards_changes(&self) -> bool {
        false
    }

    /// Flink overlooks that it deletes.
    fn monotonicity(&self, rel: &PhysicalRel) -> Option<Vec<Monotonicity>> {
        Some(Monotonicity::by_key(&self.key, rel.columns.len()))
    }

    fn can_skip_update_before(&self, _: &PhysicalRel, _: Context) -> bool {
        true
    }

    fn needs_update_before(&self, _: usize) -> NeedsUpdateBefore {
        NeedsUpdateBefore::Never
    }

    fn traits(&self, node: &NodeContext) -> Traits {
        let state = State {
            contents: StateContents::LatestRows,
            keys: vec![self.key.clone()],
            retention: Retention::Ttl(node.config.state_ttl),
            growth: Growth::WithKeys { rows_per_key: 1 },
            emits_once: false,
        };
        Traits {
            state: Some(state),
            origins: node.copied_columns(),
            row_key: None,
            filter: self.filter.clone(),
            assigned_window: None,
        }
    }

    fn explain(&self, node: &NodeContext, _: &[Table]) -> Vec<Term> {
        let filter = self.filter.as_ref().map(|filter| filter.display(node.input()));
        vec![node.key_term(&self.key), ("where", filter.unwrap_or_default())]
    }
}
