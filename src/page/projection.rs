//! The production volume, and what the job would cost at it.

use yew::prelude::*;

use super::parts::{Icon, icon};
use super::sidebar::SliderRows;
use super::state::State;
use super::text::{figure, say, t};
use joinlab_core::Arg;
use joinlab_protocol::projection::{bytes, interval, rows, skew};
use joinlab_protocol::tune::Tuning;
use joinlab_protocol::{Job, quantity};
use joinlab_views::tuning::Metric;
use joinlab_views::{Estimate, LookupLoad, OperatorLoad, Projection, Unit, rough};

pub fn view(state: &State, job: &Job, tuning: &Tuning) -> Html {
    let findings = &tuning.findings;
    let is_busy = findings.problem.is_none() && (findings.projection.is_none() || tuning.outdated);
    let body = match &findings.projection {
        Some(projection) => tables(projection),
        None if is_busy => html! { <p class="empty">{t!("tune-no-figures")}</p> },
        None => Html::default(),
    };
    html! {
        <section class="panel projection" aria-label={t!("scale-title")} aria-busy={(is_busy || state.busy).to_string()}>
            <div class="panel-head">
                <h2>{t!("scale-title")}</h2>
                <span class="muted hint">{t!("scale-hint")}</span>
            </div>
            <fieldset class="volume" disabled={job.problem.is_some()}><SliderRows sliders={job.volume.clone()} sliding={state.sliding.clone()} /></fieldset>
            <div class="projected">{body}</div>
        </section>
    }
}

fn rate(value: f64) -> String {
    figure(quantity(Unit::PerSecond, rough(value)))
}

fn estimate(estimate: Estimate, unit: fn(f64) -> Arg) -> Html {
    html! {
        <>
            {figure(unit(estimate.value))}
            if let Some(interval) = interval(estimate, unit) { <small>{say(&interval)}</small> }
        </>
    }
}

fn tables(projection: &Projection) -> Html {
    let Projection { state_rows, state_bytes, operators, lookups, .. } = projection;
    let headline = |id: &'static str, label: String, value: Html| {
        let metric = if id == "projected-queries" { Metric::QueriesPerSecond } else { Metric::PeakStateBytes };
        html! { <div><dt>{label}{super::tune::guess_mark(&projection.guessed, metric)}</dt><dd class="value" data-metric={id}>{value}</dd></div> }
    };
    let of_operators = [
        t!("scale-operator-column"),
        t!("scale-peak-rows"),
        t!("scale-peak-bytes"),
        t!("scale-mean-bytes"),
        t!("scale-output"),
    ];
    let of_lookups = [
        t!("scale-lookup-column"),
        t!("scale-lookups"),
        t!("scale-queries"),
        t!("scale-peak-queries"),
        t!("scale-hits"),
        t!("scale-stale"),
        t!("scale-cache"),
    ];
    html! {
        <>
            if let Some(warning) = &projection.unsteady {
                <p class="caution" data-metric="unsteady">{icon(Icon::Warning)}{say(warning)}</p>
            }
            <dl class="figures">
                if !operators.is_empty() {
                    {headline("projected-bytes", t!("scale-peak-bytes"), estimate(state_bytes.peak, bytes))}
                    {headline("projected-rows", t!("scale-peak-rows"), estimate(state_rows.peak, rows))}
                    {headline("projected-mean-bytes", t!("scale-mean-bytes"), estimate(state_bytes.mean, bytes))}
                }
                if !lookups.is_empty() { {headline("projected-queries", t!("scale-queries"), rate(projection.query_rate).into())} }
                {headline("projected-output", t!("scale-output"), rate(projection.output_rate).into())}
            </dl>
            {table(&of_operators, operators.iter().map(operator).collect())}
            {table(&of_lookups, lookups.iter().map(lookup).collect())}
            <details class="method">
                <summary>{t!("scale-method")}</summary>
                <ul>{for projection.method.iter().map(|sentence| html! { <li>{say(sentence)}</li> })}</ul>
            </details>
        </>
    }
}

fn table(head: &[String], rows: Vec<Html>) -> Html {
    html! {
        if !rows.is_empty() {
            <div class="sideways" tabindex="0" role="group" aria-label={head[0].clone()}>
                <table class="data">
                    <thead><tr>{for head.iter().map(|name| html! { <th scope="col">{name}</th> })}</tr></thead>
                    <tbody>{for rows}</tbody>
                </table>
            </div>
        }
    }
}

fn operator(load: &OperatorLoad) -> Html {
    let most = load.busiest().1;
    let bar = |(subtask, share): (usize, &f64)| {
        let [held, size] = [load.rows, load.bytes].map(|level| level.peak.value * share);
        let title = t!("scale-subtask", subtask = subtask, rows = rows(held), bytes = bytes(size));
        html! { <i {title} ~style={format!("height:{:.0}%", share / most * 100.0)} /> }
    };
    html! {
        <tr>
            <th scope="row">
                {say(&load.label)}
                if load.subtasks.len() > 1 { <span class="subtasks">{for load.subtasks.iter().enumerate().map(bar)}</span> }
                {for skew(load).iter().map(|sentence| html! { <small>{say(sentence)}</small> })}
            </th>
            <td>{estimate(load.rows.peak, rows)}</td>
            <td>{estimate(load.bytes.peak, bytes)}</td>
            <td>{estimate(load.bytes.mean, bytes)}</td>
            <td>{rate(load.output_rate)}</td>
        </tr>
    }
}

fn lookup(load: &LookupLoad) -> Html {
    html! {
        <tr>
            <th scope="row">{&load.table}</th>
            {for [load.lookups, load.queries, load.peak_queries].map(|value| html! { <td>{rate(value)}</td> })}
            {for [load.hit_rate, load.stale_share].map(|share| html! { <td>{figure(Arg::Share(share))}</td> })}
            <td>{figure(bytes(load.cache_bytes))}<small>{t!("scale-cached-keys", keys = rows(load.cached_keys))}</small></td>
        </tr>
    }
}
