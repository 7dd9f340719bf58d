//! The column beside the scenario: one page of a lesson, or what a claim's scenario shows.

use yew::prelude::*;

use super::prose::{Reader, plain};
use super::route::{Route, link};
use super::{Event, Learning, raise};
use crate::parts::{Icon, caution, icon, icon_button};
use crate::text::{figure, say, t};
use joinlab_protocol::learn::{Card, Goal, Grade, Kind};

pub fn button(class: &'static str, content: impl Into<Html>, event: impl Fn() -> Event + 'static) -> Html {
    html! { <button {class} onclick={move |_| raise(event())}>{content.into()}</button> }
}

pub fn view(learning: &Learning) -> Html {
    let route = &learning.route;
    let terms = learning.course.as_deref().map_or(&[][..], |course| &course.terms);
    let content = match (&learning.card, &learning.failed) {
        _ if !route.has_card() => return Html::default(),
        (Some(card), _) if route.has_lesson() => lesson(learning, card, Reader { terms, figures: &card.figures }),
        (Some(card), _) => exhibit(learning, card, Reader { terms, figures: &card.figures }),
        (None, failed) => html! { <div class="lesson-body"><p role="alert">{failed.as_ref().map(say)}</p></div> },
    };
    let (back, name) = match route.learn.as_deref().filter(|_| !route.has_lesson()) {
        Some("guide") => (Route { show: None, ..route.clone() }, t!("learn-guide")),
        Some(_) => (Route { show: None, ..route.clone() }, t!("learn-claims")),
        None => (route.up(), if route.agenda.is_some() { t!("learn-agenda") } else { t!("learn-all-lessons") }),
    };
    let has_notes = route.present.is_some() && learning.card.as_ref().is_some_and(|card| !card.notes.is_empty());
    html! {
        <aside class="panel lesson" aria-label={t!("learn-lesson")}>
            <div class="panel-head">
                {link(back, "up", html! { <>{icon(Icon::Back)}{name}</> })}
                <span class="spacer" />
                if has_notes { {button("quiet", t!("learn-notes-button"), || Event::Notes)} }
                {icon_button(Icon::Reset, t!("learn-reset"), Callback::from(|_| raise(Event::Reset)))}
                if route.present.is_none() { {super::present()} }
            </div>
            {content}
        </aside>
    }
}

fn exhibit(learning: &Learning, card: &Card, reader: Reader) -> Html {
    let Some((title, text, _)) = learning.exhibit() else { return Html::default() };
    let is_claim = learning.route.learn.as_deref() == Some("claims");
    html! {
        <div class="lesson-body" tabindex="0">
            if is_claim { <p class="kind false">{t!("learn-claim")}</p> }
            <h2>{reader.line(title)}</h2>
            if is_claim { <p class="kind">{t!("learn-truth")}</p> }
            {reader.paragraphs(text)}
            {reader.paragraphs(&card.text)}
        </div>
    }
}

pub fn kind_name(kind: Kind) -> String {
    match kind {
        Kind::Incident => t!("learn-incident"),
        Kind::Step => t!("learn-step"),
        Kind::Prediction => t!("learn-prediction"),
        Kind::Challenge => t!("learn-challenge"),
        Kind::Solution => t!("learn-solution"),
    }
}

fn lesson(learning: &Learning, card: &Card, reader: Reader) -> Html {
    let pages = card.kinds.len();
    let dot = |(page, kind): (usize, &Kind)| {
        let label = t!("learn-page", kind = kind_name(*kind), page = page + 1, pages = pages);
        html! {
            <button aria-label={label.clone()} title={label} class={classes!((page < card.page).then_some("past"))}
                aria-current={(page == card.page).then_some("step")} onclick={move |_| raise(Event::Turn(page))} />
        }
    };
    let option = |(place, text)| {
        button("option", html! { <><kbd>{place + 1}</kbd><span>{reader.line(text)}</span></> }, move || {
            Event::Guess(place)
        })
    };
    html! {
        <>
            <div class="lesson-title">
                <h2>{plain(&card.title)}</h2>
                <nav class="dots" aria-label={t!("learn-pages")}>{for card.kinds.iter().enumerate().map(dot)}</nav>
            </div>
            <div class="lesson-body" tabindex="0" aria-live="polite">
                <p class="kind">{t!("learn-page", kind = kind_name(card.kind()), page = card.page + 1, pages = pages)}</p>
                {answer(learning, card, reader)}
                {reader.paragraphs(&card.text)}
                {for card.options.iter().enumerate().map(option)}
                if card.kind() == Kind::Challenge { {challenge(learning, card, reader)} }
                if card.kind() == Kind::Solution { {changes(card)}{goals(&card.goals)} }
                if learning.notes && learning.route.present.is_some() {
                    <div class="notes">{reader.paragraphs(&card.notes)}</div>
                }
            </div>
            {footer(learning, card)}
        </>
    }
}

fn answer(learning: &Learning, card: &Card, reader: Reader) -> Html {
    let Some((right, text, figures)) = &card.answer else { return Html::default() };
    let (class, verdict) = match learning.guess.filter(|(asked, _)| asked + 1 == card.page) {
        Some((_, guess)) if guess == *right => ("right", t!("learn-right")),
        Some(_) => ("wrong", t!("learn-wrong")),
        None => ("", t!("learn-answer")),
    };
    html! { <p class={classes!("verdict", class)}><strong>{verdict}</strong>{Reader { figures, ..reader }.line(text)}</p> }
}

fn challenge(learning: &Learning, card: &Card, reader: Reader) -> Html {
    let grade = learning.grade.as_ref();
    let hint = |hint| html! { <div class="hint-box">{reader.paragraphs(hint)}</div> };

    let (shown, all) = (learning.hints, card.hints.len());
    let is_solved = grade.is_some_and(Grade::passes);
    html! {
        <>
            {goals(grade.map_or(&card.goals, |grade| &grade.goals))}
            if is_solved { <p class="verdict right"><strong>{t!("learn-passed")}</strong>{t!("learn-passed-detail")}</p> }
            {grade.and_then(|grade| grade.problem.as_ref()).map(|problem| caution(say(problem)))}
            if grade.is_some_and(|grade| grade.strayed) { {caution(t!("learn-strayed"))} }
            {for card.hints.iter().take(shown).map(hint)}
            if shown < all && !is_solved { {button("", t!("learn-hint", hint = shown + 1, hints = all), || Event::Hint)} }
        </>
    }
}

pub fn goals(goals: &[Goal]) -> Html {
    let goal = |goal: &Goal| {
        let (picture, state) =
            if goal.met { (Icon::Check, t!("learn-met")) } else { (Icon::Close, t!("learn-not-met")) };
        html! {
            <li data-met={goal.met.to_string()}>
                {icon(picture)}
                <span>{say(&goal.label)}<small>{t!("learn-goal", wanted = goal.wanted.clone())}</small></span>
                <b>{figure(goal.value.clone())}</b><span class="sr-only">{state}</span>
            </li>
        }
    };
    let has_answers = goals.iter().any(|goal| goal.is_about_correctness);
    html! {
        <>
            <ul class="goals-met" aria-label={t!("learn-goals")}>{for goals.iter().map(goal)}</ul>
            if has_answers { <p class="muted small">{t!("learn-correct-meaning")}</p> }
        </>
    }
}

/// What the solution does to the SQL.
pub fn changes(card: &Card) -> Html {
    let [old, new] = &card.changes;
    html! {
        if !old.is_empty() || !new.is_empty() {
            <div class="sql-changes">
                {for old.iter().map(|line| html! { <del>{line}</del> })}
                {for new.iter().map(|line| html! { <ins>{line}</ins> })}
            </div>
        }
    }
}

fn footer(learning: &Learning, card: &Card) -> Html {
    let is_solved = learning.grade.as_ref().is_some_and(Grade::passes);
    let onward = if learning.next_lesson().is_some() { t!("learn-next-lesson") } else { t!("learn-finish") };
    let after = learning.after_lesson();
    // One button in one place, so that it keeps the focus from page to page.
    let (class, name) = match (card.kind(), card.kinds.get(card.page + 1)) {
        (Kind::Prediction, _) => ("", t!("learn-skip")),
        (Kind::Challenge, _) => ("", t!("learn-show-solution")),
        (_, Some(Kind::Challenge)) => ("primary", t!("learn-to-challenge")),
        (_, Some(_)) => ("primary", t!("learn-next")),
        (_, None) => ("primary", onward.clone()),
    };
    html! {
        <div class="lesson-foot">
            <button disabled={card.page == 0} onclick={|_| raise(Event::Back)}>{t!("learn-back")}</button>
            <span class="spacer" />
            {button(class, name, || Event::Next)}
            if is_solved { {button("primary", onward, move || Event::Go(Box::new(after.clone())))} }
        </div>
    }
}
