//! Each operator's running totals. Unlike reports, they are always on.

use std::iter::Sum;
use std::ops::{AddAssign, Index, IndexMut};

use crate::element::InputId;

/// One operator's running totals and the present size of its state.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    pub rows_in: PerInput,
    pub rows_out: u64,
    /// `-U` and `-D` rows emitted.
    pub retractions: u64,
    /// Pairs emitted as `+I` or `+U`.
    pub matched: u64,
    /// Rows emitted with NULLs for a partner.
    pub padded: u64,
    /// Rows that came behind the watermark, so that they were dropped or could not be stored. Each counts
    /// once in the whole job, at the first operator that finds it late.
    pub late: PerInput,
    /// Rows that a DataStream join sent to its side outputs.
    pub side_output: u64,
    /// Rows that a watermark or timer removed.
    pub evicted: PerInput,
    /// Rows that state TTL removed.
    pub expired: PerInput,
    /// An aggregate counts the entries of its maps under [`InputId::MAP_VIEWS`].
    pub state_rows: PerInput,
    /// Modelled from Flink's binary row and state layout.
    pub state_bytes: PerInput,
    pub cache_hits: u64,
    pub cache_misses: u64,
    /// Hits that answered differently from the database.
    pub stale: u64,
    pub queries: u64,
    pub cached_keys: u64,
}

/// A count for each input of an operator, indexed by `InputId` or `Side`. An input that was never counted has 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PerInput {
    /// Nearly every operator has one or two inputs, and these need no allocation.
    first_two: [u64; 2],
    others: Vec<u64>,
}

impl PerInput {
    pub fn total(&self) -> u64 {
        self.first_two.iter().chain(&self.others).sum()
    }

    #[cold]
    fn other_mut(&mut self, position: usize) -> &mut u64 {
        if self.others.len() <= position {
            self.others.resize(position + 1, 0);
        }
        &mut self.others[position]
    }
}

impl<I: Into<InputId>> Index<I> for PerInput {
    type Output = u64;

    #[inline]
    fn index(&self, input: I) -> &u64 {
        match input.into().index() {
            index @ (0 | 1) => &self.first_two[index],
            index => self.others.get(index - 2).unwrap_or(&0),
        }
    }
}

impl<I: Into<InputId>> IndexMut<I> for PerInput {
    #[inline]
    fn index_mut(&mut self, input: I) -> &mut u64 {
        match input.into().index() {
            index @ (0 | 1) => &mut self.first_two[index],
            index => self.other_mut(index - 2),
        }
    }
}

impl AddAssign<&Self> for PerInput {
    fn add_assign(&mut self, other: &Self) {
        for (index, count) in other.first_two.iter().chain(&other.others).enumerate() {
            self[InputId::new(index)] += count;
        }
    }
}

impl AddAssign<&Self> for Counters {
    fn add_assign(&mut self, other: &Self) {
        self.rows_in += &other.rows_in;
        self.rows_out += other.rows_out;
        self.retractions += other.retractions;
        self.matched += other.matched;
        self.padded += other.padded;
        self.late += &other.late;
        self.side_output += other.side_output;
        self.evicted += &other.evicted;
        self.expired += &other.expired;
        self.state_rows += &other.state_rows;
        self.state_bytes += &other.state_bytes;
        self.cache_hits += other.cache_hits;
        self.cache_misses += other.cache_misses;
        self.stale += other.stale;
        self.queries += other.queries;
        self.cached_keys += other.cached_keys;
    }
}

impl Sum for Counters {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut total = Self::default();
        for part in parts {
            total += &part;
        }
        total
    }
}
