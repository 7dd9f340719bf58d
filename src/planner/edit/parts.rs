//! The parts of a script that both the fixes of advice and the rewrites of joins edit.

use crate::plan::{Plan, Table, TimeAttribute};
use crate::sql::ast::TableRef;
use crate::sql::{Edit, quote_name, token_before};

/// Adds a column or a watermark at the end of a table's list, laid out as its last line is.
pub fn add_to_table(plan: &Plan, sql: &str, table: &Table, element: &str) -> Option<Edit> {
    let declarations = plan.source_map.declarations(table.span);
    let list = declarations.iter().map(|table| table.columns_span).find(|list| list.start < list.end)?;
    let last = token_before(sql, list.end - 1)?;
    let gap = sql[list.start..last.start].rfind('\n').map_or(" ", |line| {
        let line = &sql[list.start + line - usize::from(sql[..list.start + line].ends_with('\r'))..];
        &line[..line.len() - line.trim_start().len()]
    });
    Some(Edit::insert(last.end, format!(",{gap}{element}")))
}

pub fn watermark_on(column: &str) -> String {
    format!("WATERMARK FOR {column} AS {column} - INTERVAL '5' SECOND")
}

/// A table's processing-time column, and the edit that declares it if there is none.
pub fn proctime(plan: &Plan, sql: &str, table: &Table) -> (String, Option<Edit>) {
    match table.declared.iter().find(|(column, _)| column.time == Some(TimeAttribute::Proctime)) {
        Some((column, _)) => (quote_name(&column.name), None),
        None => ("proc_time".into(), add_to_table(plan, sql, table, "proc_time AS PROCTIME()")),
    }
}

/// Where a table ends without its alias, which is where `FOR SYSTEM_TIME AS OF` ends or would go.
pub fn end_before_alias(sql: &str, table: &TableRef) -> usize {
    let before = |at: usize| token_before(sql, at).unwrap_or(table.span);
    table.alias.as_ref().map_or(table.span.end, |alias| {
        let last = before(alias.span.start);
        if last.text(sql).eq_ignore_ascii_case("AS") { before(last.start).end } else { last.end }
    })
}
