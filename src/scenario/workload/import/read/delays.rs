//! Delays without their rows: a column of them, or typed percentiles.

use jiff::tz::TimeZone;

use super::cells::{Doubt, Read, Style, is_null};
use super::options::{Options, UNITS, unit};
use super::sheet::{Sheet, excerpt, skippable};
use super::{PREVIEW_ROWS, settle};
use crate::workload::{Delay, Duration, LONGEST};
use joinlab_core::{DAY, DataType, Message, Millis, SECOND, msg, plain_quantity, text};
use joinlab_views::{Finding, Preview, PreviewColumn, Problem};

/// Reads the sheet's only column. An empty cell is a row that never got its partner.
pub fn read(sheet: &Sheet, options: &Options, preview: &mut Preview) -> Result<Vec<Millis>, Problem> {
    let name = &sheet.header[0];
    let named = name.rsplit(|char: char| !char.is_alphabetic()).find(|word| !word.is_empty()).and_then(unit);
    let zone = TimeZone::UTC;
    let (style, unit) = (Style::new(sheet, &[0], options, &zone), options.unit.or(named));
    let (mut delays, mut faults, mut cells, mut blanks) = (Vec::new(), sheet.faults.clone(), Vec::new(), 0usize);
    (preview.format, preview.is_delays) = (Some(msg!("import-format-delays")), true);
    for record in &sheet.records {
        let Some(cell) = record.cell(0).filter(|cell| !is_null(cell)) else {
            blanks += 1;
            continue;
        };
        let (line, read) = (record.line, length(&plain_quantity(cell), unit, &|number| style.number(number)));
        if cells.len() < PREVIEW_ROWS {
            preview.lines.push(line);
            cells.push((excerpt(cell), read.ok().map(text::format_duration)));
        }
        let problem = |doubt| match doubt {
            Doubt::Epoch => {
                Problem::settled_by(msg!("import-no-unit", line = line, value = excerpt(cell)), "unit", &UNITS)
            }
            Doubt::DecimalMark => doubt.problem(line, name, cell, &DataType::Interval),
            _ => skippable(msg!("import-not-a-delay", line = line, value = excerpt(cell))),
        };
        match read {
            Ok(delay) => delays.push(delay),
            Err(doubt) => faults.push((line, problem(doubt))),
        }
    }
    preview.columns =
        vec![PreviewColumn { name: name.clone(), ty: "INTERVAL".into(), source: Some(name.clone()), cells }];
    preview.findings.extend(settle(faults, options)?);
    preview.findings.extend((blanks > 0).then(|| Finding::note(msg!("import-blank-delays", count = blanks))));
    delays.sort_unstable();
    if delays.is_empty() { Err(msg!("import-empty").into()) } else { Ok(delays) }
}

/// Reads `90` in the given unit, `1.5 min`, `1h 30m`, `00:01:30` or `PT90S`.
fn length(text: &str, bare: Option<Millis>, number: &dyn Fn(&str) -> Read<String>) -> Read<Millis> {
    let (sign, mut rest) = text.strip_prefix('-').map_or((1.0, text), |rest| (-1.0, rest));
    let number = |text: &str| number(text.trim())?.parse::<f64>().or(Err(Doubt::Unreadable));
    let mut millis = 0.0;
    if rest.starts_with(['P', 'p']) {
        millis = text::parse_duration(rest).ok_or(Doubt::Unreadable)? as f64;
    } else if let [hours, minutes, seconds] = rest.split(':').collect::<Vec<_>>()[..] {
        millis = ((number(hours)? * 60.0 + number(minutes)?) * 60.0 + number(seconds)?) * SECOND as f64;
    } else if !rest.ends_with(char::is_alphabetic) {
        millis = number(rest)? * bare.ok_or(Doubt::Epoch)? as f64;
    } else {
        while let Some(word) = rest.find(char::is_alphabetic) {
            let end = rest[word..].find(|char: char| !char.is_alphabetic()).map_or(rest.len(), |length| word + length);
            millis += number(&rest[..word])? * unit(&rest[word..end]).ok_or(Doubt::Unreadable)? as f64;
            rest = &rest[end..];
        }
    }
    if millis.abs() <= LONGEST as f64 { Ok(libm::round(sign * millis) as Millis) } else { Err(Doubt::Unreadable) }
}

/// Reads one length of time, such as `2 d` or `1h 30m`.
pub fn duration(text: &str) -> Result<Duration, Message> {
    let millis = length(plain_quantity(text).trim(), None, &|number| Ok(number.into())).ok();
    let millis = millis.filter(|millis| (0..=60 * DAY).contains(millis));
    millis.map(Duration).ok_or_else(|| msg!("import-bad-duration", value = excerpt(text)))
}

/// Reads `p50 = 40 s, p99.7 = 30 min`, or `93% within 5 min` and the like, one to a line or after commas.
pub fn percentiles(text: &str) -> Result<Delay, Message> {
    let mut points: Vec<(f64, Duration)> = Vec::new();
    for item in items(&plain_quantity(text)).iter().map(|item| item.trim()).filter(|item| !item.is_empty()) {
        let bad = || msg!("import-bad-percentile", value = excerpt(item));
        let lower = item.to_lowercase().replace("median", "p50").replace("max", "p100");
        let item = lower.strip_prefix('p').unwrap_or(&lower);
        let (percent, rest) =
            item.split_at(item.find(|char: char| !char.is_ascii_digit() && char != '.').ok_or_else(bad)?);
        let rest = rest
            .trim_start_matches(['%', ' ', '\t', '=', ':', '<', '≤'])
            .trim_start_matches("within")
            .trim_start_matches("in")
            .trim();
        let percent = percent.parse().ok().filter(|percent| (0.0..=100.0).contains(percent)).ok_or_else(bad)?;
        let delay = length(rest, None, &|number| Ok(number.into())).ok().filter(|delay| *delay >= 0).ok_or_else(bad)?;
        points.push((percent, Duration(delay)));
    }
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    match points.windows(2).find(|pair| pair[0].0 == pair[1].0 || pair[0].1 > pair[1].1) {
        Some(pair) => Err(msg!("import-percentiles-fall", low = pair[0].0.to_string(), high = pair[1].0.to_string())),
        None if points.is_empty() => Err(msg!("import-bad-percentile", value = excerpt(text))),
        None => Ok(Delay { points }),
    }
}

/// A comma between digits is a decimal mark, since an item ends in a unit.
fn items(text: &str) -> Vec<String> {
    let mut marked = String::new();
    for char in text.chars() {
        marked.push(if char == ',' && marked.ends_with(|last: char| last.is_ascii_digit()) { '.' } else { char });
    }
    marked.split([',', ';', '\n']).map(String::from).collect()
}
