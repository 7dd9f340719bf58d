//! Picks settings from the survey, runs them in full on several seeds, and aims higher for as long as a run misses.

use super::aim::Aim;
use super::study::{Choice, Job, Rows};
use super::survey::Survey;
use super::verdict::{self, Outcome};
use super::{Results, Study};
use joinlab_core::{Message, msg};
use joinlab_views::tuning::{Figures, Goal, Metric, Recommendation, Requirements};

/// How many other seeds must confirm a pick.
const SEEDS: u32 = 4;
const MAX_ROUNDS: usize = 8;
/// How often the aim is tightened, at most, in search of other settings.
const MAX_RAISES: usize = 16;

pub struct Search {
    requirements: Requirements,
    /// What a target implies: that the result does not get less correct than both it and the job are now.
    floor: Option<Goal>,
    aim: Aim,
    /// The job as it is written, and then each pick.
    attempts: Vec<Attempt>,
    /// The place of the attempt that is recommended, once there are no more to make.
    last_word: Option<usize>,
}

struct Attempt {
    choice: Choice,
    sql: String,
}

/// The finished runs of one attempt.
#[derive(Default)]
pub struct Evidence {
    /// On the scenario's seed, then on others.
    pub runs: Vec<Figures>,
    /// On the scenario's own rows, where those are not the sample.
    pub own: Option<Figures>,
}

pub enum Next {
    /// With how many of the attempt's runs are done, and how many it has.
    Run(Job, usize, usize),
    Done(Box<Recommendation>),
}

impl Search {
    pub fn new(study: &Study, survey: &Survey, requirements: Requirements) -> Result<Self, Message> {
        let dials = study.dials();
        if requirements.goals.is_empty() {
            return Err(msg!("tune-no-goal"));
        } else if let Some(id) = requirements.pinned.iter().find(|id| dials.iter().all(|dial| dial.id != **id)) {
            return Err(study.unknown(id));
        } else if survey.joins.is_empty() {
            return Err(msg!("tune-no-join"));
        } else if survey.now.rated == 0 {
            return Err(msg!("tune-no-partners"));
        }
        let aim = Aim::new(study, survey, &requirements)?;
        let choice = aim.choose(study, survey, &requirements)?;
        let present = Attempt { choice: Choice::new(), sql: study.sql().into() };
        let attempts = vec![present, Attempt { sql: study.with(&choice)?.0, choice }];
        Ok(Self { floor: implied_floor(&requirements, &survey.written), requirements, aim, attempts, last_word: None })
    }

    /// Reads the results that are in, and says what is needed next.
    pub fn advance(&mut self, study: &Study, survey: &Survey, results: &Results) -> Result<Next, Message> {
        loop {
            let place = self.last_word.unwrap_or(self.attempts.len() - 1);
            let jobs = self.jobs(study, place);
            let (evidence, done) = evidence(&jobs, results)?;
            let misses = self.misses(&evidence, done == jobs.len());
            if !misses.is_empty() && self.last_word.is_none() {
                if self.attempts.len() > MAX_ROUNDS || !self.aim_higher(study, survey, &misses)? {
                    self.last_word = Some(self.nearest(study, results));
                }
                continue;
            }
            let is_hopeless = evidence.runs.first().is_some_and(|run| self.goals().any(|goal| !goal.is_met(run)));
            if done < jobs.len() && !is_hopeless {
                return Ok(Next::Run(jobs[done].clone(), done, jobs.len()));
            }
            let (requirements, choice) = (&self.requirements, &self.attempts[place].choice);
            let outcome = Outcome { study, survey, requirements, floor: self.floor, choice, evidence: &evidence };
            return Ok(Next::Done(Box::new(outcome.recommendation()?)));
        }
    }

    fn goals(&self) -> impl Iterator<Item = Goal> {
        self.requirements.goals.iter().copied().chain(self.floor)
    }

    /// Each attempt has seeds of its own, so that none confirms a pick that it helped to make.
    fn jobs(&self, study: &Study, place: usize) -> Vec<Job> {
        let job = |rows, audits| Job { sql: self.attempts[place].sql.clone(), rows, audits };
        let mut jobs = vec![job(Rows::Seed(study.seed()), true)];
        if study.has_own_rows() && self.requirements.goals.iter().any(|goal| goal.metric.is_of_loss()) {
            jobs.push(job(Rows::Own, true));
        }
        if study.is_generated() {
            let audits = self.requirements.goal(Metric::Correct).is_some();
            let first = study.seed().wrapping_add(place.saturating_sub(1) as u32 * SEEDS);
            jobs.extend((1..=SEEDS).map(|seed| job(Rows::Seed(first.wrapping_add(seed)), audits)));
        }
        jobs
    }

    /// Each goal that a run has missed, with its figure there.
    fn misses(&self, evidence: &Evidence, is_complete: bool) -> Vec<(Goal, f64)> {
        let mut misses = Vec::new();
        for goal in self.requirements.goals.iter().copied() {
            let mut value = evidence.runs_for(goal).find(|run| !goal.is_met(run)).map(|run| goal.value(run));
            if goal.metric == Metric::MatchRate && is_complete && value.is_none() {
                // Every seed may scrape past the target while together they do not prove it.
                value = Some(verdict::supported(goal, &evidence.runs)).filter(|least| *least < Some(goal.limit));
            }
            misses.extend(value.map(|value| (goal, value.unwrap_or(0.0))));
        }
        if let Some(floor) = self.floor {
            // What the job as written scores is known only for the sample, so its own rows are held to the target.
            let own = evidence.own.iter().filter(|_| Some(floor.limit) == lowest_target(&self.requirements));
            let missed = evidence.runs.iter().take(1).chain(own).find(|run| !floor.is_met(run));
            misses.extend(missed.and_then(|run| Some((floor, floor.value(run)?))));
        }
        misses
    }

    /// Returns whether aiming higher gives other settings to try.
    fn aim_higher(&mut self, study: &Study, survey: &Survey, misses: &[(Goal, f64)]) -> Result<bool, Message> {
        let plan = study.compile(&self.attempts[self.attempts.len() - 1].sql)?;
        for _ in 0..MAX_RAISES {
            for (goal, value) in misses {
                self.aim.raise(study, survey, &plan, *goal, *value)?;
            }
            let choice = self.aim.choose(study, survey, &self.requirements)?;
            let sql = study.with(&choice)?.0;
            if self.attempts[1..].iter().all(|attempt| attempt.sql != sql) {
                self.attempts.push(Attempt { choice, sql });
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The place of the attempt that comes closest, which may be the job as it is. Rows come before freshness, that
    /// before the database's load, and that before state.
    fn nearest(&self, study: &Study, results: &Results) -> usize {
        let order = [Metric::MatchRate, Metric::Correct, Metric::StaleRate, Metric::QueriesPerSecond];
        let mut goals: Vec<_> = self.goals().collect();
        goals.sort_by_key(|goal| order.iter().position(|metric| *metric == goal.metric).unwrap_or(order.len()));
        let shortfalls = |place: usize| {
            let run = results.get(&self.jobs(study, place)[0])?.as_ref().ok()?;
            let shortfall = |goal: &Goal| match goal.value(run) {
                _ if goal.is_met(run) => 0.0,
                value => (value.unwrap_or(0.0) - goal.limit).abs(),
            };
            Some(goals.iter().map(shortfall).collect::<Vec<_>>())
        };
        let mut best: Option<(usize, Vec<f64>)> = None;
        for (place, own) in (0..self.attempts.len()).filter_map(|place| Some((place, shortfalls(place)?))) {
            // Of attempts that meet every goal, the last has the most to spare. Of others, the first changes least.
            let meets_all = own.iter().all(|shortfall| *shortfall == 0.0);
            if meets_all || best.as_ref().is_none_or(|(_, least)| own < *least) {
                best = Some((place, own));
            }
        }
        best.map_or(0, |(place, _)| place)
    }
}

impl Evidence {
    /// The runs that must meet this goal. The scenario's own rows are not at production volume, and say nothing of cost.
    pub fn runs_for(&self, goal: Goal) -> impl Iterator<Item = &Figures> {
        let own = self.own.iter().filter(move |own| goal.metric.is_of_loss() && goal.value(own).is_some());
        self.runs.iter().chain(own)
    }
}

/// The figures of the first jobs that are done, and how many those are.
fn evidence(jobs: &[Job], results: &Results) -> Result<(Evidence, usize), Message> {
    let (mut evidence, mut done) = (Evidence::default(), 0);
    for (job, result) in jobs.iter().map_while(|job| Some((job, results.get(job)?))) {
        match job.rows {
            Rows::Seed(_) => evidence.runs.push(result.clone()?),
            Rows::Own => evidence.own = result.clone().ok(),
        }
        done += 1;
    }
    Ok((evidence, done))
}

/// The least match rate that the targets allow the whole job.
fn lowest_target(requirements: &Requirements) -> Option<f64> {
    let of_joins = requirements.goals.iter().filter(|goal| goal.join.is_some()).map(|goal| goal.limit);
    let together = of_joins.reduce(|rate, other| rate + other - 1.0);
    requirements.goal(Metric::MatchRate).map(|goal| goal.limit).or(together)
}

/// A goal for a cache asks for stale answers, and so for a result that is less correct.
fn implied_floor(requirements: &Requirements, now: &Figures) -> Option<Goal> {
    let is_stated = requirements.goals.iter().any(|goal| goal.metric == Metric::Correct || goal.metric.is_of_cache());
    let limit = lowest_target(requirements)?.min(now[Metric::Correct]?);
    (!is_stated).then(|| Goal::new(Metric::Correct, limit))
}
