//! One cell of a list, on the page and as plain text.

use yew::prelude::*;

use crate::parts::glyph;
use crate::text::{say, t};
use joinlab_protocol::inspector::Cell;

pub fn view(cell: &Cell) -> Html {
    match cell {
        Cell::Null => html! { <span class="cell-null">{ plain(cell) }</span> },
        Cell::Text(_) | Cell::Message(_) => plain(cell).into(),
        Cell::Kind(kind) => {
            html! { <span class={if kind.adds() { "cell-adds" } else { "cell-retracts" }}>{ plain(cell) }</span> }
        }
        Cell::Fate(fate) => html! { <span class="cell-fate">{ glyph(*fate) }{ plain(cell) }</span> },
        Cell::Wrong(cells) => html! {
            <><del>{ view(&cells[0]) }</del>{ " " }<ins title={t!("inspector-should-be")}>{ view(&cells[1]) }</ins></>
        },
    }
}

pub fn plain(cell: &Cell) -> String {
    match cell {
        Cell::Null => "NULL".to_owned(),
        Cell::Text(text) => text.clone(),
        Cell::Message(message) => say(message),
        Cell::Kind(kind) => kind.to_string(),
        Cell::Fate(fate) => say(&fate.label()),
        Cell::Wrong(cells) => format!("{} → {}", plain(&cells[0]), plain(&cells[1])),
    }
}
