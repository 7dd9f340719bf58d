//! The table of variants: what each changes, and its figures.

use yew::prelude::*;

use super::{Compared, colour, heading};
use crate::parts::{Icon, command_list, icon, icon_button};
use crate::sidebar::SliderRows;
use crate::state::{Action, State, on};
use crate::text::{figure, say, t};
use joinlab_core::Message;
use joinlab_protocol::compare::{Entry, Lineup, Measure, letter};
use joinlab_protocol::{Change, Job, quantity};
use joinlab_views::Variant;

pub fn view(state: &State, job: &Job) -> Html {
    let Compared { lineup, results, progress, .. } = &state.compared;
    let entries = || lineup.entries.iter().enumerate();
    let settings = |(place, entry): (usize, &Entry)| {
        let problem = results.problems.get(place).and_then(Option::as_ref);
        html! {
            <td>
                <SliderRows sliders={entry.sliders.clone()} sliding={state.sliding.clone()} />
                if let Some(cause) = problem { <p class="caution">{say(cause)}</p> }
            </td>
        }
    };
    html! {
        <section class="panel variants" aria-label={t!("compare-variants")}>
            <div class="panel-head">
                <h2>{t!("compare-variants")}</h2>
                <span class="muted hint">{results.events.as_ref().filter(|_| lineup.entries.len() > 1).map(say)}</span>
                if let Some(share) = progress { <progress aria-label={t!("compare-variants")} value={share.to_string()} /> }
            </div>
            <fieldset disabled={job.problem.is_some()}>
                if lineup.entries.len() == 1 {
                    <div class="empty"><h3>{t!("compare-invitation")}</h3><p>{t!("compare-explanation")}</p>{offers(lineup)}</div>
                } else {
                    {offers(lineup)}
                    <div class="sideways" tabindex="0" role="group" aria-label={t!("compare-figures")}>
                        <table ~style={format!("--variants:{}", lineup.entries.len())}>
                            <thead><tr><td />{for entries().map(|(place, entry)| head(place, entry))}</tr></thead>
                            <tbody>
                                <tr class="settings-row"><th scope="row">{t!("compare-settings")}</th>{for entries().map(settings)}</tr>
                                {for results.figures.iter().map(measure)}
                            </tbody>
                        </table>
                    </div>
                    {for entries().map(changes)}
                }
            </fieldset>
        </section>
    }
}

fn offers(lineup: &Lineup) -> Html {
    if lineup.entries.len() > Variant::MOST {
        return html! { <p class="offers muted">{t!("compare-full")}</p> };
    }
    let add = |variant: &Variant| Action::Change(Change::AddVariant(variant.clone()));
    let rewrite = |(label, variant): &(Message, Result<Variant, Message>)| {
        let (refused, variant) = (variant.is_err(), variant.clone());
        // It stays a button, so that pressing it can say why it cannot be.
        let onclick = on(move |_| variant.as_ref().map_or_else(|cause| Action::Refuse(cause.clone()), add));
        let class = classes!(refused.then_some("refused"));
        html! { <button {class} {onclick}>{icon(if refused { Icon::Warning } else { Icon::Plus })}{say(label)}</button> }
    };
    let api_names = lineup.apis.iter().map(|(label, _)| say(label)).collect();
    let apis = lineup.apis.clone();
    let pick_api =
        on(move |place: usize| apis[place].1.as_ref().map_or_else(|cause| Action::Refuse(cause.clone()), add));
    let setting_names = lineup.settings.iter().map(|(label, _)| say(label)).collect();
    let settings = lineup.settings.clone();
    let pick_setting = on(move |place: usize| add(&settings[place].1));
    html! {
        <div class="offers" role="group" aria-label={t!("compare-add")}>
            <span class="muted">{t!("compare-add")}</span>
            {for lineup.rewrites.iter().map(rewrite)}
            if !lineup.apis.is_empty() {
                <span>{command_list(t!("datastream-another-api"), t!("datastream-another-api"), api_names, pick_api)}</span>
            }
            if !lineup.settings.is_empty() {
                <span>{command_list(t!("compare-another-setting"), t!("compare-another-setting"), setting_names, pick_setting)}</span>
            }
        </div>
    }
}

fn head(place: usize, entry: &Entry) -> Html {
    let remove = place.checked_sub(1).map(|variant| {
        let remove = on(move |_| Action::Change(Change::RemoveVariant(variant)));
        icon_button(Icon::Close, t!("compare-remove", letter = letter(place)), remove)
    });
    html! {
        <th scope="col">
            <div class="row">{heading(place, entry)}{remove}</div>
            <small>{entry.operators.join(" · ")}</small>
        </th>
    }
}

fn measure(measure: &Measure) -> Html {
    let most = measure.values.iter().flatten().copied().fold(f64::MIN_POSITIVE, f64::max);
    let cell = |(place, value): (usize, &Option<f64>)| {
        let text = value.map_or_else(|| t!("page-no-value"), |value| figure(quantity(measure.unit, value)));
        let style = format!("{};--share:{:.3}", colour(place), value.unwrap_or(0.0) / most);
        html! { <td><div class="measure" ~style={style}><span data-metric={format!("{}-{}", measure.id, letter(place))}>{text}</span></div></td> }
    };
    html! { <tr><th scope="row">{say(&measure.label)}</th>{for measure.values.iter().enumerate().map(cell)}</tr> }
}

/// How a variant's SQL differs from the job's, and the button that makes it the job.
fn changes((place, entry): (usize, &Entry)) -> Html {
    let [removed, added] = &entry.lines;
    let adopt = on(move |_| Action::Change(Change::AdoptVariant(place - 1)));
    html! {
        if !removed.is_empty() || !added.is_empty() {
            <div class="changes">
                <details>
                    <summary>
                        <b class="letter" ~style={colour(place)}>{letter(place)}</b>
                        {t!("compare-changes", count = removed.len().max(added.len()))}
                    </summary>
                    {for removed.iter().map(|line| html! { <del>{line}</del> })}
                    {for added.iter().map(|line| html! { <ins>{line}</ins> })}
                </details>
                <button aria-label={t!("compare-adopt-variant", letter = letter(place))} onclick={adopt}>{t!("compare-adopt")}</button>
            </div>
        }
    }
}
