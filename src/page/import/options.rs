//! The controls that correct how a file is read.

use yew::prelude::*;

use super::ask;
use crate::parts::{Field, select};
use crate::state::on;
use crate::text::t;
use joinlab_protocol::import::{File, Request};

/// As the Encoding Standard names them. The first is the default.
pub const ENCODINGS: [&str; 4] = ["UTF-8", "GB18030", "UTF-16", "Windows-1252"];

/// The encoding in use and the way to try another, while the browser still has the file.
pub type Encoding = Option<(String, Callback<String>)>;

const FOR_ROWS: [&str; 9] =
    ["arrival", "zone", "dates", "epoch", "decimal", "delimiter", "header", "encoding", "bad-rows"];
const FOR_DELAYS: [&str; 4] = ["unit", "decimal", "encoding", "bad-rows"];

pub fn view(table: &str, file: &File, encoding: &Encoding) -> Html {
    let options: &[_] = if file.preview.is_delays { &FOR_DELAYS } else { &FOR_ROWS };
    html! {
        <details>
            <summary>{t!("import-options")}</summary>
            <div class="options">{for options.iter().map(|option| control(table, file, option, encoding))}</div>
        </details>
    }
}

pub fn control(table: &str, file: &File, option: &str, encoding: &Encoding) -> Html {
    let labelled = |label: String, control: Html| html! { <label class="option"><span>{label}</span>{control}</label> };
    let pick = |label: String, unset: String, choices: &[(&str, String)]| {
        let choices = choices.iter().map(|(value, name)| (value.to_string(), name.clone()));
        labelled(
            label.clone(),
            choice(table, file, option, label, [(String::new(), unset)].into_iter().chain(choices).collect()),
        )
    };
    let typed = |label: String, placeholder: String| {
        labelled(
            label,
            html! { <Field {placeholder} value={setting(file, option).to_owned()} commit={setter(table, option)} /> },
        )
    };
    let auto = t!("import-automatic");
    let (seconds, millis) = (("s", t!("import-seconds")), ("ms", t!("import-milliseconds")));
    match option {
        "zone" => typed(t!("import-option-zone"), t!("import-zone-example")),
        "header" => typed(t!("import-option-header"), t!("import-header-example")),
        "dates" => {
            pick(t!("import-option-dates"), auto, &[("dmy", t!("import-day-first")), ("mdy", t!("import-month-first"))])
        }
        "decimal" => {
            pick(t!("import-option-decimal"), auto, &[("point", t!("import-point")), ("comma", t!("import-comma"))])
        }
        "bad-rows" => pick(t!("import-option-bad-rows"), t!("import-stop"), &[("skip", t!("import-skip"))]),
        "epoch" => {
            let finer =
                [("us", t!("import-microseconds")), ("ns", t!("import-nanoseconds")), ("excel", t!("import-serial"))];
            pick(t!("import-option-epoch"), auto, &[&[seconds, millis], &finer[..]].concat())
        }
        "unit" => {
            let longer = [("min", t!("import-minutes")), ("h", t!("import-hours")), ("d", t!("import-days"))];
            pick(t!("import-option-unit"), auto, &[&[millis, seconds], &longer[..]].concat())
        }
        "delimiter" => {
            let marks =
                [("comma", ",".into()), ("semicolon", ";".into()), ("pipe", "|".into()), ("tab", t!("import-tab"))];
            pick(t!("import-option-delimiter"), auto, &marks)
        }
        "encoding" => encoding.as_ref().map_or_else(Html::default, |(chosen, decode)| {
            let (label, chosen) = (t!("import-option-encoding"), ENCODINGS.iter().position(|name| name == chosen));
            let decode = decode.reform(|place: usize| ENCODINGS[place].into());
            labelled(label.clone(), select(label, ENCODINGS.map(String::from), chosen.unwrap_or(0), decode))
        }),
        "arrival" => {
            let label = t!("import-option-arrival");
            labelled(label.clone(), column(table, file, option, label, &file.preview.arrival, t!("import-no-arrival")))
        }
        _ => option.strip_prefix("column.").map_or_else(Html::default, |name| {
            labelled(t!("import-source-of", column = name), source(table, file, name))
        }),
    }
}

/// Picks the file's column that fills one of the table's.
pub fn source(table: &str, file: &File, name: &str) -> Html {
    let found = file.preview.columns.iter().find(|column| column.name == name).and_then(|column| column.source.clone());
    column(
        table,
        file,
        &format!("column.{name}"),
        t!("import-source-of", column = name),
        &found,
        t!("import-no-column"),
    )
}

fn column(table: &str, file: &File, option: &str, label: String, found: &Option<String>, none: String) -> Html {
    let header = file.preview.header.clone();
    let chosen = header.iter().position(|name| Some(name) == found.as_ref()).map_or(0, |place| place + 1);
    let names = [none].into_iter().chain(header.clone());
    let value = move |place: usize| place.checked_sub(1).map_or("none".into(), |place| header[place].clone());
    select(label, names, chosen, setter(table, option).reform(value))
}

fn choice(table: &str, file: &File, option: &str, label: String, choices: Vec<(String, String)>) -> Html {
    let chosen = choices.iter().position(|(value, _)| value == setting(file, option)).unwrap_or(0);
    let (values, names): (Vec<_>, Vec<_>) = choices.into_iter().unzip();
    select(label, names, chosen, setter(table, option).reform(move |place: usize| values[place].clone()))
}

fn setting<'a>(file: &'a File, option: &str) -> &'a str {
    file.settings.iter().find(|(name, _)| name == option).map_or("", |(_, value)| value)
}

fn setter(table: &str, option: &str) -> Callback<String> {
    let (table, option) = (table.to_owned(), option.to_owned());
    on(move |value| ask(Request::Set(table.clone(), option.clone(), value)))
}
