//! Which member of a population an entity takes, and when new members join.

use super::sample::folded;
use crate::workload::Population;
use joinlab_core::Draw;

/// Ranks up to this have their exact Zipf weights. Beyond it, the integral is as good and needs no table.
pub const HEAD: u32 = 1024;
/// An entity that takes a new member takes one of the latest so many.
const RECENT: u32 = 4;

#[derive(Debug)]
pub struct Members {
    /// Its size is the sample's.
    pub spec: Population,
    full_size: u32,
    fold: u32,
    /// The running sum of the first ranks' weights.
    head: Vec<f64>,
    total: f64,
}

/// The draws with which one column, or all the columns that must agree, pick members.
#[derive(Clone, Copy, Debug)]
pub struct Picker {
    new: Draw,
    hot: Draw,
    rank: Draw,
}

impl Picker {
    pub fn new(draw: Draw) -> Self {
        Self { new: draw.of("new"), hot: draw.of("hot"), rank: draw.of("rank") }
    }
}

impl Members {
    pub fn new(spec: &Population, one_in: u32) -> Self {
        let mut total = 0.0;
        let weights = (1..=spec.size.min(HEAD)).map(|rank| {
            total += libm::pow(rank.into(), -spec.skew);
            total
        });
        let head = weights.collect();
        total += area(spec.size.max(HEAD), spec.skew) - area(HEAD, spec.skew);
        let sampled = Population { size: spec.sampled_size(one_in), ..spec.clone() };
        Self { spec: sampled, full_size: spec.size, fold: spec.fold(one_in), head, total }
    }

    /// The share of Zipf's weight that the ranks up to this one have.
    pub fn share_through(&self, rank: u32) -> f64 {
        let head = rank.min(HEAD).checked_sub(1).map_or(0.0, |last| self.head[last as usize]);
        (head + area(rank.max(HEAD), self.spec.skew) - area(HEAD, self.spec.skew)) / self.total
    }

    pub fn pick(&self, picker: Picker, entity: u32) -> u32 {
        if !picker.new.chance(self.spec.new_share, entity, 0) {
            return self.pick_established(picker, entity);
        }
        let newcomers = self.newcomers(entity.max(1));
        self.spec.size + newcomers - picker.rank.below(newcomers.min(RECENT), entity, 0)
    }

    /// One of the members that were there at the start.
    pub fn pick_established(&self, picker: Picker, entity: u32) -> u32 {
        if picker.hot.chance(self.spec.hot_share, entity, 0) {
            return 1;
        }
        let (weight, skew) = (picker.rank.unit(entity, 0) * self.total, self.spec.skew);
        let beyond = weight - self.head[self.head.len() - 1];
        let rank = if beyond < 0.0 {
            self.head.partition_point(|sum| *sum <= weight) as u32 + 1
        } else {
            let area = area(HEAD, skew) + beyond;
            let edge = if skew == 1.0 { libm::exp(area) } else { libm::pow(area * (1.0 - skew), 1.0 / (1.0 - skew)) };
            (edge + 0.5) as u32
        };
        folded(rank.clamp(1, self.full_size), self.fold)
    }

    /// How many members have joined by the time that this entity begins.
    pub fn newcomers(&self, entity: u32) -> u32 {
        libm::ceil(f64::from(entity) * self.spec.new_share / Population::USES_OF_NEWCOMER) as u32
    }

    /// The first entity that can take a new member.
    pub fn joins_with(&self, member: u32) -> u32 {
        let earlier = member - self.spec.size - 1;
        let about = (f64::from(earlier) * Population::USES_OF_NEWCOMER / self.spec.new_share) as u32;
        (about.saturating_sub(1)..about.saturating_add(3)).find(|at| self.newcomers(*at) > earlier).unwrap_or(about)
    }
}

/// The integral of `x^-skew` up to the far edge of a rank.
fn area(rank: u32, skew: f64) -> f64 {
    let edge = f64::from(rank) + 0.5;
    if skew == 1.0 { libm::log(edge) } else { libm::pow(edge, 1.0 - skew) / (1.0 - skew) }
}
