//! The options that give a job the user's own data.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use super::{Error, Result};
use crate::terminal::{self, english};
use joinlab_core::{Message, msg};
use joinlab_planner::plan::Plan;
use joinlab_scenario::workload::Workload;
use joinlab_scenario::workload::import::{File, Quotes, Settings, duration, percentiles, read_table};
use joinlab_views::{MAX_FILE_BYTES, Problem};

#[derive(clap::Args)]
#[group(id = "own-data")]
pub struct Args {
    /// A table's rows as CSV, TSV or JSON Lines, or one column of its delays
    #[arg(long, value_name = "TABLE=FILE")]
    data: Vec<String>,
    /// How to read the files: encoding, delimiter, header, decimal, dates, epoch, zone, unit, arrival, bad-rows or
    /// column.NAME
    #[arg(long, value_name = "[TABLE:]OPTION=VALUE", requires = "data")]
    read: Vec<String>,
    /// Run the generator, fitted to the files, instead of their rows
    #[arg(long)]
    fit: bool,
    /// How long a table's rows come after those they follow: 'payments=p50=40s,p99.7=30min'
    #[arg(long, value_name = "TABLE=PERCENTILES")]
    delay: Vec<String>,
    /// The mean time from a changelog's rows to their updates and deletes: 'orders=2d'
    #[arg(long, value_name = "TABLE=DURATION")]
    changes: Vec<String>,
}

impl Args {
    /// What there is to say about the files goes to standard error.
    pub fn apply(&self, workload: &mut Workload, plan: &Plan) -> Result {
        if !self.data.is_empty() {
            let files = workload.data.files.clone().into_iter().chain(self.files(plan)?);
            workload.import(plan, files.collect())?;
        }
        if self.fit && workload.data.files.is_empty() {
            return Err(msg!("import-cli-nothing-to-fit").into());
        }
        workload.data.replay &= !self.fit;
        for delay in &self.delay {
            let (table, written) = pair(delay, "TABLE=PERCENTILES")?;
            workload.set_delay(&table_name(plan, table)?, percentiles(written)?)?;
        }
        for changes in &self.changes {
            let (table, written) = pair(changes, "TABLE=DURATION")?;
            workload.set_change_after(&table_name(plan, table)?, duration(written)?)?;
        }
        let findings = workload.findings(plan);
        findings.iter().for_each(|finding| terminal::note(&english(&finding.message)));
        let is_in_doubt = findings.iter().any(|finding| finding.warns);
        if let Some(sql) = workload.sampling_sql(plan, Quotes::Backticks).filter(|_| is_in_doubt) {
            terminal::note(&format!("{}\n\n{sql}", english(&msg!("import-cli-sampling"))));
        }
        Ok(())
    }

    fn files(&self, plan: &Plan) -> Result<BTreeMap<String, File>> {
        let mut paths = BTreeMap::new();
        for data in &self.data {
            let (table, path) = pair(data, "TABLE=FILE")?;
            if paths.insert(table_name(plan, table)?, path).is_some() {
                return Err(msg!("import-cli-twice", table = table).into());
            }
        }
        let mut settings: BTreeMap<_, _> = paths.keys().map(|table| (table.clone(), Settings::new())).collect();
        for setting in &self.read {
            let (name, value) = pair(setting, "[TABLE:]OPTION=VALUE")?;
            let (chosen, option) = match name.split_once(':') {
                Some((table, option)) => {
                    let own = settings.get_mut(&table_name(plan, table)?);
                    (vec![own.ok_or_else(|| msg!("import-cli-no-file", table = table))?], option)
                }
                None => (settings.values_mut().collect(), name),
            };
            chosen.into_iter().for_each(|settings| drop(settings.insert(option.into(), value.into())));
        }
        let open = |((table, settings), path): ((String, Settings), &str)| {
            let file = open(Path::new(path), settings).and_then(|file| check(file, plan, &table));
            Ok((table.clone(), file.map_err(|problem| explain(problem, path, &table))?))
        };
        settings.into_iter().zip(paths.into_values()).map(open).collect()
    }
}

fn pair<'a>(text: &'a str, form: &str) -> Result<(&'a str, &'a str)> {
    Ok(text.split_once('=').ok_or_else(|| msg!("import-cli-pair", value = text, form = form))?)
}

fn table_name(plan: &Plan, name: &str) -> Result<String> {
    Ok(plan.tables[read_table(plan, name.trim())?].name.clone())
}

fn open(path: &Path, mut settings: Settings) -> std::result::Result<File, Problem> {
    let ask = |message| Problem::settled_by(message, "encoding", &["utf-8", "gb18030", "utf-16", "windows-1252"]);
    let known = |label: String| {
        Encoding::for_label(label.as_bytes())
            .ok_or_else(|| ask(msg!("import-bad-option", name = "encoding", value = label)))
    };
    let encoding = settings.remove("encoding").map_or(Ok(UTF_8), known)?;
    let bytes = bytes(path)?;
    let (text, encoding, is_damaged) = encoding.decode(&bytes);
    if is_damaged {
        return Err(ask(msg!("import-not-text", encoding = encoding.name())));
    }
    Ok(File::new(&path.file_name().unwrap_or_default().to_string_lossy(), &text, settings))
}

/// A pipe has no size to refuse it by, so it is read only as far as the limit.
fn bytes(path: &Path) -> std::result::Result<Vec<u8>, Message> {
    let failed = |error: io::Error| msg!("import-cannot-read", cause = error.to_string());
    File::check_size(fs::metadata(path).map_err(failed)?.len())?;
    let mut bytes = Vec::new();
    fs::File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)).map_err(failed)?;
    File::check_size(bytes.len() as u64)?;
    Ok(bytes)
}

fn check(file: File, plan: &Plan, table: &str) -> std::result::Result<File, Problem> {
    let (preview, count) = file.preview(plan, read_table(plan, table)?);
    count?;
    for finding in preview.findings {
        terminal::note(&english(&msg!("import-in-file", file = &file.name, cause = finding.message)));
    }
    Ok(file)
}

fn explain(problem: Problem, path: &str, table: &str) -> Error {
    let cause = msg!("import-in-file", file = path, cause = problem.message);
    match problem.option {
        Some((option, values)) => {
            msg!("import-cli-option", cause = cause, table = table, option = option, values = values.join("|")).into()
        }
        None => cause.into(),
    }
}
