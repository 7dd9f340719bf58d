//! What tests of any subject need.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

pub fn fixtures(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(path)
}

pub fn read_fixture(path: &str) -> String {
    std::fs::read_to_string(fixtures(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

pub fn command() -> Command {
    Command::new(env!("CARGO_BIN_EXE_joinlab"))
}

/// The result for each item, in order, from a thread for each core.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let share = items.len().div_ceil(thread::available_parallelism().unwrap().get()).max(1);
    thread::scope(|scope| {
        let threads: Vec<_> =
            items.chunks(share).map(|items| scope.spawn(|| items.iter().map(&work).collect::<Vec<_>>())).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    })
}

#[track_caller]
pub fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual / expected - 1.0).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

/// A seeded stream of numbers.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: i64) -> i64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as i64 % limit
    }
}

/// A seeded stream of indices, each below the length that it is given.
pub fn draws(seed: u64) -> impl FnMut(usize) -> usize {
    let mut random = Random(seed);
    move |length| random.below(length as i64) as usize
}
