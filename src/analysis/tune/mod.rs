//! From "what bound do I need?" to SQL and what it costs.
//!
//! A [`Study`] fixes the data, and [`guesses`] say whether it is fit to tune on. One run of the job as written leaves a
//! [`survey`] of how long each row has to [`wait`] for its partners, and of the [`lifetimes`] of rows that change. From
//! it any other setting can be estimated at once. A [`sweep`] replaces such estimates by a [`trial`] each. A [`search`]
//! takes an [`aim`], picks [`bounds`] above their [`floors`] and [`caches`], and puts its pick to trial on other seeds
//! and on a [`bad_day`]. Only trials are ever reported as fact.

mod aim;
mod bad_day;
mod bounds;
mod caches;
mod delays;
mod floors;
mod guesses;
pub(crate) mod ladder;
mod lifetimes;
mod notes;
mod search;
mod sizing;
mod study;
mod survey;
mod sweep;
mod trial;
mod verdict;
mod wait;

use std::collections::BTreeMap;

pub use guesses::delays_behind;
pub use study::{EVENTS, Size, Study};
pub use trial::Trial;

use bad_day::BadDay;
use joinlab_core::{Message, msg};
use joinlab_views::tuning::{Figures, Findings, Metric, Requirements, Trouble};
use search::{Next, Search};
use study::{Job, Rows};
use survey::{Survey, SurveyRun};
use sweep::Sweeper;

type Results = BTreeMap<Job, Result<Figures, Message>>;

/// Works through sweeps and searches a slice at a time. To cancel, stop calling [`Self::advance`] or call [`Self::cancel`].
pub struct Tuner {
    study: Study,
    survey: Option<Survey>,
    /// What searches go by instead, if the job's TTLs hide too much from the survey. An error if it did not finish.
    survey_without_ttls: Option<Result<Survey, Message>>,
    surveying: Option<SurveyRun>,
    running: Option<(Job, Trial)>,
    results: Results,
    /// What was asked for before there was a survey to start it from.
    asked_axes: Option<Vec<String>>,
    asked_values: Option<Vec<i64>>,
    asked_goals: Option<Requirements>,
    sweeper: Option<Sweeper>,
    search: Option<Search>,
    /// How many of the search's present runs are done, and how many there are.
    searched: (usize, usize),
    bad_day: Option<BadDay>,
    is_stopped: bool,
    findings: Findings,
}

impl Tuner {
    pub fn new(study: Study) -> Self {
        let findings = study.findings();
        Self {
            study,
            survey: None,
            survey_without_ttls: None,
            surveying: None,
            running: None,
            results: BTreeMap::new(),
            asked_axes: None,
            asked_values: None,
            asked_goals: None,
            sweeper: None,
            search: None,
            searched: (0, 1),
            bad_day: None,
            is_stopped: false,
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
        self.asked_axes = Some(ids.to_vec());
        self.asked_values = None;
        self.resume();
    }

    /// Sweeps one setting over these values, instead of round ones.
    pub fn sweep_over(&mut self, id: &str, values: Vec<i64>) {
        self.sweep(&[id.into()]);
        self.asked_values = Some(values);
    }

    /// Looks for the cheapest settings that meet all the goals. It goes before a sweep.
    pub fn recommend(&mut self, requirements: Requirements) {
        self.asked_goals = Some(requirements);
        self.findings.recommendation = None;
        self.bad_day = None;
        self.resume();
    }

    /// Drops the run under way. The runs that were finished stay, and [`Self::resume`] goes on from them.
    pub fn cancel(&mut self) {
        self.findings.is_cancelled = self.findings.progress.take().is_some() || self.asked_goals.is_some();
        self.running = None;
        self.is_stopped = true;
    }

    pub fn resume(&mut self) {
        self.findings.is_cancelled = false;
        self.is_stopped = false;
    }

    pub fn findings(&self) -> &Findings {
        &self.findings
    }

    /// Runs up to this many steps. Returns whether there is nothing left to do.
    pub fn advance(&mut self, max_steps: u64) -> bool {
        if self.is_stopped {
            return true;
        }
        let next = self.step(max_steps).unwrap_or_else(|problem| {
            self.search = None;
            self.asked_goals = None;
            self.is_stopped = true;
            self.findings.problem = Some(problem);
            None
        });
        self.findings.progress = next;
        self.findings.progress.is_none()
    }

    fn step(&mut self, max_steps: u64) -> Result<Option<(Message, f64)>, Message> {
        self.findings.problem = None;
        self.refuse_guessed_delays()?;
        if self.survey.is_none() {
            return self.advance_survey(max_steps).map(Some);
        }
        self.start_sweep()?;
        let audit = self.as_written(true);
        let Some(audited) = self.results.get(&audit) else {
            let share = self.advance_trial(audit, max_steps)?;
            return Ok(Some((msg!("tune-progress-audit"), share)));
        };
        let correct = audited.as_ref().ok().and_then(|figures| figures[Metric::Correct]);
        for figures in self.survey.iter_mut().map(|survey| &mut survey.written).chain(&mut self.findings.now) {
            figures[Metric::Correct] = correct;
        }
        let is_asked = self.asked_goals.as_ref().is_some_and(Requirements::moves_state);
        if is_asked && self.survey_without_ttls.is_none() && self.study.hides_waits(correct) {
            return self.advance_survey_without_ttls(max_steps).map(Some);
        }
        let job = self.next_job()?;
        if let Some(progress) = self.try_bad_day(max_steps) {
            return Ok(Some(progress));
        }
        let Some(job) = job else { return Ok(None) };
        let share = self.advance_trial(job, max_steps)?;
        Ok(Some(self.progress(share)))
    }

    fn as_written(&self, audits: bool) -> Job {
        Job { sql: self.study.sql().into(), rows: Rows::Seed(self.study.seed()), audits }
    }

    /// Returns how much of the run is done. A finished one is in the results.
    fn advance_trial(&mut self, job: Job, max_steps: u64) -> Result<f64, Message> {
        let mut trial = match self.running.take() {
            Some((same, trial)) if same == job => trial,
            _ => self.study.trial(&job)?,
        };
        let is_over = trial.advance(max_steps);
        let share = trial.progress();
        if is_over {
            self.results.insert(job, trial.finish());
        } else {
            self.running = Some((job, trial));
        }
        Ok(share)
    }

    /// Makes the estimates of a sweep that was asked for.
    fn start_sweep(&mut self) -> Result<(), Message> {
        let Some(survey) = &self.survey else { return Ok(()) };
        if let Some(ids) = self.asked_axes.take().filter(|ids| !ids.is_empty()) {
            let (sweeper, mut sweep) = Sweeper::new(&self.study, survey, &ids, self.asked_values.take())?;
            sweeper.fill(&mut sweep, &self.results);
            self.sweeper = Some(sweeper);
            self.findings.sweep = Some(sweep);
        }
        Ok(())
    }

    fn refuse_guessed_delays(&self) -> Result<(), Message> {
        let unknown = &self.findings.unknown_delays;
        if unknown.is_empty()
            || !self.findings.needs_delays(self.asked_goals.as_ref(), self.asked_axes.iter().flatten())
        {
            return Ok(());
        }
        let tables: Vec<_> = unknown.iter().map(|it| it.table.as_str()).collect();
        Err(msg!("tune-guessed-delay", tables = tables.join(", ")))
    }

    fn advance_survey(&mut self, max_steps: u64) -> Result<(Message, f64), Message> {
        let mut run = self.surveying.take().map_or_else(|| self.study.survey(), Ok)?;
        let is_over = run.advance(max_steps);
        let progress = (msg!("tune-progress-survey"), run.progress());
        if !is_over {
            self.surveying = Some(run);
            return Ok(progress);
        }
        let survey = run.finish()?;
        self.results.insert(self.as_written(false), Ok(survey.now.clone()));
        self.findings.now = Some(survey.now.clone());
        self.findings.projection = Some(survey.meter.project());
        self.findings.delays = delays::list(&self.study, &survey);
        self.findings.assumptions = self.study.assumptions(&survey);
        self.survey = Some(survey);
        Ok(progress)
    }

    fn advance_survey_without_ttls(&mut self, max_steps: u64) -> Result<(Message, f64), Message> {
        let mut run = self.surveying.take().map_or_else(|| self.study.survey_without_ttls(), Ok)?;
        let is_over = run.advance(max_steps);
        let progress = (msg!("tune-progress-no-ttls"), run.progress());
        if is_over {
            let written = self.findings.now.clone().unwrap_or_default();
            self.survey_without_ttls = Some(run.finish().map(|survey| survey.standing_in_for(written)));
        } else {
            self.surveying = Some(run);
        }
        Ok(progress)
    }

    /// `None` once the recommendation has had all its troubles.
    fn try_bad_day(&mut self, max_steps: u64) -> Option<(Message, f64)> {
        let (bad_day, done) = (self.bad_day.as_mut()?, &mut self.findings.recommendation.as_mut()?.bad_day);
        let trouble = *Trouble::ALL.get(done.len())?;
        let run = bad_day.advance(&self.study, trouble, max_steps).map(|figures| done.push((trouble, figures)));
        let share = (done.len() as f64 + run.err().unwrap_or(0.0)) / Trouble::ALL.len() as f64;
        Some((msg!("bad-day-progress", trouble = trouble.label()), share))
    }

    /// Starts a search that was asked for, hands out the results that are in, and names the next run that is needed.
    fn next_job(&mut self) -> Result<Option<Job>, Message> {
        let (study, findings) = (&self.study, &mut self.findings);
        let Some(survey) = &self.survey else { return Ok(None) };
        let survey = self.survey_without_ttls.iter().flatten().next().unwrap_or(survey);
        if let Some(goals) = self.asked_goals.take() {
            self.search = Some(Search::new(study, survey, goals)?);
        }
        let point = self.sweeper.as_ref().zip(findings.sweep.as_mut());
        let point = point.and_then(|(sweeper, sweep)| sweeper.fill(sweep, &self.results));
        match self.search.as_mut().map(|search| search.advance(study, survey, &self.results)).transpose()? {
            Some(Next::Run(job, done, total)) => {
                self.searched = (done, total);
                return Ok(Some(job));
            }
            Some(Next::Done(recommendation)) => {
                self.bad_day = BadDay::new(study, &recommendation.sql);
                self.search = None;
                findings.recommendation = Some(*recommendation);
            }
            None => {}
        }
        Ok(point)
    }

    /// `run` is how far the present run has got.
    fn progress(&self, run: f64) -> (Message, f64) {
        match (&self.search, &self.findings.sweep) {
            (Some(_), _) => {
                let (done, total) = self.searched;
                let label = match done {
                    0 => msg!("tune-progress-try"),
                    _ => msg!("tune-progress-confirm", run = done, total = total - 1),
                };
                (label, (done as f64 + run) / total as f64)
            }
            (None, Some(sweep)) => {
                let (done, total) = (sweep.points.iter().filter(|it| it.exact.is_some()).count(), sweep.points.len());
                (msg!("tune-progress-sweep", run = done + 1, total = total), (done as f64 + run) / total as f64)
            }
            (None, None) => (msg!("tune-progress-survey"), run),
        }
    }
}
