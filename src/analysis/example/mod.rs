//! "Show me": a few rows on which a hazard really makes the job go wrong.
//!
//! A [`Search`] tries random [`plot`]s of inserts, updates and deletes on the user's own job, within the limits of a
//! [`stage`]. It keeps the first whose wrong result the verdict blames on the hazard, and takes out every change that
//! it can. An example is thus proved by a run, and never merely expected.

mod plot;
mod stage;

use crate::Recorder;
use crate::advice::{Hazard, HazardKind};
use crate::verdict::Review;
use joinlab_core::{Event, Message, Moment, RowId};
use joinlab_scenario::Scenario;
use joinlab_scenario::run::{Ending, Run};
use plot::Plot;
use stage::Stage;

/// An example has no more input rows than this.
pub const MAX_ROWS: usize = 12;
/// Plots that are tried before the search gives up.
const MAX_PLOTS: u32 = 600;
/// A plot that goes wrong with this few rows is not worth bettering.
const FEW_ROWS: usize = 7;
/// Of the plots that go wrong, this many are shrunk, and the shortest is kept.
const MAX_SHRUNK: u32 = 4;

#[derive(Clone, Debug)]
pub struct Example {
    /// The user's job with the example's rows as its workload.
    pub scenario: Scenario,
    pub events: Vec<Event>,
    /// The verdict on its run.
    pub sentence: Message,
    /// The input row whose story shows it.
    pub telling_row: Option<RowId>,
}

pub struct Search {
    /// `None` if the job cannot run on listed rows.
    stage: Option<Stage>,
    tried: u32,
    shrunk: u32,
    /// A plot that goes wrong, and how many of its changes have yet to be tried without.
    shrinking: Option<(Plot, usize)>,
    best: Option<Scenario>,
}

/// How a step of a [`Search`] ended.
pub enum Progress {
    Continues,
    Found(Box<Example>),
    NotFound,
}

pub fn find(scenario: &Scenario, hazard: &Hazard) -> Option<Example> {
    let mut search = Search::new(scenario, hazard);
    loop {
        match search.advance() {
            Progress::Continues => {}
            Progress::Found(example) => return Some(*example),
            Progress::NotFound => return None,
        }
    }
}

impl Search {
    pub fn new(scenario: &Scenario, hazard: &Hazard) -> Self {
        Self { stage: Stage::new(scenario, hazard), tried: 0, shrunk: 0, shrinking: None, best: None }
    }

    /// Makes one short run.
    pub fn advance(&mut self) -> Progress {
        let Some(stage) = &self.stage else { return Progress::NotFound };
        match self.shrinking.take() {
            Some((plot, 0)) => {
                let scenario = stage.scenario_of(&plot);
                self.shrunk += 1;
                if rows_of(&scenario) <= self.best.as_ref().map_or(MAX_ROWS, |best| rows_of(best) - 1) {
                    self.best = Some(scenario);
                }
            }
            Some((plot, untried)) => {
                let shorter = plot.without(untried - 1);
                // A change that was needed may no longer be, so all are tried again.
                self.shrinking = Some(match goes_wrong(stage, &shorter) {
                    true => (shorter, plot.len() - 1),
                    false => (plot, untried - 1),
                });
            }
            None if self.is_done() => {
                let example = self.best.take().and_then(|scenario| example(stage, scenario));
                return example.map_or(Progress::NotFound, |example| Progress::Found(Box::new(example)));
            }
            None => {
                let plot = stage.plot(self.tried);
                self.tried += 1;
                self.shrinking = goes_wrong(stage, &plot).then(|| (plot.clone(), plot.len()));
            }
        }
        Progress::Continues
    }

    fn is_done(&self) -> bool {
        self.tried == MAX_PLOTS
            || self.best.as_ref().is_some_and(|it| rows_of(it) <= FEW_ROWS || self.shrunk >= MAX_SHRUNK)
    }
}

fn rows_of(scenario: &Scenario) -> usize {
    scenario.workload.events.as_ref().map_or(0, Vec::len)
}

fn record(stage: &Stage, scenario: &Scenario) -> Option<Recorder> {
    let recorder = Recorder::every_row(Run::new(stage.plan.clone(), scenario).ok()?).finish();
    (recorder.run().ending() == Some(&Ending::Drained)).then_some(recorder)
}

fn example(stage: &Stage, scenario: Scenario) -> Option<Example> {
    let Review { sentence, telling_row, .. } = record(stage, &scenario)?.review(&scenario);
    let events = Run::new(stage.plan.clone(), &scenario).ok()?.upcoming_events().collect();
    Some(Example { scenario, events, sentence, telling_row })
}

/// Whether one event writes two rows with one sink key. Which of them Flink writes last is not defined.
fn depends_on_order_of_state(recorder: &Recorder) -> bool {
    let changelog = recorder.ledger().at(Moment::END).changelog();
    let mut adding = changelog.iter().filter(|output| output.row.kind.adds());
    adding.any(|output| output.cancels.is_some_and(|place| changelog[place as usize].tick == output.tick))
}

/// Whether the result is wrong, and for no other cause than the hazard.
fn goes_wrong(stage: &Stage, plot: &Plot) -> bool {
    let (scenario, hazard) = (stage.scenario_of(plot), &stage.hazard);
    let Some(mut recorder) = record(stage, &scenario) else { return false };
    // The batch answer compares the same two times, so it lacks the same pairs.
    if let HazardKind::ZoneOffset(_) = hazard.kind {
        return recorder.inquire(&scenario).suspects.iter().any(|it| it.hazard_kind() == Some(hazard.kind));
    }
    let is_clean = |duplicates: usize| duplicates == 0 || hazard.kind == HazardKind::DuplicateInsert;
    if !recorder.assess().is_ok_and(|it| !it.correctness.is_right() && is_clean(it.duplicates.len())) {
        return false;
    }
    if depends_on_order_of_state(&recorder) {
        return false;
    }
    let inquiry = recorder.inquire(&scenario);
    // Hazards of one kind leave the same trace. The stage changes only the rows that this one is about.
    let suspects = || inquiry.suspects.iter().enumerate().filter_map(|(place, it)| Some((place, it.hazard.as_ref()?)));
    inquiry.cases.iter().all(|case| suspects().any(|(place, it)| it.kind == hazard.kind && case.shows(it, place)))
}
