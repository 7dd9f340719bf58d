//! The sweep's panel: the choice of settings, their curves or heat maps, and the point under the pointer.

use web_sys::Element;
use yew::prelude::*;

use super::{curves, heat_map};
use crate::charts::plot;
use crate::parts::{select, use_size};
use crate::scale::Scale;
use crate::state::{Action, Shared, change_view, on};
use crate::text::{figure, say, t};
use joinlab_core::Message;
use joinlab_protocol::Change;
use joinlab_protocol::tune::{Tuning, tables};
use joinlab_views::tuning::{Dial, Goal, Metric, Point, Sweep};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub tuning: Shared<Tuning>,
    /// The ids of the settings asked for.
    pub axes: Vec<String>,
}

#[function_component]
pub fn Panel(Props { tuning, axes }: &Props) -> Html {
    let pointed = use_state_eq(|| None::<usize>);
    let setter = pointed.setter();
    use_effect_with(axes.clone(), move |_| setter.set(None));
    let sweep = tuning.findings.sweep.as_ref().filter(|sweep| sweep.axes.iter().map(|axis| &axis.dial.id).eq(axes));
    let body = sweep.map(|sweep| {
        let present = sweep.points.iter().position(|point| is_present(sweep, point));
        let place = pointed.filter(|place| *place < sweep.points.len()).or(present).unwrap_or(0);
        let card = |(title, metrics)| html! { <Card tuning={tuning.clone()} {title} {metrics} {place} point={pointed.setter()} /> };
        let row = |place: usize| (classes!((Some(place) == present).then_some("present")), setter_of(sweep, &sweep.points[place]));
        let point = &sweep.points[place];
        html! {
            <>
                <div class="tune-readout">
                    <span>{describe(sweep, point)}</span>
                    <span class={classes!("chip", point.measured().is_none().then_some("estimate"))}>{say(&tables::source(point))}</span>
                    {setter_of(sweep, point)}
                    <span class="spacer" />
                    <span class="muted">{legend(sweep)}</span>
                </div>
                <div class={classes!("tune-charts", (axes.len() == 2).then_some("grids"))}>{for charts(sweep).into_iter().map(card)}</div>
                <details>
                    <summary>{t!("tune-all-points")}</summary>
                    {super::table(t!("tune-all-points"), tables::points(sweep), row)}
                </details>
            </>
        }
    });
    html! {
        <section class={classes!("panel", "tune-sweep", super::stale(tuning))} aria-label={t!("tune-curves")}>
            <div class="panel-head"><h2>{t!("tune-curves")}</h2>{choices(&tuning.findings.dials, axes)}</div>
            {body.unwrap_or_else(|| html! { <p class="empty">{t!("tune-no-figures")}</p> })}
        </section>
    }
}

fn choices(dials: &[Dial], axes: &[String]) -> Html {
    let choose = |label, options: Vec<(String, Vec<String>)>, chosen: usize| {
        let (names, sweeps): (Vec<_>, Vec<_>) = options.into_iter().unzip();
        let pick = on(move |place: usize| {
            let sweep = sweeps[place].clone();
            change_view(move |view_state| view_state.tune.sweep = sweep)
        });
        select(label, names, chosen, pick)
    };
    let firsts =
        dials.iter().map(|dial| (say(&dial.label), [&dial.id].into_iter().chain(axes.get(1)).cloned().collect()));
    let others = || dials.iter().filter(|dial| dial.id != axes[0]);
    let seconds =
        others().map(|dial| (t!("tune-against", setting = dial.label.clone()), vec![axes[0].clone(), dial.id.clone()]));
    let seconds = [(t!("tune-against-nothing"), axes[..1].to_vec())].into_iter().chain(seconds);
    let second = others().position(|dial| Some(&dial.id) == axes.get(1)).map_or(0, |place| place + 1);
    html! {
        <>
            {choose(t!("tune-first-setting"), firsts.collect(), dials.iter().position(|it| it.id == axes[0]).unwrap_or(0))}
            if dials.len() > 1 { {choose(t!("tune-second-setting"), seconds.collect(), second)} }
        </>
    }
}

/// A heat map shows one figure, so of two percentiles it takes the higher.
pub fn charts(sweep: &Sweep) -> Vec<(Message, Vec<Metric>)> {
    let last = |(_, metrics): (_, Vec<Metric>)| metrics.last().map(|metric| (metric.label(), vec![*metric]));
    if sweep.axes.len() == 1 {
        curves::charts(sweep)
    } else {
        curves::charts(sweep).into_iter().filter_map(last).collect()
    }
}

fn legend(sweep: &Sweep) -> String {
    let estimated = sweep.points.iter().any(|point| point.measured().is_none());
    match &sweep.axes[..] {
        _ if estimated => t!("tune-legend-estimates"),
        [columns, rows] => t!("tune-legend-grid", across = columns.dial.label.clone(), up = rows.dial.label.clone()),
        _ => t!("tune-legend-exact"),
    }
}

fn is_present(sweep: &Sweep, point: &Point) -> bool {
    sweep.axes.iter().zip(&point.values).all(|(axis, value)| axis.dial.value == Some(*value))
}

fn describe(sweep: &Sweep, point: &Point) -> Html {
    let part = |(axis, value): (&joinlab_views::tuning::Axis, &i64)| {
        html! { <>{say(&axis.dial.label)}<b>{figure(axis.dial.show(Some(*value)))}</b></> }
    };
    sweep.axes.iter().zip(&point.values).map(part).collect()
}

fn setter_of(sweep: &Sweep, point: &Point) -> Html {
    let settings = sweep.axes.iter().zip(&point.values);
    let values: Vec<_> = settings.map(|(axis, value)| (axis.dial.id.clone(), *value as f64)).collect();
    let onclick = on(move |_| Action::Change(Change::SlideAll(values.clone())));
    html! {
        if is_present(sweep, point) { <span class="chip">{t!("tune-in-use")}</span> }
        else { <button class="chip" {onclick}>{t!("tune-use")}</button> }
    }
}

/// A chart, and where the middle of its first point lies on each axis, in points from there.
pub fn picture(tuning: &Tuning, sweep: &Sweep, metrics: &[Metric], size: (u32, u32)) -> (String, Vec<Scale>) {
    if sweep.axes.len() == 1 {
        let goals: &[Goal] = tuning.findings.recommendation.as_ref().map_or(&[], |it| &it.requirements.goals);
        let (svg, across) = curves::picture(sweep, metrics, goals, size);
        return (svg, vec![across]);
    }
    let (svg, scales) = heat_map::picture(sweep, metrics[0], size);
    (svg, scales.map(|scale| Scale { values: scale.values.map(|value| value - 0.5), ..scale }).into())
}

#[derive(Properties, PartialEq)]
struct CardProps {
    tuning: Shared<Tuning>,
    title: Message,
    metrics: Vec<Metric>,
    /// The point to read out.
    place: usize,
    point: UseStateSetter<Option<usize>>,
}

#[function_component]
fn Card(CardProps { tuning, title, metrics, place, point }: &CardProps) -> Html {
    let node = use_node_ref();
    let size = use_size(&node);
    let drawn = use_memo((tuning.clone(), metrics.clone(), size), |(tuning, metrics, (width, height))| {
        let size = (width.max(160.0) as u32, height.max(100.0) as u32);
        let (svg, scales) = picture(tuning, tuning.findings.sweep.as_ref()?, metrics, size);
        Some((Html::from_html_unchecked(svg.into()), scales))
    });
    let (Some(sweep), Some((svg, scales))) = (&tuning.findings.sweep, (*drawn).clone()) else { return Html::default() };
    let counts: Vec<_> = sweep.axes.iter().map(|axis| axis.values.len()).collect();
    let middle = |axis: usize, place: usize| scales[axis].pixel(place as f64);
    let cursor = match &scales[..] {
        [across, up] => {
            let ([width, height], row) =
                ([across, up].map(|it| it.per_pixel().abs().recip()), middle(1, place / counts[0]));
            let (left, top) = (middle(0, place % counts[0]) - width / 2.0, row - height / 2.0);
            format!("left:{left}px;top:{top}px;width:{width}px;height:{height}px")
        }
        _ => format!("left:{}px", middle(0, *place)),
    };
    let (area, point) = (node.clone(), point.clone());
    let aim = Callback::from(move |event: PointerEvent| {
        let Some(frame) = area.cast::<Element>().map(|it| it.get_bounding_client_rect()) else { return };
        let pixels = [f64::from(event.client_x()) - frame.left(), f64::from(event.client_y()) - frame.top()];
        let nearest =
            |axis: usize| Some((scales.get(axis)?.value(pixels[axis]).round() as usize).min(counts[axis] - 1));
        point.set(nearest(0).map(|column| column + nearest(1).unwrap_or(0) * counts[0]));
    });
    let reading = |(line, metric): (usize, &Metric)| {
        let value = figure(tables::cell(*metric, sweep.points.get(*place).and_then(|it| it.best()[*metric])));
        html! {
            <li>
                if metrics.len() > 1 {
                    <svg aria-hidden="true">
                        <path d="M0 6H14" stroke-dasharray={plot::dashes(line)} ~style={format!("stroke:var(--series-{line})")} />
                    </svg>
                    {t!("tune-percentile", percentile = [50, 99][line])}
                }
                <b>{value}</b>
            </li>
        }
    };
    html! {
        <figure>
            <figcaption><h3>{say(title)}</h3><ul>{for metrics.iter().enumerate().map(reading)}</ul></figcaption>
            <div class="plot" ref={node} aria-hidden="true" onpointerdown={aim}>
                <div>{svg}</div>
                <div class="tune-cursor" ~style={cursor} />
            </div>
        </figure>
    }
}
