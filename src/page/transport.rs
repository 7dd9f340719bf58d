//! The controls that move the cursor, and the headline figures at it.

use yew::prelude::*;

use super::parts::{Icon, glyph, icon, icon_button, range, select};
use super::scale::clock;
use super::state::{Action, State, on};
use super::text::{figure, say, t};
use joinlab_protocol::cluster::Diagnosis;
use joinlab_protocol::{Direction, Figure, Frame, Job, Seek, quantity};
use joinlab_views::Landmark;

const SPEEDS: [f64; 6] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0];
const SCRUB_STEPS: usize = 500;

fn seek<E>(seek: Seek) -> Callback<E> {
    on(move |_| Action::Seek(seek))
}

pub fn view(state: &State, job: &Job, frame: &Frame) -> Html {
    let (picture, name) =
        if state.view_state.playing { (Icon::Pause, t!("page-pause")) } else { (Icon::Play, t!("page-play")) };
    let speeds = SPEEDS.map(|speed| t!("page-times", factor = speed));
    let speed = SPEEDS.iter().position(|speed| *speed == state.speed).unwrap_or(0);
    let banner = job.problem.as_ref().map(|_| t!("page-outdated")).or(frame.ending.as_ref().map(say));
    html! {
        <section class="panel transport" aria-label={t!("page-transport")} data-digest={frame.digest.clone()}>
            <div class="row">
                {icon_button(Icon::Start, t!("page-reset"), seek(Seek::Start))}
                {icon_button(Icon::Back, t!("page-step-back"), seek(Seek::Step(Direction::Back)))}
                <button class="primary play" onclick={on(|_| Action::PlayOrPause)}>{icon(picture)}{name}</button>
                {icon_button(Icon::Forward, t!("page-step-forward"), seek(Seek::Step(Direction::Forward)))}
                {icon_button(Icon::End, t!("page-to-end"), seek(Seek::End))}
                {select(t!("page-speed"), speeds, speed, on(|place: usize| Action::Speed(SPEEDS[place])))}
                {scrubber(state, frame)}
                <p class="clock">
                    <strong data-metric="clock">{clock(frame.now, frame.span)}</strong>
                    <span data-metric="events">{t!("page-events", count = frame.events[0], total = frame.events[1])}</span>
                </p>
                {jumps(frame)}
            </div>
            if let Some(banner) = banner { <p class="caution banner" role="status">{icon(Icon::Warning)}{banner}</p> }
            {frame.diagnosis.as_ref().filter(|_| job.problem.is_none()).map(|it| diagnosis(it, job))}
            {super::verdict::view(state, frame)}
            <dl class="figures">{for frame.figures.iter().map(|it| tile(it, frame.guesses.is_some()))}</dl>
            if let Some(share) = state.progress { <progress aria-label={t!("page-computing")} value={share.to_string()} /> }
        </section>
    }
}

fn diagnosis(Diagnosis { kind, text, about }: &Diagnosis, job: &Job) -> Html {
    html! {
        <p class="caution diagnosis" role="note" aria-label={t!("diagnosis-label")} data-kind={kind.clone()}>
            if kind != "healthy" { {icon(Icon::Warning)} }
            <span data-metric="diagnosis">{say(text)}</span>
            if job.cluster.is_some() { <b class="modelled" title={t!("cluster-modelled-meaning")}>{t!("cluster-modelled")}</b> }
            if let Some(time) = about { <button onclick={seek(Seek::Time(*time))}>{t!("diagnosis-go")}</button> }
        </p>
    }
}

fn scrubber(state: &State, frame: &Frame) -> Html {
    let [start, end] = frame.span;
    let step = (end - start).max(1.0) / SCRUB_STEPS as f64;
    let position = match state.seeking {
        Some(Seek::Time(time)) => ((time - start) / step).round() as usize,
        Some(Seek::End) => SCRUB_STEPS,
        _ if frame.at_end => SCRUB_STEPS,
        _ => ((frame.now - start) / step).round() as usize,
    };
    let slide = on(move |position| {
        Action::Seek(if position == SCRUB_STEPS { Seek::End } else { Seek::Time(start + position as f64 * step) })
    });
    range(t!("page-scrubber"), clock(frame.now, frame.span), position, SCRUB_STEPS, slide)
}

fn jumps(frame: &Frame) -> Html {
    let jumps = [
        (Direction::Forward, Landmark::Retraction, t!("page-next-retraction")),
        (Direction::Forward, Landmark::LateRow, t!("page-next-late-row")),
        (Direction::Forward, Landmark::Eviction, t!("page-next-eviction")),
        (Direction::Back, Landmark::Retraction, t!("page-previous-retraction")),
        (Direction::Back, Landmark::LateRow, t!("page-previous-late-row")),
        (Direction::Back, Landmark::Eviction, t!("page-previous-eviction")),
    ];
    let button = |(direction, landmark, name): (Direction, Landmark, String)| {
        let disabled = !frame.landmarks[direction as usize].contains(&landmark);
        html! { <button {disabled} onclick={seek(Seek::Jump(direction, landmark))}>{name}</button> }
    };
    html! {
        <details class="menu">
            <summary>{t!("page-jump")}</summary>
            <div class="popup">{for jumps.map(button)}</div>
        </details>
    }
}

fn tile(tile: &Figure, is_guess: bool) -> Html {
    let value = tile.value.map_or_else(|| t!("page-no-value"), |value| figure(quantity(tile.unit, value)));
    html! {
        <div title={say(&tile.meaning)}>
            <dt>{tile.fate.map(glyph)}{say(&tile.label)}</dt>
            <dd class={classes!("value", is_guess.then_some("guess"))} data-metric={tile.id.clone()}>{value}</dd>
            <dd class="detail">{say(&tile.detail)}</dd>
        </div>
    }
}
