//! Text files, read within a limit.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use super::Result;
use joinlab_core::{Arg, Message, msg};
use joinlab_views::MAX_SAVED_BYTES;

/// Reads a script or a scenario file. An error names it.
pub fn read(path: &Path) -> Result<String> {
    read_up_to(path, MAX_SAVED_BYTES as u64)
}

pub fn read_standard_input() -> Result<String> {
    read_from(io::stdin(), "-", MAX_SAVED_BYTES as u64)
}

pub fn read_up_to(path: &Path, limit: u64) -> Result<String> {
    let name = path.display().to_string();
    let file = fs::File::open(path).map_err(|error| failed(&name, &error))?;
    if file.metadata().map_err(|error| failed(&name, &error))?.len() > limit {
        return Err(too_large(&name, limit).into());
    }
    read_from(file, &name, limit)
}

/// A pipe has no size to refuse it by, so it is read only as far as the limit.
fn read_from(source: impl Read, name: &str, limit: u64) -> Result<String> {
    let mut text = String::new();
    if source.take(limit + 1).read_to_string(&mut text).map_err(|error| failed(name, &error))? as u64 > limit {
        return Err(too_large(name, limit).into());
    }
    Ok(text)
}

fn failed(name: &str, error: &io::Error) -> Message {
    msg!("cli-cannot-read", path = name, cause = error.to_string())
}

fn too_large(name: &str, limit: u64) -> Message {
    msg!("cli-file-too-large", path = name, limit = Arg::Bytes(limit as f64))
}
