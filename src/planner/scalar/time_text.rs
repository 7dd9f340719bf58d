//! Functions between times and text.

use jiff::tz::{Offset, TimeZone};

use super::Call;
use super::builtin::Args;
use super::call::Param::{Any, Int, Text};
use super::date_pattern::DatePattern;
use super::time::is_instant;
use crate::plan::Expr;
use crate::sql::Checked;
use joinlab_core::calendar::{parse_date, parse_timestamp, to_instant, to_local, truncate};
use joinlab_core::{DAY, DataType, SECOND, Value, text};

static UTC: TimeZone = TimeZone::UTC;
const DEFAULT_PATTERN: &str = "yyyy-MM-dd HH:mm:ss";

pub fn plan(call: &Call) -> Checked<Option<Expr>> {
    Ok(Some(match call.name {
        "DATE_FORMAT" if call.takes(&[Any, Text], &[])?.ty(0).is_timestamp() => {
            let instant = is_instant(&call.args[0]);
            with_pattern(call, DataType::STRING, move |pattern, a| {
                let Value::Timestamp(millis, nanos) = a.values[0] else { return None };
                Some(pattern.format(millis, nanos, if instant { a.scope.zone } else { &UTC }).into())
            })?
        }
        "DATE_FORMAT" => with_pattern(call.takes(&[Text; 2], &[])?, DataType::STRING, |pattern, a| {
            Some(pattern.format(parse_timestamp(a.text(0))?.0, 0, &UTC).into())
        })?,
        "FROM_UNIXTIME" => with_pattern(call.takes(&[Int], &[Text])?, DataType::STRING, |pattern, a| {
            Some(pattern.format(a.int(0).wrapping_mul(SECOND), 0, a.scope.zone).into())
        })?,
        // Text that cannot be read gives the smallest BIGINT, not NULL.
        "UNIX_TIMESTAMP" => with_pattern(call.takes(&[Text], &[Text])?, DataType::BigInt, |pattern, a| {
            let instant = pattern.parse_leniently(a.text(0), a.scope.zone);
            Some(instant.map_or(i64::MIN, |instant| instant / SECOND).into())
        })?,
        "TO_TIMESTAMP" => with_pattern(call.takes(&[Text], &[Text])?, DataType::Timestamp(3), |pattern, a| {
            let (millis, nanos) = pattern.parse(a.text(0)).or_else(|| parse_timestamp(a.text(0).trim()))?;
            Some(truncate(millis, nanos, 3))
        })?,
        "TO_TIMESTAMP_LTZ" => {
            with_pattern(call.takes(&[Text], &[Text; 2])?, DataType::TimestampLtz(3), |pattern, a| {
                let (local, _) = pattern.parse(a.text(0)).or_else(|| parse_timestamp(a.text(0).trim()))?;
                Some(Value::Timestamp(to_instant(local, &zone_named(a.text_or(2, "UTC"))), 0))
            })?
        }
        "TO_DATE" => with_pattern(call.takes(&[Text], &[Text])?, DataType::Date, |pattern, a| {
            let millis = match a.values.len() {
                1 => parse_date(a.text(0).split(' ').next()?),
                _ => pattern.parse_leniently(a.text(0), &UTC),
            };
            Some(Value::Date(millis?.div_euclid(DAY) as i32))
        })?,
        "CONVERT_TZ" => {
            let pattern = DatePattern::compile(DEFAULT_PATTERN);
            let [from, to] = [1, 2].map(|index| call.pattern(index, |name| Some(zone_named(name))));
            let (from, to) = (from?, to?);
            call.takes(&[Text; 3], &[])?.may_give(DataType::STRING, move |a| {
                let instant = pattern.as_ref()?.parse_leniently(a.text(0), &*from.get(a.text(1)).ok()?)?;
                Some(text::timestamp(to_local(instant, &*to.get(a.text(2)).ok()?), 0, 0))
            })
        }
        _ => return Ok(None),
    }))
}

/// Finishes a function whose second argument, if it has one, is a pattern.
fn with_pattern(
    call: &Call,
    ty: DataType,
    kernel: impl Fn(&DatePattern, Args) -> Option<Value> + 'static,
) -> Checked<Expr> {
    let pattern = call.pattern(1, DatePattern::compile)?;
    Ok(call.may_fail(ty, move |args| Ok(kernel(&*pattern.get(args.text_or(1, DEFAULT_PATTERN))?, args).into())))
}

/// As in Java, a name that is neither a region nor `GMT+8` means UTC.
fn zone_named(name: &str) -> TimeZone {
    let fixed =
        || Offset::from_seconds((super::date_pattern::offset(name.strip_prefix("GMT")?)?.0 / SECOND) as i32).ok();
    TimeZone::get(name).unwrap_or_else(|_| fixed().map_or(TimeZone::UTC, TimeZone::fixed))
}
