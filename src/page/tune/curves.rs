//! The curves of a sweep. Estimates are hollow and grey until full runs replace them.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::charts::plot;
use crate::charts::plot::{GRID, INK};
use crate::scale::Scale;
use crate::text::{figure, t};
use joinlab_core::{Arg, Message, msg};
use joinlab_views::Unit;
use joinlab_views::tuning::{Goal, Metric, Sweep};

const ESTIMATE_PEN: usize = 5;
const GOAL_PEN: usize = 4;

/// Each chart's title and lines.
pub fn charts(sweep: &Sweep) -> Vec<(Message, Vec<Metric>)> {
    use Metric::*;
    let alone = |metric: Metric| (metric.label(), vec![metric]);
    let mut charts = vec![
        alone(MatchRate),
        alone(Correct),
        alone(PeakStateBytes),
        (msg!("tune-chart-latency"), vec![LatencyP50, LatencyP99]),
        (msg!("tune-chart-padding"), vec![PaddingLatencyP50, PaddingLatencyP99]),
    ];
    charts.extend([HitRate, QueriesPerSecond, StaleRate, CacheBytes].map(alone));
    charts.retain(|(_, metrics)| sweep.metrics.contains(&metrics[0]));
    charts
}

/// Small text, centred on the height of a point.
pub fn label(text: String, at: (i32, i32), colour: RGBColor, anchor: HPos) -> Text<'static, (i32, i32), String> {
    // Plotters sets text at four fifths of the size that it is given.
    Text::new(text, at, ("sans-serif", 13).into_font().color(&colour).pos(Pos::new(anchor, VPos::Center)))
}

/// The vertical axis: where a value lies on it, and the levels to label.
struct Levels {
    /// For a match rate, the height of 100%.
    perfect: Option<f64>,
    labels: Vec<(f64, String)>,
}

impl Levels {
    fn new(metric: Metric, values: &[f64], pixels: f64) -> Self {
        if matches!(metric, Metric::MatchRate | Metric::Correct) {
            // Match rates differ only in the last per cent, so the axis is logarithmic in the share that is lost.
            let short = values.iter().filter(|value| **value < 1.0).map(|value| -(1.0 - value).log10());
            let nines = (short.fold(1.0, f64::max) - 1e-9).ceil();
            let level = |count: u32| (f64::from(count), figure(metric.show(1.0 - 0.1_f64.powi(count as i32))));
            let perfect = values.contains(&1.0).then(|| (nines + 1.0, figure(metric.show(1.0))));
            return Self { perfect: Some(nines + 1.0), labels: (0..=nines as u32).map(level).chain(perfect).collect() };
        }
        let unit = match metric.show(0.0) {
            Arg::Bytes(_) => Unit::Bytes,
            Arg::Duration(_) => Unit::Duration,
            _ => Unit::Number,
        };
        let most = Some(values.iter().copied().fold(0.0, f64::max)).filter(|most| *most > 0.0);
        let most = most.unwrap_or(if unit == Unit::Duration { 1000.0 } else { 1.0 });
        let step = Scale { values: [0.0, most], pixels: [0.0, pixels] }.step(unit, 26.0);
        let levels = (0..=(most / step).ceil() as u32).map(|count| f64::from(count) * step);
        Self { perfect: None, labels: levels.map(|level| (level, figure(metric.show(level)))).collect() }
    }

    fn height(&self, value: f64) -> f64 {
        self.perfect.map_or(value, |perfect| (-(1.0 - value).log10()).min(perfect))
    }
}

/// The chart, and where its points lie. They are evenly spaced, as their values grow by about equal factors.
pub fn picture(sweep: &Sweep, metrics: &[Metric], goals: &[Goal], (width, height): (u32, u32)) -> (String, Scale) {
    let goal = goals.iter().find(|goal| goal.metric == metrics[0] && goal.join.is_none()).map(|goal| goal.limit);
    let values = sweep.points.iter().flat_map(|point| metrics.iter().filter_map(|metric| point.best()[*metric]));
    let floor = f64::from(height) - 22.0;
    let levels = Levels::new(metrics[0], &values.chain(goal).collect::<Vec<_>>(), floor - 8.0);
    let up = Scale { values: [0.0, levels.labels.last().map_or(1.0, |level| level.0)], pixels: [floor, 8.0] };
    let left =
        levels.labels.iter().map(|(_, text)| f64::from(crate::text::width(text)) * 6.2).fold(0.0, f64::max) + 8.0;
    let (axis, right) = (&sweep.axes[0], f64::from(width) - 20.0);
    let across = Scale { values: [0.0, (axis.values.len() - 1).max(1) as f64], pixels: [left + 8.0, right] };
    let at = |place: usize, value: f64| (across.pixel(place as f64) as i32, up.pixel(levels.height(value)) as i32);
    let rule = |y: i32| [(left as i32, y), (right as i32 + 8, y)];
    plot::svg((width, height), |area| {
        for (level, text) in &levels.labels {
            let y = up.pixel(*level) as i32;
            area.draw(&PathElement::new(rule(y), GRID))?;
            area.draw(&label(text.clone(), (left as i32 - 5, y), INK, HPos::Right))?;
        }
        for (place, value) in axis.values.iter().enumerate().step_by((48.0 * across.per_pixel()).ceil() as usize) {
            area.draw(&label(
                figure(axis.dial.show(Some(*value))),
                (at(place, 0.0).0, floor as i32 + 13),
                INK,
                HPos::Center,
            ))?;
        }
        if let Some(goal) = goal {
            area.draw(&PathElement::new(rule(at(0, goal).1), plot::colour(GOAL_PEN)))?;
            area.draw(&label(t!("tune-goal"), (left as i32 + 4, at(0, goal).1 + 8), INK, HPos::Left))?;
        }
        for (line, metric) in metrics.iter().enumerate() {
            let points = sweep.points.iter().enumerate();
            let points =
                points.filter_map(|(place, it)| Some((at(place, it.best()[*metric]?), it.measured().is_some())));
            let points: Vec<_> = points.collect();
            let pen = |exact| plot::colour(if exact { line } else { ESTIMATE_PEN });
            for pair in points.windows(2) {
                area.draw(&PathElement::new([pair[0].0, pair[1].0], pen(pair[0].1 && pair[1].1).stroke_width(2)))?;
            }
            for (point, exact) in points {
                area.draw(&Circle::new(point, 3, if exact { pen(true).filled() } else { INK.stroke_width(1) }))?;
            }
        }
        Ok(across)
    })
}
