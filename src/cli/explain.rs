//! `joinlab explain`: which operator Flink picks for each join and why, with advice.

use std::io::Write;

use serde_json::{Value, json};

use super::fix::{Fixes, ProvedFix};
use super::{Result, input::Input, place::Place};
use crate::terminal::{self, english};
use joinlab_analysis::advice;
use joinlab_analysis::advice::{Advice, Level};
use joinlab_core::msg;
use joinlab_planner::plan::Join;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Print JSON for programs
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result {
    let (scenario, plan) = args.input.load()?;
    let (sql, mut out) = (&scenario.sql, terminal::out());
    let advice = advice::of(&scenario, &plan);
    let mut fixes = Fixes::new(&scenario, advice.len());
    if args.json {
        let joins: Vec<_> = plan.joins().map(|(_, join)| join_json(join, sql)).collect();
        let advice: Vec<_> = advice.iter().map(|advice| advice_json(advice, sql, &mut fixes)).collect();
        return Ok(writeln!(out, "{}", json!({ "joins": joins, "advice": advice }))?);
    }
    for (_, join) in plan.joins() {
        let [left, right] = &join.written.names;
        let heading =
            msg!("cli-join", left = left, kind = join.kind.keyword(), right = right, operator = join.operator());
        writeln!(out, "{}\n    {}\n", english(&heading), english(&join.reason))?;
    }
    plan.describe().lines().try_for_each(|line| writeln!(out, "{}", terminal::one_line(line)))?;
    for advice in advice {
        let Place { line, column, excerpt } = Place::new(sql, advice.span);
        let heading = match advice.level {
            Level::Warning => msg!("cli-warning", line = line, column = column, advice = advice.message),
            Level::Note => msg!("cli-note", line = line, column = column, advice = advice.message),
        };
        writeln!(out, "\n{}\n{excerpt}", english(&heading))?;
        if let Some(fix) = advice.fix {
            writeln!(out, "{}", english(&msg!("cli-fix", fix = fix.label.clone())))?;
            for line in fixes.prove(&fix).iter().flat_map(ProvedFix::lines) {
                writeln!(out, "    {line}")?;
            }
        }
    }
    Ok(())
}

fn join_json(join: &Join, sql: &str) -> Value {
    json!({
        "operator": join.operator(),
        "type": join.kind.keyword(),
        "left": join.written.names[0],
        "right": join.written.names[1],
        "reason": english(&join.reason),
        "line": Place::new(sql, join.written.keyword).line,
    })
}

fn advice_json(advice: &Advice, sql: &str, fixes: &mut Fixes) -> Value {
    let Place { line, column, .. } = Place::new(sql, advice.span);
    let proved = advice.fix.as_ref().and_then(|fix| fixes.prove(fix));
    json!({
        "id": advice.id,
        "level": if advice.level == Level::Warning { "warning" } else { "note" },
        "message": english(&advice.message),
        "line": line,
        "column": column,
        "fix": advice.fix.as_ref().map(|fix| english(&fix.label)),
        "fixed_sql": proved.as_ref().and_then(ProvedFix::sql),
        "proof": proved.as_ref().map(ProvedFix::proof_json),
    })
}
