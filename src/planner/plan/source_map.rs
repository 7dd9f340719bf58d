//! From the parts of a plan back to the SQL that they came from.

use crate::sql::ast::{CreateTable, Ident, Join, Select, Statement};
use crate::sql::{Span, catalog, walk};

/// Finds the syntax at the spans that tables, nodes and joins carry, for advice and sliders that edit the text.
///
/// Running a job never needs it: the planner puts whatever affects a run into the nodes.
#[derive(Clone, Debug)]
pub struct SourceMap {
    statements: Vec<Statement>,
}

impl SourceMap {
    pub(super) fn new(statements: Vec<Statement>) -> Self {
        Self { statements }
    }

    pub fn statements(&self) -> &[Statement] {
        &self.statements
    }

    /// Every `SELECT`, outer ones first.
    pub fn selects(&self) -> Vec<&Select> {
        walk::selects(&self.statements)
    }

    /// The innermost `SELECT` around this text.
    pub fn select_around(&self, span: Span) -> Option<&Select> {
        self.selects().into_iter().rfind(|select| select.span.contains(span))
    }

    /// The join with this keyword, and its `SELECT`.
    pub fn join_at(&self, keyword: Span) -> Option<(&Select, &Join)> {
        let select = self.select_around(keyword)?;
        Some((select, select.joins().find(|join| join.keyword == keyword)?))
    }

    /// The `CREATE TABLE` statement with this span, then the tables that it is `LIKE`.
    pub fn declarations(&self, span: Span) -> Vec<&CreateTable> {
        walk::declarations(&self.statements, span)
    }

    /// The statement that declares the table or view that a name in the script refers to.
    pub fn declaration_of(&self, path: &[Ident]) -> Option<&Statement> {
        catalog::declaration_of(&self.statements, path)
    }
}
