//! The first N rows of each key, by processing time.

use jiff::tz::TimeZone;

use super::places::Places;
use crate::context::Context;
use crate::element::InputId;
use crate::failure::Failure;
use crate::operators::Operator;
use crate::report::DropReason;
use crate::state::{Held, Keyed, Visit};
use joinlab_core::{Millis, Row, Value};

/// Flink's `AppendOnlyFirstNFunction`. Rows come in their order, so it only counts each key's.
#[derive(Clone)]
pub struct FirstN {
    places: Places,
    counts: Keyed<Count>,
}

#[derive(Clone)]
struct Count {
    rows: usize,
    /// It stands for the counter wherever state is shown.
    first: Row,
}

impl Held for Count {
    fn rows(&self) -> &[Row] {
        std::slice::from_ref(&self.first)
    }
}

impl FirstN {
    pub fn new(places: Places, ttl: Option<Millis>) -> Self {
        Self { places, counts: Keyed::new(ttl) }
    }
}

impl Operator for FirstN {
    fn row(&mut self, input: InputId, key: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        if self.counts.get(&key).is_some_and(|count| count.rows == self.places.range.end) {
            context.dropped(&row, DropReason::Duplicate);
            return Ok(());
        }
        let (count, until) = self.counts.write(&key, || Count { rows: 0, first: row.clone() }, context);
        if count.rows == 0 {
            context.stored(input, &row, until);
        }
        count.rows += 1;
        self.places.admit(&row, count.rows, None, context);
        Ok(())
    }

    fn expire(&mut self, _: Value, context: &mut Context) {
        self.counts.expire(context);
    }

    fn state(&self, _: &TimeZone, visit: &mut Visit) {
        self.counts.visit(visit);
    }
}
