//! Java's date patterns, such as `yyyy-MM-dd HH:mm:ss.SSS`, in the United States' locale.

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;

use super::time::add_months;
use joinlab_core::calendar::{civil, to_instant, to_local};
use joinlab_core::{DAY, HOUR, MINUTE, SECOND};

const MONTHS: &str = "January February March April May June July August September October November December";
const WEEKDAYS: &str = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday";

pub struct DatePattern(Vec<Piece>);

enum Piece {
    Text(char),
    /// A letter, and how often it is repeated.
    Field(char, usize),
}

/// What a text says, before it is checked against the calendar.
#[derive(Default)]
struct Fields {
    /// Months since January 1970.
    months: i64,
    days: i64,
    millis: i64,
    nanos: u32,
    offset: Option<i64>,
    out_of_range: bool,
}

impl DatePattern {
    pub fn compile(pattern: &str) -> Option<Self> {
        let (mut pieces, mut quoted, mut characters) = (Vec::new(), false, pattern.chars().peekable());
        while let Some(c) = characters.next() {
            if c == '\'' && characters.next_if_eq(&'\'').is_none() {
                quoted = !quoted;
            } else if quoted || !c.is_ascii_alphabetic() {
                pieces.push(Piece::Text(c));
            } else {
                let count = 1 + std::iter::from_fn(|| characters.next_if_eq(&c)).count();
                pieces.push(("yuYMdDwEaHhkKmsSXZ".contains(c) && count <= 9).then_some(Piece::Field(c, count))?);
            }
        }
        Some(Self(pieces))
    }

    /// Writes what the zone's clocks show at an instant.
    pub fn format(&self, instant: i64, nanos: u32, zone: &TimeZone) -> String {
        // Milliseconds that are taken for seconds give years past the calendar's end, but it repeats every 400 years.
        const CYCLE: i64 = 146_097 * DAY;
        let cycles = (instant / CYCLE - 1).max(0);
        let (instant, years) = (instant - cycles * CYCLE, cycles * 400);
        let local = to_local(instant, zone);
        let (time, offset) = (civil(local, nanos), local - instant);
        let write = |piece: &Piece| match *piece {
            Piece::Text(c) => c.into(),
            Piece::Field(letter, count) => format_field(letter, count, time, years, offset),
        };
        self.0.iter().map(write).collect()
    }

    /// As `DateTimeFormatter` reads: all of the text, with each field in its range. Any offset is ignored.
    pub fn parse(&self, text: &str) -> Option<(i64, u32)> {
        let (fields, _) = self.read(text, false).filter(|(fields, rest)| rest.is_empty() && !fields.out_of_range)?;
        let [month, next] = [0, 1].map(|later| add_months(0, fields.months + later));
        Some(((month + fields.days * DAY).min(next - DAY) + fields.millis, fields.nanos))
    }

    /// As `SimpleDateFormat` reads an instant: the rest of the text is ignored, and 30 February is in March.
    pub fn parse_leniently(&self, text: &str, zone: &TimeZone) -> Option<i64> {
        let (fields, _) = self.read(text, true)?;
        let local = add_months(0, fields.months) + fields.days * DAY + fields.millis;
        Some(fields.offset.map_or_else(|| to_instant(local, zone), |offset| local - offset))
    }

    fn read<'a>(&self, mut text: &'a str, lenient: bool) -> Option<(Fields, &'a str)> {
        let mut fields = Fields::default();
        for (index, piece) in self.0.iter().enumerate() {
            text = match *piece {
                Piece::Text(c) => text.strip_prefix(c)?,
                Piece::Field('X' | 'Z', _) => offset(text).inspect(|(offset, _)| fields.offset = Some(*offset))?.1,
                Piece::Field('E', count) => read_name(text, WEEKDAYS, count)?.1,
                Piece::Field('a', _) => {
                    read_name(text, "AM PM", 2).inspect(|(half, _)| fields.millis += half * 12 * HOUR)?.1
                }
                Piece::Field('M', count @ 3..) => {
                    read_name(text, MONTHS, count).inspect(|(month, _)| fields.months += month)?.1
                }
                Piece::Field(letter, count) => {
                    let packed = matches!(self.0.get(index + 1), Some(Piece::Field(..)));
                    let most = if packed || (!lenient && count > 1) { count } else { 9 };
                    let (digits, rest) = text.split_at(text.bytes().take(most).take_while(u8::is_ascii_digit).count());
                    fields.out_of_range |= digits.len() < count;
                    fields.add(letter, count, digits, lenient)?;
                    rest
                }
            };
        }
        Some((fields, text))
    }
}

impl Fields {
    fn add(&mut self, letter: char, count: usize, digits: &str, lenient: bool) -> Option<()> {
        let number: i64 = digits.parse().ok()?;
        let (total, amount, range) = match letter {
            'y' | 'u' | 'Y' => (&mut self.months, (number + if count == 2 { 30 } else { -1970 }) * 12, 0..10_000),
            'M' => (&mut self.months, number - 1, 1..13),
            'd' => (&mut self.days, number - 1, 1..32),
            'H' | 'K' => (&mut self.millis, number * HOUR, 0..24),
            'k' => (&mut self.millis, number % 24 * HOUR, 1..25),
            'h' => (&mut self.millis, if number == 12 { 0 } else { number * HOUR }, 1..13),
            'm' => (&mut self.millis, number * MINUTE, 0..60),
            's' => (&mut self.millis, number * SECOND, 0..60),
            'S' if lenient => (&mut self.millis, number, 0..1000),
            'S' => {
                let nanos = number * 10i64.pow(9 - digits.len() as u32);
                self.nanos = (nanos % 1_000_000) as u32;
                (&mut self.millis, nanos / 1_000_000, 0..1_000_000_000)
            }
            _ => return None,
        };
        *total += amount;
        self.out_of_range |= !range.contains(&number);
        Some(())
    }
}

/// Up to three letters ask for the short name.
fn names(list: &str, count: usize) -> impl Iterator<Item = &str> {
    list.split(' ').map(move |name| if count > 3 { name } else { &name[..name.len().min(3)] })
}

fn read_name<'a>(text: &'a str, list: &str, count: usize) -> Option<(i64, &'a str)> {
    (0..).zip(names(list, count)).find_map(|(index, name)| Some((index, text.strip_prefix(name)?)))
}

/// Reads `Z`, `+8`, `+0800` or `+08:00` as milliseconds, and returns what follows.
pub fn offset(text: &str) -> Option<(i64, &str)> {
    if let Some(rest) = text.strip_prefix('Z') {
        return Some((0, rest));
    }
    let unsigned = text.strip_prefix(['+', '-'])?;
    let (written, rest) =
        unsigned.split_at(unsigned.find(|c: char| !c.is_ascii_digit() && c != ':').unwrap_or(unsigned.len()));
    let number = i64::from(written.replace(':', "").parse::<u16>().ok()?);
    let length = if written.len() > 2 { number / 100 * HOUR + number % 100 * MINUTE } else { number * HOUR };
    Some((if text.starts_with('-') { -length } else { length }, rest))
}

/// `years` are added to the year, and `offset` is how far the zone is ahead of UTC.
fn format_field(letter: char, count: usize, time: DateTime, years: i64, offset: i64) -> String {
    let name = |list, index: i8| names(list, count).nth(index as usize).unwrap_or_default().to_owned();
    let weekday = time.weekday().to_sunday_zero_offset();
    // A week runs from Sunday, and belongs to the year in which it ends.
    let saturday: Date = time.date().saturating_add(jiff::Span::new().days(6 - weekday));
    let number: i16 = match letter {
        'M' if count > 2 => return name(MONTHS, time.month() - 1),
        'E' => return name(WEEKDAYS, weekday),
        'a' => return name("AM PM", time.hour() / 12),
        'S' => return format!("{:09}", time.subsec_nanosecond())[..count].into(),
        'X' if offset == 0 => return "Z".into(),
        'X' | 'Z' => {
            let (sign, colon) = (if offset < 0 { '-' } else { '+' }, if letter == 'X' && count > 2 { ":" } else { "" });
            return format!("{sign}{:02}{colon}{:02}", offset.abs() / HOUR, offset.abs() % HOUR / MINUTE);
        }
        'y' | 'u' | 'Y' => {
            let year = years + i64::from(if letter == 'Y' { saturday.year() } else { time.year() });
            return format!("{:0count$}", if count == 2 { year % 100 } else { year });
        }
        'w' => (saturday.day_of_year() + 6) / 7,
        'D' => time.day_of_year(),
        'M' => time.month().into(),
        'd' => time.day().into(),
        'H' => time.hour().into(),
        'K' => (time.hour() % 12).into(),
        'h' => ((time.hour() + 11) % 12 + 1).into(),
        'k' => ((time.hour() + 23) % 24 + 1).into(),
        'm' => time.minute().into(),
        _ => time.second().into(),
    };
    format!("{number:0count$}")
}
