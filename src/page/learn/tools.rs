//! Small controls: copying, printing, presenting and embedding.

use yew::prelude::*;

use super::card::button;
use super::route::{Route, flag};
use super::{Event, Learning, host, raise};
use crate::host::copy_field;
use crate::parts::{Icon, icon, icon_button};
use crate::text::t;

#[derive(Properties, PartialEq)]
pub struct CopyProps {
    pub label: String,
    pub action: String,
    pub text: String,
}

#[function_component]
pub fn Copy(CopyProps { label, action, text }: &CopyProps) -> Html {
    let (field, copied) = (use_node_ref(), use_state(|| None));
    let onclick = {
        let (field, copied, text) = (field.clone(), copied.setter(), text.clone());
        move |_| copied.set(Some(text.clone()).filter(|_| field.cast().is_some_and(|field| copy_field(&field))))
    };
    html! {
        <div class="copy">
            <textarea ref={field} readonly=true aria-label={label.clone()} rows={text.lines().count().to_string()} value={text.clone()} />
            <button {onclick} aria-live="polite">{if copied.as_ref() == Some(text) { t!("learn-copied") } else { action.clone() }}</button>
        </div>
    }
}

#[derive(Properties, PartialEq)]
pub struct EmbedProps {
    pub fragment: String,
}

/// The HTML that puts what is in sight into a wiki's page.
#[function_component]
pub fn Embed(EmbedProps { fragment }: &EmbedProps) -> Html {
    let route = Route { embed: flag(true), present: None, link: Some(fragment.clone()), ..Route::current() };
    let address = route.address().replace('&', "&amp;");
    let text = format!(r#"<iframe src="{address}" title="JoinLab" width="100%" height="720"></iframe>"#);
    html! { <Copy label={t!("learn-embed")} action={t!("learn-copy-embed")} {text} /> }
}

pub fn print() -> Html {
    html! { <button onclick={|_| host::print()}>{t!("learn-print")}</button> }
}

pub fn present() -> Html {
    icon_button(Icon::Present, t!("learn-present"), Callback::from(|_| raise(Event::Present(true))))
}

/// The way out of presenter mode or an embedded page, which hide the usual controls.
pub fn corner(learning: &Learning, fragment: Option<&String>) -> Html {
    let route = &learning.route;
    let whole = || Route { embed: None, link: fragment.cloned(), ..route.clone() }.address();
    html! {
        if route.present.is_some() {
            {button("quiet corner", t!("learn-stop-presenting"), || Event::Present(false))}
        } else if route.embed.is_some() {
            <a class="button corner" href={whole()} target="_blank" rel="noopener">{icon(Icon::Link)}{t!("learn-open-whole")}</a>
        }
    }
}
