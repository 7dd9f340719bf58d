//! The verdict as the page shows it.

use joinlab_analysis::verdict::Review;
use joinlab_core::{Arg, msg};
use joinlab_protocol::{Standing, Verdict};
use joinlab_views::Correctness;
use joinlab_views::tuning::Metric;

pub fn describe(review: &Review) -> Verdict {
    let correctness = review.correctness();
    let counts = |Correctness { right, missing, extra, wrong, range }| {
        let counts = msg!("verdict-counts", right = right, missing = missing, extra = extra, wrong = wrong);
        match range {
            Some([least, most]) => {
                msg!("verdict-counts-between", counts = counts, least = Arg::Share(least), most = Arg::Share(most))
            }
            None => counts,
        }
    };
    let standing = match correctness {
        _ if review.has_died => Standing::Wrong,
        Some(it) if !it.is_right() => Standing::Wrong,
        Some(_) if review.advice.iter().any(|advice| advice.hazard.is_some()) => Standing::AtRisk,
        Some(_) => Standing::Right,
        None => Standing::Unjudged,
    };
    Verdict {
        standing,
        correct: correctness.map(|it| Metric::Correct.show(it.share())),
        counts: correctness.map(counts),
        sentence: review.sentence.clone(),
        telling_row: review.telling_row,
    }
}
