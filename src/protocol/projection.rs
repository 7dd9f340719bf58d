//! A projection's figures in words, for the page and the command line alike.

use joinlab_core::{Arg, Message, msg};
use joinlab_views::{Estimate, OperatorLoad, rough};

/// In words, if it is a million or more. English changes its word at a billion, and Chinese at a hundred million.
pub fn rows(count: f64) -> Arg {
    match rough(libm::round(count)) {
        count @ 1e9.. => msg!("scale-billions", count = count).into(),
        count @ 1e8.. => msg!("scale-hundred-millions", count = count).into(),
        count @ 1e6.. => msg!("scale-millions", count = count).into(),
        count => count.into(),
    }
}

pub fn bytes(count: f64) -> Arg {
    Arg::Bytes(libm::round(count))
}

/// The interval, if the estimate has one.
pub fn interval(estimate: Estimate, unit: fn(f64) -> Arg) -> Option<Message> {
    estimate.is_interval().then(|| msg!("scale-interval", low = unit(estimate.low), high = unit(estimate.high)))
}

/// The busiest subtask, if there are several, and the hot keys.
pub fn skew(operator: &OperatorLoad) -> Vec<Message> {
    let ((subtask, share), subtasks) = (operator.busiest(), operator.subtasks.len());
    let [held, size] = [operator.rows, operator.bytes].map(|level| level.peak.value * share);
    let busiest = msg!("scale-busiest", subtask = subtask, subtasks = subtasks, rows = rows(held), bytes = bytes(size));
    let hot = operator.hot_keys.iter().map(|hot| msg!("scale-hot-key", key = &hot.key, share = Arg::Share(hot.share)));
    (subtasks > 1).then_some(busiest).into_iter().chain(hot).collect()
}
