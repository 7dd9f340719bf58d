//! From "what bound do I need?" to SQL and what it costs.
//!
//! A [`Study`] fixes the data. One [`trial`] of the job as written leaves a [`survey`] of how long each row has to
//! [`wait`] for its partners, from which any other setting can be estimated at once. A [`sweep`] replaces such
//! estimates by trials. A [`search`] picks [`bounds`] and [`caches`] from the survey, and puts its pick to trial on
//! other seeds and on a [`bad_day`]. Only trials are ever reported as fact.

mod bad_day;
mod bounds;
mod caches;
mod delays;
mod guesses;
pub(crate) mod ladder;
mod recount;
mod search;
mod study;
mod survey;
mod sweep;
mod trial;
mod verdict;
mod wait;

use std::collections::BTreeMap;

pub use guesses::{delays_behind, delays_to_tune};
pub use study::{EVENTS, Size, Study};
pub use trial::Trial;

use bad_day::BadDay;
use joinlab_core::{Message, msg};
use joinlab_views::tuning::{Figures, Findings, Goal, Trouble};
use recount::Recount;
use search::Search;
use survey::Survey;
use sweep::Sweeper;

/// A run to be made: its SQL and its seed.
type Job = (String, u32);

enum Running {
    Trial(Box<Trial>),
    Recount(Box<Recount>),
}

/// Works through sweeps and searches a slice at a time. To cancel, stop calling [`Self::advance`] or call [`Self::cancel`].
pub struct Tuner {
    study: Study,
    survey: Option<Survey>,
    running: Option<(Job, Running)>,
    results: BTreeMap<Job, Result<Figures, Message>>,
    /// What was asked for before there was a survey to start it from.
    asked_axes: Option<Vec<String>>,
    asked_values: Option<Vec<i64>>,
    asked_goals: Option<Vec<Goal>>,
    sweeper: Option<Sweeper>,
    search: Option<Search>,
    bad_day: Option<BadDay>,
    cancelled: bool,
    findings: Findings,
}

impl Tuner {
    pub fn new(study: Study) -> Self {
        let findings = Findings { dials: study.dials(), ..Findings::default() };
        Self {
            study,
            survey: None,
            running: None,
            results: BTreeMap::new(),
            asked_axes: None,
            asked_values: None,
            asked_goals: None,
            sweeper: None,
            search: None,
            bad_day: None,
            cancelled: false,
            findings,
        }
    }

    /// Takes over the runs that an earlier tuner made on the same data, and its recommendation if that is now the SQL.
    pub fn inherit(&mut self, earlier: Self) {
        if self.study.has_data_of(&earlier.study) {
            self.results = earlier.results;
        }
        let applied = self.study.has_input_of(&earlier.study);
        self.findings.recommendation =
            earlier.findings.recommendation.filter(|it| applied && it.sql == self.study.sql());
        self.bad_day = self.findings.recommendation.as_ref().and_then(|it| BadDay::new(&self.study, &it.sql));
    }

    /// Sweeps one setting, or two as a grid, by id. None asks for nothing.
    pub fn sweep(&mut self, ids: &[String]) {
        (self.asked_axes, self.asked_values, self.cancelled) = (Some(ids.to_vec()), None, false);
    }

    /// Sweeps one setting over these values, instead of round ones.
    pub fn sweep_over(&mut self, id: &str, values: Vec<i64>) {
        self.sweep(&[id.into()]);
        self.asked_values = Some(values);
    }

    /// Looks for the cheapest settings that meet all the goals. It goes before a sweep.
    pub fn recommend(&mut self, goals: &[Goal]) {
        (self.asked_goals, self.cancelled) = (Some(goals.to_vec()), false);
        (self.findings.recommendation, self.bad_day) = (None, None);
    }

    /// Drops the run under way. The points that were finished stay.
    pub fn cancel(&mut self) {
        (self.running, self.search, self.asked_goals, self.findings.progress) = (None, None, None, None);
        self.cancelled = true;
    }

    pub fn findings(&self) -> &Findings {
        &self.findings
    }

    /// Runs up to this many steps. Returns whether there is nothing left to do.
    pub fn advance(&mut self, max_steps: u64) -> bool {
        if self.cancelled {
            return true;
        }
        let next = self.step(max_steps).unwrap_or_else(|problem| {
            self.cancel();
            self.findings.problem = Some(problem);
            None
        });
        self.findings.progress = next;
        self.findings.progress.is_none()
    }

    fn step(&mut self, max_steps: u64) -> Result<Option<(Message, f64)>, Message> {
        self.findings.problem = None;
        let job = self.next_job()?;
        if let Some(progress) = self.try_bad_day(max_steps) {
            return Ok(Some(progress));
        }
        let Some(job) = job else { return Ok(None) };
        let rated = self.survey.as_ref().and_then(|it| it.rated.clone()).filter(|_| job.1 == self.study.seed());
        let mut running = match (self.running.take(), rated) {
            (Some((same, running)), _) if same == job => running,
            (_, Some(rated)) => Running::Recount(Box::new(self.study.recount(&job.0, rated)?)),
            (_, None) => Running::Trial(Box::new(self.study.trial(&job.0, job.1)?)),
        };
        let (over, share) = match &mut running {
            Running::Trial(it) => (it.advance(max_steps), it.progress()),
            Running::Recount(it) => (it.advance(max_steps), it.progress()),
        };
        let progress = self.progress(share);
        match running {
            _ if !over => self.running = Some((job, running)),
            Running::Recount(it) => drop(self.results.insert(job, it.figures())),
            Running::Trial(it) if self.survey.is_some() => drop(self.results.insert(job, it.figures())),
            Running::Trial(it) => {
                let survey = Survey::new(*it)?;
                self.results.insert(job, Ok(survey.now.clone()));
                self.findings.now = Some(survey.now.clone());
                self.findings.delays = delays::list(&self.study, &survey);
                self.findings.assumptions = self.study.assumptions(&survey);
                self.survey = Some(survey);
            }
        }
        Ok(Some(progress))
    }

    /// `None` once the recommendation has had all its troubles.
    fn try_bad_day(&mut self, max_steps: u64) -> Option<(Message, f64)> {
        let (bad_day, done) = (self.bad_day.as_mut()?, &mut self.findings.recommendation.as_mut()?.bad_day);
        let trouble = *Trouble::ALL.get(done.len())?;
        let run = bad_day.advance(&self.study, trouble, max_steps).map(|figures| done.push((trouble, figures)));
        let share = (done.len() as f64 + run.err().unwrap_or(0.0)) / Trouble::ALL.len() as f64;
        Some((msg!("bad-day-progress", trouble = trouble.label()), share))
    }

    /// Starts what was asked for, hands out the results that are in, and names the next run that is needed.
    fn next_job(&mut self) -> Result<Option<Job>, Message> {
        let (study, findings) = (&self.study, &mut self.findings);
        let Some(survey) = &self.survey else { return Ok(Some((study.sql().into(), study.seed()))) };
        if let Some(ids) = self.asked_axes.take().filter(|ids| !ids.is_empty()) {
            let (sweeper, sweep) = Sweeper::new(study, survey, &ids, self.asked_values.take())?;
            (self.sweeper, findings.sweep) = (Some(sweeper), Some(sweep));
        }
        if let Some(goals) = self.asked_goals.take() {
            self.search = Some(Search::new(study, survey, goals)?);
        }
        let point = self.sweeper.as_ref().zip(findings.sweep.as_mut());
        let point = point.and_then(|(sweeper, sweep)| sweeper.fill(sweep, &self.results));
        while let Some(search) = &mut self.search {
            let job = search.job(study);
            let Some(result) = self.results.get(&job) else { return Ok(Some(job)) };
            if let Some(recommendation) = search.accept(study, survey, result.clone()?)? {
                self.bad_day = BadDay::new(study, &recommendation.sql);
                (self.search, findings.recommendation) = (None, Some(recommendation));
            }
        }
        Ok(point)
    }

    /// `run` is how far the present run has got.
    fn progress(&self, run: f64) -> (Message, f64) {
        match (&self.search, &self.findings.sweep) {
            (Some(search), _) => search.progress(&self.study, run),
            (None, Some(sweep)) => {
                let (done, total) = (sweep.points.iter().filter(|it| it.exact.is_some()).count(), sweep.points.len());
                (msg!("tune-progress-sweep", run = done + 1, total = total), (done as f64 + run) / total as f64)
            }
            (None, None) => (msg!("tune-progress-survey"), run),
        }
    }
}
