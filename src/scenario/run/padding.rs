//! Tells a padded output row from a joined one: it was made from fewer input rows.
//!
//! Counting holds for a self-join too, where both sides have the same table. A row that a lookup did not find waited
//! for nothing, so looked-up tables are left out.

use joinlab_core::{Row, Side};
use joinlab_planner::plan::{NodeId, Plan};

#[derive(Default)]
pub struct Padding {
    looked_up: Vec<u16>,
    /// By node: how many input rows a row without padding may have behind it. The branches of a union can differ.
    /// Empty if no join pads.
    complete: Vec<Vec<usize>>,
}

impl Padding {
    pub fn new(plan: &Plan) -> Self {
        let mut waiting_joins = plan.joins().filter(|(_, join)| join.lookup().is_none());
        if !waiting_joins.any(|(_, join)| Side::BOTH.into_iter().any(|side| join.kind.preserves(side))) {
            return Self::default();
        }
        let looked_up: Vec<_> = plan.joins().filter_map(|(_, join)| Some(join.lookup()?.table as u16)).collect();
        let mut complete: Vec<Vec<usize>> = Vec::new();
        for node in &plan.nodes {
            let mut counts = match (node.scanned_table(), node.join(), &node.inputs[..]) {
                (Some(table), ..) => vec![usize::from(!looked_up.contains(&(table as u16)))],
                (_, Some(join), &[left, _]) if join.kind.is_filter() => complete[left].clone(),
                (_, Some(_), &[left, right]) => sums(&complete[left], &complete[right]),
                (.., inputs) => inputs.iter().flat_map(|input| complete[*input].clone()).collect(),
            };
            counts.sort_unstable();
            counts.dedup();
            complete.push(counts);
        }
        Self { looked_up, complete }
    }

    #[inline]
    pub fn is_padded(&self, row: &Row, sink: NodeId) -> bool {
        let Some(complete) = self.complete.get(sink) else { return false };
        !complete.contains(&row.origins().filter(|id| !self.looked_up.contains(&id.table)).count())
    }
}

fn sums(lefts: &[usize], rights: &[usize]) -> Vec<usize> {
    lefts.iter().flat_map(|left| rights.iter().map(move |right| left + right)).collect()
}
