//! JSON Lines, and what Kafka's tools and Debezium wrap around them.

use std::collections::BTreeMap;

use arcstr::ArcStr;
use serde_json::value::RawValue;

use super::sheet::{MAX_COLUMNS, Record, Sheet, excerpt, is_fence};
use joinlab_core::{Map, Message, RowKind, json, msg};
use joinlab_views::{Finding, Problem};

/// The columns that a message's wrapping gives.
pub const KAFKA_TIME: &str = "kafka.timestamp";
pub const KAFKA_PARTITION: &str = "kafka.partition";
pub const DEBEZIUM_TIME: &str = "debezium.ts_ms";

/// Nested objects are columns such as `user.id` down to this depth.
const DEPTH: usize = 6;

type Object<'a> = BTreeMap<String, &'a RawValue>;
type Wrapping = Vec<(&'static str, ArcStr)>;

#[derive(Default)]
struct Reader {
    sheet: Sheet,
    columns: Map<String, u16>,
    line: u32,
    is_kafka: bool,
    is_debezium: bool,
}

/// Whether the text is JSON of some kind. A CSV file's cells may hold JSON, but its header does not.
pub fn is_json(text: &str) -> bool {
    let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !is_remark(line)).unwrap_or_default();
    let opens =
        first.strip_prefix('[').is_some_and(|rest| rest.is_empty() || rest.trim_start().starts_with(['{', ']']));
    opens || first.starts_with('{') || (first.ends_with('}') && first.contains("{\""))
}

fn is_remark(line: &str) -> bool {
    is_fence(line) || ["//", "#", "Processed a total of "].iter().any(|start| line.starts_with(start))
}

pub fn read(text: &str) -> Result<Sheet, Problem> {
    let mut reader = Reader::default();
    let mut remarks = Vec::new();
    for (line, message) in messages(text) {
        reader.line = line;
        if is_remark(message) {
            remarks.push(line);
        } else if let Err(message) = reader.console_line(message.trim_end_matches(',')) {
            reader.sheet.fault(line, message);
        }
        reader.sheet.check_size()?;
    }
    let mut sheet = Sheet { is_exact: true, ..reader.sheet };
    sheet
        .findings
        .extend(remarks.first().map(|line| Finding::note(msg!("import-titles", count = remarks.len(), line = *line))));
    sheet.format = Some(match (reader.is_debezium, reader.is_kafka) {
        (true, _) => msg!("import-format-debezium"),
        (_, true) => msg!("import-format-kafka"),
        _ => msg!("import-format-json"),
    });
    Ok(sheet)
}

/// Each message with its line: the items of one array, objects that span lines, or else the lines.
fn messages(text: &str) -> Box<dyn Iterator<Item = (u32, &str)> + '_> {
    let spread = || serde_json::Deserializer::from_str(text).into_iter().collect::<Result<Vec<&RawValue>, _>>().ok();
    let whole = if text.trim_start().starts_with("{\n") { spread() } else { serde_json::from_str(text).ok() };
    let Some(items) = whole else {
        return Box::new((1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !["", "[", "]"].contains(line)));
    };
    Box::new(items.into_iter().map(RawValue::get).scan((1, 0), |(line, counted), item| {
        let start = item.as_ptr().addr() - text.as_ptr().addr();
        *line += text[std::mem::replace(counted, start)..start].matches('\n').count() as u32;
        Some((*line, item))
    }))
}

fn object(text: &str) -> Option<Object<'_>> {
    serde_json::from_str(text).ok()
}

/// A value's text, without quotes. `None` is null.
fn cell(value: &RawValue) -> Option<ArcStr> {
    match value.get() {
        "null" => None,
        text if text.starts_with('"') => Some(serde_json::from_str::<String>(text).map_or(text.into(), ArcStr::from)),
        text => Some(json::compact(text).into()),
    }
}

impl Reader {
    /// `kafka-console-consumer` prints the time, partition, offset, headers and key before the value, if asked to.
    fn console_line(&mut self, line: &str) -> Result<(), Message> {
        if let Some(value) = object(line) {
            return self.message(&value, Wrapping::new());
        }
        let mut fields: Vec<_> = line.split('\t').collect();
        let last = fields.pop().unwrap_or(line);
        let labels = [("CreateTime:", KAFKA_TIME), ("LogAppendTime:", KAFKA_TIME), ("Partition:", KAFKA_PARTITION)];
        let labelled = |(label, name)| Some((name, fields.iter().find_map(|field| field.strip_prefix(label))?.into()));
        let wrapping = labels.into_iter().filter_map(labelled).collect();
        if last == "null" {
            return self.tombstone(fields.last().copied(), wrapping);
        }
        // Another separator than a tab may stand between the key and the value.
        let value = object(&last[last.find('{').unwrap_or(0)..]);
        let value = value.ok_or_else(|| msg!("import-not-json", line = self.line, value = excerpt(line)))?;
        self.is_kafka = true;
        self.message(&value, wrapping)
    }

    fn message(&mut self, value: &Object, mut wrapping: Wrapping) -> Result<(), Message> {
        let has = |names: &[&str]| names.iter().all(|name| value.contains_key(*name));
        let text = |name: &str| value.get(name).and_then(|value| cell(value));
        let is_kcat = has(&["topic", "partition", "offset", "payload"]);
        if is_kcat || (has(&["schema", "payload"]) && value.len() == 2) {
            self.is_kafka |= is_kcat;
            wrapping.extend(
                [(KAFKA_TIME, "ts"), (KAFKA_PARTITION, "partition")]
                    .into_iter()
                    .filter_map(|(name, field)| Some((name, text(field)?))),
            );
            let Some(payload) = text("payload") else { return self.tombstone(text("key").as_deref(), wrapping) };
            let inner =
                object(&payload).ok_or_else(|| msg!("import-not-json", line = self.line, value = excerpt(&payload)))?;
            return self.change(&inner, wrapping);
        }
        self.change(value, wrapping)
    }

    /// A Debezium envelope, or else a plain row.
    fn change(&mut self, value: &Object, mut wrapping: Wrapping) -> Result<(), Message> {
        let is_envelope = value.contains_key("before") || value.contains_key("after");
        let Some(op) = value.get("op").and_then(|op| cell(op)).filter(|_| is_envelope) else {
            self.push(value, RowKind::Insert, &wrapping);
            return Ok(());
        };
        self.is_debezium = true;
        wrapping.extend(value.get("ts_ms").and_then(|time| Some((DEBEZIUM_TIME, cell(time)?))));
        let image = |name: &str| object(value.get(name)?.get());
        let rows = match (op.as_str(), image("before"), image("after")) {
            ("c" | "r", _, Some(after)) => vec![(RowKind::Insert, after)],
            ("u", Some(before), Some(after)) => vec![(RowKind::UpdateBefore, before), (RowKind::UpdateAfter, after)],
            ("u", None, Some(after)) => vec![(RowKind::UpdateAfter, after)],
            ("d", Some(before), _) => vec![(RowKind::Delete, before)],
            _ => return Err(msg!("import-bad-envelope", line = self.line, op = excerpt(&op))),
        };
        rows.iter().for_each(|(kind, row)| self.push(row, *kind, &wrapping));
        Ok(())
    }

    fn tombstone(&mut self, key: Option<&str>, wrapping: Wrapping) -> Result<(), Message> {
        self.push(&key.and_then(object).unwrap_or_default(), RowKind::Delete, &wrapping);
        self.sheet.records.last_mut().into_iter().for_each(|record| record.is_tombstone = true);
        Ok(())
    }

    fn push(&mut self, row: &Object, kind: RowKind, wrapping: &Wrapping) {
        let mut cells = Vec::with_capacity(row.len() + wrapping.len());
        self.flatten(row, "", DEPTH, &mut cells);
        cells.extend(wrapping.iter().map(|(name, text)| (self.column(name), text.clone())));
        self.sheet.records.push(Record { line: self.line, kind, is_tombstone: false, cells });
    }

    fn flatten(&mut self, row: &Object, prefix: &str, depth: usize, cells: &mut Vec<(u16, ArcStr)>) {
        for (name, value) in row.iter().take(MAX_COLUMNS + 1) {
            let name = format!("{prefix}{name}");
            let column = self.column(&name);
            cells.extend(cell(value).map(|text| (column, text)));
            if let Some(inner) = Some(value.get()).filter(|text| depth > 0 && text.starts_with('{')).and_then(object) {
                self.flatten(&inner, &format!("{name}."), depth - 1, cells);
            }
        }
    }

    fn column(&mut self, name: &str) -> u16 {
        self.columns.get(name).copied().unwrap_or_else(|| {
            let column = self.sheet.header.len() as u16;
            self.sheet.header.push(name.into());
            self.columns.insert(name.into(), column);
            column
        })
    }
}
