//! One subtask of a lookup join: its requests in flight, and the order in which their results may leave.

use std::collections::{BTreeMap, VecDeque};

use super::clock::{Nanos, Wake, nanos};
use super::job::{Job, Role};
use super::layout::{Layout, StationId};
use super::thread::Item;
use crate::LookupSource;
use crate::context::{Element, Shared};
use crate::database::Found;
use crate::operators::{Answer, LookupJoin, Question};
use crate::watermark::Signal;
use joinlab_core::{Arg, Row, SECOND, Side, Value, msg};
use joinlab_planner::plan::NodeId;
use joinlab_planner::plan::runtime::Async;
use joinlab_planner::scalar::Failure;

/// Rows and signals are numbered as they come.
#[derive(Clone)]
pub struct Requests {
    pub join: LookupJoin,
    /// `None` if a request blocks the thread.
    pub asynchronous: Option<Async>,
    count: u64,
    open: BTreeMap<u64, Request>,
    answered: BTreeMap<u64, (Row, Option<Answer>)>,
    signals: VecDeque<(u64, Signal)>,
}

#[derive(Clone)]
struct Request {
    row: Row,
    key: Value,
    began: Nanos,
    stage: Stage,
    /// In a row.
    errors: u32,
    misses: u32,
}

/// What happens to a request at its next wake.
#[derive(Clone, Copy)]
enum Stage {
    AskCache,
    HearSecondLevel,
    Query,
    Hear { failed: bool },
    TimeOut,
}

enum Step {
    Done(Answer),
    At(Nanos, Stage),
}

impl Requests {
    /// `None` if the node is no lookup join.
    pub fn new(layout: &Layout, node: NodeId, shared: &mut Shared) -> Option<Self> {
        let mode = layout.runtime.lookups.get(&node)?;
        let supposed =
            layout.spec.databases.get(&layout.plan.tables[mode.table].name).is_some_and(|it| it.asynchronous);
        Some(Self {
            join: LookupJoin::at(&layout.plan, node, shared)?,
            asynchronous: mode.asynchronous(supposed),
            count: 0,
            open: BTreeMap::new(),
            answered: BTreeMap::new(),
            signals: VecDeque::new(),
        })
    }

    pub fn in_flight(&self) -> usize {
        self.open.len()
    }

    /// The first open request, the first answered one and the first signal.
    fn firsts(&self) -> [u64; 3] {
        let firsts = [self.open.keys().next(), self.answered.keys().next(), self.signals.front().map(|it| &it.0)];
        firsts.map(|number| number.copied().unwrap_or(u64::MAX))
    }

    /// Even unordered, no row passes a watermark and no watermark passes a row.
    fn has_row(&self) -> bool {
        let [open, answered, signal] = self.firsts();
        answered < signal && (answered < open || self.asynchronous.is_some_and(|it| !it.ordered))
    }

    pub fn has_result(&self) -> bool {
        let [open, answered, signal] = self.firsts();
        self.has_row() || signal < open.min(answered)
    }

    /// Whether its thread has to wait, with this next in line.
    pub fn blocks(&self, next: Option<&Item>) -> bool {
        match self.asynchronous {
            None => !self.open.is_empty(),
            Some(it) => next.is_some_and(Item::is_row) && self.open.len() + self.answered.len() >= it.capacity as usize,
        }
    }
}

impl Job {
    pub fn request(&mut self, id: StationId, element: Element) -> Result<(), Failure> {
        let Role::Requests(requests) = &mut self.stations[id].role else { return Ok(()) };
        requests.count += 1;
        let number = requests.count;
        let row = match element {
            Element::Row(row) => row,
            Element::Signal(signal) => {
                requests.signals.push_back((number, signal));
                return Ok(());
            }
        };
        let context = self.tasks[id].context(&mut self.shared);
        context.local.counters.rows_in[Side::Left] += 1;
        match requests.join.question(&row, &context)? {
            Question::Settled(answer) => _ = requests.answered.insert(number, (row, answer)),
            Question::Key(key) => {
                let request = Request { row, key, began: self.clock, stage: Stage::AskCache, errors: 0, misses: 0 };
                requests.open.insert(number, request);
                self.pursue(id, number)?;
            }
        }
        Ok(())
    }

    /// Lets out the next result.
    pub fn release(&mut self, id: StationId) -> Result<(), Failure> {
        let Role::Requests(requests) = &mut self.stations[id].role else { return Ok(()) };
        if requests.has_row() {
            let Some((_, (row, answer))) = requests.answered.pop_first() else { return Ok(()) };
            requests.join.answer(&row, answer, &mut self.tasks[id].context(&mut self.shared))?;
        } else if let Some((_, signal)) = requests.signals.pop_front() {
            self.tasks[id].receive(0, Element::Signal(signal), &mut self.shared)?;
        }
        self.dispatch(id);
        Ok(())
    }

    /// Takes a request to its next stage.
    pub fn pursue(&mut self, id: StationId, number: u64) -> Result<(), Failure> {
        let Role::Requests(requests) = &mut self.stations[id].role else { return Ok(()) };
        let Some(mut request) = requests.open.remove(&number) else { return Ok(()) };
        let deadline = requests.asynchronous.map_or(Nanos::MAX, |it| request.began + nanos(it.timeout));
        let step = self.step_request(id, &mut request)?;
        let Role::Requests(requests) = &mut self.stations[id].role else { return Ok(()) };
        match step {
            Some(Step::At(time, stage)) => {
                request.stage = if time > deadline { Stage::TimeOut } else { stage };
                requests.open.insert(number, request);
                self.wakes.push(time.min(deadline), Wake::Request(id, number));
            }
            Some(Step::Done(answer)) => {
                requests.answered.insert(number, (request.row, Some(answer)));
                self.rouse(self.layout.places[id].thread);
            }
            None => {}
        }
        Ok(())
    }

    fn step_request(&mut self, id: StationId, request: &mut Request) -> Result<Option<Step>, Failure> {
        let (layout, place) = (&self.layout, self.layout.places[id]);
        let Some((desk, mut shelf, server)) = self.world.lookups.of(place.node, place.task_manager) else {
            return Ok(None);
        };
        let (mode, table) = (&layout.runtime.lookups[&place.node], &layout.plan.tables[desk.table].name);
        let (clock, now, database, key) = (self.clock, self.shared.now, &self.shared.database, &request.key);
        let answer = match request.stage {
            Stage::AskCache if desk.full.is_some() => {
                let answer = desk.ask_full_cache(key, layout, clock, database);
                let loading = desk.full.as_ref().and_then(|full| full.ready).map(|at| Step::At(at, Stage::AskCache));
                return Ok(answer.map(Step::Done).or(loading));
            }
            Stage::AskCache => {
                if let Some(kept) = shelf.as_mut().and_then(|shelf| shelf.get(key, now)) {
                    desk.counters.cache_hits += 1;
                    return Ok(Some(Step::Done(desk.recall(key, kept, database))));
                }
                desk.counters.cache_misses += u64::from(shelf.is_some());
                let sent = clock.max(self.threads[place.thread].free_at);
                return Ok(Some(match desk.second_level {
                    Some(_) => Step::At(sent + nanos(server.spec.second_level_latency.0), Stage::HearSecondLevel),
                    None => Step::At(sent, Stage::Query),
                }));
            }
            Stage::HearSecondLevel => {
                let kept = desk.second_level.as_mut().and_then(|store| store.get(key, now));
                let Some(kept) = kept else { return Ok(Some(Step::At(clock, Stage::Query))) };
                desk.second_level_hits += 1;
                desk.recall(key, kept, database)
            }
            Stage::Query => {
                desk.counters.queries += 1;
                let (ends, failed) = server.query(clock);
                return Ok(Some(Step::At(ends, Stage::Hear { failed })));
            }
            Stage::Hear { failed: true } if request.errors >= mode.max_retries => {
                return Err(Box::new(msg!("cluster-fault-database", table = table, tries = request.errors + 1)));
            }
            // The connector sleeps a second longer before each further try.
            Stage::Hear { failed: true } => {
                request.errors += 1;
                return Ok(Some(Step::At(clock + nanos(SECOND * i64::from(request.errors - 1)), Stage::Query)));
            }
            Stage::Hear { failed: false } => {
                let found = Found::from(database.query(desk.index, key));
                if let Some(retry) = mode.retry.filter(|retry| found.is_empty() && request.misses < retry.attempts) {
                    (request.errors, request.misses) = (0, request.misses + 1);
                    desk.retries += 1;
                    return Ok(Some(Step::At(clock + nanos(retry.delay), Stage::Query)));
                }
                desk.second_level.iter_mut().for_each(|store| store.put(key, &found, now));
                Answer { source: LookupSource::Database, found, current: None }
            }
            Stage::TimeOut => {
                let timeout = Arg::duration(super::clock::millis(clock - request.began));
                return Err(Box::new(msg!("cluster-fault-timeout", table = table, timeout = timeout)));
            }
        };
        shelf.into_iter().for_each(|shelf| shelf.put(key, &answer.found, now));
        Ok(Some(Step::Done(answer)))
    }

    /// A synchronous subtask holds a connection of its own. Requests that a checkpoint holds are sent again.
    pub fn open_lookups(&mut self) -> Result<(), Failure> {
        self.wakes.forget_requests();
        let mut held: BTreeMap<usize, u32> = BTreeMap::new();
        for (id, station) in self.stations.iter_mut().enumerate() {
            let Role::Requests(requests) = &mut station.role else { continue };
            let mode = &self.layout.runtime.lookups[&self.layout.places[id].node];
            *held.entry(mode.table).or_default() += u32::from(requests.asynchronous.is_none() && mode.reload.is_none());
            for (number, request) in &mut requests.open {
                (request.began, request.stage, request.errors, request.misses) = (self.clock, Stage::AskCache, 0, 0);
                self.wakes.push(self.clock, Wake::Request(id, *number));
            }
        }
        for (table, needed) in held {
            let (limit, table) =
                (self.world.lookups.servers[&table].spec.connections, &self.layout.plan.tables[table].name);
            if (1..needed).contains(&limit) {
                return Err(Box::new(msg!("cluster-no-connection", table = table, needed = needed, limit = limit)));
            }
        }
        Ok(())
    }
}
