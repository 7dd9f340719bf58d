//! Draws a chart as SVG, with plotters.

use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint};
use plotters::prelude::*;

use crate::scale::{Scale, clock};
use crate::text::{figure, say};
use joinlab_core::SECOND;
use joinlab_protocol::{Chart, quantity};
use joinlab_views::Unit;

/// The light theme's `--series-N`, each with its own dashes. The style sheet swaps the colours in the dark theme.
const PENS: [(RGBColor, &str); 6] = [
    (RGBColor(0x4f, 0x46, 0xe5), "none"),
    (RGBColor(0x0e, 0x74, 0x90), "6 3"),
    (RGBColor(0xb4, 0x53, 0x09), "2 2"),
    (RGBColor(0xbe, 0x18, 0x5d), "8 2 2 2"),
    (RGBColor(0x4d, 0x7c, 0x0f), "12 3"),
    (RGBColor(0x56, 0x62, 0x77), "2 5"),
];
pub const INK: RGBColor = RGBColor(0x56, 0x62, 0x78);
pub const GRID: RGBColor = RGBColor(0xe0, 0xe5, 0xed);
/// The height of a line of text in a saved chart.
const LINE: i32 = 18;

type Area<'a> = DrawingArea<SVGBackend<'a>, plotters::coord::Shift>;
type Drawn<T> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

/// An axis whose labels fall on round times and sizes.
struct Axis(Scale, Vec<f64>);

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        Scale { pixels: [from.into(), to.into()], ..self.0 }.pixel(*value).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() { Vec::new() } else { self.1.clone() }
    }

    fn range(&self) -> Range<f64> {
        self.0.values[0]..self.0.values[1]
    }
}

/// The chart alone, and where its times lie.
pub fn on_page(chart: &Chart, size: (u32, u32)) -> (String, Scale) {
    svg(size, |area| plot(area, chart, 10))
}

/// With its title and legend, on white.
pub fn to_save(chart: &Chart) -> String {
    let heading = LINE * (chart.lines.len() as i32 + 2);
    let draw = |area: &Area| {
        area.fill(&WHITE)?;
        area.draw(&Text::new(say(&chart.title), (16, 12), ("sans-serif", 20).into_font().color(&BLACK)))?;
        for (place, (name, _)) in chart.lines.iter().enumerate() {
            let y = LINE * (place as i32 + 2);
            area.draw(&PathElement::new([(16, y + 6), (44, y + 6)], pen(place)))?;
            area.draw(&Text::new(say(name), (52, y), ("sans-serif", 15).into_font().color(&INK)))?;
        }
        plot(&area.margin(heading + 8, 8, 8, 16), chart, 12)
    };
    svg((800, 360 + heading as u32), draw).0
}

/// The dashes of a chart's line.
pub fn dashes(place: usize) -> &'static str {
    PENS[place % PENS.len()].1
}

pub fn colour(place: usize) -> RGBColor {
    PENS[place % PENS.len()].0
}

fn pen(place: usize) -> ShapeStyle {
    colour(place).stroke_width(2)
}

/// What `draw` paints, as markup, with what it returns.
pub fn svg<T>(size: (u32, u32), draw: impl Fn(&Area) -> Drawn<T>) -> (String, T) {
    let mut svg = String::new();
    let scale = draw(&SVGBackend::with_string(&mut svg, size).into_drawing_area());
    // Plotters would draw each dash as an element of its own.
    for (RGBColor(red, green, blue), dashes) in PENS {
        let stroke = format!("stroke=\"#{red:02X}{green:02X}{blue:02X}\"");
        svg = svg.replace(&stroke, &format!("{stroke} stroke-dasharray=\"{dashes}\" stroke-linejoin=\"round\""));
    }
    (svg, scale.expect("drawing into a string cannot fail"))
}

fn plot(area: &Area, chart: &Chart, font: u32) -> Drawn<Scale> {
    let ((width, height), start) = (area.dim_in_pixel(), chart.times.first().copied().unwrap_or_default());
    let times = [start, chart.times.last().map_or(start, |end| *end).max(start + 1.0)];
    let values = chart.lines.iter().flat_map(|(_, values)| values.iter().flatten());
    let (least, most) = values.fold((0.0, 0.0), |(least, most): (f64, f64), it| (least.min(*it), most.max(*it)));
    let most = if most > least {
        most
    } else if chart.unit == Unit::Duration {
        SECOND as f64
    } else {
        1.0
    };
    let mut up = Scale { values: [least, most], pixels: [0.0, f64::from(height.max(60) - 3 * font)] };
    let step = up.step(chart.unit, 2.4 * f64::from(font));
    up.values = [(least / step).floor() * step, (most / step).ceil() * step];
    let levels: Vec<_> = (0..=((up.values[1] - up.values[0]) / step).round() as u32)
        .map(|it| up.values[0] + f64::from(it) * step)
        .collect();
    let label = |value: &f64| figure(quantity(chart.unit, *value));
    let left =
        levels.iter().map(|level| crate::text::width(&label(level)) * font * 6 / 10).max().unwrap_or(0).max(14) + 12;
    let across = Scale { values: times, pixels: [left.into(), f64::from(width.max(left + 23) - 22)] };
    let mut plot = ChartBuilder::on(area)
        .margin_top(font * 2 / 3)
        .margin_right(22)
        .x_label_area_size(font * 2)
        .y_label_area_size(left)
        .build_cartesian_2d(Axis(across, across.ticks(Unit::Duration, 6.0 * f64::from(font))), Axis(up, levels))?;
    plot.configure_mesh()
        .disable_x_mesh()
        .bold_line_style(GRID)
        .axis_style(GRID)
        .set_all_tick_mark_size(3)
        // Plotters sets text at four fifths of the size that it is given.
        .label_style(("sans-serif", f64::from(font) * 1.24).into_font().color(&INK))
        .x_label_formatter(&|time| clock(*time, times))
        .y_label_formatter(&label)
        .draw()?;
    for (place, (_, values)) in chart.lines.iter().enumerate() {
        let points: Vec<_> =
            chart.times.iter().zip(values).filter_map(|(time, value)| Some((*time, (*value)?))).collect();
        let lone =
            points.first().filter(|_| points.len() == 1).map(|point| Circle::new(*point, 2, pen(place).filled()));
        plot.draw_series([PathElement::new(points, pen(place))])?;
        plot.draw_series(lone)?;
    }
    Ok(across)
}
