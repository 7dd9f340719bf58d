//! Describes the work for the page: its problem, joins, advice and sliders.

use super::fixes;
use super::work::{Sound, Work};
use joinlab_analysis::advice;
use joinlab_core::{Api, DAY, HOUR, Message, SECOND, msg};
use joinlab_planner::edit::settings;
use joinlab_planner::edit::settings::{Kind, Setting};
use joinlab_planner::plan::{FlinkVersion, Node, PhysicalOp, Sink, Source, Strategy};
use joinlab_planner::sql::{Diagnostic, Severity, Span};
use joinlab_protocol::{Job, JoinCard, Level, Operator, Place, Preset, Remark, Slider, stops};
use joinlab_scenario::Scenario;
use joinlab_views::{Knob, KnobGroup, Unit};

pub fn describe(work: &Work) -> Job {
    let (scenario, sound) = (&work.scenario, work.sound.as_deref());
    let preset = |it: joinlab_scenario::Preset| Preset { name: it.name.into(), title: it.title, summary: it.summary };
    let names = sound.iter().flat_map(|sound| &sound.plan().stand_ins).map(|(name, _)| name.clone());
    let mut stand_ins: Vec<_> = names.collect();
    // A stand-in that was picked badly stops the SQL from compiling, and must still be there to be picked again.
    let chosen = scenario.options().stand_ins;
    stand_ins.extend(chosen.keys().filter(|_| sound.is_none()).cloned());
    Job {
        title: scenario.title(),
        presets: joinlab_scenario::presets().into_iter().map(preset).collect(),
        preset: scenario.preset.clone(),
        edited: is_edited(scenario),
        sql: scenario.sql.clone(),
        flink: scenario.flink.name().into(),
        flink_versions: FlinkVersion::ALL.map(|version| version.name().into()).into(),
        seed: scenario.seed,
        problem: work.problem.clone(),
        advice: sound.filter(|_| work.problem.is_none()).map(advise).unwrap_or_default(),
        stand_ins: stand_ins.iter().map(|name| (name.clone(), chosen.get(name).cloned().unwrap_or_default())).collect(),
        joins: sound.map(joins).unwrap_or_default(),
        api: sound.and_then(|sound| sound.plan().sole_join()).map(|join| join.api),
        operators: sound.iter().flat_map(|it| it.plan().nodes.iter().map(|node| operator(it, node))).collect(),
        settings: sound.map(setting_sliders).unwrap_or_default(),
        volume: sound.map(super::projection::sliders).unwrap_or_default(),
        knobs: sound.map(|it| grouped(&KnobGroup::WORKLOAD, it.scenario.workload.knobs(it.plan()))).unwrap_or_default(),
        cluster: scenario
            .cluster
            .as_ref()
            .map(|_| grouped(&KnobGroup::CLUSTER, sound.map(|it| it.scenario.controls(it.plan())).unwrap_or_default())),
        editable: sound.is_some_and(|sound| sound.scenario.workload.is_editable(sound.plan())),
        listed: scenario.workload.is_listed(),
        data: super::import::status(&scenario.workload),
        can_undo: work.can_undo(),
        can_redo: work.history.can_redo(),
    }
}

fn is_edited(scenario: &Scenario) -> bool {
    scenario.preset.as_deref().and_then(joinlab_scenario::preset).is_none_or(|mut preset| {
        // Compiling fills in the workload, as it has the scenario's.
        preset.sql != scenario.sql || {
            preset.compile().ok();
            Scenario { view: scenario.view.clone(), ..preset } != *scenario
        }
    })
}

fn place(span: Span, sql: &str) -> Place {
    [span.start, span.end].map(|end| sql.get(..end).unwrap_or(sql).encode_utf16().count() as u32)
}

pub fn error(diagnostic: &Diagnostic, sql: &str) -> Remark {
    Remark {
        level: if diagnostic.severity == Severity::Rejected { Level::Rejected } else { Level::Unsupported },
        place: Some(place(diagnostic.span, sql)),
        text: diagnostic.cause.clone(),
        flink: diagnostic.flink.clone(),
        fix: diagnostic.fix.as_ref().map(|fix| fixes::describe(fix, sql)),
    }
}

/// A problem that is not in the SQL.
pub fn obstacle(text: Message) -> Remark {
    Remark { level: Level::Unsupported, place: None, text, flink: None, fix: None }
}

fn advise(sound: &Sound) -> Vec<Remark> {
    let sql = &sound.scenario.sql;
    let remark = |advice: advice::Advice| Remark {
        level: if advice.level == advice::Level::Warning { Level::Warning } else { Level::Note },
        place: Some(place(advice.span, sql)),
        text: advice.message,
        flink: None,
        fix: advice.fix.map(|fix| fixes::describe(&fix, sql)),
    };
    advice::of(&sound.scenario, sound.plan()).into_iter().map(remark).collect()
}

fn joins(sound: &Sound) -> Vec<JoinCard> {
    let cards = sound.plan().joins().map(|(node, join)| JoinCard {
        node,
        name: match join.strategy {
            _ if join.api != Api::Sql => join.api.label(),
            Strategy::Regular(_) => msg!("page-regular-join"),
            Strategy::Interval(_) => msg!("page-interval-join"),
            Strategy::Window { .. } => msg!("page-window-join"),
            Strategy::Temporal { .. } => msg!("page-temporal-join"),
            Strategy::Lookup(_) => msg!("page-lookup-join"),
        },
        kind: join.kind.keyword().into(),
        inputs: join.written.names.clone(),
        reason: join.reason.clone(),
        place: place(join.written.keyword, &sound.scenario.sql),
    });
    cards.collect()
}

fn operator(sound: &Sound, node: &Node) -> Operator {
    let table = |id: usize| sound.plan().tables[id].name.clone();
    let detail = match &node.op {
        PhysicalOp::Source(Source { table: id }) | PhysicalOp::Sink(Sink { table: Some(id), .. }) => table(*id),
        PhysicalOp::Join(join) => {
            join.lookup().map_or_else(|| join.kind.keyword().into(), |lookup| table(lookup.table))
        }
        _ => String::new(),
    };
    let place = place(node.span, &sound.scenario.sql);
    Operator { name: node.op.name().into(), detail, inputs: node.inputs.clone(), mode: node.mode.to_string(), place }
}

/// A slider's place depends on nothing that it changes, so that it stays under the pointer.
fn setting_sliders(sound: &Sound) -> [Vec<Slider>; 2] {
    let mut settings = settings::list(sound.plan(), &sound.scenario.sql);
    settings.sort_by_key(|setting| prominence(setting.kind));
    let is_rare = |setting: &&Setting| match setting.kind {
        Kind::IdleTimeout => !has_partitions(sound),
        Kind::StateTtl => !sound.plan().joins().any(|(_, join)| matches!(join.strategy, Strategy::Regular(_))),
        kind => matches!(kind, Kind::InputTtl(_)),
    };
    [false, true].map(|rare| settings.iter().filter(|setting| is_rare(setting) == rare).map(slider).collect())
}

/// The most telling kind of setting has the lowest.
pub fn prominence(kind: Kind) -> u8 {
    match kind {
        Kind::UpperBound | Kind::WindowSize => 0,
        Kind::StateTtl | Kind::AllowedLateness => 1,
        Kind::LowerBound => 2,
        Kind::CacheRows | Kind::CacheTtl => 3,
        Kind::WatermarkDelay | Kind::InputTtl(_) | Kind::IdleTimeout => 4,
    }
}

fn has_partitions(sound: &Sound) -> bool {
    let plan = sound.plan();
    (0..plan.nodes.len()).any(|node| plan.nodes[node].inputs.is_empty() && sound.run.engine().inputs(node).len() > 1)
}

pub fn slider(setting: &Setting) -> Slider {
    let value = setting.value.unwrap_or_default();
    let (unit, min, max) = match setting.kind {
        Kind::UpperBound => (Unit::Duration, if value < 0 { -HOUR } else { 0 }, 30 * DAY),
        Kind::LowerBound => (Unit::Duration, -30 * DAY, if value > 0 { HOUR } else { 0 }),
        Kind::WatermarkDelay | Kind::AllowedLateness => (Unit::Duration, 0, DAY),
        Kind::WindowSize | Kind::IdleTimeout | Kind::CacheTtl => (Unit::Duration, SECOND, DAY),
        Kind::StateTtl | Kind::InputTtl(_) => (Unit::Duration, SECOND, 30 * DAY),
        Kind::CacheRows => (Unit::Count, 0, 10_000_000),
    };
    let stops = stops(unit, min as f64, max as f64, false).into_iter().map(Some);
    Slider {
        id: setting.id.clone(),
        label: setting.label.clone(),
        unit,
        stops: stops.chain(setting.kind.is_optional().then_some(None)).collect(),
        value: setting.value.map(|value| value as f64),
        choices: Vec::new(),
    }
}

fn grouped(groups: &[KnobGroup], knobs: Vec<Knob>) -> Vec<(KnobGroup, Vec<Slider>)> {
    let of = |group| knobs.iter().filter(|knob| knob.group == group).cloned().map(Slider::from).collect();
    groups.iter().map(|group| (*group, of(*group))).collect()
}
