//! The pages of the course that stand in the scenario's place, and the links between them.

use yew::prelude::*;

use super::prose::{Reader, plain};
use super::route::{Route, link};
use super::{Learning, agenda, contents, guide, key, reference};
use crate::text::{say, t};
use joinlab_protocol::course::Course;

/// What each page is drawn from.
pub struct Page<'a> {
    pub learning: &'a Learning,
    pub route: &'a Route,
    pub course: &'a Course,
    pub reader: Reader<'a>,
}

pub fn view(learning: &Learning) -> Html {
    let route = &learning.route;
    let Some(course) = learning.course.as_deref() else {
        return html! { <p class="empty" role="status">{learning.failed.as_ref().map_or_else(|| t!("page-loading"), say)}</p> };
    };
    let page = Page { learning, route, course, reader: Reader { terms: &course.terms, figures: &[] } };
    let followed = route.agenda.as_deref().and_then(|name| course.agenda(name));
    let content = match (route.learn.as_deref(), followed) {
        (Some("guide"), _) => guide::view(&page),
        (Some("claims"), _) => reference::claims(&page),
        (Some("glossary"), _) => reference::glossary(&page),
        (Some("key"), _) => key::view(&page, followed),
        (None, Some(followed)) => agenda::view(&page, followed),
        _ => contents::view(&page),
    };
    let entry = |to: Route, name: String| {
        let is_here = to.learn == route.learn && (to.learn.is_some() || to.agenda == route.agenda);
        link(to, if is_here { "here" } else { "" }, name)
    };
    let agendas = course
        .agendas
        .iter()
        .map(|it| entry(Route { agenda: Some(it.name.clone()), ..route.outside() }, plain(&it.title)));
    html! {
        <div class="panel course">
            <nav aria-label={t!("learn-course")}>
                {entry(route.contents(), t!("learn-lessons"))}
                {entry(route.reading("guide", None), t!("learn-guide"))}
                {entry(route.reading("claims", None), t!("learn-claims"))}
                {entry(route.reading("glossary", None), t!("learn-glossary"))}
                <h2>{t!("learn-for-trainers")}</h2>
                {for agendas}
                {entry(route.reading("key", None), t!("learn-key"))}
            </nav>
            <div class="course-page" tabindex="0"><article>{content}</article></div>
        </div>
    }
}

pub fn heading(title: String, lead: impl Into<Html>) -> Html {
    html! { <><h2>{title}</h2><p class="lead">{lead.into()}</p></> }
}
