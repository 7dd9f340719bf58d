//! What state takes on the TaskManagers and in checkpoints. Results are in real bytes: the simulated rows' times the scale.

use std::collections::VecDeque;
use std::rc::Rc;

use super::clock::{Nanos, nanos};
use super::layout::{Layout, SubtaskId};
use crate::failure::Failure;
use crate::task::Task;
use joinlab_core::{Arg, SECOND, msg};
use joinlab_planner::plan::runtime::Backend;

pub const MEGABYTE: f64 = 1024.0 * 1024.0;
/// Java objects take about this many times the bytes of their serialized form.
const HEAP_OVERHEAD: f64 = 3.0;

/// The bytes that operators' counters do not show. Every `tasks` that it is given is by subtask.
#[derive(Clone)]
pub struct Memory {
    layout: Rc<Layout>,
    subtasks: Vec<SubtaskMemory>,
    /// Over all subtasks: the bytes of expired state that are not yet reclaimed.
    expired: u64,
}

#[derive(Clone, Default)]
struct SubtaskMemory {
    /// All the bytes that it has ever added to its state.
    added: u64,
    /// Expired bytes, with the time at which they are reclaimed.
    expired: VecDeque<(Nanos, u64)>,
}

impl Memory {
    pub fn new(layout: &Rc<Layout>) -> Self {
        Self { subtasks: vec![SubtaskMemory::default(); layout.placements.len()], expired: 0, layout: layout.clone() }
    }

    pub fn note_added(&mut self, subtask: SubtaskId, bytes: u64) {
        self.subtasks[subtask].added += bytes;
    }

    pub fn note_expired(&mut self, subtask: SubtaskId, bytes: u64, now: Nanos) {
        // In whole seconds, so that the list stays short.
        let reclaimed = (now + nanos(self.layout.spec.reclaim.0)) / nanos(SECOND) * nanos(SECOND);
        self.expired += bytes;
        let expired = &mut self.subtasks[subtask].expired;
        match expired.back_mut() {
            Some((time, sum)) if *time == reclaimed => *sum += bytes,
            _ => expired.push_back((reclaimed, bytes)),
        }
    }

    pub fn reclaim(&mut self, now: Nanos) {
        if self.expired == 0 {
            return;
        }
        for subtask in &mut self.subtasks {
            while let Some((_, bytes)) = subtask.expired.pop_front_if(|(time, _)| *time <= now) {
                self.expired -= bytes;
            }
        }
    }

    /// One subtask's simulated bytes, with what has expired and is not yet reclaimed.
    pub fn serialized_bytes(&self, subtask: SubtaskId, tasks: &[Task]) -> u64 {
        let live: u64 = tasks[subtask].subtask_counters().map(|counters| counters.state_bytes.total()).sum();
        live + self.subtasks[subtask].expired.iter().map(|(_, bytes)| bytes).sum::<u64>()
    }

    /// By TaskManager: all state or, for an incremental checkpoint, what was added since an earlier one.
    pub fn checkpoint_bytes(&self, since: Option<&Self>, tasks: &[Task]) -> Vec<f64> {
        let mut sums = vec![0.0; self.layout.spec.task_managers as usize];
        for (subtask, placement) in self.layout.placements.iter().enumerate() {
            let mut bytes = self.serialized_bytes(subtask, tasks);
            if let Some(earlier) = since {
                bytes = bytes.min(self.subtasks[subtask].added - earlier.subtasks[subtask].added);
            }
            sums[placement.task_manager] += bytes as f64 * self.layout.spec.scale;
        }
        sums
    }

    /// By TaskManager: what state takes in the backend.
    pub fn used(&self, tasks: &[Task]) -> Vec<f64> {
        self.checkpoint_bytes(None, tasks).into_iter().map(|bytes| bytes * self.overhead()).collect()
    }

    /// The part of all that whose TTL has ended.
    pub fn used_by_expired(&self) -> f64 {
        self.expired as f64 * self.layout.spec.scale * self.overhead()
    }

    /// Fails if a TaskManager is out of room. `live_bytes` is the whole job's, and mostly settles it without a count.
    pub fn check(&self, live_bytes: u64, tasks: &[Task]) -> Result<(), Failure> {
        let (spec, backend) = (&self.layout.spec, self.layout.runtime.backend);
        let limit = match backend {
            Backend::Heap => spec.heap_gb * 1024.0 * MEGABYTE,
            Backend::RocksDb => spec.disk_gb * 1024.0 * MEGABYTE,
        };
        let total = (live_bytes + self.expired) as f64 * spec.scale * self.overhead();
        if total <= limit || self.used(tasks).iter().all(|bytes| *bytes <= limit) {
            return Ok(());
        }
        Err(Failure::recoverable(match backend {
            Backend::Heap => msg!("cluster-fault-heap", limit = Arg::Bytes(limit)),
            Backend::RocksDb => msg!("cluster-fault-disk", limit = Arg::Bytes(limit)),
        }))
    }

    /// What one serialized byte takes in the backend.
    fn overhead(&self) -> f64 {
        match self.layout.runtime.backend {
            Backend::Heap => HEAP_OVERHEAD,
            Backend::RocksDb => 1.0,
        }
    }
}
