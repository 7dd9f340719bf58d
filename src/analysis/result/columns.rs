//! The columns that have a right value at all: those that read no clock and draw no random numbers.

use joinlab_planner::plan::{Expr, NodeId, PhysicalOp, Plan, TimeAttribute};

pub fn compared_columns(plan: &Plan, node: NodeId) -> Vec<usize> {
    let volatile = volatile_columns(plan, node);
    (0..volatile.len()).filter(|column| !volatile[*column]).collect()
}

fn volatile_columns(plan: &Plan, id: NodeId) -> Vec<bool> {
    let node = &plan.nodes[id];
    let inputs: Vec<_> = node.inputs.iter().map(|input| volatile_columns(plan, *input)).collect();
    let is_volatile = |column: usize| {
        let reads_volatile = |expr: &Expr, input: &[bool]| {
            !expr.is_deterministic() || expr.columns().into_iter().any(|column| input[column])
        };
        let mut origins = node.traits.origins.iter().zip(&inputs);
        let in_call = match &node.op {
            PhysicalOp::Aggregate(it) => column.checked_sub(it.key.len()).and_then(|call| it.calls.get(call)),
            _ => None,
        };
        node.columns[column].time == Some(TimeAttribute::Proctime)
            || origins.any(|(origins, input)| origins[column].as_ref().is_some_and(|it| reads_volatile(it, input)))
            || in_call.is_some_and(|call| call.args.iter().any(|arg| inputs[0][*arg]))
    };
    (0..node.columns.len()).map(is_volatile).collect()
}
