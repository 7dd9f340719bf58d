//! The sliders that edit the SQL, and under them the workload's knobs in folded groups.

use std::rc::Rc;

use yew::prelude::*;

use crate::parts::{Field, Icon, icon, range, select};
use crate::stage::cluster::switch;
use crate::state::{Action, Shared, Sliding, act, on};
use crate::text::{figure, say, t};
use joinlab_protocol::{Change, Job, Slider, quantity};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub job: Shared<Job>,
    pub sliding: Option<Sliding>,
}

#[function_component]
pub fn Sliders(Props { job, sliding }: &Props) -> Html {
    let rows = |sliders: &[Slider]| slider_rows(sliders, sliding);
    let group = |title: String, sliders: &[Slider]| {
        html! { if !sliders.is_empty() { <details><summary>{title}</summary>{rows(sliders)}</details> } }
    };
    let [leading, others] = &job.settings;
    let reseed = on(|_| Action::Change(Change::Seed(getrandom::u32().unwrap_or_default() % 1_000_000)));
    html! {
        <section class="panel sliders" tabindex="0" aria-label={t!("page-sliders")}>
            <fieldset disabled={job.problem.is_some()}>
                <div class="settings">{rows(leading)}</div>
                {group(t!("page-more-settings"), others)}
            </fieldset>
            <div class="row workload">
                <h2>{t!("cluster-title")}</h2>
                <span class="spacer" />
                <label class="row" title={t!("cluster-modelled-meaning")}>
                    {t!("cluster-switch")}
                    <input type="checkbox" checked={job.cluster.is_some()} onchange={switch(job.cluster.is_none())} />
                </label>
            </div>
            <fieldset disabled={job.problem.is_some()}>
                <div>{for job.cluster.iter().flatten().map(|(title, knobs)| group(say(&title.label()), knobs))}</div>
                <div class="row workload">
                    <h2>{t!("page-workload")}</h2>
                    <span class="spacer" />
                    if !job.listed {
                        <button class="quiet" title={t!("page-seed", seed = job.seed.to_string())} onclick={reseed}>
                            {icon(Icon::Dice)}{t!("page-reseed")}
                        </button>
                    }
                    <button class="quiet" title={t!("page-infer-meaning")} onclick={on(|_| Action::Change(Change::Infer))}>
                        {t!("page-infer")}
                    </button>
                </div>
                {crate::import::entry(&job.data)}
                if job.listed && job.editable { <p class="muted listed">{t!("page-listed")}</p> }
                {job.knobs.iter().map(|(title, knobs)| group(say(&title.label()), knobs)).collect::<Html>()}
            </fieldset>
        </section>
    }
}

#[derive(Properties, PartialEq)]
pub struct RowsProps {
    pub sliders: Vec<Slider>,
    pub sliding: Option<Sliding>,
}

/// Sliders for other panels.
#[function_component]
pub fn SliderRows(RowsProps { sliders, sliding }: &RowsProps) -> Html {
    slider_rows(sliders, sliding)
}

/// The one that is `sliding` shows the value that the worker has yet to hear of.
fn slider_rows(sliders: &[Slider], sliding: &Option<Sliding>) -> Html {
    let value =
        |slider: &Slider| sliding.as_ref().filter(|(key, _)| *key == slider.key()).map_or(slider.value, |it| it.1);
    sliders.iter().map(|slider| row(slider, value(slider))).collect()
}

fn row(slider: &Slider, value: Option<f64>) -> Html {
    let label = say(&slider.label);
    let slid = Rc::new(slider.clone());
    if !slider.choices.is_empty() {
        let chosen = value.unwrap_or_default() as usize;
        let pick = on(move |place: usize| Action::Slide(slid.clone(), Some(place as f64)));
        return html! {
            <div class="slider" key={slider.key()} data-slider={slider.key()}>
                <span>{&label}</span>
                {select(label.clone(), slider.choices.iter().map(say), chosen, pick)}
            </div>
        };
    }
    let text = value.map_or_else(|| t!("page-no-limit"), |value| figure(quantity(slider.unit, value)));
    let typed = slid.clone();
    let slide = on(move |place: usize| Action::Slide(slid.clone(), slid.stops[place]));
    let commit = move |text: String| {
        let value = typed.parse(&text);
        let example = quantity(typed.unit, typed.stops[typed.stops.len() / 2].unwrap_or_default());
        act(match value {
            Some(value) => Action::Slide(typed.clone(), Some(value)),
            None if typed.can_be_empty && text.trim().is_empty() => Action::Change(typed.change(None)),
            None => Action::Refuse(joinlab_core::msg!("page-bad-value", typed = text, example = example)),
        });
    };
    html! {
        <div class="slider" key={slider.key()} data-slider={slider.key()}>
            <span>{&label}</span>
            <Field label={t!("page-value-of", slider = &label)} value={text.clone()} {commit} />
            {range(label, text, slider.position(value), slider.stops.len() - 1, slide)}
        </div>
    }
}
