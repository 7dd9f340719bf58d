//! What readers of the sinks see. A transactional sink shows its rows only when a checkpoint completes.

use std::collections::{BTreeMap, VecDeque};

use super::executor::SinkWrite;
use super::layout::Layout;
use crate::output::Output;
use joinlab_core::{ProcTime, Row};
use joinlab_planner::plan::NodeId;

/// Every `written` that it is given is by node: how many rows a job, or a checkpoint of it, has written.
#[derive(Clone)]
pub struct Sinks {
    sinks: BTreeMap<NodeId, Sink>,
    pub output: Output,
}

#[derive(Clone)]
struct Sink {
    is_transactional: bool,
    /// The rows of its open transactions.
    uncommitted: VecDeque<Row>,
    /// How many rows its readers have seen.
    delivered: u64,
}

impl Sinks {
    pub fn new(layout: &Layout) -> Self {
        let sink = |node: &NodeId| {
            let is_transactional = layout.runtime.transactional_sinks.contains(node);
            (*node, Sink { is_transactional, uncommitted: VecDeque::new(), delivered: 0 })
        };
        Self { sinks: layout.sinks.iter().map(sink).collect(), output: Output::default() }
    }

    pub fn write(&mut self, write: SinkWrite) {
        let sink = self.sinks.get_mut(&write.sink).expect("only a sink writes");
        if sink.is_transactional {
            sink.uncommitted.push_back(write.row);
        } else {
            sink.delivered += 1;
            self.output.push_at(write.sink, write.row, write.at);
        }
    }

    /// Shows the rows up to `written` in each transactional sink.
    pub fn commit(&mut self, written: &[u64], now: ProcTime) {
        for (node, sink) in self.sinks.iter_mut().filter(|(_, sink)| sink.is_transactional) {
            let rows = (written[*node] - sink.delivered) as usize;
            sink.delivered = written[*node];
            for row in sink.uncommitted.drain(..rows) {
                self.output.push_at(*node, row, now);
            }
        }
    }

    pub fn abort_transactions(&mut self) {
        for sink in self.sinks.values_mut() {
            sink.uncommitted.clear();
        }
    }

    pub fn uncommitted(&self) -> u64 {
        self.sinks.values().map(|sink| sink.uncommitted.len() as u64).sum()
    }

    /// How many more rows readers have seen than the job has written, because it went back to a checkpoint.
    pub fn repeated(&self, written: &[u64]) -> u64 {
        self.sinks.iter().map(|(node, sink)| sink.delivered.saturating_sub(written[*node])).sum()
    }
}
