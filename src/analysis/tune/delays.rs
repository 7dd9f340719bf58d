//! The distribution of delays at each join, with the settings that cut it off.

use super::survey::{Case, Survey, Surveyed, join_at};
use super::{Study, bounds, ladder};
use joinlab_core::{Millis, Side, msg};
use joinlab_planner::edit::settings::Kind;
use joinlab_planner::plan::Strategy;
use joinlab_views::tuning::{Delays, Handle};

pub fn list(study: &Study, survey: &Survey) -> Vec<Delays> {
    survey.joins.iter().filter_map(|join| distribution(study, join)).collect()
}

/// The wait that decides a row's fate, as the right input's time less the left's.
fn deciding(case: &Case) -> Option<(Side, Millis)> {
    let waits = Side::BOTH.into_iter().filter_map(|side| Some((side, case.waits[side]?.length)));
    if case.needs_all { waits.max_by_key(|(_, length)| *length) } else { waits.min_by_key(|(_, length)| *length) }
}

fn distribution(study: &Study, surveyed: &Surveyed) -> Option<Delays> {
    let join = join_at(&study.plan, surveyed.node);
    let signed = |(side, length): (Side, Millis)| if side == Side::Left { length } else { -length };
    let mut gaps: Vec<_> = surveyed.cases.iter().filter_map(deciding).map(signed).collect();
    gaps.sort_unstable();
    let handle = |side| {
        let setting = bounds::limit_of(study, surveyed.node, side)?;
        let is_ttl = !matches!(setting.kind, Kind::LowerBound | Kind::UpperBound);
        let sign = if is_ttl && side == Side::Right { -1 } else { 1 };
        Some(Handle { dial: study.dial(&setting), is_upper: side == Side::Left, sign, least: is_ttl.then_some(1) })
    };
    let handles: Vec<_> = [Side::Right, Side::Left].into_iter().filter_map(handle).collect();
    let places = handles.iter().filter_map(|handle| Some(handle.dial.value? * handle.sign));
    let ends = places.chain([*gaps.first()?, *gaps.last()?]);
    let (low, high) = (ends.clone().min()?, ends.max()?);
    // One bar holds all the shortest delays, or they would take up most of a logarithmic axis.
    let shortest = (gaps[gaps.len() / 10].abs().min(gaps[gaps.len() / 2].abs())).max(high.max(-low) / 5000).max(100);
    let rungs = |reach: Millis| ladder::spanning(ladder::coarse(), shortest, (reach + 1).max(2 * shortest));
    let edges: Vec<_> = rungs(-low).into_iter().rev().map(|rung| -rung).chain([0]).chain(rungs(high)).collect();
    // Bounds include their own value, so a bar holds the edge that is further from zero.
    let below = |edge: i64| gaps.partition_point(|gap| *gap < edge || (*gap == edge && edge > 0)) as u64;
    let counts = edges.windows(2).map(|bar| below(bar[1]) - below(bar[0])).collect();
    let [left, right] = &join.written.names;
    let title = match join.strategy {
        Strategy::Regular(_) => msg!("tune-delays-by-arrival", left = left, right = right),
        _ => msg!("tune-delays-by-time", left = left, right = right),
    };
    Some(Delays { title, edges, counts, handles })
}
