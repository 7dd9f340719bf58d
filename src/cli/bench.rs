//! `joinlab bench`: times the engine on a case, with the rows parsed before the clock starts.

use std::io::Write;
use std::time::Instant;

use super::Result;
use super::replay::CaseArgs;
use crate::terminal;
use joinlab_scenario::run::case::{Replayed, replay};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    case: CaseArgs,
}

pub fn run(args: &Args) -> Result {
    let (plan, case) = args.case.load()?;
    let events = case.events.len();
    let start = Instant::now();
    let Replayed { engine: _engine, rows_out, state_bytes: state } = replay(plan, case)?;
    let seconds = start.elapsed().as_secs_f64();

    // Programs read this line and the oracle's alike, so it is not translated.
    let name = args.case.folder.file_name().unwrap_or_default().display();
    let speed = events as f64 / seconds;
    let counts = format!("{events} events, {rows_out} rows out, {state} state bytes");
    writeln!(terminal::out(), "{name}: {counts}, {seconds:.2} s, {speed:.0} events/s")?;
    Ok(())
}
