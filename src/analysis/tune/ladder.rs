//! Round values, so that a recommendation reads like something that a person would write.

use joinlab_core::{DAY, HOUR, MINUTE, Millis, SECOND};

/// Every duration that may be recommended, from 0 upwards. The steps are mostly a few per cent.
pub fn fine() -> impl Iterator<Item = Millis> {
    const STEPS: [(Millis, Millis); 10] = [
        (100, SECOND),
        (SECOND, 20 * SECOND),
        (5 * SECOND, 2 * MINUTE),
        (30 * SECOND, 10 * MINUTE),
        (MINUTE, HOUR),
        (5 * MINUTE, 3 * HOUR),
        (30 * MINUTE, 12 * HOUR),
        (HOUR, 3 * DAY),
        (6 * HOUR, 14 * DAY),
        (DAY, 400 * DAY),
    ];
    std::iter::successors(Some(0), |value| STEPS.iter().find(|(_, until)| value < until).map(|(step, _)| value + step))
}

/// The durations of an axis or a histogram, from 0 upwards. Each is at most twice the one before.
pub fn coarse() -> impl DoubleEndedIterator<Item = Millis> + Clone {
    const MULTIPLES: [(Millis, &[i64]); 5] = [
        (100, &[0, 1, 2, 3, 5]),
        (SECOND, &[1, 2, 3, 5, 7, 10, 15, 20, 30, 45]),
        (MINUTE, &[1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 45]),
        (HOUR, &[1, 2, 3, 4, 6, 8, 12, 18]),
        (DAY, &[1, 2, 3, 5, 7, 10, 14, 21, 30, 45, 60, 90, 180, 400]),
    ];
    MULTIPLES.into_iter().flat_map(|(unit, multiples)| multiples.iter().map(move |multiple| multiple * unit))
}

/// Cache sizes from 0, which is no cache, upwards. `tenths` are the steps within a power of ten.
pub fn rows(tenths: &'static [i64]) -> impl Iterator<Item = i64> {
    let sizes = (0..8).flat_map(move |power| tenths.iter().map(move |tenth| tenth * 10_i64.pow(power)));
    [0].into_iter().chain(sizes)
}

/// The part of a ladder that spans `low..=high`, which includes the rungs just outside it.
pub fn spanning(ladder: impl Iterator<Item = i64>, low: i64, high: i64) -> Vec<i64> {
    let rungs: Vec<_> = ladder.collect();
    let first = rungs.partition_point(|rung| *rung <= low).saturating_sub(1);
    let last = rungs.partition_point(|rung| *rung < high).clamp(first, rungs.len() - 1);
    rungs[first..=last].to_vec()
}

/// A ladder with one more rung, which need not be round.
pub fn including(ladder: impl Iterator<Item = i64>, rung: Option<i64>) -> Vec<i64> {
    let mut rungs: Vec<_> = ladder.chain(rung).collect();
    rungs.sort_unstable();
    rungs.dedup();
    rungs
}

/// At most `count` of the values, evenly spread, with the first and the last.
pub fn thinned(values: Vec<i64>, count: usize) -> Vec<i64> {
    if values.len() <= count {
        return values;
    }
    (0..count).map(|place| values[(place * (values.len() - 1) + (count - 1) / 2) / (count - 1)]).collect()
}
