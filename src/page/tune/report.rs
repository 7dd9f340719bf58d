//! The buttons that save the report as a page, and copy it as Markdown.

use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use super::{delays, sweep};
use crate::host;
use crate::parts::{Icon, icon};
use crate::state::Shared;
use crate::text::{figure, say, t};
use joinlab_core::msg;
use joinlab_protocol::tune::{Block, Document, Tuning};

const PICTURE: (u32, u32) = (440, 220);

#[derive(Properties, PartialEq)]
pub struct Props {
    pub tuning: Shared<Tuning>,
}

#[function_component]
pub fn Buttons(Props { tuning }: &Props) -> Html {
    let (field, copied) = (use_node_ref(), use_state(|| None::<Shared<Tuning>>));
    let report = Callback::from({
        let tuning = tuning.clone();
        move |()| document(&tuning)
    });
    let copy = {
        let (report, field, copied, tuning) = (report.clone(), field.clone(), copied.setter(), tuning.clone());
        move |event: MouseEvent| {
            let Some(field) = field.cast::<HtmlTextAreaElement>() else { return };
            field.set_value(&report.emit(()).markdown());
            match host::copy_field(&field) {
                true => copied.set(Some(tuning.clone())),
                false => host::download("join-tuning.md", field.value().as_bytes()),
            }
            // Copying took the focus.
            event.target_dyn_into::<web_sys::HtmlElement>().map(|button| button.focus());
        }
    };
    let save = move |_| host::download("join-tuning.html", report.emit(()).html(&t!("tune-language")).as_bytes());
    let disabled = tuning.findings.now.is_none() || tuning.outdated;
    html! {
        <div class="tune-report">
            <button {disabled} onclick={copy}>
                {if copied.as_ref() == Some(tuning) { t!("tune-copied") } else { t!("tune-copy-markdown") }}
            </button>
            <button {disabled} onclick={save}>{icon(Icon::Download)}{t!("tune-save-report")}</button>
            <textarea ref={field} class="sr-only" tabindex="-1" aria-hidden="true" readonly=true />
        </div>
    }
}

fn document(tuning: &Tuning) -> Document {
    let findings = &tuning.findings;
    let mut pictures = Vec::new();
    if let Some(swept) = &findings.sweep {
        pictures.extend(sweep::charts(swept).into_iter().map(|(title, metrics)| {
            let [across, up] = [0, 1].map(|axis| swept.axes.get(axis).map(|axis| axis.dial.label.clone()));
            let caption = match (across, up) {
                (Some(across), Some(up)) => t!("tune-caption-grid", figure = title, across = across, up = up),
                (Some(across), _) if metrics.len() > 1 => {
                    t!("tune-caption-percentiles", figure = title, across = across)
                }
                (across, _) => {
                    t!("tune-caption", figure = title, across = across.as_ref().map(say).unwrap_or_default())
                }
            };
            (caption, sweep::picture(tuning, swept, &metrics, PICTURE).0)
        }));
    }
    pictures.extend(
        findings
            .delays
            .iter()
            .map(|it| (t!("tune-caption-delays", title = it.title.clone()), delays::picture(it, PICTURE))),
    );
    let title = tuning.title.clone().unwrap_or_else(|| msg!("scenario-untitled"));
    let mut document = Document::new(title.into(), findings, &tuning.sql, pictures, figure);
    let link = tuning.fragment.as_deref().map(|it| Block::Link { label: t!("tune-open"), url: host::address(it) });
    document.blocks.splice(..0, link);
    document
}
