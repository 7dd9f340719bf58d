//! The job's subtasks with their shares of time and state, and the incidents of the run.

use yew::prelude::*;

use super::Props;
use crate::parts::command_list;
use crate::state::{Action, on};
use crate::text::{say, t};
use joinlab_protocol::cluster::{Chain, Incident, IncidentKind, Overview, Subtask, Track};
use joinlab_protocol::{Change, Frame, Seek};

/// The classes of [`Subtask::time`].
const USES: [&str; 3] = ["busy", "waiting", "backpressured"];

pub fn view(Props { frame, .. }: &Props) -> Html {
    let Some(overview) = &frame.cluster else { return html! { <p class="empty">{t!("page-computing")}</p> } };
    let names = [t!("cluster-busy"), t!("cluster-waiting"), t!("cluster-backpressured"), t!("cluster-state")];
    let keys = USES.into_iter().chain(["state"]).zip(names);
    html! {
        <>
            if overview.chains.is_empty() {
                <div class="empty no-cluster">
                    <p>{t!("cluster-invitation")}</p>
                    <button class="primary" onclick={switch(true)}>{t!("cluster-turn-on")}</button>
                </div>
            } else {
                <div class="chains" tabindex="0" role="group" aria-label={t!("cluster-subtasks")}>
                    {for overview.chains.iter().map(chain)}
                </div>
            }
            {for overview.tracks.iter().map(|it| track(it, frame))}
            if let Some(period) = &overview.period {
                <div class="legend">
                    {for keys.map(|(class, name)| html! { <span class="key"><i class={classes!("use", class)} />{name}</span> })}
                    <span class="muted">{say(period)}</span>
                </div>
            }
        </>
    }
}

pub fn switch<E>(to: bool) -> Callback<E> {
    on(move |_| Action::Change(Change::Cluster(to)))
}

pub fn tools(frame: &Frame) -> Html {
    let Some(Overview { offers, offers_label: label, .. }) = frame.cluster.as_deref() else { return html! {} };
    let names: Vec<_> = offers.iter().map(|(name, _)| say(name)).collect();
    let offers = offers.clone();
    let pick = on(move |place: usize| Action::Change(Change::AddIncident(offers[place].1.clone())));
    html! { <div class="row tools">{command_list(t!("cluster-add-incident"), say(label), names, pick)}</div> }
}

fn chain(chain: &Chain) -> Html {
    let has_state = chain.subtasks.iter().any(|subtask| subtask.state > 0.0);
    let bar = |class: &'static str, share: f64| html! { <i class={classes!("use", class)} ~style={format!("height:{:.1}%", share * 100.0)} /> };
    let subtask = |subtask: &Subtask| {
        let text = say(&subtask.text);
        html! {
            <div role="img" aria-label={text.clone()} title={text}>
                <span class="time">{for USES.into_iter().zip(subtask.time).map(|(class, share)| bar(class, share))}</span>
                if has_state { <span>{bar("state", subtask.state)}</span> }
            </div>
        }
    };
    html! {
        <div class="threads">
            <h3 title={chain.name.clone()}>{&chain.name}<span class="muted">{t!("page-times", factor = chain.subtasks.len())}</span></h3>
            <div class="loads">{for chain.subtasks.iter().map(subtask)}</div>
            <ul>{for chain.facts.iter().map(|(id, fact)| html! { <li data-metric={id.clone()}>{say(fact)}</li> })}</ul>
        </div>
    }
}

fn track(track: &Track, frame: &Frame) -> Html {
    let [start, end] = frame.span;
    let percent = |time: f64| ((time - start) / (end - start).max(1.0)).clamp(0.0, 1.0) * 100.0;
    let incident = |incident: &Incident| {
        let ([from, to], text) = (incident.times, say(&incident.text));
        let style = format!("left:{:.2}%;width:{:.2}%", percent(from), percent(to) - percent(from));
        let class = match incident.kind {
            IncidentKind::Harmful => "harmful",
            IncidentKind::Completed => "completed",
            IncidentKind::Running => "running",
        };
        html! {
            <i role="img" {class} ~style={style} aria-label={text.clone()}
                title={text} onclick={on(move |_| Action::Seek(Seek::Time(from.midpoint(to))))} />
        }
    };
    html! {
        <div class="track" role="group" aria-label={say(&track.name)}>
            <span>{say(&track.name)}</span>
            <div>{for track.spans.iter().map(incident)}<b ~style={format!("left:{:.2}%", percent(frame.now))} /></div>
        </div>
    }
}
