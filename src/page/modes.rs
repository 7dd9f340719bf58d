//! The page's layout: the header and the SQL in every mode, and beside them the mode's own panels.

use yew::prelude::*;

use super::charts::Charts;
use super::inspector::Inspector;
use super::parts::{Icon, empty_workspace, icon, icon_button, tabs};
use super::stage::Stage;
use super::state::{Action, Shared, State, act, change_view, on};
use super::text::{say, t};
use super::{compare, earlier, header, learn, sidebar, transport, tune};
use joinlab_protocol::{Job, Mode};

/// Learn is `None`. A lesson stays beside Tune and Compare, which may help with its challenge.
pub fn switch(state: &State) -> Html {
    let modes = [
        (Some(Mode::Play), t!("page-mode-play")),
        (Some(Mode::Tune), t!("tune-mode")),
        (Some(Mode::Compare), t!("compare-mode")),
        (None, t!("learn-mode")),
    ];
    let (route, mode) = (state.learning.route.clone(), state.view_state.mode);
    let current = Some(mode).filter(|_| !(route.is_reading() || (route.has_card() && mode == Mode::Play)));
    let pick = Callback::from(move |picked: Option<Mode>| {
        let go = |route| act(Action::Learn(learn::Event::Go(Box::new(route))));
        match picked {
            None if current.is_none() || !route.has_card() => return go(route.contents()),
            Some(mode) if route.is_reading() || (route.has_card() && mode == Mode::Play) => go(route.outside()),
            _ => {}
        }
        act(change_view(move |view_state| view_state.mode = picked.unwrap_or_default()));
    });
    tabs(t!("page-modes"), &modes, current, pick)
}

pub fn page(state: &State) -> Html {
    let notice = state.notice.as_ref().map(|notice| {
        html! {
            <div class="notice" role="alert">
                {icon(Icon::Warning)}
                <p>{say(notice)}</p>
                {icon_button(Icon::Close, t!("page-dismiss"), on(|_| Action::Dismiss))}
            </div>
        }
    });
    let notice = notice.or_else(|| earlier::notice(&state.history).filter(|_| state.shows_losses));
    let Some(job) = &state.job else {
        return notice.unwrap_or_else(|| html! { <p class="empty" role="status">{t!("page-loading")}</p> });
    };
    let is_comparing = state.view_state.mode == Mode::Compare && state.compared.progress.is_some();
    let learning = &state.learning;
    let is_judging = state.frame.as_ref().is_some_and(|frame| frame.complete && frame.verdict.is_none());
    let is_busy = state.busy || is_judging || state.progress.is_some() || is_comparing || learning.is_busy();
    let panels = || match state.view_state.mode {
        Mode::Play => play(state, job),
        Mode::Compare => compare::view(state, job),
        Mode::Tune => tune::view(state, job),
    };
    html! {
        <div class={classes!("app", learning.classes())} data-point={learning.region()} data-busy={is_busy.to_string()}>
            {header::view(state, job)}
            <main>
                {learn::card(learning)}
                if learning.route.is_reading() {
                    {learn::page(learning)}
                } else if learning.is_opening() {
                    <p class="empty" role="status">{t!("page-loading")}</p>
                } else {
                    {sidebar::view(state, job)}{panels()}
                }
            </main>
            if let Some(draft) = state.draft.clone() { <super::import::Dialog {draft} busy={state.busy} /> }
            // This slot is always filled. Yew matches children from the end, and would rebuild them all if it came and went.
            {notice.unwrap_or_default()}
        </div>
    }
}

fn play(state: &State, job: &Shared<Job>) -> Html {
    let Some(frame) = &state.frame else {
        return empty_workspace(job);
    };
    html! {
        <div class={classes!("workspace", "play", job.problem.is_some().then_some("outdated"))}>
            {transport::view(state, job, frame)}
            <Stage job={job.clone()} frame={frame.clone()} view_state={state.view_state.clone()} />
            <Charts charts={state.charts.clone()} now={frame.now} />
            <section class="panel" aria-label={t!("page-inspector")}>
                <Inspector query={state.view_state.inspector.clone()} answer={state.answer.clone()}
                    on_query={on(|query| change_view(move |view_state| view_state.inspector = query))} />
            </section>
        </div>
    }
}
