//! The course's first page: its lessons, and how far the learner has come.

use yew::prelude::*;

use super::card::button;
use super::pages::{Page, heading};
use super::prose::plain;
use super::route::link;
use super::tools::Copy;
use super::{Event, Record};
use crate::parts::{Icon, icon};
use crate::text::t;
use joinlab_protocol::course::{Entry, Part};

pub fn view(page: &Page) -> Html {
    let (course, progress) = (page.course, &page.learning.progress);
    let (order, solved, lessons) = (course.order(None), progress.solved(course), course.lessons.len());
    let start = order.iter().find(|lesson| !progress.is_solved(&lesson.name)).map(|lesson| {
        let (title, reached) = (plain(&lesson.title), progress.of(&lesson.name).map_or(0, |record| record.page));
        let name = if progress.records.is_empty() { t!("learn-start") } else { t!("learn-continue", title = title) };
        link(page.route.of_lesson(&lesson.name).on_page(reached), "button primary", name)
    });
    let tile = |lesson: &Entry| {
        let number = order.iter().position(|it| it.name == lesson.name).unwrap_or_default() + 1;
        let is_solved = progress.is_solved(&lesson.name);
        let minutes = || t!("learn-minutes", minutes = lesson.minutes);
        let content = html! {
            <>
                <span class="number">if is_solved { {icon(Icon::Check)} } else { {number} }</span>
                <strong>{plain(&lesson.title)}</strong>
                <span>{page.reader.line(&lesson.summary)}</span>
                <small>{progress.of(&lesson.name).map_or_else(minutes, Record::describe)}</small>
            </>
        };
        link(page.route.of_lesson(&lesson.name), if is_solved { "tile solved" } else { "tile" }, content)
    };
    let part = |part: &Part| {
        let tiles = part.lessons.iter().filter_map(|name| course.lesson(name)).map(tile);
        html! { <><h3>{plain(&part.title)}</h3><div class="tiles">{for tiles}</div></> }
    };
    html! {
        <>
            {heading(t!("learn-title"), t!("learn-lead"))}
            <div class="row start">
                {start}
                <progress aria-label={t!("learn-progress")} value={solved.to_string()} max={lessons.to_string()} />
                <span class="muted">{t!("learn-solved-count", solved = solved, lessons = lessons)}</span>
            </div>
            {for course.parts.iter().map(part)}
            if !progress.records.is_empty() {
                <h3>{t!("learn-results")}</h3>
                <Copy label={t!("learn-results")} action={t!("learn-copy-results")} text={progress.summary(course)} />
                <p class="row muted">{t!("learn-results-stay")}{button("quiet", t!("learn-forget"), || Event::ClearResults)}</p>
            }
            if progress.can_restore {
                <p class="row cleared" role="status">
                    {t!("learn-cleared")}
                    {button("", t!("learn-restore"), || Event::RestoreResults)}
                    {button("quiet", t!("learn-delete-cleared"), || Event::DeleteClearedResults)}
                </p>
            }
            <h3>{t!("learn-own")}</h3>
            <p class="muted">{t!("learn-own-how")}</p>
        </>
    }
}
