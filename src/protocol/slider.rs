//! A number that the user can slide or type: any [`Knob`] of the job, or of one of its variants.

use serde::{Deserialize, Serialize};

use super::Change;
use joinlab_core::{Arg, DAY, HOUR, MINUTE, Message, SECOND, msg, plain_quantity, text};
use joinlab_views::{Knob, KnobGroup, Unit};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slider {
    /// The knob's.
    pub id: String,
    /// The place of the variant whose knob it turns, unless it turns the job's own.
    pub variant: Option<usize>,
    pub label: Message,
    pub unit: Unit,
    /// The round values that it stops at, in rising order. `None` is last, and means no limit.
    pub stops: Vec<Option<f64>>,
    /// It need not be a stop.
    pub value: Option<f64>,
    /// If there are any, it is a list, and the value is a place in it.
    pub choices: Vec<Message>,
    /// Whether an empty field takes its value back.
    pub can_be_empty: bool,
}

impl Slider {
    /// The change that gives it this value.
    pub fn change(&self, value: Option<f64>) -> Change {
        match self.variant {
            Some(place) => Change::SlideVariant(place, self.id.clone(), value),
            None => Change::Slide(self.id.clone(), value),
        }
    }

    /// Its `data-slider`, which no other slider on the page has.
    pub fn key(&self) -> String {
        match self.variant {
            Some(place) => format!("variants.{place}.{}", self.id),
            None => self.id.clone(),
        }
    }

    pub fn shown(&self, value: f64) -> Arg {
        self.choices.get(value as usize).map_or_else(|| quantity(self.unit, value), |choice| choice.clone().into())
    }

    /// The stop nearest to a value.
    pub fn position(&self, value: Option<f64>) -> usize {
        let distance = |place: &usize| (self.stops[*place].unwrap_or(f64::MAX) - value.unwrap_or(f64::MAX)).abs();
        (0..self.stops.len()).min_by(|one, other| distance(one).total_cmp(&distance(other))).unwrap_or(0)
    }

    /// Reads a value as [`quantity`] shows it, or as Flink's options spell it.
    pub fn parse(&self, typed: &str) -> Option<f64> {
        let typed = plain_quantity(typed).trim().to_lowercase();
        // A comma that does not set off thousands may be a decimal one.
        let groups_thousands = |rest: &str| rest.chars().take_while(char::is_ascii_digit).count() == 3;
        let typed = typed.split(',').skip(1).all(groups_thousands).then(|| typed.replace(',', ""))?;
        let (sign, mut rest) = typed.strip_prefix('-').map_or((1.0, &*typed), |rest| (-1.0, rest));
        let mut sum = None;
        while !rest.is_empty() {
            let (digits, tail) = rest.split_at(rest.find(|it: char| !is_numeral(it)).unwrap_or(rest.len()));
            let (name, tail) = tail.split_at(tail.find(is_numeral).unwrap_or(tail.len()));
            let count: f64 = digits.parse().ok()?;
            let size = if count == 0.0 && name.is_empty() { 0.0 } else { size_of_unit(self.unit, name.trim())? };
            // Only a duration has several parts, as in "6 min 12 s".
            let before = sum.map_or(Some(0.0), |sum| (self.unit == Unit::Duration).then_some(sum))?;
            (sum, rest) = (Some(before + count * size), tail);
        }
        sum.map(|sum| sign * sum).filter(|sum| sum.is_finite())
    }
}

fn is_numeral(char: char) -> bool {
    char.is_ascii_digit() || char == '.'
}

fn size_of_unit(unit: Unit, name: &str) -> Option<f64> {
    match (unit, name) {
        (Unit::Duration, "") => None,
        (Unit::Duration, name) => text::parse_duration(&format!("1 {name}")).map(|millis| millis as f64),
        (Unit::Share, "" | "%") => Some(0.01),
        (Unit::Count | Unit::PerSecond, "k") => Some(1e3),
        (Unit::Count, "m" | "million") => Some(1e6),
        (Unit::Count, "billion") => Some(1e9),
        (Unit::Count | Unit::PerSecond, "万") => Some(1e4),
        (Unit::Count, "亿") => Some(1e8),
        (Unit::Bytes, "kb") => Some(1024.0),
        (Unit::Bytes, "b") | (Unit::PerSecond, "/s") | (_, "") => Some(1.0),
        _ => None,
    }
}

/// A value with its unit.
pub fn quantity(unit: Unit, value: f64) -> Arg {
    match unit {
        Unit::Count | Unit::Number => Arg::Number(value),
        Unit::PerSecond => msg!("unit-per-second", count = value).into(),
        Unit::Share => Arg::Share(value),
        Unit::Duration => Arg::Duration(value),
        Unit::Bytes => Arg::Bytes(value),
    }
}

/// Round values from `min` to `max`, in steps that grow with the value, unless they are `even`.
fn stops(unit: Unit, min: f64, max: f64, even: bool) -> Vec<f64> {
    let decades = |from: i32| {
        (from..10).flat_map(|power| [10, 15, 20, 30, 40, 50, 70].map(|it| f64::from(it) * 10_f64.powi(power + 3) / 1e4))
    };
    let round: Vec<f64> = match unit {
        Unit::Duration if max.max(-min) < MINUTE as f64 => {
            [0.0].into_iter().chain(decades(0).filter(|it| it.fract() == 0.0)).collect()
        }
        Unit::Duration => durations().collect(),
        Unit::Share => {
            let thousandths = (0..=1000).filter(|it| it % 10 == 0 || [1, 2, 5, 995, 997, 999].contains(it));
            thousandths.map(|it| f64::from(it) / 1000.0).collect()
        }
        Unit::Count | Unit::Bytes if even && max - min <= 200.0 => (min as i32..max as i32).map(f64::from).collect(),
        Unit::Count | Unit::Bytes => decades(0).filter(|it| it.fract() == 0.0).collect(),
        Unit::Number if even => (0..60).map(|step| min + (max - min) * f64::from(step) / 60.0).collect(),
        Unit::Number | Unit::PerSecond => decades(-3).collect(),
    };
    let signed = round.iter().rev().map(|it| -it).chain(round.iter().copied());
    let mut stops: Vec<_> = [min].into_iter().chain(signed.filter(|it| min < *it && *it < max)).chain([max]).collect();
    stops.dedup();
    stops
}

fn durations() -> impl Iterator<Item = f64> {
    let counts: [(_, &[i64]); 5] = [
        (1, &[0, 100, 500]),
        (SECOND, &[1, 2, 3, 5, 10, 15, 20, 30, 45]),
        (MINUTE, &[1, 2, 3, 4, 5, 6, 7, 8, 10, 15, 20, 30, 45]),
        (HOUR, &[1, 2, 3, 6, 12]),
        (DAY, &[1, 2, 3, 7, 14, 30]),
    ];
    counts.into_iter().flat_map(|(unit, counts)| counts.iter().map(move |count| (count * unit) as f64))
}

impl From<Knob> for Slider {
    fn from(Knob { id, group, label, unit, min, max, log, can_be_unlimited, value, choices, .. }: Knob) -> Self {
        let mut stops: Vec<_> = stops(unit, min, max, !log).into_iter().map(Some).collect();
        if can_be_unlimited {
            stops.push(None);
        }
        Self {
            id,
            variant: None,
            label,
            unit,
            stops,
            value: value.is_finite().then_some(value),
            choices,
            can_be_empty: group == KnobGroup::Volume,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::{Catalog, LANGUAGES};

    fn slider(unit: Unit, min: f64, max: f64) -> Slider {
        let stops = stops(unit, min, max, false).into_iter().map(Some).collect();
        Slider {
            id: String::new(),
            variant: None,
            label: msg!("knob-group-traffic"),
            unit,
            stops,
            value: None,
            choices: Vec::new(),
            can_be_empty: false,
        }
    }

    #[test]
    fn every_stop_rises_and_reads_back_as_it_is_shown() {
        let catalogs: Vec<_> = LANGUAGES.iter().map(|(tag, _)| Catalog::new(tag)).collect();
        for slider in [
            slider(Unit::Duration, -HOUR as f64, 30.0 * DAY as f64),
            slider(Unit::Share, 0.0, 1.0),
            slider(Unit::Count, 0.0, 1e7),
            slider(Unit::PerSecond, 0.001, 1e5),
        ] {
            assert!(slider.stops.windows(2).all(|pair| pair[0] < pair[1]));
            for (place, stop) in slider.stops.iter().enumerate() {
                for shown in catalogs.iter().map(|catalog| catalog.arg(&quantity(slider.unit, stop.unwrap()))) {
                    assert!((slider.parse(&shown).unwrap() - stop.unwrap()).abs() < 1e-9, "{shown}");
                }
                assert_eq!(slider.position(*stop), place);
            }
        }
    }

    #[test]
    fn a_chinese_input_method_types_the_same_values() {
        for (unit, typed, value) in [
            (Unit::Duration, "６分12秒", 372_000.0),
            (Unit::Duration, "1。5\u{3000}小时", 5_400_000.0),
            (Unit::Share, "５０％", 0.5),
            (Unit::Count, "1，000", 1000.0),
            (Unit::Count, "500万", 5e6),
            (Unit::Count, "1.5 亿", 1.5e8),
        ] {
            assert_eq!(slider(unit, 0.0, 1.0).parse(typed), Some(value), "{typed}");
        }
    }

    #[test]
    fn what_is_ambiguous_is_not_guessed() {
        let duration = slider(Unit::Duration, 0.0, 1e9);
        assert_eq!(duration.parse(" 6 MIN 12s"), Some(372_000.0));
        for typed in ["", "5", "1,5 s", "soon", "5 parsecs", "1..2 s"] {
            assert_eq!(duration.parse(typed), None, "{typed}");
        }
        assert_eq!(slider(Unit::Count, 0.0, 1e6).parse("10 000"), None);
    }
}
