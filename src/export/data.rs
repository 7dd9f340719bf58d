//! Each table's rows as a file of JSON lines, and the table that a changelog folds into.

use joinlab_core::{DataType, OrderedMap, Row, RowKind, TableId, Value, json};
use joinlab_planner::plan::{Column, Feed, Plan, Table};

/// Before every row's time, and after the 0 that Flink's watermarks start from.
const FIRST_VERSION: Value = Value::Timestamp(joinlab_core::DAY, 0);

/// Table names are the user's text, so only their letters and digits reach a path.
pub fn file_name(plan: &Plan, table: TableId) -> String {
    let safe = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
    format!("data/{}-{}.jsonl", table + 1, plan.tables[table].name.chars().take(60).map(safe).collect::<String>())
}

/// What a changelog leaves in its table.
#[derive(Default)]
pub struct Folded {
    /// By primary key or, without one, by the whole row, with a count of its copies.
    rows: OrderedMap<Value, (Row, usize)>,
}

impl Folded {
    /// Returns the row that had this primary key before.
    pub fn apply(&mut self, row: &Row, key: &[usize]) -> Option<Row> {
        if key.is_empty() {
            let (_, copies) = self.rows.entry(Value::Row(row.to_vec().into())).or_insert((row.clone(), 0));
            *copies = if row.kind.adds() { *copies + 1 } else { copies.saturating_sub(1) };
            return None;
        }
        let previous = self.rows.insert(row.key(key), (row.clone(), row.kind.adds().into()));
        previous.filter(|(_, copies)| *copies > 0).map(|(row, _)| row)
    }

    /// `version` is the type of one more column, which has the same time in every row.
    pub fn lines(&self, columns: &[Column], version: Option<&DataType>) -> String {
        let rows = self.rows.values().flat_map(|(row, copies)| std::iter::repeat_n(row, *copies));
        let line = |row: &Row| {
            let fields = fields(columns).chain(version.map(|ty| (super::script::VERSION_COLUMN, ty)));
            json::write_row(&[row, &[FIRST_VERSION][..]].concat(), fields) + "\n"
        };
        rows.map(line).collect()
    }
}

fn fields(columns: &[Column]) -> impl Iterator<Item = (&str, &DataType)> {
    columns.iter().map(|column| (column.name.as_str(), &column.ty))
}

/// One table's file, written as its rows arrive.
pub struct DataFile<'a> {
    table: &'a Table,
    text: String,
    current: Folded,
    /// A `-U` that waits for its `+U`: Debezium has both in one line.
    before: Option<Row>,
}

impl<'a> DataFile<'a> {
    pub fn new(table: &'a Table) -> Self {
        Self { table, text: String::new(), current: Folded::default(), before: None }
    }

    pub fn add(&mut self, row: &Row) {
        match self.table.feed {
            Feed::Append => self.text += &(json::write_row(row, fields(&self.table.stored)) + "\n"),
            Feed::Database => drop(self.current.apply(row, &self.table.primary_key)),
            // No format of the filesystem connector has upserts, so each gets the row that it replaces.
            Feed::Upsert => {
                let before = self.current.apply(row, &self.table.primary_key);
                self.change(before.as_ref(), row.kind.adds().then_some(row));
            }
            Feed::Changelog => {
                let before = self.before.take();
                if row.kind == RowKind::UpdateAfter {
                    return self.change(before.as_ref(), Some(row));
                }
                self.change(before.as_ref(), None);
                match row.kind {
                    RowKind::UpdateBefore => self.before = Some(row.clone()),
                    RowKind::Delete => self.change(Some(row), None),
                    _ => self.change(None, Some(row)),
                }
            }
        }
    }

    fn change(&mut self, before: Option<&Row>, after: Option<&Row>) {
        let op = match (before, after) {
            (None, None) => return,
            (None, Some(_)) => 'c',
            (Some(_), Some(_)) => 'u',
            (Some(_), None) => 'd',
        };
        let write =
            |row: Option<&Row>| row.map_or("null".into(), |row| json::write_row(row, fields(&self.table.stored)));
        self.text += &format!("{{\"before\":{},\"after\":{},\"op\":\"{op}\"}}\n", write(before), write(after));
    }

    /// A database table is written as it stands at the end. `version` is the type of its version column, if it has one.
    pub fn finish(mut self, version: Option<&DataType>) -> String {
        let before = self.before.take();
        self.change(before.as_ref(), None);
        if self.table.feed == Feed::Database { self.current.lines(&self.table.stored, version) } else { self.text }
    }
}
