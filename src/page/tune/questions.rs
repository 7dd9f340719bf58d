//! Asks for what Tune must not guess: how long partners take, and how late rows change.

use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::state::{Action, on};
use crate::text::t;
use joinlab_protocol::Change;
use joinlab_views::tuning::{Findings, UnknownDelay};

pub fn view(findings: &Findings) -> Html {
    let delay = |UnknownDelay { table, follows }: &UnknownDelay| {
        let fields =
            [(t!("tune-ask-median"), "40 s"), (t!("tune-ask-slow"), "20 min"), (t!("tune-ask-longest"), "2 h")];
        form(table, t!("tune-ask-delay", table = table, follows = follows), &fields, |table, typed| {
            let stated = ["p50", "p99", "p100"].into_iter().zip(typed).filter(|(_, typed)| !typed.trim().is_empty());
            let percentiles: Vec<_> = stated.map(|(name, typed)| format!("{name} = {typed}")).collect();
            Change::Delay(table, percentiles.join("; "))
        })
    };
    let changes = |table: &String| {
        form(table, t!("tune-ask-changes", table = table), &[(t!("tune-ask-mean"), "2 d")], |table, typed| {
            Change::ChangeAfter(table, typed.concat())
        })
    };
    let (delays, has_ttls) = (&findings.unknown_delays, findings.dials.iter().any(|dial| dial.is_state_ttl));
    let changing = if has_ttls { &findings.unknown_changes[..] } else { &[] };
    html! {
        if !delays.is_empty() || !changing.is_empty() {
            <section class="panel tune-questions" aria-label={t!("tune-questions")}>
                <div class="panel-head"><h2>{t!("tune-questions")}</h2></div>
                <div class="tune-body">
                    if !delays.is_empty() { <p>{t!("tune-why-delays")}</p> }
                    <>{for delays.iter().map(delay)}</>
                    if !changing.is_empty() { <p>{t!("tune-why-changes")}</p> }
                    <>{for changing.iter().map(changes)}</>
                </div>
            </section>
        }
    }
}

/// Each field has a label and an example. A third one may stay empty.
fn form(table: &str, question: String, fields: &[(String, &str)], answer: fn(String, Vec<String>) -> Change) -> Html {
    let table = table.to_owned();
    let inputs: Vec<_> = fields.iter().map(|_| NodeRef::default()).collect();
    let field = |(place, ((label, example), input)): (usize, (&(String, &str), &NodeRef))| {
        let placeholder = t!("tune-ask-example", example = *example);
        html! { <label>{label}<input type="text" ref={input} required={place < 2} {placeholder} /></label> }
    };
    let shown: Html = fields.iter().zip(&inputs).enumerate().map(field).collect();
    let key = table.clone();
    let onsubmit = on(move |event: SubmitEvent| {
        event.prevent_default();
        let typed = inputs.iter().filter_map(|input| Some(input.cast::<HtmlInputElement>()?.value()));
        Action::Change(answer(table.clone(), typed.collect()))
    });
    html! {
        <form {key} aria-label={question.clone()} {onsubmit}>
            <h3>{question}</h3>
            {shown}
            <button class="primary">{t!("tune-ask-use")}</button>
        </form>
    }
}
