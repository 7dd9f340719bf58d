//! A sheet's records as a table's rows.

use super::cells::Style;
use super::messages::{DEBEZIUM_TIME, KAFKA_PARTITION, KAFKA_TIME};
use super::options::Options;
use super::sheet::{Record, Sheet, excerpt, skippable};
use super::target::{Target, Wanted};
use super::{Entry, PREVIEW_ROWS, settle};
use joinlab_core::{Arg, DataType, MINUTE, Row, RowId, RowKind, Value, msg, text};
use joinlab_planner::plan::Feed;
use joinlab_views::{Finding, Preview, PreviewColumn, Problem};

/// The columns that are taken for the arrival time without being asked, unless the table has its own use for them.
const ARRIVALS: [&str; 5] = ["arrival_time", "arrival", "arrived_at", KAFKA_TIME, DEBEZIUM_TIME];
const MAX_PARTITIONS: u16 = 1024;

struct Reader<'a> {
    sheet: &'a Sheet,
    target: &'a Target,
    style: Style<'a>,
    /// For each wanted column, the file's.
    sources: Vec<Option<usize>>,
    arrival: Option<usize>,
    partition: Option<usize>,
    op: Option<usize>,
}

pub fn read(sheet: &Sheet, target: &Target, options: &Options, preview: &mut Preview) -> Result<Vec<Entry>, Problem> {
    let found: Vec<_> = target.columns.iter().map(|wanted| source(sheet, wanted, options)).collect();
    let sources: Vec<_> = found.iter().map(|source| source.clone().unwrap_or(None)).collect();
    let spare = |name: &str| sheet.named(name).into_iter().find(|column| !sources.contains(&Some(*column)));
    let arrival = match &options.arrival {
        Some(name) => sheet.chosen("arrival", name),
        None => Ok(ARRIVALS.iter().find_map(|name| spare(name))),
    };
    let typed = target.columns.iter().zip(&sources).filter(|(wanted, _)| !wanted.ty.is_text() || wanted.is_time);
    let typed: Vec<_> = typed.filter_map(|(_, source)| *source).chain(arrival.clone().unwrap_or(None)).collect();
    let reader = Reader {
        style: Style::new(sheet, &typed, options, &target.zone),
        arrival: arrival.clone().unwrap_or(None),
        partition: spare(KAFKA_PARTITION),
        op: spare("op").filter(|op| sheet.records.iter().all(|record| kind(record, *op).is_some())),
        sources,
        sheet,
        target,
    };
    reader.show(preview);
    if let Some(name) = options.columns.keys().find(|name| target.columns.iter().all(|wanted| wanted.name != **name)) {
        return Err(msg!("import-not-declared", table = &target.name, name = name).into());
    }
    found.into_iter().chain([arrival]).try_for_each(|source| source.map(drop))?;
    reader.entries(options, &mut preview.findings)
}

fn source(sheet: &Sheet, wanted: &Wanted, options: &Options) -> Result<Option<usize>, Problem> {
    let (name, option) = (&wanted.name, format!("column.{}", wanted.name));
    let found = match (options.columns.get(name), &sheet.named(name)[..]) {
        (Some(chosen), _) => sheet.chosen(&option, chosen)?,
        (None, [only]) => Some(*only),
        // A rowtime that no message holds is Kafka's own, declared as METADATA.
        (None, []) => sheet.named(KAFKA_TIME).first().copied().filter(|_| wanted.is_time),
        (None, _) => return Err(sheet.ask_column(msg!("import-column-twice", name = name), &option)),
    };
    match found {
        None if wanted.is_needed => Err(sheet.ask_column(msg!("import-column-needed", name = name), &option)),
        found => Ok(found),
    }
}

fn kind(record: &Record, op: usize) -> Option<RowKind> {
    let kinds = [RowKind::Insert, RowKind::UpdateBefore, RowKind::UpdateAfter, RowKind::Delete];
    let written = record.cell(op)?.trim_start_matches('\'');
    kinds.into_iter().find(|kind| kind.to_string() == written)
}

impl Reader<'_> {
    fn show(&self, preview: &mut Preview) {
        let records = || self.sheet.records.iter().filter(|record| !record.is_tombstone).take(PREVIEW_ROWS);
        let name = |column: Option<usize>| Some(self.sheet.header[column?].clone());
        let column = |(wanted, source): (&Wanted, &Option<usize>)| {
            let cell = |record: &Record| {
                let read = self.cell(record, wanted, *source).ok();
                let read =
                    read.map(|value| text::format(&value, &wanted.ty, &self.target.zone).unwrap_or("NULL".into()));
                let written = source.and_then(|source| record.cell(source)).map_or("", |cell| cell);
                (excerpt(written), read.as_deref().map(excerpt))
            };
            let cells = records().map(cell).collect();
            PreviewColumn { name: wanted.name.clone(), ty: wanted.ty.to_string(), source: name(*source), cells }
        };
        preview.columns = self.target.columns.iter().zip(&self.sources).map(column).collect();
        preview.lines = records().map(|record| record.line).collect();
        preview.arrival = name(self.arrival);
    }

    fn entries(&self, options: &Options, findings: &mut Vec<Finding>) -> Result<Vec<Entry>, Problem> {
        let (mut entries, mut faults, mut tombstones) = (Vec::<Entry>::new(), self.sheet.faults.clone(), 0usize);
        for record in &self.sheet.records {
            if record.is_tombstone && self.target.feed != Feed::Upsert {
                tombstones += 1;
                continue;
            }
            match self.entry(record, entries.last()) {
                Ok(entry) => entries.extend(entry),
                Err(problem) if options.skip_bad_rows => faults.push((record.line, problem)),
                Err(problem) => {
                    faults.push((record.line, problem));
                    break;
                }
            }
        }
        findings.extend(settle(faults, options)?);
        let absent = self.target.columns.iter().zip(&self.sources).filter(|(_, source)| source.is_none());
        let absent: Vec<_> = absent.map(|(wanted, _)| wanted.name.as_str()).collect();
        if !absent.is_empty() {
            findings.push(Finding::warning(msg!(
                "import-columns-absent",
                count = absent.len(),
                names = absent.join(", ")
            )));
        }
        if tombstones > 0 {
            findings.push(Finding::note(msg!("import-tombstones", count = tombstones)));
        }
        if self.arrival.is_none() && self.target.is_rowtime {
            findings.push(Finding::note(msg!("import-in-order")));
        }
        findings.extend(self.check_clocks(&entries));
        if entries.is_empty() { Err(msg!("import-empty").into()) } else { Ok(entries) }
    }

    /// When even the quickest row takes this long, or arrives before it happens, the clocks are in different zones.
    fn check_clocks(&self, entries: &[Entry]) -> Option<Finding> {
        let lags = entries.iter().filter_map(|entry| Some(entry.arrival?.saturating_sub(entry.time?)));
        let lag = lags.min_by_key(|lag| lag.unsigned_abs()).filter(|lag| lag.unsigned_abs() > (25 * MINUTE) as u64)?;
        let column = &self.sheet.header[self.arrival?];
        Some(Finding::warning(msg!("import-clocks-differ", column = column, lag = Arg::duration(lag.saturating_abs()))))
    }

    /// `None` is the old row of an update, where the table's connector has no use for one.
    fn entry(&self, record: &Record, last: Option<&Entry>) -> Result<Option<Entry>, Problem> {
        let (line, target) = (record.line, self.target);
        let kind = self.op.and_then(|op| kind(record, op)).unwrap_or(record.kind);
        let follows_old_row = last.is_some_and(|last| last.row.kind == RowKind::UpdateBefore);
        match (target.feed, kind) {
            (_, RowKind::Insert) => {}
            (Feed::Append, _) => return Err(skippable(msg!("import-append-only", line = line, table = &target.name))),
            (Feed::Upsert | Feed::Database, RowKind::UpdateBefore) if target.has_key => return Ok(None),
            (Feed::Changelog, RowKind::UpdateAfter) if !follows_old_row => {
                return Err(msg!("import-no-before", line = line).into());
            }
            _ => {}
        }
        let (values, time) = self.values(record)?;
        if time.is_none() && target.is_rowtime && kind.adds() {
            let column = target.columns.iter().find(|wanted| wanted.is_time).map_or("", |wanted| &wanted.name);
            return Err(skippable(msg!("import-no-time", line = line, column = column)));
        }
        let arrival = self.arrival.map(|column| self.arrival(record, column)).transpose()?;
        let partition = self.partition.and_then(|column| record.cell(column)?.parse::<u16>().ok());
        let previous = last.and_then(|last| last.row.origins().next()).filter(|id| id.entity == line);
        let id = RowId { table: target.table as u16, entity: line, ordinal: previous.map_or(0, |id| id.ordinal + 1) };
        Ok(Some(Entry {
            row: Row::new(kind, id, values),
            time,
            arrival,
            partition: partition.unwrap_or(0) % MAX_PARTITIONS,
        }))
    }

    /// The stored row and its time. A string that the SQL fails to read as that time is rewritten so that it can.
    fn values(&self, record: &Record) -> Result<(Vec<Value>, Option<i64>), Problem> {
        let columns = || self.target.columns.iter().zip(&self.sources);
        let cells: Vec<_> =
            columns().map(|(wanted, source)| self.cell(record, wanted, *source)).collect::<Result<_, _>>()?;
        let mut values = self.target.assemble(cells.iter().cloned());
        let mut time = self.target.time_of(&values);
        if time.is_none() && self.target.is_rowtime {
            let rewrite = |((wanted, _), cell): ((&Wanted, _), Value)| match (cell.as_text(), &wanted.time_format) {
                (Some(text), Some(format)) if wanted.is_time => self
                    .style
                    .time_as(text, format, &wanted.ty)
                    .map_err(|doubt| doubt.problem(record.line, &wanted.name, text, &DataType::Timestamp(3))),
                _ => Ok(cell),
            };
            values = self.target.assemble(columns().zip(cells).map(rewrite).collect::<Result<Vec<_>, _>>()?);
            time = self.target.time_of(&values);
        }
        Ok((values, time))
    }

    fn cell(&self, record: &Record, wanted: &Wanted, source: Option<usize>) -> Result<Value, Problem> {
        let Some(cell) = source.and_then(|source| record.cell(source)) else { return Ok(Value::Null) };
        let value = self.style.value(cell, &wanted.ty, wanted.time_format.as_deref());
        value.map_err(|doubt| doubt.problem(record.line, &wanted.name, cell, &wanted.ty))
    }

    /// It is read on the clock of the row's own time, so that the two can be compared.
    fn arrival(&self, record: &Record, column: usize) -> Result<i64, Problem> {
        let is_local = self.target.time.as_ref().is_some_and(|time| matches!(time.ty, DataType::Timestamp(_)));
        let ty = if is_local { DataType::Timestamp(3) } else { DataType::TimestampLtz(3) };
        let wanted =
            Wanted { name: self.sheet.header[column].clone(), ty, is_needed: true, is_time: true, time_format: None };
        let time = self.cell(record, &wanted, Some(column))?.as_time().map(|time| time.0);
        time.ok_or_else(|| skippable(msg!("import-no-time", line = record.line, column = &wanted.name)))
    }
}
