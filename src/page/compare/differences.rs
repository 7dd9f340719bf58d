//! The rows on which the variants' results differ.

use yew::prelude::*;

use super::heading;
use crate::parts::glyph;
use crate::text::{say, t};
use joinlab_protocol::compare::{Cell, Comparison, Lineup};

pub fn view(lineup: &Lineup, results: &Comparison) -> Html {
    let Some(summary) = &results.summary else { return Html::default() };
    let row = |(name, cells): &(_, Vec<Option<Cell>>)| {
        let cells = cells.iter().map(|it| html! { <td>{it.as_ref().map(|it| cell(it, &results.columns))}</td> });
        html! { <tr><th scope="row">{say(name)}</th>{for cells}</tr> }
    };
    let head = |(place, entry)| html! { <th scope="col"><div class="row">{heading(place, entry)}</div></th> };
    html! {
        <section class="panel differences" aria-label={t!("compare-differences")}>
            <div class="panel-head"><h2>{t!("compare-differences")}</h2><span class="muted hint">{say(summary)}</span></div>
            if !results.differences.is_empty() {
                <div class="sideways" tabindex="0" role="group" aria-label={say(summary)}>
                    <table ~style={format!("--variants:{}", lineup.entries.len())}>
                        <thead><tr><td />{for lineup.entries.iter().enumerate().map(head)}</tr></thead>
                        <tbody>{for results.differences.iter().map(row)}</tbody>
                    </table>
                </div>
            }
        </section>
    }
}

fn cell(cell: &Cell, columns: &[String]) -> Html {
    let field = |(column, value): (&String, &Option<String>)| {
        let class = classes!(value.is_none().then_some("null"));
        html! { <span><span class="muted">{column}</span>{" "}<code {class}>{value.as_deref().unwrap_or("NULL")}</code></span> }
    };
    html! {
        <>
            {for cell.rows.iter().map(|row| html! { <p class="fields">{for columns.iter().zip(row).map(field)}</p> })}
            if cell.rows.is_empty() { <p class="muted">{t!("compare-no-row")}</p> }
            if cell.more > 0 { <p class="muted">{t!("compare-more-rows", count = cell.more)}</p> }
            if let Some(fate) = cell.fate { <small>{glyph(fate)}{" "}{say(&fate.label())}</small> }
        </>
    }
}
