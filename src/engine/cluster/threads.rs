//! The clock, the threads, and what each of them waits for.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::clock::{LONGEST, Nanos};
use super::layout::ThreadId;

/// Positions in the job's lists of source readers, lookup subtasks and mini-batches.
pub type ReaderId = usize;
pub type RequestsId = usize;
pub type BatchId = usize;

/// Something that is due at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wakeup {
    /// The thread looks for work.
    Thread(ThreadId),
    /// The lookup with this number goes to its next stage.
    Request(RequestsId, u64),
    FlushBatch(BatchId),
    EmitWatermarks(ReaderId),
    CheckIdleness(ReaderId),
    AlignWatermarks,
}

#[derive(Clone)]
pub struct Threads {
    pub clock: Nanos,
    threads: Vec<Thread>,
    /// Each with its time and a sequence number, so that equal times leave in the order in which they came.
    wakeups: BinaryHeap<Reverse<(Nanos, u64, Wakeup)>>,
    sequence: u64,
}

#[derive(Clone, Default)]
struct Thread {
    /// Work has its effect when it begins, and then keeps the thread busy until this time.
    free_at: Nanos,
    has_wakeup: bool,
}

impl Threads {
    pub fn new(count: usize) -> Self {
        Self { clock: 0, threads: vec![Thread::default(); count], wakeups: BinaryHeap::new(), sequence: 0 }
    }

    pub fn schedule(&mut self, at: Nanos, wakeup: Wakeup) {
        self.sequence += 1;
        self.wakeups.push(Reverse((at, self.sequence, wakeup)));
    }

    /// Has the thread look for work as soon as it is free.
    pub fn wake(&mut self, id: ThreadId) {
        if !self.threads[id].has_wakeup {
            self.threads[id].has_wakeup = true;
            self.schedule(self.free_at(id), Wakeup::Thread(id));
        }
    }

    pub fn next_wakeup(&self) -> Option<Nanos> {
        self.wakeups.peek().map(|Reverse((at, ..))| *at)
    }

    /// The first wakeup, if it is due by this time.
    pub fn pop_due(&mut self, time: Nanos) -> Option<Wakeup> {
        if self.next_wakeup()? > time {
            return None;
        }
        let Reverse((_, _, wakeup)) = self.wakeups.pop()?;
        if let Wakeup::Thread(id) = wakeup {
            self.threads[id].has_wakeup = false;
        }
        Some(wakeup)
    }

    /// Whether any work is under way. Waiting for an idle timeout is not work.
    pub fn has_work(&self) -> bool {
        self.wakeups.iter().any(|Reverse((_, _, wakeup))| !matches!(wakeup, Wakeup::CheckIdleness(_)))
    }

    pub fn cancel_requests(&mut self) {
        self.wakeups.retain(|Reverse((_, _, wakeup))| !matches!(wakeup, Wakeup::Request(..)));
    }

    /// When the thread can begin new work: now, or later.
    pub fn free_at(&self, id: ThreadId) -> Nanos {
        self.threads[id].free_at.max(self.clock)
    }

    /// For how much longer the thread is busy with work that it has begun.
    pub fn remaining_work(&self, id: ThreadId) -> Nanos {
        self.free_at(id) - self.clock
    }

    pub fn occupy(&mut self, id: ThreadId, duration: Nanos) {
        self.threads[id].free_at = (self.free_at(id) + duration).min(LONGEST);
    }

    /// Ends whatever work would have gone on beyond this time.
    pub fn interrupt(&mut self, time: Nanos) {
        for thread in &mut self.threads {
            thread.free_at = thread.free_at.min(time);
        }
    }
}

/// Why a thread that has work cannot do it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stall {
    Database,
    Backpressure,
}

/// How a thread has spent its time.
#[derive(Clone, Default)]
pub struct Meter {
    pub busy: Nanos,
    /// By [`Stall`]: the stalls that are over.
    stalled: [Nanos; 2],
    /// The stall that it is in, and when that began.
    current: Option<(Stall, Nanos)>,
    /// Taken in by the head of its chain.
    pub rows: u64,
}

impl Meter {
    pub fn stall(&mut self, stall: Stall, from: Nanos) {
        self.current = Some((stall, from));
    }

    pub fn resume(&mut self, now: Nanos) {
        if let Some((stall, _)) = self.current {
            self.stalled[stall as usize] = self.stalled(stall, now);
            self.current = None;
        }
    }

    pub fn stalled(&self, stall: Stall, now: Nanos) -> Nanos {
        let ongoing = match self.current {
            Some((current, from)) if current == stall => (now - from).max(0),
            _ => 0,
        };
        self.stalled[stall as usize] + ongoing
    }
}
