//! A step shows one job at one moment, and points at a part of the screen.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Check, Figure, Patch, Trial};
use joinlab_core::{Arg, Message, Moment, RowId, msg};
use joinlab_planner::plan::Plan;
use joinlab_planner::sql::Severity;
use joinlab_scenario::run::Target;
use joinlab_scenario::workload::Duration;
use joinlab_scenario::{Scenario, View};
use joinlab_views::prose::Prose;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LessonStep {
    pub text: Prose,
    /// A change of the lesson's job, for this step alone.
    pub job: Patch,
    /// Since the start. Without it, the end.
    pub at: Option<Duration>,
    /// The selected row: its table, its entity and, if need be, its ordinal.
    pub row: Option<String>,
    /// The times in sight.
    pub zoom: Option<[Duration; 2]>,
    pub point: String,
    /// A piece of the SQL to highlight, where it last occurs.
    pub mark: String,
    /// What the text takes to be true.
    pub check: Option<String>,
    /// Make it a prediction of the next step.
    pub options: Vec<Guess>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Guess {
    pub text: Prose,
    /// It is the right one if this holds at the next step.
    pub check: String,
}

/// A step that has been run.
pub struct Scene {
    /// With the step's view.
    pub scenario: Scenario,
    /// `None` if Flink rejects the job.
    pub trial: Option<Trial>,
}

impl LessonStep {
    pub fn play(&self, base: &Scenario) -> Result<Scene, Message> {
        let mut scenario = self.job.apply(base)?;
        let start = scenario.workload.start();
        let mut view = View { page: self.panels()?, ..View::default() };
        let range = self.zoom.map(|[from, to]| format!("[{},{}]", (start + from.0).0, (start + to.0).0));
        view.page.extend(range.map(|range| ("range".into(), range)));
        let trial = match scenario.compile() {
            Err(problem) if problem.severity == Severity::Rejected => None,
            Err(problem) => return Err(problem.cause),
            Ok(plan) => {
                view.selected = self.row.as_ref().map(|row| row_id(row, &plan)).transpose()?;
                let mut trial = Trial { selected: view.selected, ..Trial::new(plan, &scenario)? };
                trial
                    .advance(self.at.map_or(Target::Moment(Moment::END), |at| Target::Time(start + at.0)), u64::MAX)?;
                view.moment = self.at.map(|_| trial.run().moment());
                Some(trial)
            }
        };
        if !scenario.sql.contains(&self.mark) {
            return Err(msg!("lesson-not-in-sql", text = &self.mark));
        }
        Ok(Scene { scenario: Scenario { view, ..scenario }, trial })
    }

    /// What has to be open for the part that it points at to be in sight.
    fn panels(&self) -> Result<BTreeMap<String, String>, Message> {
        let panel = match self.point.split_once(':').map_or(&*self.point, |(part, _)| part) {
            "clocks" | "dataflow" | "cluster" => Some("picture"),
            "state" | "changelog" | "result" | "cache" | "side-output" => Some("tab"),
            "compare" | "tune" => Some("mode"),
            "" | "timeline" | "why" | "sql" | "join" | "transport" | "diagnosis" | "figure" | "chart" | "slider" => {
                None
            }
            _ => return Err(msg!("lesson-unknown-point", point = &self.point)),
        };
        Ok(panel.map(|panel| (panel.into(), self.point.clone())).into_iter().collect())
    }

    /// Which of its options holds at the next step. Exactly one must.
    pub fn answer(&self, next: &Scene) -> Result<usize, Message> {
        let mut right = Vec::new();
        for (place, option) in self.options.iter().enumerate() {
            right.extend(Check::first_failing(&option.check, next.trial.as_ref())?.is_none().then_some(place));
        }
        if let [only] = right[..] { Ok(only) } else { Err(msg!("lesson-right-options", count = right.len())) }
    }
}

impl Scene {
    /// The values of the figures that these texts quote.
    pub fn quoted<'a>(&self, texts: impl IntoIterator<Item = &'a Prose>) -> Result<Vec<(String, Arg)>, Message> {
        let value = |name: &str| Ok((name.to_owned(), Figure::named(name)?.shown(self.trial.as_ref())));
        texts.into_iter().flat_map(Prose::figures).map(value).collect()
    }
}

fn row_id(text: &str, plan: &Plan) -> Result<RowId, Message> {
    let mut words = text.split_whitespace();
    let mut read = || {
        let (table, entity) = (plan.table_named(words.next()?)? as u16, words.next()?.parse().ok()?);
        Some(RowId { table, entity, ordinal: words.next().unwrap_or("0").parse().ok()? })
    };
    read().ok_or_else(|| msg!("lesson-no-such-row", row = text))
}
