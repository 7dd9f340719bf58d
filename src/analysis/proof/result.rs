//! One run of a job, and the table that it leaves in its sink.

use std::rc::Rc;

use joinlab_core::{Message, OrderedMap, Row, Value};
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

enum SinkTable {
    Appended(Vec<Row>),
    /// By the sink's primary key.
    Upserted(Vec<usize>, OrderedMap<Value, Row>),
    /// By all of a row's values, which is how a retraction names it.
    Retracted(Vec<usize>, OrderedMap<Value, Vec<Row>>),
}

impl Running {
    pub fn new(scenario: &Scenario, plan: Rc<Plan>) -> Result<Self, Message> {
        let table = SinkTable::new(&plan);
        let mut run = Run::new(plan, scenario)?;
        run.limits.rows_out = MOST_ROWS_OUT + 3 * run.estimated_events();
        run.limits.pairs = 2 * run.limits.rows_out;
        Ok(Self { run, table })
    }

    /// Takes up to `max_steps` steps, and gives the result once the run is over.
    pub fn advance(&mut self, max_steps: u64) -> Option<Finished> {
        self.run.advance(max_steps, &mut |step| step.output.iter().for_each(|row| self.table.write(row)));
        let ending = self.run.ending()?.clone();
        let (plan, totals, rows) = (self.run.plan().clone(), self.run.totals(), self.table.take_rows());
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

impl SinkTable {
    fn new(plan: &Plan) -> Self {
        let sink = plan.first_sink();
        match sink.sink() {
            Some(table) if !table.key.is_empty() => Self::Upserted(table.key.clone(), OrderedMap::default()),
            _ if plan.nodes[sink.inputs[0]].mode.is_insert_only() => Self::Appended(Vec::new()),
            _ => Self::Retracted((0..sink.columns.len()).collect(), OrderedMap::default()),
        }
    }

    fn write(&mut self, row: &Row) {
        match self {
            Self::Appended(rows) => rows.push(row.clone()),
            Self::Upserted(key, rows) if row.kind.adds() => {
                rows.insert(row.key(key), row.clone());
            }
            Self::Upserted(key, rows) => {
                rows.swap_remove(&row.key(key));
            }
            Self::Retracted(columns, rows) if row.kind.adds() => {
                rows.entry(row.key(columns)).or_default().push(row.clone())
            }
            Self::Retracted(columns, rows) => {
                let values = row.key(columns);
                let Some(equal) = rows.get_mut(&values) else { return };
                let same = equal.iter().rposition(|stored| stored.origins().eq(row.origins()));
                equal.swap_remove(same.unwrap_or(0));
                if equal.is_empty() {
                    rows.swap_remove(&values);
                }
            }
        }
    }

    fn take_rows(&mut self) -> Vec<Row> {
        match std::mem::replace(self, Self::Appended(Vec::new())) {
            Self::Appended(rows) => rows,
            Self::Upserted(_, rows) => rows.into_values().collect(),
            Self::Retracted(_, rows) => rows.into_values().flatten().collect(),
        }
    }
}
