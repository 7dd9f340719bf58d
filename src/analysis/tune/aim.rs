//! The goals as the survey is asked for them, with room for what it cannot see, and the settings that follow.

use super::bounds::Problem;
use super::study::Choice;
use super::survey::{Loss, Survey, join_at};
use super::{Study, caches, verdict};
use joinlab_core::{Message, Millis, msg};
use joinlab_planner::plan::Plan;
use joinlab_views::tuning::{Goal, Metric, Requirements};

const MOST_STRETCH: Millis = 4;

pub struct Aim {
    /// How many rows of the sample may be lost, and of which kind. The job's match rate comes last.
    budgets: Vec<(Loss, f64)>,
    bytes: Option<f64>,
    queries: Option<f64>,
    stale: Option<f64>,
    /// Whether the caches stay as they are, since they meet their goals.
    keeps_caches: bool,
    stretch: Millis,
}

impl Aim {
    pub fn new(study: &Study, survey: &Survey, requirements: &Requirements) -> Result<Self, Message> {
        let limit = |metric| requirements.goal(metric).map(|goal| goal.limit);
        let mut aim = Self {
            budgets: Vec::new(),
            bytes: limit(Metric::PeakStateBytes),
            queries: limit(Metric::QueriesPerSecond).map(|limit| 0.97 * limit),
            stale: limit(Metric::StaleRate).map(|limit| 0.9 * limit),
            keeps_caches: requirements.goals.iter().all(|it| !it.metric.is_of_cache() || it.is_met(&survey.written)),
            stretch: 1,
        };
        for goal in &requirements.goals {
            if let Some(loss) = loss_of(study, *goal)? {
                let rows = verdict::most_lost(goal.rated(&survey.now), goal.limit).unwrap_or(0);
                aim.set_budget(loss, rows as f64 / survey.one_in as f64);
            }
        }
        aim.limit_stale_answers(study, survey, requirements);
        Ok(aim)
    }

    /// A stale answer makes a row wrong, and is the only way in which a cache loses one.
    fn limit_stale_answers(&mut self, study: &Study, survey: &Survey, requirements: &Requirements) {
        let only_lookups = survey.joins.iter().all(|join| join_at(&study.plan, join.node).lookup().is_some());
        let lookups = study.plan.joins().filter(|(_, join)| join.lookup().is_some()).count().max(1) as f64;
        for goal in &requirements.goals {
            let spare = match goal.metric {
                Metric::MatchRate if only_lookups => {
                    let lost = survey.lost(&study.plan, Loss::Any) * survey.one_in;
                    let allowed = verdict::most_lost(survey.now.rated, goal.limit).unwrap_or(0);
                    allowed.saturating_sub(lost) as f64 / survey.now.rated.max(1) as f64
                }
                Metric::Correct => (1.0 - goal.limit) / lookups * if only_lookups { 0.9 } else { 0.5 },
                _ => continue,
            };
            let is_too_stale = !goal.is_met(&survey.written) && survey.now[Metric::StaleRate] > Some(spare);
            if is_too_stale || !self.keeps_caches {
                self.stale = Some(self.stale.map_or(spare, |stale| stale.min(spare)));
                self.keeps_caches = false;
            }
        }
    }

    fn set_budget(&mut self, loss: Loss, rows: f64) {
        self.budgets.retain(|(other, _)| *other != loss);
        self.budgets.push((loss, rows));
        self.budgets.sort_by_key(|(loss, _)| *loss == Loss::Any);
    }

    pub fn choose(&self, study: &Study, survey: &Survey, requirements: &Requirements) -> Result<Choice, Message> {
        let problem = Problem { study, survey, requirements, stretch: self.stretch };
        let mut choice = if self.stretch > 1 { problem.patient_watermarks() } else { Choice::new() };
        for (loss, rows) in &self.budgets {
            choice = problem.cheapest(*loss, *rows as u64, &choice)?;
        }
        let has_target = requirements.goals.iter().any(|goal| goal.metric == Metric::MatchRate);
        if let Some(bytes) = self.bytes.filter(|_| !has_target) {
            choice = problem.best_within(bytes, &choice)?;
        }
        if !self.keeps_caches {
            choice.extend(caches::cheapest(problem, self.queries, self.stale)?);
        }
        Ok(choice)
    }

    /// Tightens the aim by as much as a run of `plan` missed this goal.
    pub fn raise(
        &mut self,
        study: &Study,
        survey: &Survey,
        plan: &Plan,
        goal: Goal,
        value: f64,
    ) -> Result<(), Message> {
        let ratio =
            0.97 * if goal.metric.more_is_better() { (1.0 - goal.limit) / (1.0 - value) } else { goal.limit / value };
        let tighten = |aim: &mut Option<f64>| *aim = aim.map(|aim| aim * ratio);
        match goal.metric {
            Metric::PeakStateBytes => tighten(&mut self.bytes),
            // A cache that was left as it is has not been aimed at yet.
            Metric::QueriesPerSecond | Metric::StaleRate if self.keeps_caches => self.keeps_caches = false,
            Metric::QueriesPerSecond => tighten(&mut self.queries),
            Metric::StaleRate => tighten(&mut self.stale),
            _ => {
                let Some(loss) = loss_of(study, goal)? else { return Ok(()) };
                let known = self.budgets.iter().find(|(other, _)| *other == loss).map(|(_, rows)| *rows);
                let lost = survey.lost(plan, loss) as f64;
                // An outage margin may leave the sample no loss, and then only the budget itself can fall.
                let rows = known.map_or(lost, |known| if lost > 0.0 { known.min(lost) } else { known });
                self.set_budget(loss, rows * ratio);
                if rows < 1.0 {
                    self.stretch = (2 * self.stretch).min(MOST_STRETCH);
                }
                if !self.keeps_caches {
                    tighten(&mut self.stale);
                }
            }
        }
        Ok(())
    }
}

/// The lost rows that a goal limits, if it limits any.
fn loss_of(study: &Study, goal: Goal) -> Result<Option<Loss>, Message> {
    Ok(match (goal.metric, goal.join) {
        (Metric::MatchRate, Some(number)) => {
            let join = number.checked_sub(1).and_then(|place| study.plan.joins().nth(place));
            let unknown = || msg!("tune-unknown-join", join = number, count = study.plan.joins().count());
            Some(Loss::AtJoin(join.ok_or_else(unknown)?.0))
        }
        (Metric::MatchRate, None) => Some(Loss::Any),
        (Metric::Correct, _) => Some(Loss::Unmeant),
        _ => None,
    })
}
