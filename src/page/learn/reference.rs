//! The pages for looking things up: false claims, and the glossary.

use yew::prelude::*;

use super::pages::{Page, heading};
use super::prose::plain;
use super::route::{Route, flag, link};
use crate::parts::{Icon, icon};
use crate::text::t;
use joinlab_protocol::course::{Claim, Term};

pub fn claims(page: &Page) -> Html {
    let claim = |claim: &Claim| {
        let shown = Route { show: flag(true), ..page.route.reading("claims", Some(&claim.id)) };
        html! {
            <>
                if !claim.heading.is_empty() { <h3>{plain(&claim.heading)}</h3> }
                <section class={classes!("claim", (page.route.at.as_ref() == Some(&claim.id)).then_some("sought"))}>
                    <h4>{icon(Icon::Close)}<span>{page.reader.line(&claim.claim)}</span></h4>
                    <div>{page.reader.paragraphs(&claim.truth)}</div>
                    if claim.show.is_some() { {link(shown, "button", t!("learn-see-it"))} }
                </section>
            </>
        }
    };
    html! { <>{heading(t!("learn-claims"), t!("learn-claims-lead"))}{for page.course.claims.iter().map(claim)}</> }
}

pub fn glossary(page: &Page) -> Html {
    let term = |term: &Term| html! { <><dt>{plain(&term.name)}</dt><dd>{page.reader.line(&term.text)}</dd></> };
    html! {
        <>
            {heading(t!("learn-glossary"), t!("learn-glossary-lead"))}
            <dl class="glossary">{for page.course.terms.iter().map(term)}</dl>
        </>
    }
}
