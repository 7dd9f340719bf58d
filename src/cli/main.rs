//! The `joinlab` command: a thin shell that reads files, calls the library and prints.

// Output goes through `terminal`.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod advice;
mod bench;
mod data;
mod error;
mod explain;
mod export;
mod fates;
mod files;
mod fix;
mod goal;
mod input;
mod lesson;
mod link;
mod place;
mod projection;
mod recording;
mod replay;
mod result;
mod run;
mod serve;
mod terminal;
mod tune;
mod why;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use error::{Error, Result};

/// Every row is an allocation, and the system's allocator would take much of a run.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Shows what a Flink SQL join will do before it runs in production.
#[derive(Parser)]
#[command(name = "joinlab", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Say which operator Flink picks for each join and why, with advice
    Explain(explain::Args),
    /// Play a scenario to its end, and print its totals
    Run(run::Args),
    /// Tell why the rows of a key did or did not join
    Why(why::Args),
    /// Find the cheapest bounds, TTLs and caches that meet your goals, or sweep a setting
    Tune(tune::Args),
    /// Print the link that opens a scenario
    Link(link::Args),
    /// Play a lesson's file to check it, and print its pages and its link
    Lesson(lesson::Args),
    /// Run a case folder one event at a time, and print what happened as JSON lines
    Replay(replay::Args),
    /// Write the SQL and its data as a job that a stock Flink runs
    Export(export::Args),
    /// Serve the page, to this machine or to a room
    Serve(serve::Args),
    /// Time the engine on a case folder
    Bench(bench::Args),
}

/// Runs the command that the process was given. Bad input exits 1, with the cause on standard error.
fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        // clap would exit with 2 on a mistake.
        Err(error) => {
            return if error.print().is_err() || error.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS };
        }
    };
    let result = match cli.command {
        Command::Explain(args) => explain::run(&args),
        Command::Run(args) => run::run(&args),
        Command::Why(args) => why::run(&args),
        Command::Tune(args) => tune::run(&args),
        Command::Link(args) => link::run(&args),
        Command::Lesson(args) => lesson::run(&args),
        Command::Replay(args) => replay::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Serve(args) => serve::run(&args),
        Command::Bench(args) => bench::run(&args),
    };
    match result {
        Ok(()) | Err(Error::OutputClosed) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::note(&error.to_string());
            ExitCode::FAILURE
        }
    }
}
