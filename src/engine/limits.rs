//! What one instant may cost. An operator cannot be interrupted, so these limits are what keeps it short and small.

use crate::element::Element;
use crate::failure::Failure;
use joinlab_core::{Arg, ProcTime, Row, msg};

/// The most rows that one operator may emit for one event or watermark, and the memory that they may take.
const MAX_ROWS: usize = 4_000_000;
const MAX_BYTES: u64 = 500 << 20;
/// The most pairs that the joins may test at one instant of the clock.
const MAX_PAIRS: u64 = 20_000_000;
/// Fewer rows or pairs than this are not worth a check.
const FEW: usize = 64;

/// How many pairs of rows the joins have tested.
#[derive(Clone, Default)]
pub struct Effort {
    pub pairs: u64,
    /// The instant of the last check, and the count at the first check in that instant.
    instant: ProcTime,
    pairs_before: u64,
}

impl Effort {
    /// `emitted` is what the join has emitted so far, which is checked too.
    #[inline]
    pub fn count_pair(&mut self, now: ProcTime, emitted: &[Element]) -> Result<(), Failure> {
        self.pairs += 1;
        if self.pairs.is_multiple_of(FEW as u64) { self.check(now, emitted) } else { Ok(()) }
    }

    fn check(&mut self, now: ProcTime, emitted: &[Element]) -> Result<(), Failure> {
        if self.instant != now {
            self.instant = now;
            self.pairs_before = self.pairs;
        }
        if self.pairs - self.pairs_before > MAX_PAIRS {
            return Err(Failure::limit(msg!("engine-limit-pairs", limit = MAX_PAIRS)));
        }
        check_fan_out(emitted)
    }
}

#[inline]
pub fn check_fan_out(emitted: &[Element]) -> Result<(), Failure> {
    if emitted.len() < FEW { Ok(()) } else { check_size(emitted) }
}

/// It assumes that every row is as large as the last.
fn check_size(emitted: &[Element]) -> Result<(), Failure> {
    let row_bytes = emitted.last().and_then(Element::row).map_or(0, Row::footprint);
    if emitted.len() > MAX_ROWS || emitted.len() as u64 * row_bytes > MAX_BYTES {
        return Err(Failure::limit(msg!("engine-limit-rows", rows = MAX_ROWS, bytes = Arg::Bytes(MAX_BYTES as f64))));
    }
    Ok(())
}
