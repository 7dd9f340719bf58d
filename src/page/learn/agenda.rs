//! A workshop's timetable, with the speaker's notes.

use yew::prelude::*;

use super::pages::{Page, heading};
use super::prose::plain;
use super::route::{Route, flag, link};
use super::tools::{Copy, print};
use crate::parts::{Icon, icon};
use crate::text::t;
use joinlab_protocol::course::{Agenda, Item};

pub fn view(page: &Page, agenda: &Agenda) -> Html {
    let (route, mut elapsed) = (page.route, 0);
    let item = |item: &Item| {
        let lesson = item.lesson.as_deref().and_then(|name| page.course.lesson(name));
        let start = format!("{}:{:02}", elapsed / 60, elapsed % 60);
        elapsed += item.minutes;
        let title = match (lesson, &item.link) {
            (Some(lesson), _) => link(route.of_lesson(&lesson.name), "", plain(&lesson.title)),
            (_, Some(to)) => link(route.reading(to, None), "", plain(&item.title)),
            _ => plain(&item.title).into(),
        };
        let has_notes = lesson.is_some() || !item.notes.is_empty();
        html! {
            <li>
                <time>{start}</time>
                <h3>{title}if lesson.is_some_and(|it| page.learning.progress.is_solved(&it.name)) { {icon(Icon::Check)} }</h3>
                <small>{t!("learn-minutes", minutes = item.minutes)}</small>
                {lesson.map(|lesson| html! { <p class="muted">{page.reader.line(&lesson.summary)}</p> })}
                if has_notes {
                    <details class="speaker">
                        <summary>{t!("learn-notes")}</summary>
                        {page.reader.paragraphs(&item.notes)}
                        {lesson.map(|lesson| page.reader.paragraphs(&lesson.notes))}
                    </details>
                }
            </li>
        }
    };
    let items: Html = agenda.items.iter().map(item).collect();
    let first = page.course.order(Some(&agenda.name)).first().map(|lesson| route.of_lesson(&lesson.name));
    html! {
        <>
            {heading(plain(&agenda.title), page.reader.line(&agenda.summary))}
            <div class="row start">
                {first.clone().map(|first| link(first, "button primary", t!("learn-start")))}
                {first.map(|first| link(Route { present: flag(true), ..first }, "button", t!("learn-present")))}
                {link(route.reading("key", None), "button", t!("learn-key"))}
                {print()}
            </div>
            <Copy label={t!("learn-agenda-link")} action={t!("learn-copy-link")} text={route.address()} />
            <ol class="agenda">{items}</ol>
        </>
    }
}
