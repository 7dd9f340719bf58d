//! Text files, read within a limit.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use super::Result;
use joinlab_core::{Arg, msg};
use joinlab_views::MAX_SAVED_BYTES;

/// Reads a script or a scenario file. An error names it.
pub fn read(path: &Path) -> Result<String> {
    read_up_to(path, MAX_SAVED_BYTES as u64)
}

/// A pipe has no size to refuse it by, so it is read only as far as the limit.
pub fn read_up_to(path: &Path, limit: u64) -> Result<String> {
    let name = path.display().to_string();
    let failed = |error: io::Error| msg!("cli-cannot-read", path = &name, cause = error.to_string());
    let (file, mut text) = (fs::File::open(path).map_err(failed)?, String::new());
    let size = file.metadata().map_err(failed)?.len();
    if size > limit || file.take(limit + 1).read_to_string(&mut text).map_err(failed)? as u64 > limit {
        return Err(msg!("cli-file-too-large", path = &name, limit = Arg::Bytes(limit as f64)).into());
    }
    Ok(text)
}
