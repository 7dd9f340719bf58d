//! The selected row's story, and links from one row to another.

use yew::prelude::*;

use super::{Props, cells};
use crate::parts::{FixButton, Icon, glyph, icon_button};
use crate::text::{say, t};
use joinlab_protocol::inspector::{Query, Related, Story, StoryStep, Target};

pub fn view(props: &Props, story: &Story) -> Html {
    let clear =
        props.ask(|query, _| Query { selected: None, output: None, search: String::new(), first: [None; 2], ..query });
    let value = |(name, cell): &(String, _)| html! { <div><dt>{ name }</dt><dd>{ cells::view(cell) }</dd></div> };
    html! {
        <article class="story" aria-label={t!("inspector-story")} data-fate={story.fate.map(|fate| fate.slug())}>
            <header>
                { headline(story) }
                { icon_button(Icon::Close, t!("inspector-close"), clear) }
            </header>
            if let Some(fix) = story.fix.clone() { <FixButton class="primary story-fix" {fix} /> }
            <ol class="story-steps">{ for story.steps.iter().map(|it| step(props, it)) }</ol>
            { related(props, &story.related) }
            <dl class="story-values">{ for story.values.iter().map(value) }</dl>
        </article>
    }
}

/// The headline alone, with the way to the rest.
pub fn summary(props: &Props, story: &Story) -> Html {
    let onclick = props.follow(Target { row: Some(story.row), output: None });
    html! { <>{ headline(story) }<button class="chip" {onclick}>{ t!("inspector-whole-story") }</button></> }
}

fn headline(story: &Story) -> Html {
    html! { <p class="story-headline">{ for story.fate.map(glyph) }<span>{ say(&story.headline) }</span></p> }
}

fn step(props: &Props, step: &StoryStep) -> Html {
    let text = match step.other {
        None => html! { <span>{ say(&step.text) }</span> },
        row => html! {
            <button onclick={props.follow(Target { row, output: None })}>{ say(&step.text) }</button>
        },
    };
    html! { <li><span class="story-time">{ say(&step.at) }{ for step.fate.map(glyph) }</span>{ text }</li> }
}

pub fn related(props: &Props, related: &[Related]) -> Html {
    let link = |(label, target): &(_, Target)| {
        html! { <button class="chip" onclick={props.follow(*target)}>{ say(label) }</button> }
    };
    let group = |group: &Related| {
        html! { <p class="story-related"><span>{ say(&group.caption) }</span>{ for group.links.iter().map(link) }</p> }
    };
    related.iter().map(group).collect()
}
