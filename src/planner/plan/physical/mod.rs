//! Picks Flink's operator for each step of the tree, from the sources up, following which columns are still time
//! attributes. Then it settles keys, changelog modes and the sink.

mod as_of;
mod bounds;
mod changelog;
mod join;
mod monotonicity;
mod sink;
mod time;
mod upsert_keys;
mod windows;

pub use sink::connect_sink;
pub use time::materialize_proctime;

use super::bind::{rank_needs_order, window_needs_time_attribute};
use super::rel::Rel;
use super::{Config, FlinkVersion, Op, Rank, RankStrategy, Table, TimeAttribute};
use crate::scalar::Scalars;
use crate::sql::Checked;

pub struct Planner<'a> {
    pub config: &'a Config,
    pub tables: &'a [Table],
    pub scalars: &'a Scalars,
}

impl Planner<'_> {
    /// The same columns, computed by physical operators.
    pub fn choose(&self, mut rel: Rel) -> Checked<Rel> {
        let carried = std::mem::take(&mut rel.carried);
        let mut chosen = self.operator(rel)?;
        chosen.carry(carried);
        Ok(chosen)
    }

    fn operator(&self, mut rel: Rel) -> Checked<Rel> {
        let inputs = std::mem::take(&mut rel.inputs).into_iter().map(|input| self.choose(input));
        rel.inputs = inputs.collect::<Checked<_>>()?;
        match &mut rel.op {
            Op::Join(_) => return self.join(rel),
            Op::Calc(_) => return Ok(time::calc(rel)),
            Op::Union => return time::union(rel),
            Op::Aggregate(_) => return windows::aggregate(rel),
            Op::Rank(rank) if rank.order.is_empty() => return Err(rank_needs_order(rel.span)),
            Op::Rank(rank) => {
                rank.strategy = windows::rank(rank, &rel.inputs[0]).unwrap_or_else(|| self.rank(rank, &rel.inputs[0]));
                rel.columns.clone_from(&rel.inputs[0].columns);
            }
            Op::WindowAssign { time, .. } => {
                let input = &rel.inputs[0].columns;
                if input[*time].time.is_none() {
                    return Err(window_needs_time_attribute(&input[*time], rel.span));
                }
                rel.columns[..input.len()].clone_from_slice(input);
            }
            _ => {}
        }
        Ok(rel)
    }

    /// The strategy for inserts. Changelog inference changes it if the input turns out to update.
    fn rank(&self, rank: &Rank, input: &Rel) -> RankStrategy {
        let [key] = rank.order[..] else { return RankStrategy::Top1 };
        match (input.columns[key.column].time, key.descending) {
            (None, _) => RankStrategy::Top1,
            (Some(TimeAttribute::Rowtime), false) if self.config.flink != FlinkVersion::V1_20 => {
                RankStrategy::FirstOnWatermark
            }
            (Some(clock), keep_last) => {
                RankStrategy::Deduplicate { rowtime: clock == TimeAttribute::Rowtime, keep_last }
            }
        }
    }
}
