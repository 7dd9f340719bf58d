//! The variants as the page shows them before they run, and the edits of them.

use std::rc::Rc;

use crate::job::{prominence, slider};
use crate::lines;
use crate::work::Sound;
use joinlab_analysis::Dimensions;
use joinlab_analysis::compare::{derive, rewrite, run_as};
use joinlab_core::{Api, HOUR, MINUTE, Message, SECOND, msg};
use joinlab_planner::edit::settings;
use joinlab_planner::edit::settings::Kind;
use joinlab_planner::plan::Plan;
use joinlab_protocol::compare::{Entry, Lineup};
use joinlab_protocol::{Slider, quantity};
use joinlab_scenario::Scenario;
use joinlab_views::{Rewrite, Unit, Variant};

/// A variant's slider has the id `variants.N.` and then that of its setting.
const PREFIX: &str = "variants.";

type Derived = Result<(Scenario, Rc<Plan>), Message>;

/// `variants` and `derived` start with the job itself.
pub fn describe(sound: &Sound, variants: &[Variant], derived: &[Derived]) -> Lineup {
    let (scenario, plan) = (&sound.scenario, sound.plan());
    let entries = (0..variants.len()).map(|place| entry(place, variants, &derived[place], &scenario.sql)).collect();
    let unused = Rewrite::ALL.into_iter().filter(|kind| variants.iter().all(|it| it.rewrite != Some(*kind)));
    let offer = |kind: Rewrite| {
        let variant = rewrite(scenario, plan, kind)?.map(|_| Variant { rewrite: Some(kind), ..Variant::default() });
        Some((kind.label(), variant))
    };
    let (dimensions, all) = (Dimensions::of(plan, &scenario.workload), settings::list(plan, &scenario.sql));
    let settings = sliders(plan, &scenario.sql).into_iter().filter_map(|(kind, slider)| {
        let mut variant = Variant::default();
        variant.choose(&slider.id, other_value(kind, &slider, variants));
        for id in dimensions.guards_of(all.iter().find(|setting| setting.id == slider.id)?, &all)? {
            variant.choose(id, None);
        }
        Some((slider.label, variant))
    });
    let controls = scenario.controls(plan).into_iter().map(Slider::from).map(|slider| {
        let mut variant = Variant::default();
        variant.choose(&slider.id, Some(other_control(&slider, variants)));
        (slider.label, variant)
    });
    let settings = settings.chain(controls);
    let is_other = |api: &Api| *api != plan.api() && variants.iter().all(|it| it.api != Some(*api));
    let apis = Api::ALL.into_iter().filter(|api| plan.sole_join().is_some() && is_other(api)).map(|api| {
        (api.label(), run_as(scenario, plan, api).map(|_| Variant { api: Some(api), ..Variant::default() }))
    });
    Lineup { entries, rewrites: unused.filter_map(offer).collect(), apis: apis.collect(), settings: settings.collect() }
}

/// The most telling first.
fn sliders(plan: &Plan, sql: &str) -> Vec<(Kind, Slider)> {
    let mut settings = settings::list(plan, sql);
    settings.sort_by_key(|setting| prominence(setting.kind));
    // State TTL does nothing for a job whose state the watermark clears.
    let expires =
        plan.nodes.iter().any(|it| matches!(it.op.name(), "Join" | "Deduplicate" | "Rank" | "GroupAggregate"));
    settings.retain(|setting| setting.kind != Kind::StateTtl || expires || setting.written);
    settings.iter().map(|setting| (setting.kind, slider(setting))).collect()
}

/// The value that the last variant to change the setting gives it, or else the job's own.
fn last_value(slider: &Slider, variants: &[Variant]) -> Option<f64> {
    let chosen = variants.iter().flat_map(|it| &it.settings).rfind(|choice| choice.id == slider.id);
    chosen.map_or(slider.value, |choice| choice.value)
}

/// A value far enough from those in the lineup to make a difference.
fn other_value(kind: Kind, slider: &Slider, variants: &[Variant]) -> Option<f64> {
    let from = last_value(slider, variants).filter(|value| *value != 0.0);
    let usual = match kind {
        Kind::CacheRows => 10_000,
        Kind::LowerBound => -MINUTE,
        Kind::WatermarkDelay => 5 * SECOND,
        Kind::StateTtl | Kind::InputTtl(_) => HOUR,
        _ => MINUTE,
    };
    let stop = |value: f64| slider.stops[slider.position(Some(value))];
    let Some(from) = from else { return stop(usual as f64) };
    stop(from * 4.0).filter(|longer| *longer != from).or(stop(from / 4.0))
}

/// The next choice, or the stop at about four times the value.
fn other_control(slider: &Slider, variants: &[Variant]) -> f64 {
    let from = last_value(slider, variants).unwrap_or_default();
    let stop = |value: f64| slider.stops[slider.position(Some(value))].unwrap_or(value);
    match slider.choices.len() {
        0 if from == 0.0 => slider.stops[slider.stops.len() / 3].unwrap_or(1.0),
        0 if stop(from * 4.0) == from => stop(from / 4.0),
        0 => stop(from * 4.0),
        count => (from + 1.0) % count as f64,
    }
}

fn entry(place: usize, variants: &[Variant], derived: &Derived, original: &str) -> Entry {
    let variant = &variants[place];
    let mut sliders: Vec<_> = derived.iter().flat_map(|(it, plan)| sliders(plan, &it.sql)).map(|it| it.1).collect();
    sliders.extend(derived.iter().flat_map(|(it, plan)| it.controls(plan)).map(Slider::from));
    let value = variant.settings.first().and_then(|choice| sliders.iter().find(|slider| slider.id == choice.id));
    let kind = variant.api.map(Api::label).or(variant.rewrite.map(Rewrite::label));
    let title = match (kind.clone(), value) {
        (Some(kind), _) => kind,
        (None, Some(slider)) if Scenario::is_control(&slider.id) => {
            msg!(
                "cluster-compare-choice",
                setting = slider.label.clone(),
                value = slider.shown(slider.value.unwrap_or_default())
            )
        }
        (None, Some(Slider { unit: Unit::Count, value: Some(rows), .. })) => msg!("compare-with-rows", rows = *rows),
        (None, Some(Slider { unit, value: Some(value), .. })) => msg!("compare-with", value = quantity(*unit, *value)),
        (None, Some(_)) => msg!("compare-with-no-limit"),
        (None, None) if place == 0 => msg!("compare-as-written"),
        (None, None) => msg!("compare-other-settings"),
    };
    // The job shows what its variants change, and a rewrite the first setting of its new join.
    let changers = if place == 0 { variants } else { std::slice::from_ref(variant) };
    let first = sliders.first().map(|it| it.id.clone()).filter(|_| place == 0 || kind.is_some());
    let is_chosen = |id: &String| changers.iter().flat_map(|it| &it.settings).any(|choice| choice.id == *id);
    sliders.retain(|slider| {
        first.as_ref() == Some(&slider.id) || slider.id == "allowed-lateness" || is_chosen(&slider.id)
    });
    if place > 0 {
        sliders.iter_mut().for_each(|slider| slider.id = format!("{PREFIX}{}.{}", place - 1, slider.id));
    }
    let sql = derived.as_ref().map_or(original, |(scenario, _)| &scenario.sql);
    let joins = derived.iter().flat_map(|(_, plan)| plan.joins());
    let operators = joins.map(|(_, join)| join.operator().into()).collect();
    let lines = lines::changed(original, sql).map(|lines| lines.map(|line| line.trim().into()).collect());
    Entry { title, operators, sliders, lines }
}

/// Whether the slider is a variant's, which then has the value.
pub fn slide(scenario: &mut Scenario, id: &str, value: Option<f64>) -> bool {
    let found = id.strip_prefix(PREFIX).and_then(|rest| {
        let (place, setting) = rest.split_once('.')?;
        Some((scenario.variants.get_mut(place.parse::<usize>().ok()?)?, setting))
    });
    found.map(|(variant, setting)| variant.choose(setting, value)).is_some()
}

/// Makes a variant the job.
pub fn adopt(scenario: &mut Scenario, plan: &Rc<Plan>, place: usize) -> Result<(), Message> {
    if let Some(variant) = scenario.variants.get(place) {
        *scenario = derive(scenario, plan, variant)?.0;
        scenario.variants.remove(place);
    }
    Ok(())
}
