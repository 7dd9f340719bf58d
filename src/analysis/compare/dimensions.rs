//! A join with a dimension as a lookup in its database, or as a regular or temporal join with its changes.

use super::rewrite::Site;
use joinlab_core::{Message, Side, msg};
use joinlab_planner::edit::parts::{proctime, watermark_on};
use joinlab_planner::plan::{Feed, Table};
use joinlab_planner::sql::ast::ColumnKind;
use joinlab_planner::sql::{Edit, Span, quote_name, quote_text, token_before};
use joinlab_views::Rewrite;

/// The column that a dimension gets if a temporal join finds it without a watermark.
pub const VERSION_TIME: &str = "version_time";

pub fn edits(site: &Site, wanted: Rewrite) -> Result<Vec<Edit>, Message> {
    let right = &site.written.right;
    let dimension = site.named_table(right).ok_or_else(|| msg!("compare-not-a-table"))?;
    let (stream, mut edits) = (site.input(Side::Left)?, Vec::new());
    if (wanted == Rewrite::Lookup) != (dimension.feed == Feed::Database) {
        edits.extend(other_connector(site, dimension));
    }
    let time = match wanted {
        Rewrite::Lookup => {
            edits.extend(remove_watermark(site, dimension));
            let (column, declaration) = proctime(site.plan, site.sql, stream.table);
            edits.extend(declaration);
            Some(column)
        }
        Rewrite::Temporal => {
            let time = site.rowtime(stream.table, &mut edits)?;
            if dimension.watermark.is_none() {
                // The time of the change: a timestamp that the table already has may mean anything.
                let elements = [format!("{VERSION_TIME} {}", time.ty), watermark_on(VERSION_TIME)];
                edits.extend(elements.iter().filter_map(|element| site.add_to(dimension, element)));
            }
            Some(quote_name(&time.name).to_string())
        }
        _ => None,
    };
    let clause = time.map(|time| format!(" FOR SYSTEM_TIME AS OF {}.{time}", stream.qualifier));
    edits.push(Edit::replace(site.spans(right)[1], clause.unwrap_or_default()));
    Ok(edits)
}

/// Flink takes a table with a watermark for a versioned one, and cannot look rows up in it.
fn remove_watermark(site: &Site, table: &Table) -> Option<Edit> {
    let declarations = site.plan.source_map.declarations(table.span);
    let watermark = declarations.into_iter().find_map(|table| table.watermark.as_ref())?;
    // Back over `FOR` and `WATERMARK` to the comma.
    let comma = (0..3).try_fold(watermark.column.span, |at, _| token_before(site.sql, at.start))?;
    (comma.text(site.sql) == ",").then(|| Edit::replace(comma.to(watermark.expr.span), ""))
}

/// Turns a database table into a topic of its changes, or the reverse. The addresses are for the user to replace.
fn other_connector(site: &Site, table: &Table) -> Vec<Edit> {
    let Some(declared) = site.plan.source_map.declarations(table.span).first().copied() else { return vec![] };
    let (Some(first), Some(last)) = (declared.options.first(), declared.options.last()) else { return vec![] };
    let options: &[(&str, &str)] = match table.feed {
        Feed::Database => &[
            ("connector", "kafka"),
            ("topic", &table.name),
            ("properties.bootstrap.servers", "kafka:9092"),
            ("scan.startup.mode", "earliest-offset"),
            ("format", "debezium-json"),
        ],
        _ => &[("connector", "jdbc"), ("url", "jdbc:mysql://db:3306/shop"), ("table-name", &table.name)],
    };
    let before = &site.sql[..first.key_span.start];
    let gap = Some(&before[before.trim_end().len()..]).filter(|gap| !gap.is_empty()).unwrap_or(" ");
    let pairs: Vec<_> = options.iter().map(|(key, value)| format!("'{key}' = {}", quote_text(value))).collect();
    let mut edits = vec![Edit::replace(first.key_span.to(last.value_span), pairs.join(&format!(",{gap}")))];
    // The other connector has other metadata, so such columns become plain ones.
    let metadata = declared.columns.iter().filter(|column| matches!(column.kind, ColumnKind::Metadata { .. }));
    edits.extend(metadata.filter_map(|column| {
        let after = column.name.span.end;
        let start = after + site.sql[after..].to_ascii_uppercase().find("METADATA")?;
        let end = token_before(site.sql, start + site.sql[start..].find([',', ')'])?)?.end;
        Some(Edit::replace(Span { start: token_before(site.sql, start)?.end, end }, ""))
    }));
    edits
}
