//! The rows that have reached the sinks.

use joinlab_core::{ProcTime, Row};
use joinlab_planner::plan::NodeId;

/// Rows in the order in which readers of the sinks see them.
#[derive(Clone, Debug, Default)]
pub struct Output {
    pub rows: Vec<Row>,
    /// The sink of each row.
    pub sinks: Vec<NodeId>,
    /// On a cluster, when each row could first be read. Without one it is empty, since writing takes no time.
    pub times: Vec<ProcTime>,
}

impl Output {
    #[inline]
    pub(crate) fn push(&mut self, sink: NodeId, row: Row) {
        self.rows.push(row);
        self.sinks.push(sink);
    }

    pub(crate) fn push_at(&mut self, sink: NodeId, row: Row, time: ProcTime) {
        self.push(sink, row);
        self.times.push(time);
    }

    /// Empties it, and gives the rows.
    #[inline]
    pub(crate) fn drain(&mut self) -> std::vec::Drain<'_, Row> {
        self.sinks.clear();
        self.times.clear();
        self.rows.drain(..)
    }
}
