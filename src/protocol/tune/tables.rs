//! Findings as rows of figures. The first row of each table is its header.

use joinlab_core::{Arg, Message, msg};
use joinlab_views::tuning::{Figures, Goal, Metric, Point, Recommendation, Sweep};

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

/// A row of [`figures`].
pub struct Line {
    /// Names the figure. Its limit means nothing unless it `is_goal`.
    figure: Goal,
    is_goal: bool,
}

impl Line {
    pub fn goal(&self) -> Option<Goal> {
        self.is_goal.then_some(self.figure)
    }
}

/// The figures that the job has before or after the change. A join has its own if it has a goal.
pub fn lines(recommendation: &Recommendation) -> Vec<Line> {
    let Recommendation { requirements, before, after, .. } = recommendation;
    let of_joins = requirements.goals.iter().filter(|goal| goal.join.is_some());
    let of_job = Metric::ALL.into_iter().filter(|it| before[*it].or(after[*it]).is_some()).map(|metric| {
        let goal = requirements.goal(metric);
        Line { figure: goal.unwrap_or(Goal::new(metric, 0.0)), is_goal: goal.is_some() }
    });
    of_joins.map(|goal| Line { figure: *goal, is_goal: true }).chain(of_job).collect()
}

/// What the other seeds gave for this goal's figure.
pub fn spread(recommendation: &Recommendation, goal: Goal) -> Option<Arg> {
    let [low, high] = recommendation.spread(|run| goal.value(run))?.map(|end| goal.metric.show(end));
    Some(if low == high { low } else { msg!("tune-range", low = low, high = high).into() })
}

/// A row for each of [`lines`].
pub fn figures(recommendation: &Recommendation) -> Table {
    let seeds = recommendation.confirmations.len();
    let other_seeds = (seeds > 0).then(|| msg!("tune-other-seeds", count = seeds));
    let header = [msg!("tune-figure"), msg!("tune-now"), msg!("tune-recommended")].into_iter().chain(other_seeds);
    let header = header.chain([msg!("tune-goal")]).map(Arg::from).collect();
    let row = |line: Line| {
        let figure = line.figure;
        let spread = spread(recommendation, figure).unwrap_or_else(|| cell(figure.metric, None));
        let runs = [&recommendation.before, &recommendation.after];
        let [before, after] = runs.map(|run| cell(figure.metric, figure.value(run)));
        let cells = [figure.label().into(), before, after].into_iter().chain((seeds > 0).then_some(spread));
        cells.chain([line.goal().map_or_else(|| "".into(), |goal| goal.show().into())]).collect()
    };
    [header].into_iter().chain(lines(recommendation).into_iter().map(row)).collect()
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
    let telling = [
        Metric::MatchRate,
        Metric::Correct,
        Metric::PeakStateBytes,
        Metric::PaddingLatencyP99,
        Metric::QueriesPerSecond,
    ];
    let is_measured =
        |metric: &Metric| recommendation.bad_day.iter().flat_map(|it| &it.1).any(|it| it[*metric].is_some());
    let metrics = telling.into_iter().filter(is_measured);
    let header =
        [msg!("bad-day-trouble")].into_iter().chain(metrics.clone().map(Metric::label)).map(Arg::from).collect();
    let row = |name: Message, figures: Result<&Figures, &Message>| {
        let figure = |metric: Metric| {
            let value = cell(metric, figures.ok().and_then(|it| it[metric]));
            let goal = recommendation.requirements.goal(metric);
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
