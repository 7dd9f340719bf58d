//! The running job: every thread works through its stations, one item at a time.

use std::collections::VecDeque;
use std::mem::take;
use std::rc::Rc;

use super::batch::Batch;
use super::clock::{LONGEST, Nanos, Wake, Wakes, nanos, time_for};
use super::hot_keys::HotKeys;
use super::layout::{Layout, Place, StationId, ThreadId};
use super::lookups::Lookups;
use super::reader::Reader;
use super::requests::Requests;
use super::thread::{Inlet, Item, Meter, Stall, Thread};
use crate::binary_row::Shuffle;
use crate::context::{Alarm, Element, Shared};
use crate::task::Task;
use joinlab_core::{EventTime, ProcTime, Row, SECOND, msg};
use joinlab_planner::plan::Op;
use joinlab_planner::scalar::Failure;

#[derive(Clone)]
pub struct Job {
    pub layout: Rc<Layout>,
    pub shared: Shared,
    /// By station.
    pub tasks: Vec<Task>,
    pub stations: Vec<Station>,
    pub threads: Vec<Thread>,
    /// By node.
    pub shuffles: Vec<Option<Shuffle>>,
    pub wakes: Wakes,
    pub clock: Nanos,
    /// Whether a round of watermark alignment is on its way.
    pub aligning: bool,
    /// How many rows have reached the sink.
    pub written: u64,
    /// The bytes of expired state that are yet to be reclaimed.
    pub dead_bytes: u64,
    pub world: World,
}

/// What no checkpoint holds and no restart takes back.
#[derive(Clone, Default)]
pub struct World {
    pub lookups: Lookups,
    /// By thread.
    pub meters: Vec<Meter>,
    /// By node.
    pub hot_keys: Vec<HotKeys>,
    pub output: Vec<(Row, ProcTime)>,
}

#[derive(Clone)]
pub struct Station {
    pub inlets: Vec<Inlet>,
    pub role: Role,
    /// The input that was served last. They take turns.
    turn: usize,
    /// The last barrier that it has passed on.
    barrier: u32,
    /// All the bytes that it has added to its state.
    pub bytes_added: u64,
    /// Expired bytes, with the time at which they are reclaimed.
    pub dead: VecDeque<(Nanos, u64)>,
}

#[derive(Clone)]
pub enum Role {
    Plain,
    Reader(Box<Reader>),
    Requests(Box<Requests>),
    Batch(Box<Batch>),
}

enum Next {
    Work(StationId),
    Wait,
    Nothing,
}

impl Job {
    pub fn new(layout: Rc<Layout>, partitions: &[u32]) -> Self {
        let plan = &layout.plan;
        let mut shared = Shared::new(plan);
        shared.now = layout.time(0);
        let tasks = layout.places.iter().map(|at| Task::single(plan, at.node, at.subtask, &mut shared)).collect();
        let station = |place: &Place| {
            let node = &plan.nodes[place.node];
            let role = match node.op {
                Op::Source(table) => Role::Reader(Box::new(Reader::new(&layout, *place, table, partitions[table]))),
                _ => (Requests::new(&layout, place.node, &mut shared).map(|it| Role::Requests(Box::new(it))))
                    .or_else(|| Batch::new(&layout, node).map(|it| Role::Batch(Box::new(it))))
                    .unwrap_or(Role::Plain),
            };
            let mut inlets: Vec<_> = node.inputs.iter().map(|from| Inlet::new(layout.stations[*from].len())).collect();
            // A source's barriers come by an input of their own.
            inlets.resize(inlets.len().max(1), Inlet::new(1));
            Station { inlets, role, turn: 0, barrier: 0, bytes_added: 0, dead: VecDeque::new() }
        };
        let stations: Vec<_> = layout.places.iter().map(station).collect();
        let shuffle = |node| {
            let edge = layout.edges.iter().flatten().find(|edge| edge.to == node && edge.input == 0)?;
            Shuffle::new(plan, &plan.nodes[node], &edge.key)
        };
        let world = World {
            lookups: Lookups::new(&layout, &stations, &shared),
            meters: vec![Meter::default(); layout.threads.len()],
            hot_keys: vec![HotKeys::default(); plan.nodes.len()],
            output: Vec::new(),
        };
        Self {
            tasks,
            stations,
            threads: vec![Thread::default(); layout.threads.len()],
            shuffles: (0..plan.nodes.len()).map(shuffle).collect(),
            wakes: Wakes::default(),
            clock: 0,
            aligning: false,
            written: 0,
            dead_bytes: 0,
            world,
            shared,
            layout: layout.clone(),
        }
    }

    /// Works until this time, or until the barrier with this number has reached every subtask of the sink.
    pub fn run(&mut self, until: Nanos, awaited: Option<u32>) -> Result<(), Failure> {
        while awaited.is_none_or(|number| !self.has_passed(number)) {
            let wake = self.wakes.next().filter(|at| *at <= until);
            let next = wake.unwrap_or(until);
            if next >= LONGEST {
                return Err(Box::new(msg!("engine-limit-cluster-time")));
            }
            if let Some((due, alarm)) = self.shared.agenda.pop_due(self.layout.time(next).0) {
                self.skip_to(self.layout.nanos(ProcTime(due)));
                self.ring(ProcTime(due), alarm)?;
                continue;
            }
            self.skip_to(next);
            match wake.and_then(|_| self.wakes.pop()) {
                Some(Wake::Thread(thread)) => self.serve(thread)?,
                Some(Wake::Request(station, number)) => self.pursue(station, number)?,
                Some(Wake::Batch(station)) => self.batch_is_due(station)?,
                Some(Wake::Watermarks(station)) => self.emit_watermarks(station),
                Some(Wake::Idleness(station)) => self.check_idleness(station),
                Some(Wake::Alignment) => self.align(),
                None => break,
            }
        }
        Ok(())
    }

    /// Works until nothing is under way and no operator waits for the clock.
    pub fn run_out(&mut self) -> Result<(), Failure> {
        loop {
            while let Some(next) = self.wakes.next().filter(|_| self.wakes.has_work()) {
                self.run(next, None)?;
            }
            let timers = self.shared.agenda.iter().filter(|(_, alarm)| !alarm.ttl);
            let Some(last) = timers.map(|(due, _)| due).max() else { return Ok(()) };
            self.run(self.layout.nanos(ProcTime(last)).max(self.clock), None)?;
        }
    }

    pub fn skip_to(&mut self, time: Nanos) {
        self.clock = self.clock.max(time);
        self.shared.now = self.layout.time(self.clock);
    }

    pub fn has_passed(&self, barrier: u32) -> bool {
        let sinks = self.layout.stations[self.layout.plan.nodes.len() - 1].clone();
        self.stations[sinks].iter().all(|sink| sink.barrier >= barrier)
    }

    fn serve(&mut self, thread: ThreadId) -> Result<(), Failure> {
        self.threads[thread].roused = false;
        self.world.meters[thread].resume(self.clock);
        let stall = loop {
            if !self.send(thread) {
                break Stall::Backpressure;
            }
            match self.next(thread) {
                Next::Nothing => return Ok(()),
                Next::Wait => break Stall::Database,
                // A row goes down its whole chain at once, and only the next has to wait.
                Next::Work(head)
                    if head == self.layout.threads[thread][0] && self.threads[thread].free_at > self.clock =>
                {
                    self.rouse(thread);
                    return Ok(());
                }
                Next::Work(station) => self.step(station)?,
            }
        };
        self.world.meters[thread].stall(stall, self.threads[thread].free_at.max(self.clock));
        Ok(())
    }

    /// A chain is a stack of calls, so its last station with anything to do comes first.
    fn next(&self, thread: ThreadId) -> Next {
        for &id in self.layout.threads[thread].iter().rev() {
            let station = &self.stations[id];
            let queued = station.inlets.iter().any(|inlet| !inlet.queue.is_empty());
            match &station.role {
                Role::Requests(requests) if requests.has_result() => return Next::Work(id),
                Role::Requests(requests) if requests.blocks(station.inlets[0].queue.front()) => return Next::Wait,
                Role::Reader(reader) if reader.has_work() => return Next::Work(id),
                _ if queued => return Next::Work(id),
                _ => {}
            }
        }
        Next::Nothing
    }

    fn step(&mut self, id: StationId) -> Result<(), Failure> {
        let station = &mut self.stations[id];
        if matches!(&station.role, Role::Requests(requests) if requests.has_result()) {
            return self.release(id);
        }
        let turns = (1..=station.inlets.len()).map(|turn| (station.turn + turn) % station.inlets.len());
        let Some(input) = turns.clone().find(|input| !station.inlets[*input].queue.is_empty()) else {
            return self.read(id);
        };
        station.turn = input;
        let element = match self.take(id, input) {
            Some(Item::Element(element)) => element,
            Some(Item::Barrier(number)) => return self.pass_barrier(id, input, number),
            None => return Ok(()),
        };
        let rows = u64::from(matches!(element, Element::Row(_)));
        self.count(id, rows);
        match self.stations[id].role {
            Role::Requests(_) => self.request(id, element),
            Role::Batch(_) => self.add_to_batch(id, input, element),
            _ => self.operate(id, rows, |task, shared| task.receive(input, element, shared)),
        }
    }

    pub fn count(&mut self, station: StationId, rows: u64) {
        let thread = self.layout.places[station].thread;
        if self.layout.threads[thread][0] == station {
            self.world.meters[thread].rows += rows;
        }
    }

    fn pass_barrier(&mut self, id: StationId, input: usize, number: u32) -> Result<(), Failure> {
        let station = &mut self.stations[id];
        station.inlets[input].passed = number;
        if station.inlets.iter().all(|inlet| inlet.passed >= number) {
            station.barrier = number;
            self.flush_batch(id)?;
            self.post(id, Item::Barrier(number));
        }
        Ok(())
    }

    /// Lets a station's operator work, charges its thread, and sends on what it emits.
    ///
    /// Beyond the `units` for its input, a stateful operator pays one for each row that it emits or removes.
    pub fn operate(
        &mut self,
        id: StationId,
        mut units: u64,
        work: impl FnOnce(&mut Task, &mut Shared) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let (rows, bytes) = (self.shared.state_rows, self.shared.state_bytes);
        work(&mut self.tasks[id], &mut self.shared)?;
        let Place { node, thread, .. } = self.layout.places[id];
        self.stations[id].bytes_added += self.shared.state_bytes.saturating_sub(bytes);
        if self.tasks[id].is_keyed() {
            units += self.shared.emitted.iter().filter_map(Element::row).count() as u64;
            units += rows.saturating_sub(self.shared.state_rows);
        }
        let cost = self.layout.rates[node].map_or(0, |rate| time_for(units as f64, rate));
        let free_at = &mut self.threads[thread].free_at;
        *free_at = ((*free_at).max(self.clock) + cost).min(LONGEST);
        self.world.meters[thread].busy = self.world.meters[thread].busy.saturating_add(cost);
        self.dispatch(id);
        Ok(())
    }

    pub fn dispatch(&mut self, id: StationId) {
        let is_sink = self.layout.edges[self.layout.places[id].node].is_empty();
        let mut emitted = take(&mut self.shared.emitted);
        for element in emitted.drain(..) {
            match element {
                Element::Row(row) if is_sink => {
                    self.written += 1;
                    self.world.output.push((row, self.shared.now));
                }
                element => self.post(id, Item::Element(element)),
            }
        }
        self.shared.emitted = emitted;
    }

    /// Timers run even on a thread that is held up, as mail does in Flink. Hiding expired state takes no time.
    fn ring(&mut self, due: ProcTime, alarm: Alarm) -> Result<(), Failure> {
        let id = self.layout.stations[alarm.node].start + alarm.subtask;
        if !alarm.ttl {
            self.rouse(self.layout.places[id].thread);
            return self.operate(id, 0, |task, shared| task.ring(due, alarm, shared));
        }
        let before = self.shared.state_bytes;
        self.tasks[id].ring(due, alarm, &mut self.shared)?;
        let expired = before.saturating_sub(self.shared.state_bytes);
        let reclaimed = (self.clock + nanos(self.layout.spec.reclaim.0)) / nanos(SECOND) * nanos(SECOND);
        self.dead_bytes += expired;
        match self.stations[id].dead.back_mut() {
            Some((time, bytes)) if *time == reclaimed => *bytes += expired,
            _ => self.stations[id].dead.push_back((reclaimed, expired)),
        }
        Ok(())
    }

    pub fn reclaim(&mut self) {
        if self.dead_bytes == 0 {
            return;
        }
        for station in &mut self.stations {
            while let Some((_, bytes)) = station.dead.pop_front_if(|(time, _)| *time <= self.clock) {
                self.dead_bytes -= bytes;
            }
        }
    }

    /// The least watermark of a node's subtasks.
    pub fn watermark(&self, node: usize) -> EventTime {
        let progress = self.layout.stations[node].clone().map(|id| match &self.stations[id].role {
            Role::Reader(reader) => reader.progress(),
            _ => self.tasks[id].progress(),
        });
        super::status::slowest(progress).watermark
    }
}
