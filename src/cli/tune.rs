//! `joinlab tune`: recommends settings and sweeps them. Also the check behind `joinlab run --require`.

use std::io::Write;
use std::rc::Rc;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Map, Value, json};

use super::{Result, goal, input::Input};
use crate::terminal::{self, english};
use joinlab_analysis::tune::{EVENTS, Size, Study, Tuner, delays_behind};
use joinlab_core::{Message, Millis, TableId, msg};
use joinlab_planner::plan::Plan;
use joinlab_protocol::text::{Catalog, ENGLISH};
use joinlab_protocol::tune::Document;
use joinlab_scenario::Scenario;
use joinlab_scenario::secrets::local::mask_sql;
use joinlab_views::tuning::{Figures, Findings, Goal, Metric, OUTAGE, Recommendation, Requirements, Sweep, Verdict};

/// Steps between two looks at the progress bar.
const SLICE: u64 = 10_000;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("work").required(true).multiple(true))]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The least match rate, such as 99.7, or one join's, such as join2=99.9. It may be repeated
    #[arg(long, value_name = "[JOIN=]PERCENT", group = "work", value_parser = goal::target)]
    target: Vec<Goal>,
    /// The least share of the result's rows that is right, such as 99.9
    #[arg(long, value_name = "PERCENT", group = "work", value_parser = goal::correct)]
    correct: Option<Goal>,
    /// The most state at its peak, such as 20GB
    #[arg(long, value_name = "SIZE", group = "work", value_parser = goal::state)]
    max_state: Option<Goal>,
    /// The most database queries a second
    #[arg(long, value_name = "RATE", group = "work", value_parser = goal::queries)]
    max_queries: Option<Goal>,
    /// The largest share of lookups that may get a stale answer
    #[arg(long, value_name = "PERCENT", group = "work", value_parser = goal::stale)]
    max_stale: Option<Goal>,
    /// Run each of a range of values of this setting, such as join1.upper. Give it twice for a grid
    #[arg(long, value_name = "SETTING", group = "work")]
    sweep: Vec<String>,
    /// Leave this setting as it is, such as join1.lower. It may be repeated
    #[arg(long, value_name = "SETTING")]
    pin: Vec<String>,
    /// For how long a source may stall, or the job be down, without a TTL running out [default: 2h]
    #[arg(long, value_name = "DURATION", value_parser = goal::duration)]
    outage: Option<Millis>,
    /// About how many events each run has: a shorter workload runs for longer, and a larger one is sampled
    #[arg(long, value_name = "COUNT", default_value_t = EVENTS, value_parser = clap::value_parser!(u64).range(100..=5_000_000))]
    events: u64,
    /// Print JSON for programs
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result {
    let (scenario, plan) = args.input.load()?;
    let mut tuner = Tuner::new(Study::new(&scenario, &plan, Size::Events(args.events))?);
    let others = [args.correct, args.max_state, args.max_queries, args.max_stale].into_iter().flatten();
    let goals: Vec<_> = args.target.iter().copied().chain(others).collect();
    if let Some((_, goal)) =
        goals.iter().enumerate().find(|(at, it)| goals[..*at].iter().any(|other| other.label() == it.label()))
    {
        return Err(msg!("tune-cli-goal-twice", figure = goal.label()).into());
    }
    let requirements = Requirements { goals, pinned: args.pin.clone(), outage: args.outage.unwrap_or(OUTAGE) };
    if tuner.findings().needs_delays(Some(&requirements), &args.sweep) {
        refuse_guesses(tuner.findings().unknown_delays.iter().map(|it| it.table.as_str()).collect())?;
    }
    if !requirements.goals.is_empty() {
        tuner.recommend(requirements);
    }
    tuner.sweep(&args.sweep);
    let findings = finish(&mut tuner)?;
    let sql = &mask_sql(findings.recommendation.as_ref().map_or(&scenario.sql, |it| &it.sql));
    let mut out = terminal::out();
    if args.json {
        writeln!(out, "{}", to_json(findings, sql))?;
        let doubt = findings.recommendation.as_ref().filter(|it| it.verdict != Verdict::Met);
        doubt.inspect(|it| terminal::note(&english(&it.headline)));
    } else {
        let catalog = Catalog::new(ENGLISH);
        let document =
            Document::new(scenario.without_secrets().title_with_data().into(), findings, sql, Vec::new(), |it| {
                catalog.arg(&terminal::printable(&it))
            });
        write!(out, "{}", document.text())?;
    }
    Ok(())
}

/// Refuses a threshold that a guessed delay could decide, and names the other guesses that one rests on.
pub fn check_delays(scenario: &Scenario, plan: &Plan, goals: &[Goal]) -> Result {
    let name = |table: TableId| plan.tables[table].name.as_str();
    for goal in goals {
        refuse_guesses(delays_behind(goal.metric, &scenario.workload, plan).into_iter().map(name).collect())?;
    }
    let guessed = scenario.workload.guessed(plan);
    for goal in goals.iter().filter(|goal| scenario.volume.is_none() || goal.metric == Metric::Correct) {
        let is_behind = |field: &&String| goal.metric.rests_on(field) && !field.ends_with(".delay");
        let fields: Vec<_> = guessed.iter().filter(is_behind).map(String::as_str).collect();
        if !fields.is_empty() {
            terminal::note(&english(&msg!(
                "tune-cli-guessed",
                name = goal::name(goal.metric),
                fields = fields.join(", ")
            )));
        }
    }
    Ok(())
}

fn refuse_guesses(tables: Vec<&str>) -> Result {
    if tables.is_empty() {
        return Ok(());
    }
    let flags: Vec<_> = tables.iter().map(|table| format!("--delay '{table}=p50=40s,p99.7=30min'")).collect();
    Err(msg!("tune-cli-guessed-delay", tables = tables.join(", "), flags = flags.join(" ")).into())
}

/// Says of each goal whether it holds, and fails if any does not. `measured` has the match rate and `correct` of the
/// scenario's own run. Any other figure is measured here, at production volume.
pub fn require(scenario: &Scenario, plan: &Rc<Plan>, goals: &[Goal], measured: &Figures) -> Result {
    let of_run = [Metric::MatchRate, Metric::Correct];
    let mut figures = Figures::default();
    if goals.iter().any(|goal| !of_run.contains(&goal.metric)) {
        let mut trial = Study::new(scenario, plan, Size::AsWritten)?.trial_as_written()?;
        while !trial.advance(SLICE) {}
        figures = trial.finish()?;
    }
    for metric in of_run {
        figures[metric] = measured[metric];
    }
    let mut missed = 0_usize;
    for goal in goals {
        let (name, limit) = (goal::name(goal.metric), goal.show());
        let value = figures[goal.metric].map(|value| goal.metric.show(value));
        missed += usize::from(value.is_none() || !goal.is_met(&figures));
        let line = match value {
            Some(value) if goal.is_met(&figures) => msg!("tune-cli-holds", name = name, value = value, goal = limit),
            Some(value) => msg!("tune-cli-missed", name = name, value = value, goal = limit),
            None => msg!("tune-cli-unmeasured", name = name),
        };
        terminal::note(&english(&line));
    }
    if missed == 0 { Ok(()) } else { Err(msg!("tune-cli-requirements-missed", count = missed).into()) }
}

/// The bar is on standard error, and only if that is a terminal.
fn finish(tuner: &mut Tuner) -> Result<&Findings> {
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}%  {msg}").expect("the template is valid");
    let bar = ProgressBar::new(1000).with_style(style);
    while !tuner.advance(SLICE) {
        if let Some((label, share)) = &tuner.findings().progress {
            bar.set_message(english(label));
            bar.set_position((share * 1000.0) as u64);
        }
    }
    bar.finish_and_clear();
    tuner.findings().problem.clone().map_or(Ok(tuner.findings()), |problem| Err(problem.into()))
}

/// The figures at the top are those of `sql`.
fn to_json(findings: &Findings, sql: &str) -> Value {
    let recommendation = findings.recommendation.as_ref();
    let mut fields = recommendation.map(|it| &it.after).or(findings.now.as_ref()).map(figures).unwrap_or_default();
    fields.extend([("sql".into(), sql.into()), ("assumptions".into(), sentences(&findings.assumptions))]);
    fields.insert("guessed".into(), json!(findings.guessed));
    fields.extend(recommendation.into_iter().flat_map(recommended).map(|(name, value)| (name.into(), value)));
    fields.extend(findings.sweep.as_ref().map(|sweep| ("sweep".into(), swept(sweep))));
    fields.into()
}

fn recommended(it: &Recommendation) -> [(&'static str, Value); 7] {
    let bad_day = it.bad_day.iter().map(|(trouble, run)| {
        let mut fields =
            run.as_ref().map_or_else(|cause| Map::from_iter([("error".into(), english(cause).into())]), figures);
        fields.insert("trouble".into(), json!(trouble));
        fields
    });
    let changes = it.changes.iter().map(|it| json!({ "setting": it.dial.id, "from": it.dial.value, "to": it.to }));
    [
        ("verdict", json!(it.verdict)),
        ("summary", english(&it.headline).into()),
        ("changes", changes.collect()),
        ("before", figures(&it.before).into()),
        ("other_seeds", it.confirmations.iter().map(figures).collect()),
        ("notes", sentences(&it.notes)),
        ("bad_day", bad_day.collect()),
    ]
}

fn swept(sweep: &Sweep) -> Value {
    let points = sweep.points.iter().map(|point| {
        let values = sweep.axes.iter().zip(&point.values).map(|(axis, value)| (axis.dial.id.clone(), json!(value)));
        let mut fields = point.measured().map(figures).unwrap_or_default();
        fields.insert("settings".into(), values.collect::<Map<_, _>>().into());
        fields
            .extend(point.exact.clone().and_then(|it| it.err()).map(|cause| ("error".into(), english(&cause).into())));
        fields
    });
    points.collect()
}

fn figures(figures: &Figures) -> Map<String, Value> {
    let values = figures.iter().map(|(metric, value)| (goal::name(metric), value.into()));
    let joins = figures.joins.iter().map(|join| json!({ "match_rate": join.share, "rated_rows": join.rated }));
    values.chain([("rated_rows".into(), figures.rated.into()), ("joins".into(), joins.collect())]).collect()
}

fn sentences(messages: &[Message]) -> Value {
    messages.iter().map(english).collect()
}
