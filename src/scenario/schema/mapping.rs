//! Which table, column and join of a new schema stands for which of the old one.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Column, Schema, Table};

pub struct Mapping<'a> {
    tables: Vec<TablePair<'a>>,
    /// The tables that were read, and are no longer declared under any name.
    pub dropped_tables: Vec<&'a str>,
    /// From the old name of each join to its new one, or to `None` if the join is gone.
    pub joins: BTreeMap<&'a str, Option<&'a str>>,
    /// Whether the new script is a version of the old one, and not another job.
    pub is_same_job: bool,
}

pub struct TablePair<'a> {
    pub old: &'a Table,
    pub new: &'a Table,
    /// Each old column that is still there, and the new one.
    pub columns: Vec<(&'a Column, &'a Column)>,
}

impl<'a> Mapping<'a> {
    pub fn new(before: &'a Schema, after: &'a Schema) -> Self {
        let pairs = pair_off(&before.tables, &after.tables, |[old, new], distance| {
            let (same_name, alike) = (old.name == new.name, are_alike(old, new));
            // A sink often has the columns of a source, and must not take its rows.
            let is_renamed = alike && old.is_read == new.is_read;
            let likeness = (same_name && alike, is_renamed, common_names(old, new), Reverse(distance));
            (same_name || is_renamed).then_some(likeness)
        });
        let tables: Vec<_> =
            pairs.into_iter().map(|(old, new)| TablePair { old, new, columns: pair_columns(old, new) }).collect();
        let alike = || tables.iter().filter(|pair| are_alike(pair.old, pair.new));
        let read = |schema: &Schema| schema.tables.iter().filter(|table| table.is_read).count();
        let keeps_half = 2 * alike().filter(|pair| pair.old.is_read).count() >= read(before).max(1);
        let adds_none = alike().filter(|pair| pair.new.is_read).count() == read(after);
        let is_dropped = |table: &&Table| table.is_read && tables.iter().all(|pair| pair.old.name != table.name);
        let dropped_tables = before.tables.iter().filter(is_dropped).map(|table| table.name.as_str()).collect();
        let mut mapping = Self { tables, dropped_tables, joins: BTreeMap::new(), is_same_job: keeps_half || adds_none };
        mapping.joins = mapping.pair_joins(before, after);
        mapping
    }

    pub fn tables(&self) -> &[TablePair<'a>] {
        &self.tables
    }

    pub fn table(&self, old_name: &str) -> Option<&TablePair<'a>> {
        self.tables.iter().find(|pair| pair.old.name == old_name)
    }

    /// A name that the mapping does not know stays as it is.
    pub fn table_name(&self, old_name: &str) -> String {
        self.table(old_name).map_or(old_name, |pair| &pair.new.name).to_owned()
    }

    /// Joins are numbered, so a new one renumbers those after it. They are known by the table that they join in.
    fn pair_joins(&self, before: &'a Schema, after: &'a Schema) -> BTreeMap<&'a str, Option<&'a str>> {
        let same_count = before.joins.len() == after.joins.len();
        let pairs = pair_off(&before.joins, &after.joins, |[old, new], distance| {
            let same_table = self.table_name(&old.right) == new.right;
            (same_table || (same_count && distance == 0)).then_some((same_table, Reverse(distance)))
        });
        let mut joins: BTreeMap<_, _> = before.joins.iter().map(|join| (join.name.as_str(), None)).collect();
        joins.extend(pairs.into_iter().map(|(old, new)| (old.name.as_str(), Some(new.name.as_str()))));
        joins
    }
}

impl TablePair<'_> {
    /// The new name of a column or of a whole nested row, unless it was dropped.
    pub fn column_name(&self, old_name: &str) -> Option<String> {
        if let Some((_, new)) = self.columns.iter().find(|(old, _)| old.name == old_name) {
            return Some(new.name.clone());
        }
        let outer = |column: &Column| column.name.split_once('.').map(|(outer, _)| outer.to_owned());
        let (_, field) = self.columns.iter().find(|(old, _)| outer(old).as_deref() == Some(old_name))?;
        outer(field)
    }

    pub fn renamed_columns(&self) -> impl Iterator<Item = (&Column, &Column)> {
        self.columns.iter().copied().filter(|(old, new)| old.name != new.name)
    }
}

/// Whether most columns of the narrower table have their names in the other, or the two differ only in names.
fn are_alike(old: &Table, new: &Table) -> bool {
    let same_types = old.columns.iter().map(|column| &column.ty).eq(new.columns.iter().map(|column| &column.ty));
    same_types || 2 * common_names(old, new) > old.columns.len().min(new.columns.len())
}

fn common_names(old: &Table, new: &Table) -> usize {
    old.columns.iter().filter(|column| new.columns.iter().any(|other| other.name == column.name)).count()
}

/// A column is known by its name or, once that is gone, by its type and its place.
fn pair_columns<'a>(old: &'a Table, new: &'a Table) -> Vec<(&'a Column, &'a Column)> {
    if old.columns == new.columns {
        return old.columns.iter().zip(&new.columns).collect();
    }
    let same_width = old.columns.len() == new.columns.len();
    pair_off(&old.columns, &new.columns, |[old, new], distance| {
        let same_name = old.name == new.name;
        let same_type = old.ty.is_none() || old.ty == new.ty;
        let same_place = same_width && distance == 0;
        let (old_name, new_name) = (old.name.to_lowercase(), new.name.to_lowercase());
        let similar_name = old_name.contains(&new_name) || new_name.contains(&old_name);
        let likeness = (same_name, same_type, same_place, similar_name, Reverse(distance));
        (same_name || same_type || same_place).then_some(likeness)
    })
}

/// Pairs the items of two lists, the most alike first and each at most once. `likeness` is given two items and how far
/// apart their places are, and answers `None` for those that cannot be a pair.
fn pair_off<'a, T, Likeness: Ord>(
    old: &'a [T],
    new: &'a [T],
    likeness: impl Fn([&T; 2], usize) -> Option<Likeness>,
) -> Vec<(&'a T, &'a T)> {
    let mut candidates = Vec::new();
    for (from, old_item) in old.iter().enumerate() {
        for (to, new_item) in new.iter().enumerate() {
            if let Some(likeness) = likeness([old_item, new_item], from.abs_diff(to)) {
                candidates.push((Reverse(likeness), from, to));
            }
        }
    }
    candidates.sort_unstable();
    let (mut old_taken, mut new_taken) = (vec![false; old.len()], vec![false; new.len()]);
    let mut pairs = Vec::new();
    for (_, from, to) in candidates {
        if !old_taken[from] && !new_taken[to] {
            old_taken[from] = true;
            new_taken[to] = true;
            pairs.push((&old[from], &new[to]));
        }
    }
    pairs
}
