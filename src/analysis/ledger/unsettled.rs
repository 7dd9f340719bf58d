//! Steps that a restart could still undo. Stories leave out the work that was undone, so the ledger records a step only
//! once a checkpoint after it has completed.

use std::collections::VecDeque;

use joinlab_core::{Event, Moment, ProcTime, Row};
use joinlab_engine::{Report, ReportKind, Reports};
use joinlab_planner::plan::NodeId;
use joinlab_scenario::run::Step;

/// The most reports that wait. Beyond it the ledger counts as full.
const MAX_REPORTS: usize = 2_000_000;

/// A copy of a [`Step`], with only the reports that no restart has undone.
pub struct SavedStep {
    pub moment: Moment,
    pub now: ProcTime,
    pub event: Option<Event>,
    pub output: Vec<Row>,
    pub sinks: Vec<NodeId>,
    pub reports: Reports,
}

#[derive(Default)]
pub struct Unsettled {
    /// From the step in which the last completed checkpoint began.
    steps: VecDeque<SavedStep>,
    report_count: usize,
}

impl Unsettled {
    /// Keeps a step, and gives back those that are now certain. No restart undoes events or output.
    pub fn add(&mut self, step: &Step) -> Vec<SavedStep> {
        let mut reports = step.reports.clone();
        reports.records.clear();
        self.steps.push_back(SavedStep {
            moment: step.moment,
            now: step.engine.now(),
            event: step.event.cloned(),
            output: step.output.to_vec(),
            sinks: step.sinks.to_vec(),
            reports,
        });

        let mut certain = Vec::new();
        for report in &step.reports.records {
            match report.kind {
                ReportKind::CheckpointCompleted(number) => {
                    let (first, _) = self.end_of_checkpoint(number);
                    certain.extend(self.steps.drain(..first));
                    self.recount();
                }
                ReportKind::Restored(number) => {
                    let (first, standing) = self.end_of_checkpoint(number);
                    self.steps[first].reports.records.truncate(standing);
                    for later in self.steps.range_mut(first + 1..) {
                        later.reports.records.clear();
                    }
                    self.recount();
                }
                _ => {
                    let current = self.steps.back_mut().expect("the step was just added");
                    current.reports.records.push(*report);
                    self.report_count += 1;
                }
            }
        }
        certain
    }

    /// The step in which a checkpoint began, and how many of that step's reports it holds. Number 0 holds nothing.
    fn end_of_checkpoint(&self, number: u32) -> (usize, usize) {
        let is_its_beginning = |report: &Report| matches!(report.kind, ReportKind::CheckpointBegan(it) if it == number);
        for (place, step) in self.steps.iter().enumerate() {
            if let Some(position) = step.reports.records.iter().position(is_its_beginning) {
                return (place, position + 1);
            }
        }
        (0, 0)
    }

    fn recount(&mut self) {
        self.report_count = self.steps.iter().map(|step| step.reports.records.len()).sum();
    }

    pub fn is_full(&self) -> bool {
        self.report_count > MAX_REPORTS
    }

    pub fn take_all(&mut self) -> VecDeque<SavedStep> {
        self.report_count = 0;
        std::mem::take(&mut self.steps)
    }
}
