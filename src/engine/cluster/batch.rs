//! Mini-batch: an operator gathers its input for a while, and emits only the net change.

use std::mem::take;

use super::clock::{Wake, next_beat};
use super::job::{Job, Role};
use super::layout::{Layout, StationId};
use crate::context::Element;
use joinlab_core::{Map, OrderedMap, Row, RowKind, Set, Value};
use joinlab_planner::plan::runtime::MiniBatch;
use joinlab_planner::plan::{Aggregate, Node, Op, Rank, RankStrategy, Strategy};
use joinlab_planner::scalar::Failure;

#[derive(Clone)]
pub struct Batch {
    limits: MiniBatch,
    fold: Fold,
    held: Vec<(usize, Element)>,
    pub rows: u64,
    due_soon: bool,
}

#[derive(Clone)]
enum Fold {
    /// The operator has one row for each key, and reads and writes it once for a batch.
    ByKey { input: Vec<usize>, output: Vec<usize>, update_before: bool },
    /// A row and its retraction cancel out.
    ByValue,
    /// Without `-U`, a join's output does not say what each row replaces.
    Nothing,
}

impl Batch {
    /// `None` for an operator that Flink does not batch.
    pub fn new(layout: &Layout, node: &Node) -> Option<Self> {
        let update_before = node.mode.update_before;
        let fold = match &node.op {
            Op::Aggregate(Aggregate { key, window: None, .. }) => {
                Fold::ByKey { input: key.clone(), output: (0..key.len()).collect(), update_before }
            }
            Op::Rank(Rank { partition: key, strategy: RankStrategy::Deduplicate { .. }, .. })
            | Op::ChangelogNormalize { key, .. } => {
                Fold::ByKey { input: key.clone(), output: key.clone(), update_before }
            }
            Op::Join(join) if matches!(join.strategy, Strategy::Regular(_)) && !join.kind.is_filter() => {
                if update_before || !node.mode.update_after {
                    Fold::ByValue
                } else {
                    Fold::Nothing
                }
            }
            _ => return None,
        };
        Some(Self { limits: layout.runtime.mini_batch?, fold, held: Vec::new(), rows: 0, due_soon: false })
    }
}

impl Fold {
    /// How often the batch touches state.
    fn accesses(&self, held: &[(usize, Element)]) -> u64 {
        let rows = held.iter().filter_map(|(_, element)| element.row());
        match self {
            Self::ByKey { input, .. } => rows.map(|row| row.key(input)).collect::<Set<_>>().len() as u64,
            _ => rows.count() as u64,
        }
    }

    /// Signals go after the rows, where they make none of them late.
    fn apply(&self, emitted: &mut Vec<Element>) {
        let is_row = |element: &mut Element| matches!(element, Element::Row(_));
        let rows =
            emitted.extract_if(.., is_row).filter_map(|it| if let Element::Row(row) = it { Some(row) } else { None });
        let rows = match self {
            Self::ByKey { output, update_before, .. } => last_of_each_key(rows, output, *update_before),
            Self::ByValue => uncancelled(rows),
            Self::Nothing => rows.collect(),
        };
        emitted.splice(..0, rows.into_iter().map(Element::Row));
    }
}

fn last_of_each_key(rows: impl Iterator<Item = Row>, key: &[usize], update_before: bool) -> Vec<Row> {
    let mut changes: OrderedMap<Value, [Row; 2]> = OrderedMap::default();
    for row in rows {
        changes.entry(row.key(key)).or_insert_with(|| [row.clone(), row.clone()])[1] = row.clone();
    }
    let net = |[first, last]: [Row; 2]| {
        let before = Some(&first).filter(|first| !first.kind.adds());
        match (first.kind == RowKind::Insert, last.kind.adds()) {
            (true, true) => [None, Some(last.with_kind(RowKind::Insert))],
            (true, false) => [None, None],
            (false, false) => [None, Some(before.unwrap_or(&last).with_kind(RowKind::Delete))],
            (false, true) => [
                before.filter(|_| update_before).map(|row| row.with_kind(RowKind::UpdateBefore)),
                Some(last.with_kind(RowKind::UpdateAfter)),
            ],
        }
    };
    changes.into_values().flat_map(net).flatten().collect()
}

fn uncancelled(rows: impl Iterator<Item = Row>) -> Vec<Row> {
    let (mut kept, mut added): (Vec<Option<Row>>, Map<Row, Vec<usize>>) = Default::default();
    for row in rows {
        let places = added.entry(row.clone()).or_default();
        if row.kind.adds() {
            places.push(kept.len());
        } else if let Some(place) = places.pop() {
            kept[place] = None;
            continue;
        }
        kept.push(Some(row));
    }
    kept.into_iter().flatten().collect()
}

/// The rows, and the retractions among them.
fn count(emitted: &[Element]) -> [u64; 2] {
    let rows = emitted.iter().filter_map(Element::row);
    [rows.clone().count(), rows.filter(|row| !row.kind.adds()).count()].map(|count| count as u64)
}

impl Job {
    pub fn add_to_batch(&mut self, id: StationId, input: usize, element: Element) -> Result<(), Failure> {
        let Role::Batch(batch) = &mut self.stations[id].role else { return Ok(()) };
        batch.rows += u64::from(matches!(element, Element::Row(_)));
        batch.held.push((input, element));
        // The size counts real rows.
        if batch.rows == 0 || batch.rows as f64 * self.layout.spec.scale >= batch.limits.size as f64 {
            return self.flush_batch(id);
        }
        if !std::mem::replace(&mut batch.due_soon, true) {
            self.wakes.push(next_beat(self.clock, batch.limits.latency), Wake::Batch(id));
        }
        Ok(())
    }

    pub fn batch_is_due(&mut self, id: StationId) -> Result<(), Failure> {
        if let Role::Batch(batch) = &mut self.stations[id].role {
            batch.due_soon = false;
        }
        self.rouse(self.layout.places[id].thread);
        self.flush_batch(id)
    }

    pub fn flush_batch(&mut self, id: StationId) -> Result<(), Failure> {
        let Role::Batch(batch) = &mut self.stations[id].role else { return Ok(()) };
        let (held, fold) = (take(&mut batch.held), batch.fold.clone());
        batch.rows = 0;
        self.operate(id, fold.accesses(&held), |task, shared| {
            held.into_iter().try_for_each(|(input, element)| task.receive(input, element, shared))?;
            let before = count(&shared.emitted);
            fold.apply(&mut shared.emitted);
            let (after, counters) = (count(&shared.emitted), &mut task.context(shared).local.counters);
            counters.rows_out = counters.rows_out + after[0] - before[0];
            counters.retractions = counters.retractions + after[1] - before[1];
            Ok(())
        })
    }
}
