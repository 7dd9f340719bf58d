//! `joinlab link`: prints the link that opens a scenario.

use std::io::Write;

use super::{Result, input::Input};
use crate::terminal::{self, english};
use joinlab_scenario::Scenario;
use joinlab_scenario::secrets::Comments;
use joinlab_scenario::workload::Generator;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    base: Base,
    /// Put the files given with --data in the link, instead of only the generator that is fitted to them
    #[arg(long)]
    with_rows: bool,
    #[command(flatten)]
    comments: WithComments,
}

#[derive(clap::Args)]
pub struct WithComments {
    /// Keep the comments in the SQL. They are left out by default, as they often hold passwords
    #[arg(long)]
    with_comments: bool,
}

impl WithComments {
    pub fn included(&self, scenario: &Scenario) -> Comments {
        if self.with_comments { scenario.own_comments() } else { Comments::new() }
    }
}

#[derive(clap::Args)]
pub struct Base {
    /// Where JoinLab is served
    #[arg(long, value_name = "URL", default_value = "http://localhost:8080/")]
    base: String,
}

impl Base {
    pub fn link(&self, fragment: &str) -> String {
        format!("{}#{fragment}", self.base.split('#').next().unwrap_or_default())
    }
}

pub fn run(args: &Args) -> Result {
    let (mut scenario, plan) = args.input.load()?;
    scenario.workload.data.in_links = args.with_rows;
    // A fault in the workload is for the sender to hear of, not the receiver.
    Generator::new(&scenario.workload, &plan, scenario.seed)?;

    let fragment = scenario.to_link_with(&args.comments.included(&scenario))?;
    scenario.workload.link_holds().iter().for_each(|holds| terminal::note(&english(holds)));
    Ok(writeln!(terminal::out(), "{}", args.base.link(&fragment))?)
}
