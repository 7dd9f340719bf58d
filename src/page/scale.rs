//! Axes: from values to pixels and back, and the round values to label.

use js_sys::Date;

use super::text::figure;
use joinlab_core::{Arg, DAY, HOUR, MINUTE, SECOND};
use joinlab_views::Unit;

#[derive(Clone, Copy, PartialEq)]
pub struct Scale {
    pub values: [f64; 2],
    pub pixels: [f64; 2],
}

impl Scale {
    /// To a tenth of a pixel, which keeps the markup short.
    pub fn pixel(&self, value: f64) -> f64 {
        ((self.pixels[0] + (value - self.values[0]) / self.per_pixel()).clamp(-1e5, 1e5) * 10.0).round() / 10.0
    }

    pub fn value(&self, pixel: f64) -> f64 {
        self.values[0] + (pixel - self.pixels[0]) * self.per_pixel()
    }

    pub fn per_pixel(&self) -> f64 {
        (self.values[1] - self.values[0]) / (self.pixels[1] - self.pixels[0])
    }

    /// The least round step that is at least this many pixels long.
    pub fn step(&self, unit: Unit, pixels: f64) -> f64 {
        let least = (self.per_pixel() * pixels).abs();
        let decimal = |least: f64| {
            let power = 10_f64.powf(least.log10().floor());
            [1.0, 2.0, 5.0].map(|it| it * power).into_iter().find(|step| *step >= least).unwrap_or(10.0 * power)
        };
        match unit {
            Unit::Duration if least > DAY as f64 => decimal(least / DAY as f64) * DAY as f64,
            Unit::Duration if least > SECOND as f64 => {
                let of_sixty = [SECOND, MINUTE].map(|unit| [2, 5, 10, 15, 30, 60].map(|count| count * unit));
                let steps = of_sixty.into_iter().flatten().chain([2, 3, 6, 12].map(|count| count * HOUR));
                steps.map(|step| step as f64).find(|step| *step >= least).unwrap_or(DAY as f64)
            }
            Unit::Duration | Unit::Count => decimal(least.max(1.0)),
            Unit::Bytes => least.max(1.0).log2().ceil().exp2(),
            Unit::Number | Unit::PerSecond | Unit::Share => decimal(least),
        }
    }

    /// Round values, at least this many pixels apart.
    pub fn ticks(&self, unit: Unit, pixels: f64) -> Vec<f64> {
        let (step, [from, to]) = (self.step(unit, pixels), self.values);
        (0..100).map(|count| ((from / step).ceil() + f64::from(count)) * step).take_while(|tick| *tick <= to).collect()
    }
}

/// A time, as finely as suits the range that it is in: with its date, to the second, or to the millisecond.
pub fn clock(time: f64, [from, to]: [f64; 2]) -> String {
    match to - from {
        length if length > DAY as f64 => {
            let date = Date::new(&time.into());
            let (month, day) = (date.get_utc_month() + 1, date.get_utc_date());
            format!("{month:02}-{day:02} {:02}:{:02}", date.get_utc_hours(), date.get_utc_minutes())
        }
        length if length > 15.0 * SECOND as f64 => figure(Arg::Clock(time - time.rem_euclid(SECOND as f64))),
        _ => figure(Arg::Clock(time)),
    }
}
