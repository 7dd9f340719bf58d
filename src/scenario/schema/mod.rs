//! Carries a scenario over to SQL whose tables have changed.
//!
//! Rows, files, knobs, variants and the cluster all refer to tables, columns and joins by name. [`mapping`] works out
//! which new name stands for which old one, [`rename`] rewrites the references, and [`loss`] lists what had no place.

mod loss;
mod mapping;
mod rename;

use serde::{Deserialize, Serialize};

pub use loss::Loss;

use crate::Scenario;
use crate::workload::{Workload, leaves};
use joinlab_planner::plan::Plan;
use mapping::Mapping;

/// The tables and joins of a script, to compare with those of its next version. Browsers store it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    tables: Vec<Table>,
    joins: Vec<Join>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Table {
    name: String,
    is_read: bool,
    /// The fields of a nested row are `outer.inner`.
    columns: Vec<Column>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Column {
    name: String,
    /// `None` if the SQL that declared it is no longer known.
    ty: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Join {
    /// Such as `join1`.
    name: String,
    /// The table or view that it joins in.
    right: String,
}

impl Schema {
    pub fn of(plan: &Plan) -> Self {
        let tables = plan.tables.iter().enumerate().map(|(id, table)| {
            let columns =
                leaves(table, id).into_iter().map(|leaf| Column { name: leaf.name, ty: Some(leaf.ty.to_string()) });
            Table { name: table.name.clone(), is_read: plan.reads(id), columns: columns.collect() }
        });
        let joins = plan.named_joins().map(|(name, _, join)| Join { name, right: join.written.names[1].clone() });
        Self { tables: tables.collect(), joins: joins.collect() }
    }

    /// The names that a fitted workload remembers, for a scenario that is opened with SQL that does not plan.
    pub fn remembered_by(workload: &Workload) -> Self {
        if workload.keys.is_none() {
            return Self::default();
        }
        let tables = workload.tables.iter().map(|(name, spec)| {
            let columns = spec.columns.keys().map(|name| Column { name: name.clone(), ty: None });
            Table { name: name.clone(), is_read: true, columns: columns.collect() }
        });
        Self { tables: tables.collect(), joins: Vec::new() }
    }
}

/// Whose the workload is, which decides how much the tables may change before it is inferred anew.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Author {
    /// A preset's, or inferred. A pasted job that only resembles it is better off with its own.
    #[default]
    JoinLab,
    /// The user has edited rows, turned knobs or imported files.
    User,
}

impl Scenario {
    /// Fits a scenario that was fitted to the schema `before` to the plan of its new SQL. Returns what the user loses.
    pub fn carry_over(&mut self, before: &Schema, plan: &Plan, author: Author) -> Vec<Loss> {
        let after = Schema::of(plan);
        let mapping = Mapping::new(before, &after);
        let stated_before = loss::stated_values(self);
        self.rename(&mapping, plan);
        if author == Author::JoinLab {
            self.fit(plan);
            return Vec::new();
        }
        let renamed = self.clone();
        if mapping.is_same_job && self.workload.keys.is_some() {
            self.workload.adapt(plan, self.seed);
        }
        self.fit(plan);
        loss::between(&renamed, self, stated_before, &mapping)
    }
}
