//! The Why tab: a key search, the story, and the breakdown by fate with the rows behind it.

use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::{Props, chooser, notes, story};
use crate::parts::glyph;
use crate::text::{figure, say, t};
use joinlab_protocol::inspector::{Answer, Breakdown, Query};
use joinlab_views::Fate;

pub fn view(props: &Props, answer: &Answer) -> Html {
    let oninput = props.ask(|query, event: InputEvent| {
        let search = event.target_unchecked_into::<HtmlInputElement>().value();
        Query { search, selected: None, fate: None, first: [None; 2], ..query }
    });
    let found = answer.story.as_ref().map(|story| story.row);
    let onsubmit = props.ask(move |query, event: SubmitEvent| {
        event.prevent_default();
        Query { selected: found, ..query }
    });
    let choose = props.ask(|query, join| Query { join: Some(join), fate: None, first: [None; 2], ..query });
    html! {
        <>
            <div class="inspector-bar">
                <form role="search" {onsubmit}>
                    <input type="search" aria-label={t!("inspector-search")} placeholder={t!("inspector-search-hint")}
                        autocomplete="off" value={props.query.search.clone()} {oninput} />
                </form>
                { chooser(t!("inspector-choose-join"), &answer.choices, choose) }
                { notes(answer) }
            </div>
            <Scroller story={found}>
                if let Some(it) = &answer.story { { story::view(props, it) } }
                <div class="why-rows">
                    { for answer.breakdown.iter().map(|it| breakdown(props, it)) }
                    if answer.story.is_none() { <p class="inspector-note">{ t!("inspector-hint") }</p> }
                    <div class="inspector-lists">{ props.lists(answer) }</div>
                </div>
            </Scroller>
        </>
    }
}

#[derive(PartialEq, Properties)]
struct ScrollerProps {
    story: Option<joinlab_core::RowId>,
    children: Html,
}

/// Brings each new story into view, since the row may have been chosen far below it.
#[function_component]
fn Scroller(props: &ScrollerProps) -> Html {
    let element = use_node_ref();
    let scrolled = element.clone();
    use_effect_with(props.story, move |_| {
        if let Some(element) = scrolled.cast::<web_sys::Element>() {
            element.set_scroll_top(0);
        }
    });
    html! { <div class="why" ref={element}>{ props.children.clone() }</div> }
}

fn breakdown(props: &Props, breakdown: &Breakdown) -> Html {
    let chosen = props.query.fate;
    let toggle = |fate: Fate| {
        props.ask(move |query, _| Query {
            fate: Some(fate).filter(|_| chosen != Some(fate)),
            first: [None; 2],
            ..query
        })
    };
    let segment = |&(fate, count): &(Fate, u32)| {
        let class = chosen.is_some_and(|chosen| chosen != fate).then_some("dimmed");
        let style = format!("flex-grow:{count};background:var(--fate-{})", fate.slug());
        html! { <span {class} ~style={style} title={say(&fate.label())} onclick={toggle(fate)} /> }
    };
    // A chosen fate keeps its button while no row has it, or the filter could not be undone.
    let absent = chosen.filter(|chosen| breakdown.parts.iter().all(|(fate, _)| fate != chosen)).map(|fate| (fate, 0));
    let part = |(fate, count): (Fate, u32)| {
        html! {
            <button class="chip" key={fate as usize} data-fate={fate.slug()} aria-pressed={(chosen == Some(fate)).to_string()}
                onclick={toggle(fate)}>
                { glyph(fate) }{ say(&fate.label()) }{ " " }<b>{ figure(count) }</b>
            </button>
        }
    };
    html! {
        <div class="breakdown">
            <p>{ say(&breakdown.match_rate) }</p>
            <div class="breakdown-bar" aria-hidden="true">{ for breakdown.parts.iter().map(segment) }</div>
            <div class="breakdown-parts" role="group" aria-label={t!("inspector-breakdown")}>
                { for breakdown.parts.iter().copied().chain(absent).map(part) }
            </div>
        </div>
    }
}
