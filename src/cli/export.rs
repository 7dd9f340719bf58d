//! `joinlab export`: writes a scenario as a job for real Flink.

use std::fs;
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use super::{Result, input::Input, link::WithComments};
use crate::terminal::{self, english};
use joinlab_core::msg;
use joinlab_export::Job;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// A new or empty folder for the job
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    comments: WithComments,
}

pub fn run(args: &Args) -> Result {
    let (scenario, _) = args.input.load()?;
    let cannot_write = |path: &Path, error: io::Error| {
        msg!("export-cannot-write", path = path.display().to_string(), cause = error.to_string())
    };
    let root = path::absolute(&args.out).map_err(|error| cannot_write(&args.out, error))?;
    let folder = root.display().to_string();
    if fs::read_dir(&root).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(msg!("export-folder-in-use", folder = folder).into());
    }
    // The README is a file, so its text is not made printable.
    let included = args.comments.included(&scenario);
    let job = Job::new(&scenario, &included, folder.trim_end_matches('/'), joinlab_protocol::text::english)?;
    for (name, text) in job.files {
        let path = root.join(name);
        let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, text));
        written.map_err(|error| cannot_write(&path, error))?;
    }
    Ok(writeln!(terminal::out(), "{}", english(&msg!("export-done", folder = folder)))?)
}
