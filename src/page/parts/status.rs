//! What stands in for a result, or warns of one.

use yew::prelude::*;

use super::{Icon, icon};
use crate::text::t;
use joinlab_protocol::Job;

pub fn caution(text: String) -> Html {
    html! { <p class="caution">{icon(Icon::Warning)}{text}</p> }
}

/// A mode's panels while it has nothing to show.
pub fn empty_workspace(job: &Job) -> Html {
    let why = if job.problem.is_some() { t!("page-nothing-runs") } else { t!("page-computing") };
    html! { <div class="panel workspace"><p class="empty">{why}</p></div> }
}
