//! Which row of one file belongs to which row of another, and which of them the files can be trusted on.
//!
//! An export flatters a bound. An order placed a minute before the export ended can only show a payment that took less
//! than a minute, so counting it makes payments look quicker than they are.

use std::ops::RangeInclusive;

use super::Tables;
use super::read::Entry;
use super::strays::{self, Tail};
use crate::workload::Workload;
use crate::workload::infer::Keys;
use joinlab_core::{Map, Millis, Row, RowKind, Set, TableId, Value, text};
use joinlab_planner::plan::{Plan, SourceColumn};

/// The share of delays that count as "all", so that one freak does not decide.
const NEARLY_ALL: f64 = 0.999;
/// Fewer rows than this before the other file begins are just the first ones, waiting for their partners.
const HEAD_START: usize = 30;

/// A table's rows, and those of the table that follows it.
pub struct Pairing<'a> {
    pub parent: TableId,
    pub child: TableId,
    /// In order of time.
    pub families: Vec<Family<'a>>,
    /// The times of all the child's rows, in order.
    pub child_times: Vec<i64>,
    /// Whether no two of the parent's rows share a key, so that each needs all of its partners.
    pub has_unique_keys: bool,
    /// How long nearly all of the partners that are needed take.
    pub tail: Millis,
    /// The times of the parent's rows whose partners would be in the child's file.
    pub judged: RangeInclusive<i64>,
    /// Whether even those may have partners beyond its end.
    pub is_short: bool,
}

/// One of the parent's rows, with the child's rows that belong to it.
pub struct Family<'a> {
    pub time: i64,
    pub row: &'a Row,
    pub children: Vec<&'a Row>,
    /// To the first of them.
    pub delay: Option<Millis>,
    /// To the last.
    pub last_delay: Option<Millis>,
}

/// For each of two tables, the columns that the job's joins want equal.
pub fn shared_keys(keys: &Keys, tables: [TableId; 2]) -> Option<[Vec<SourceColumn>; 2]> {
    let own = keys.all().filter(|leaf| keys.table(*leaf) == tables[1] && keys.is_joined(*leaf));
    let pairs = own.filter_map(|leaf| Some([keys.class(leaf).find(|other| keys.table(*other) == tables[0])?, leaf]));
    let (first, second): (Vec<_>, Vec<_>) =
        pairs.map(|pair| pair.map(|leaf| keys.leaves[leaf].source.clone()).into()).unzip();
    (!first.is_empty()).then_some([first, second])
}

pub fn leaf<'a>(row: &'a [Value], column: &SourceColumn) -> &'a Value {
    let field = |value: &'a Value, field: &usize| if let Value::Row(fields) = value { &fields[*field] } else { value };
    column.path.iter().fold(&row[column.column], field)
}

/// A row's key as text, so that a number equals the string that it is cast to. `None` is NULL.
pub fn key(row: &[Value], columns: &[SourceColumn]) -> Option<String> {
    let parts: Option<Vec<_>> = columns.iter().map(|column| text::plain(leaf(row, column))).collect();
    Some(parts?.join("\0"))
}

/// The value that this share of a sorted, non-empty list does not exceed.
pub fn quantile(sorted: &[i64], share: f64) -> i64 {
    sorted[(libm::ceil(share * sorted.len() as f64 - 1e-9) as usize).clamp(1, sorted.len()) - 1]
}

/// The new rows that have a time, in its order. An upsert feed's rows may all be updates.
fn timed(entries: &[Entry]) -> Vec<(i64, &Row)> {
    let has_inserts = entries.iter().any(|entry| entry.row.kind == RowKind::Insert);
    let new = entries
        .iter()
        .filter(|entry| entry.row.kind == if has_inserts { RowKind::Insert } else { RowKind::UpdateAfter });
    let mut rows: Vec<_> = new.filter_map(|entry| Some((entry.written()?, &entry.row))).collect();
    rows.sort_by_key(|row| row.0);
    rows
}

pub fn sorted_delays(families: &[Family]) -> Vec<Millis> {
    let mut delays: Vec<_> = families.iter().filter_map(|family| family.delay).collect();
    delays.sort_unstable();
    delays
}

/// The same, to each row's last partner.
pub fn sorted_last_delays(families: &[Family]) -> Vec<Millis> {
    let mut delays: Vec<_> = families.iter().filter_map(|family| family.last_delay).collect();
    delays.sort_unstable();
    delays
}

impl Workload {
    /// A table's new rows in order of time, and apart from them the times of the strays.
    pub(super) fn timed<'a>(&self, table: &str, entries: &'a [Entry]) -> (Vec<(i64, &'a Row)>, Vec<i64>) {
        let rows = timed(entries);
        let follows = self.tables.get(table).is_some_and(|spec| spec.follows.is_some());
        let times = rows.iter().map(|row| row.0).collect();
        let usual = strays::usual(times, if follows { Tail::Long } else { Tail::Short });
        let (rows, strays): (Vec<_>, Vec<_>) = rows.into_iter().partition(|row| usual.contains(&row.0));
        (rows, strays.into_iter().map(|row| row.0).collect())
    }

    pub(super) fn pairings<'a>(&self, tables: &'a Tables, plan: &Plan) -> Vec<Pairing<'a>> {
        let keys = Keys::new(plan);
        let pairing = |(child, entries): (TableId, &'a [Entry])| {
            let parent = self.parent(plan, child)?;
            let (parents, _) = self.timed(&plan.tables[parent].name, tables.rows(parent)?);
            let (children, _) = self.timed(&plan.tables[child].name, entries);
            let columns =
                shared_keys(&keys, [parent, child]).filter(|_| !parents.is_empty() && !children.is_empty())?;
            let child_times = children.iter().map(|row| row.0).collect();
            let mut seen = Set::default();
            let has_unique_keys = parents.iter().filter_map(|row| key(row.1, &columns[0])).all(|key| seen.insert(key));
            Some(Pairing::new([parent, child], families(&parents, &children, &columns), child_times, has_unique_keys))
        };
        tables.all_rows().filter_map(pairing).collect()
    }

    pub(super) fn parent(&self, plan: &Plan, table: TableId) -> Option<TableId> {
        plan.table_named(self.tables.get(&plan.tables[table].name)?.follows.as_ref()?)
    }
}

/// Where several of the parent's rows share a key, a child belongs to the last one before it.
fn families<'a>(
    parents: &[(i64, &'a Row)],
    children: &[(i64, &'a Row)],
    columns: &[Vec<SourceColumn>; 2],
) -> Vec<Family<'a>> {
    let mut families: Vec<_> = parents
        .iter()
        .map(|&(time, row)| Family { time, row, children: Vec::new(), delay: None, last_delay: None })
        .collect();
    let mut by_key: Map<String, Vec<usize>> = Map::default();
    for (at, key) in parents.iter().enumerate().filter_map(|(at, parent)| Some((at, key(parent.1, &columns[0])?))) {
        by_key.entry(key).or_default().push(at);
    }
    for (time, row) in children {
        let Some(candidates) = key(row, &columns[1]).and_then(|key| by_key.get(&key)) else { continue };
        let before = candidates.partition_point(|at| parents[*at].0 <= *time);
        let family = &mut families[candidates[before.saturating_sub(1)]];
        family.delay.get_or_insert(time.saturating_sub(family.time));
        family.last_delay = Some(time.saturating_sub(family.time));
        family.children.push(row);
    }
    families
}

impl<'a> Pairing<'a> {
    fn new(
        [parent, child]: [TableId; 2],
        families: Vec<Family<'a>>,
        child_times: Vec<i64>,
        has_unique_keys: bool,
    ) -> Self {
        let judged = families[0].time..=families[families.len() - 1].time;
        let mut pairing =
            Self { parent, child, families, child_times, has_unique_keys, tail: 0, judged, is_short: false };
        let delays = sorted_delays(&pairing.families);
        if !delays.is_empty() {
            let needed = if has_unique_keys { sorted_last_delays(&pairing.families) } else { delays.clone() };
            pairing.tail = quantile(&needed, NEARLY_ALL).max(0);
            pairing.leave_out_early(quantile(&delays, 0.5));
            pairing.leave_out_recent();
        }
        pairing
    }

    /// Rows from before the child's file begins show only their slow partners.
    fn leave_out_early(&mut self, median: Millis) {
        let begins = self.child_times[0];
        let early = self.families.partition_point(|family| family.time < begins);
        let is_cut = self.families[..early].iter().take(HEAD_START).filter(|family| family.delay.is_some()).count() * 2
            < HEAD_START;
        if is_cut && (HEAD_START..self.families.len()).contains(&early) && begins - self.families[0].time > median {
            self.judged = begins..=*self.judged.end();
        }
    }

    /// At least half of the rows stay, or a short file would leave nothing to go by.
    fn leave_out_recent(&mut self) {
        let ends = self.child_times[self.child_times.len() - 1];
        let covered: Vec<_> = self.trusted().iter().map(|family| family.time).filter(|time| *time <= ends).collect();
        if covered.is_empty() || self.is_drained() {
            return;
        }
        let (safe, middle) = (ends - self.tail, quantile(&covered, 0.5));
        self.is_short = safe < middle;
        self.judged = *self.judged.start()..=safe.max(middle);
    }

    /// Whether the child's file goes on after the parent's until its rows peter out, as an export by key does.
    fn is_drained(&self) -> bool {
        let (ends, last) = (self.child_times[self.child_times.len() - 1], self.families[self.families.len() - 1].time);
        let stretch = self.tail / 2;
        let stragglers = self.child_times.iter().rev().take_while(|time| **time > ends - stretch).count();
        let usual =
            self.child_times.len() as f64 * stretch as f64 / (last - self.families[0].time).max(stretch).max(1) as f64;
        ends - last >= stretch && stragglers as f64 <= 2.0 + usual / 10.0
    }

    pub fn trusted(&self) -> &[Family<'a>] {
        let from = self.families.partition_point(|family| family.time < *self.judged.start());
        &self.families[from..self.families.partition_point(|family| family.time <= *self.judged.end()).max(from)]
    }

    pub fn left_out(&self) -> impl Iterator<Item = &Family<'a>> {
        self.families.iter().filter(|family| !self.judged.contains(&family.time))
    }
}
