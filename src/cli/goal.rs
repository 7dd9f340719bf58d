//! Goals as the command line states them.

use crate::terminal::english;
use joinlab_core::text::parse_duration;
use joinlab_core::{Arg, LONGEST, Message, Millis, msg};
use joinlab_views::tuning::{Goal, Metric};

/// The name of a figure in JSON and in a requirement.
pub fn name(metric: Metric) -> String {
    serde_json::to_value(metric).ok().and_then(|name| name.as_str().map(Into::into)).expect("a metric is a plain name")
}

/// `match_rate>=99.7%`, `peak_state_bytes<=20GB` or `latency_p99<=5s`.
pub fn requirement(text: &str) -> Result<Goal, String> {
    let parts = [">=", "<="].into_iter().find_map(|sign| Some((sign, text.split_once(sign)?)));
    let (sign, (figure, limit)) = parts.ok_or_else(|| english(&msg!("tune-cli-requirement-form")))?;
    let metric = Metric::ALL.into_iter().find(|metric| name(*metric) == figure.trim()).ok_or_else(|| {
        english(&msg!("tune-cli-unknown-figure", name = figure.trim(), known = Metric::ALL.map(name).join(", ")))
    })?;
    let wanted = if metric.more_is_better() { ">=" } else { "<=" };
    if sign != wanted {
        return Err(english(&msg!("tune-cli-wrong-sign", name = name(metric), sign = wanted)));
    }
    goal(metric, limit.trim()).map_err(|cause| english(&cause))
}

/// A match rate in per cent, for the job or, as in `join2=99.9`, for one join.
pub fn target(text: &str) -> Result<Goal, String> {
    let Some((join, rate)) = text.split_once('=') else { return floor(Metric::MatchRate, text) };
    let number = join.trim().strip_prefix("join").and_then(|number| number.parse().ok());
    let number = number.ok_or_else(|| english(&msg!("tune-cli-not-join")))?;
    Ok(Goal { join: Some(number), ..floor(Metric::MatchRate, rate)? })
}

pub fn correct(text: &str) -> Result<Goal, String> {
    floor(Metric::Correct, text)
}

/// 0.997 is refused rather than taken for under one per cent.
fn floor(metric: Metric, text: &str) -> Result<Goal, String> {
    let goal = percent(metric, text)?;
    if goal.limit <= 0.01 { Err(english(&msg!("tune-cli-target-in-percent"))) } else { Ok(goal) }
}

pub fn duration(text: &str) -> Result<Millis, String> {
    let millis = parse_duration(text.trim()).filter(|millis| *millis <= LONGEST);
    millis.ok_or_else(|| english(&msg!("tune-cli-not-duration")))
}

pub fn stale(text: &str) -> Result<Goal, String> {
    percent(Metric::StaleRate, text)
}

pub fn state(text: &str) -> Result<Goal, String> {
    goal(Metric::PeakStateBytes, text).map_err(|cause| english(&cause))
}

pub fn queries(text: &str) -> Result<Goal, String> {
    goal(Metric::QueriesPerSecond, text).map_err(|cause| english(&cause))
}

fn percent(metric: Metric, text: &str) -> Result<Goal, String> {
    goal(metric, &format!("{}%", text.trim().trim_end_matches('%'))).map_err(|_| english(&msg!("tune-cli-not-percent")))
}

fn goal(metric: Metric, text: &str) -> Result<Goal, Message> {
    let number = |text: &str| text.trim().parse::<f64>().ok().filter(|it| it.is_finite() && *it >= 0.0);
    let limit = match metric.show(0.0) {
        Arg::Bytes(_) => {
            let bytes = parse_size::Config::new().with_binary().parse_size(text);
            bytes.map(|bytes| bytes as f64).map_err(|_| msg!("tune-cli-not-bytes"))
        }
        Arg::Duration(_) => parse_duration(text).map(|it| it as f64).ok_or_else(|| msg!("tune-cli-not-duration")),
        Arg::Number(_) => number(text).ok_or_else(|| msg!("tune-cli-not-number")),
        _ => {
            let share = text.strip_suffix('%').map_or_else(|| number(text), |it| Some(number(it)? / 100.0));
            share.filter(|share| *share <= 1.0).ok_or_else(|| msg!("tune-cli-not-share"))
        }
    };
    Ok(Goal::new(metric, limit?))
}
