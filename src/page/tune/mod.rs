//! Tune mode: goals and their recommendation, the delays with the bounds over them, and sweeps.

mod curves;
mod delays;
mod goals;
mod heat_map;
mod questions;
mod recommendation;
mod report;
mod sweep;

use yew::prelude::*;

use super::parts::{Icon, empty_workspace, icon, select};
use super::state::{Action, Shared, State, change_view, on};
use super::text::{figure, say, t};
use joinlab_core::Arg;
use joinlab_protocol::tune::{SampleSize, TuneRequest, Tuning};
use joinlab_protocol::{Job, Request};
use joinlab_views::tuning::Metric;

pub fn view(state: &State, job: &Shared<Job>) -> Html {
    let Some(tuning) = state.tuning.as_ref().filter(|_| state.frame.is_some() || job.problem.is_none()) else {
        return empty_workspace(job);
    };
    let (findings, query) = (&tuning.findings, &state.view_state.tune);
    let can_sweep = findings.dials.iter().any(|dial| dial.of_cache || findings.unknown_delays.is_empty());
    let histogram = |place| html! { <delays::Histogram tuning={tuning.clone()} {place} /> };
    html! {
        <div class={classes!("workspace", "tune", job.problem.is_some().then_some("outdated"))}
            data-tuning={(state.tune_progress.is_some() || state.busy).to_string()}>
            {toolbar(state, tuning)}
            if let Some(problem) = &findings.problem {
                <p class="panel tune-problem" role="alert">{icon(Icon::Warning)}{say(problem)}</p>
            }
            {questions::view(findings)}
            <div class="tune-ask">
                {goals::view(query, findings, state.opened)}
                {recommendation::view(tuning, job, &query.requirements(findings))}
            </div>
            {super::projection::view(state, job, tuning)}
            if !findings.delays.is_empty() {
                <section class={classes!("panel", stale(tuning))} aria-label={t!("tune-delays")}>
                    <div class="panel-head">
                        <h2>{t!("tune-delays")}</h2>
                        if findings.delays.iter().any(|it| !it.handles.is_empty()) {
                            <span class="muted hint">{t!("tune-delays-hint")}</span>
                        }
                    </div>
                    <div class="tune-delays">{for (0..findings.delays.len()).map(histogram)}</div>
                </section>
            }
            if can_sweep { <sweep::Panel tuning={tuning.clone()} axes={query.axes(&findings.dials)} /> }
            if !findings.assumptions.is_empty() {
                <details class="panel tune-assumptions">
                    <summary>{t!("tune-assumptions")}</summary>
                    <ul>{for findings.assumptions.iter().map(|it| html! { <li>{say(it)}</li> })}</ul>
                </details>
            }
        </div>
    }
}

/// Marks a figure that rests on any of these guessed fields.
pub fn guess_mark(guessed: &[String], metric: Metric) -> Html {
    let fields: Vec<_> = guessed.iter().filter(|field| metric.rests_on(field)).map(String::as_str).collect();
    html! {
        if !fields.is_empty() {
            <span class="tune-guess" title={t!("tune-guess-meaning", fields = fields.join(", "))}>{t!("tune-guess")}</span>
        }
    }
}

fn stale(tuning: &Tuning) -> Option<&'static str> {
    tuning.outdated.then_some("tune-stale")
}

fn order<E>(order: TuneRequest) -> Callback<E> {
    on(move |_| Action::Send(Request::Tune(order)))
}

fn toolbar(state: &State, tuning: &Shared<Tuning>) -> Html {
    let sizes = [SampleSize::Quick, SampleSize::Thorough, SampleSize::AsWritten];
    let names = [t!("tune-sample-quick"), t!("tune-sample-thorough"), t!("tune-sample-as-written")];
    let chosen = sizes.iter().position(|size| *size == state.view_state.tune.sample).unwrap_or_default();
    let findings = &tuning.findings;
    html! {
        <div class="panel tune-toolbar">
            {select(t!("tune-sample"), names, chosen, on(move |place: usize| change_view(move |it| it.tune.sample = sizes[place])))}
            <div class="tune-status">
                if let Some((label, share)) = &state.tune_progress {
                    <progress value={share.to_string()} aria-label={t!("tune-progress")} />
                    <span role="status">{say(label)}</span>
                    <button onclick={order(TuneRequest::Cancel)}>{t!("tune-cancel")}</button>
                } else if findings.is_cancelled {
                    <span role="status">{t!("tune-cancelled")}</span>
                    <button onclick={order(TuneRequest::Resume)}>{t!("tune-resume")}</button>
                } else if findings.problem.is_none() {
                    <span role="status">{t!("tune-done")}</span>
                }
            </div>
            <report::Buttons tuning={tuning.clone()} />
        </div>
    }
}

/// `extra` gives each row of the body its class and one more cell.
fn table(label: String, rows: Vec<Vec<Arg>>, extra: impl Fn(usize) -> (Classes, Html)) -> Html {
    let mut rows = rows.into_iter().map(|row| row.into_iter().map(figure));
    let header = rows.next().into_iter().flatten().map(|cell| html! { <th scope="col">{cell}</th> }).collect::<Html>();
    let body = rows.enumerate().map(|(place, mut cells)| {
        let ((class, last), first) = (extra(place), cells.next());
        html! { <tr {class}><th scope="row">{first}</th>{for cells.map(|cell| html! { <td>{cell}</td> })}<td>{last}</td></tr> }
    });
    html! {
        <div class="tune-table" role="group" tabindex="0" aria-label={label}>
            <table class="data"><thead><tr>{header}<td /></tr></thead><tbody>{for body}</tbody></table>
        </div>
    }
}
