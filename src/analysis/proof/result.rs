//! One run of a job, and the table that it leaves in its sink.

use std::rc::Rc;

use crate::result::SinkTable;
use joinlab_core::{Message, Row};
use joinlab_planner::plan::Plan;
use joinlab_scenario::Scenario;
use joinlab_scenario::run::{Ending, Run};
use joinlab_views::proof::Figures;

/// A run may write this many rows, and three more for each event. It may test twice as many pairs.
const MOST_ROWS_OUT: u64 = 500_000;

pub struct Running {
    run: Run,
    table: SinkTable,
}

pub struct Finished {
    pub plan: Rc<Plan>,
    pub ending: Ending,
    pub figures: Figures,
    pub rows: Vec<Row>,
    /// Whether the job restarted, and so may have written a row twice.
    pub restarted: bool,
}

impl Running {
    pub fn new(scenario: &Scenario, plan: Rc<Plan>) -> Result<Self, Message> {
        let table = SinkTable::new(&plan, plan.first_sink_id());
        let mut run = Run::new(plan, scenario)?;
        run.limits.rows_out = MOST_ROWS_OUT + 3 * run.estimated_events();
        run.limits.pairs = 2 * run.limits.rows_out;
        Ok(Self { run, table })
    }

    /// Takes up to `max_steps` steps, and gives the result once the run is over.
    pub fn advance(&mut self, max_steps: u64) -> Option<Finished> {
        self.run.advance(max_steps, &mut |step| step.output.iter().for_each(|row| self.table.write(row)));
        let ending = self.run.ending()?.clone();
        let (plan, totals, rows) = (self.run.plan().clone(), self.run.totals(), self.table.rows());
        let figures = Figures {
            matched: plan.joins().next().map(|_| totals.matched),
            result_rows: rows.len() as u64,
            peak_state_rows: totals.peak_state_rows,
            peak_state_bytes: totals.peak_state_bytes,
        };
        let restarted = totals.cluster.is_some_and(|cluster| cluster.restarts > 0);
        Some(Finished { plan, ending, figures, rows, restarted })
    }
}
