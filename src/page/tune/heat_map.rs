//! One figure over the grid of two settings.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::curves::label;
use crate::charts::plot;
use crate::charts::plot::INK;
use crate::scale::Scale;
use crate::text::{figure, t};
use joinlab_protocol::tune::tables;
use joinlab_views::tuning::{Metric, Point, Sweep};

/// The light theme's `--text`. The style sheet swaps it in the dark theme.
const TEXT: RGBColor = RGBColor(0x17, 0x20, 0x33);

/// The map, and where its columns and rows begin. The more there is of the figure, the deeper the colour.
pub fn picture(sweep: &Sweep, metric: Metric, (width, height): (u32, u32)) -> (String, [Scale; 2]) {
    let (columns, rows) = (&sweep.axes[0], &sweep.axes[1]);
    let across = Scale { values: [0.0, columns.values.len() as f64], pixels: [54.0, f64::from(width)] };
    let up = Scale { values: [0.0, rows.values.len() as f64], pixels: [f64::from(height) - 20.0, 0.0] };
    let at = |column: f64, row: f64| (across.pixel(column) as i32, up.pixel(row) as i32);
    let depth = |point: &Point| {
        let value = point.best()[metric]?;
        Some(if matches!(metric, Metric::MatchRate | Metric::Correct) {
            -(1.0001 - value).log10()
        } else {
            value.sqrt()
        })
    };
    let depths = || sweep.points.iter().filter_map(depth);
    let (least, most) = (depths().fold(f64::MAX, f64::min), depths().fold(f64::MIN, f64::max));
    plot::svg((width, height), |area| {
        for (column, value) in (0..).map(f64::from).zip(&columns.values) {
            let (x, y) = at(column + 0.5, 0.0);
            area.draw(&label(figure(columns.dial.show(Some(*value))), (x, y + 11), INK, HPos::Center))?;
        }
        for (row, value) in (0..).map(f64::from).zip(&rows.values) {
            let (x, y) = at(0.0, row + 0.5);
            area.draw(&label(figure(rows.dial.show(Some(*value))), (x - 5, y), INK, HPos::Right))?;
        }
        for (place, point) in sweep.points.iter().enumerate() {
            let [column, row] = [place % columns.values.len(), place / columns.values.len()].map(|it| it as f64);
            let shade = depth(point).map_or(0.0, |depth| 0.06 + 0.46 * (depth - least) / (most - least).max(1e-12));
            let ((left, top), (right, bottom)) = (at(column, row + 1.0), at(column + 1.0, row));
            let colour = plot::colour(if point.measured().is_some() { 0 } else { 5 }).mix(shade);
            area.draw(&Rectangle::new([(left + 1, top + 1), (right - 1, bottom - 1)], colour.filled()))?;
            let value = tables::cell(metric, point.best()[metric]);
            let is_estimate = point.measured().is_none() && depth(point).is_some();
            let text = if is_estimate { t!("tune-about", value = value) } else { figure(value) };
            area.draw(&label(text, at(column + 0.5, row + 0.5), TEXT, HPos::Center))?;
        }
        Ok([across, up])
    })
}
