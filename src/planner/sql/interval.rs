//! Interval literals, such as `INTERVAL '90' SECOND` and `INTERVAL '1 12:00' DAY TO MINUTE`.

use super::ast::Literal;
use joinlab_core::{DAY, HOUR, MINUTE, Millis, SECOND};

/// A field of an interval. Its length is in months for the first three, and in milliseconds for the rest.
#[derive(Clone, Copy, PartialEq)]
pub struct Unit {
    pub name: &'static str,
    length: i64,
}

const UNITS: [(&str, i64); 8] = [
    ("YEAR", 12),
    ("QUARTER", 3),
    ("MONTH", 1),
    ("WEEK", 7 * DAY),
    ("DAY", DAY),
    ("HOUR", HOUR),
    ("MINUTE", MINUTE),
    ("SECOND", SECOND),
];

/// The leading field has this many digits unless the literal says otherwise.
pub const DEFAULT_PRECISION: u32 = 2;
/// Flink's planner fails on a day-to-second literal that asks for more.
pub const MAX_PRECISION: u32 = 3;
/// The longest interval that a literal can state.
pub const MAX_INTERVAL: Millis = 1000 * DAY - 1;

impl Unit {
    /// Flink takes the plural too.
    pub fn named(word: &str) -> Option<Self> {
        let word = word.strip_suffix('S').unwrap_or(word);
        UNITS.into_iter().find(|(name, _)| *name == word).map(|(name, length)| Self { name, length })
    }

    fn counts_months(self) -> bool {
        self.length < SECOND
    }
}

/// The literal and the number in its leading field. `None` if the text does not have the fields `first` to `last`.
pub fn read(text: &str, negated: bool, first: Unit, last: Unit) -> Option<(Literal, i64)> {
    let lengths: Vec<i64> = match (first.name, last.name) {
        _ if first == last => vec![first.length],
        ("YEAR", "MONTH") => vec![12, 1],
        _ => UNITS[4..].iter().map(|unit| unit.1).filter(|unit| (last.length..=first.length).contains(unit)).collect(),
    };
    let text = text.trim();
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').filter(|_| last.name == "SECOND").unwrap_or((unsigned, "0"));
    let digits = |part: &str| part.parse::<i64>().ok().filter(|_| part.bytes().all(|byte| byte.is_ascii_digit()));
    let fields: Vec<i64> = whole.split([' ', ':', '-']).map(digits).collect::<Option<_>>()?;
    let in_range = fields.iter().skip(1).zip(lengths.windows(2)).all(|(field, pair)| *field < pair[0] / pair[1]);
    if fields.len() != lengths.len() || !in_range || fields[0] > i32::MAX.into() {
        return None;
    }
    let millis = digits(fraction).and(digits(&format!("{fraction:0<3.3}")))?;
    let total = fields.iter().zip(lengths).map(|(field, length)| field * length).sum::<i64>() + millis;
    let total = if negated != text.starts_with('-') { -total } else { total };
    Some((if first.counts_months() { Literal::MonthInterval(total) } else { Literal::Interval(total) }, fields[0]))
}

/// A literal that Flink accepts for this length of time, in one unit if three digits of one hold it exactly.
pub fn interval_literal(millis: Millis) -> String {
    let (sign, length) = (if millis < 0 { "-" } else { "" }, millis.saturating_abs());
    let units = &UNITS[4..];
    let last = units.iter().position(|(_, unit)| length != 0 && length % unit == 0).unwrap_or(3);
    let first = (0..=last).rev().find(|index| length / units[*index].1 < 1000).unwrap_or(0);
    let leading = length / units[first].1;
    let mut text = leading.to_string();
    let mut fields = format!("{}{}", units[first].0, if leading > 99 { "(3)" } else { "" });
    for pair in units[first..=last].windows(2) {
        text += &format!("{}{:02}", if pair[0].1 == DAY { ' ' } else { ':' }, length % pair[0].1 / pair[1].1);
    }
    text += format!(".{:03}", length % SECOND).trim_end_matches('0').trim_end_matches('.');
    if first < last {
        fields += &format!(" TO {}", units[last].0);
    }
    format!("INTERVAL '{sign}{text}' {fields}")
}
