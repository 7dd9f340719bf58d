//! The ways back to work that was set aside: a list in the File menu, and a notice when an edit drops something.

use yew::prelude::*;

use super::parts::{Icon, icon, icon_button};
use super::state::{Action, on};
use super::text::{say, t};
use joinlab_protocol::Request;
use joinlab_protocol::history::{EarlierWork, History};

fn restore(work: &EarlierWork) -> Callback<MouseEvent> {
    let id = work.id;
    on(move |_| Action::Send(Request::Restore(id)))
}

pub fn menu(history: &History) -> Html {
    let entry = |work: &EarlierWork| {
        html! {
            <button onclick={restore(work)}>
                <span>{say(&work.title)}</span><small class="muted">{say(&work.reason)}</small>
            </button>
        }
    };
    html! {
        if !history.set_aside.is_empty() {
            <div class="earlier" role="group" aria-label={t!("work-earlier")}>
                <p class="muted">{t!("work-earlier")}</p>
                {for history.set_aside.iter().map(entry)}
            </div>
        }
    }
}

pub fn notice(history: &History) -> Option<Html> {
    let work = history.set_aside.first().filter(|_| !history.lost.is_empty())?;
    let lost = history.lost.iter().map(say).reduce(|list, item| t!("work-list", list = list, item = item))?;
    Some(html! {
        <div class="notice losses" role="alert">
            {icon(Icon::Warning)}
            <p>{t!("work-set-aside", lost = lost)}</p>
            <button onclick={restore(work)}>{t!("work-go-back")}</button>
            {icon_button(Icon::Close, t!("page-dismiss"), on(|_| Action::Dismiss))}
        </div>
    })
}
