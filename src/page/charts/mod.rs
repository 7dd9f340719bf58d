//! The charts of the whole run. Each is drawn once, and their shared cursor moves over them.

pub mod plot;

use web_sys::Element;
use yew::prelude::*;

use super::host;
use super::parts::use_size;
use super::scale::clock;
use super::state::{Action, Shared, act};
use super::text::{figure, say, t};
use joinlab_protocol::{Chart, Seek, csv, quantity};
use joinlab_views::Unit;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub charts: Shared<Vec<Chart>>,
    pub now: f64,
}

#[function_component]
pub fn Charts(Props { charts, now }: &Props) -> Html {
    let pointed = use_state_eq(|| None::<f64>);
    let card = |(place, chart): (usize, &Chart)| {
        html! { <Card key={chart.id.clone()} charts={charts.clone()} {place} now={*now} pointed={pointed.clone()} /> }
    };
    let span = charts.first().and_then(|chart| Some([*chart.times.first()?, *chart.times.last()?]));
    html! {
        <section class="panel" aria-label={t!("page-charts")}>
            <div class="panel-head">
                <h2>{t!("page-charts")}</h2>
                <span class="muted hint">{span.map(|span| t!("page-charts-at", time = clock(pointed.unwrap_or(*now), span)))}</span>
            </div>
            <div class="charts">{for charts.iter().enumerate().map(card)}</div>
        </section>
    }
}

#[derive(Properties, PartialEq)]
struct CardProps {
    charts: Shared<Vec<Chart>>,
    place: usize,
    now: f64,
    /// The time under the pointer, in any chart.
    pointed: UseStateHandle<Option<f64>>,
}

#[function_component]
fn Card(CardProps { charts, place, now, pointed }: &CardProps) -> Html {
    let node = use_node_ref();
    let size = use_size(&node);
    let drawn = use_memo((charts.clone(), *place, size), |(charts, place, (width, height))| {
        let (svg, scale) = plot::on_page(&charts[*place], (width.max(120.0) as u32, height.max(60.0) as u32));
        (Html::from_html_unchecked(svg.into()), scale)
    });
    let (chart, (svg, scale)) = (&charts[*place], (*drawn).clone());
    let inside = move |time: f64| time.clamp(scale.values[0], scale.values[1]);
    let point = {
        let (node, pointed) = (node.clone(), pointed.setter());
        Callback::from(move |event: PointerEvent| {
            let left = node.cast::<Element>().map_or(0.0, |it| it.get_bounding_client_rect().left());
            let time = inside(scale.value(f64::from(event.client_x()) - left));
            pointed.set(Some(time));
            if event.buttons() == 1 {
                act(Action::Seek(Seek::Time(time)));
            }
        })
    };
    let setter = pointed.setter();
    let sample = chart.times.partition_point(|time| *time <= pointed.unwrap_or(*now));
    let entry = |(line, (name, values)): (usize, &(_, Vec<Option<f64>>))| {
        let value = values[..sample].iter().rev().find_map(|value| *value);
        html! {
            <li>
                <svg aria-hidden="true">
                    <path d="M0 6H18" stroke-dasharray={plot::dashes(line)} ~style={format!("stroke:var(--series-{})", line % 6)} />
                </svg>
                {say(name)}
                <b>{value.map_or_else(|| t!("page-no-value"), |value| figure(quantity(chart.unit, value)))}</b>
            </li>
        }
    };
    let save = |format: &'static str, bytes: fn(&Chart) -> Vec<u8>| {
        let (charts, place) = (charts.clone(), *place);
        let label = t!("page-save-chart", title = chart.title.clone(), format = format);
        let name = format!("{}.{}", chart.id, format.to_lowercase());
        html! { <button class="quiet" aria-label={label} onclick={move |_| host::download(&name, &bytes(&charts[place]))}>{format}</button> }
    };
    let at = |time: f64| format!("left:{}px", scale.pixel(inside(time)));
    html! {
        <figure data-chart={chart.id.clone()}>
            <figcaption class="row">
                <h3>{say(&chart.title)}</h3>
                {save("SVG", |chart| plot::to_save(chart).into_bytes())}{save("CSV", table)}
            </figcaption>
            <div class="plot" ref={node} aria-hidden="true" onpointerdown={point.clone()} onpointermove={point}
                onpointerleave={move |_| setter.set(None)}>
                <div>{svg}</div>
                <div class="future" ~style={at(*now)} />
                if let Some(time) = **pointed { <div class="pointed" ~style={at(time)} /> }
            </div>
            <ul>{for chart.lines.iter().enumerate().map(entry)}</ul>
        </figure>
    }
}

fn table(chart: &Chart) -> Vec<u8> {
    let name = |(name, _): &(joinlab_core::Message, _)| match chart.unit {
        Unit::Duration => t!("page-column-milliseconds", name = name.clone()),
        _ => say(name),
    };
    let head = [t!("page-column-time")].into_iter().chain(chart.lines.iter().map(name)).collect();
    let rows = chart.times.iter().enumerate().map(|(sample, time)| {
        let values = chart.lines.iter().map(|(_, values)| values[sample].map(|it| it.to_string()).unwrap_or_default());
        // The browser's calendar, as the engine's would add a twentieth to the page's size.
        let stamp = String::from(js_sys::Date::new(&(*time).into()).to_iso_string());
        [stamp.trim_end_matches('Z').replace('T', " ")].into_iter().chain(values).collect()
    });
    csv([head].into_iter().chain(rows))
}
