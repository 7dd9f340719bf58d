//! Values and durations as Flink writes and reads them.

use std::fmt::LowerExp;

use ethnum::I256;
use jiff::tz::TimeZone;

use super::calendar::{self, to_instant, to_local};
use super::{DAY, DataType, Decimal, HOUR, MINUTE, Millis, SECOND, Value};

/// What `CAST(value AS STRING)` gives. `None` is NULL.
pub fn format(value: &Value, ty: &DataType, zone: &TimeZone) -> Option<String> {
    Some(match (value, ty) {
        (Value::Bool(bool), _) => if *bool { "TRUE" } else { "FALSE" }.into(),
        (Value::Timestamp(millis, nanos), DataType::Timestamp(digits)) => timestamp(*millis, *nanos, *digits),
        (Value::Timestamp(millis, nanos), DataType::TimestampLtz(digits)) => {
            timestamp(to_local(*millis, zone), *nanos, *digits)
        }
        (Value::Int(millis), DataType::Interval) => {
            let (sign, length) = (if *millis < 0 { '-' } else { '+' }, millis.saturating_abs());
            format!("{sign}{} {}", length / DAY, &timestamp(length % DAY, 0, 3)[11..])
        }
        (Value::Int(months), DataType::MonthInterval) => {
            format!("{}{}-{:02}", if *months < 0 { '-' } else { '+' }, (months / 12).abs(), (months % 12).abs())
        }
        (Value::Row(values), DataType::Row(fields)) => {
            let cells = values.iter().zip(fields.iter()).map(|(value, field)| format(value, &field.ty, zone));
            format!("({})", cells.map(|cell| cell.unwrap_or_else(|| "NULL".into())).collect::<Vec<_>>().join(", "))
        }
        _ => return plain(value),
    })
}

/// The same as [`plain`], for people.
pub fn plain_or_null(value: &Value) -> String {
    plain(value).unwrap_or_else(|| "NULL".into())
}

/// A value as recordings of Flink hold it, which needs no type: timestamps are UTC with three decimals. `None` is NULL.
pub fn plain(value: &Value) -> Option<String> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(bool) => bool.to_string(),
        Value::Int(int) => int.to_string(),
        Value::Float(float) => java_float(*float, f32::MANTISSA_DIGITS),
        Value::Double(double) => java_float(*double, f64::MANTISSA_DIGITS),
        Value::Decimal(..) | Value::WideDecimal(_) => value.as_decimal()?.to_string(),
        Value::ShortText(_) | Value::LongText(_) => value.as_text()?.into(),
        Value::Date(days) => calendar::civil(i64::from(*days) * DAY, 0).date().to_string(),
        Value::Timestamp(millis, _) => timestamp(*millis, 0, 3),
        Value::Row(values) => {
            let cells: Vec<_> = values.iter().map(|value| plain(value).unwrap_or_else(|| "null".into())).collect();
            format!("+I({})", cells.join(","))
        }
    })
}

/// `2026-01-01 10:00:00.000`, with this many decimals.
pub fn timestamp(millis: i64, nanos: u32, digits: u8) -> String {
    format!("{:.*}", usize::from(digits), calendar::civil(millis, nanos)).replace('T', " ")
}

/// Java's `toString` of a number with this many significant bits: scientific outside 0.001 to 10,000,000.
fn java_float<T: Copy + Into<f64> + LowerExp + ToString>(number: T, bits: u32) -> String {
    let wide: f64 = number.into();
    let point = |digits: &str| if digits.contains('.') { digits.to_owned() } else { format!("{digits}.0") };
    if wide == 0.0 || (1e-3..1e7).contains(&wide.abs()) {
        return point(&number.to_string());
    }
    let mut scientific = format!("{number:e}");
    if wide.fract() == 0.0 && wide.abs() < i64::MAX as f64 {
        // Java 17 does not look for the shortest digits of a whole number: it rounds off those below its precision.
        let whole = wide.abs() as u64;
        let unit = 10u64.pow((1u64 << whole.ilog2().saturating_sub(bits + 1)).ilog10());
        scientific = format!("{}{:e}", if wide < 0.0 { "-" } else { "" }, (whole + unit / 2) / unit * unit);
    }
    match scientific.split_once('e') {
        Some((digits, exponent)) => format!("{}E{exponent}", point(digits)),
        None => scientific.replace("inf", "Infinity"),
    }
}

/// What `CAST(text AS ty)` gives. `None` is text that Flink fails on; a decimal that overflows is NULL.
pub fn parse(text: &str, ty: &DataType, zone: &TimeZone) -> Option<Value> {
    let trimmed = text.trim_matches(|c| c <= ' ');
    Some(match ty {
        DataType::Char(_) | DataType::VarChar(_) | DataType::Opaque(_) => text.into(),
        DataType::Boolean => match text.to_ascii_lowercase().as_str() {
            "t" | "true" | "y" | "yes" | "1" => Value::Bool(true),
            "f" | "false" | "n" | "no" | "0" => Value::Bool(false),
            _ => return None,
        },
        DataType::TinyInt | DataType::SmallInt | DataType::Int | DataType::BigInt => {
            let (whole, fraction) = trimmed.split_once('.').unwrap_or((trimmed, ""));
            let int = whole.parse().ok().filter(|_| fraction.bytes().all(|byte| byte.is_ascii_digit()))?;
            (wrap(int, ty) == int).then_some(Value::Int(int))?
        }
        DataType::Decimal(precision, scale) => {
            let (unscaled, from) = decimal_digits(trimmed)?;
            Decimal::fit(unscaled, from, *precision, *scale).into()
        }
        DataType::Float => Value::Float(java_number(trimmed)?.parse().ok()?),
        DataType::Double => Value::Double(java_number(trimmed)?.parse().ok()?),
        DataType::Date => Value::Date((calendar::parse_date(trimmed.split(' ').next()?)? / DAY) as i32),
        DataType::Timestamp(digits) | DataType::TimestampLtz(digits) => {
            let (local, nanos) = calendar::parse_timestamp(trimmed)?;
            let millis = if matches!(ty, DataType::Timestamp(_)) { local } else { to_instant(local, zone) };
            calendar::truncate(millis, nanos, *digits)
        }
        DataType::Null | DataType::Interval | DataType::MonthInterval | DataType::Row(_) => return None,
    })
}

/// An integer narrowed to a type's width, as Java narrows it.
#[inline]
pub fn wrap(int: i64, ty: &DataType) -> i64 {
    match ty {
        DataType::TinyInt => (int as i8).into(),
        DataType::SmallInt => (int as i16).into(),
        DataType::Int => (int as i32).into(),
        _ => int,
    }
}

/// Java reads `1.5f` and `Infinity`, but not `inf`.
fn java_number(text: &str) -> Option<&str> {
    if matches!(text.trim_start_matches(['+', '-']), "NaN" | "Infinity") {
        return Some(text);
    }
    let digits = text.strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(text);
    digits.ends_with(|c: char| c.is_ascii_digit() || c == '.').then_some(digits)
}

/// The digits and scale of `-12.5` or `1e3`, ready for [`Decimal::fit`].
pub fn decimal_digits(text: &str) -> Option<(I256, u32)> {
    const MAX_DIGITS: usize = 76;
    let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let unsigned = number.strip_prefix(['+', '-']).unwrap_or(number);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let all = format!("{whole}{fraction}");
    if all.is_empty() || !all.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let significant = all.trim_start_matches('0');
    let kept = &significant[..significant.len().min(MAX_DIGITS)];
    let scale = fraction.len() as i64 - (significant.len() - kept.len()) as i64 - exponent.parse::<i32>().ok()? as i64;
    // Whatever needs more zeros than this overflows every DECIMAL type anyway.
    let zeros = (-scale).clamp(0, (MAX_DIGITS - kept.len()) as i64) as usize;
    let unscaled = I256::from_str_radix(&format!("0{kept}{}", "0".repeat(zeros)), 10).ok()?;
    Some((if number.starts_with('-') { -unscaled } else { unscaled }, scale.clamp(0, u32::MAX.into()) as u32))
}

/// Reads the value of an option such as `'20 s'`, `'1h'` or `'PT5M'`. A bare number is milliseconds.
pub fn parse_duration(text: &str) -> Option<Millis> {
    let text = text.trim().to_ascii_lowercase();
    if text.starts_with('p') {
        let span: jiff::Span = text.parse().ok()?;
        let length = span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok()?;
        return length.as_millis().try_into().ok().filter(|millis| *millis >= 0);
    }
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let number: Millis = number.parse().ok()?;
    match unit.trim() {
        "ns" | "nano" | "nanos" | "nanosecond" | "nanoseconds" => Some(number / 1_000_000),
        "µs" | "micro" | "micros" | "microsecond" | "microseconds" => Some(number / 1000),
        "" | "ms" | "milli" | "millis" | "millisecond" | "milliseconds" => Some(number),
        "s" | "sec" | "secs" | "second" | "seconds" => number.checked_mul(SECOND),
        "m" | "min" | "minute" | "minutes" => number.checked_mul(MINUTE),
        "h" | "hour" | "hours" => number.checked_mul(HOUR),
        "d" | "day" | "days" => number.checked_mul(DAY),
        _ => None,
    }
}

/// A duration for an option, in the largest unit that holds it exactly.
pub fn format_duration(millis: Millis) -> String {
    let units = [(DAY, "d"), (HOUR, "h"), (MINUTE, "min"), (SECOND, "s")];
    let (unit, name) = units.into_iter().find(|(unit, _)| millis != 0 && millis % unit == 0).unwrap_or((1, "ms"));
    format!("{} {name}", millis / unit)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cast(text: &str, ty: DataType) -> Option<String> {
        let value = parse(text, &ty, &TimeZone::UTC)?;
        Some(format(&value, &ty, &TimeZone::UTC).unwrap_or("NULL".into()))
    }

    #[test]
    fn floats_print_as_in_java() {
        for text in ["1.0", "-0.0", "0.001", "1.0E-4", "9999999.0", "1.0E7", "1.0E10", "NaN", "-Infinity"] {
            assert_eq!(cast(text, DataType::Double).unwrap(), text);
            assert_eq!(cast(text, DataType::Float).unwrap(), text);
        }
        assert_eq!(cast("1.2345E10", DataType::Double).unwrap(), "1.2345E10");
        assert_eq!(cast("1.2345E10", DataType::Float).unwrap(), "1.23449999E10");
        assert_eq!(cast("inf", DataType::Double), None);
    }

    #[test]
    fn exact_numbers_round_overflow_or_fail() {
        let money = |text| cast(text, DataType::Decimal(5, 2));
        assert_eq!(money(" -1.005 ").unwrap(), "-1.01");
        assert_eq!(money("1e2").unwrap(), "100.00");
        assert_eq!(money("1e-999").unwrap(), "0.00");
        assert_eq!(money("1e999").unwrap(), "NULL");
        assert_eq!(money("1,5"), None);
        assert_eq!(cast("12.9", DataType::Int).unwrap(), "12");
        assert_eq!(cast("128", DataType::TinyInt), None);
    }

    #[test]
    fn timestamps_keep_their_precision_and_zone() {
        assert_eq!(cast("2026-1-2 3:04:05.678912", DataType::Timestamp(4)).unwrap(), "2026-01-02 03:04:05.6789");
        assert_eq!(cast("1969-12-31", DataType::Timestamp(0)).unwrap(), "1969-12-31 00:00:00");
        let shanghai = TimeZone::get("Asia/Shanghai").unwrap();
        let instant = parse("2026-01-01 08:00:00", &DataType::TimestampLtz(3), &shanghai).unwrap();
        assert_eq!(plain(&instant).unwrap(), "2026-01-01 00:00:00.000");
    }

    #[test]
    fn durations_go_both_ways() {
        for millis in [0, 1, 1500, 20 * SECOND, 90 * MINUTE, 36 * HOUR, 7 * DAY] {
            assert_eq!(parse_duration(&format_duration(millis)), Some(millis));
        }
        assert_eq!(["1H", "3600000", "PT1H"].map(parse_duration), [Some(HOUR); 3]);
        assert_eq!(["1.5 h", "-1 s", "1 week", ""].map(parse_duration), [None; 4]);
    }
}
