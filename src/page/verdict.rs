//! Whether the whole run's result is right, in one figure and one sentence.

use yew::prelude::*;

use super::state::{Action, State, on};
use super::text::{figure, say, t};
use joinlab_protocol::{Frame, Standing, Verdict};

/// While a run is being judged, the last verdict stays in its place, faded.
pub fn view(state: &State, frame: &Frame) -> Html {
    let standing = match frame.verdict.as_ref().map(|verdict| verdict.standing) {
        None => "pending",
        Some(Standing::Right) => "right",
        Some(Standing::AtRisk) => "at-risk",
        Some(Standing::Wrong) => "wrong",
        Some(Standing::Unjudged) => "unjudged",
    };
    let shown = frame.verdict.as_ref().or(state.last_verdict.as_ref());
    let correct = shown.and_then(|verdict| verdict.correct.clone()).map_or_else(|| t!("page-no-value"), figure);
    let meaning = [Some(t!("verdict-meaning")), shown.and_then(|verdict| verdict.counts.as_ref()).map(say)];
    html! {
        <div class="job-verdict" data-standing={standing} role="group" aria-label={t!("verdict-label")}>
            <p class="correct" title={meaning.into_iter().flatten().collect::<Vec<_>>().join("\n")}>
                <span>{t!("verdict-correct")}</span>
                <strong data-metric="correct" class={classes!(frame.guesses.is_some().then_some("guess"))}>{correct}</strong>
            </p>
            <p class="sentence">
                <span data-metric="verdict">{shown.map_or_else(|| t!("verdict-pending"), |verdict| say(&verdict.sentence))}</span>
                if let Some(guesses) = &frame.guesses { <small data-metric="guesses">{say(guesses)}</small> }
            </p>
            if let Some(Verdict { standing: Standing::Wrong, telling_row, .. }) = frame.verdict {
                <button onclick={on(move |_| Action::ShowWrongRows(telling_row))}>{t!("verdict-show-rows")}</button>
            }
        </div>
    }
}
