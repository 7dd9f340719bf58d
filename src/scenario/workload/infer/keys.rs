//! What a plan's joins say about its tables: which columns must agree, and which tables are dimensions.

use std::collections::BTreeMap;

use super::names;
use crate::workload::Field;
use joinlab_core::{DataType, Side, TableId};
use joinlab_planner::plan::{
    Column, Comparison, Expr, ExprKind, Feed, Func, Join, NodeId, Plan, SourceColumn, Strategy, Table,
};

/// A stored column, or a field of one that is a nested row.
#[derive(Clone, Debug)]
pub struct Leaf {
    /// `column` or `column.field`.
    pub name: String,
    pub ty: DataType,
    pub source: SourceColumn,
}

pub fn leaves(table: &Table, id: TableId) -> Vec<Leaf> {
    fn descend(leaf: Leaf, out: &mut Vec<Leaf>) {
        let DataType::Row(fields) = &leaf.ty else { return out.push(leaf) };
        for (index, field) in fields.iter().enumerate() {
            let mut source = leaf.source.clone();
            source.path.push(index);
            descend(Leaf { name: format!("{}.{}", leaf.name, field.name), ty: field.ty.clone(), source }, out);
        }
    }
    let mut out = Vec::new();
    for (column, stored) in table.stored.iter().enumerate() {
        let source = SourceColumn { table: id, column, path: Vec::new() };
        descend(Leaf { name: stored.name.clone(), ty: stored.ty.clone(), source }, &mut out);
    }
    out
}

/// Leaves are referred to by their position in [`Keys::leaves`].
pub type LeafId = usize;

/// Two leaves that a join wants equal.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub leaves: [LeafId; 2],
    pub join: &'a Join,
}

pub struct Keys<'a> {
    pub plan: &'a Plan,
    /// Of the tables that the job reads.
    pub leaves: Vec<Leaf>,
    pub pairs: Vec<Pair<'a>>,
    /// For each leaf, the first of those that must agree with it.
    classes: Vec<LeafId>,
    /// For each dimension, the leaves by which it is joined.
    pub dimensions: BTreeMap<TableId, Vec<LeafId>>,
    /// The leaves that are known not to name their table's rows, whatever they are called.
    repeated: Vec<LeafId>,
}

impl<'a> Keys<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        Self::with_repeated(plan, Vec::new())
    }

    pub fn with_repeated(plan: &'a Plan, repeated: Vec<LeafId>) -> Self {
        let read = plan.tables.iter().enumerate().filter(|(id, _)| plan.reads(*id));
        let leaves: Vec<_> = read.flat_map(|(id, table)| leaves(table, id)).collect();
        let classes = (0..leaves.len()).collect();
        let mut keys = Self { plan, leaves, pairs: Vec::new(), classes, dimensions: BTreeMap::new(), repeated };
        for (node, join) in plan.joins() {
            keys.add_join(node, join);
        }
        keys.find_dimensions();
        keys
    }

    /// The leaves at or below the places that a column comes from.
    pub fn leaves_of(&self, sources: &[SourceColumn]) -> Vec<LeafId> {
        let below = |source: &SourceColumn, leaf: &SourceColumn| {
            (leaf.table, leaf.column) == (source.table, source.column) && leaf.path.starts_with(&source.path)
        };
        self.all().filter(|leaf| sources.iter().any(|source| below(source, &self.leaves[*leaf].source))).collect()
    }

    pub fn all(&self) -> std::ops::Range<LeafId> {
        0..self.leaves.len()
    }

    pub fn table(&self, leaf: LeafId) -> TableId {
        self.leaves[leaf].source.table
    }

    pub fn full_name(&self, leaf: LeafId) -> String {
        format!("{}.{}", self.plan.tables[self.table(leaf)].name, self.leaves[leaf].name)
    }

    /// The leaves that must agree with this one, itself included.
    pub fn class(&self, leaf: LeafId) -> impl Iterator<Item = LeafId> + Clone {
        self.all().filter(move |other| self.classes[*other] == self.classes[leaf])
    }

    pub fn is_joined(&self, leaf: LeafId) -> bool {
        self.pairs.iter().any(|pair| pair.leaves.contains(&leaf))
    }

    pub fn is_primary(&self, leaf: LeafId) -> bool {
        self.plan.tables[self.table(leaf)].primary_key.contains(&self.leaves[leaf].source.column)
    }

    /// Whether the leaf names its own table's rows, as `order_id` does in `orders`.
    pub fn is_identity(&self, leaf: LeafId) -> bool {
        let table = &self.plan.tables[self.table(leaf)];
        match table.primary_key.len() {
            0 => names::identifies(&self.leaves[leaf].name, &table.name) && !self.repeated.contains(&leaf),
            columns => columns == 1 && self.is_primary(leaf),
        }
    }

    fn add_join(&mut self, node: NodeId, join: &'a Join) {
        let inputs = &self.plan.nodes[node].inputs;
        let sources = |side: Side, column: usize| match (side, join.lookup()) {
            (Side::Right, Some(lookup)) => vec![SourceColumn { table: lookup.table, column, path: Vec::new() }],
            _ => key_sources(&self.plan.nodes[inputs[side as usize]].columns[column]),
        };
        let keys = join.keys[0].iter().zip(&join.keys[1]);
        let mut sides: Vec<_> =
            keys.map(|(left, right)| [sources(Side::Left, *left), sources(Side::Right, *right)]).collect();
        // A join with no key, as on `a = b OR c = d`, still wants its first equality to hold.
        if sides.is_empty() && join.lookup().is_none() {
            let width = self.plan.nodes[inputs[0]].columns.len();
            let pair = join.condition.as_ref().and_then(|condition| first_equality(condition, width));
            sides.extend(pair.map(|[left, right]| [sources(Side::Left, left), sources(Side::Right, right - width)]));
        }
        for sides in sides {
            let [left, right] = sides.map(|sources| self.leaves_of(&sources));
            // Keys made of equally many columns agree part by part; any others, as after a union, all with all.
            let all = (0..left.len()).flat_map(|l| (0..right.len()).map(move |r| (l, r)));
            for (l, r) in all.filter(|(l, r)| left.len() != right.len() || l == r) {
                let [a, b] = [self.classes[left[l]], self.classes[right[r]]];
                for class in self.classes.iter_mut().filter(|class| **class == a.max(b)) {
                    *class = a.min(b);
                }
                self.pairs.push(Pair { leaves: [left[l], right[r]], join });
            }
        }
    }

    /// A dimension is a table that a stream refers to, unless by the stream's own id.
    fn find_dimensions(&mut self) {
        let first = self.plan.leftmost_table(self.plan.first_sink_id());
        for pair in self.pairs.clone() {
            for side in Side::BOTH {
                let (own, other) = (pair.leaves[side], pair.leaves[side.other()]);
                let table = self.table(own);
                let is_dimension = match (&pair.join.strategy, self.plan.tables[table].feed) {
                    _ if table == self.table(other) => false,
                    (Strategy::Lookup(_) | Strategy::Temporal { .. }, _) => side == Side::Right,
                    (_, Feed::Append) => false,
                    (_, Feed::Database) => side == Side::Right || self.is_primary(own),
                    _ => table != first && self.is_identity(own) && !self.is_identity(other),
                };
                let owned_by_stream = self.class(own).any(|leaf| self.table(leaf) == first && self.is_identity(leaf));
                // A table that is scanned once must be full before the streams begin.
                let scanned = self.plan.tables[table].feed == Feed::Database && pair.join.lookup().is_none();
                if is_dimension && (!owned_by_stream || scanned) {
                    self.dimensions.entry(table).or_default().push(own);
                }
            }
        }
    }

    /// The name of the population that a dimension holds.
    pub fn population(&self, table: TableId) -> Option<String> {
        let leaf = *self.dimensions.get(&table)?.first()?;
        let first = self.class(leaf).find(|leaf| self.is_dimension_key(*leaf))?;
        let key = self.dimensions[&self.table(first)][0];
        Some(names::thing(&self.leaves[key].name, &self.plan.tables[self.table(key)].name))
    }

    fn is_dimension_key(&self, leaf: LeafId) -> bool {
        self.dimensions.get(&self.table(leaf)).is_some_and(|keys| keys.contains(&leaf))
    }

    /// Whether it is joined to another column of its own table, as in a topic that holds several kinds of event. The
    /// entity's number would match only the row itself.
    pub fn refers_to_own_table(&self, leaf: LeafId) -> bool {
        let is_within = |[a, b]: [LeafId; 2]| a != b && self.table(a) == self.table(b);
        self.pairs.iter().any(|pair| is_within(pair.leaves) && self.classes[pair.leaves[0]] == self.classes[leaf])
            && !self.class(leaf).any(|leaf| self.is_primary(leaf))
    }

    /// What a joined leaf must hold for its joins to match.
    pub fn joined_field(&self, leaf: LeafId) -> Field {
        let mut class = self.class(leaf);
        let dimension = class.clone().find(|leaf| self.is_dimension_key(*leaf));
        if let Some(population) = dimension.and_then(|key| self.population(self.table(key))) {
            let names_own_row = self.is_identity(leaf) && !self.dimensions.contains_key(&self.table(leaf));
            // A buyer and a seller are both users, but not the same one.
            let is_second = class.any(|other| other < leaf && self.table(other) == self.table(leaf));
            return match (names_own_row, is_second && !self.is_dimension_key(leaf)) {
                (true, _) => Field::Entity,
                (_, true) => Field::AnyMember(population),
                _ => Field::Member(population),
            };
        }
        if self.leaves[leaf].ty.is_timestamp() || self.leaves[leaf].ty == DataType::Date {
            return Field::EntityTime;
        }
        let first = self.classes[leaf];
        let thing = names::thing(&self.leaves[first].name, &self.plan.tables[self.table(first)].name);
        let is_shared = names::is_shared(&thing) && !class.any(|leaf| self.is_identity(leaf) || self.is_primary(leaf));
        if is_shared || self.refers_to_own_table(leaf) { Field::Member(thing) } else { Field::Entity }
    }
}

/// The left and right columns of an equality between the inputs that is one way to meet the condition.
fn first_equality(condition: &Expr, width: usize) -> Option<[usize; 2]> {
    match (&condition.kind, &condition.columns()[..]) {
        (ExprKind::Call(Func::And | Func::Or, terms), _) => terms.iter().find_map(|term| first_equality(term, width)),
        (ExprKind::Call(Func::Compare(Comparison::Equal), _), &[left, right]) if left < width && right >= width => {
            Some([left, right])
        }
        _ => None,
    }
}

/// A window's edges are keys too, but it is the delay that decides whether they agree.
fn key_sources(column: &Column) -> Vec<SourceColumn> {
    if column.name.starts_with("window_") && column.ty.is_timestamp() { Vec::new() } else { column.sources.clone() }
}
