//! The link, copied, with what its sender should know.

use yew::prelude::*;

use super::host;
use super::parts::{Icon, caution, icon_button, use_switch};
use super::state::{Action, on};
use super::text::{say, t};
use joinlab_protocol::{Link, Request};

/// Some chat tools and mail programs cut off a message that is longer.
const LONG_LINK: usize = 4000;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub link: Link,
    /// Whether the link has caught up with the last edit.
    pub settled: bool,
}

#[function_component]
pub fn Share(Props { link, settled }: &Props) -> Html {
    let (field, copied) = (use_node_ref(), use_state(|| None));
    let url = link.fragment.as_deref().map(host::address);
    let copy = {
        let (field, copied, url) = (field.clone(), copied.clone(), url.clone().ok());
        Callback::from(move |()| {
            copied.set(Some(url.clone().filter(|_| field.cast().is_some_and(|field| host::copy_field(&field)))));
        })
    };
    // Only once, as copying takes the focus.
    let first_copy = (*settled && copied.is_none()).then(|| copy.clone());
    use_effect(move || {
        if let Some(copy) = first_copy {
            copy.emit(());
        }
    });

    let is_copied = copied.as_ref().is_some_and(|copied| copied.is_some() && copied.as_ref() == url.as_ref().ok());
    html! {
        <div class="popup share" role="dialog" aria-label={t!("page-share-title")}>
            <div class="row">
                <h2 aria-live="polite">{if is_copied { t!("page-share-copied") } else { t!("page-share-title") }}</h2>
                <span class="spacer" />
                {icon_button(Icon::Close, t!("page-close"), on(|_| Action::Share(false)))}
            </div>
            {match url {
                Err(cause) => caution(say(cause)),
                Ok(url) => html! {
                    <>
                        <div class="row">
                            <input ref={field} type="text" readonly=true aria-label={t!("page-share-link")} value={url.clone()} />
                            <button onclick={copy.reform(|_| ())}>{t!("page-share-copy")}</button>
                        </div>
                        <p class="muted">{if link.has_view { t!("page-share-holds") } else { t!("page-share-holds-no-view") }}</p>
                        <SharedSql link={link.clone()} settled={*settled} />
                        <super::learn::Embed fragment={link.fragment.clone().unwrap_or_default()} />
                        <super::import::InLink status={link.data.clone()} busy={!settled} />
                        if host::is_local() { {caution(t!("page-share-local"))} }
                        if url.len() > LONG_LINK { {caution(t!("page-share-long", length = url.len()))} }
                    </>
                },
            }}
        </div>
    }
}

/// The SQL as the recipient will get it, and the user's say over its comments.
#[function_component]
fn SharedSql(Props { link, settled }: &Props) -> Html {
    let include = |include| Action::Send(Request::IncludeComments(include));
    let (checked, set) = use_switch(link.has_comments == Some(true), !settled, include);
    html! {
        <>
            <h3 id="shared-sql">{t!("page-share-sql")}</h3>
            <pre role="region" aria-labelledby="shared-sql" tabindex="0">{&link.sql}</pre>
            if link.redacted { <p class="muted">{t!("page-share-redacted")}</p> }
            if link.has_comments.is_some() {
                <label class="link-rows">
                    <input type="checkbox" {checked} onchange={set.reform(move |_| !checked)} />{t!("page-share-comments")}
                </label>
            }
        </>
    }
}
