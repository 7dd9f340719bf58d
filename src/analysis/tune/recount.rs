//! A trial without a ledger, for the commonest job: one interval join of two streams.
//!
//! Which rows have a partner to lose does not depend on that join's settings, so the survey's ledger knows them for
//! every trial on the same data. Those that are in no pair of the output are the lost ones.

use std::rc::Rc;

use super::trial::{self, Trial};
use super::wait;
use crate::scale::{Meter, Sample};
use joinlab_core::{Api, Map, Message, Moment, RowId};
use joinlab_planner::plan::{Calc, PhysicalOp, Strategy};
use joinlab_scenario::run::Run;
use joinlab_views::tuning::Figures;

/// The rows that the match rate is a share of.
pub struct Rated {
    places: Map<RowId, u32>,
    /// In order of arrival.
    amounts: Vec<f64>,
}

impl Rated {
    /// `None` unless the job's output shows every pair, and its inputs cannot depend on a setting.
    pub fn of(trial: &Trial) -> Option<Self> {
        let ([join], plan) = (&trial.ledger().joins[..], trial.run().plan()) else { return None };
        let is_plain = |(node, op): (usize, &PhysicalOp)| match op {
            PhysicalOp::Source(_) | PhysicalOp::Sink(_) | PhysicalOp::Calc(Calc { filter: None, .. }) => true,
            PhysicalOp::Join(it) => {
                it.api == Api::Sql
                    && matches!(it.strategy, Strategy::Interval(_))
                    && it.condition.is_none()
                    && !it.kind.is_filter()
            }
            PhysicalOp::Calc(_) => join.upstream[node],
            _ => false,
        };
        let scans = plan.nodes.iter().filter(|node| matches!(node.op, PhysicalOp::Source(_))).count();
        if scans != 2
            || !trial.ledger().sample().is_all()
            || !plan.nodes.iter().map(|it| &it.op).enumerate().all(is_plain)
        {
            return None;
        }
        let (view, amount) = (trial.ledger().at(Moment::END), trial::amounts(plan));
        let rated = (0..).zip(view.rows()).filter(|(row, _)| wait::is_kept(view, join, *row).is_some());
        let (places, amounts) = rated.zip(0..).map(|((_, input), place)| ((input.id, place), amount(input))).unzip();
        Some(Self { places, amounts })
    }
}

pub struct Recount {
    run: Run,
    meter: Meter,
    daily: f64,
    rated: Rc<Rated>,
    kept: Vec<bool>,
}

impl Recount {
    pub fn new(sample: &Sample, run: Run, rated: Rc<Rated>) -> Self {
        let (meter, kept) = (Meter::new(sample, run.plan()), vec![false; rated.amounts.len()]);
        Self { run, meter, daily: sample.daily(), rated, kept }
    }

    /// Returns whether the run is over.
    pub fn advance(&mut self, max_steps: u64) -> bool {
        self.run.advance(max_steps, &mut |step| {
            self.meter.record(&step);
            for pair in step.output.iter().filter(|row| row.origins().count() == 2) {
                let place = pair.origins().find_map(|id| self.rated.places.get(&id));
                place.into_iter().for_each(|place| self.kept[*place as usize] = true);
            }
        })
    }

    pub fn progress(&self) -> f64 {
        self.run.progress()
    }

    pub fn figures(&self) -> Result<Figures, Message> {
        let rated = self.kept.iter().copied().zip(self.rated.amounts.iter().copied());
        trial::figures(&self.run, &self.meter, rated, self.daily)
    }
}
