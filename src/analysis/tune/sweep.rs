//! A setting's values, or the grid of two settings', each estimated at once and then run in full.

use std::collections::BTreeMap;

use super::study::{Job, Rows};
use super::survey::Survey;
use super::{Study, caches, ladder};
use joinlab_core::{HOUR, MINUTE, Message, Millis, SECOND, Side, msg};
use joinlab_planner::edit::settings::{Kind, Owner, Setting};
use joinlab_views::tuning::{Axis, Figures, Metric, Point, Sweep};

/// The most values on the axis of a curve, and on each axis of a grid. The present value is one more.
const VALUES: [usize; 2] = [11, 5];

pub struct Sweeper {
    /// By point.
    jobs: Vec<Job>,
}

impl Sweeper {
    pub fn new(
        study: &Study,
        survey: &Survey,
        ids: &[String],
        given: Option<Vec<i64>>,
    ) -> Result<(Self, Sweep), Message> {
        let count = match ids {
            [_] => VALUES[0],
            [first, second] if first != second => VALUES[1],
            _ => return Err(msg!("tune-one-or-two-settings")),
        };
        let settings = study.settings();
        let find = |id: &String| settings.iter().find(|setting| setting.id == *id).ok_or_else(|| study.unknown(id));
        let settings = ids.iter().map(find).collect::<Result<Vec<_>, _>>()?;
        let axis = |setting: &&Setting| Axis {
            dial: study.dial(setting),
            values: given.clone().unwrap_or_else(|| values(study, survey, setting, count)),
        };
        let axes: Vec<_> = settings.iter().map(axis).collect();
        // A bound or a window changes what the job means, and hardly how correct it is.
        let audits =
            settings.iter().any(|it| !matches!(it.kind, Kind::LowerBound | Kind::UpperBound | Kind::WindowSize));
        let (mut jobs, mut points) = (Vec::new(), Vec::new());
        for values in grid(&axes) {
            let (sql, plan) = study.with(&ids.iter().cloned().zip(values.clone()).collect::<Vec<_>>())?;
            jobs.push(Job { sql, rows: Rows::Seed(study.seed()), audits });
            points.push(Point { values, estimate: survey.estimate(&plan), exact: None });
        }
        let is_measured =
            |metric: &Metric| if *metric == Metric::Correct { audits } else { survey.now[*metric].is_some() };
        let metrics = Metric::ALL.into_iter().filter(is_measured);
        let metrics = metrics.filter(|metric| axes.iter().any(|it| it.dial.of_cache == metric.is_of_cache())).collect();
        Ok((Self { jobs }, Sweep { axes, points, metrics }))
    }

    /// Gives the points the results that are in. Returns the next run that is needed.
    pub fn fill(&self, sweep: &mut Sweep, results: &BTreeMap<Job, Result<Figures, Message>>) -> Option<Job> {
        let mut next = None;
        for (point, job) in sweep.points.iter_mut().zip(&self.jobs).filter(|(point, _)| point.exact.is_none()) {
            point.exact = results.get(job).cloned();
            next = next.or(point.exact.is_none().then_some(job));
        }
        next.cloned()
    }
}

fn grid(axes: &[Axis]) -> Vec<Vec<i64>> {
    axes.iter().fold(vec![Vec::new()], |points, axis| {
        axis.values.iter().flat_map(|value| points.iter().map(move |point| [&point[..], &[*value]].concat())).collect()
    })
}

/// Round values over the range in which the setting makes a difference, and its present one.
fn values(study: &Study, survey: &Survey, setting: &Setting, count: usize) -> Vec<i64> {
    let durations = |low, high| ladder::spanning(ladder::coarse(), low, high);
    let waits = |sides: &[Side]| range_of_waits(survey, setting.owner, sides);
    let rungs = match setting.kind {
        Kind::UpperBound | Kind::InputTtl(Side::Left) => waits(&[Side::Left]),
        Kind::InputTtl(Side::Right) => waits(&[Side::Right]),
        Kind::StateTtl => waits(&Side::BOTH),
        Kind::LowerBound => waits(&[Side::Right]).into_iter().rev().map(|rung| -rung).chain([0]).collect(),
        Kind::WindowSize => {
            let shortest = waits(&Side::BOTH)[0];
            durations(shortest, (survey.span / 4).min(200 * shortest).max(4 * shortest))
        }
        Kind::WatermarkDelay | Kind::IdleTimeout | Kind::AllowedLateness => {
            [0].into_iter().chain(durations(SECOND, lateness(survey).max(MINUTE))).collect()
        }
        Kind::CacheTtl => durations(SECOND, survey.span.clamp(MINUTE, 6 * HOUR)),
        Kind::CacheRows => {
            let keys = caches::most_keys(study, survey, setting).max(100);
            [0].into_iter().chain(ladder::spanning(ladder::rows(&[10, 20, 50]), (keys / 500).max(10), keys)).collect()
        }
    };
    ladder::including(ladder::thinned(rungs, count).into_iter(), setting.value)
}

/// From the wait that half the rows exceed to the longest.
fn range_of_waits(survey: &Survey, owner: Owner, sides: &[Side]) -> Vec<Millis> {
    let joins = survey.joins.iter().filter(|join| owner == Owner::Job || owner == Owner::Node(join.node));
    let cases = joins.flat_map(|join| &join.cases);
    let mut lengths: Vec<_> =
        cases.flat_map(|case| sides.iter().filter_map(|it| Some(case.waits[*it]?.length))).collect();
    lengths.sort_unstable();
    let (median, longest) = lengths.last().map_or((0, 0), |longest| (lengths[lengths.len() / 2], *longest));
    let high = longest.max(MINUTE);
    ladder::spanning(ladder::coarse(), median.min(high / 10).max(SECOND), high)
}

/// How far behind the watermark the second row of any pair was.
pub fn lateness(survey: &Survey) -> Millis {
    let waits = survey.joins.iter().flat_map(|join| &join.cases).flat_map(|case| case.waits).flatten();
    let behind = waits.map(|wait| wait.watermark.saturating_sub(wait.from));
    behind.filter(|behind| *behind < i64::MAX / 4).max().unwrap_or(0)
}
