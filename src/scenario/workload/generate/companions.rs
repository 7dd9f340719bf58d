//! Rows for the tables that have no file, while the others are replayed.

use super::{Fixed, List};
use crate::workload::import::Companion;
use crate::workload::{START, Workload};
use joinlab_core::{Event, Message};
use joinlab_planner::plan::Plan;

impl Fixed {
    pub(super) fn replay(&mut self, workload: &Workload, plan: &Plan) -> Result<List, Message> {
        let events = workload.replayed(plan, &|companion| self.companion(&companion, workload.start().0))?;
        for event in &events {
            self.partitions[event.table] = self.partitions[event.table].max(event.partition + 1);
        }
        let arrivals = events.iter().filter_map(|event| Some((event.row.origins().next()?, event.at))).collect();
        Ok(List { events, arrivals })
    }

    /// A dimension's row is there from the start. A stream's rows keep the distance from their partner's that the
    /// generator would have given them.
    fn companion(&self, wanted: &Companion, start: i64) -> Vec<(i64, Event)> {
        let stream = |table| self.streams.iter().find(|stream| stream.table == table);
        let (Some(own), Some(partner)) = (stream(wanted.table), stream(wanted.partner)) else { return Vec::new() };
        let mut rows = Vec::new();
        let shift = if own.members.is_some() {
            own.member_row(wanted.entity, None, &mut |row| rows.push(row));
            start - START.0
        } else {
            own.rows_beside(partner, wanted.entity, wanted.time, &mut |row| rows.push(row));
            0
        };
        let event = |mut row: super::Pending| {
            (row.time, row.arrival) = (row.time + shift, row.arrival + shift);
            let kind = own.kind(row.ordinal);
            (row.time, own.event(&row, kind, own.values(&row, kind, &self.traffic)))
        };
        rows.into_iter().map(event).collect()
    }
}
