//! Fills a ledger from a run of its own, a slice at a time.

use super::{Ledger, Sample};
use joinlab_planner::plan::NodeId;
use joinlab_scenario::run::Run;

/// Chooses the sample from the size of the input. If a join then multiplies the rows beyond what a ledger keeps, it
/// starts again with a coarser one.
pub struct Recorder {
    start: Run,
    run: Run,
    ledger: Ledger,
}

impl Recorder {
    /// `run` has not started. `join` is the one whose key to sample by, if it comes to that.
    pub fn new(run: Run, join: Option<NodeId>) -> Self {
        let sample = Sample::for_events(run.estimated_events(), join);
        Self::with_sample(run, sample)
    }

    pub fn with_sample(mut run: Run, sample: Sample) -> Self {
        run.set_reporting(true);
        Self { ledger: Ledger::for_run(&run, sample), start: run.clone(), run }
    }

    /// Returns whether the run is over.
    pub fn advance(&mut self, max_steps: u64) -> bool {
        let over = self.run.advance(max_steps, &mut |step| self.ledger.record(&step));
        let Some(sample) = self.ledger.coarser(self.run.progress()) else { return over };
        *self = Self::with_sample(self.start.clone(), sample);
        false
    }

    /// Runs to the end.
    pub fn finish(mut self) -> Self {
        // In slices, so that a full ledger is noticed early.
        while !self.advance(10_000) {}
        self
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    pub fn run(&self) -> &Run {
        &self.run
    }
}
