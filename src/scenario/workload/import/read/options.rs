//! What the user may say about a file, to settle what it leaves open.

use std::collections::BTreeMap;

use jiff::tz::{Offset, TimeZone};

use super::numbers::Point;
use super::times::{self, DateOrder};
use joinlab_core::{DAY, Message, Millis, msg, text};
use joinlab_views::Problem;

/// By name, as scenario files, `--read` and the page state them.
pub type Settings = BTreeMap<String, String>;

/// The value of `arrival` and `column.NAME` that picks none of the file's columns.
pub const NONE: &str = "none";

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub delimiter: Option<u8>,
    /// The header's line, or 0 if there is none.
    pub header: Option<u32>,
    pub decimal: Option<Point>,
    pub dates: Option<DateOrder>,
    pub epoch: Option<Epoch>,
    /// Of the times that state no offset.
    pub zone: Option<TimeZone>,
    /// Of delays that are bare numbers.
    pub unit: Option<Millis>,
    pub arrival: Option<String>,
    pub skip_bad_rows: bool,
    /// From the table's column to the file's.
    pub columns: BTreeMap<String, String>,
}

/// What a time that is written as a number counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Epoch {
    /// Ten to the minus this many seconds, since 1970.
    Unix(u32),
    /// A spreadsheet's days since 1900.
    Serial,
}

pub const EPOCHS: [(&str, Epoch); 5] = [
    ("s", Epoch::Unix(0)),
    ("ms", Epoch::Unix(3)),
    ("us", Epoch::Unix(6)),
    ("ns", Epoch::Unix(9)),
    ("excel", Epoch::Serial),
];
pub const DECIMALS: [(&str, Point); 2] = [("point", Point::Dot), ("comma", Point::Comma)];
pub const DATES: [(&str, DateOrder); 2] = [("dmy", DateOrder::DayFirst), ("mdy", DateOrder::MonthFirst)];
pub const DELIMITERS: [(&str, u8); 4] = [("comma", b','), ("semicolon", b';'), ("tab", b'\t'), ("pipe", b'|')];

/// A problem that one of an option's values settles.
pub fn ask<T>(message: Message, option: &str, choices: &[(&str, T)]) -> Problem {
    Problem::settled_by(message, option, &choices.iter().map(|choice| choice.0).collect::<Vec<_>>())
}

impl Options {
    pub fn new(settings: &Settings) -> Result<Self, Problem> {
        let mut options = Self::default();
        settings.iter().try_for_each(|(name, value)| options.set(name, value.trim()))?;
        Ok(options)
    }

    fn set(&mut self, name: &str, value: &str) -> Result<(), Problem> {
        let bad = |examples| Problem::settled_by(msg!("import-bad-option", name = name, value = value), name, examples);
        match name {
            "delimiter" => self.delimiter = Some(choose(name, value, &DELIMITERS)?),
            "decimal" => self.decimal = Some(choose(name, value, &DECIMALS)?),
            "dates" => self.dates = Some(choose(name, value, &DATES)?),
            "epoch" => self.epoch = Some(choose(name, value, &EPOCHS)?),
            "bad-rows" => self.skip_bad_rows = choose(name, value, &[("stop", false), ("skip", true)])?,
            "header" => self.header = Some(value.parse().map_err(|_| bad(&["0", "1"]))?),
            "zone" => self.zone = Some(zone(value).ok_or_else(|| bad(&["UTC", "+08:00", "Europe/Berlin"]))?),
            "unit" => self.unit = Some(unit(value).ok_or_else(|| bad(&UNITS))?),
            "arrival" => self.arrival = Some(value.into()),
            _ => {
                let column = name.strip_prefix("column.").ok_or_else(|| msg!("import-unknown-option", name = name))?;
                self.columns.insert(column.into(), value.into());
            }
        }
        Ok(())
    }
}

pub const UNITS: [&str; 5] = ["ms", "s", "min", "h", "d"];

/// The length of `s`, `Minutes` or `hrs`.
pub fn unit(word: &str) -> Option<Millis> {
    let word = word.to_ascii_lowercase();
    let word = [("mins", "min"), ("hr", "h"), ("hrs", "h"), ("msec", "ms")]
        .iter()
        .find(|(long, _)| *long == word)
        .map_or(&*word, |pair| pair.1);
    let is_word = word.starts_with(|char: char| char.is_ascii_alphabetic());
    text::parse_duration(&format!("1 {word}")).filter(|millis| is_word && (1..=DAY).contains(millis))
}

fn choose<T: Copy>(name: &str, value: &str, choices: &[(&str, T)]) -> Result<T, Problem> {
    let chosen = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(value)).map(|choice| choice.1);
    chosen.ok_or_else(|| ask(msg!("import-bad-option", name = name, value = value), name, choices))
}

fn zone(name: &str) -> Option<TimeZone> {
    let fixed = || Some(TimeZone::fixed(Offset::from_seconds((times::offset(name)? / 1000) as i32).ok()?));
    fixed().or_else(|| TimeZone::get(name).ok())
}
