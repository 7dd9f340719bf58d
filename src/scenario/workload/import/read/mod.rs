//! From a file's text to a table's rows.
//!
//! [`delimited`] and [`messages`] turn each format into a [`sheet`] of text. [`rows`] matches its columns to those that
//! the [`target`] wants, and [`cells`] reads each value. Nothing is guessed: what a file leaves open is a `Problem` that
//! names one of the [`options`].

mod cells;
mod delays;
mod delimited;
mod messages;
mod numbers;
mod options;
mod rows;
mod sheet;
mod target;
mod times;

pub use delays::{duration, percentiles};
pub use options::Settings;
pub use sheet::{MAX_FILE_ROWS, Sheet};
pub use target::Target;

use joinlab_core::{Millis, Row, msg};
use joinlab_views::{Finding, Preview, Problem};
use options::Options;

const PREVIEW_ROWS: usize = 5;

#[derive(Debug)]
pub struct Reading {
    pub preview: Preview,
    pub content: Result<Content, Problem>,
}

#[derive(Debug)]
pub enum Content {
    /// In the file's order. A row's id holds its line.
    Rows(Vec<Entry>),
    /// From the shortest to the longest.
    Delays(Vec<Millis>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub row: Row,
    pub time: Option<i64>,
    pub arrival: Option<i64>,
    pub partition: u16,
}

/// The text's lines must end in `\n` alone.
pub fn read(text: &str, target: &Target, settings: &Settings) -> Reading {
    let mut preview = Preview::default();
    Reading { content: content(text, target, settings, &mut preview), preview }
}

fn content(text: &str, target: &Target, settings: &Settings, preview: &mut Preview) -> Result<Content, Problem> {
    let options = Options::new(settings)?;
    let names: Vec<_> = target.columns.iter().map(|wanted| wanted.name.as_str()).collect();
    let is_json = options.delimiter.is_none() && messages::is_json(text);
    let sheet = if is_json { messages::read(text)? } else { delimited::read(text, &names, &options)? };
    (preview.format, preview.header, preview.findings) =
        (sheet.format.clone(), sheet.header.clone(), sheet.findings.clone());
    if sheet.records.is_empty() {
        return Err(sheet.faults.first().map_or(msg!("import-empty").into(), |fault| fault.1.clone()));
    }
    if sheet.header.len() == 1 && options.columns.is_empty() && names.iter().all(|name| sheet.named(name).is_empty()) {
        return delays::read(&sheet, &options, preview).map(Content::Delays);
    }
    rows::read(&sheet, target, &options, preview).map(Content::Rows)
}

/// Fails on the first fault, unless it is a bad row and the user has asked to skip those. Then it says how many went.
fn settle(mut faults: Vec<(u32, Problem)>, options: &Options) -> Result<Option<Finding>, Problem> {
    faults.sort_by_key(|fault| fault.0);
    faults.dedup_by_key(|fault| fault.0);
    let is_skipped = |problem: &Problem| {
        options.skip_bad_rows && problem.option.as_ref().is_some_and(|option| option.0 == "bad-rows")
    };
    if let Some((_, problem)) = faults.iter().find(|(_, problem)| !is_skipped(problem)) {
        return Err(problem.clone());
    }
    let skipped =
        |(_, first): &(u32, Problem)| msg!("import-skipped", count = faults.len(), cause = first.message.clone());
    Ok(faults.first().map(skipped).map(Finding::warning))
}
