//! A file of any format as named columns of text.

use arcstr::ArcStr;

use super::options::NONE;
use joinlab_core::{Message, RowKind, msg};
use joinlab_views::{Finding, Problem};

/// The most rows that one file may hold.
pub const MAX_FILE_ROWS: usize = 500_000;
pub const MAX_COLUMNS: usize = 1000;

#[derive(Debug, Default)]
pub struct Sheet {
    pub format: Option<Message>,
    pub header: Vec<String>,
    pub records: Vec<Record>,
    /// The lines that should be records but are not.
    pub faults: Vec<(u32, Problem)>,
    pub findings: Vec<Finding>,
    /// Whether its text says exactly what it means, as JSON's does: `"NULL"` is then a word.
    pub is_exact: bool,
    /// Whether it comes from a place where `1.234` may well be over a thousand.
    pub is_continental: bool,
}

#[derive(Debug, Default)]
pub struct Record {
    pub line: u32,
    pub kind: RowKind,
    /// A Kafka message without a value, whose cells are those of its key.
    pub is_tombstone: bool,
    /// The cells that are not empty, each with its column.
    pub cells: Vec<(u16, ArcStr)>,
}

impl Record {
    pub fn cell(&self, column: usize) -> Option<&ArcStr> {
        self.cells.iter().find(|cell| usize::from(cell.0) == column).map(|cell| &cell.1)
    }
}

impl Sheet {
    pub fn check_size(&self) -> Result<(), Problem> {
        if self.records.len() + self.faults.len() > MAX_FILE_ROWS {
            return Err(msg!("import-too-many-rows", limit = MAX_FILE_ROWS).into());
        }
        if self.header.len() > MAX_COLUMNS {
            return Err(msg!("import-too-many-columns", limit = MAX_COLUMNS).into());
        }
        Ok(())
    }

    pub fn fault(&mut self, line: u32, message: Message) {
        self.faults.push((line, skippable(message)));
    }

    /// The columns that could be meant by a name: those spelled just so or, failing that, those spelled alike.
    pub fn named(&self, name: &str) -> Vec<usize> {
        let find =
            |is_it: &dyn Fn(&str) -> bool| (0..self.header.len()).filter(|at| is_it(&self.header[*at])).collect();
        let folded = fold(name);
        let unqualified =
            |written: &str| !self.is_exact && written.rsplit('.').next().is_some_and(|last| fold(last) == folded);
        let tries: [Vec<usize>; 3] =
            [find(&|written| written == name), find(&|written| fold(written) == folded), find(&unqualified)];
        tries.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// The column that an option names.
    pub fn chosen(&self, option: &str, name: &str) -> Result<Option<usize>, Problem> {
        match self.named(name).first() {
            None if name != NONE => Err(self.ask_column(msg!("import-no-such-column", name = name), option)),
            found => Ok(found.copied()),
        }
    }

    pub fn ask_column(&self, message: Message, option: &str) -> Problem {
        Problem::settled_by(message, option, &self.header.iter().take(12).map(String::as_str).collect::<Vec<_>>())
    }
}

pub fn skippable(message: Message) -> Problem {
    Problem::settled_by(message, "bad-rows", &["skip"])
}

/// A name without its case, spacing and remark in brackets: `Order Time (UTC)` is `ordertime`.
pub fn fold(name: &str) -> String {
    let name = name.split(['(', '[', '（']).find(|part| !part.is_empty()).unwrap_or(name);
    name.chars().filter(|char| char.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The start of a value, for a message.
pub fn excerpt(text: &str) -> String {
    let kept: String = text.chars().take(60).map(|char| if char.is_control() { ' ' } else { char }).collect();
    if text.chars().nth(60).is_some() { kept + "…" } else { kept }
}

/// The fence of a code block that came along with a copy.
pub fn is_fence(line: &str) -> bool {
    line.strip_prefix("```").is_some_and(|language| language.chars().all(char::is_alphanumeric))
}
