//! A table's reader: one watermark generator for each partition, and the idle timeout.

use std::rc::Rc;

use super::Progress;
use super::scheduler::Scheduler;
use super::watermark::{Combined, Signal};
use joinlab_core::{Event, EventTime, Millis, ProcTime, Row, TableId, msg};
use joinlab_planner::plan::{NodeId, Plan, Watermark};
use joinlab_planner::scalar::Failure;

#[derive(Clone)]
pub struct Source {
    pub node: NodeId,
    pub table: TableId,
    declared: Option<Rc<Watermark>>,
    partitions: Combined,
    /// When each partition last had a row; empty until the clock is first read.
    last_row: Vec<ProcTime>,
    /// No partition can go idle until after this.
    quiet_until: ProcTime,
    /// What downstream was last told. It stays idle until the watermark rises, even if rows flow again.
    idle: bool,
}

impl Source {
    pub fn new(plan: &Plan, node: NodeId, table: TableId, partitions: u32) -> Self {
        Self {
            node,
            table,
            declared: plan.tables[table].watermark.clone().map(Rc::new),
            partitions: Combined::new(partitions.max(1) as usize, plan.config.flink),
            last_row: Vec::new(),
            quiet_until: ProcTime(i64::MIN),
            idle: false,
        }
    }

    pub fn watermark(&self) -> EventTime {
        self.partitions.output.watermark
    }

    pub fn partitions(&self) -> Vec<Progress> {
        self.partitions.members.clone()
    }

    /// Sends the row through the job, then the watermark that it raised.
    pub fn read(&mut self, event: Event, job: &mut Scheduler) -> Result<(), Failure> {
        let (partition, partitions) = (event.partition as usize, self.partitions.members.len());
        if partition >= partitions {
            return Err(Box::new(msg!("engine-no-partition", partition = partition, partitions = partitions)));
        }
        let Some(declared) = &self.declared else { return job.send_row(self.node, event.row) };
        let watermark = declared.of(&job.shared.scope(&event.row, &[]))?;
        self.note_row(partition, job.shared.now);
        job.send_row(self.node, event.row)?;
        self.raise(partition, watermark.unwrap_or(EventTime::MIN), job)
    }

    pub fn overhear(&mut self, row: &Row, leads: &[Option<Millis>], job: &mut Scheduler) -> Result<(), Failure> {
        let Some(declared) = &self.declared else { return Ok(()) };
        let Some(watermark) = declared.of(&job.shared.scope(row, &[]))? else { return Ok(()) };
        for (partition, lead) in leads.iter().enumerate().filter_map(|(partition, lead)| Some((partition, (*lead)?))) {
            self.note_row(partition, job.shared.now);
            self.partitions.note(partition, Signal::Watermark(watermark + lead));
        }
        self.combine(job)
    }

    fn note_row(&mut self, partition: usize, now: ProcTime) {
        let timeout = self.declared.as_ref().and_then(|declared| declared.idle_timeout);
        if let (Some(last_row), Some(timeout)) = (self.last_row.get_mut(partition), timeout) {
            *last_row = now;
            self.quiet_until = self.quiet_until.min(now + timeout);
        }
    }

    /// Marks the partitions that have been silent for longer than the timeout.
    pub fn check_idleness(&mut self, job: &mut Scheduler) -> Result<(), Failure> {
        let now = job.shared.now;
        if now <= self.quiet_until {
            return Ok(());
        }
        self.quiet_until = ProcTime(i64::MAX);
        let Some(timeout) = self.declared.as_ref().and_then(|declared| declared.idle_timeout) else { return Ok(()) };
        self.last_row.resize(self.partitions.members.len(), now);
        for partition in 0..self.last_row.len() {
            let deadline = self.last_row[partition] + timeout;
            if now <= deadline {
                self.quiet_until = self.quiet_until.min(deadline);
            } else if !self.partitions.members[partition].idle {
                self.partitions.note(partition, Signal::Idle(true));
                self.combine(job)?;
            }
        }
        Ok(())
    }

    pub fn end(&mut self, job: &mut Scheduler) -> Result<(), Failure> {
        (0..self.partitions.members.len()).try_for_each(|partition| self.raise(partition, EventTime::MAX, job))
    }

    fn raise(&mut self, partition: usize, watermark: EventTime, job: &mut Scheduler) -> Result<(), Failure> {
        let rose = self.partitions.note(partition, Signal::Watermark(watermark));
        if rose && watermark > self.watermark() { self.combine(job) } else { Ok(()) }
    }

    fn combine(&mut self, job: &mut Scheduler) -> Result<(), Failure> {
        if let Some(watermark) = self.partitions.update() {
            self.announce_idle(false, job)?;
            job.send_signal(self.node, Signal::Watermark(watermark))?;
        }
        if self.partitions.output.idle { self.announce_idle(true, job) } else { Ok(()) }
    }

    fn announce_idle(&mut self, idle: bool, job: &mut Scheduler) -> Result<(), Failure> {
        if std::mem::replace(&mut self.idle, idle) == idle {
            Ok(())
        } else {
            job.send_signal(self.node, Signal::Idle(idle))
        }
    }
}
