//! The dialog for the user's own data, and the places that lead to it.

mod card;
mod options;
mod preview;

use yew::prelude::*;

use super::host;
use super::parts::{Icon, icon, icon_button, tabs, use_switch};
use super::state::{Action, Shared, act, on};
use super::text::{say, t};
use card::Card;
use joinlab_protocol::Change;
use joinlab_protocol::import::{Draft, Request, Status};
use joinlab_views::Finding;

fn ask(request: Request) -> Action {
    Action::Send(joinlab_protocol::Request::Import(request))
}

pub fn open() -> Callback<MouseEvent> {
    on(|_| ask(Request::Begin))
}

/// Where the rows come from, and the button that opens the dialog.
pub fn entry(status: &Status) -> Html {
    html! {
        <div class="own-data">
            <button onclick={open()}>{icon(Icon::Upload)}{t!("import-open")}</button>
            <p class="muted">{status.source.as_ref().map_or_else(|| t!("import-source-generated"), say)}</p>
        </div>
    }
}

#[derive(Properties, PartialEq)]
pub struct InLinkProps {
    pub status: Status,
    pub busy: bool,
}

/// For the Share box: what the link holds of the user's data, and their say in it.
#[function_component]
pub fn InLink(InLinkProps { status, busy }: &InLinkProps) -> Html {
    let (checked, set) = use_switch(status.in_links == Some(true), *busy, |on| Action::Change(Change::LinkRows(on)));
    html! {
        <>
            if let Some(holds) = &status.link { <p>{say(holds)}</p> }
            if status.in_links.is_some() {
                <label class="link-rows">
                    <input type="checkbox" {checked} onchange={set.reform(move |_| !checked)} />{t!("import-link-include")}
                </label>
            }
        </>
    }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub draft: Shared<Draft>,
    /// Whether the draft may be about to change.
    pub busy: bool,
}

#[function_component]
pub fn Dialog(Props { draft, busy }: &Props) -> Html {
    let dialog = use_node_ref();
    use_effect_with(dialog.clone(), |dialog| {
        if let Some(dialog) = dialog.cast() {
            host::show_modal(&dialog);
        }
    });
    let (replay, set_replay) = use_switch(draft.replay == Some(true), *busy, |replay| ask(Request::Replay(replay)));
    let close = dialog.clone();
    let close = Callback::from(move |_: MouseEvent| {
        if let Some(dialog) = close.cast() {
            host::close_modal(&dialog);
        }
    });
    let commit = close.reform(|click| {
        act(Action::Change(Change::Import));
        click
    });
    let together = match &draft.findings {
        Ok(findings) if findings.is_empty() => html! {},
        Ok(findings) => {
            html! { <section aria-label={t!("import-together")}><h3>{t!("import-together")}</h3>{list(findings)}</section> }
        }
        Err(cause) => html! { <p class="problem" role="alert">{say(cause)}</p> },
    };
    html! {
        <dialog ref={dialog} class="import" aria-label={t!("import-title")} aria-busy={busy.to_string()} onclose={on(|_| ask(Request::Discard))}>
            <div class="top">
                <div><h2>{t!("import-title")}</h2><p class="muted">{t!("import-private")}</p></div>
                {icon_button(Icon::Close, t!("page-close"), close.clone())}
            </div>
            <div class="middle">
                {together}
                <div class="cards">{for draft.tables.iter().map(|table| html! { <Card key={table.name.clone()} table={table.clone()} /> })}</div>
                if let Some(sql) = &draft.sampling { <Sampling sql={sql.clone()} /> }
            </div>
            <div class="bottom">
                if draft.replay.is_some() { {replay_or_fit(replay, &set_replay)} }
                <span class="spacer" />
                <button onclick={close}>{t!("import-cancel")}</button>
                <button class="primary" disabled={!draft.is_usable} onclick={commit}>{t!("import-use")}</button>
            </div>
        </dialog>
    }
}

fn list(findings: &[Finding]) -> Html {
    let item = |finding: &Finding| {
        html! { <li class={finding.warns.then_some("warns")}>if finding.warns { {icon(Icon::Warning)} }{say(&finding.message)}</li> }
    };
    html! { if !findings.is_empty() { <ul class="findings">{for findings.iter().map(item)}</ul> } }
}

fn replay_or_fit(replay: bool, set: &Callback<bool>) -> Html {
    let choice = |value: bool, name: String, meaning: String| {
        html! {
            <label>
                <input type="radio" name="replay" checked={value == replay} onchange={set.reform(move |_| value)} />
                <span><b>{name}</b><small class="muted">{meaning}</small></span>
            </label>
        }
    };
    html! {
        <div class="choices" role="radiogroup" aria-label={t!("import-how")}>
            {choice(true, t!("import-replay"), t!("import-replay-meaning"))}
            {choice(false, t!("import-fit"), t!("import-fit-meaning"))}
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct SamplingProps {
    sql: [String; 2],
}

#[function_component]
fn Sampling(SamplingProps { sql }: &SamplingProps) -> Html {
    let (dialect, field) = (use_state(|| 0), use_node_ref());
    let dialects = [(0, t!("import-dialect-backticks")), (1, t!("import-dialect-double"))];
    let (chosen, source) = (dialect.clone(), field.clone());
    let copy = move |_| {
        if let Some(field) = source.cast() {
            host::copy_field(&field);
        }
    };
    html! {
        <details class="sampling">
            <summary>{t!("import-sampling")}</summary>
            <p class="muted">{t!("import-sampling-meaning")}</p>
            <div class="row">
                {tabs(t!("import-dialect"), &dialects, *dialect, Callback::from(move |dialect| chosen.set(dialect)))}
                <span class="spacer" />
                <button onclick={copy}>{t!("import-copy")}</button>
            </div>
            <textarea ref={field} class="mono" readonly=true aria-label={t!("import-sampling")} wrap="off"
                rows={sql[*dialect].lines().count().to_string()} value={sql[*dialect].clone()} />
        </details>
    }
}
