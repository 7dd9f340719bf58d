//! Seeking. One pass runs ahead and leaves snapshots. A cursor goes to any moment by replaying from the nearest one.

use super::latency::Histogram;
use super::{EFFORT_PER_STEP, Percentiles, Run, Step, StepKind, Target};
use joinlab_core::{EventTime, Moment, ProcTime};
use joinlab_engine::cluster::Status;
use joinlab_engine::{Counters, Engine};
use joinlab_planner::plan::NodeId;

/// What all snapshots together may take.
const BUDGET: u64 = 128 << 20;
const MAX_SNAPSHOTS: usize = 128;
/// Events between snapshots, until there are too many.
const SPACING: u64 = 1000;
/// A snapshot may copy this much for each event since the last, which keeps its cost to a few per cent of the run's.
const BYTES_PER_EVENT: u64 = 32;
/// Replaying more events than this would be felt, so a snapshot is then taken whatever it costs.
const QUICK_REPLAY: u64 = 150_000;

pub struct Player {
    head: Run,
    cursor: Run,
    /// In order. The first is the start.
    snapshots: Vec<Snapshot>,
    spacing: u64,
    next_snapshot: u64,
    budget: u64,
    series: Vec<Sample>,
    /// As they were at the last sample.
    latencies: [Histogram; 2],
}

struct Snapshot {
    run: Run,
    bytes: u64,
}

/// A point on the charts. There is one at the start, at each tick of the clock, and just before the flush.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    pub moment: Moment,
    /// By node.
    pub nodes: Vec<NodeSample>,
    /// Of the output since the sample before.
    pub latency: Option<Percentiles>,
    pub padding_latency: Option<Percentiles>,
    pub cluster: Option<Status>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NodeSample {
    pub counters: Counters,
    pub watermark: EventTime,
    /// Of a source, unless all are idle.
    pub partitions: Option<Partitions>,
}

/// How far apart the watermarks of a source's active partitions are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Partitions {
    pub count: u32,
    pub slowest: u32,
    pub least: EventTime,
    pub most: EventTime,
}

impl NodeSample {
    fn of(engine: &Engine, node: NodeId) -> Self {
        let all = if engine.plan().nodes[node].inputs.is_empty() { engine.inputs(node) } else { Vec::new() };
        let active = all.iter().zip(0..).filter(|(it, _)| !it.idle).map(|(it, partition)| (it.watermark, partition));
        let ends = active.clone().min().zip(active.max());
        let partitions =
            ends.map(|((least, slowest), (most, _))| Partitions { count: all.len() as u32, slowest, least, most });
        Self { counters: engine.counters(node), watermark: engine.watermark(node), partitions }
    }
}

impl Snapshot {
    fn of(run: &Run) -> Self {
        let mut snapshot = Self { run: run.clone(), bytes: run.bytes() };
        snapshot.run.set_reporting(false);
        snapshot
    }
}

impl Player {
    /// `run` must be at its start. If it has reporting on, so has the pass ahead; the cursor never has.
    pub fn new(run: Run) -> Self {
        Self::with_budget(run, SPACING, BUDGET)
    }

    /// With snapshots `spacing` events apart at first, which together take at most `budget` bytes.
    pub fn with_budget(run: Run, spacing: u64, budget: u64) -> Self {
        let start = Snapshot::of(&run);
        let (cursor, snapshots) = (start.run.clone(), vec![start]);
        let (series, latencies) = Default::default();
        let mut player =
            Self { head: run, cursor, snapshots, spacing, next_snapshot: spacing, budget, series, latencies };
        player.sample();
        player
    }

    /// The pass ahead.
    pub fn head(&self) -> &Run {
        &self.head
    }

    /// How far the clock of the pass ahead has come.
    pub fn end(&self) -> ProcTime {
        self.head.moment.at
    }

    pub fn cursor(&self) -> &Run {
        &self.cursor
    }

    pub fn series(&self) -> &[Sample] {
        &self.series
    }

    /// The estimated size of the snapshots.
    pub fn snapshot_bytes(&self) -> u64 {
        self.snapshots.iter().map(|snapshot| snapshot.bytes).sum()
    }

    /// Takes the pass ahead up to `max_steps` further. True if the run is over.
    pub fn compute(&mut self, max_steps: u64, observer: &mut impl FnMut(Step)) -> bool {
        let (mut steps, effort) = (0, self.head.effort());
        while self.head.ending.is_none() && steps + (self.head.effort() - effort) / EFFORT_PER_STEP < max_steps {
            steps += 1;
            if self.head.next_step().0 == StepKind::Flush {
                self.sample();
            }
            let stopped = self.head.advance(1, observer) && self.head.last_step != StepKind::Flush;
            if stopped || self.head.last_step == StepKind::Tick {
                self.sample();
            } else if self.head.last_step == StepKind::Event && self.head.moment.events >= self.next_snapshot {
                self.snapshot();
            }
        }
        self.head.ending.is_some()
    }

    fn sample(&mut self) {
        let (engine, now) = (self.head.engine(), &self.head.tally.latencies);
        let nodes = (0..engine.plan().nodes.len()).map(|node| NodeSample::of(engine, node)).collect();
        let [latency, padding_latency] = [0, 1].map(|kind| now[kind].percentiles_since(&self.latencies[kind]));
        self.series.push(Sample {
            moment: self.head.moment,
            nodes,
            latency,
            padding_latency,
            cluster: engine.status(),
        });
        self.latencies.clone_from(now);
    }

    /// Takes one if it is worth its cost. When there are too many, every other one goes, and the spacing doubles.
    fn snapshot(&mut self) {
        let (events, bytes) = (self.head.moment.events, self.head.bytes());
        let gap = events - self.snapshots.last().map_or(0, |last| last.run.moment.events);
        if gap >= (bytes / BYTES_PER_EVENT).min(QUICK_REPLAY) && bytes <= self.budget / 2 {
            self.snapshots.push(Snapshot::of(&self.head));
        }
        while self.snapshots.len() > 1 && (self.snapshots.len() > MAX_SNAPSHOTS || self.snapshot_bytes() > self.budget)
        {
            self.snapshots = std::mem::take(&mut self.snapshots).into_iter().step_by(2).collect();
            self.spacing = events / self.snapshots.len() as u64;
        }
        self.next_snapshot = events + self.spacing;
    }

    /// Moves the cursor up to `max_steps` towards the target. True if it is there; if not, call again.
    pub fn seek(&mut self, target: Target, max_steps: u64) -> bool {
        let nearest = self.nearest(target);
        if !self.cursor.precedes(target) || self.cursor.moment() < nearest.moment() {
            self.cursor = nearest.clone();
        }
        self.cursor.advance_to(target, max_steps, &mut |_| {})
    }

    /// The latest run at hand that has not passed the target.
    fn nearest(&self, target: Target) -> &Run {
        let runs = self.snapshots.iter().map(|snapshot| &snapshot.run);
        runs.rev().find(|run| run.precedes(target)).unwrap_or(&self.snapshots[0].run)
    }
}

impl Run {
    /// An estimate for a snapshot. It counts each row as its own, though snapshots share those that they have in common.
    fn bytes(&self) -> u64 {
        let cached: u64 = (0..self.plan().nodes.len()).map(|node| self.engine.counters(node).cached_keys).sum();
        let copies = if self.engine.may_restart() { 2 } else { 1 };
        let rows = self.engine.state_rows() * copies + self.engine.rows_in_transit() + cached + self.database.rows;
        (rows * 160).max(self.engine.state_bytes()) + (self.generator.pending() + self.engine.deadlines()) * 32
    }

    /// Whether it is at the target or before it.
    fn precedes(&self, target: Target) -> bool {
        target.includes(self.last_step, self.moment())
    }
}
