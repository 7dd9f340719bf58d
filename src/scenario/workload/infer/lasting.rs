//! Which tables and keys stand for things that last, such as users and products, and not for events.
//!
//! This decides what may expire, and never which rows are generated. It therefore errs towards "lasts", and also goes by
//! names where the workload treats a table as a stream.

use super::keys::{Keys, leaves};
use super::names;
use crate::workload::{Field, Workload};
use joinlab_core::TableId;
use joinlab_planner::plan::{Feed, Plan, SourceColumn};

impl Workload {
    /// The tables that the job reads whose rows other rows refer to for as long as it runs.
    pub fn dimension_tables(&self, plan: &Plan) -> Vec<TableId> {
        let keys = Keys::new(plan);
        let is_dimension = |id: &TableId| {
            let table = &plan.tables[*id];
            let own = keys.all().filter(|leaf| keys.table(*leaf) == *id);
            let mut own_keys = own.filter(|leaf| keys.is_joined(*leaf) || keys.is_primary(*leaf));
            table.feed == Feed::Database
                || self.is_dimension(&table.name)
                || keys.dimensions.contains_key(id)
                || own_keys.any(|leaf| names::is_dimension_key(&keys.leaves[leaf].name, &table.identifier.name))
        };
        (0..plan.tables.len()).filter(|id| plan.reads(*id)).filter(is_dimension).collect()
    }

    /// Whether a column's values come from a fixed set, such as the users or the statuses.
    pub fn has_few_values(&self, plan: &Plan, column: &SourceColumn) -> bool {
        let table = &plan.tables[column.table];
        let leaf = leaves(table, column.table).into_iter().find(|leaf| leaf.source == *column);
        let field = leaf.and_then(|leaf| self.tables.get(&table.name)?.columns.get(&leaf.name));
        matches!(field, Some(Field::Choice(_) | Field::Steps(_))) || self.is_lasting_key(plan, column)
    }

    /// Whether a column names something that many entities have in common, such as a user.
    pub fn is_lasting_key(&self, plan: &Plan, column: &SourceColumn) -> bool {
        let table = &plan.tables[column.table];
        let Some(leaf) = leaves(table, column.table).into_iter().find(|leaf| leaf.source == *column) else {
            return false;
        };
        let field = self.tables.get(&table.name).and_then(|spec| spec.columns.get(&leaf.name));
        field.is_some_and(|field| field.population().is_some())
            || names::is_shared(&names::thing(&leaf.name, &table.identifier.name))
    }
}
