//! One run of a lesson's job, with every row followed.

use std::rc::Rc;

use crate::{Ledger, Recorder};
use joinlab_core::{Map, Message, Moment, RowId, msg, text};
use joinlab_planner::plan::Plan;
use joinlab_scenario::Scenario;
use joinlab_scenario::run::{Run, Target};

/// A lesson is run again at every step and every edit, so it has to be small.
pub const MAX_EVENTS: u64 = 100_000;
const MAX_ROWS_OUT: u64 = 500_000;

pub struct Trial {
    pub(super) recorder: Recorder,
    pub scenario: Scenario,
    /// The row that a step has selected.
    pub selected: Option<RowId>,
    /// The share of the expected rows that the result has, and how many others it has.
    pub marks: Option<(f64, u64)>,
}

/// How many times a result has each row.
pub type Rows = Map<Vec<Option<String>>, u64>;

impl Trial {
    pub fn new(plan: Rc<Plan>, scenario: &Scenario) -> Result<Self, Message> {
        let mut run = Run::new(plan, scenario)?;
        if run.estimated_events() > MAX_EVENTS {
            return Err(msg!("lesson-too-many-events", events = run.estimated_events(), limit = MAX_EVENTS));
        }
        run.limits.rows_out = MAX_ROWS_OUT;

        Ok(Self { recorder: Recorder::every_row(run), scenario: scenario.clone(), selected: None, marks: None })
    }

    pub fn run(&self) -> &Run {
        self.recorder.run()
    }

    pub fn ledger(&self) -> &Ledger {
        self.recorder.ledger()
    }

    /// Takes up to `max_steps` steps. True if it is there.
    pub fn advance(&mut self, target: Target, max_steps: u64) -> Result<bool, Message> {
        let arrived = self.recorder.advance_to(target, max_steps);
        self.run().problem().cloned().or(self.ledger().cut_short()).map_or(Ok(arrived), Err)
    }

    pub fn columns(&self) -> Vec<String> {
        self.run().plan().first_sink().columns.iter().map(|column| column.name.clone()).collect()
    }

    /// The table that the output folds into, in these columns.
    pub fn result(&self, columns: &[String]) -> Result<Rows, Message> {
        let own = self.columns();
        let place = |name: &String| {
            own.iter().position(|own| own == name).ok_or_else(|| msg!("lesson-needs-column", column = name))
        };
        let places = columns.iter().map(place).collect::<Result<Vec<_>, _>>()?;
        let mut rows = Rows::default();
        for (_, output) in self.ledger().at(Moment::END).result_of(self.run().plan().first_sink_id()) {
            *rows.entry(places.iter().map(|place| text::plain(&output.row[*place])).collect()).or_default() += 1;
        }
        Ok(rows)
    }
}
