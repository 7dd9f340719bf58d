//! Every join of two inputs as one hash join.

use std::iter::repeat_n;

use super::{Batch, MAX_PAIRS_TESTED, Rows};
use joinlab_core::{Map, Row, RowKind, Side, Value, msg};
use joinlab_planner::plan::{Join, JoinType, NodeId, PhysicalOp, Source, Strategy, TimeAttribute};
use joinlab_planner::scalar::Failure;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bounds {
    Apply,
    Ignore,
}

/// The right rows of one key: each one's time and place, in order of time.
type Bucket = Vec<(i64, usize)>;

impl Batch<'_> {
    pub(super) fn join(&self, id: NodeId, join: &Join) -> Rows {
        let sides = self.sides(id, join)?;
        let pairs = self.pairs(join, sides.each_ref().map(Vec::as_slice), Bounds::Apply)?;
        let mut matched = sides.each_ref().map(|rows| vec![false; rows.len()]);
        for side in Side::BOTH {
            for pair in &pairs {
                matched[side][pair[side]] = true;
            }
        }
        let with = |side: Side, partner: bool| {
            sides[side].iter().zip(&matched[side]).filter(move |(_, matched)| **matched == partner).map(|(row, _)| row)
        };
        if join.kind.is_filter() {
            return Ok(with(Side::Left, join.kind == JoinType::Semi).cloned().collect());
        }
        let mut rows = Vec::new();
        for [left, right] in pairs {
            let (left, right) = (&sides[0][left], &sides[1][right]);
            let values = left.iter().chain(right.iter()).cloned();
            rows.push(Row::derive(RowKind::Insert, values, [Some(left), Some(right)]));
        }
        for side in Side::BOTH.into_iter().filter(|side| join.kind.preserves(*side)) {
            for row in with(side, false) {
                let [before, after] = side.arrange(0, self.plan.nodes[id].columns.len() - row.len());
                let values = repeat_n(Value::Null, before).chain(row.iter().cloned());
                rows.push(Row::derive(RowKind::Insert, values.chain(repeat_n(Value::Null, after)), [Some(row), None]));
            }
        }
        Ok(rows)
    }

    pub(super) fn sides(&self, id: NodeId, join: &Join) -> Result<[Vec<Row>; 2], Failure> {
        let inputs = &self.plan.nodes[id].inputs;
        let rights = match &join.strategy {
            Strategy::Temporal { .. } => self.versions(inputs[1])?,
            _ => self.rows(inputs[1])?,
        };
        Ok([self.rows(inputs[0])?, rights])
    }

    /// A versioned table's whole history, deletes included, where any other reader sees only its latest rows.
    fn versions(&self, id: NodeId) -> Rows {
        let node = &self.plan.nodes[id];
        match &node.op {
            PhysicalOp::Source(Source { table }) => Ok(self.tables[*table].clone()),
            PhysicalOp::Calc(calc) => self.calc(calc, self.versions(node.inputs[0])?),
            PhysicalOp::Rank(_) | PhysicalOp::ChangelogNormalize(_) | PhysicalOp::DropUpdateBefore(_) => {
                self.versions(node.inputs[0])
            }
            _ => self.rows(id),
        }
    }

    /// The places of the rows that join.
    pub(super) fn pairs(&self, join: &Join, sides: [&[Row]; 2], bounds: Bounds) -> Result<Vec<[usize; 2]>, Failure> {
        let mut buckets: Map<Value, Bucket> = Map::default();
        for (place, row) in sides[Side::Right].iter().enumerate() {
            if let Some((key, time)) = self.locate(join, Side::Right, row) {
                buckets.entry(key).or_default().push((time, place));
            }
        }
        for bucket in buckets.values_mut() {
            bucket.sort_unstable();
        }
        let mut pairs = Vec::new();
        for (place, left) in sides[Side::Left].iter().enumerate() {
            let Some((key, time)) = self.locate(join, Side::Left, left) else { continue };
            let Some(bucket) = buckets.get(&key) else { continue };
            for (_, partner) in if bounds == Bounds::Apply { in_time(join, time, bucket) } else { bucket } {
                let right = &sides[Side::Right][*partner];
                if right.kind.adds() && self.meet(join, left, right)? {
                    pairs.push([place, *partner]);
                }
            }
            super::check_size(pairs.len())?;
        }
        Ok(pairs)
    }

    pub(super) fn meet(&self, join: &Join, left: &Row, right: &Row) -> Result<bool, Failure> {
        self.pairs_tested.update(|pairs| pairs + 1);
        if self.pairs_tested.get() > MAX_PAIRS_TESTED {
            return Err(Box::new(msg!("diff-too-large", limit = MAX_PAIRS_TESTED)));
        }
        let Some(condition) = &join.condition else { return Ok(true) };
        condition.holds(&self.scope(left, right))
    }

    /// The row's key and time, unless a NULL keeps it from joining anything.
    fn locate(&self, join: &Join, side: Side, row: &Row) -> Option<(Value, i64)> {
        let time = match &join.strategy {
            Strategy::Interval(it) => self.time(row, it.times[side], it.clock == TimeAttribute::Proctime)?,
            Strategy::Window { ends: times, .. } | Strategy::Temporal { times } => {
                self.time(row, times[side], false)?
            }
            Strategy::Regular(_) | Strategy::Lookup(_) => 0,
        };
        let mut keys = join.keys[side].iter().zip(&join.null_safe);
        keys.all(|(column, null_safe)| *null_safe || !row[*column].is_null()).then(|| (row.key(&join.keys[side]), time))
    }
}

/// The part of a bucket that a left row of this time may join.
fn in_time<'b>(join: &Join, time: i64, bucket: &'b Bucket) -> &'b [(i64, usize)] {
    let up_to = |limit: i64| bucket.partition_point(|(time, _)| *time <= limit);
    let (start, end) = match &join.strategy {
        Strategy::Interval(it) => (up_to(time + it.lower.offset - 1), up_to(time + it.upper.offset)),
        Strategy::Window { .. } => (up_to(time - 1), up_to(time)),
        Strategy::Temporal { .. } => (up_to(time).saturating_sub(1), up_to(time)),
        Strategy::Regular(_) | Strategy::Lookup(_) => (0, bucket.len()),
    };
    bucket.get(start..end).unwrap_or_default()
}
