//! Saves a list as CSV. The page holds only a page of it, so it first asks the worker for the whole.

use std::iter::once;

use yew::prelude::*;

use super::Props;
use super::cells::plain;
use crate::host::download;
use joinlab_protocol::csv;
use joinlab_protocol::inspector::{List, Query};

#[hook]
pub fn use_export(props: &Props) {
    let ready = props.query.export.filter(|_| props.answer.as_ref().is_some_and(|answer| answer.exported));
    let props = props.clone();
    use_effect_with(ready, move |ready| {
        let Some((place, answer)) = ready.zip(props.answer.as_ref()) else { return };
        if let Some(list) = answer.lists.get(place) {
            let name = format!("joinlab-{}.csv", list.title.id.trim_start_matches("inspector-"));
            download(&name, &write(list));
        }
        props.on_query.emit(Query { export: None, ..props.query.clone() });
    });
}

fn write(list: &List) -> Vec<u8> {
    let names = list.columns.iter().map(|column| plain(&column.name)).collect();
    csv(once(names).chain(list.lines.iter().map(|line| line.cells.iter().map(plain).collect())))
}
