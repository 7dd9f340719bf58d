//! Drives a scenario through the engine, in slices, forwards and backwards.
//!
//! A run is a fixed sequence of steps: the events, ticks of the clock until a cluster has caught up, and then a flush with the
//! maximum watermarks. Every place that a [`Player`] can seek to lies between two steps, and so seeking cannot reach a
//! state that playing through does not.

pub mod case;
mod cluster_totals;
mod digest;
mod latency;
mod limits;
mod padding;
mod player;
mod totals;

use std::rc::Rc;

pub use cluster_totals::ClusterTotals;
pub use digest::Digest;
pub use latency::Percentiles;
pub use limits::Limits;
pub use player::{Partitions, Player, Sample};
pub use totals::Totals;

use crate::Scenario;
use crate::workload::{Generator, WatermarkRow};
use joinlab_core::{Event, Message, Millis, Moment, ProcTime, Row};
use joinlab_engine::{Engine, Failure, FailureKind, Reports};
use joinlab_planner::plan::{NodeId, Plan};
use limits::DatabaseSize;
use totals::Tally;

/// How many times the clock ticks while entities begin.
const TICKS: Millis = 400;
/// In the tail, each tick is this fraction of the tail so far, so that a long tail needs few of them.
const TAIL_TICKS: Millis = 50;
/// In a slice, this many pairs tested or draws wasted count as one more step, so that every slice is short.
const EFFORT_PER_STEP: u64 = 64;

/// A run in progress. A clone is a snapshot.
#[derive(Clone)]
pub struct Run {
    engine: Engine,
    generator: Generator,
    tally: Tally,
    database: DatabaseSize,
    moment: Moment,
    last_step: StepKind,
    start: ProcTime,
    next_tick: ProcTime,
    duration: Millis,
    estimated_events: u64,
    ending: Option<Ending>,

    pub limits: Limits,
}

/// What one step did. `reports` is empty unless reporting is on.
pub struct Step<'a> {
    /// [`Moment::END`] for the flush.
    pub moment: Moment,
    pub event: Option<&'a Event>,
    pub output: &'a [Row],
    /// The sink of each row of `output`.
    pub sinks: &'a [NodeId],
    pub reports: &'a Reports,
    pub engine: &'a Engine,
    /// Whether the run ends with it.
    pub is_last: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum StepKind {
    Event,
    Tick,
    Flush,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    /// Every row has arrived, and the maximum watermarks have been sent.
    Drained,
    /// It met one of its [`Limits`].
    Stopped(Message),
    /// The Flink job would fail here.
    Failed(Message),
}

impl From<Failure> for Ending {
    fn from(failure: Failure) -> Self {
        match failure.kind() {
            FailureKind::Limit => Self::Stopped(failure.into_message()),
            FailureKind::Fatal | FailureKind::Recoverable => Self::Failed(failure.into_message()),
        }
    }
}

/// A place to run or seek to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// Just after this many events.
    Event(u64),
    /// After every step up to this time. It never includes the flush.
    Time(ProcTime),
    Moment(Moment),
}

impl Target {
    /// Whether a step that leads to `moment` is on the way here.
    fn includes(self, kind: StepKind, moment: Moment) -> bool {
        match self {
            Self::Event(count) => moment.events < count || (moment.events == count && kind == StepKind::Event),
            Self::Time(time) => moment.at <= time && kind != StepKind::Flush,
            Self::Moment(target) => moment <= target,
        }
    }
}

impl Run {
    /// `plan` is what [`Scenario::compile`] gave. The error says what is wrong with the workload.
    pub fn new(plan: Rc<Plan>, scenario: &Scenario) -> Result<Self, Message> {
        let workload = &scenario.workload;
        let generator = Generator::new(workload, &plan, scenario.seed)?;
        let (partitions, start) = (generator.partitions(), workload.start());
        scenario.check_cluster(&plan)?;
        let engine = match &scenario.cluster {
            Some(cluster) => Engine::on_cluster(plan.clone(), &partitions, cluster, start, scenario.seed)?,
            None => Engine::new(plan.clone(), &partitions),
        };
        let mut run = Self {
            tally: Tally::new(&plan),
            database: DatabaseSize::default(),
            moment: Moment { events: 0, at: workload.start() },
            last_step: StepKind::Event,
            start: workload.start(),
            next_tick: workload.start(),
            duration: workload.length(),
            estimated_events: workload.estimated_events(&plan),
            ending: None,

            limits: Limits::default(),
            engine,
            generator,
        };
        run.schedule_tick();
        Ok(run)
    }

    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    pub fn plan(&self) -> &Rc<Plan> {
        self.engine.plan()
    }

    pub fn moment(&self) -> Moment {
        if self.last_step == StepKind::Flush { Moment::END } else { self.moment }
    }

    /// The moment of the last step before the flush.
    pub fn position(&self) -> Moment {
        self.moment
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    /// Why it ended early, if it did.
    pub fn problem(&self) -> Option<&Message> {
        if let Some(Ending::Stopped(cause) | Ending::Failed(cause)) = &self.ending { Some(cause) } else { None }
    }

    /// The events that the run has yet to take, or would have taken if it had not ended early.
    pub fn upcoming_events(&self) -> impl Iterator<Item = Event> + use<> {
        self.generator.clone()
    }

    pub fn estimated_events(&self) -> u64 {
        self.estimated_events
    }

    /// From 0 to 1, which it reaches only when it is over.
    pub fn progress(&self) -> f64 {
        let expected = self.estimated_events.min(self.limits.events).max(1);
        if self.ending.is_some() { 1.0 } else { (self.moment.events as f64 / expected as f64).min(0.99) }
    }

    pub fn totals(&self) -> Totals {
        self.tally.totals(&self.engine, self.moment.events, self.start)
    }

    pub fn set_reporting(&mut self, on: bool) {
        self.engine.set_reporting(on);
    }

    /// Takes up to `max_steps` steps. True if the run is over.
    pub fn advance(&mut self, max_steps: u64, observer: &mut impl FnMut(Step)) -> bool {
        self.advance_to(Target::Moment(Moment::END), max_steps, observer)
    }

    /// Takes up to `max_steps` steps towards the target. True if it is there, or past it, or the run is over.
    pub fn advance_to(&mut self, target: Target, max_steps: u64, observer: &mut impl FnMut(Step)) -> bool {
        let effort_before = self.effort();
        let mut steps = 0;
        loop {
            let (kind, moment) = self.next_step();
            if self.ending.is_some() || !target.includes(kind, moment) {
                return true;
            }
            if steps + (self.effort() - effort_before) / EFFORT_PER_STEP >= max_steps {
                return false;
            }
            steps += 1;
            self.step(kind, moment, observer);
        }
    }

    #[inline]
    fn step(&mut self, kind: StepKind, moment: Moment, observer: &mut impl FnMut(Step)) {
        let event = if kind == StepKind::Event { self.generator.next() } else { None };
        if let Some(event) = &event {
            self.database.note(event, self.engine.plan());
        }
        let result = self.apply(kind, moment, event.clone());
        let output = self.engine.output();
        self.tally.note_output(output, event.as_ref(), self.moment.at, &self.generator, kind == StepKind::Flush);
        self.ending = match result {
            Err(failure) => Some(failure.into()),
            Ok(()) if kind == StepKind::Flush => {
                Some(self.generator.problem().map_or(Ending::Drained, Ending::Stopped))
            }
            Ok(()) => self.exceeded_limit().map(Ending::Stopped),
        };
        observer(Step {
            moment,
            event: event.as_ref(),
            output: &output.rows,
            sinks: &output.sinks,
            reports: self.engine.reports(),
            engine: &self.engine,
            is_last: self.ending.is_some(),
        });
        self.engine.drain_output();
        self.engine.clear_reports();
    }

    fn effort(&self) -> u64 {
        self.engine.pairs_tested() + self.generator.wasted()
    }

    fn next_step(&self) -> (StepKind, Moment) {
        match self.generator.peek() {
            None if self.engine.is_settled() => (StepKind::Flush, Moment::END),
            Some(at) if at <= self.next_tick => (StepKind::Event, Moment { events: self.moment.events + 1, at }),
            _ => (StepKind::Tick, Moment { at: self.next_tick, ..self.moment }),
        }
    }

    fn apply(&mut self, kind: StepKind, moment: Moment, event: Option<Event>) -> Result<(), Failure> {
        self.last_step = kind;
        if kind == StepKind::Flush {
            return self.engine.finish();
        }
        self.moment = moment;
        for WatermarkRow { event, leads } in self.generator.watermark_rows(moment.at) {
            self.engine.advance_watermarks(&event, &leads)?;
        }
        let result = match event {
            Some(event) => self.engine.push(event),
            None => self.engine.advance_to(moment.at),
        };
        if kind == StepKind::Tick {
            self.schedule_tick();
            self.tally.cluster.update(&self.engine, self.start);
        }
        self.tally.note_state(&self.engine);
        result
    }

    fn schedule_tick(&mut self) {
        let tail = self.next_tick - self.start - self.duration;
        self.next_tick = self.next_tick + (self.duration / TICKS).max(tail / TAIL_TICKS).max(1);
    }
}
