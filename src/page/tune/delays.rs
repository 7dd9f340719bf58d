//! The distribution of delays, with bounds that can be dragged over it.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::curves::label;
use crate::charts::plot;
use crate::charts::plot::{GRID, INK};
use crate::parts::use_size;
use crate::state::{Action, Shared, act};
use crate::text::{figure, say, t};
use joinlab_core::Arg;
use joinlab_protocol::Change;
use joinlab_protocol::tune::Tuning;
use joinlab_views::tuning::{Delays, Handle, Metric};

/// Pixels beside, above and below the bars. The style sheet has the same.
const MARGIN: [f64; 3] = [22.0, 26.0, 32.0];

#[derive(Properties, PartialEq)]
pub struct Props {
    pub tuning: Shared<Tuning>,
    pub place: usize,
}

#[function_component]
pub fn Histogram(Props { tuning, place }: &Props) -> Html {
    let (node, dragged) = (use_node_ref(), use_state_eq(|| None::<(usize, i64)>));
    let (width, height) = use_size(&node);
    let mut delays = tuning.findings.delays[*place].clone();
    let setter = dragged.setter();
    // The worker has caught up with the drag.
    use_effect_with(delays.handles.clone(), move |_| setter.set(None));
    if let Some((handle, value)) = dragged.and_then(|(which, value)| Some((delays.handles.get_mut(which)?, value))) {
        handle.dial.value = Some(value);
    }
    let svg = picture(&delays, (width.max(200.0) as u32, height.max(100.0) as u32));
    let [from, to] = limits(&delays);
    let inside = Arg::Share(share_below(&delays, to) - share_below(&delays, from));
    let handle = |(which, handle): (usize, &Handle)| {
        slider(&delays, handle, dragged.setter().to_callback().reform(move |it| Some((which, it))))
    };
    html! {
        <figure>
            <figcaption class="row">
                <h3>{say(&delays.title)}</h3>
                if !delays.handles.is_empty() { <b data-metric="inside">{t!("tune-inside", share = inside)}</b> }
            </figcaption>
            <div class="plot" ref={node}>
                <div aria-hidden="true">{Html::from_html_unchecked(svg.into())}</div>
                {for delays.handles.iter().enumerate().map(handle)}
            </div>
        </figure>
    }
}

/// A native slider, invisible but for its line, gives the handle its dragging, keys and spoken value.
fn slider(delays: &Delays, handle: &Handle, drag: Callback<i64>) -> Html {
    let (last, dial) = (delays.counts.len(), &handle.dial);
    let at = place_of(delays, handle);
    let allowed =
        delays.edges.iter().map(|edge| edge * handle.sign).filter(|it| handle.least.is_none_or(|least| *it >= least));
    let (edges, sign, least) = (delays.edges.clone(), handle.sign, allowed.min().unwrap_or(0));
    let value_of = move |event: &Event| {
        let place = event.target_unchecked_into::<HtmlInputElement>().value_as_number() as usize;
        (edges[place.min(last)] * sign).max(least)
    };
    let (id, released) = (dial.id.clone(), value_of.clone());
    let onchange = move |event: Event| act(Action::Change(Change::Slide(id.clone(), Some(released(&event) as f64))));
    let (name, value) = (say(&dial.label), figure(dial.show(dial.value)));
    html! {
        <div class={classes!("tune-handle", if handle.is_upper { "upper" } else { "lower" })} ~style={format!("--at:{}", at / last as f64)}>
            <input type="range" min="0" max={last.to_string()} ~valueAsNumber={at.round()} aria-valuetext={value.clone()}
                aria-label={t!("tune-handle", setting = dial.label.clone())} title={name}
                oninput={drag.reform(move |event: InputEvent| value_of(&event))} {onchange} />
            <span aria-hidden="true"><b>{value}</b></span>
        </div>
    }
}

/// In bars from the left. No limit is the end of the axis.
fn place_of(delays: &Delays, handle: &Handle) -> f64 {
    let (edges, last) = (&delays.edges, delays.counts.len());
    let Some(delay) = handle.dial.value.map(|value| value * handle.sign) else {
        return if handle.is_upper { last as f64 } else { 0.0 };
    };
    let bar = edges.partition_point(|edge| *edge <= delay).clamp(1, last) - 1;
    bar as f64 + ((delay - edges[bar]) as f64 / (edges[bar + 1] - edges[bar]) as f64).clamp(0.0, 1.0)
}

fn limits(delays: &Delays) -> [f64; 2] {
    let place = |is_upper| delays.handles.iter().find(|it| it.is_upper == is_upper).map(|it| place_of(delays, it));
    let from = place(false).unwrap_or(0.0);
    [from, place(true).unwrap_or(delays.counts.len() as f64).max(from)]
}

fn share_below(delays: &Delays, place: f64) -> f64 {
    let parts = (0..).zip(&delays.counts).map(|(bar, count)| (place - f64::from(bar)).clamp(0.0, 1.0) * *count as f64);
    parts.sum::<f64>() / delays.counts.iter().sum::<u64>().max(1) as f64
}

/// Bars on a logarithmic axis, coloured inside the limits. Under each label is the share of the rows up to there.
pub fn picture(delays: &Delays, size: (u32, u32)) -> String {
    let ([side, top, bottom], bars) = (MARGIN, delays.counts.len());
    let step = (f64::from(size.0) - 2.0 * side) / bars as f64;
    let (x, floor) = (|place: f64| (side + place * step).round() as i32, f64::from(size.1) - bottom);
    // The bars differ in width, so their heights are densities. Taking square roots keeps the tail visible.
    let height = |(edges, count): (&[i64], &u64)| {
        let ratio = if edges.contains(&0) { 3.0 } else { edges[1] as f64 / edges[0] as f64 };
        (*count as f64 / ratio.ln().abs()).sqrt()
    };
    let heights: Vec<_> = delays.edges.windows(2).zip(&delays.counts).map(height).collect();
    let (tallest, [from, to]) = (heights.iter().copied().fold(1e-9, f64::max), limits(delays));
    let zero = delays.edges.iter().position(|edge| *edge == 0).unwrap_or(0);
    let every = (52.0 / step).ceil() as usize;
    plot::svg(size, |area| {
        area.draw(&PathElement::new([(x(0.0), floor as i32), (x(bars as f64), floor as i32)], GRID))?;
        for (bar, height) in (0..).map(f64::from).zip(&heights).filter(|(_, height)| **height > 0.0) {
            let y = (floor - (height / tallest * (floor - top - 4.0)).max(2.0)) as i32;
            let cuts = [bar, from.clamp(bar, bar + 1.0), to.clamp(bar, bar + 1.0), bar + 1.0];
            for (part, pen) in cuts.windows(2).zip([2, 0, 2]).filter(|(part, _)| part[0] < part[1]) {
                let corners = [(x(part[0]), y), (x(part[1]) - 2 * i32::from(part[1] == bar + 1.0), floor as i32)];
                area.draw(&Rectangle::new(corners, plot::colour(pen).mix(0.7).filled()))?;
            }
        }
        for (place, edge) in delays.edges.iter().enumerate().filter(|(place, _)| place.abs_diff(zero) % every == 0) {
            let share = figure(Metric::MatchRate.show(share_below(delays, place as f64)));
            for (text, below) in [(figure(Arg::duration(*edge)), 10), (share, 23)] {
                area.draw(&label(text, (x(place as f64), floor as i32 + below), INK, HPos::Center))?;
            }
        }
        Ok(())
    })
    .0
}
