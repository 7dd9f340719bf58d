//! `joinlab why`: the stories that the page tells of a key's rows.

use std::io::Write;

use serde_json::json;

use super::Result;
use super::fix::{Fixes, ProvedFix};
use super::input::Input;
use crate::terminal::{self, english};
use joinlab_analysis::verdict::Investigation;
use joinlab_analysis::{Recorder, RowIndex, Sample, Story, View, main_join};
use joinlab_core::{Message, Moment, msg, text};
use joinlab_planner::sql::Fix;
use joinlab_scenario::run::Run;

/// A hot key has more rows than anyone reads.
const MAX_STORIES: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// A value of the join key, such as an order id
    #[arg(long, allow_hyphen_values = true)]
    key: String,
    /// Print JSON, with every row of the key
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result {
    let (scenario, plan) = args.input.load()?;
    let run = Run::new(plan.clone(), &scenario)?;
    let sample = Sample::for_events(run.estimated_events(), None).with_key(&args.key);
    let mut recorder = Recorder::with_sample(run, sample).finish();
    let review = recorder.review(&scenario);
    let view = recorder.ledger().at(Moment::END);
    if let Some(why) = recorder.run().problem() {
        terminal::note(&english(why));
    }
    view.ledger.cut_short().iter().for_each(|notice| terminal::note(&english(notice)));
    let rows: Vec<_> = view.find(&args.key).collect();
    if rows.is_empty() {
        return Err(no_such_key(view, &args.key).into());
    }
    let investigation = Investigation::new(view, recorder.run().engine(), Some(&review));
    let stories = rows.iter().filter_map(|row| Some((*row, Story::of(&investigation, *row, main_join(&plan))?)));
    let out = &mut terminal::out();
    let mut fixes = Fixes::new(&scenario, MAX_STORIES);
    let mut fix_of = |story: &Story| {
        let fix = story.remedy.as_ref()?.fix(&plan, &scenario.sql, &scenario.workload)?;
        fixes.prove(&fix).map(|proved| (fix, proved))
    };
    if args.json {
        let stories: Vec<_> = stories.map(|(row, story)| as_json(view, row, &story, fix_of(&story))).collect();
        return Ok(writeln!(out, "{:#}", json!({ "rows": stories }))?);
    }
    let mut texts: Vec<_> = stories.take(MAX_STORIES).map(|(_, story)| as_text(&story, fix_of(&story))).collect();
    texts.extend((rows.len() > MAX_STORIES).then(|| english(&msg!("why-more-rows", count = rows.len() - MAX_STORIES))));
    Ok(writeln!(out, "{}", texts.join("\n\n"))?)
}

fn no_such_key(view: View, key: &str) -> Message {
    match view.rows().iter().rev().find_map(|input| text::plain(&input.key)) {
        None => msg!("why-no-rows"),
        Some(example) => msg!("why-no-such-key", key = key, example = example),
    }
}

fn as_text(story: &Story, fix: Option<(Fix, ProvedFix)>) -> String {
    let width = story.steps.iter().map(|step| english(&step.time()).len()).max().unwrap_or(0);
    let steps = story.steps.iter().map(|step| format!("  {:<width$}  {}", english(&step.time()), english(&step.text)));
    let mut lines: Vec<_> = [english(&story.headline)].into_iter().chain(steps).collect();
    if let Some((fix, proved)) = fix {
        lines.push(format!("  {}", english(&msg!("why-fix", fix = fix.label))));
        lines.extend(proved.lines().iter().map(|line| format!("    {line}")));
    }
    lines.join("\n")
}

fn as_json(view: View, row: RowIndex, story: &Story, fix: Option<(Fix, ProvedFix)>) -> serde_json::Value {
    let plan = view.ledger.plan();
    let fix = fix.map(
        |(fix, proved)| json!({ "label": english(&fix.label), "sql": proved.sql(), "proof": proved.proof_json() }),
    );
    let steps = story.steps.iter().map(|step| json!({ "at": step.at.map(|at| at.0), "text": english(&step.text) }));
    json!({
        "table": plan.tables[usize::from(view.rows()[row as usize].id.table)].name,
        "fate": story.fate,
        "is_wrong": story.is_wrong,
        "headline": english(&story.headline),
        "steps": steps.collect::<Vec<_>>(),
        "fix": fix,
    })
}
