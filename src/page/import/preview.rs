//! A file's first rows as they were read, under the table's columns.

use yew::prelude::*;

use super::options;
use crate::text::t;
use joinlab_protocol::import::File;
use joinlab_views::PreviewColumn;

pub fn view(table: &str, file: &File) -> Html {
    let (columns, lines) = (&file.preview.columns, &file.preview.lines);
    let heading = |column: &PreviewColumn| {
        html! {
            <th scope="col">
                <div><b>{&column.name}</b>{&column.ty}</div>
                if !file.preview.is_delays { {options::source(table, file, &column.name)} }
            </th>
        }
    };
    let row = |(at, line): (usize, &u32)| {
        html! { <tr><td class="muted">{line}</td>{for columns.iter().map(|column| cell(&column.cells[at]))}</tr> }
    };
    html! {
        if !lines.is_empty() {
            <div class="preview" role="group" tabindex="0" aria-label={t!("import-preview", table = table)}>
                <table class="data">
                    <thead><tr><th scope="col">{t!("import-line")}</th>{for columns.iter().map(heading)}</tr></thead>
                    <tbody class="mono">{for lines.iter().enumerate().map(row)}</tbody>
                </table>
            </div>
        }
    }
}

/// What the file says is shown too where reading did more than add decimals to it.
fn cell((written, read): &(String, Option<String>)) -> Html {
    match read {
        None => html! { <td class="unread">{written}</td> },
        Some(read) if read.starts_with(written) => {
            html! { <td class={written.is_empty().then_some("muted")}>{read}</td> }
        }
        Some(read) => html! { <td>{read}<small class="muted">{written}</small></td> },
    }
}
