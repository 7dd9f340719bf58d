//! Picks settings from the survey, runs them in full on several seeds, and aims higher for as long as a run misses.

use super::bounds::Levers;
use super::study::Choice;
use super::survey::{Survey, join_at};
use super::verdict::{self, Outcome};
use super::{Job, Study, caches};
use joinlab_core::{Message, msg};
use joinlab_views::tuning::{Figures, Goal, Metric, Recommendation};

/// How many other seeds must confirm a pick.
const SEEDS: u32 = 4;
const MAX_ROUNDS: u32 = 6;

pub struct Search {
    goals: Vec<Goal>,
    /// The goals as the survey is asked for them, with room for what it cannot see.
    aim: Aim,
    round: u32,
    choice: Choice,
    sql: String,
    /// This round's runs: on the scenario's seed, then on others.
    runs: Vec<Figures>,
}

#[derive(Clone, Copy)]
struct Aim {
    /// Rows of the sample.
    lost: Option<f64>,
    bytes: Option<f64>,
    queries: Option<f64>,
    stale: Option<f64>,
}

impl Search {
    pub fn new(study: &Study, survey: &Survey, goals: Vec<Goal>) -> Result<Self, Message> {
        let limit = |metric| goals.iter().find(|goal| goal.metric == metric).map(|goal| goal.limit);
        if goals.is_empty() {
            return Err(msg!("tune-no-goal"));
        } else if survey.joins.is_empty() {
            return Err(msg!("tune-no-join"));
        } else if survey.now.rated == 0 {
            return Err(msg!("tune-no-partners"));
        }
        let aim = Aim {
            lost: limit(Metric::MatchRate).map(|rate| verdict::most_lost(survey.now.rated, rate).unwrap_or(0) as f64),
            bytes: limit(Metric::PeakStateBytes),
            queries: limit(Metric::QueriesPerSecond).map(|limit| 0.97 * limit),
            stale: limit(Metric::StaleRate).map(|limit| 0.9 * limit),
        };
        let choice = choose(study, survey, aim)?;
        Ok(Self { goals, aim, round: 0, sql: study.with(&choice)?.0, choice, runs: Vec::new() })
    }

    /// Each round has seeds of its own, so that none confirms a pick that it helped to make.
    pub fn job(&self, study: &Study) -> Job {
        let offset = if self.runs.is_empty() { 0 } else { self.round * SEEDS + self.runs.len() as u32 };
        (self.sql.clone(), study.seed().wrapping_add(offset))
    }

    pub fn progress(&self, study: &Study, run: f64) -> (Message, f64) {
        let label = match self.runs.len() {
            0 => msg!("tune-progress-try"),
            seed => msg!("tune-progress-confirm", seed = seed, total = SEEDS),
        };
        (label, (self.runs.len() as f64 + run) / runs_needed(study) as f64)
    }

    /// Takes the result of [`Self::job`]. Returns the recommendation once there is one.
    pub fn accept(&mut self, study: &Study, survey: &Survey, run: Figures) -> Result<Option<Recommendation>, Message> {
        let mut misses: Vec<_> =
            self.goals.iter().filter(|goal| !goal.is_met(&run)).map(|it| (*it, run[it.metric])).collect();
        self.runs.push(run);
        let is_last = self.runs.len() == runs_needed(study);
        // Every seed may scrape past the target while together they do not prove it.
        let (target, supported) =
            (self.goals.iter().find(|it| it.metric == Metric::MatchRate), verdict::supported(&self.runs));
        let unproven = target.filter(|goal| is_last && misses.is_empty() && supported < Some(goal.limit));
        misses.extend(unproven.map(|goal| (*goal, supported)));
        if !misses.is_empty() && self.round + 1 < MAX_ROUNDS && self.aim_higher(study, survey, &misses)? {
            return Ok(None);
        }
        let hopeless = !misses.is_empty() && self.runs.len() == 1;
        if !hopeless && !is_last {
            return Ok(None);
        }
        let over = self.goals.iter().find(|goal| goal.metric == Metric::PeakStateBytes && !goal.is_met(&self.runs[0]));
        let within = over.map(|goal| best_within(study, survey, goal.limit)).transpose()?;
        let within = within.map(|choice| study.with(&choice)).transpose()?.map(|(_, plan)| survey.estimate(&plan));
        let outcome = Outcome { goals: &self.goals, choice: &self.choice, runs: &self.runs, within };
        outcome.recommendation(study, survey).map(Some)
    }

    /// Tightens the aim by as much as each goal was missed. Returns whether that gives other settings to try.
    fn aim_higher(&mut self, study: &Study, survey: &Survey, misses: &[(Goal, Option<f64>)]) -> Result<bool, Message> {
        for _ in 0..MAX_ROUNDS {
            for (goal, value) in misses {
                let value = value.unwrap_or(0.0);
                let (aim, ratio) = match goal.metric {
                    Metric::MatchRate => (&mut self.aim.lost, (1.0 - goal.limit) / (1.0 - value)),
                    Metric::PeakStateBytes => (&mut self.aim.bytes, goal.limit / value),
                    Metric::QueriesPerSecond => (&mut self.aim.queries, goal.limit / value),
                    Metric::StaleRate => (&mut self.aim.stale, goal.limit / value),
                    _ => continue,
                };
                *aim = aim.map(|aim| aim * ratio * 0.97);
            }
            let choice = choose(study, survey, self.aim)?;
            if choice != self.choice {
                (self.sql, self.choice, self.round) = (study.with(&choice)?.0, choice, self.round + 1);
                self.runs.clear();
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn runs_needed(study: &Study) -> usize {
    if study.is_generated() { 1 + SEEDS as usize } else { 1 }
}

fn choose(study: &Study, survey: &Survey, aim: Aim) -> Result<Choice, Message> {
    let only_lookups = survey.joins.iter().all(|join| join_at(&study.plan, join.node).lookup().is_some());
    let mut stale = aim.stale;
    let mut choice = match (aim.lost, aim.bytes) {
        (Some(lost), _) if only_lookups => {
            // A cache loses a row only by a stale answer, so limiting those limits the loss.
            let rated = survey.now.rated as f64;
            let spare = (lost - survey.lost(&study.plan) as f64).max(0.0) / rated;
            let loses_too_many = survey.now[Metric::MatchRate] < Some(1.0 - lost / rated);
            stale = (loses_too_many || aim.queries.is_some()).then(|| spare.min(stale.unwrap_or(1.0))).or(stale);
            Choice::new()
        }
        (Some(lost), _) => Levers::new(study, survey)?.cheapest(lost as u64)?,
        (None, Some(bytes)) => best_within(study, survey, bytes)?,
        (None, None) => Choice::new(),
    };
    choice.extend(caches::cheapest(study, survey, aim.queries, stale)?);
    Ok(choice)
}

/// The choice that loses the fewest rows within so much state or, if none fits, the smallest.
fn best_within(study: &Study, survey: &Survey, bytes: f64) -> Result<Choice, Message> {
    let levers = Levers::new(study, survey)?;
    let (mut low, mut high) = (0, survey.now.rated * survey.joins.len() as u64);
    while high - low > high / 50 {
        let middle = low.midpoint(high);
        let fits = survey.estimate(&study.with(&levers.cheapest(middle)?)?.1)[Metric::PeakStateBytes] <= Some(bytes);
        if fits { high = middle } else { low = middle + 1 }
    }
    levers.cheapest(high)
}
