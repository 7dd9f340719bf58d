//! The data on which every setting is tried, and the SQL that each setting gives.

use std::rc::Rc;

use super::recount::{Rated, Recount};
use super::survey::Survey;
use super::trial::{self, Trial};
use crate::Dimensions;
use crate::scale::Sample;
use joinlab_core::{Arg, Message, Millis, Side, msg};
use joinlab_planner::edit::settings;
use joinlab_planner::edit::settings::{Kind, Owner, Setting};
use joinlab_planner::plan::{Plan, Strategy};
use joinlab_planner::{plan, sql};
use joinlab_scenario::run::Run;
use joinlab_scenario::workload::{Field, Workload};
use joinlab_scenario::{Scenario, workload};
use joinlab_views::tuning::Dial;

/// Enough for 100,000 orders and their payments, and few enough for a ledger to follow every row.
pub const EVENTS: u64 = 250_000;

/// How much data a study runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// About this many events: a shorter workload is run for longer, and a larger one is sampled.
    Events(u64),
    /// The scenario's own rows, unless they are so many that they must be sampled.
    AsWritten,
}

/// Values for settings, by id.
pub type Choice = Vec<(String, i64)>;

pub struct Study {
    /// As the user has it.
    input: Scenario,
    size: Size,
    pub(super) sample: Sample,
    pub(super) plan: Rc<Plan>,
    /// For how long orders begin, if that is longer than the scenario says.
    lengthened: Option<Millis>,
    /// What must be said of imported rows: those left out, and how they may flatter a bound.
    pub(super) caveats: Vec<Message>,
}

impl Study {
    /// `plan` is the scenario's own.
    pub fn new(scenario: &Scenario, plan: &Rc<Plan>, size: Size) -> Result<Self, Message> {
        let mut data = scenario.clone();
        data.workload.drop_guessed_lateness();
        let (events, lengthened) = match size {
            Size::Events(events) => (events, scenario.volume.is_none().then(|| longer(&data.workload, plan, events))),
            Size::AsWritten => (crate::scale::EVENTS, None),
        };
        let lengthened = lengthened.flatten().inspect(|duration| data.workload.duration.0 = *duration);
        let warnings = data.workload.findings(plan).into_iter().filter(|finding| finding.warns);
        let mut caveats: Vec<_> = warnings.map(|finding| finding.message).collect();
        caveats.extend(data.workload.leave_out_recent(plan));
        caveats.extend(scenario.cluster.as_ref().map(|_| msg!("cluster-left-out")));
        let sample = Sample::new(&data, plan, events, longest_delay(&data.workload))?;
        Ok(Self { input: scenario.clone(), size, sample, plan: plan.clone(), lengthened, caveats })
    }

    pub fn sql(&self) -> &str {
        &self.input.sql
    }

    pub fn seed(&self) -> u32 {
        self.input.seed
    }

    /// The scenario that each trial runs, with its own SQL and seed.
    pub fn data(&self) -> &Scenario {
        &self.sample.scenario
    }

    /// Whether another seed gives other rows.
    pub(super) fn is_generated(&self) -> bool {
        !self.data().workload.is_listed()
    }

    pub(super) fn dimensions(&self) -> Dimensions<'_> {
        Dimensions::of(&self.plan, &self.input.workload)
    }

    pub(super) fn has_input_of(&self, other: &Self) -> bool {
        self.size == other.size && same_but_for_sql(&self.input, &other.input)
    }

    pub(super) fn has_data_of(&self, other: &Self) -> bool {
        self.has_input_of(other) && same_but_for_sql(self.data(), other.data())
    }

    /// A full run of this SQL, not yet started.
    pub fn trial(&self, sql: &str, seed: u32) -> Result<Trial, Message> {
        Ok(Trial::new(&self.sample, self.run(sql, seed)?))
    }

    /// The same on the study's own seed, where `rated` is from.
    pub(super) fn recount(&self, sql: &str, rated: Rc<Rated>) -> Result<Recount, Message> {
        Ok(Recount::new(&self.sample, self.run(sql, self.seed())?, rated))
    }

    fn run(&self, sql: &str, seed: u32) -> Result<Run, Message> {
        Run::new(self.compile(sql)?, &Scenario { sql: sql.into(), seed, ..self.data().clone() })
    }

    /// The script with these settings, and its plan. It is planned again after each, since edits may overlap.
    pub fn with(&self, choice: &[(String, i64)]) -> Result<(String, Rc<Plan>), Message> {
        // The job's TTL goes first, or an input that is to keep its old one would get no hint.
        let (job, others): (Vec<_>, Vec<_>) = choice.iter().partition(|(id, _)| id == "state-ttl");
        job.into_iter().chain(others).try_fold(
            (self.sql().to_owned(), self.plan.clone()),
            |(text, plan), (id, value)| {
                let setting = settings::list(&plan, &text).into_iter().find(|setting| setting.id == *id);
                let edits = match setting.ok_or_else(|| self.unknown(id))? {
                    setting if setting.value == Some(*value) || is_off(&setting, *value) => {
                        return Ok((text.clone(), plan.clone()));
                    }
                    setting => setting.edits(Some(*value)),
                };
                let text = sql::apply(&text, &edits);
                self.compile(&text).map(|plan| (text, plan))
            },
        )
    }

    pub(super) fn compile(&self, sql: &str) -> Result<Rc<Plan>, Message> {
        plan::compile(sql, &self.input.options()).map(Rc::new).map_err(|diagnostic| diagnostic.cause)
    }

    pub(super) fn unknown(&self, id: &str) -> Message {
        let known: Vec<_> = self.dials().into_iter().map(|dial| dial.id).collect();
        msg!("tune-unknown-setting", id = id, known = known.join(", "))
    }

    /// The settings that bear on the figures, the most telling first.
    pub(super) fn settings(&self) -> Vec<Setting<'_>> {
        let has = |wanted: fn(&Strategy) -> bool| self.plan.joins().any(|(_, join)| wanted(&join.strategy));
        let rank = |setting: &Setting| match setting.kind {
            Kind::UpperBound | Kind::WindowSize => Some(0),
            Kind::StateTtl => has(|it| matches!(it, Strategy::Regular(_) | Strategy::Temporal { .. })).then_some(1),
            Kind::InputTtl(_) => Some(if setting.written { 0 } else { 2 }),
            Kind::CacheTtl | Kind::CacheRows => Some(3),
            Kind::LowerBound | Kind::AllowedLateness => Some(4),
            Kind::WatermarkDelay => has(|it| !matches!(it, Strategy::Regular(_) | Strategy::Lookup(_))).then_some(5),
            Kind::IdleTimeout => None,
        };
        let mut settings = settings::list(&self.plan, self.sql());
        // A TTL that would reach a dimension can be swept on request, but is never the first choice.
        let dimensions = self.dimensions();
        let is_harmful =
            |setting: &&Setting| dimensions.guards_of(setting, &settings).is_none_or(|guards| !guards.is_empty());
        let harmful: Vec<_> = settings.iter().filter(is_harmful).map(|setting| setting.id.clone()).collect();
        settings.retain(|setting| rank(setting).is_some());
        settings.sort_by_key(|setting| (harmful.contains(&setting.id), rank(setting)));
        settings
    }

    pub(super) fn dials(&self) -> Vec<Dial> {
        self.settings().iter().map(|setting| self.dial(setting)).collect()
    }

    /// In a job of several joins, an input's name alone does not say which TTL is meant.
    pub(super) fn dial(&self, setting: &Setting) -> Dial {
        let joins: Vec<_> = self.plan.joins().filter(|(_, join)| join.lookup().is_none()).collect();
        let label = match joins.iter().find(|(node, _)| setting.owner == Owner::Node(*node)) {
            Some((_, join)) if joins.len() > 1 && matches!(setting.kind, Kind::InputTtl(Side::Left)) => {
                msg!("tune-setting-at-join", setting = setting.label.clone(), partner = &join.written.names[1])
            }
            _ => setting.label.clone(),
        };
        let in_rows = setting.kind == Kind::CacheRows;
        Dial {
            id: setting.id.clone(),
            label,
            of_cache: in_rows || setting.kind == Kind::CacheTtl,
            in_rows,
            value: setting.value,
        }
    }

    /// What the figures rest on, a sentence each.
    pub(super) fn assumptions(&self, survey: &Survey) -> Vec<Message> {
        let data = match self.is_generated() {
            true => msg!("tune-assume-generated", events = survey.events, seed = self.seed().to_string()),
            false => msg!("tune-assume-listed", events = survey.events),
        };
        let mut sentences = vec![data];
        sentences.extend(self.lengthened.map(|to| {
            let from = Arg::duration(self.input.workload.duration.0);
            msg!("tune-assume-lengthened", from = from, to = Arg::duration(to))
        }));
        sentences.extend(self.is_generated().then(|| stated_delays(&self.input.workload)).into_iter().flatten());
        sentences.extend(self.caveats.iter().cloned());
        sentences.extend(survey.definitions.iter().cloned());
        sentences.extend(trial::amount_name(&self.plan).map(|column| msg!("tune-assume-amount", column = column)));
        sentences.extend(survey.method.iter().cloned());
        sentences.extend(survey.now.state_interval());
        sentences
    }
}

/// Whether the value switches off a TTL that is off already.
fn is_off(setting: &Setting, value: i64) -> bool {
    matches!(setting.kind, Kind::StateTtl | Kind::InputTtl(_)) && setting.value.is_none() && value == 0
}

fn same_but_for_sql(a: &Scenario, b: &Scenario) -> bool {
    (a.flink, a.seed, &a.stand_ins, &a.volume, &a.workload) == (b.flink, b.seed, &b.stand_ins, &b.volume, &b.workload)
}

fn stated_delays(workload: &Workload) -> impl Iterator<Item = Message> {
    workload.tables.iter().flat_map(|(name, table)| {
        let followed = table.follows.iter().flat_map(|first| table.delay.points.iter().map(move |it| (first, it)));
        followed.filter(|(_, (percent, _))| *percent > 0.0).map(move |(first, (percent, delay))| {
            let (share, delay) = (Arg::Share(percent / 100.0), Arg::duration(delay.0));
            msg!("tune-assume-delay", share = share, table = name, first = first, delay = delay, rows = table.rows)
        })
    })
}

/// The duration that gives about this many events at the same rate, if that is longer and tells the same story.
fn longer(workload: &Workload, plan: &Plan, events: u64) -> Option<Millis> {
    // A longer run would water an incident down.
    let has_incident = workload.burst.factor != 1.0 || workload.tables.values().any(|table| !table.faults.is_empty());
    // Two streams joined on a user, say, find more partners the longer they run.
    let is_unique = |key: &String| {
        // Both a table's name and a nested column's may have dots.
        workload.tables.iter().any(|(name, table)| {
            let column = key.strip_prefix(name).and_then(|rest| rest.strip_prefix('.'));
            column.is_some_and(|column| {
                table.population.is_some() || matches!(table.columns.get(column), Some(Field::Entity | Field::Row))
            })
        })
    };
    let fans_out = workload.keys.iter().flatten().any(|pair| !pair.iter().any(is_unique));
    if workload.is_listed() || has_incident || fans_out {
        return None;
    }
    let mut trial = workload.clone();
    let mut fits = |duration: &Millis| {
        trial.duration.0 = *duration;
        trial.estimated_events(plan) <= events
    };
    super::ladder::fine().skip_while(|duration| *duration <= workload.duration.0).take_while(&mut fits).last()
}

/// How long an order's rows may take to come, all but a very few.
fn longest_delay(workload: &Workload) -> Millis {
    let own = |table: &workload::TableSpec| table.delay.quantile(0.9995) * i64::from(table.rows);
    workload.tables.values().map(own).sum()
}
