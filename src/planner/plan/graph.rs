//! Joins the trees of a job's queries into one graph of nodes.

use super::operators::{NodeContext, PhysicalRel};
use super::{Calc, Config, Node, NodeId, PhysicalOp, Plan};

/// Lists a query's operators after those of earlier queries, from its sources to its sink.
///
/// A table is scanned once, however often the job names it. Any other operator is shared only with an earlier query.
pub fn add_query(nodes: &mut Vec<Node>, query: PhysicalRel, config: &Config) {
    let earlier_nodes = nodes.len();
    add(nodes, query, earlier_nodes, config);
}

fn add(nodes: &mut Vec<Node>, rel: PhysicalRel, earlier_nodes: usize, config: &Config) -> NodeId {
    let PhysicalRel { op, inputs, columns, mode, span, .. } = rel;
    let inputs: Vec<_> = inputs.into_iter().map(|input| add(nodes, input, earlier_nodes, config)).collect();
    let shared = if inputs.is_empty() {
        nodes.iter().position(|node| node.op == op)
    } else if matches!(op, PhysicalOp::Sink(_)) {
        None
    } else {
        let is_same =
            |node: &Node| node.op == op && node.inputs == inputs && node.columns == columns && node.mode == mode;
        nodes[..earlier_nodes].iter().position(is_same)
    };
    if let Some(id) = shared {
        return id;
    }
    let traits = op.traits(&NodeContext::new(nodes, &inputs, &columns, config));
    nodes.push(Node { op, inputs, columns, mode, traits, fused_projection: None, is_sliced: false, span });
    nodes.len() - 1
}

/// Sets each node's [`Node::fused_projection`]. A node with several readers must emit all its columns.
pub fn fuse_projections(plan: &mut Plan) {
    for id in 0..plan.nodes.len() {
        if builds_its_rows(&plan.nodes[id])
            && let [(reader, _)] = plan.readers(id)[..]
            && let PhysicalOp::Calc(calc @ Calc { filter: None, .. }) = &plan.nodes[reader].op
        {
            plan.nodes[id].fused_projection = calc.picks();
        }
    }
}

/// Whether the engine's operator puts each output row together column by column, and so can leave columns out.
fn builds_its_rows(node: &Node) -> bool {
    matches!(node.op, PhysicalOp::WindowAssign(_)) || node.join().is_some_and(|join| !join.kind.is_filter())
}
