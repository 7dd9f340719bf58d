//! The physical plan: Flink's operators and how they are connected.

use std::cmp::Ordering;

use super::{Column, Config, Expr, Join, Table, Written};
use crate::sql::Span;
use crate::sql::ast::{OnConflict, Statement};
use joinlab_core::{DataType, Millis, TableId, Value};

/// A position in [`Plan::nodes`].
pub type NodeId = usize;

#[derive(Clone, Debug)]
pub struct Plan {
    pub tables: Vec<Table>,
    /// Inputs come before the nodes that read them, and the sink is last. Only sources have several readers.
    pub nodes: Vec<Node>,
    pub config: Config,
    /// The script as parsed, for advice and sliders that edit its text.
    pub statements: Vec<Statement>,
    /// The upper-case names of the functions that run as stand-ins, and where each is first called.
    pub stand_ins: Vec<(String, Span)>,
    /// The outer joins that Flink leaves out, as they cannot change the result.
    pub removed_joins: Vec<Written>,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub op: Op,
    pub inputs: Vec<NodeId>,
    pub columns: Vec<Column>,
    pub mode: ChangelogMode,
    /// The SQL that it came from.
    pub span: Span,
}

/// The kinds of row that a node may emit besides `+I`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ChangelogMode {
    pub update_before: bool,
    pub update_after: bool,
    pub delete: bool,
}

#[derive(Clone, Debug)]
pub enum Op {
    /// Emits a table's stored columns.
    Source(TableId),
    Calc(Calc),
    /// Turns upserts into a full changelog by remembering each key's row. The filter sees a row before it is stored.
    ChangelogNormalize {
        key: Vec<usize>,
        filter: Option<Expr>,
    },
    DropUpdateBefore,
    /// Emits the left input's columns and, unless it is a semi or anti join, the right's.
    Join(Box<Join>),
    /// Appends `window_start`, `window_end` and `window_time`, once for each window that holds the row.
    WindowAssign {
        window: Window,
        time: usize,
    },
    /// `ROW_NUMBER() … = 1`.
    Rank(Rank),
    /// Emits the key, then the calls and, if it has a window, that window's start, end and time.
    Aggregate(Aggregate),
    Union,
    /// Keeps every live row of each sink key, so that retracting one restores another.
    SinkMaterializer {
        key: Vec<usize>,
        upsert_key: Vec<usize>,
        on_conflict: OnConflict,
    },
    /// A bare `SELECT` has no table. `key` is the primary key, if any.
    Sink {
        table: Option<TableId>,
        key: Vec<usize>,
    },
}

/// A filter and then a projection.
#[derive(Clone, Debug, PartialEq)]
pub struct Calc {
    pub filter: Option<Expr>,
    pub select: Vec<Expr>,
}

#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub kind: WindowKind,
    pub size: Millis,
    pub offset: Millis,
    /// Whether it follows the processing clock.
    pub proctime: bool,
    /// Whether it is laid over a `TIMESTAMP_LTZ`, so that its edges are in the local time zone.
    pub local: bool,
    /// Where the size is written.
    pub size_span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WindowKind {
    Tumble,
    Hop { slide: Millis },
    Cumulate { step: Millis },
}

#[derive(Clone, Debug)]
pub struct Rank {
    pub partition: Vec<usize>,
    pub order: Vec<SortColumn>,
    pub strategy: RankStrategy,
    /// Whether it is limited by `= 1` rather than `<= 1`, which changes only the planner's guess of its rows.
    pub is_equality: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SortColumn {
    pub column: usize,
    pub descending: bool,
    pub nulls_first: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum RankStrategy {
    /// Ordered by one time attribute, over inserts: Flink's Deduplicate.
    Deduplicate { rowtime: bool, keep_last: bool },
    /// Rowtime keep-first that waits for the watermark, and so never updates.
    FirstOnWatermark,
    /// Ordered by ordinary columns, over inserts: only the best row is kept.
    Top1,
    /// Over updates: every row is kept, as any of them may become the best.
    Retract,
    /// One row for each window, when it closes. `end` is the `window_end` column.
    Window { window: Window, end: usize, keep_last: bool },
}

#[derive(Clone, Debug)]
pub struct Aggregate {
    pub key: Vec<usize>,
    pub calls: Vec<AggregateCall>,
    pub window: Option<AggregateWindow>,
    pub ttl: Option<Millis>,
}

#[derive(Clone, Copy, Debug)]
pub struct AggregateWindow {
    pub window: Window,
    /// The time attribute or, if `attached`, a `window_end` that an earlier operator has assigned.
    pub column: usize,
    pub attached: bool,
    /// Written `GROUP BY TUMBLE(…)`, which Flink runs on another operator.
    pub legacy: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AggregateCall {
    pub function: AggregateFunction,
    /// None for `COUNT(*)`.
    pub args: Vec<usize>,
    pub distinct: bool,
    /// A boolean column, from `FILTER (WHERE …)`.
    pub filter: Option<usize>,
    pub ty: DataType,
    /// Whether it keeps what it needs to take a value back.
    pub retracts: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AggregateFunction {
    Count,
    Sum,
    Min,
    Max,
    Avg,
    FirstValue,
    LastValue,
}

impl Plan {
    /// The joins, each with the name that settings and scenario files know it by.
    pub fn named_joins(&self) -> impl Iterator<Item = (String, NodeId, &Join)> {
        self.joins().zip(1..).map(|((node, join), number)| (format!("join{number}"), node, join))
    }

    /// The joins from the sources to the sink.
    pub fn joins(&self) -> impl DoubleEndedIterator<Item = (NodeId, &Join)> {
        self.nodes.iter().enumerate().filter_map(|(id, node)| match &node.op {
            Op::Join(join) => Some((id, &**join)),
            _ => None,
        })
    }

    pub fn sink(&self) -> &Node {
        self.nodes.last().expect("a plan ends in its sink")
    }

    /// The table that a name in the script refers to. `None` for a view or a name from a `WITH` clause.
    pub fn table_at(&self, path: &[crate::sql::ast::Ident]) -> Option<TableId> {
        let declaration = crate::sql::catalog::declaration_of(&self.statements, path)?;
        self.tables.iter().position(|table| table.span == declaration.span)
    }

    /// The table with this [`Table::name`].
    pub fn table_named(&self, name: &str) -> Option<TableId> {
        self.tables.iter().position(|table| table.name == name)
    }

    /// Whether the job scans the table or looks rows up in it.
    pub fn reads(&self, table: TableId) -> bool {
        self.nodes.iter().any(|node| matches!(node.op, Op::Source(id) if id == table))
            || self.joins().any(|(_, join)| join.lookup().is_some_and(|lookup| lookup.table == table))
    }
}

impl Calc {
    /// The columns that it copies, if it computes nothing.
    pub fn picks(&self) -> Option<Vec<usize>> {
        self.select.iter().map(Expr::as_column).collect()
    }
}

impl Rank {
    /// `Less` if `a` ranks before `b`.
    pub fn compare(&self, a: &[Value], b: &[Value]) -> Ordering {
        let by = |key: &SortColumn| match (&a[key.column], &b[key.column]) {
            (a, b) if a.is_null() || b.is_null() => {
                let order = a.is_null().cmp(&b.is_null());
                if key.nulls_first { order.reverse() } else { order }
            }
            (a, b) => if key.descending { b.compare(a) } else { a.compare(b) }.unwrap_or(Ordering::Equal),
        };
        self.order.iter().map(by).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }
}

impl Op {
    /// For each input, the columns by which the operator shuffles and stores rows. `None` if it has no keyed state.
    pub fn state_keys(&self) -> Option<[Vec<usize>; 2]> {
        match self {
            Self::Join(join) if join.lookup().is_none() => Some(join.keys.clone()),
            Self::ChangelogNormalize { key, .. }
            | Self::SinkMaterializer { key, .. }
            | Self::Rank(Rank { partition: key, .. })
            | Self::Aggregate(Aggregate { key, .. }) => Some([key.clone(), Vec::new()]),
            _ => None,
        }
    }

    /// Flink's name for the operator, as its web interface shows it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Source(_) => "TableSourceScan",
            Self::Calc(_) => "Calc",
            Self::ChangelogNormalize { .. } => "ChangelogNormalize",
            Self::DropUpdateBefore => "DropUpdateBefore",
            Self::Join(join) => join.operator(),
            Self::WindowAssign { .. } => "WindowTableFunction",
            Self::Rank(rank) => match rank.strategy {
                RankStrategy::Deduplicate { .. } | RankStrategy::FirstOnWatermark => "Deduplicate",
                RankStrategy::Top1 | RankStrategy::Retract => "Rank",
                RankStrategy::Window { .. } => "WindowRank",
            },
            Self::Aggregate(aggregate) => match aggregate.window {
                None => "GroupAggregate",
                Some(AggregateWindow { legacy: true, .. }) => "GroupWindowAggregate",
                Some(_) => "WindowAggregate",
            },
            Self::Union => "Union",
            Self::SinkMaterializer { .. } => "SinkMaterializer",
            Self::Sink { .. } => "Sink",
        }
    }
}

impl ChangelogMode {
    pub const INSERT_ONLY: Self = Self { update_before: false, update_after: false, delete: false };
    pub const ALL: Self = Self { update_before: true, update_after: true, delete: true };

    pub fn is_insert_only(self) -> bool {
        self == Self::INSERT_ONLY
    }
}

/// As in Flink's plans: `I,UB,UA,D`.
impl std::fmt::Display for ChangelogMode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("I")?;
        let kinds = [(self.update_before, ",UB"), (self.update_after, ",UA"), (self.delete, ",D")];
        kinds.iter().filter(|(present, _)| *present).try_for_each(|(_, name)| f.write_str(name))
    }
}
