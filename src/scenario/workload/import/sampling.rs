//! SQL for the user's database that exports the same keys from each table, and only those old enough to judge.

use crate::workload::Workload;
use crate::workload::infer::Keys;
use joinlab_core::{DAY, TableId};
use joinlab_planner::plan::Plan;
use joinlab_planner::sql::catalog::Identifier;

use super::pairing::shared_keys;

/// How many days of the first table are taken.
const DAYS: i64 = 7;

/// How a database quotes names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quotes {
    /// MySQL and Spark.
    Backticks,
    /// PostgreSQL.
    Double,
}

impl Quotes {
    fn name(self, name: &str) -> String {
        let mark = if self == Self::Backticks { "`" } else { "\"" };
        format!("{mark}{}{mark}", name.replace(mark, &mark.repeat(2)))
    }
}

impl Workload {
    /// A query for each table that follows or is followed. All of them keep the same one key in 256.
    pub fn sampling_sql(&self, plan: &Plan, quotes: Quotes) -> Option<String> {
        let keys = Keys::new(plan);
        let links: Vec<_> =
            (0..plan.tables.len()).filter_map(|child| Some([self.parent(plan, child)?, child])).collect();
        let tails = self.tables.values().filter_map(|spec| spec.delay.points.last());
        // The tail that has been seen may itself have been cut short.
        let wait = tails.map(|(_, delay)| 2 * delay.0).max().unwrap_or(0) / DAY + 1;
        let query = |table: TableId| {
            let (link, side) =
                links.iter().find_map(|link| Some((*link, link.iter().position(|end| *end == table)?)))?;
            let declared = &plan.tables[table];
            let path = |source| {
                let leaf = keys.leaves.iter().find(|leaf| leaf.source == source)?;
                let names =
                    if leaf.source.path.is_empty() { vec![&*leaf.name] } else { leaf.name.split('.').collect() };
                Some(names.into_iter().map(|name| quotes.name(name)).collect::<Vec<_>>().join("."))
            };
            let key: Vec<_> = shared_keys(&keys, link)?[side].iter().cloned().filter_map(path).collect();
            let columns: Vec<_> = declared.stored.iter().map(|column| quotes.name(&column.name)).collect();
            // The database is named only where it tells two tables apart.
            let Identifier { database, name, .. } = &declared.identifier;
            let has_namesake = plan.tables.iter().filter(|other| other.identifier.name == *name).count() > 1;
            let path: Vec<_> =
                database.iter().filter(|_| has_namesake).chain([name]).map(|part| quotes.name(part)).collect();
            let mut sql = format!("SELECT {}\nFROM {}\n", columns.join(", "), path.join("."));
            sql += &format!("WHERE MD5(CONCAT({}, '')) LIKE '00%'", key.join(", "));
            let rowtime = declared.watermark.as_ref().map(|watermark| &declared.declared[watermark.column].0.name);
            let mut stamps = declared.stored.iter().filter(|column| column.ty.is_timestamp());
            if let Some(time) = stamps.find(|column| rowtime.is_none_or(|name| *name == column.name)) {
                let bound = |sign, days| {
                    format!("\n  AND {} {sign} CURRENT_DATE - INTERVAL '{days}' DAY", quotes.name(&time.name))
                };
                sql += &bound(">=", wait + DAYS);
                sql.extend(self.parent(plan, table).is_none().then(|| bound("<", wait)));
            }
            Some(sql + ";\n")
        };
        let queries: Vec<_> = (0..plan.tables.len()).filter_map(query).collect();
        (!queries.is_empty()).then(|| queries.join("\n"))
    }
}
