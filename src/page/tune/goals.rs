//! The goals, stated together.

use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::state::{Action, act, change_view, on};
use crate::text::t;
use joinlab_protocol::Request;
use joinlab_protocol::tune::{Query, TuneRequest};
use joinlab_views::tuning::{Dial, Goal, Metric};

const PERCENT: f64 = 0.01;
const GIGABYTE: f64 = (1 << 30) as f64;

/// `opened` tells one scenario from the next, which has its own goals.
pub fn view(query: &Query, dials: &[Dial], opened: u32) -> Html {
    let (has_cache, has_state) = (dials.iter().any(|it| it.of_cache), dials.iter().any(|it| !it.of_cache));
    let fields = [
        Some((Metric::MatchRate, t!("tune-goal-match-rate"), PERCENT)),
        has_state.then(|| (Metric::PeakStateBytes, t!("tune-goal-state"), GIGABYTE)),
        has_cache.then(|| (Metric::QueriesPerSecond, t!("tune-goal-queries"), 1.0)),
        has_cache.then(|| (Metric::StaleRate, t!("tune-goal-stale"), PERCENT)),
    ];
    let goals = query.goals(dials);
    let field = |(metric, label, unit): (Metric, String, f64)| {
        let shown = goals
            .iter()
            .find(|goal| goal.metric == metric)
            .map(|goal| ((goal.limit / unit * 1e9).round() / 1e9).to_string());
        let others: Vec<_> = goals.iter().copied().filter(|goal| goal.metric != metric).collect();
        let oninput = Callback::from(move |event: InputEvent| {
            let input = event.target_unchecked_into::<HtmlInputElement>();
            let limit =
                Some(input.value_as_number() * unit).filter(|limit| limit.is_finite() && input.check_validity());
            let mut goals: Vec<_> = others.iter().copied().chain(limit.map(|limit| Goal { metric, limit })).collect();
            goals.sort_by_key(|goal| goal.metric as u8);
            act(change_view(move |view_state| view_state.tune.goals = Some(goals)));
        });
        // Refuse a match rate under 1: someone who types 0.997 means 99.7%.
        let min = if metric == Metric::MatchRate { "1" } else { "0" };
        html! {
            <label key={format!("{opened}-{}", metric as u8)}>
                {label}
                // Only the first value is given, so that drawing the page again never disturbs typing.
                <input type="number" step="any" inputmode="decimal" {min} max={(unit == PERCENT).then_some("100")}
                    placeholder={t!("tune-goal-any")} ~defaultValue={shown.unwrap_or_default()} {oninput} />
            </label>
        }
    };
    let onsubmit = on(|event: SubmitEvent| {
        event.prevent_default();
        Action::Send(Request::Tune(TuneRequest::Recommend))
    });
    html! {
        <form class="panel tune-goals" aria-label={t!("tune-goals")} {onsubmit}>
            <div class="panel-head"><h2>{t!("tune-goals")}</h2></div>
            <div class="tune-body">
                {fields.into_iter().flatten().map(field).collect::<Html>()}
                <button class="primary" disabled={goals.is_empty()}>{t!("tune-recommend")}</button>
            </div>
        </form>
    }
}
