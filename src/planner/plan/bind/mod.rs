//! Gives names their meaning and expressions their types, turning statements into a tree of operators.

mod aggregate;
mod as_of;
mod correlated;
mod ddl;
mod expr;
mod from;
mod insert;
mod names;
mod select;
mod subquery;
mod window;

pub use as_of::not_a_time_attribute as as_of_needs_time_attribute;
pub use insert::Target;
pub use select::{position_or_push, rank_needs_order};
pub use window::{not_a_time_attribute as window_needs_time_attribute, window_columns};

use super::rel::Rel;
use super::{Config, Options, Table};
use crate::scalar::Scalars;
use crate::sql::ast::{CreateTable, Ident, Query, Statement, StatementKind};
use crate::sql::{Checked, Diagnostic, Severity, Span};
use joinlab_core::{TableId, msg};

/// The most operators in one query, with its views written out.
const MAX_OPERATORS: usize = 200;

pub struct Binder<'a> {
    pub config: &'a Config,
    pub scalars: Scalars,
    pub tables: Vec<Table>,
    /// Each table's definition, with its `LIKE` written out.
    definitions: Vec<CreateTable>,
    /// Tables, views and the common table expressions in scope. The last of a name hides the others.
    catalog: Vec<(Vec<String>, Relation)>,
    /// The names of the queries around the subquery that is being bound.
    enclosing: Vec<names::Names>,
}

#[derive(Clone)]
enum Relation {
    Table(TableId),
    /// A view that JoinLab cannot simulate is in nobody's way until a query reads it.
    View(Box<Checked<Rel>>),
}

impl<'a> Binder<'a> {
    pub fn new(config: &'a Config, options: &Options) -> Self {
        let scalars = Scalars::new(options, config.zone.clone());
        Self {
            config,
            scalars,
            tables: Vec::new(),
            definitions: Vec::new(),
            catalog: Vec::new(),
            enclosing: Vec::new(),
        }
    }

    /// Carries out a statement that declares or drops something.
    pub fn declare(&mut self, statement: &Statement) -> Checked<()> {
        match &statement.kind {
            StatementKind::CreateTable(table) if self.is_free(&table.name, table.if_not_exists)? => {
                let table_id = self.create_table(table, statement.span)?;
                self.catalog.push((texts(&table.name), Relation::Table(table_id)));
            }
            StatementKind::CreateView { name, columns, query, if_not_exists }
                if self.is_free(name, *if_not_exists)? =>
            {
                self.define(name, columns, query)?;
            }
            StatementKind::CreateFunction(name) => self.scalars.create_function(&name[name.len() - 1]),
            StatementKind::Drop { name, .. } => self.catalog.retain(|(path, _)| !same_name(path, name)),
            _ => {}
        }
        Ok(())
    }

    fn define(&mut self, name: &[Ident], columns: &[Ident], query: &Query) -> Checked<()> {
        match self.query(query).and_then(|rel| names::rename(rel, columns)) {
            Err(error) if error.severity == Severity::Rejected => return Err(error),
            view => self.catalog.push((texts(name), Relation::View(Box::new(view)))),
        }
        Ok(())
    }

    fn is_free(&self, name: &[Ident], if_not_exists: bool) -> Checked<bool> {
        let taken = self.catalog.iter().any(|(path, _)| *path == texts(name));
        if taken && !if_not_exists {
            let table = texts(name).join(".");
            let flink = format!("Table (or view) {table} already exists in Catalog default_catalog.");
            return Err(Diagnostic::rejected(span_of(name), msg!("plan-table-exists", table = table), flink));
        }
        Ok(!taken)
    }

    fn relation(&self, name: &[Ident]) -> Checked<Relation> {
        let exact = self.catalog.iter().rfind(|(path, _)| *path == texts(name));
        let found = exact.or_else(|| self.catalog.iter().rfind(|(path, _)| same_name(path, name)));
        found.map(|(_, relation)| relation.clone()).ok_or_else(|| {
            let last = &name[name.len() - 1];
            let flink = format!("Object '{}' not found", last.text);
            let error = Diagnostic::rejected(span_of(name), msg!("plan-unknown-table", table = &last.text), flink);
            names::suggest(error, last, self.catalog.iter().filter_map(|(path, _)| path.last()))
        })
    }

    fn table_id(&self, name: &[Ident]) -> Checked<TableId> {
        let Relation::Table(table) = self.relation(name)? else {
            let view = texts(name).join(".");
            let flink = format!("'{view}' is a view, and a table is required here.");
            return Err(Diagnostic::rejected(span_of(name), msg!("plan-view-not-table", view = view), flink));
        };
        Ok(table)
    }
}

fn within_limit(rel: Rel) -> Checked<Rel> {
    if rel.size() > MAX_OPERATORS {
        return Err(Diagnostic::unsupported(rel.span, msg!("plan-limit-operators", limit = MAX_OPERATORS)));
    }
    Ok(rel)
}

fn texts(path: &[Ident]) -> Vec<String> {
    path.iter().map(|part| part.text.clone()).collect()
}

/// Catalogs and databases are not simulated, so two names are the same if they agree as far as both go.
fn same_name(path: &[String], name: &[Ident]) -> bool {
    path.iter().rev().zip(name.iter().rev()).all(|(declared, written)| *declared == written.text)
}

fn span_of(path: &[Ident]) -> Span {
    path.iter().map(|part| part.span).reduce(Span::to).unwrap_or_default()
}
