//! A short stretch of a run, over which rates and shares of time are averaged.

use joinlab_core::{Moment, SECOND};
use joinlab_engine::cluster::{Load, Status};
use joinlab_scenario::run::Sample;

/// About a fortieth of a run.
const SAMPLES: usize = 10;

pub struct Spell<'a> {
    pub first: &'a Sample,
    pub last: &'a Sample,
}

/// How one thread spent a spell.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shares {
    pub busy: f64,
    pub waiting: f64,
    pub backpressured: f64,
    /// Rows a second.
    pub rate: f64,
}

impl Shares {
    /// What Flink's web interface calls busy.
    pub fn occupied(self) -> f64 {
        self.busy + self.waiting
    }
}

impl<'a> Spell<'a> {
    /// The spell that ends at this moment. At the end of a run, it is the one in which the most rows were held up
    /// or, if hardly any were, the busiest.
    pub fn at(samples: &'a [Sample], moment: Moment) -> Option<Self> {
        let ending = |last: usize| Self { first: &samples[last.saturating_sub(SAMPLES)], last: &samples[last] };
        if moment != Moment::END {
            return samples.partition_point(|sample| sample.moment <= moment).checked_sub(1).map(ending);
        }
        let strain = |spell: &Self| {
            let held = spell.last.cluster.as_ref().map_or(0, |it| if it.lag() > SECOND { it.backlog() } else { 0 });
            held as f64 + spell.busiest().map_or(0.0, |(_, _, shares)| shares.occupied().min(0.999))
        };
        let whole = SAMPLES.min(samples.len().saturating_sub(1))..samples.len();
        whole.rev().map(ending).max_by(|one, other| strain(one).total_cmp(&strain(other)))
    }

    pub fn millis(&self) -> f64 {
        (self.last.moment.at - self.first.moment.at).max(1) as f64
    }

    pub fn per_second(&self, count: u64) -> f64 {
        count as f64 * SECOND as f64 / self.millis()
    }

    pub fn statuses(&self) -> Option<[&'a Status; 2]> {
        Some([self.first.cluster.as_ref()?, self.last.cluster.as_ref()?])
    }

    /// By subtask.
    pub fn shares(&self, chain: usize) -> Vec<Shares> {
        let Some([before, after]) = self.statuses() else { return Vec::new() };
        let between = |(before, after): (&Load, &Load)| {
            let share = |time: fn(&Load) -> f64| ((time(after) - time(before)) / self.millis()).clamp(0.0, 1.0);
            Shares {
                busy: share(|it| it.busy),
                waiting: share(|it| it.waiting),
                backpressured: share(|it| it.backpressured),
                rate: self.per_second(after.rows - before.rows),
            }
        };
        before.chains[chain].subtasks.iter().zip(&after.chains[chain].subtasks).map(between).collect()
    }

    /// Its chain and subtask.
    pub fn busiest(&self) -> Option<(usize, usize, Shares)> {
        let chains = 0..self.last.cluster.as_ref()?.chains.len();
        let all = chains.flat_map(|chain| (0..).zip(self.shares(chain)).map(move |(subtask, it)| (chain, subtask, it)));
        all.max_by(|one, other| one.2.occupied().total_cmp(&other.2.occupied()))
    }
}
