//! What one instant may cost. An operator cannot be interrupted, so these limits are what keeps it short and small.

use super::context::{Element, Shared};
use joinlab_core::{Arg, Message, ProcTime, msg};
use joinlab_planner::scalar::Failure;

/// The most rows that one operator may emit for one event or watermark, and the memory that they may take.
const MAX_ROWS: usize = 4_000_000;
const MAX_BYTES: u64 = 500 << 20;
/// The most pairs that the joins may test at one instant of the clock.
const MAX_PAIRS: u64 = 20_000_000;
/// So few rows or pairs are not worth a check.
const FEW: usize = 64;

/// How many pairs of rows the joins have tested.
#[derive(Clone, Default)]
pub struct Effort {
    pub pairs: u64,
    /// An instant, and the count near its beginning.
    since: (ProcTime, u64),
}

/// Whether the failure is a limit of JoinLab's, so that the Flink job would go on.
pub fn is_limit(failure: &Message) -> bool {
    failure.id.starts_with("engine-limit-")
}

impl Shared {
    #[inline]
    pub fn check_fan_out(&self) -> Result<(), Failure> {
        if self.emitted.len() < FEW { Ok(()) } else { self.weigh_output() }
    }

    #[inline]
    pub fn count_pair(&mut self) -> Result<(), Failure> {
        self.effort.pairs += 1;
        if self.effort.pairs.is_multiple_of(FEW as u64) { self.check_effort() } else { Ok(()) }
    }

    /// The last row stands for them all.
    fn weigh_output(&self) -> Result<(), Failure> {
        let each = if let Some(Element::Row(row)) = self.emitted.last() { row.footprint() } else { 0 };
        if self.emitted.len() > MAX_ROWS || self.emitted.len() as u64 * each > MAX_BYTES {
            return Err(Box::new(msg!("engine-limit-rows", rows = MAX_ROWS, bytes = Arg::Bytes(MAX_BYTES as f64))));
        }
        Ok(())
    }

    fn check_effort(&mut self) -> Result<(), Failure> {
        let Effort { pairs, since } = &mut self.effort;
        if since.0 != self.now {
            *since = (self.now, *pairs);
        }
        if *pairs - since.1 > MAX_PAIRS {
            return Err(Box::new(msg!("engine-limit-pairs", limit = MAX_PAIRS)));
        }
        self.check_fan_out()
    }
}
