//! Flink's `FlinkRelMdUpsertKeys`: the sets of columns by which a stream's changes are unique and in order.
//!
//! A shuffle keeps changes in order only for its own key, so a unique key that lacks the shuffle's columns is lost.

use super::Planner;
use crate::plan::rel::Rel;
use crate::plan::{Expr, ExprKind, FlinkVersion, Func, Join, Op, RankStrategy};
use crate::scalar;
use joinlab_core::{DataType, Side};

/// Each key is sorted, and the shortest comes first.
pub type Keys = Vec<Vec<usize>>;

pub fn contains(columns: &[usize], part: &[usize]) -> bool {
    part.iter().all(|at| columns.contains(at))
}

impl Planner<'_> {
    pub fn upsert_keys(&self, rel: &Rel) -> Keys {
        let mut keys = match &rel.op {
            Op::Source(table) => {
                Vec::from_iter(Some(self.tables[*table].primary_key.clone()).filter(|key| !key.is_empty()))
            }
            Op::ChangelogNormalize { key, .. } => vec![key.clone()],
            Op::DropUpdateBefore => self.upsert_keys(&rel.inputs[0]),
            Op::Calc(calc) => self.projected(&self.upsert_keys(&rel.inputs[0]), &calc.select),
            Op::Aggregate(aggregate) => {
                let (key, width) = (0..aggregate.key.len(), rel.columns.len());
                match aggregate.window {
                    None => vec![key.collect()],
                    Some(over) if over.legacy => {
                        (width - 3..width).map(|edge| key.clone().chain([edge]).collect()).collect()
                    }
                    Some(_) => Vec::new(),
                }
            }
            Op::Rank(rank) if !matches!(rank.strategy, RankStrategy::Window { .. }) => vec![rank.partition.clone()],
            Op::Join(join) => self.of_join(join, &rel.inputs),
            _ => Vec::new(),
        };
        keys.iter_mut().for_each(|key| key.sort_unstable());
        keys.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        keys.dedup();
        keys.truncate(32);
        keys
    }

    /// The column that the expression copies, perhaps under a cast that loses nothing.
    pub(super) fn key_origin(&self, expr: &Expr) -> Option<usize> {
        let ExprKind::Call(Func::Cast, args) = &expr.kind else { return expr.as_column() };
        let keeps_key = match self.config.flink {
            FlinkVersion::V1_20 => scalar::can_assign(&args[0].ty, &expr.ty),
            FlinkVersion::V2_3 => is_injective(&args[0].ty, &expr.ty),
        };
        args[0].as_column().filter(|_| keeps_key)
    }

    /// A key survives a projection that keeps all its columns.
    fn projected(&self, keys: &Keys, select: &[Expr]) -> Keys {
        let copies = |column: usize| (0..select.len()).filter(move |at| self.key_origin(&select[*at]) == Some(column));
        let extend = |partial: Keys, column: &usize| {
            partial.iter().flat_map(|key| copies(*column).map(move |at| [&key[..], &[at]].concat())).take(32).collect()
        };
        keys.iter().flat_map(|key| key.iter().fold(vec![Vec::new()], extend)).collect()
    }

    fn of_join(&self, join: &Join, inputs: &[Rel]) -> Keys {
        let shuffled = |side: Side| {
            let mut keys = self.upsert_keys(&inputs[side as usize]);
            keys.retain(|key| contains(key, &join.keys[side]));
            let unique = keys.iter().any(|key| contains(&join.keys[side], key));
            (keys, unique)
        };
        let [(left, left_unique), (right, right_unique)] = match join.lookup() {
            Some(lookup) => {
                let primary = &self.tables[lookup.table].primary_key;
                let fixed = join.keys[Side::Right].iter().copied().chain(lookup.constants.iter().map(|(at, _)| *at));
                let unique = !primary.is_empty() && contains(&fixed.collect::<Vec<_>>(), primary);
                let place = |at: &usize| lookup.calc.select.iter().position(|expr| expr.as_column() == Some(*at));
                let found = primary.iter().map(place).collect::<Option<Vec<_>>>().filter(|_| unique);
                let probes = self.upsert_keys(&inputs[0]);
                let probes_once = probes.iter().any(|key| contains(&join.keys[Side::Left], key));
                [(probes, probes_once), (Vec::from_iter(found), unique)]
            }
            None if join.kind.is_filter() => return shuffled(Side::Left).0,
            None => Side::BOTH.map(shuffled),
        };
        let right: Keys = right.iter().map(|key| key.iter().map(|at| at + inputs[0].columns.len()).collect()).collect();
        let mut keys: Keys = left.iter().flat_map(|l| right.iter().map(move |r| [&l[..], &r[..]].concat())).collect();
        keys.extend(left.into_iter().filter(|_| right_unique && !join.kind.preserves(Side::Right)));
        keys.extend(right.into_iter().filter(|_| left_unique && !join.kind.preserves(Side::Left)));
        keys
    }
}

/// Flink 2's list of the casts that keep different values different.
fn is_injective(from: &DataType, to: &DataType) -> bool {
    use DataType::*;
    let text_length = match from {
        Char(length) | VarChar(length) => Some(*length),
        TinyInt => Some(4),
        Boolean => Some(5),
        SmallInt => Some(6),
        Date => Some(10),
        Int => Some(11),
        BigInt => Some(20),
        Timestamp(digits) | TimestampLtz(digits) => Some(20 + u32::from(*digits)),
        _ => None,
    };
    match (from, to) {
        (VarChar(_), Char(_)) => false,
        (_, Char(room) | VarChar(room)) => text_length.is_some_and(|length| length <= *room),
        (Timestamp(a) | TimestampLtz(a), Timestamp(b) | TimestampLtz(b)) => a == b,
        _ => from == to || (from.is_integer() && to.is_integer() && scalar::can_assign(from, to)),
    }
}
