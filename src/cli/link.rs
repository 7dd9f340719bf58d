//! `joinlab link`: prints the link that opens a scenario.

use std::io::Write;

use super::{Result, input::Input};
use joinlab_protocol::text::english;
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

    let fragment = scenario.to_link()?;
    scenario.workload.link_holds().iter().for_each(|holds| eprintln!("{}", english(holds)));
    Ok(writeln!(std::io::stdout(), "{}", args.base.link(&fragment))?)
}
