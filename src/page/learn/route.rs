//! Where in the course the page is. The address holds it as its query, beside the scenario in its fragment.

use serde::{Deserialize, Serialize};
use yew::prelude::*;

use super::{Event, host, raise};
use crate::host::to_js;
use joinlab_protocol::learn::split_links;

/// Each field but `link` is a parameter of the query. A flag is an empty text.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Route {
    /// A page of the course: `guide`, `claims`, `glossary`, `key` or, if empty, its contents.
    pub learn: Option<String>,
    pub agenda: Option<String>,
    pub lesson: Option<String>,
    /// Of the lesson, from 1.
    pub page: Option<String>,
    /// A claim, or a fork of the guide.
    pub at: Option<String>,
    /// Whether the scenario of that is open.
    pub show: Option<String>,
    pub present: Option<String>,
    pub embed: Option<String>,
    /// The link to a lesson that the fragment begins with, if it does.
    pub link: Option<String>,
}

pub fn flag(on: bool) -> Option<String> {
    on.then(String::new)
}

impl Route {
    pub fn current() -> Self {
        let route: Self = serde_wasm_bindgen::from_value(host::route()).unwrap_or_default();
        Self { link: route.link.as_deref().map(|fragment| split_links(fragment).0.to_owned()), ..route }
    }

    pub fn address(&self) -> String {
        host::href(to_js(self))
    }

    pub fn has_lesson(&self) -> bool {
        self.lesson.is_some() || self.link.is_some()
    }

    /// What the attempt at the lesson's challenge is stored under. A link ends in a checksum of its lesson.
    pub fn lesson_name(&self) -> Option<String> {
        let of_link = |link: &String| format!("link:{}:{}", link.len(), &link[link.len().saturating_sub(16)..]);
        self.link.as_ref().map(of_link).or_else(|| self.lesson.clone())
    }

    /// Whether a card stands beside the scenario.
    pub fn has_card(&self) -> bool {
        self.has_lesson() || (self.learn.is_some() && self.show.is_some())
    }

    /// Whether a page of the course stands in the scenario's place.
    pub fn is_reading(&self) -> bool {
        !self.has_card() && (self.learn.is_some() || self.agenda.is_some())
    }

    /// From 0.
    pub fn page(&self) -> usize {
        self.page.as_ref().and_then(|page| page.parse::<usize>().ok()).unwrap_or(1).saturating_sub(1)
    }

    pub fn on_page(&self, page: usize) -> Self {
        Self { page: (page > 0).then(|| (page + 1).to_string()), ..self.clone() }
    }

    /// The scenario alone.
    pub fn outside(&self) -> Self {
        Self { embed: self.embed.clone(), ..Self::default() }
    }

    pub fn contents(&self) -> Self {
        Self { learn: flag(true), ..self.outside() }
    }

    /// The agenda that is being followed, or else the contents.
    pub fn up(&self) -> Self {
        if self.agenda.is_some() { Self { agenda: self.agenda.clone(), ..self.outside() } } else { self.contents() }
    }

    pub fn reading(&self, page: &str, at: Option<&str>) -> Self {
        Self { learn: Some(page.into()), at: at.map(String::from), ..self.up() }
    }

    pub fn of_lesson(&self, name: &str) -> Self {
        Self { lesson: Some(name.into()), learn: None, present: self.present.clone(), ..self.up() }
    }
}

/// A real link, which a plain click follows without loading the page again.
pub fn link(to: Route, class: &'static str, content: impl Into<Html>) -> Html {
    let href = to.address();
    let onclick = move |event: MouseEvent| {
        if !(event.ctrl_key() || event.meta_key() || event.shift_key()) {
            event.prevent_default();
            raise(Event::Go(Box::new(to.clone())));
        }
    };
    html! { <a {href} {class} {onclick}>{content.into()}</a> }
}
