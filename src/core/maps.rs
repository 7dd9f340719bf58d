//! Hash maps in which neighbouring integers are neighbours in memory.
//!
//! Most join keys count upwards, and a job works on the latest ones. A hash that scattered them would miss the
//! processor's cache twice for every row.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, Hasher};

use foldhash::fast::{FixedState, FoldHasher};

/// A fast hash map. Its order differs between platforms, so no result may depend on iterating it.
pub type Map<K, V> = HashMap<K, V, Neighbourly>;
/// A fast hash set, with the same caveat as [`Map`].
pub type Set<K> = HashSet<K, Neighbourly>;
/// A hash map that iterates in insertion order on every platform.
pub type OrderedMap<K, V> = indexmap::IndexMap<K, V, Neighbourly>;

/// Integers that differ only in this many low bits get adjacent slots.
const LOW_BITS: u32 = 3;
/// The next slot, and another tag. A table takes its tags from the top seven bits of a `usize`.
const NEXT: u64 = 1 + (1 << (usize::BITS - 7));

#[derive(Clone, Copy, Default)]
pub struct Neighbourly;

pub struct NeighbourHasher {
    scattered: FoldHasher<'static>,
    /// The low bits of the first `i64`.
    offset: Option<u8>,
}

impl BuildHasher for Neighbourly {
    type Hasher = NeighbourHasher;

    #[inline]
    fn build_hasher(&self) -> NeighbourHasher {
        NeighbourHasher { scattered: FixedState::default().build_hasher(), offset: None }
    }
}

impl Hasher for NeighbourHasher {
    #[inline]
    fn write_i64(&mut self, int: i64) {
        let is_first = self.offset.is_none();
        self.offset.get_or_insert(int as u8 % (1 << LOW_BITS));
        self.scattered.write_i64(if is_first { int >> LOW_BITS } else { int });
    }

    #[inline]
    fn write_u64(&mut self, int: u64) {
        self.scattered.write_u64(int);
    }

    #[inline]
    fn write_usize(&mut self, int: usize) {
        self.scattered.write_usize(int);
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.scattered.write(bytes);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.scattered.finish().wrapping_add(u64::from(self.offset.unwrap_or(0)) * NEXT)
    }
}
