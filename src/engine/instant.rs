//! The job with no service time and a watermark after every row, which is what Flink's recordings show.

use super::scheduler::Scheduler;
use super::source::Source;
use joinlab_core::{Event, Millis, ProcTime, TableId};
use joinlab_planner::plan::{NodeId, Op, Plan};
use joinlab_planner::scalar::Failure;

#[derive(Clone)]
pub struct Instant {
    /// In order of table name, which is the order in which they go idle and end.
    sources: Vec<Source>,
    pub scheduler: Scheduler,
}

impl Instant {
    pub fn new(plan: &Plan, partitions: &[u32]) -> Self {
        let scans = plan.nodes.iter().enumerate().filter_map(|(node, scan)| match scan.op {
            Op::Source(table) => Some(Source::new(plan, node, table, partitions.get(table).copied().unwrap_or(1))),
            _ => None,
        });
        let mut sources: Vec<_> = scans.collect();
        sources.sort_by_key(|source| &plan.tables[source.table].name);
        Self { scheduler: Scheduler::new(plan), sources }
    }

    #[inline]
    pub fn feed(&mut self, event: Event) -> Result<(), Failure> {
        let Some(source) = self.sources.iter_mut().find(|source| source.table == event.table) else { return Ok(()) };
        source.read(event, &mut self.scheduler)
    }

    pub fn overhear(&mut self, event: &Event, leads: &[Option<Millis>]) -> Result<(), Failure> {
        self.scheduler.advance_to(event.at)?;
        let Some(source) = self.sources.iter_mut().find(|source| source.table == event.table) else { return Ok(()) };
        source.overhear(&event.row, leads, &mut self.scheduler)
    }

    #[inline]
    pub fn advance_to(&mut self, now: ProcTime) -> Result<(), Failure> {
        self.scheduler.advance_to(now)?;
        self.sources.iter_mut().try_for_each(|source| source.check_idleness(&mut self.scheduler))
    }

    pub fn close(&mut self, which: impl Fn(TableId) -> bool) -> Result<(), Failure> {
        let mut sources = self.sources.iter_mut().filter(|source| which(source.table));
        sources.try_for_each(|source| source.end(&mut self.scheduler))
    }

    pub fn finish(&mut self) -> Result<(), Failure> {
        self.scheduler.run_out_timers()?;
        self.close(|_| true)
    }

    pub fn source_at(&self, node: NodeId) -> Option<&Source> {
        self.sources.iter().find(|source| source.node == node)
    }
}
