//! Turns messages into sentences, with the Fluent files in `www/locales`.

use fluent_bundle::{FluentArgs, FluentBundle, FluentResource, FluentValue};

use joinlab_core::{Arg, DAY, HOUR, MINUTE, Message, SECOND, msg};

/// Each language's tag and Fluent source. The page fetches the one that it needs, and the worker needs none.
#[cfg(not(target_arch = "wasm32"))]
pub const LANGUAGES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/locales.rs"));

pub const ENGLISH: &str = "en";
pub const CHINESE: &str = "zh";

/// Fluent puts these around each argument, if asked to.
const ISOLATES: [char; 2] = ['\u{2068}', '\u{2069}'];

/// The sentences of one language.
pub struct Catalog {
    bundle: FluentBundle<FluentResource>,
    is_chinese: bool,
}

/// A message in English.
#[cfg(not(target_arch = "wasm32"))]
pub fn english(message: &Message) -> String {
    thread_local!(static CATALOG: Catalog = Catalog::new(ENGLISH));
    CATALOG.with(|catalog| catalog.text(message))
}

impl Catalog {
    /// An unknown language gives English.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn new(language: &str) -> Self {
        match LANGUAGES.iter().find(|(tag, _)| *tag == language) {
            Some((tag, source)) => Self::parse(tag, (*source).to_owned()),
            None => Self::new(ENGLISH),
        }
    }

    pub fn parse(language: &str, source: String) -> Self {
        let mut bundle = FluentBundle::new(language.parse().into_iter().collect());
        let is_chinese = language == CHINESE;
        // The marks only guide `close_gaps`. Left in, they would travel with text that is copied.
        bundle.set_use_isolating(is_chinese);
        bundle.set_formatter(Some(|value, _| match value {
            FluentValue::Number(value) => Some(number(value.value)),
            _ => None,
        }));
        // `IN($count, 1000000)` is a count in millions. Chinese groups by ten thousands.
        let scaled = bundle.add_function("IN", |arguments, _| match arguments {
            [FluentValue::Number(count), FluentValue::Number(unit)] => (count.value / unit.value).into(),
            _ => FluentValue::Error,
        });
        debug_assert!(scaled.is_ok());
        bundle.add_resource_overriding(FluentResource::try_new(source).unwrap_or_else(|(partial, _)| partial));
        Self { bundle, is_chinese }
    }

    pub fn text(&self, message: &Message) -> String {
        let Some(pattern) = self.bundle.get_message(&message.id).and_then(|entry| entry.value()) else {
            return message.id.to_string();
        };
        let mut args = FluentArgs::new();
        for (name, arg) in &message.args {
            match arg {
                // It stays a number, for plural rules.
                Arg::Number(value) => args.set(name.as_ref(), *value),
                other => args.set(name.as_ref(), self.arg(other)),
            }
        }
        let text = self.bundle.format_pattern(pattern, Some(&args), &mut Vec::new());
        if self.is_chinese { close_gaps(&text) } else { text.into_owned() }
    }

    /// A figure on its own, as it would stand in a sentence.
    pub fn arg(&self, arg: &Arg) -> String {
        match *arg {
            Arg::Text(ref text) => text.clone(),
            Arg::Message(ref message) => self.text(message),
            Arg::Number(value) => number(value),
            Arg::Clock(millis) => clock(millis),
            Arg::Share(share) => percentage(share),
            Arg::Bytes(count) => self.text(&bytes(count)),
            Arg::Duration(millis) if millis < 0.0 => format!("-{}", self.text(&duration(-millis))),
            Arg::Duration(millis) => self.text(&duration(millis)),
        }
    }
}

/// Whether it is a Chinese character or full-width punctuation.
pub fn is_han(char: char) -> bool {
    matches!(char, '\u{3001}'..='\u{9fff}' | '\u{ff01}'..='\u{ff5e}')
}

/// Chinese sets Latin words and digits off with spaces, and nothing else. A translator cannot know which an argument
/// will begin or end with, so the catalog has the space, and it goes here where it is not wanted.
fn close_gaps(isolated: &str) -> String {
    let is_stop = |char| "，。：；（）".contains(char);
    isolated.split(ISOLATES).fold(String::new(), |before, piece| {
        let (left, right) = (before.trim_end_matches(' '), piece.trim_start_matches(' '));
        let touch = left.ends_with(is_stop) || (left.ends_with(is_han) && right.starts_with(is_han));
        if touch { [left, right].concat() } else { before + piece }
    })
}

/// With thousands separators, and three significant digits where it has a fraction.
pub fn number(value: f64) -> String {
    let decimals = (2.0 - libm::floor(libm::log10(value.abs()))).clamp(0.0, 9.0) as usize;
    let digits = trimmed(value.abs(), decimals);
    let mut text = digits.clone();
    let whole = digits.find('.').unwrap_or(digits.len());
    for place in (1..whole).rev().filter(|place| (whole - place).is_multiple_of(3)) {
        text.insert(place, ',');
    }
    if value < 0.0 && text != "0" { format!("-{text}") } else { text }
}

fn trimmed(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').to_owned() } else { text }
}

/// One decimal, or as many as it takes not to round to "all" or "none".
fn percentage(share: f64) -> String {
    let is_fair = |text: &String| (text != "100" || share >= 1.0) && (text != "0" || share <= 0.0);
    let text = (1..=6).map(|decimals| trimmed(share * 100.0, decimals)).find(is_fair);
    format!("{}%", text.unwrap_or_else(|| trimmed(share * 100.0, 0)))
}

/// The time of day, with milliseconds only if there are any.
fn clock(millis: f64) -> String {
    let of_day = (millis as i64).rem_euclid(DAY);
    let text = format!("{:02}:{:02}:{:02}", of_day / HOUR, of_day % HOUR / MINUTE, of_day % MINUTE / SECOND);
    match of_day % SECOND {
        0 => text,
        rest => format!("{text}.{rest:03}"),
    }
}

/// The largest unit, and the largest of what remains, so that just over a bound never reads as the bound itself.
fn duration(millis: f64) -> Message {
    match largest_unit(millis) {
        (first, rest) if rest >= 1.0 => msg!("unit-two", first = first, second = largest_unit(rest.round()).0),
        (only, _) => only,
    }
}

fn largest_unit(millis: f64) -> (Message, f64) {
    let [day, hour, minute, second] = [DAY, HOUR, MINUTE, SECOND].map(|unit| unit as f64);
    match millis {
        _ if millis >= day => (msg!("unit-days", count = (millis / day).floor()), millis % day),
        _ if millis >= hour => (msg!("unit-hours", count = (millis / hour).floor()), millis % hour),
        _ if millis >= minute => (msg!("unit-minutes", count = (millis / minute).floor()), millis % minute),
        _ if millis >= second || millis == 0.0 => (msg!("unit-seconds", count = millis / second), 0.0),
        _ => (msg!("unit-milliseconds", count = millis), 0.0),
    }
}

/// In powers of 1,024, as Flink counts memory.
fn bytes(count: f64) -> Message {
    let power = (0..4).find(|power| count.abs() < 1024_f64.powi(power + 1)).unwrap_or(4);
    msg!("unit-bytes", count = count / 1024_f64.powi(power), unit = ["B", "KB", "MB", "GB", "TB"][power as usize])
}
