//! How much of what the sinks hold is what the SQL means.

use serde::{Deserialize, Serialize};

/// Counts of rows. They are estimates if there is a `range`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Correctness {
    pub right: u64,
    pub missing: u64,
    pub extra: u64,
    /// Rows that are there, with other values.
    pub wrong: u64,
    /// The 95% interval of the share, if it is from a sample of the keys.
    pub range: Option<[f64; 2]>,
}

impl Correctness {
    pub fn total(&self) -> u64 {
        self.right + self.missing + self.extra + self.wrong
    }

    /// From 0 to 1. An empty sink is right if the SQL gives no rows.
    pub fn share(&self) -> f64 {
        if self.total() == 0 { 1.0 } else { self.right as f64 / self.total() as f64 }
    }

    /// The share that a gate can rely on.
    pub fn least(&self) -> f64 {
        self.range.map_or(self.share(), |[least, _]| least)
    }

    pub fn is_right(&self) -> bool {
        self.right == self.total()
    }
}

impl std::iter::Sum for Correctness {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            right: sum.right + part.right,
            missing: sum.missing + part.missing,
            extra: sum.extra + part.extra,
            wrong: sum.wrong + part.wrong,
            range: None,
        })
    }
}
