//! Holds the CodeMirror editor of `www/js/editor.ts`, and keeps it in step with the state.

use serde::Serialize;
use yew::prelude::*;

use crate::host;
use crate::host::callback;
use crate::state::{Action, Shared, act};
use crate::text::{say, t};
use joinlab_protocol::{Job, Level, Place, Remark};

#[derive(Clone, Properties, PartialEq)]
pub struct Props {
    pub sql: Shared<String>,
    pub job: Shared<Job>,
    pub opened: u32,
    pub revealed: Option<Shared<Place>>,
    /// The text that a lesson points at.
    pub pointed: String,
}

/// CodeMirror's `Diagnostic`.
#[derive(Serialize)]
struct Underline {
    from: u32,
    to: u32,
    severity: &'static str,
    message: String,
}

fn underline(remark: &Remark) -> Option<Underline> {
    let severity = match remark.level {
        Level::Rejected | Level::Unsupported => "error",
        Level::Warning => "warning",
        Level::Note => "info",
    };
    remark.place.map(|[from, to]| Underline { from, to, severity, message: say(&remark.text) })
}

#[function_component]
pub fn Editor(props: &Props) -> Html {
    let node = use_node_ref();
    let (editor, shown) = (use_mut_ref(|| None), use_mut_ref(|| None::<Props>));
    let parent = node.clone();
    use_effect_with(props.clone(), move |props| {
        let Some(parent) = parent.cast() else { return };
        let typed = || callback!(|sql| act(Action::Typed(sql)));
        let mut editor = editor.borrow_mut();
        let editor = editor.get_or_insert_with(|| host::create_editor(&parent, &t!("page-sql-editor"), typed()));
        let (before, job) = (shown.replace(Some(props.clone())), &props.job);
        if before.as_ref().is_none_or(|before| before.sql != props.sql) {
            // A script opens at its join, which comes after all its tables.
            let is_new = before.as_ref().is_none_or(|before| before.opened != props.opened);
            let place = job.problem.as_ref().and_then(|it| it.place).or(job.joins.last().map(|join| join.place));
            editor.show(&props.sql, is_new.then(|| place.map_or(0, |[from, _]| from)));
        }
        if *props.sql == job.sql {
            let underlines: Vec<_> = job.problem.iter().chain(&job.advice).filter_map(underline).collect();
            editor.mark(host::to_js(&underlines));
        }
        if before.as_ref().is_none_or(|before| (&before.pointed, before.opened) != (&props.pointed, props.opened)) {
            editor.point(&props.pointed);
        }
        if let Some(place) = props.revealed.as_ref().filter(|_| before.is_some_and(|it| it.revealed != props.revealed))
        {
            editor.reveal(place[0], place[1]);
        }
    });
    html! { <div class="editor" ref={node} /> }
}
