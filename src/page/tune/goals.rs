//! The goals, stated together, with the margin for an outage and the settings that must stay.

use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::state::{Action, act, change_view, on};
use crate::text::{say, t};
use joinlab_core::{HOUR, LONGEST};
use joinlab_protocol::Request;
use joinlab_protocol::tune::{Query, TuneRequest};
use joinlab_views::tuning::{Dial, Findings, Goal, Metric, OUTAGE, Requirements};

const PERCENT: f64 = 0.01;
const GIGABYTE: f64 = (1 << 30) as f64;

/// `opened` tells one scenario from the next, which has its own goals.
pub fn view(query: &Query, findings: &Findings, opened: u32) -> Html {
    let (dials, requirements) = (&findings.dials, query.requirements(findings));
    let (has_cache, has_state) = (dials.iter().any(|it| it.of_cache), dials.iter().any(|it| !it.of_cache));
    let fields = [
        Some((Metric::MatchRate, t!("tune-goal-match-rate"), PERCENT)),
        Some((Metric::Correct, t!("tune-goal-correct"), PERCENT)),
        has_state.then(|| (Metric::PeakStateBytes, t!("tune-goal-state"), GIGABYTE)),
        has_cache.then(|| (Metric::QueriesPerSecond, t!("tune-goal-queries"), 1.0)),
        has_cache.then(|| (Metric::StaleRate, t!("tune-goal-stale"), PERCENT)),
    ];
    let of_job = |(metric, label, unit)| goal_field(&requirements, opened, Goal::new(metric, 0.0), label, unit);
    let of_join = |(number, table): &(usize, String)| {
        let figure = Goal { join: Some(*number), ..Goal::new(Metric::MatchRate, 0.0) };
        goal_field(&requirements, opened, figure, t!("tune-goal-join", join = *number, table = table), PERCENT)
    };
    let onsubmit = on(|event: SubmitEvent| {
        event.prevent_default();
        Action::Send(Request::Tune(TuneRequest::Recommend))
    });
    let must_ask = !findings.unknown_delays.is_empty() && requirements.moves_state();
    html! {
        <form class="panel tune-goals" aria-label={t!("tune-goals")} {onsubmit}>
            <div class="panel-head"><h2>{t!("tune-goals")}</h2></div>
            <div class="tune-body">
                {fields.into_iter().flatten().map(of_job).collect::<Html>()}
                if dials.iter().any(|dial| dial.is_state_ttl) { {outage_field(&requirements, opened)} }
                if findings.joins.len() > 1 {
                    <details><summary>{t!("tune-join-goals")}</summary>{findings.joins.iter().map(of_join).collect::<Html>()}</details>
                }
                if !dials.is_empty() {
                    <details>
                        <summary>{t!("tune-pins", count = requirements.pinned.len())}</summary>
                        {dials.iter().map(|dial| pin(&requirements, dial)).collect::<Html>()}
                    </details>
                }
                <button class="primary" disabled={requirements.goals.is_empty() || must_ask}>{t!("tune-recommend")}</button>
            </div>
        </form>
    }
}

fn shown(value: f64, unit: f64) -> String {
    ((value / unit * 1e9).round() / 1e9).to_string()
}

fn typed(event: &InputEvent, unit: f64) -> Option<f64> {
    let input = event.target_unchecked_into::<HtmlInputElement>();
    Some(input.value_as_number() * unit).filter(|value| value.is_finite() && input.check_validity())
}

/// `figure` is the goal but for its limit.
fn goal_field(requirements: &Requirements, opened: u32, figure: Goal, label: String, unit: f64) -> Html {
    let place = |goal: &Goal| (goal.metric as u8, goal.join);
    let (own, others): (Vec<Goal>, Vec<Goal>) = requirements.goals.iter().partition(|it| place(it) == place(&figure));
    let oninput = Callback::from(move |event: InputEvent| {
        let goal = typed(&event, unit).map(|limit| Goal { limit, ..figure });
        let mut goals: Vec<_> = others.iter().copied().chain(goal).collect();
        goals.sort_by_key(place);
        act(change_view(move |view_state| view_state.tune.goals = Some(goals)));
    });
    // Refuse a floor under 1: someone who types 0.997 means 99.7%.
    let min = if figure.metric.more_is_better() { "1" } else { "0" };
    let value = own.first().map(|goal| shown(goal.limit, unit)).unwrap_or_default();
    html! {
        <label key={format!("{opened}-{}-{}", figure.metric as u8, figure.join.unwrap_or(0))}>
            {label}
            // Only the first value is given, so that drawing the page again never disturbs typing.
            <input type="number" step="any" inputmode="decimal" {min} max={(unit == PERCENT).then_some("100")}
                placeholder={t!("tune-goal-any")} ~defaultValue={value} {oninput} />
        </label>
    }
}

fn outage_field(requirements: &Requirements, opened: u32) -> Html {
    let oninput = Callback::from(|event: InputEvent| {
        let outage = typed(&event, HOUR as f64).map(|millis| millis.round() as i64);
        act(change_view(move |view_state| view_state.tune.outage = outage));
    });
    let stated = (requirements.outage != OUTAGE).then(|| shown(requirements.outage as f64, HOUR as f64));
    html! {
        <label key={format!("{opened}-outage")} title={t!("tune-outage-meaning")}>
            {t!("tune-outage")}
            <input type="number" step="any" inputmode="decimal" min="0" max={(LONGEST / HOUR).to_string()}
                placeholder={shown(OUTAGE as f64, HOUR as f64)}
                ~defaultValue={stated.unwrap_or_default()} {oninput} />
        </label>
    }
}

fn pin(requirements: &Requirements, dial: &Dial) -> Html {
    let is_pinned = requirements.is_pinned(&dial.id);
    let mut pinned = requirements.pinned.clone();
    if is_pinned {
        pinned.retain(|id| *id != dial.id);
    } else {
        pinned.push(dial.id.clone());
        pinned.sort();
    }
    let onchange = on(move |_| {
        let pinned = pinned.clone();
        change_view(move |view_state| view_state.tune.pinned = pinned)
    });
    html! { <label class="tune-pin"><input type="checkbox" checked={is_pinned} {onchange} />{say(&dial.label)}</label> }
}
