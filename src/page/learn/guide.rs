//! "Which join?": questions about the data, down to a join and a scenario of it.

use yew::prelude::*;

use super::pages::{Page, heading};
use super::prose::plain;
use super::route::{Route, flag, link};
use crate::text::t;
use joinlab_protocol::course::{Fork, Way};

pub fn view(page: &Page) -> Html {
    let guide = &page.course.guide;
    let last = guide.iter().find(|fork| Some(&fork.id) == page.route.at.as_ref()).or(guide.first());
    let before = |fork: &&Fork| guide.iter().find(|it| it.answers.iter().any(|way| way.to == fork.id));
    let mut path: Vec<_> = std::iter::successors(last, before).take(guide.len()).collect();
    path.reverse();
    let answer = |way: &Way| {
        let class = if path.iter().any(|fork| fork.id == way.to) { "button option chosen" } else { "button option" };
        link(page.route.reading("guide", Some(&way.to)), class, html! { <span>{page.reader.line(&way.text)}</span> })
    };
    let fork = |fork: &&Fork| {
        let lesson = fork.lesson.as_deref().and_then(|name| page.course.lesson(name));
        html! {
            <section class={if fork.answers.is_empty() { "fork outcome" } else { "fork" }}>
                <h3>{page.reader.line(&fork.title)}</h3>
                {page.reader.paragraphs(&fork.text)}
                <div class="ways">
                    {for fork.answers.iter().map(answer)}
                    if fork.show.is_some() {
                        {link(Route { show: flag(true), ..page.route.clone() }, "button primary", t!("learn-open-scenario"))}
                    }
                    {lesson.map(|it| link(page.route.of_lesson(&it.name), "button", t!("learn-take", title = plain(&it.title))))}
                </div>
            </section>
        }
    };
    html! { <>{heading(t!("learn-guide"), t!("learn-guide-lead"))}{for path.iter().map(fork)}</> }
}
