//! Moves rows and watermarks between tasks and owns the processing clock. Operators never call each other.
//!
//! With no service time, whatever a source sends is done at that same instant, so the channels are drained inline in
//! plan order. Only what waits for the clock goes on the agenda.

use super::context::{Element, Shared};
use super::task::Task;
use super::watermark::Signal;
use joinlab_core::{ProcTime, Row};
use joinlab_planner::plan::{NodeId, Plan};
use joinlab_planner::scalar::Failure;

#[derive(Clone)]
pub struct Scheduler {
    pub tasks: Vec<Task>,
    pub shared: Shared,
    /// What the sink has received.
    pub output: Vec<Row>,
    /// For each node, its readers and which of their inputs it is.
    readers: Vec<Vec<(NodeId, usize)>>,
    /// For each node, what waits on its inputs.
    channels: Vec<Vec<(usize, Element)>>,
    /// What a task has emitted, while its only reader takes it.
    passing: Vec<Element>,
}

impl Scheduler {
    pub fn new(plan: &Plan) -> Self {
        let mut shared = Shared::new(plan);
        let mut readers = vec![Vec::new(); plan.nodes.len()];
        for (id, node) in plan.nodes.iter().enumerate() {
            node.inputs.iter().enumerate().for_each(|(input, from)| readers[*from].push((id, input)));
        }
        let tasks = (0..plan.nodes.len()).map(|node| Task::new(plan, node, &mut shared)).collect();
        Self {
            tasks,
            shared,
            output: Vec::new(),
            readers,
            channels: vec![Vec::new(); plan.nodes.len()],
            passing: Vec::new(),
        }
    }

    pub fn send_row(&mut self, source: NodeId, row: Row) -> Result<(), Failure> {
        self.tasks[source].context(&mut self.shared).pass(row);
        self.drain(source)
    }

    pub fn send_signal(&mut self, source: NodeId, signal: Signal) -> Result<(), Failure> {
        self.shared.emitted.push(Element::Signal(signal));
        self.drain(source)
    }

    /// Fires what is due by `now`, each at its own time. The clock never goes back.
    #[inline]
    pub fn advance_to(&mut self, now: ProcTime) -> Result<(), Failure> {
        while let Some((due, alarm)) = self.shared.agenda.pop_due(now.0) {
            let due = ProcTime(due);
            self.shared.now = self.shared.now.max(due);
            let node = alarm.node;
            self.tasks[node].ring(due, alarm, &mut self.shared)?;
            self.drain(node)?;
        }
        self.shared.now = self.shared.now.max(now);
        Ok(())
    }

    /// Runs the clock until no operator waits for it. State that merely has a TTL is not waited for.
    pub fn run_out_timers(&mut self) -> Result<(), Failure> {
        loop {
            let timers = self.shared.agenda.iter().filter(|(_, alarm)| !alarm.ttl);
            let Some(last) = timers.map(|(due, _)| due).max() else { return Ok(()) };
            self.advance_to(ProcTime(last))?;
        }
    }

    /// Delivers what `from` has just emitted, and all that follows from it.
    fn drain(&mut self, mut from: NodeId) -> Result<(), Failure> {
        // Until the plan forks nothing else can be waiting, so the channels are not needed.
        while let [(reader, input)] = self.readers[from][..] {
            if self.shared.emitted.is_empty() {
                return Ok(());
            }
            if !self.tasks[reader].lets_through(&self.shared.emitted) {
                std::mem::swap(&mut self.passing, &mut self.shared.emitted);
                for element in self.passing.drain(..) {
                    self.tasks[reader].receive(input, element, &mut self.shared)?;
                }
            }
            from = reader;
        }
        self.deliver(from);
        for node in from + 1..self.tasks.len() {
            if self.channels[node].is_empty() {
                continue;
            }
            for (input, element) in self.channels[node].drain(..) {
                self.tasks[node].receive(input, element, &mut self.shared)?;
            }
            self.deliver(node);
        }
        Ok(())
    }

    #[inline]
    fn deliver(&mut self, from: NodeId) {
        for element in self.shared.emitted.drain(..) {
            match (self.readers[from].split_last(), element) {
                (Some((&(last, input), others)), element) => {
                    others.iter().for_each(|&(reader, input)| self.channels[reader].push((input, element.clone())));
                    self.channels[last].push((input, element));
                }
                (None, Element::Row(row)) => self.output.push(row),
                (None, Element::Signal(_)) => {}
            }
        }
    }
}
