//! CSV and TSV: finds the delimiter and the header, and leaves the quoting to the `csv` crate.

use std::cmp::Reverse;

use super::options::{DELIMITERS, Options};
use super::sheet::{Record, Sheet, excerpt, fold, is_fence};
use super::times::is_data;
use joinlab_core::msg;
use joinlab_views::{Finding, Problem};

/// The header must be among the first so many rows.
const TOP: usize = 50;

struct Line<'a> {
    number: u32,
    text: &'a str,
    cells: Vec<String>,
}

/// `names` are the table's columns, which tell the header from a title.
pub fn read(text: &str, names: &[&str], options: &Options) -> Result<Sheet, Problem> {
    let folded: Vec<_> = names.iter().map(|name| fold(name)).collect();
    let delimiters = options.delimiter.map_or(DELIMITERS.map(|choice| choice.1).to_vec(), |chosen| vec![chosen]);
    let guesses =
        delimiters.into_iter().filter_map(|delimiter| Some((top(text, delimiter, &folded, options)?, delimiter)));
    let ((_, first), delimiter) =
        guesses.min_by_key(|((score, _), _)| Reverse(*score)).ok_or_else(|| msg!("import-empty"))?;
    let mut sheet = Sheet { is_continental: delimiter == b';', ..Sheet::default() };
    sheet.format = Some(match delimiter {
        b'\t' => msg!("import-format-tabs"),
        _ => msg!("import-format-delimited", delimiter = char::from(delimiter).to_string()),
    });
    let is_named = first.cells.iter().any(|cell| folded.contains(&fold(cell)));
    let has_header = options.header.map_or(is_named || !first.cells.iter().any(|cell| is_data(cell)), |line| line > 0);
    let name = |(at, cell): (usize, &String)| match names.get(at) {
        _ if has_header && !cell.is_empty() => cell.clone(),
        Some(name) if !has_header && first.cells.len() == names.len() => name.to_string(),
        _ => format!("#{}", at + 1),
    };
    sheet.header = first.cells.iter().enumerate().map(name).collect();
    if !has_header && first.cells.len() > 1 {
        sheet.findings.push(Finding::note(msg!("import-no-header")));
    }
    let mut passed = Vec::new();
    for line in lines(text, delimiter) {
        sheet.check_size()?;
        match line.number {
            number if has_header && number == first.number => {}
            number if number < first.number || (has_header && line.cells == first.cells) => passed.push(number),
            _ => add(&mut sheet, line, first.cells.len()),
        }
    }
    if let Some(line) = passed.first() {
        sheet.findings.push(Finding::note(msg!("import-titles", count = passed.len(), line = *line)));
    }
    sheet.check_size()?;
    Ok(sheet)
}

/// The row that the table starts with under this delimiter, and how well it does as one: by the names that it shares
/// with the table, and then by how many rows are as wide as it.
fn top<'a>(text: &'a str, delimiter: u8, names: &[String], options: &Options) -> Option<([usize; 3], Line<'a>)> {
    let lines: Vec<_> =
        lines(text, delimiter).skip_while(|line| line.number < options.header.unwrap_or(0)).take(TOP).collect();
    let score = |line: &Line| {
        let width = line.cells.len();
        let alike = lines.iter().filter(|other| other.cells.len() == width).count();
        // A delimiter that splits only a few rows is part of their text.
        let splits = width > 1 && (2 * alike > lines.len());
        [line.cells.iter().filter(|cell| names.contains(&fold(cell))).count(), usize::from(splits) * width, alike]
    };
    let candidates = if options.header.is_some() { 1 } else { TOP };
    let (score, at) = lines.iter().take(candidates).map(score).zip(0..).min_by_key(|(score, _)| Reverse(*score))?;
    // Above a column of bare values stands its name, even if a decimal comma makes them look wider than it.
    let is_name = |line: &Line| line.cells.len() == 1 && at == 1 && lines[at].cells.iter().all(|cell| is_data(cell));
    let score = if score[0] == 0 && lines[at].cells.len() == 2 && is_name(&lines[0]) { [0; 3] } else { score };
    Some((score, lines.into_iter().nth(at)?))
}

fn add(sheet: &mut Sheet, line: Line, width: usize) {
    let filled = line.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
    let value = excerpt(line.text);
    if line.text.contains('\n') && line.text.matches('"').count() % 2 == 1 {
        // Skipping it would drop every row that it has swallowed.
        sheet.faults.push((line.number, msg!("import-open-quote", line = line.number, value = value).into()));
    } else if filled > width || line.cells.len() < width {
        let found = line.cells.len();
        sheet.fault(line.number, msg!("import-width", line = line.number, found = found, width = width, value = value));
    } else {
        let cells = (0..).zip(line.cells).filter(|(_, cell)| !cell.is_empty()).map(|(at, cell)| (at, cell.into()));
        sheet.records.push(Record { line: line.number, cells: cells.collect(), ..Record::default() });
    }
}

/// The rows that hold anything, with their cells trimmed.
fn lines(text: &str, delimiter: u8) -> impl Iterator<Item = Line<'_>> {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader = builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let mut record = csv::StringRecord::new();
    let lines = std::iter::from_fn(move || {
        let start = reader.position().clone();
        reader.read_record(&mut record).ok().filter(|more| *more)?;
        let written = text.get(start.byte() as usize..reader.position().byte() as usize)?;
        let blanks = written.len() - written.trim_start_matches('\n').len();
        Some(Line {
            number: start.line() as u32 + blanks as u32,
            text: written.trim(),
            cells: record.iter().map(tidy).collect(),
        })
    });
    let is_rule = |text: &str| text.len() > 2 && text.chars().all(|char| "-+| ".contains(char));
    lines.filter(move |line| {
        line.cells.iter().any(|cell| !cell.is_empty()) && !is_fence(line.text) && !is_rule(line.text)
    })
}

/// After a space, quotes are no longer the reader's to remove. `="007"` is how exports keep a spreadsheet off an id.
fn tidy(cell: &str) -> String {
    let quoted = cell.strip_prefix([' ', '=']).and_then(|cell| cell.trim().strip_prefix('"')?.strip_suffix('"'));
    quoted.unwrap_or(cell).trim_matches(|char: char| char.is_whitespace() || ['\0', '\u{feff}'].contains(&char)).into()
}
