//! Builds the translations into the command line. The page fetches the one that it needs.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

const LOCALES: &str = "../../www/locales";

fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// Joins each language's `.ftl` files into one text, so that no list of them is kept by hand.
fn gather_locales() -> io::Result<()> {
    println!("cargo::rerun-if-changed={LOCALES}");
    let mut languages = Vec::new();
    for folder in sorted_entries(Path::new(LOCALES))?.into_iter().filter(|path| path.is_dir()) {
        let files = sorted_entries(&folder)?.into_iter().filter(|path| path.extension().is_some_and(|it| it == "ftl"));
        let texts = files.map(fs::read_to_string).collect::<io::Result<Vec<_>>>()?;
        languages.push((folder.file_name().unwrap_or_default().to_string_lossy().into_owned(), texts.join("\n")));
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("locales.rs"), format!("&{languages:?}"))
}

fn main() -> io::Result<()> {
    if env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch != "wasm32") {
        gather_locales()?;
    }
    Ok(())
}
