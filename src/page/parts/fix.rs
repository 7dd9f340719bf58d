//! A fix's button, with what running the fix showed.

use yew::prelude::*;

use crate::state::{Action, Shared, on};
use crate::text::{say, t};
use joinlab_protocol::{Change, Fix, Patch};
use joinlab_views::proof::{Proof, Verdict};

/// What every fix on the page needs to know. The root component provides it.
#[derive(Clone, PartialEq)]
pub struct FixContext {
    /// The editor's text.
    pub sql: Shared<String>,
    pub proofs: Vec<Shared<(Patch, Proof)>>,
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub fix: Fix,
    /// Of the button.
    pub class: Classes,
    /// Whether it mends an error. The job then has no result to lose, so the button does not wait for the proof.
    #[prop_or_default]
    pub mends_error: bool,
}

#[function_component]
pub fn FixButton(Props { fix, class, mends_error }: &Props) -> Html {
    let context = use_context::<FixContext>().expect("the root component provides it");
    let Some(patch) = fix.patch.clone() else { return html! { <p>{say(&fix.label)}</p> } };
    let is_current = patch.before == *context.sql;
    let proof = context.proofs.iter().find(|proved| proved.0 == patch).map(|proved| &proved.1);
    let (standing, lines) = match proof {
        _ if !is_current => ("outdated", vec![t!("proof-outdated")]),
        None => ("running", vec![t!("proof-running")]),
        Some(proof) => (name(proof.verdict), proof.sentences().iter().map(say).collect()),
    };
    let is_offered = is_current && proof.map_or(*mends_error, Proof::is_offered);
    let onclick = on(move |_| Action::Change(Change::Patch(patch.clone())));
    html! {
        <div class="proof" data-proof={standing}>
            <button class={class.clone()} disabled={!is_offered} {onclick}>{say(&fix.label)}</button>
            {for lines.into_iter().map(|line| html! { <p>{line}</p> })}
        </div>
    }
}

fn name(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Safe => "safe",
        Verdict::ChangesRows => "changes-rows",
        Verdict::LosesRows => "loses-rows",
        Verdict::Withheld => "withheld",
        Verdict::Runs => "runs",
        Verdict::Unproved => "unproved",
    }
}
