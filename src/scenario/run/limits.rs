//! Where a run stops, so that no scenario can take all the memory or run for hours. `docs/limits.md` lists them.

use super::Run;
use joinlab_core::{Arg, Event, Message, RowKind, msg};
use joinlab_planner::plan::{Feed, Plan};

/// A run that passes one of these stops, and keeps its results so far.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub events: u64,
    /// Rows in the job's state and its database, or on their way there.
    pub rows_held: u64,
    pub bytes_held: u64,
    pub rows_out: u64,
    /// Pairs of rows that the joins test, whether or not they match.
    pub pairs: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            events: 50_000_000,
            rows_held: 5_000_000,
            bytes_held: 500 << 20,
            rows_out: 200_000_000,
            pairs: 500_000_000,
        }
    }
}

/// The rows and bytes in the tables that the job looks up, which are no part of its state.
#[derive(Clone, Copy, Default)]
pub struct DatabaseSize {
    pub rows: u64,
    bytes: u64,
}

impl DatabaseSize {
    pub fn note(&mut self, event: &Event, plan: &Plan) {
        if plan.tables[event.table].feed == Feed::Database {
            let change = i64::from(event.row.kind == RowKind::Insert) - i64::from(event.row.kind == RowKind::Delete);
            self.rows = self.rows.saturating_add_signed(change);
            self.bytes = self.bytes.saturating_add_signed(change * event.row.footprint() as i64);
        }
    }
}

impl Run {
    pub(super) fn exceeded_limit(&self) -> Option<Message> {
        let Limits { events: most_events, rows_held, bytes_held, rows_out, pairs } = self.limits;
        let (engine, events) = (&self.engine, self.moment.events);
        let held = (engine.state_rows() + engine.rows_in_transit() + self.database.rows)
            .max(engine.deadlines())
            .max(self.generator.pending());
        if events >= most_events && self.generator.peek().is_some() {
            Some(msg!("run-event-limit", limit = most_events))
        } else if held > rows_held {
            Some(msg!("run-state-limit", limit = rows_held, events = events))
        } else if engine.state_bytes() + self.database.bytes > bytes_held {
            Some(msg!("run-bytes-limit", limit = Arg::Bytes(bytes_held as f64), events = events))
        } else if self.tally.rows_out > rows_out {
            Some(msg!("run-output-limit", limit = rows_out, events = events))
        } else if engine.pairs_tested() > pairs {
            Some(msg!("run-pair-limit", limit = pairs, events = events))
        } else {
            self.generator.problem()
        }
    }
}
