//! Times as databases, programs and spreadsheets write them.

use super::numbers::{self, Point};
use super::options::Epoch;
use joinlab_core::{DAY, HOUR, MINUTE, Millis, calendar};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// What a clock showed, and how far ahead of UTC it was if that is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub local: i64,
    pub nanos: u32,
    pub offset: Option<Millis>,
}

/// The years 1990 to 2100, in seconds. It is less than a thousandfold, so a count's size tells its unit.
const PLAUSIBLE: std::ops::Range<i128> = 631_152_000..4_102_444_800;
/// The spreadsheet day that is 1970-01-01.
const SERIAL_1970: i128 = 25_569;
const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// Reads `2026-03-14T10:00:00.5+01:00`, `14.03.2026 10:00`, `3/14/2026 10:00 PM`, `14 Mar 2026` and the like.
pub fn written(text: &str, order: DateOrder) -> Option<Stamp> {
    let clock_starts = text.find(':').map(|colon| text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let (date, rest) = text.split_at(clock_starts.unwrap_or(text.len()));
    let (clock, rest) =
        rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && !":.,".contains(c)).unwrap_or(rest.len()));
    let rest = rest.trim().to_ascii_uppercase();
    let (afternoon, zone) = match (rest.strip_prefix("AM"), rest.strip_prefix("PM")) {
        (Some(zone), _) => (Some(0), zone),
        (_, Some(zone)) => (Some(12), zone),
        _ => (None, &*rest),
    };
    let (hour, minutes) = clock.split_once(':').unwrap_or(("0", "0"));
    let hour: u8 = hour.parse().ok().filter(|hour| afternoon.is_none() || *hour <= 12)?;
    let hour = afternoon.map_or(hour, |hours| hour % 12 + hours);
    let seconds = if minutes.contains(':') { "" } else { ":0" };
    let [year, month, day] = day(date.strip_suffix(['T', 't']).filter(|_| !clock.is_empty()).unwrap_or(date), order)?;
    let plain = format!("{year}-{month}-{day} {hour}:{}{seconds}", minutes.replace(',', "."));
    let (local, nanos) = calendar::parse_timestamp(&plain)?;
    Some(Stamp { local, nanos, offset: if zone.is_empty() { None } else { Some(offset(zone)?) } })
}

fn day(text: &str, order: DateOrder) -> Option<[u16; 3]> {
    let parts: Vec<_> = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty()).collect();
    let [a, b, c] = parts[..] else { return None };
    let named =
        |word: &str| Some(MONTHS.iter().position(|month| word.to_ascii_lowercase().starts_with(month))? as u16 + 1);
    let [year, month, day] = match order {
        _ if a.len() == 4 && named(a).is_none() => [a, b, c],
        _ if named(a).is_some() => [c, a, b],
        // Nobody writes the month first with dots.
        DateOrder::MonthFirst if named(b).is_none() && !text.contains('.') => [c, a, b],
        _ => [c, b, a],
    };
    // With a year of two digits, 26-03-14 could be in any order. Only spreadsheets' slashes and dots put it last.
    let century = match year.len() {
        4 => 0,
        2 if text.contains(['/', '.']) => 2000,
        _ => return None,
    };
    Some([year.parse::<u16>().ok()? + century, named(month).or_else(|| month.parse().ok())?, day.parse().ok()?])
}

/// Reads `Z`, `UTC`, `+08`, `-0330`, `GMT+8` and `+01:00[Europe/Berlin]`.
pub fn offset(text: &str) -> Option<Millis> {
    let text = text.split('[').next()?.trim();
    let named = ["Z", "UTC", "GMT"].iter().find_map(|name| text.strip_prefix(name));
    if named == Some("") {
        return Some(0);
    }
    let signed = named.unwrap_or(text);
    let digits = signed.strip_prefix(['+', '-'])?;
    let compact = || digits.split_at_checked(2).filter(|_| digits.len() == 4);
    let (hours, minutes) = digits.split_once(':').or_else(compact).unwrap_or((digits, "0"));
    let part = |digits: &str, limit| digits.parse::<u8>().ok().filter(|number| *number < limit).map(i64::from);
    let length = part(hours, 19)? * HOUR + part(minutes, 60)? * MINUTE;
    Some(if signed.starts_with('-') { -length } else { length })
}

/// The order that a date proves: `14/03/2026` does, `01/03/2026` does not.
pub fn evidence(text: &str) -> Option<DateOrder> {
    if !text.bytes().take(3).any(|byte| byte == b'/' || byte == b'-') {
        return None;
    }
    match (written(text, DateOrder::DayFirst), written(text, DateOrder::MonthFirst)) {
        (Some(_), None) => Some(DateOrder::DayFirst),
        (None, Some(_)) => Some(DateOrder::MonthFirst),
        _ => None,
    }
}

/// Reads a plain number as a time. Without an epoch, only one that is near our own days will do.
pub fn counted(plain: &str, epoch: Option<Epoch>) -> Option<Stamp> {
    let by_size = || {
        let (whole, _) = numbers::scaled(plain, 0)?;
        [0, 3, 6, 9].into_iter().find(|power| PLAUSIBLE.contains(&(whole / 10i128.pow(*power)))).map(Epoch::Unix)
    };
    let (nanos, offset) = match epoch.or_else(by_size) {
        None => return compact(plain),
        Some(Epoch::Unix(power)) => (numbers::scaled(plain, 9 - power)?.0, Some(0)),
        Some(Epoch::Serial) => {
            let millis =
                numbers::scaled(plain, 12)?.0.checked_mul(DAY.into())?.checked_add(500_000_000_000)? / 10i128.pow(12);
            ((millis - SERIAL_1970 * i128::from(DAY)) * 1_000_000, None)
        }
    };
    let local =
        i64::try_from(nanos.div_euclid(1_000_000)).ok().filter(|millis| millis.unsigned_abs() < 253e12 as u64)?;
    Some(Stamp { local, nanos: nanos.rem_euclid(1_000_000) as u32, offset })
}

/// Reads `20260314100000` and `20260314`.
fn compact(digits: &str) -> Option<Stamp> {
    let is_compact = [8, 14].contains(&digits.len()) && ["19", "20"].iter().any(|century| digits.starts_with(century));
    let part = |from: usize| digits.get(from..from + 2).unwrap_or("0");
    let text = format!("{}{}-{}-{} {}:{}:{}", part(0), part(2), part(4), part(6), part(8), part(10), part(12));
    written(&text, DateOrder::DayFirst).filter(|_| is_compact)
}

/// Whether a cell is a number or a time, and so no column's name.
pub fn is_data(text: &str) -> bool {
    [(Point::Dot, DateOrder::DayFirst), (Point::Comma, DateOrder::MonthFirst)]
        .into_iter()
        .any(|(point, order)| numbers::plain(text, point).is_some() || written(text, order).is_some())
}
