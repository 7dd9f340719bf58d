//! Steps that a restart could still undo. The ledger tells the story that stands, so it waits for a checkpoint.

use std::collections::VecDeque;

use joinlab_core::{Event, Moment, ProcTime, Row};
use joinlab_engine::{Report, What};
use joinlab_scenario::run::Step;

/// The most reports that wait. Beyond it the ledger counts as full.
const MAX_REPORTS: usize = 2_000_000;

pub struct Kept {
    pub moment: Moment,
    pub now: ProcTime,
    pub event: Option<Event>,
    pub output: Vec<Row>,
    pub reports: Vec<Report>,
}

#[derive(Default)]
pub struct Unsettled {
    /// From the step in which the last completed checkpoint began.
    steps: VecDeque<Kept>,
    reports: usize,
}

impl Unsettled {
    /// Keeps a step, and gives back those that are now certain. Events and output always stand: the world saw them.
    pub fn add(&mut self, step: &Step) -> Vec<Kept> {
        let (moment, now) = (step.moment, step.engine.now());
        self.steps.push_back(Kept {
            moment,
            now,
            event: step.event.cloned(),
            output: step.output.to_vec(),
            reports: Vec::new(),
        });
        let mut certain = Vec::new();
        for report in step.reports {
            match report.what {
                What::Completed(number) => {
                    let first = self.find(number).map_or(0, |(step, _)| step);
                    certain.extend(self.steps.drain(..first));
                }
                What::Restored(number) => {
                    let (first, standing) = self.find(number).map_or((0, 0), |(step, at)| (step, at + 1));
                    self.steps[first].reports.truncate(standing);
                    self.steps.range_mut(first + 1..).for_each(|step| step.reports.clear());
                }
                _ => {
                    self.steps.back_mut().into_iter().for_each(|step| step.reports.push(report.clone()));
                    self.reports += 1;
                    continue;
                }
            }
            self.reports = self.steps.iter().map(|step| step.reports.len()).sum();
        }
        certain
    }

    /// The step and the place in it at which a checkpoint began.
    fn find(&self, number: u32) -> Option<(usize, usize)> {
        let began = |report: &Report| matches!(report.what, What::Checkpointed(it) if it == number);
        self.steps.iter().enumerate().find_map(|(at, step)| Some((at, step.reports.iter().position(began)?)))
    }

    pub fn is_full(&self) -> bool {
        self.reports > MAX_REPORTS
    }

    pub fn take_all(&mut self) -> VecDeque<Kept> {
        std::mem::take(&mut self.steps)
    }
}
