//! Queues and threads: how rows get from one subtask to the next, and who waits for whom.

use std::collections::VecDeque;

use super::clock::{Nanos, Wake};
use super::job::Job;
use super::layout::{Edge, Route, StationId, ThreadId};
use crate::context::Element;
use crate::watermark::{Signal, Valve};
use joinlab_core::{EventTime, Row};

#[derive(Clone)]
pub enum Item {
    Element(Element),
    /// Of the checkpoint with this number.
    Barrier(u32),
}

/// One input of a station. Its channels are merged as they arrive, so the queue holds only their common progress.
#[derive(Clone)]
pub struct Inlet {
    pub queue: VecDeque<Item>,
    pub rows: usize,
    valve: Valve,
    /// By channel.
    barriers: Vec<u32>,
    /// The last barrier that has left the queue.
    pub passed: u32,
    /// The threads that found it full.
    waiting: Vec<ThreadId>,
}

#[derive(Clone, Default)]
pub struct Thread {
    /// Work has its effect when it begins, and the thread then pays for it until this time.
    pub free_at: Nanos,
    pub roused: bool,
    outbox: VecDeque<Parcel>,
}

#[derive(Clone)]
struct Parcel {
    to: StationId,
    input: usize,
    channel: usize,
    item: Item,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stall {
    Database,
    Backpressure,
}

/// How a thread has spent its time.
#[derive(Clone, Default)]
pub struct Meter {
    pub busy: Nanos,
    /// By [`Stall`].
    stalled: [Nanos; 2],
    since: Option<(Stall, Nanos)>,
    /// Taken in by the head of its chain.
    pub rows: u64,
}

impl Meter {
    pub fn stall(&mut self, stall: Stall, from: Nanos) {
        self.since = Some((stall, from));
    }

    pub fn resume(&mut self, now: Nanos) {
        if let Some((stall, _)) = self.since {
            (self.stalled[stall as usize], self.since) = (self.stalled(stall, now), None);
        }
    }

    pub fn stalled(&self, stall: Stall, now: Nanos) -> Nanos {
        let open = self.since.filter(|(kind, _)| *kind == stall).map_or(0, |(_, from)| (now - from).max(0));
        self.stalled[stall as usize] + open
    }
}

impl Inlet {
    pub fn new(channels: usize) -> Self {
        let (valve, barriers) = (Valve::new(channels), vec![0; channels]);
        Self { queue: VecDeque::new(), rows: 0, valve, barriers, passed: 0, waiting: Vec::new() }
    }

    pub fn push(&mut self, item: Item) {
        self.rows += usize::from(item.is_row());
        self.queue.push_back(item);
    }

    fn receive(&mut self, channel: usize, item: Item) {
        match item {
            Item::Element(Element::Row(_)) => self.push(item),
            Item::Element(Element::Signal(signal)) => {
                let before = self.valve.output;
                self.valve.note(channel, signal);
                let after = self.valve.output;
                let risen: Option<EventTime> = (after.watermark > before.watermark).then_some(after.watermark);
                let signals =
                    [risen.map(Signal::Watermark), (after.idle != before.idle).then_some(Signal::Idle(after.idle))];
                self.queue.extend(signals.into_iter().flatten().map(|signal| Item::Element(Element::Signal(signal))));
            }
            Item::Barrier(number) => {
                self.barriers[channel] = number;
                if self.barriers.iter().all(|other| *other >= number) {
                    self.push(item);
                }
            }
        }
    }
}

impl Item {
    pub fn is_row(&self) -> bool {
        matches!(self, Self::Element(Element::Row(_)))
    }
}

impl Job {
    /// Has the thread look for work as soon as it is free.
    pub fn rouse(&mut self, id: ThreadId) {
        let thread = &mut self.threads[id];
        if !std::mem::replace(&mut thread.roused, true) {
            self.wakes.push(thread.free_at.max(self.clock), Wake::Thread(id));
        }
    }

    /// Takes an input's next item. Those who wait for room go on once half of it is free.
    pub fn take(&mut self, station: StationId, input: usize) -> Option<Item> {
        let inlet = &mut self.stations[station].inlets[input];
        let item = inlet.queue.pop_front()?;
        inlet.rows -= usize::from(item.is_row());
        if inlet.rows <= self.layout.queue / 2 {
            std::mem::take(&mut inlet.waiting).into_iter().for_each(|thread| self.rouse(thread));
        }
        Some(item)
    }

    /// Addresses what a station has emitted to those who read it.
    pub fn post(&mut self, from: StationId, item: Item) {
        let layout = self.layout.clone();
        let place = layout.places[from];
        for edge in &layout.edges[place.node] {
            let targets = layout.stations[edge.to].clone();
            if edge.route == Route::Chained {
                self.stations[targets.start + place.subtask].inlets[0].push(item.clone());
                continue;
            }
            let (first, count) = match &item {
                Item::Element(Element::Row(row)) => self.route(edge, place.subtask, row),
                _ => (0, targets.len()),
            };
            for turn in 0..count {
                let item = match &item {
                    // Explanations tell stored rows apart by their addresses.
                    Item::Element(Element::Row(row)) if turn > 0 => {
                        Item::Element(Element::Row(Row::derive(row.kind, row.iter().cloned(), [Some(row), None])))
                    }
                    _ => item.clone(),
                };
                let to = targets.start + (first + turn) % targets.len();
                let parcel = Parcel { to, input: edge.input, channel: place.subtask, item };
                self.threads[place.thread].outbox.push_back(parcel);
            }
        }
    }

    /// The first subtask that gets the row, and how many do.
    fn route(&mut self, edge: &Edge, sender: usize, row: &Row) -> (usize, usize) {
        if edge.route == Route::Forward {
            return (sender, 1);
        }
        let key = row.key(&edge.key);
        let home = self.shuffles[edge.to].as_mut().map_or(0, |shuffle| shuffle.subtask(&key));
        self.world.hot_keys[edge.to].note(&key);
        match (edge.route, row.origins().next()) {
            (Route::Spread(salts), Some(id)) => {
                (home + self.layout.draw.below(salts as u32, id.entity, id.ordinal) as usize, 1)
            }
            (Route::Copy(salts), _) => (home, salts),
            _ => (home, 1),
        }
    }

    /// Empties the thread's outbox in order. False if a full queue stops it, and with it every other channel.
    pub fn send(&mut self, thread: ThreadId) -> bool {
        while let Some(parcel) = self.threads[thread].outbox.pop_front() {
            let (to, inlet) = (parcel.to, &mut self.stations[parcel.to].inlets[parcel.input]);
            if parcel.item.is_row() && inlet.rows >= self.layout.queue {
                if !inlet.waiting.contains(&thread) {
                    inlet.waiting.push(thread);
                }
                self.threads[thread].outbox.push_front(parcel);
                return false;
            }
            inlet.receive(parcel.channel, parcel.item);
            if !inlet.queue.is_empty() {
                self.rouse(self.layout.places[to].thread);
            }
        }
        true
    }
}
