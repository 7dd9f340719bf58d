//! Counts the match rate of a whole run, over every row and every join.

use std::rc::Rc;

use super::join_count::JoinCount;
use super::{MatchRate, Rating};
use joinlab_core::RowId;
use joinlab_planner::plan::{NodeId, Plan};
use joinlab_scenario::run::Step;

/// It keeps a few bytes of each row that reaches a join, so it needs no sample at any size of run.
pub struct MatchCounter {
    joins: Vec<JoinCount>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MatchRates {
    /// A row counts once, and is lost if any join loses it.
    pub job: MatchRate,
    pub joins: Vec<(NodeId, MatchRate)>,
    /// The rows that count against the job's rate, in order of id.
    pub lost: Vec<RowId>,
}

impl MatchCounter {
    pub fn new(plan: &Rc<Plan>) -> Self {
        Self { joins: plan.joins().map(|(node, join)| JoinCount::new(plan, node, join)).collect() }
    }

    /// Takes in a step that no restart will undo, of a run that has reporting on.
    pub fn record(&mut self, step: &Step) {
        for join in &mut self.joins {
            join.record(step);
        }
    }

    pub fn finish(self) -> MatchRates {
        let mut rates = MatchRates::default();
        let mut of_job = Vec::new();
        for join in self.joins {
            let (node, ratings) = (join.node, join.ratings());
            let mut rate = MatchRate::default();
            for (_, rating) in &ratings {
                rate.add(*rating, 1);
            }
            rates.joins.push((node, rate));
            if of_job.is_empty() { of_job = ratings } else { of_job.extend(ratings) }
        }
        of_job.sort_unstable();
        for ratings in of_job.chunk_by(|a, b| a.0 == b.0) {
            let (row, worst) = ratings[ratings.len() - 1];
            rates.job.add(worst.for_job(), 1);
            if worst == Rating::Missed {
                rates.lost.push(row);
            }
        }
        rates
    }
}

impl MatchRates {
    pub fn of_join(&self, node: NodeId) -> MatchRate {
        self.joins.iter().find(|(join, _)| *join == node).map(|(_, rate)| *rate).unwrap_or_default()
    }
}
