//! Event time against arrival time. A row under the watermark's curve came behind the watermark.

use yew::prelude::*;

use super::Props;
use super::marks::{self, Point, key, path, text};
use crate::scale::{Scale, clock};
use crate::text::t;
use joinlab_protocol::{Mark, Timeline};
use joinlab_views::Unit;

const LEFT: f64 = 88.0;

pub fn across(timeline: &Timeline, (width, _): Point) -> Scale {
    Scale { values: timeline.range, pixels: [LEFT, (width - 30.0).max(LEFT + 1.0)] }
}

pub fn up(timeline: &Timeline, (_, height): Point) -> Scale {
    Scale { values: timeline.range, pixels: [(height - 36.0).max(25.0), 24.0] }
}

pub fn view(stage: &Props, size: Point) -> Html {
    let (frame, timeline) = (&stage.frame, &stage.frame.timeline);
    let (across, up) = (across(timeline, size), up(timeline, size));
    let ([left, right], [bottom, top]) = (across.pixels, up.pixels);
    let points: Vec<_> = timeline.marks.iter().map(|mark| (across.pixel(mark.arrival), up.pixel(mark.at()))).collect();
    let tick = |time: f64| {
        let y = up.pixel(time);
        html! { <>{path("grid", format!("M{left} {y}H{right}"))}{text("end", (left - 8.0, y + 4.0), clock(time, up.values))}</> }
    };
    let caption =
        |mark: &Mark| t!("page-row-name", table = &timeline.lanes[mark.lane].name, key = marks::short(&mark.key));
    let band = timeline.band.map(|times| times.map(|time| up.pixel(time)));
    let [x, y, width, height] = [left, top - 10.0, right - left, bottom - top + 10.0].map(|it| it.to_string());
    let view_box = format!("{x} {y} {width} {height}");
    html! {
        <>
            <g aria-hidden="true">
                {marks::time_axis(across, [top, bottom])}
                {for up.ticks(Unit::Duration, 30.0).into_iter().map(tick)}
                {path("edge", format!("M{left} {top}V{bottom}H{right}"))}
                {text("end axis-title", (left - 8.0, 14.0), t!("page-event-time"))}
                {text("middle axis-title", (left.midpoint(right), bottom + 31.0), t!("page-arrival-time"))}
            </g>
            <svg role="none" {x} {y} {width} {height} viewBox={view_box}>
                <g aria-hidden="true">
                    {curve(&timeline.curve, across, up)}
                    {path("delay", format!("M{left} {bottom}L{right} {top}"))}
                    {band.map(|[from, to]| path("band", format!("M{left} {from}H{right}V{to}H{left}Z")))}
                    if !frame.at_end { {path("now", format!("M{} {top}V{bottom}", across.pixel(frame.now)))} }
                    {marks::ties(stage, &points, |(x, y), (u, v)| format!("M{x} {y}L{u} {v}"))}
                </g>
                <g>{marks::marks(stage, &points, caption)}</g>
            </svg>
        </>
    }
}

/// The watermark as steps, and a shade under them.
fn curve(curve: &[[f64; 2]], across: Scale, up: Scale) -> Html {
    let Some([start, _]) = curve.first() else { return Html::default() };
    let steps: String = curve.iter().map(|[at, time]| format!("H{}V{}", across.pixel(*at), up.pixel(*time))).collect();
    let (bottom, start) = (up.pixels[0], across.pixel(*start));
    html! {
        <>
            {path("passed", format!("M{start} {bottom}{steps}V{bottom}Z"))}
            {path("watermark joint", format!("M{start} {bottom}{steps}"))}
        </>
    }
}

pub fn legend(timeline: &Timeline) -> Html {
    html! {
        <>
            {key(path("delay", "M0 12 20 2".into()), t!("page-key-prompt"))}
            if !timeline.curve.is_empty() { {key(path("watermark joint", "M0 11H10V3H20".into()), t!("page-key-curve"))} }
        </>
    }
}
