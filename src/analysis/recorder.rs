//! Runs a job and records it in a ledger and an audit, a slice at a time. Whatever needs a ledger gets it here.

use crate::ledger::{Ledger, Sample};
use crate::result::{Assessment, Audit};
use crate::verdict::{Inquiry, Review};
use joinlab_core::Message;
use joinlab_planner::plan::NodeId;
use joinlab_scenario::Scenario;
use joinlab_scenario::run::{Player, Run, Step, Target};

/// Steps in one slice of [`Recorder::finish`], which runs in slices so that it notices a full ledger early.
const SLICE: u64 = 10_000;

/// A run and its ledger. If a join multiplies the rows beyond what a ledger keeps, it starts again with a coarser sample.
pub struct Recorder<D = Run> {
    driver: D,
    ledger: Ledger,
    audit: Audit,
    /// The run before its first step. `None` if every row must be followed, so that it never starts again.
    start: Option<Run>,
}

/// What takes a run's steps: the run itself, or a player that also leaves snapshots to seek to.
pub trait Driver {
    fn start(run: Run) -> Self;
    fn run(&self) -> &Run;
    /// Takes up to `max_steps` steps. True if the run is over.
    fn drive(&mut self, max_steps: u64, observer: &mut impl FnMut(Step)) -> bool;
}

/// How a slice ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recording {
    Unfinished,
    /// The run is back at its start, with a coarser sample. An observer will see every step again.
    Restarted,
    Finished,
}

/// Each constructor takes a run that has not started.
impl Recorder {
    /// Follows every row or, in a large run, a sample of the keys of `join`. By default that is the main join.
    pub fn new(run: Run, join: Option<NodeId>) -> Self {
        let sample = Sample::for_events(run.estimated_events(), join);
        Self::with_sample(run, sample)
    }

    pub fn with_sample(run: Run, sample: Sample) -> Self {
        Self::begin(run, sample)
    }

    /// Never samples. If the rows do not fit, the ledger stops recording and [says so](Ledger::is_full).
    pub fn every_row(run: Run) -> Self {
        Self { start: None, ..Self::begin(run, Sample::ALL) }
    }

    /// Takes up to `max_steps` steps towards the target. True if it is there, or the run is over.
    pub fn advance_to(&mut self, target: Target, max_steps: u64) -> bool {
        let has_arrived = self.driver.advance_to(target, max_steps, &mut |step| {
            self.ledger.record(&step);
            self.audit.record(&step);
        });
        let has_restarted = self.restart_if_full();
        has_arrived && !has_restarted
    }
}

impl Recorder<Player> {
    /// Like [`Recorder::new`], with a player that can go back to any moment of the run.
    pub fn seekable(run: Run, join: Option<NodeId>) -> Self {
        let sample = Sample::for_events(run.estimated_events(), join);
        Self::begin(run, sample)
    }

    pub fn player(&self) -> &Player {
        &self.driver
    }

    /// See [`Player::seek`].
    pub fn seek(&mut self, target: Target, max_steps: u64) -> bool {
        self.driver.seek(target, max_steps)
    }
}

impl<D: Driver> Recorder<D> {
    fn begin(mut run: Run, sample: Sample) -> Self {
        run.set_reporting(true);
        Self {
            ledger: Ledger::for_run(&run, sample),
            audit: Audit::new(&run),
            start: Some(run.clone()),
            driver: D::start(run),
        }
    }

    /// Takes up to `max_steps` steps. True if the run is over.
    pub fn advance(&mut self, max_steps: u64) -> bool {
        self.advance_observed(max_steps, |_| {}) == Recording::Finished
    }

    /// Takes up to `max_steps` steps, and shows each to the observer.
    pub fn advance_observed(&mut self, max_steps: u64, mut observer: impl FnMut(&Step)) -> Recording {
        let is_over = self.driver.drive(max_steps, &mut |step| {
            self.ledger.record(&step);
            self.audit.record(&step);
            observer(&step);
        });
        if self.restart_if_full() {
            Recording::Restarted
        } else if is_over {
            Recording::Finished
        } else {
            Recording::Unfinished
        }
    }

    /// Runs to the end.
    pub fn finish(mut self) -> Self {
        while !self.advance(SLICE) {}
        self
    }

    /// The verdict on a run that is over. `scenario` is the one that was run.
    pub fn review(&mut self, scenario: &Scenario) -> Review {
        Review::of(scenario, self.driver.run(), &self.ledger, &mut self.audit)
    }

    /// The same without its sentence and advice.
    pub(crate) fn inquire(&mut self, scenario: &Scenario) -> Inquiry {
        Inquiry::of(scenario, self.driver.run(), &self.ledger, &mut self.audit)
    }

    /// The same without causes.
    pub fn assess(&mut self) -> Result<Assessment, Message> {
        self.audit.finish(self.driver.run())
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// The run as far as it has been recorded.
    pub fn run(&self) -> &Run {
        self.driver.run()
    }

    fn restart_if_full(&mut self) -> bool {
        let Some(sample) = self.ledger.coarser(self.run().progress()) else { return false };
        let Some(start) = self.start.take() else { return false };
        *self = Self::begin(start, sample);
        true
    }
}

impl Driver for Run {
    fn start(run: Run) -> Self {
        run
    }

    fn run(&self) -> &Run {
        self
    }

    fn drive(&mut self, max_steps: u64, observer: &mut impl FnMut(Step)) -> bool {
        self.advance(max_steps, observer)
    }
}

impl Driver for Player {
    fn start(run: Run) -> Self {
        Self::new(run)
    }

    fn run(&self) -> &Run {
        self.head()
    }

    fn drive(&mut self, max_steps: u64, observer: &mut impl FnMut(Step)) -> bool {
        self.compute(max_steps, observer)
    }
}
