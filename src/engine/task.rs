//! One node of the plan at run time: its subtasks, the shuffle that feeds them, and its watermark.

use std::ops::Range;
use std::rc::Rc;

use jiff::tz::TimeZone;

use crate::binary_row::{EntrySize, Shuffle};
use crate::context::{ClockTimer, Context, KeyedInput, Local, Shared, Timer};
use crate::counters::Counters;
use crate::element::{Element, InputId, Signal};
use crate::failure::Failure;
use crate::operators::{self, Operator};
use crate::state::{MapEntries, StateEntry};
use crate::timers::Timers;
use crate::watermark::{Combined, Progress, Valve};
use joinlab_core::{EventTime, Millis, ProcTime, Row, Value};
use joinlab_planner::plan::{NodeId, PhysicalOp, Plan};

/// With no service time every subtask sees the same watermarks, so they share one gate.
#[derive(Clone)]
pub struct Task {
    subtasks: Vec<Subtask>,
    /// Empty for an operator without keyed state.
    inputs: Rc<[KeyedInput]>,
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

/// Makes the operator's watermark out of those of its inputs.
#[derive(Clone)]
enum Gate {
    Single(Progress),
    Join(Combined),
    Union(Valve),
    /// A DataStream window reads its two inputs as one union, in which each row is tagged with its side.
    TaggedUnion(Valve),
}

impl Task {
    /// All of the node's subtasks.
    pub fn new(plan: &Plan, id: NodeId, shared: &mut Shared) -> Self {
        let node = &plan.nodes[id];
        let shuffle = node.state().and_then(|state| Shuffle::new(plan, node, &state.keys[0]));
        let subtasks = 0..shuffle.as_ref().map_or(1, Shuffle::parallelism);
        Self { shuffle, ..Self::of_node(plan, id, subtasks, shared) }
    }

    /// One subtask with a watermark of its own. It takes whatever rows it is given.
    pub fn single(plan: &Plan, id: NodeId, subtask: usize, shared: &mut Shared) -> Self {
        Self::of_node(plan, id, subtask..subtask + 1, shared)
    }

    fn of_node(plan: &Plan, id: NodeId, subtasks: Range<usize>, shared: &mut Shared) -> Self {
        let node = &plan.nodes[id];
        let keys = node.state().into_iter().flat_map(|state| state.keys.clone());
        let inputs = keys.enumerate().map(|(position, key)| KeyedInput {
            entry_size: EntrySize::new(plan, node, InputId::new(position), &key),
            key_size: EntrySize::of_key(plan, node, InputId::new(position), &key),
            map_entry_size: EntrySize::of_map_entry(plan, node),
            key,
        });
        let gate = match (&node.op, node.inputs.len()) {
            (PhysicalOp::Union(_), inputs) => Gate::Union(Valve::new(inputs)),
            (PhysicalOp::Join(join), inputs) if join.api.is_windowed() => Gate::TaggedUnion(Valve::new(inputs)),
            (_, 0 | 1) => Gate::Single(Progress::START),
            (_, inputs) => Gate::Join(Combined::new(inputs, plan.config.flink)),
        };
        Self::of_operator(operators::build(plan, id, shared), id, subtasks, inputs.collect(), gate)
    }

    fn of_operator(
        operator: Box<dyn Operator>,
        node: NodeId,
        subtasks: Range<usize>,
        inputs: Rc<[KeyedInput]>,
        gate: Gate,
    ) -> Self {
        let subtask = |subtask| Subtask {
            operator: operator.clone(),
            local: Local {
                node,
                subtask,
                watermark: EventTime::MIN,
                timers: Timers::new(),
                counters: Counters::default(),
                inputs: inputs.clone(),
            },
        };
        let subtasks = subtasks.map(subtask).collect();
        Self { subtasks, inputs, shuffle: None, gate, hold_back: operator.hold_back(), forwards: operator.forwards() }
    }

    /// If the task would emit exactly these elements, it counts them and returns true, and need not receive them.
    #[inline]
    pub fn try_forward(&mut self, elements: &[Element]) -> bool {
        let (true, Gate::Single(input), [Subtask { local, .. }]) =
            (self.forwards, &mut self.gate, &mut self.subtasks[..])
        else {
            return false;
        };
        let (mut rows, mut retractions) = (0, 0);
        let mut watermark = input.watermark;
        for element in elements {
            match element {
                Element::Row(row) => {
                    rows += 1;
                    retractions += u64::from(!row.kind.adds());
                }
                Element::Signal(Signal::Watermark(next)) if *next > watermark => watermark = *next,
                Element::Signal(_) => return false,
            }
        }
        input.watermark = watermark;
        local.watermark = watermark;
        local.counters.rows_in[InputId::FIRST] += rows;
        local.counters.rows_out += rows;
        local.counters.retractions += retractions;
        true
    }

    #[inline]
    pub fn receive(&mut self, input: InputId, element: Element, shared: &mut Shared) -> Result<(), Failure> {
        match element {
            Element::Row(row) => {
                // To its operator, a union is one stream.
                let input = if matches!(self.gate, Gate::Union(_)) { InputId::FIRST } else { input };
                self.row(input, row, shared)
            }
            Element::Signal(signal) => self.signal(input, signal, shared),
        }
    }

    #[inline]
    fn row(&mut self, input: InputId, mut row: Row, shared: &mut Shared) -> Result<(), Failure> {
        let keyed = self.inputs.get(input.index());
        let key = keyed.map_or(Value::Null, |keyed| row.key(&keyed.key));
        let subtask = self.shuffle.as_mut().map_or(0, |shuffle| shuffle.subtask(&key));
        let Subtask { operator, local } = &mut self.subtasks[subtask];
        local.counters.rows_in[input] += 1;
        let mut context = Context { local, shared };
        if keyed.is_some() {
            context.arrived(input, &mut row);
        }
        operator.row(input, key, row, &mut context)?;
        shared.check_fan_out()
    }

    /// Timers fire before the watermark that reached them moves on, so what they emit is not late downstream.
    #[inline]
    fn signal(&mut self, input: InputId, signal: Signal, shared: &mut Shared) -> Result<(), Failure> {
        let before = self.gate.output();
        self.gate.note(input.index(), signal);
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

    pub fn fire(&mut self, due: ProcTime, timer: ClockTimer, shared: &mut Shared) -> Result<(), Failure> {
        let first = self.subtasks[0].local.subtask;
        let Subtask { operator, local } = &mut self.subtasks[timer.subtask - first];
        let context = &mut Context { local, shared };
        if timer.is_ttl {
            operator.expire(timer.key, context);
            return Ok(());
        }
        operator.timer(Timer::Clock(due), timer.key, context)
    }

    pub fn is_keyed(&self) -> bool {
        !self.inputs.is_empty()
    }

    /// The context of its first subtask.
    pub fn context<'a>(&'a mut self, shared: &'a mut Shared) -> Context<'a> {
        Context { local: &mut self.subtasks[0].local, shared }
    }

    pub fn progress(&self) -> Progress {
        self.gate.output()
    }

    pub fn inputs(&self) -> &[Progress] {
        match &self.gate {
            Gate::Single(input) => std::slice::from_ref(input),
            Gate::Join(inputs) => &inputs.members,
            Gate::Union(valve) | Gate::TaggedUnion(valve) => &valve.channels,
        }
    }

    pub fn subtask_counters(&self) -> impl Iterator<Item = &Counters> {
        self.subtasks.iter().map(|subtask| &subtask.local.counters)
    }

    pub fn state(&self, zone: &TimeZone) -> Vec<StateEntry> {
        let mut entries = Vec::new();
        for Subtask { operator, local } in &self.subtasks {
            let subtask = local.subtask as u32;
            operator.state(zone, &mut |input, key, row, copies, until| {
                entries.push(StateEntry { subtask, input, key: key.clone(), row: row.clone(), copies, until });
            });
        }
        entries
    }

    pub fn map_entries(&self) -> Vec<MapEntries> {
        let mut groups = Vec::new();
        for Subtask { operator, local } in &self.subtasks {
            operator.map_entries(&mut |key, count| {
                if count > 0 {
                    groups.push(MapEntries { subtask: local.subtask as u32, key: key.clone(), count });
                }
            });
        }
        groups
    }
}

impl Gate {
    #[inline]
    fn output(&self) -> Progress {
        match self {
            Self::Single(input) => *input,
            Self::Join(inputs) => inputs.output,
            Self::Union(valve) | Self::TaggedUnion(valve) => valve.output,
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
            (Self::Union(valve) | Self::TaggedUnion(valve), _) => valve.note(index, signal),
        }
    }
}

#[cfg(test)]
mod tests {
    use joinlab_core::{EntryId, RowId, RowKind};
    use joinlab_planner::plan::{Options, compile};

    use super::*;
    use crate::report::{Partner, ReportKind, Until};

    /// Stores every row, and matches it with the rows of its key from the other inputs.
    #[derive(Clone, Default)]
    struct MultiJoin(Vec<(InputId, Value, Row)>);

    impl Operator for MultiJoin {
        fn row(&mut self, input: InputId, key: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
            for (other_input, other_key, partner) in &self.0 {
                if *other_input != input && *other_key == key {
                    context.report(row.entry, ReportKind::Matched(Partner::Entry(partner.entry)));
                }
            }
            context.stored(input, &row, Until::Forever);
            self.0.push((input, key, row));
            Ok(())
        }
    }

    #[test]
    fn each_of_three_inputs_has_its_own_key_counters_and_watermark() {
        let sql = "CREATE TABLE t (k INT) WITH ('connector' = 'datagen'); SELECT k FROM t";
        let plan = compile(sql, &Options::default()).unwrap();
        let mut shared = Shared::new(&plan);
        shared.reporter.is_on = true;
        let keyed_by = |column| KeyedInput {
            key: vec![column],
            entry_size: Default::default(),
            key_size: Default::default(),
            map_entry_size: Default::default(),
        };
        let gate = Gate::Join(Combined::new(3, plan.config.flink));
        let mut task = Task::of_operator(Box::new(MultiJoin::default()), 0, 0..1, (0..3).map(keyed_by).collect(), gate);

        for (input, values) in [(0, [7, 0, 0]), (1, [1, 7, 1]), (2, [7, 7, 2]), (2, [3, 3, 7])] {
            let row = Row::new(RowKind::Insert, RowId { table: 0, entity: 0, ordinal: 0 }, values.map(Value::Int));
            task.receive(InputId::new(input), Element::Row(row), &mut shared).unwrap();
        }
        let counters = task.subtask_counters().next().unwrap();
        assert_eq!([0, 1, 2].map(|input| counters.rows_in[InputId::new(input)]), [1, 1, 2]);
        assert_eq!(counters.state_rows, counters.rows_in);
        let pairs = shared.reporter.reports.records.iter().filter_map(|report| match report.kind {
            ReportKind::Matched(Partner::Entry(partner)) => Some([report.entry, partner]),
            _ => None,
        });
        assert_eq!(pairs.collect::<Vec<_>>(), [[1, 0], [3, 0], [3, 1]].map(|pair| pair.map(EntryId)));

        for (input, time) in [(0, 30), (1, 20), (2, 10)] {
            assert_eq!(task.progress().watermark, EventTime::MIN);
            task.receive(InputId::new(input), Element::Signal(Signal::Watermark(EventTime(time))), &mut shared)
                .unwrap();
        }
        assert_eq!(task.progress().watermark, EventTime(10));
    }
}
