//! One cell's text as a value of its column's type.

use arcstr::ArcStr;
use jiff::tz::TimeZone;

use super::numbers::{self, Point};
use super::options::{DATES, DECIMALS, EPOCHS, Options, ask};
use super::sheet::{Sheet, excerpt, skippable};
use super::times::{self, DateOrder, Stamp};
use crate::workload::generate;
use joinlab_core::{DAY, DataType, Value, calendar, json, msg, text};
use joinlab_views::Problem;

/// What exports write for NULL in any column.
const NULLS: [&str; 5] = ["NULL", "\\N", "(null)", "<null>", "[NULL]"];
/// What they write for it too, but may as well be someone's text.
const BLANKS: [&str; 10] = ["", "NA", "N/A", "#N/A", "NaN", "NaT", "None", "nil", "-", "0000-00-00 00:00:00"];

/// How one file writes its numbers and times: as the user says, or as any of its cells proves.
pub struct Style<'a> {
    options: &'a Options,
    /// The job's time zone.
    session: &'a TimeZone,
    decimal: Option<Point>,
    dates: Option<DateOrder>,
    is_exact: bool,
    is_continental: bool,
}

/// Why a cell cannot be read.
#[derive(Clone, Copy, Debug)]
pub enum Doubt {
    Unreadable,
    DecimalMark,
    DateOrder,
    Epoch,
    Rounded,
}

pub type Read<T> = Result<T, Doubt>;

impl<'a> Style<'a> {
    /// `columns` are those that hold numbers and times.
    pub fn new(sheet: &Sheet, columns: &[usize], options: &'a Options, session: &'a TimeZone) -> Self {
        let cells = || sheet.records.iter().flat_map(|record| columns.iter().filter_map(|column| record.cell(*column)));
        let decimal = options.decimal.or_else(|| cells().find_map(|cell| numbers::evidence(cell)));
        let dates = options.dates.or_else(|| cells().find_map(|cell| times::evidence(cell)));
        Self { options, session, decimal, dates, is_exact: sheet.is_exact, is_continental: sheet.is_continental }
    }

    /// `time_format` is how the SQL reads a time from this column, if it is a number that holds one.
    pub fn value(&self, cell: &ArcStr, ty: &DataType, time_format: Option<&str>) -> Read<Value> {
        if ty.is_text() || matches!(ty, DataType::Opaque(_)) {
            return Ok(if !self.is_exact && is_among(cell, &NULLS) { Value::Null } else { cell.into() });
        }
        let cell = cell.trim();
        if is_null(cell) {
            return Ok(Value::Null);
        }
        let parse =
            |text: &str| text::parse(text, ty, self.session).filter(|value| !value.is_null()).ok_or(Doubt::Unreadable);
        match ty {
            DataType::Timestamp(digits) | DataType::TimestampLtz(digits) => {
                let stamp = self.stamp(cell)?;
                Ok(calendar::truncate(self.millis(stamp, matches!(ty, DataType::Timestamp(_))), stamp.nanos, *digits))
            }
            // Debezium counts days.
            DataType::Date if self.is_exact && cell.len() < 7 => {
                cell.parse().map(Value::Date).or(Err(Doubt::Unreadable))
            }
            DataType::Date => Ok(Value::Date(self.stamp(cell)?.local.div_euclid(DAY) as i32)),
            DataType::Row(_) => json::read_value(cell, ty).ok_or(Doubt::Unreadable),
            _ if ty.is_numeric() => match time_format.map(|format| self.time_as(cell, format, ty)) {
                Some(time @ (Ok(_) | Err(Doubt::DateOrder))) => time,
                _ if ty.is_integer() => parse(&self.whole(cell)?.to_string()),
                _ => parse(&self.number(cell)?),
            },
            _ => parse(cell),
        }
    }

    /// A time as the number or the string that the SQL reads it from.
    pub fn time_as(&self, cell: &str, format: &str, ty: &DataType) -> Read<Value> {
        let is_local = format.contains('%');
        Ok(generate::time(self.millis(self.stamp(cell)?, is_local), Some(format), ty))
    }

    pub fn number(&self, cell: &str) -> Read<String> {
        match (self.decimal, numbers::plain(cell, self.decimal.unwrap_or(Point::Dot))) {
            (None, Some(_)) if cell.contains(',') || (self.is_continental && cell.contains('.')) => {
                Err(Doubt::DecimalMark)
            }
            (_, plain) => plain.ok_or(Doubt::Unreadable),
        }
    }

    fn whole(&self, cell: &str) -> Read<i128> {
        if let Ok(whole) = cell.parse() {
            return Ok(whole);
        }
        let exact = |plain: &str| numbers::scaled(plain, 0).filter(|(_, is_exact)| *is_exact).map(|(whole, _)| whole);
        match self.number(cell) {
            Ok(plain) if numbers::is_rounded(&plain) => Err(Doubt::Rounded),
            // In a column of whole numbers, 1,234 can only be grouped. 1,000 stays in doubt.
            Err(Doubt::DecimalMark) => {
                match [Point::Dot, Point::Comma].map(|point| exact(&numbers::plain(cell, point)?)) {
                    [Some(whole), None] | [None, Some(whole)] => Ok(whole),
                    _ => Err(Doubt::DecimalMark),
                }
            }
            plain => exact(&plain?).ok_or(Doubt::Unreadable),
        }
    }

    fn stamp(&self, cell: &str) -> Read<Stamp> {
        if let Some((local, nanos)) = calendar::parse_timestamp(cell).filter(|_| cell.find('-') == Some(4)) {
            return Ok(Stamp { local, nanos, offset: None });
        }
        match self.number(cell) {
            Ok(plain) if numbers::is_rounded(&plain) => return Err(Doubt::Rounded),
            Ok(plain) => return times::counted(&plain, self.options.epoch).ok_or(Doubt::Epoch),
            Err(_) => {}
        }
        let stamp = times::written(cell, self.dates.unwrap_or(DateOrder::DayFirst)).ok_or(Doubt::Unreadable)?;
        let is_settled = self.dates.is_some() || times::written(cell, DateOrder::MonthFirst) == Some(stamp);
        if is_settled { Ok(stamp) } else { Err(Doubt::DateOrder) }
    }

    /// A time as an instant or, for a plain `TIMESTAMP`, as the job's clocks show it.
    fn millis(&self, stamp: Stamp, local: bool) -> i64 {
        let instant = match (stamp.offset, &self.options.zone) {
            (Some(offset), _) => stamp.local - offset,
            (None, None) if local => return stamp.local,
            (None, zone) => calendar::to_instant(stamp.local, zone.as_ref().unwrap_or(self.session)),
        };
        if local { calendar::to_local(instant, self.session) } else { instant }
    }
}

pub fn is_null(cell: &str) -> bool {
    is_among(cell, &NULLS) || is_among(cell, &BLANKS)
}

fn is_among(cell: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

impl Doubt {
    pub fn problem(self, line: u32, column: &str, cell: &str, ty: &DataType) -> Problem {
        let value = excerpt(cell);
        match self {
            Self::Unreadable => {
                skippable(msg!("import-unreadable", line = line, column = column, value = value, ty = ty))
            }
            Self::DecimalMark => {
                ask(msg!("import-decimal-mark", line = line, column = column, value = value), "decimal", &DECIMALS)
            }
            Self::DateOrder => {
                ask(msg!("import-date-order", line = line, column = column, value = value), "dates", &DATES)
            }
            Self::Epoch => ask(msg!("import-epoch", line = line, column = column, value = value), "epoch", &EPOCHS),
            Self::Rounded => msg!("import-rounded", line = line, column = column, value = value).into(),
        }
    }
}
