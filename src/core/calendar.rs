//! Between milliseconds since 1970 and the calendar. Times outside the years -9999 to 9999 are clamped to them.

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::{SECOND, Value};

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// The date and time of day that a `TIMESTAMP` stands for.
pub fn civil(millis: i64, nanos: u32) -> DateTime {
    EPOCH.saturating_add(SignedDuration::from_millis(millis) + SignedDuration::from_nanos(nanos.into()))
}

/// The inverse of [`civil`].
pub fn epoch(time: DateTime) -> (i64, u32) {
    let nanos = time.duration_since(EPOCH).as_nanos();
    (nanos.div_euclid(1_000_000) as i64, nanos.rem_euclid(1_000_000) as u32)
}

/// What the zone's clocks show at an instant.
pub fn to_local(instant: i64, zone: &TimeZone) -> i64 {
    let offset = Timestamp::from_second(instant.div_euclid(SECOND)).map_or(0, |at| zone.to_offset(at).seconds());
    instant.saturating_add(i64::from(offset) * SECOND)
}

/// When the zone's clocks show a time. As in Java, a repeated time is the earlier one and a skipped time moves on.
pub fn to_instant(local: i64, zone: &TimeZone) -> i64 {
    zone.to_timestamp(civil(local, 0)).map_or(local, |at| at.as_millisecond())
}

/// A timestamp cut to this many decimals.
pub fn truncate(millis: i64, nanos: u32, digits: u8) -> Value {
    match u32::from(digits) {
        digits @ 0..=3 => Value::Timestamp(millis.saturating_sub(millis.rem_euclid(10i64.pow(3 - digits))), 0),
        digits => Value::Timestamp(millis, nanos - nanos % 10u32.pow(9 - digits.min(9))),
    }
}

/// Midnight of `2026-1-31`. A missing month or day is the first.
pub fn parse_date(text: &str) -> Option<i64> {
    let [year, month, day] = numbers(text, '-', 1)?;
    let date = Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()?;
    Some(epoch(date.into()).0)
}

/// Reads `2026-01-31 10:00:00.123456789`, in which the time and the decimals are optional.
pub fn parse_timestamp(text: &str) -> Option<(i64, u32)> {
    let (date, time) = text.split_once(' ').unwrap_or((text, "0:0:0"));
    let (time, fraction) = time.split_once('.').unwrap_or((time, "0"));
    if date.matches('-').count() != 2 || fraction.len() > 9 || !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let [hour, minute, second] = numbers(time, ':', -1)?.map(|number| i8::try_from(number).unwrap_or(-1));
    let time = Time::new(hour, minute, second, format!("{fraction:0<9}").parse().ok()?).ok()?;
    let (millis, nanos) = epoch(EPOCH.date().to_datetime(time));
    Some((parse_date(date)? + millis, nanos))
}

fn numbers(text: &str, separator: char, missing: i16) -> Option<[i16; 3]> {
    let mut parts = text.splitn(3, separator);
    let mut next = || parts.next().map_or(Some(missing), |part| part.parse().ok());
    Some([next()?, next()?, next()?])
}
