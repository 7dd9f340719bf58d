//! The timeline: a lane for each table, with its rows at their event times.

use std::fmt::Write;

use yew::prelude::*;

use super::marks::{self, FEW, Point, key, path, text};
use super::{Props, watermark_text};
use crate::parts::{Icon, icon_button};
use crate::scale::Scale;
use crate::state::{Action, on};
use crate::text::{say, t};
use joinlab_protocol::{Change, Lane, Mark, OUTCOMES, TieKind, Timeline, Watermark};
use joinlab_views::Outcome;

/// The room above the lanes and below them. `.lane-labels` has the same.
const MARGIN: f64 = 22.0;

pub fn across(timeline: &Timeline, (width, _): Point) -> Scale {
    Scale { values: timeline.range, pixels: [0.0, (width - 30.0).max(1.0)] }
}

fn lane_height(timeline: &Timeline, height: f64) -> f64 {
    (height - 2.0 * MARGIN) / timeline.lanes.len().max(1) as f64
}

pub fn lane_at(timeline: &Timeline, height: f64, y: f64) -> Option<&Lane> {
    timeline.lanes.get(((y - MARGIN) / lane_height(timeline, height)) as usize)
}

pub fn labels(stage: &Props) -> Html {
    let frame = &stage.frame;
    let label = |lane: &Lane| {
        let (table, at) = (lane.table, if frame.at_end { frame.span[0].midpoint(frame.span[1]) } else { frame.now });
        let add = on(move |_| Action::Change(Change::AddRow { table, at }));
        html! {
            <div>
                <div class="row">
                    <strong title={lane.name.clone()}>{&lane.name}</strong>
                    if stage.job.editable { {icon_button(Icon::Plus, t!("page-add-row", table = &lane.name), add)} }
                </div>
                <span>{t!("page-row-count", count = lane.rows)}</span>
                if lane.watermark != Watermark::Unset { <span>{watermark_text(lane.watermark, frame.span)}</span> }
            </div>
        }
    };
    html! { <div class="lane-labels">{for frame.timeline.lanes.iter().map(label)}</div> }
}

pub fn view(stage: &Props, size: Point) -> Html {
    let (frame, timeline) = (&stage.frame, &stage.frame.timeline);
    let (scale, height, bottom) = (across(timeline, size), lane_height(timeline, size.1), size.1 - MARGIN);
    let points: Vec<_> =
        timeline.marks.iter().map(|mark| (scale.pixel(mark.at()), level(timeline, mark, height))).collect();
    let lanes = timeline.lanes.iter().enumerate();
    let curve = |(x, y): Point, (u, v): Point| format!("M{x} {y}C{x} {0} {u} {0} {u} {v}", y.midpoint(v));
    let in_sight = |time: f64| Some(scale.pixel(time)).filter(|x| (0.0..=scale.pixels[1]).contains(x));
    let watermark = if let Watermark::At(time) = timeline.watermark { in_sight(time) } else { None };
    html! {
        <>
            <g aria-hidden="true">
                <pattern id="hatch" width="4" height="4" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
                    {path("lost", "M0 0h4v4h-4Z".into())}{path("stripe", "M0 0h1v4h-1Z".into())}
                </pattern>
                {for lanes.clone().map(|(place, it)| backdrop(it, scale, MARGIN + place as f64 * height, height, size.0))}
                {marks::time_axis(scale, [MARGIN, bottom])}
                {for lanes.map(|(place, it)| lane(it, scale, MARGIN + place as f64 * height, height))}
                if let Some(x) = watermark {
                    {path("watermark joint", format!("M{x} 6V{bottom}"))}
                    {text("end watermark-label", (x - 5.0, 15.0), t!("page-join-watermark"))}
                }
                if let Some(x) = in_sight(frame.now).filter(|_| !frame.at_end) {
                    {path("now", format!("M{x} 6V{bottom}"))}{text("now-label", (x + 4.0, 15.0), t!("page-now"))}
                }
            </g>
            // An inner picture clips what lies to the left, under the labels.
            <svg role="none">
                <g aria-hidden="true">
                    {timeline.band.map(|times| band(times.map(|time| scale.pixel(time)), scale, bottom))}
                    {for timeline.marks.iter().zip(&points).map(|(mark, point)| lifeline(stage, mark, *point, scale))}
                    {marks::ties(stage, &points, curve)}
                </g>
                <g>{marks::marks(stage, &points, |mark| marks::short(&mark.key))}</g>
            </svg>
        </>
    }
}

/// Rows take turns on a few levels of their lane, so that neighbours and their lifelines stay apart.
fn level(timeline: &Timeline, mark: &Mark, height: f64) -> f64 {
    let pitch = if timeline.marks.len() <= FEW { 24.0 } else { 11.0 };
    let levels = ((height - 16.0) / pitch).clamp(1.0, 6.0).floor();
    let level = f64::from(mark.rank) % levels - (levels - 1.0) / 2.0;
    (MARGIN + (mark.lane as f64 + 0.5) * height + level * pitch + if mark.lane == 0 { 6.0 } else { -6.0 }).round()
}

/// The lane's top edge, and a shade over the times that its watermark has passed.
fn backdrop(lane: &Lane, scale: Scale, top: f64, height: f64, width: f64) -> Html {
    let passed = match lane.watermark {
        Watermark::Unset => 0.0,
        Watermark::At(time) => scale.pixel(time).clamp(0.0, width),
        Watermark::End => width,
    };
    html! {
        <>
            {path("passed", format!("M0 {top}H{passed}v{height}H0Z"))}
            {path("edge", format!("M0 {top}H{width}M0 {}H{width}", top + height))}
        </>
    }
}

fn lane(lane: &Lane, scale: Scale, top: f64, height: f64) -> Html {
    let [left, right] = scale.pixels;
    let x = if let Watermark::At(time) = lane.watermark { scale.pixel(time) } else { -1.0 };
    let (class, beside) =
        if x > right / 2.0 { ("end caption", x.min(right) - 5.0) } else { ("caption", x.max(left) + 5.0) };
    html! {
        <>
            {density(lane, right, top + height, height - 18.0)}
            if (left..=right).contains(&x) { {path("watermark", format!("M{x} {top}v{height}"))} }
            if let Some(remark) = &lane.remark { {text(class, (beside, top + 13.0), say(remark))} }
        </>
    }
}

/// One path for each outcome, however many rows there are.
fn density(lane: &Lane, width: f64, floor: f64, height: f64) -> Html {
    let (pitch, per_row) = (width / lane.density.len().max(1) as f64, height / f64::from(lane.peak.max(1)));
    let mut paths = OUTCOMES.map(|_| String::new());
    for (slice, counts) in lane.density.iter().enumerate() {
        let (x, bar, mut y) = (slice as f64 * pitch, pitch * 0.84, floor);
        for (data, count) in paths.iter_mut().zip(counts).filter(|(_, count)| **count > 0) {
            let rise = (f64::from(*count) * per_row).max(1.0);
            y -= rise;
            write!(data, "M{x:.1} {y:.1}h{bar:.1}v{rise:.1}h-{bar:.1}Z").ok();
        }
    }
    let filled = OUTCOMES.into_iter().zip(paths).filter(|(_, data)| !data.is_empty());
    filled.map(|(outcome, data)| path(classes!("density", name(outcome).0), data)).collect()
}

fn name(outcome: Outcome) -> (&'static str, String) {
    match outcome {
        Outcome::Joined => ("joined", t!("page-outcome-joined")),
        Outcome::Waiting => ("waiting", t!("page-outcome-waiting")),
        Outcome::Lost => ("lost", t!("page-outcome-lost")),
        Outcome::Unjoined => ("unjoined", t!("page-outcome-unjoined")),
    }
}

fn band([from, to]: [f64; 2], scale: Scale, bottom: f64) -> Html {
    let middle = from.max(0.0).midpoint(to.min(scale.pixels[1]));
    html! {
        <>
            {path("band", format!("M{from} {MARGIN}H{}V{bottom}H{from}Z", to.max(from + 1.0)))}
            if to - from > 120.0 { {text("middle band-label", (middle, bottom - 5.0), t!("page-band"))} }
        </>
    }
}

/// A row's life after its event time: dotted until it arrives, and solid while the join holds it.
fn lifeline(stage: &Props, mark: &Mark, (x, y): Point, scale: Scale) -> Html {
    let is_shown = stage.frame.timeline.marks.len() <= FEW || Some(mark.id) == stage.view_state.inspector.selected;
    let arrival = scale.pixel(mark.arrival);
    let held = mark.held.map(|(until, removed)| {
        path("held", format!("M{arrival} {y}H{}{}", scale.pixel(until), if removed { "m0-4v8" } else { "" }))
    });
    html! { if is_shown && mark.fate.is_some() && !mark.dimmed { {path("delay", format!("M{x} {y}H{arrival}"))}{held} } }
}

pub fn legend(timeline: &Timeline) -> Html {
    let line =
        |is_drawn: bool, class: &'static str, data: &str, words| is_drawn.then(|| key(path(class, data.into()), words));
    let has_tie = |kind| timeline.ties.iter().any(|tie| tie.kind == kind);
    let is_few = timeline.marks.len() <= FEW;
    let is_delayed =
        |mark: &Mark| mark.fate.is_some() && mark.arrival - mark.at() > (timeline.range[1] - timeline.range[0]) / 60.0;
    let lines = [
        line(has_tie(TieKind::Missed), "tie missed", "M0 7H20", t!("page-key-missed")),
        line(has_tie(TieKind::Retracted), "tie retracted", "M0 7H20", t!("page-key-retracted")),
        line(is_few && timeline.marks.iter().any(is_delayed), "delay", "M0 7H20", t!("page-key-delay")),
        line(is_few && timeline.marks.iter().any(|it| it.held.is_some()), "held", "M0 7H18m0-4v8", t!("page-key-held")),
        line(
            timeline.lanes.iter().any(|it| matches!(it.watermark, Watermark::At(_))),
            "watermark",
            "M10 0V14",
            t!("page-key-watermark"),
        ),
    ];
    let is_stacked =
        |place: usize| timeline.lanes.iter().flat_map(|lane| &lane.density).any(|counts| counts[place] > 0);
    let bars = OUTCOMES.into_iter().enumerate().filter(|(place, _)| is_stacked(*place)).map(|(_, outcome)| {
        let (class, words) = name(outcome);
        key(path(classes!("density", class), "M6 1h12v12H6Z".into()), words)
    });
    bars.chain(lines.into_iter().flatten()).collect()
}
