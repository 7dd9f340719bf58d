//! Findings as rows of figures. The first row of each table is its header.

use joinlab_core::{Arg, Message, msg};
use joinlab_views::tuning::{Figures, Metric, Point, Recommendation, Sweep};

pub type Table = Vec<Vec<Arg>>;

/// A figure, or a dash if the run has none.
pub fn cell(metric: Metric, value: Option<f64>) -> Arg {
    value.map_or_else(|| msg!("tune-none").into(), |value| metric.show(value))
}

pub fn changes(recommendation: &Recommendation) -> Table {
    let header = [msg!("tune-setting"), msg!("tune-now"), msg!("tune-recommended")].map(Arg::from).into();
    let rows = recommendation.changes.iter().map(|change| {
        let dial = &change.dial;
        vec![dial.label.clone().into(), dial.show(dial.value), dial.show(change.to)]
    });
    [header].into_iter().chain(rows).collect()
}

/// The figures that the job has before or after the change.
pub fn metrics(recommendation: &Recommendation) -> impl Iterator<Item = Metric> {
    Metric::ALL.into_iter().filter(|it| recommendation.before[*it].or(recommendation.after[*it]).is_some())
}

/// What the other seeds gave.
pub fn spread(recommendation: &Recommendation, metric: Metric) -> Option<Arg> {
    let [low, high] = recommendation.spread(metric)?.map(|end| metric.show(end));
    Some(if low == high { low } else { msg!("tune-range", low = low, high = high).into() })
}

/// A row for each of [`metrics`].
pub fn figures(recommendation: &Recommendation) -> Table {
    let seeds = recommendation.confirmations.len();
    let other_seeds = (seeds > 0).then(|| msg!("tune-other-seeds", count = seeds));
    let header = [msg!("tune-figure"), msg!("tune-now"), msg!("tune-recommended")].into_iter().chain(other_seeds);
    let header = header.chain([msg!("tune-goal")]).map(Arg::from).collect();
    let row = |metric: Metric| {
        let spread = spread(recommendation, metric).unwrap_or_else(|| cell(metric, None));
        let goal = recommendation.goals.iter().find(|goal| goal.metric == metric);
        let [before, after] = [&recommendation.before, &recommendation.after].map(|it| cell(metric, it[metric]));
        let cells = [metric.label().into(), before, after].into_iter().chain((seeds > 0).then_some(spread));
        cells.chain([goal.map_or_else(|| "".into(), |goal| goal.show().into())]).collect()
    };
    [header].into_iter().chain(metrics(recommendation).map(row)).collect()
}

pub fn points(sweep: &Sweep) -> Table {
    let settings = sweep.axes.iter().map(|axis| axis.dial.label.clone());
    let header = settings.chain(sweep.metrics.iter().map(|metric| metric.label())).chain([msg!("tune-source")]);
    let row = |point: &Point| {
        let values = sweep.axes.iter().zip(&point.values).map(|(axis, value)| axis.dial.show(Some(*value)));
        let figures = sweep.metrics.iter().map(|metric| cell(*metric, point.best()[*metric]));
        values.chain(figures).chain([source(point).into()]).collect()
    };
    [header.map(Arg::from).collect()].into_iter().chain(sweep.points.iter().map(row)).collect()
}

/// Where a point's figures come from.
pub fn source(point: &Point) -> Message {
    match &point.exact {
        Some(Ok(_)) => msg!("tune-full-run"),
        Some(Err(cause)) => msg!("tune-run-failed", cause = cause.clone()),
        None => msg!("tune-estimate"),
    }
}

/// The recommended settings on a usual day and under each trouble. A figure that misses its goal says so.
pub fn bad_day(recommendation: &Recommendation) -> Table {
    let telling = [Metric::MatchRate, Metric::PeakStateBytes, Metric::PaddingLatencyP99, Metric::QueriesPerSecond];
    let metrics = telling.into_iter().filter(|metric| recommendation.after[*metric].is_some());
    let header =
        [msg!("bad-day-trouble")].into_iter().chain(metrics.clone().map(Metric::label)).map(Arg::from).collect();
    let row = |name: Message, figures: Result<&Figures, &Message>| {
        let figure = |metric: Metric| {
            let value = cell(metric, figures.ok().and_then(|it| it[metric]));
            let goal = recommendation.goals.iter().find(|goal| goal.metric == metric);
            let misses = goal.zip(figures.ok()).is_some_and(|(goal, figures)| !goal.is_met(figures));
            if misses { msg!("bad-day-misses", value = value).into() } else { value }
        };
        let name = figures.map_or_else(
            |cause| msg!("bad-day-failed", trouble = name.clone(), cause = cause.clone()),
            |_| name.clone(),
        );
        [name.into()].into_iter().chain(metrics.clone().map(figure)).collect()
    };
    let troubles = recommendation.bad_day.iter().map(|(trouble, figures)| row(trouble.label(), figures.as_ref()));
    [header, row(msg!("bad-day-usual"), Ok(&recommendation.after))].into_iter().chain(troubles).collect()
}
