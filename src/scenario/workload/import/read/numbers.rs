//! Numbers as people and spreadsheets write them.

/// The mark before a number's decimals. The other one groups its thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Point {
    Dot,
    Comma,
}

/// The number as a program would write it, if it is well formed with this decimal mark.
pub fn plain(text: &str, point: Point) -> Option<String> {
    let (mark, grouping) = if point == Point::Dot { ('.', ',') } else { (',', '.') };
    let text = text.replace('\u{2212}', "-");
    let (number, exponent) = text.split_at(text.find(['e', 'E']).unwrap_or(text.len()));
    let (whole, fraction) = number.split_once(mark).unwrap_or((number, ""));
    let unsigned = whole.strip_prefix(['-', '+']).unwrap_or(whole);
    let groups: Vec<_> = unsigned.split([grouping, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    let leads = (1..=3).contains(&groups[0].len()) && !groups[0].starts_with('0');
    let is_grouped = groups.len() == 1 || (leads && groups[1..].iter().all(|group| group.len() == 3));
    let digits = groups.concat();
    let is_digits = digits.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
    let has_power = exponent.is_empty() || exponent[1..].parse::<i16>().is_ok();
    let (sign, dot) = (if whole.starts_with('-') { "-" } else { "" }, if fraction.is_empty() { "" } else { "." });
    (is_grouped && is_digits && has_power && digits.len() + fraction.len() > 0)
        .then(|| format!("{sign}{digits}{dot}{fraction}{exponent}"))
}

/// The decimal mark that a number proves: `12,5` does, `1,234` does not.
pub fn evidence(text: &str) -> Option<Point> {
    if !text.contains(['.', ',']) {
        return None;
    }
    match (plain(text, Point::Dot), plain(text, Point::Comma)) {
        (Some(_), None) => Some(Point::Dot),
        (None, Some(_)) => Some(Point::Comma),
        _ => None,
    }
}

/// A plain number times ten to a power, without its decimals, and whether those were all zero.
pub fn scaled(plain: &str, power: u32) -> Option<(i128, bool)> {
    let (digits, scale) = joinlab_core::text::decimal_digits(plain)?;
    let digits = i128::try_from(digits).ok()?.checked_mul(10i128.pow(power))?;
    let unit = 10i128.checked_pow(scale)?;
    Some((digits / unit, digits % unit == 0))
}

/// Whether a spreadsheet has cut a long id down to something like `1.23457E+17`.
pub fn is_rounded(plain: &str) -> bool {
    let Some((digits, exponent)) = plain.split_once(['e', 'E']) else { return false };
    let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    exponent.parse::<usize>().is_ok_and(|exponent| exponent >= 11 && decimals < exponent)
}
