//! Which guessed delays a figure would rest on.
//!
//! Inference takes its delays from the job's own bounds and TTLs, so every pasted job seems to lose a tenth of its
//! rows, whatever they are set to. No recommendation or threshold may rest on that.

use crate::rate::Partnership;
use crate::shape::scanned_tables;
use joinlab_core::TableId;
use joinlab_planner::plan::{Node, NodeId, Plan, Retention, Strategy};
use joinlab_scenario::workload::{Workload, holds_time};
use joinlab_views::tuning::Metric;

/// The tables whose delays must be stated before this figure of the job, as it is written, means anything.
pub fn delays_behind(metric: Metric, workload: &Workload, plan: &Plan) -> Vec<TableId> {
    match metric {
        Metric::MatchRate | Metric::LostPerDay | Metric::LostAmountPerDay => {
            guessed_before(workload, plan, |node| forgets(&plan.nodes[node]) || compares_times(plan, node))
        }
        Metric::Correct
        | Metric::LatencyP50
        | Metric::LatencyP99
        | Metric::PaddingLatencyP50
        | Metric::PaddingLatencyP99 => guessed_before(workload, plan, |node| forgets(&plan.nodes[node])),
        Metric::PeakStateBytes
        | Metric::PeakStateRows
        | Metric::HitRate
        | Metric::QueriesPerSecond
        | Metric::StaleRate
        | Metric::CacheBytes => Vec::new(),
    }
}

/// The tables whose delays must be stated before a bound, a window or a state TTL is chosen.
pub fn delays_to_tune(workload: &Workload, plan: &Plan) -> Vec<TableId> {
    guessed_before(workload, plan, |node| plan.nodes[node].join().is_some_and(|join| join.lookup().is_none()))
}

fn guessed_before(workload: &Workload, plan: &Plan, is_timed: impl Fn(NodeId) -> bool) -> Vec<TableId> {
    let timed = (0..plan.nodes.len()).filter(|node| is_timed(*node));
    let scanned: Vec<_> = timed.flat_map(|node| scanned_tables(plan, node)).collect();
    workload.guessed_delays(plan).into_iter().filter(|table| scanned.contains(table)).collect()
}

/// Whether a watermark, a timer or a TTL clears any of its state.
fn forgets(node: &Node) -> bool {
    if let Some(Strategy::Regular(regular)) = node.join().map(|join| &join.strategy) {
        return regular.ttl != [None, None];
    }
    node.state().is_some_and(|state| state.retention != Retention::Ttl(None))
}

/// Whether its condition, as a join or a filter, compares the times of two rows.
pub(super) fn compares_times(plan: &Plan, id: NodeId) -> bool {
    let node = &plan.nodes[id];
    if let Some(join) = node.join() {
        return Partnership::of(plan, id, join).on_time.is_some();
    }
    node.traits.filter.as_ref().is_some_and(|filter| {
        let read = filter.columns().into_iter().map(|column| &plan.nodes[node.inputs[0]].columns[column]);
        read.filter(|column| holds_time(&column.name, &column.ty)).count() > 1
    })
}
