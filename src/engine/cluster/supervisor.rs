//! Flink's JobManager: it takes checkpoints, restarts the job from the last, and lets a transactional sink commit.

use std::collections::VecDeque;
use std::mem::{swap, take};
use std::rc::Rc;

use super::clock::{Nanos, millis, nanos, time_for};
use super::job::Job;
use super::layout::Layout;
use super::{Checkpoint, Cluster, Outcome, Restart};
use crate::{Report, What};
use joinlab_core::{Arg, Event, EventTime, Message, ProcTime, Row, TableId, msg};
use joinlab_planner::plan::Plan;
use joinlab_planner::plan::runtime::Checkpointing;
use joinlab_planner::scalar::Failure;

const MAX_CHECKPOINTS: usize = 5000;
const MAX_RESTARTS: usize = 100;
/// After so many restarts in a row with no new checkpoint and no new row, every further one would go the same way.
const HOPELESS: usize = 3;
pub const MEGABYTE: f64 = 1024.0 * 1024.0;

#[derive(Clone)]
pub struct Supervisor {
    pub job: Job,
    /// What a restart goes back to. `None` if the job would not be restarted.
    saved: Option<Saved>,
    taking: Option<Taking>,
    /// The events since `saved`, and how many there have been in all.
    journal: VecDeque<Event>,
    events: u64,
    /// By table.
    closed: Vec<bool>,
    next_checkpoint: Nanos,
    /// Checkpoints that have failed since the last that completed.
    failures: u32,
    /// The planned crashes that are still to come, the next last.
    crashes: Vec<Nanos>,
    /// When the job will run again. It starts down.
    pub down_until: Option<Nanos>,
    /// Restarts since the last new checkpoint or row.
    futile: usize,
    pub checkpoints: Rc<Vec<Checkpoint>>,
    pub restarts: Rc<Vec<Restart>>,
    /// The rows of a transactional sink's open transactions.
    pub uncommitted: VecDeque<Row>,
    /// How many rows readers of the sink have seen.
    pub delivered: u64,
    pub output: Vec<Row>,
    pub output_times: Vec<ProcTime>,
}

#[derive(Clone)]
struct Saved {
    number: u32,
    job: Rc<Job>,
    events: u64,
}

#[derive(Clone)]
struct Taking {
    saved: Saved,
    began: Nanos,
    upload: Nanos,
    /// `None` while its barriers are on their way.
    ends: Option<Nanos>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Duty {
    Start,
    Complete,
    Expire,
    Crash,
    Trigger,
}

impl Supervisor {
    #[inline(never)]
    pub fn new(
        plan: Rc<Plan>,
        spec: &Cluster,
        partitions: &[u32],
        start: ProcTime,
        seed: u32,
    ) -> Result<Self, Message> {
        let layout = Rc::new(Layout::new(plan, spec, partitions, start, seed)?);
        let mut job = Job::new(layout.clone(), partitions);
        let mut crashes: Vec<_> = spec.crashes.iter().map(|crash| nanos(crash.0)).collect();
        crashes.sort_unstable_by(|a, b| b.cmp(a));
        Ok(Self {
            saved: layout.runtime.restarts.map(|_| Saved { number: 0, job: job.save(), events: 0 }),
            job,
            taking: None,
            journal: VecDeque::new(),
            events: 0,
            closed: vec![false; layout.plan.tables.len()],
            next_checkpoint: 0,
            failures: 0,
            crashes,
            down_until: Some(0),
            futile: 0,
            checkpoints: Rc::default(),
            restarts: Rc::default(),
            uncommitted: VecDeque::new(),
            delivered: 0,
            output: Vec::new(),
            output_times: Vec::new(),
        })
    }

    pub fn may_restart(&self) -> bool {
        self.saved.is_some()
    }

    pub fn is_settled(&self) -> bool {
        self.down_until.is_none() && !self.job.wakes.has_work()
    }

    /// The rows that it holds beside the job's state.
    pub fn rows_in_transit(&self) -> u64 {
        (self.journal.len() + self.uncommitted.len()) as u64 + self.job.readers().map(|it| it.1.backlog()).sum::<u64>()
    }

    /// Writes a row to its partition, and lets the job take it at once if it is free to.
    #[inline(never)]
    pub fn feed(&mut self, event: Event) -> Result<(), Failure> {
        self.job.feed(&event)?;
        (self.events, self.futile) = (self.events + 1, 0);
        self.journal.extend(self.saved.is_some().then_some(event));
        self.advance(self.job.clock)
    }

    pub fn write(&mut self, table: TableId, row: &Row) {
        self.job.world.lookups.note_write(table, row, &self.job.shared.database);
        self.job.shared.database.write(table, row);
    }

    pub fn close(&mut self, which: impl Fn(TableId) -> bool) {
        self.closed.iter_mut().enumerate().for_each(|(table, closed)| *closed |= which(table));
        self.job.close(which);
    }

    #[inline(never)]
    pub fn advance_to(&mut self, now: ProcTime) -> Result<(), Failure> {
        self.advance(self.job.layout.nanos(now))
    }

    /// Ends the streams. As when Flink drains a job, a last checkpoint commits all.
    #[inline(never)]
    pub fn finish(&mut self) -> Result<(), Failure> {
        self.job.run_out()?;
        self.job.close(|_| true);
        let result = self.job.run_out();
        self.collect();
        self.commit(self.uncommitted.len());
        result
    }

    fn advance(&mut self, to: Nanos) -> Result<(), Failure> {
        loop {
            let duty = self.next_duty().filter(|(time, _)| *time <= to);
            let until = duty.map_or(to, |(time, _)| time);
            match self.work(until) {
                Err(fault) if fault.id.starts_with("cluster-fault-") => self.restart(*fault)?,
                Err(failure) => return Err(failure),
                Ok(true) => {}
                Ok(false) => match duty {
                    Some((_, duty)) => self.attend(duty)?,
                    None => return Ok(()),
                },
            }
        }
    }

    /// True if it stopped early, because a checkpoint's barriers got through.
    fn work(&mut self, until: Nanos) -> Result<bool, Failure> {
        if self.down_until.is_some() {
            self.job.skip_to(until);
            return Ok(false);
        }
        let awaited = self.taking.as_ref().filter(|taking| taking.ends.is_none()).map(|taking| taking.saved.number);
        let result = self.job.run(until, awaited);
        self.collect();
        result?;
        self.job.world.lookups.advance(self.job.clock, &self.job.shared);
        self.job.reclaim();
        self.job.check_memory()?;
        let passed = awaited.is_some_and(|number| self.job.has_passed(number));
        if let Some(taking) = self.taking.as_mut().filter(|_| passed) {
            taking.ends = Some(self.job.clock + taking.upload);
            let barriers = millis(self.job.clock - taking.began);
            Rc::make_mut(&mut self.checkpoints).last_mut().into_iter().for_each(|it| it.barriers = Some(barriers));
        }
        Ok(passed)
    }

    fn next_duty(&self) -> Option<(Nanos, Duty)> {
        if let Some(time) = self.down_until {
            return Some((time, Duty::Start));
        }
        let checkpoint = self.job.layout.runtime.checkpointing.map(|options| match &self.taking {
            None => (self.next_checkpoint, Duty::Trigger),
            Some(taking) => {
                let expiry = (taking.began + nanos(options.timeout), Duty::Expire);
                taking.ends.map_or(expiry, |time| expiry.min((time, Duty::Complete)))
            }
        });
        checkpoint.into_iter().chain(self.crashes.last().map(|time| (*time, Duty::Crash))).min()
    }

    fn attend(&mut self, duty: Duty) -> Result<(), Failure> {
        let (clock, options) = (self.job.clock, self.job.layout.runtime.checkpointing);
        match (duty, options) {
            (Duty::Start, _) => {
                self.down_until = None;
                self.crashes.retain(|time| *time >= clock);
                self.next_checkpoint = clock + options.map_or(0, |it| nanos(it.interval));
                self.job.open_readers();
                self.job.open_lookups()
            }
            (Duty::Crash, _) => {
                self.crashes.pop();
                self.restart(msg!("cluster-fault-crash"))
            }
            (Duty::Trigger, Some(options)) => self.trigger(options),
            (Duty::Complete, Some(options)) => {
                self.complete(options);
                Ok(())
            }
            (Duty::Expire, Some(options)) => {
                self.end_checkpoint(Outcome::Expired, options);
                self.failures += 1;
                let fault = msg!("cluster-fault-checkpoint", timeout = Arg::duration(options.timeout));
                if self.failures > options.tolerable_failures { self.restart(fault) } else { Ok(()) }
            }
            (_, None) => Ok(()),
        }
    }

    fn trigger(&mut self, options: Checkpointing) -> Result<(), Failure> {
        if self.checkpoints.len() >= MAX_CHECKPOINTS {
            return Err(Box::new(msg!("engine-limit-checkpoints", limit = MAX_CHECKPOINTS)));
        }
        let (number, began) = (self.checkpoints.len() as u32 + 1, self.job.clock);
        let since = self.saved.as_ref().filter(|_| options.incremental).map(|saved| &*saved.job);
        let sizes = self.job.checkpoint_bytes(since);
        let upload = self.transfer(&sizes);
        self.mark(What::Checkpointed(number));
        let saved = Saved { number, job: self.job.save(), events: self.events };
        self.taking = Some(Taking { saved, began, upload, ends: options.unaligned.then_some(began + upload) });
        if !options.unaligned {
            self.job.inject_barrier(number);
        }
        let (began, bytes, barriers) = (self.job.shared.now, sizes.iter().sum(), options.unaligned.then_some(0));
        Rc::make_mut(&mut self.checkpoints).push(Checkpoint { number, began, bytes, barriers, ended: None });
        Ok(())
    }

    /// The TaskManagers move their bytes side by side.
    fn transfer(&self, bytes: &[f64]) -> Nanos {
        time_for(bytes.iter().copied().fold(0.0, f64::max), self.job.layout.spec.storage_rate * MEGABYTE)
    }

    fn end_checkpoint(&mut self, outcome: Outcome, options: Checkpointing) -> Option<Saved> {
        let taking = self.taking.take()?;
        let ended = Some((self.job.shared.now, outcome));
        Rc::make_mut(&mut self.checkpoints).last_mut().into_iter().for_each(|it| it.ended = ended);
        self.next_checkpoint = (taking.began + nanos(options.interval)).max(self.job.clock + nanos(options.min_pause));
        Some(taking.saved)
    }

    fn complete(&mut self, options: Checkpointing) {
        let Some(saved) = self.end_checkpoint(Outcome::Completed, options) else { return };
        (self.failures, self.futile) = (0, 0);
        self.mark(What::Completed(saved.number));
        if self.job.layout.runtime.transactional {
            self.commit((saved.job.written - self.delivered) as usize);
        }
        if let Some(old) = &mut self.saved {
            self.journal.drain(..(saved.events - old.events) as usize);
            *old = saved;
        }
    }

    fn restart(&mut self, cause: Message) -> Result<(), Failure> {
        let (layout, now) = (self.job.layout.clone(), self.job.shared.now);
        let delay = layout.runtime.restarts.and_then(|strategy| strategy.delay(self.restarts.len() as u32));
        let (Some(saved), Some(delay)) = (self.saved.clone(), delay) else {
            return Err(Box::new(match self.saved {
                Some(_) => msg!("cluster-no-more-restarts", cause = cause, count = self.restarts.len()),
                None => msg!("cluster-no-restart", cause = cause),
            }));
        };
        self.futile += 1;
        if self.futile > HOPELESS || self.restarts.len() >= MAX_RESTARTS {
            return Err(Box::new(msg!("cluster-restart-loop", cause = cause, count = self.restarts.len())));
        }
        layout.runtime.checkpointing.and_then(|options| self.end_checkpoint(Outcome::Aborted, options));
        self.failures = 0;
        self.uncommitted.clear();
        self.job.restore(&saved.job);
        self.mark(What::Restored(saved.number));
        self.journal.iter().try_for_each(|event| self.job.feed(event))?;
        self.job.close(|table| self.closed[table]);
        let download = self.transfer(&self.job.checkpoint_bytes(None));
        let up = self.job.clock + nanos(delay) + nanos(layout.spec.restart.0) + download;
        self.down_until = Some(up);
        let replayed = self.journal.len() as u64;
        let restart = Restart { at: now, until: layout.time(up), cause, checkpoint: saved.number, replayed };
        Rc::make_mut(&mut self.restarts).push(restart);
        Ok(())
    }

    fn collect(&mut self) {
        for (row, time) in self.job.world.output.drain(..) {
            if self.job.layout.runtime.transactional {
                self.uncommitted.push_back(row);
            } else {
                self.delivered += 1;
                self.output.push(row);
                self.output_times.push(time);
            }
        }
    }

    fn commit(&mut self, rows: usize) {
        self.delivered += rows as u64;
        self.output.extend(self.uncommitted.drain(..rows));
        self.output_times.resize(self.output.len(), self.job.shared.now);
    }

    fn mark(&mut self, what: What) {
        let (shared, node) = (&mut self.job.shared, self.job.layout.plan.nodes.len() - 1);
        if shared.reporting {
            shared.reports.push(Report { node, at: shared.now, watermark: EventTime::MIN, what });
        }
    }
}

impl Job {
    /// A copy without the world around it. Rows on their way are part of it, as in an unaligned checkpoint.
    fn save(&mut self) -> Rc<Self> {
        let outside = (take(&mut self.world), take(&mut self.shared.database), take(&mut self.shared.reports));
        let saved = Rc::new(self.clone());
        (self.world, self.shared.database, self.shared.reports) = outside;
        saved
    }

    fn restore(&mut self, saved: &Self) {
        let mut lost = std::mem::replace(self, saved.clone());
        for (meter, thread) in lost.world.meters.iter_mut().zip(&lost.threads) {
            meter.resume(lost.clock);
            meter.busy -= (thread.free_at - lost.clock).max(0);
        }
        swap(&mut self.world, &mut lost.world);
        swap(&mut self.shared.database, &mut lost.shared.database);
        swap(&mut self.shared.reports, &mut lost.shared.reports);
        swap(&mut self.shared.effort, &mut lost.shared.effort);
        self.shared.reporting = lost.shared.reporting;
        self.threads.iter_mut().for_each(|thread| thread.free_at = thread.free_at.min(lost.clock));
        self.world.lookups.restart();
        self.skip_to(lost.clock);
    }
}
