//! The recommendation or, until there is one, the figures of the job as it is written.

use yew::prelude::*;

use crate::parts::{Icon, icon};
use crate::state::{Action, on};
use crate::text::{figure, say, t};
use joinlab_protocol::tune::{Tuning, tables};
use joinlab_protocol::{Change, Job, Patch};
use joinlab_views::tuning;
use joinlab_views::tuning::{Figures, Goal, Metric, Recommendation, Requirements, Verdict};

/// The figures that stand out, if the job has them.
const HEADLINES: [(Metric, &str); 9] = [
    (Metric::MatchRate, "match-rate"),
    (Metric::Correct, "correct"),
    (Metric::PeakStateBytes, "peak-state"),
    (Metric::QueriesPerSecond, "queries"),
    (Metric::StaleRate, "stale"),
    (Metric::CacheBytes, "cache-bytes"),
    (Metric::LostPerDay, "lost"),
    (Metric::LostAmountPerDay, "lost-amount"),
    (Metric::PaddingLatencyP99, "padding"),
];

/// `asked` is what the form says now.
pub fn view(tuning: &Tuning, job: &Job, asked: &Requirements) -> Html {
    let findings = &tuning.findings;
    let Some(recommendation) = &findings.recommendation else {
        return html! {
            <section class={classes!("panel", super::stale(tuning))} aria-label={t!("tune-as-written")}>
                <div class="panel-head"><h2>{t!("tune-as-written")}</h2></div>
                if let Some(now) = &findings.now {
                    <div class="tune-body">
                        {tiles("present", now, None, &findings.guessed)}
                        if findings.unknown_delays.is_empty() {
                            <p class="muted">{t!("tune-basis", rows = now.rated)}</p>
                            <p>{t!("tune-invitation")}</p>
                        } else {
                            <p>{t!("tune-answer-first")}</p>
                        }
                    </div>
                } else {
                    <p class="empty">{t!("tune-no-figures")}</p>
                }
            </section>
        };
    };
    let verdict = match recommendation.verdict {
        Verdict::Met => "met",
        Verdict::SampleTooSmall => "unsure",
        Verdict::Impossible => "missed",
    };
    let lines = tables::lines(recommendation);
    let mark = |place: usize| (classes!(lines[place].goal().map(|it| standing(recommendation, it))), Html::default());
    let is_outdated = *asked != recommendation.requirements;
    let change = |change: &tuning::Change| {
        let dial = &change.dial;
        html! {
            <li data-setting={dial.id.clone()}>
                <span class="muted">{say(&dial.label)}</span>
                <span><del>{figure(dial.show(dial.value))}</del><ins>{figure(dial.show(change.to))}</ins></span>
            </li>
        }
    };
    html! {
        <section class="panel" aria-label={t!("tune-recommendation")}>
            <div class="panel-head">
                <h2>{t!("tune-recommendation")}</h2>
                <span class="spacer" />
                if !recommendation.changes.is_empty() { {apply(recommendation, &tuning.tuned_sql, job, is_outdated)} }
            </div>
            if is_outdated { <p class="caution tune-outdated" role="status">{icon(Icon::Warning)}{t!("tune-goals-changed")}</p> }
            <div class={classes!("tune-body", is_outdated.then_some("tune-superseded"))}>
                if !is_outdated {
                    <p class={classes!("tune-verdict", verdict)} role="status">
                        if recommendation.verdict != Verdict::Met { {icon(Icon::Warning)} }
                        {say(&recommendation.headline)}
                    </p>
                }
                <ul class="tune-changes">{for recommendation.changes.iter().map(change)}</ul>
                {tiles("recommended", &recommendation.after, Some(recommendation), &findings.guessed)}
                <ul class="tune-notes">{for recommendation.notes.iter().map(|note| html! { <li>{say(note)}</li> })}</ul>
                if !recommendation.bad_day.is_empty() {
                    <details class="bad-day" open=true>
                        <summary>{t!("bad-day")}</summary>
                        {super::table(t!("bad-day"), tables::bad_day(recommendation), |_| Default::default())}
                        <p class="muted">{t!("bad-day-method")}</p>
                    </details>
                }
                <details>
                    <summary>{t!("tune-all-figures")}</summary>
                    {super::table(t!("tune-all-figures"), tables::figures(recommendation), mark)}
                </details>
            </div>
        </section>
    }
}

fn apply(recommendation: &Recommendation, tuned_sql: &str, job: &Job, is_outdated: bool) -> Html {
    let patch = Patch { before: tuned_sql.into(), after: recommendation.sql.clone() };
    let applied = recommendation.sql == job.sql;
    let class = (recommendation.verdict != Verdict::Impossible && !applied && !is_outdated).then_some("primary");
    // While the SQL has an error, the recommendation is for an earlier text, and the worker would refuse it.
    html! {
        <button {class} disabled={applied || is_outdated || job.problem.is_some()} onclick={on(move |_| Action::Change(Change::Patch(patch.clone())))}>
            {if applied { t!("tune-applied") } else { t!("tune-apply") }}
        </button>
    }
}

fn standing(recommendation: &Recommendation, goal: Goal) -> &'static str {
    if goal.is_met(&recommendation.after) { "met" } else { "missed" }
}

fn tiles(prefix: &str, figures: &Figures, recommendation: Option<&Recommendation>, guessed: &[String]) -> Html {
    let tile = |(metric, name): (Metric, &str)| {
        let value = figure(metric.show(figures[metric]?));
        let before = recommendation.map(|it| t!("tune-was", value = tables::cell(metric, it.before[metric])));
        let judged = recommendation.and_then(|it| Some((it, it.requirements.goal(metric)?)));
        let spread = judged.and_then(|(it, goal)| tables::spread(it, goal));
        Some(html! {
            <div class={judged.map(|(it, goal)| standing(it, goal))}>
                <dt>{say(&metric.label())}{super::guess_mark(guessed, metric)}</dt>
                <dd data-metric={format!("{prefix}-{name}")}>{value}</dd>
                if let Some(before) = before { <dd class="muted">{before}</dd> }
                if let Some(spread) = spread { <dd class="muted">{t!("tune-spread", spread = spread)}</dd> }
            </div>
        })
    };
    html! { <dl class="tune-tiles">{for HEADLINES.into_iter().filter_map(tile)}</dl> }
}
