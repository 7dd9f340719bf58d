//! One subtask of a source: its partitions' unread rows, periodic watermarks, idleness and alignment.

use std::collections::VecDeque;
use std::rc::Rc;

use super::clock::{Nanos, Wake, nanos, next_beat};
use super::job::{Job, Role};
use super::layout::{Layout, Place, StationId};
use super::thread::Item;
use crate::Progress;
use crate::context::Element;
use crate::watermark::{Combined, Signal};
use joinlab_core::{Event, EventTime, ProcTime, Row, TableId, msg};
use joinlab_planner::plan::Watermark;
use joinlab_planner::scalar::Failure;

#[derive(Clone)]
pub struct Reader {
    pub table: TableId,
    declared: Option<Rc<Watermark>>,
    /// Of `n` subtasks, each reads every `n`th partition.
    splits: Vec<Split>,
    written: u64,
    combined: Combined,
    /// What downstream was last told.
    idle: bool,
    /// Alignment pauses a split whose watermark is beyond this.
    allowed: EventTime,
    /// Whether no more rows will be written.
    closed: bool,
    emits_soon: bool,
    checks_soon: bool,
}

#[derive(Clone)]
struct Split {
    /// Each with its place among the reader's rows, and the time at which it was written.
    unread: VecDeque<(u64, ProcTime, Row)>,
    /// What its generator would emit now.
    highest: EventTime,
    last_row: Nanos,
}

impl Reader {
    pub fn new(layout: &Layout, place: Place, table: TableId, partitions: u32) -> Self {
        let count = (place.subtask..partitions as usize).step_by(layout.stations[place.node].len()).count();
        Self {
            table,
            declared: layout.plan.tables[table].watermark.clone().map(Rc::new),
            splits: vec![Split { unread: VecDeque::new(), highest: EventTime::MIN, last_row: 0 }; count],
            combined: Combined::new(count, layout.plan.config.flink),
            written: 0,
            idle: false,
            allowed: EventTime::MAX,
            closed: false,
            emits_soon: false,
            checks_soon: false,
        }
    }

    pub fn progress(&self) -> Progress {
        self.combined.output
    }

    pub fn splits(&self) -> &[Progress] {
        &self.combined.members
    }

    pub fn backlog(&self) -> u64 {
        self.splits.iter().map(|split| split.unread.len() as u64).sum()
    }

    /// When the oldest unread row was written.
    pub fn oldest(&self) -> Option<ProcTime> {
        self.splits.iter().filter_map(|split| Some(split.unread.front()?.1)).min()
    }

    /// How many splits have rows that alignment keeps it from reading.
    pub fn paused(&self) -> usize {
        (0..self.splits.len()).filter(|at| self.is_paused(*at) && !self.splits[*at].unread.is_empty()).count()
    }

    fn is_paused(&self, split: usize) -> bool {
        self.combined.members[split].watermark > self.allowed
    }

    /// Rows are read in the order in which they were written.
    fn next_split(&self) -> Option<usize> {
        let fronts = self.splits.iter().enumerate().filter_map(|(at, split)| Some((split.unread.front()?.0, at)));
        fronts.filter(|(_, at)| !self.is_paused(*at)).min().map(|(_, at)| at)
    }

    fn finished_split(&self) -> Option<usize> {
        let is_finished = |split: &Split| split.unread.is_empty() && split.highest < EventTime::MAX;
        if self.closed { self.splits.iter().position(is_finished) } else { None }
    }

    pub fn has_work(&self) -> bool {
        self.next_split().or_else(|| self.finished_split()).is_some()
    }

    fn timeout(&self) -> Option<Nanos> {
        self.declared.as_ref()?.idle_timeout.map(nanos)
    }

    /// Tells downstream what has changed. It stays idle there until the watermark rises, even if rows flow again.
    fn combine(&mut self, out: &mut Vec<Element>) {
        if let Some(watermark) = self.combined.update() {
            out.extend(std::mem::take(&mut self.idle).then_some(Element::Signal(Signal::Idle(false))));
            out.push(Element::Signal(Signal::Watermark(watermark)));
        }
        if self.combined.output.idle && !std::mem::replace(&mut self.idle, true) {
            out.push(Element::Signal(Signal::Idle(true)));
        }
    }
}

impl Job {
    pub fn readers(&self) -> impl Iterator<Item = (StationId, &Reader)> {
        self.stations.iter().enumerate().filter_map(|(id, station)| match &station.role {
            Role::Reader(reader) => Some((id, &**reader)),
            _ => None,
        })
    }

    fn readers_of(&self, which: impl Fn(TableId) -> bool) -> Vec<StationId> {
        self.readers().filter(|(_, reader)| which(reader.table)).map(|(id, _)| id).collect()
    }

    /// Writes a row to its partition.
    pub fn feed(&mut self, event: &Event) -> Result<(), Failure> {
        let Some(node) = self.layout.plan.source_of(event.table) else { return Ok(()) };
        let (stations, partition) = (self.layout.stations[node].clone(), event.partition as usize);
        let id = stations.start + partition % stations.len();
        let Role::Reader(reader) = &mut self.stations[id].role else { return Ok(()) };
        let Some(split) = reader.splits.get_mut(partition / stations.len()) else {
            let partitions = self.inputs(node).len();
            return Err(Box::new(msg!("engine-no-partition", partition = partition, partitions = partitions)));
        };
        split.unread.push_back((reader.written, event.at, event.row.clone()));
        reader.written += 1;
        self.rouse(self.layout.places[id].thread);
        Ok(())
    }

    /// Lets these tables' readers end once they have read all.
    pub fn close(&mut self, which: impl Fn(TableId) -> bool) {
        for id in self.readers_of(which) {
            if let Role::Reader(reader) = &mut self.stations[id].role {
                reader.closed = true;
            }
            self.rouse(self.layout.places[id].thread);
        }
    }

    pub fn inject_barrier(&mut self, number: u32) {
        for id in self.readers_of(|_| true) {
            self.stations[id].inlets[0].push(Item::Barrier(number));
            self.rouse(self.layout.places[id].thread);
        }
    }

    /// Starts the idle timeouts afresh.
    pub fn open_readers(&mut self) {
        for id in self.readers_of(|_| true) {
            if let Role::Reader(reader) = &mut self.stations[id].role {
                reader.splits.iter_mut().for_each(|split| split.last_row = self.clock);
            }
            self.watch_idleness(id);
        }
    }

    pub fn read(&mut self, id: StationId) -> Result<(), Failure> {
        let Role::Reader(reader) = &mut self.stations[id].role else { return Ok(()) };
        if let Some(at) = reader.finished_split() {
            reader.splits[at].highest = EventTime::MAX;
            self.emit_watermarks(id);
            return Ok(());
        }
        let Some(at) = reader.next_split() else { return Ok(()) };
        let split = &mut reader.splits[at];
        let Some((_, _, row)) = split.unread.pop_front() else { return Ok(()) };
        split.last_row = self.clock;
        let watermark = reader.declared.as_ref().map(|it| it.of(&self.shared.scope(&row, &[]))).transpose()?;
        split.highest = split.highest.max(watermark.flatten().unwrap_or(EventTime::MIN));
        // A row makes its split count again at once.
        reader.combined.note(at, Signal::Idle(false));
        let runtime = &self.layout.runtime;
        let on_event = runtime.sources[reader.table].on_event;
        let periodic = watermark.is_some() && !on_event && runtime.watermark_interval > 0;
        if periodic && !std::mem::replace(&mut reader.emits_soon, true) {
            self.wakes.push(next_beat(self.clock, runtime.watermark_interval), Wake::Watermarks(id));
        }
        self.count(id, 1);
        self.operate(id, 1, |task, shared| task.receive(0, Element::Row(row), shared))?;
        if on_event {
            self.emit_watermarks(id);
        }
        self.watch_idleness(id);
        Ok(())
    }

    pub fn emit_watermarks(&mut self, id: StationId) {
        let Role::Reader(reader) = &mut self.stations[id].role else { return };
        reader.emits_soon = false;
        for (at, split) in reader.splits.iter().enumerate() {
            if split.highest > reader.combined.members[at].watermark {
                reader.combined.note(at, Signal::Watermark(split.highest));
            }
        }
        self.announce(id);
    }

    fn announce(&mut self, id: StationId) {
        let Role::Reader(reader) = &mut self.stations[id].role else { return };
        reader.combine(&mut self.shared.emitted);
        if let Some(alignment) = &self.layout.runtime.sources[reader.table].alignment
            && !std::mem::replace(&mut self.aligning, true)
        {
            self.wakes.push(next_beat(self.clock, alignment.interval), Wake::Alignment);
        }
        if !self.shared.emitted.is_empty() {
            self.dispatch(id);
            self.rouse(self.layout.places[id].thread);
        }
    }

    fn watch_idleness(&mut self, id: StationId) {
        let Role::Reader(reader) = &mut self.stations[id].role else { return };
        let Some(timeout) = reader.timeout().filter(|_| !reader.checks_soon && !reader.closed) else { return };
        let active = reader
            .splits
            .iter()
            .zip(&reader.combined.members)
            .filter(|(split, it)| !it.idle && split.unread.is_empty());
        if let Some(last_row) = active.map(|(split, _)| split.last_row).min() {
            reader.checks_soon = true;
            self.wakes.push(last_row + timeout, Wake::Idleness(id));
        }
    }

    /// A split is not silent while backpressure or alignment keeps its rows from being read.
    pub fn check_idleness(&mut self, id: StationId) {
        let Role::Reader(reader) = &mut self.stations[id].role else { return };
        reader.checks_soon = false;
        let Some(timeout) = reader.timeout().filter(|_| !reader.closed) else { return };
        for (at, split) in reader.splits.iter().enumerate() {
            if split.unread.is_empty() && split.last_row + timeout <= self.clock {
                reader.combined.note(at, Signal::Watermark(split.highest));
                reader.combined.note(at, Signal::Idle(true));
            }
        }
        self.announce(id);
        self.watch_idleness(id);
    }

    /// Tells each reader how far it may run ahead of the slowest active one of its group.
    pub fn align(&mut self) {
        self.aligning = false;
        let layout = self.layout.clone();
        let alignment = |reader: &Reader| layout.runtime.sources[reader.table].alignment.as_ref();
        let members = self.readers().filter_map(|(id, reader)| Some((id, alignment(reader)?, reader.progress())));
        let members: Vec<_> = members.collect();
        for (id, own, _) in &members {
            let group = members.iter().filter(|(_, other, _)| other.group == own.group).map(|member| member.2);
            let slowest = group.filter(|it| !it.idle && !it.watermark.is_unset()).map(|it| it.watermark).min();
            if let Role::Reader(reader) = &mut self.stations[*id].role {
                reader.allowed = slowest.unwrap_or(EventTime::MAX) + own.max_drift;
            }
            self.rouse(layout.places[*id].thread);
        }
    }
}
