//! One node of the plan at run time: its subtasks, the shuffle that feeds them, and its watermark.

use std::ops::Range;

use jiff::tz::TimeZone;

use super::binary_row::{EntrySize, Shuffle};
use super::context::{Alarm, Context, Element, Local, Shared, Timer};
use super::operators::{self, Operator};
use super::timers::Timers;
use super::watermark::{Combined, Signal, Valve};
use super::{Counters, Progress, StateEntry, What};
use joinlab_core::{EventTime, Millis, ProcTime, Row, Side, Value};
use joinlab_planner::plan::{NodeId, Op, Plan};
use joinlab_planner::scalar::Failure;

/// With no service time every subtask sees the same watermarks, so they share one gate.
#[derive(Clone)]
pub struct Task {
    subtasks: Vec<Subtask>,
    /// For each input, the columns that key its state. `None` for an operator without keyed state.
    keys: Option<[Vec<usize>; 2]>,
    shuffle: Option<Shuffle>,
    gate: Gate,
    hold_back: Millis,
    forwards: bool,
}

#[derive(Clone)]
struct Subtask {
    operator: Box<dyn Operator>,
    local: Local,
}

#[derive(Clone)]
enum Gate {
    Single(Progress),
    Join(Combined),
    Union(Valve),
    /// A DataStream window reads its two inputs as one union, in which each row is tagged with its side.
    Tagged(Valve),
}

impl Task {
    pub fn new(plan: &Plan, id: NodeId, shared: &mut Shared) -> Self {
        let node = &plan.nodes[id];
        let shuffle = node.op.state_keys().and_then(|keys| Shuffle::new(plan, node, &keys[Side::Left]));
        Self::of(plan, id, 0..shuffle.as_ref().map_or(1, Shuffle::parallelism), shuffle, shared)
    }

    /// One subtask with a watermark of its own. It takes whatever rows it is given.
    pub fn single(plan: &Plan, id: NodeId, subtask: usize, shared: &mut Shared) -> Self {
        Self::of(plan, id, subtask..subtask + 1, None, shared)
    }

    fn of(plan: &Plan, id: NodeId, numbers: Range<usize>, shuffle: Option<Shuffle>, shared: &mut Shared) -> Self {
        let node = &plan.nodes[id];
        let operator = operators::build(plan, id, shared);
        let keys = node.op.state_keys();
        let sizes = Side::BOTH.map(|side| EntrySize::new(plan, node, side));
        let subtask = |subtask| Subtask {
            operator: operator.clone(),
            local: Local {
                node: id,
                subtask,
                watermark: EventTime::MIN,
                timers: Timers::new(),
                counters: Counters::default(),
                sizes: sizes.clone(),
                key_sizes: Side::BOTH.map(|side| EntrySize::of_key(plan, node, side)),
            },
        };
        let gate = match (&node.op, node.inputs.len()) {
            (Op::Union, inputs) => Gate::Union(Valve::new(inputs)),
            (Op::Join(join), inputs) if join.api.is_windowed() => Gate::Tagged(Valve::new(inputs)),
            (_, 2) => Gate::Join(Combined::new(2, plan.config.flink)),
            _ => Gate::Single(Progress { watermark: EventTime::MIN, idle: false }),
        };
        let subtasks = numbers.map(subtask).collect();
        Self { subtasks, keys, shuffle, gate, hold_back: operator.hold_back(), forwards: operator.forwards() }
    }

    /// Whether it would emit just these, in which case it has booked them and need not receive them.
    #[inline]
    pub fn lets_through(&mut self, elements: &[Element]) -> bool {
        let (true, Gate::Single(input), [Subtask { local, .. }]) =
            (self.forwards, &mut self.gate, &mut self.subtasks[..])
        else {
            return false;
        };
        let (mut rows, mut retractions, mut watermark) = (0, 0, input.watermark);
        for element in elements {
            match element {
                Element::Row(row) => (rows, retractions) = (rows + 1, retractions + u64::from(!row.kind.adds())),
                Element::Signal(Signal::Watermark(next)) if *next > watermark => watermark = *next,
                Element::Signal(_) => return false,
            }
        }
        (input.watermark, local.watermark) = (watermark, watermark);
        local.counters.rows_in[Side::Left] += rows;
        local.counters.rows_out += rows;
        local.counters.retractions += retractions;
        true
    }

    #[inline]
    pub fn receive(&mut self, input: usize, element: Element, shared: &mut Shared) -> Result<(), Failure> {
        match element {
            Element::Row(row) if input == 1 && !matches!(self.gate, Gate::Union(_)) => {
                self.row(Side::Right, row, shared)
            }
            Element::Row(row) => self.row(Side::Left, row, shared),
            Element::Signal(signal) => self.signal(input, signal, shared),
        }
    }

    #[inline]
    fn row(&mut self, side: Side, row: Row, shared: &mut Shared) -> Result<(), Failure> {
        let key = self.keys.as_ref().map_or(Value::Null, |keys| row.key(&keys[side]));
        let Subtask { operator, local } = &mut self.subtasks[self.shuffle.as_mut().map_or(0, |to| to.subtask(&key))];
        local.counters.rows_in[side] += 1;
        let mut context = Context { local, shared };
        if self.keys.is_some() {
            context.report(|| What::Arrived { side, key: key.clone(), row: row.clone() });
        }
        operator.row(side, key, row, &mut context)?;
        shared.check_fan_out()
    }

    /// Timers fire before the watermark that reached them moves on, so what they emit is not late downstream.
    #[inline]
    fn signal(&mut self, input: usize, signal: Signal, shared: &mut Shared) -> Result<(), Failure> {
        let before = self.gate.output();
        self.gate.note(input, signal);
        let Progress { watermark, idle } = self.gate.output();
        if before.idle && !idle {
            shared.emitted.push(Element::Signal(Signal::Idle(false)));
        }
        if watermark > before.watermark {
            for Subtask { operator, local } in &mut self.subtasks {
                local.watermark = watermark;
                while let Some((time, key)) = local.timers.pop_due(watermark.0) {
                    operator.timer(Timer::Event(EventTime(time)), key, &mut Context { local, shared })?;
                }
            }
            shared.emitted.push(Element::Signal(Signal::Watermark(watermark - self.hold_back)));
        }
        if idle && !before.idle {
            shared.emitted.push(Element::Signal(Signal::Idle(true)));
        }
        Ok(())
    }

    pub fn ring(&mut self, due: ProcTime, alarm: Alarm, shared: &mut Shared) -> Result<(), Failure> {
        let first = self.subtasks[0].local.subtask;
        let Subtask { operator, local } = &mut self.subtasks[alarm.subtask - first];
        let context = &mut Context { local, shared };
        if !alarm.ttl {
            return operator.timer(Timer::Clock(due), alarm.key, context);
        }
        operator.expire(alarm.key, context);
        Ok(())
    }

    pub fn is_keyed(&self) -> bool {
        self.keys.is_some()
    }

    /// That of its first subtask.
    pub fn context<'a>(&'a mut self, shared: &'a mut Shared) -> Context<'a> {
        Context { local: &mut self.subtasks[0].local, shared }
    }

    pub fn progress(&self) -> Progress {
        self.gate.output()
    }

    pub fn inputs(&self) -> Vec<Progress> {
        match &self.gate {
            Gate::Single(input) => vec![*input],
            Gate::Join(inputs) => inputs.members.clone(),
            Gate::Union(valve) | Gate::Tagged(valve) => valve.channels.clone(),
        }
    }

    pub fn subtask_counters(&self) -> impl Iterator<Item = Counters> + '_ {
        self.subtasks.iter().map(|subtask| subtask.local.counters)
    }

    pub fn state(&self, zone: &TimeZone) -> Vec<StateEntry> {
        let mut entries = Vec::new();
        for Subtask { operator, local } in &self.subtasks {
            let subtask = local.subtask as u32;
            operator.state(zone, &mut |side, key, row, copies, until| {
                entries.push(StateEntry { subtask, side, key: key.clone(), row: row.clone(), copies, until });
            });
        }
        entries
    }
}

impl Gate {
    #[inline]
    fn output(&self) -> Progress {
        match self {
            Self::Single(input) => *input,
            Self::Join(inputs) => inputs.output,
            Self::Union(valve) | Self::Tagged(valve) => valve.output,
        }
    }

    #[inline]
    fn note(&mut self, index: usize, signal: Signal) {
        match (self, signal) {
            (Self::Single(input), Signal::Watermark(watermark)) => input.watermark = watermark,
            (Self::Single(input), Signal::Idle(idle)) => input.idle = idle,
            (Self::Join(inputs), _) => {
                inputs.note(index, signal);
                inputs.update();
            }
            (Self::Union(valve) | Self::Tagged(valve), _) => valve.note(index, signal),
        }
    }
}
