//! What the analysis needs to know of a plan's shape: what feeds what, and where a join's key comes from.

use joinlab_core::{Side, TableId};
use joinlab_planner::plan::{Expr, ExprKind, Join, JoinType, NodeId, Op, Plan};

/// The join that a reader most likely cares about: the last one of two streams, or else the last lookup.
pub fn main_join(plan: &Plan) -> Option<NodeId> {
    plan.joins().max_by_key(|(id, join)| (join.lookup().is_none(), *id)).map(|(id, _)| id)
}

/// The join that the user chose if the plan still has it, or else the main one.
pub fn shown_join(plan: &Plan, chosen: Option<NodeId>) -> Option<NodeId> {
    chosen.filter(|chosen| plan.joins().any(|(node, _)| node == *chosen)).or_else(|| main_join(plan))
}

/// For each node, whether its rows can reach `node`, or it is `node`.
pub fn upstream(plan: &Plan, node: NodeId) -> Vec<bool> {
    let mut reaches = vec![false; plan.nodes.len()];
    reaches[node] = true;
    for id in (0..=node).rev() {
        if reaches[id] {
            plan.nodes[id].inputs.iter().for_each(|input| reaches[*input] = true);
        }
    }
    reaches
}

/// The tables that are scanned on the way to a node.
pub fn scanned_tables(plan: &Plan, node: NodeId) -> Vec<TableId> {
    let nodes = plan.nodes.iter().zip(upstream(plan, node)).filter(|(_, reaches)| *reaches);
    nodes.filter_map(|(node, _)| if let Op::Source(table) = node.op { Some(table) } else { None }).collect()
}

/// The side whose rows a join is about, and whose match rate it has.
pub fn subject(join: &Join) -> Side {
    if join.kind == JoinType::Right { Side::Right } else { Side::Left }
}

/// The tables that a node's rows are about: the orders of orders joined with payments.
pub fn subject_tables(plan: &Plan, id: NodeId) -> Vec<TableId> {
    let node = &plan.nodes[id];
    match &node.op {
        Op::Source(table) => vec![*table],
        Op::Join(join) => subject_tables(plan, node.inputs[subject(join) as usize]),
        _ => node.inputs.iter().flat_map(|input| subject_tables(plan, *input)).collect(),
    }
}

/// One key column of a join, followed back to the sources.
#[derive(Clone, Debug, Default)]
pub struct KeyTrace {
    /// For each table that has the column, how to compute it from the stored ones.
    pub sources: Vec<(TableId, Expr)>,
    /// The joins, ranks and aggregates on the way that are keyed by it.
    pub keyed: Vec<NodeId>,
}

impl KeyTrace {
    /// The join's first key that comes from the sources unchanged by any aggregate.
    pub fn of(plan: &Plan, id: NodeId, join: &Join) -> Self {
        let traces = join.keys[Side::Left].iter().map(|column| {
            let mut trace = Self::default();
            trace.follow(plan, id, Expr::column(*column, &plan.nodes[id].columns));
            trace
        });
        traces.into_iter().find(|trace| !trace.sources.is_empty()).unwrap_or_default()
    }

    pub fn source(&self, table: TableId) -> Option<&Expr> {
        self.sources.iter().find(|(id, _)| *id == table).map(|(_, expr)| expr)
    }

    /// `expr` is over the columns of node `id`.
    pub fn follow(&mut self, plan: &Plan, id: NodeId, expr: Expr) {
        let node = &plan.nodes[id];
        let input = |side: usize, column: usize| {
            let columns = &plan.nodes[node.inputs[side]].columns;
            (column < columns.len()).then(|| Expr::column(column, columns))
        };
        let is = |column: usize| expr.kind == ExprKind::Column(column);
        let (keyed, behind): (bool, Vec<Option<Expr>>) = match &node.op {
            Op::Source(table) => return self.sources.push((*table, expr)),
            Op::Calc(calc) => (false, vec![substitute(&expr, &|column| Some(calc.select[column].clone()))]),
            Op::Aggregate(aggregate) => {
                let key = substitute(&expr, &|column| input(0, *aggregate.key.get(column)?));
                (key.is_some(), vec![key])
            }
            Op::Join(join) => {
                let width = plan.nodes[node.inputs[0]].columns.len();
                let mut keys = join.keys[Side::Left].iter().zip(&join.keys[Side::Right]);
                let key = keys.find(|(left, right)| is(**left) || (join.lookup().is_none() && is(width + **right)));
                let behind = (0..node.inputs.len()).map(|side| match key {
                    Some((left, right)) => input(side, *[left, right][side]),
                    None => substitute(&expr, &|column| input(side, column.checked_sub(side * width)?)),
                });
                (key.is_some(), behind.collect())
            }
            op => {
                let keyed = matches!(op, Op::Rank(rank) if rank.partition.iter().copied().any(is));
                (keyed, (0..node.inputs.len()).map(|side| substitute(&expr, &|column| input(side, column))).collect())
            }
        };
        self.keyed.extend(keyed.then_some(id));
        for (input, expr) in node.inputs.iter().zip(behind) {
            expr.into_iter().for_each(|expr| self.follow(plan, *input, expr));
        }
    }
}

fn substitute(expr: &Expr, column: &dyn Fn(usize) -> Option<Expr>) -> Option<Expr> {
    match &expr.kind {
        ExprKind::Column(at) => column(*at),
        ExprKind::Literal(_) => Some(expr.clone()),
        ExprKind::Call(func, args) => {
            let args = args.iter().map(|arg| substitute(arg, column)).collect::<Option<_>>()?;
            Some(Expr { kind: ExprKind::Call(func.clone(), args), ty: expr.ty.clone(), span: expr.span })
        }
    }
}
