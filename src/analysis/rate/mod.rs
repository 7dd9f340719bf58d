//! The match rate: of the rows that have a partner with the same key, the share for which the SQL waits long enough.
//!
//! [`Partnership`] says what a partner is, and how many of them a row needs. A [`MatchCounter`] counts a whole run
//! exactly. The ledger applies the same rules to the rows so far, for a cursor that is not at the end.

mod counter;
mod join_count;
mod partnership;

pub use counter::{MatchCounter, MatchRates};
pub use partnership::{Partnership, can_be_found};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MatchRate {
    pub matched: u64,
    pub of: u64,
}

/// What a row means for the match rate. Of a row's ratings at several joins, the job's is the greatest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rating {
    /// It is in neither the numerator nor the denominator.
    #[default]
    NotCounted,
    /// A lookup found no row, and none came later. That counts against the lookup's own rate, and not the job's.
    NotInDatabase,
    Matched,
    Missed,
}

impl MatchRate {
    /// From 0 to 1. `None` until some row counts.
    pub fn share(self) -> Option<f64> {
        (self.of > 0).then(|| self.matched as f64 / self.of as f64)
    }

    /// Counts so many rows with this rating at one join. A negative number takes them back.
    pub(crate) fn add(&mut self, rating: Rating, rows: i64) {
        if rating != Rating::NotCounted {
            self.of = self.of.wrapping_add_signed(rows);
        }
        if rating == Rating::Matched {
            self.matched = self.matched.wrapping_add_signed(rows);
        }
    }
}

impl Rating {
    /// The same for the whole job.
    pub(crate) fn for_job(self) -> Self {
        if self == Self::NotInDatabase { Self::NotCounted } else { self }
    }
}
