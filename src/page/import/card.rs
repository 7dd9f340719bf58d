//! One table: a place to drop its file, and then what became of that file.

use wasm_bindgen::prelude::*;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::{ask, list, options, preview};
use crate::host;
use crate::host::callback;
use crate::parts::{Icon, icon, icon_button};
use crate::state::{act, on};
use crate::text::{say, t};
use joinlab_core::Arg;
use joinlab_protocol::import::{File, Request, Table};
use joinlab_views::MAX_FILE_BYTES;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub table: Table,
}

#[function_component]
pub fn Card(Props { table }: &Props) -> Html {
    // The browser's handle on the file and the encoding tried last, to decode it again in another.
    let (picked, over) = (use_state(|| None::<(JsValue, String)>), use_state(|| false));
    let read = {
        let (name, picked) = (table.name.clone(), picked.clone());
        Callback::from(move |(file, encoding, again): (JsValue, String, bool)| {
            let name = name.clone();
            let done = callback!(move |file: JsValue| {
                act(ask(Request::Put(name.clone(), serde_wasm_bindgen::from_value(file).expect_throw("see data.ts"))));
            });
            host::read_data(&file, &encoding, again, MAX_FILE_BYTES as f64, done);
            picked.set(Some((file, encoding)));
        })
    };
    let take = {
        let (read, over) = (read.clone(), over.clone());
        Callback::from(move |event: Event| {
            over.set(false);
            host::file_of(&event)
                .into_iter()
                .for_each(|file| read.emit((file.into(), options::ENCODINGS[0].into(), false)));
        })
    };
    let hover = |is_over: bool| {
        let over = over.clone();
        move |event: DragEvent| {
            event.prevent_default();
            over.set(is_over);
        }
    };
    let input = html! { <input class="sr-only" type="file" aria-label={t!("import-file-for", table = &table.name)} onchange={take.clone()} /> };
    let encoding =
        (*picked).clone().map(|(file, chosen)| (chosen, read.reform(move |encoding| (file.clone(), encoding, true))));
    html! {
        <section class={classes!("card", over.then_some("over"))} aria-label={table.name.clone()}
            ondragover={hover(true)} ondragleave={hover(false)} ondrop={take.reform(Into::into)}>
            {match &table.file {
                Some(file) => filled(&table.name, file, input, encoding),
                None => empty(table, input),
            }}
        </section>
    }
}

fn empty(table: &Table, input: Html) -> Html {
    let name = table.name.clone();
    let typed = on(move |event: InputEvent| {
        ask(Request::Percentiles(name.clone(), event.target_unchecked_into::<HtmlInputElement>().value()))
    });
    html! {
        <>
            <div class="name"><h3 class="mono">{&table.name}</h3><span class="muted">{table.columns.join(", ")}</span></div>
            <label class="drop">
                {input}
                <b>{icon(Icon::Upload)}{t!("import-drop")}</b>
                <span class="muted">{t!("import-formats", limit = Arg::Bytes(MAX_FILE_BYTES as f64))}</span>
            </label>
            if let Some(parent) = &table.follows {
                <label class="percentiles">
                    <span class="muted">{t!("import-percentiles", parent = parent)}</span>
                    <input type="text" placeholder={t!("import-percentiles-example")} oninput={typed} />
                </label>
            }
            if let Some(cause) = &table.bad_percentiles { <p class="problem" role="alert">{say(cause)}</p> }
        </>
    }
}

fn filled(table: &str, file: &File, input: Html, encoding: options::Encoding) -> Html {
    let name = table.to_owned();
    let about = match (&file.rows, file.preview.format.clone()) {
        (Ok(rows), Some(format)) => t!("import-about", file = &file.name, rows = *rows, format = format),
        _ => file.name.clone(),
    };
    html! {
        <>
            <div class="name">
                <h3 class="mono">{table}</h3>
                <span class="muted" title={about.clone()}>{about}</span>
                <label class="replace">{input}{t!("import-replace")}</label>
                {icon_button(Icon::Trash, t!("import-remove", table = table), on(move |_| ask(Request::Remove(name.clone()))))}
            </div>
            if let Err(problem) = &file.rows {
                <div class="problem" role="alert">
                    <p>{say(&problem.message)}</p>
                    {problem.option.as_ref().map(|(option, _)| options::control(table, file, option, &encoding))}
                </div>
            }
            {preview::view(table, file)}
            {list(&file.preview.findings)}
            {options::view(table, file, &encoding)}
        </>
    }
}
