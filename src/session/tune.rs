//! Keeps a tuner on the scenario that the user is editing, and tells the page what it finds.

use std::rc::Rc;

use super::background::Slice;
use super::document::CompiledScenario;
use super::view;
use joinlab_analysis::tune::{EVENTS, Size, Study, Tuner};
use joinlab_core::Message;
use joinlab_protocol::tune::{SampleSize, TuneRequest, Tuning};
use joinlab_protocol::{Reply, ViewState};
use joinlab_scenario::Scenario;
use joinlab_scenario::secrets::Comments;
use joinlab_views::tuning::{Findings, Metric};

const SLICE: u64 = 1000;
/// Slices between two replies.
const PROGRESS: u32 = 16;

#[derive(Default)]
pub struct TuneSession {
    subject: Option<Subject>,
    requests: Vec<TuneRequest>,
    /// What the page was last sent.
    sent: Tuning,
    slices: u32,
}

struct Subject {
    compiled: Rc<CompiledScenario>,
    sample: SampleSize,
    tuner: Result<Tuner, Message>,
    axes: Vec<String>,
    /// Whether the page has heard that there is nothing left to do.
    resting: bool,
}

impl TuneSession {
    pub fn request(&mut self, request: TuneRequest) {
        self.requests.push(request);
    }

    /// The report must be made anew, though the findings are the same.
    pub fn send_again(&mut self) {
        self.sent.sql.clear();
        if let Some(subject) = &mut self.subject {
            subject.resting = false;
        }
    }

    #[inline(never)]
    pub fn advance(&mut self, compiled: &Rc<CompiledScenario>, view_state: &ViewState, included: &Comments) -> Slice {
        let subject = match self.subject.take() {
            Some(subject) if Rc::ptr_eq(&subject.compiled, compiled) && subject.sample == view_state.tune.sample => {
                subject
            }
            earlier => {
                self.slices = 0;
                Subject::new(compiled, view_state.tune.sample, earlier)
            }
        };
        let subject = self.subject.insert(subject);
        let was_asked = subject.follow(view_state, std::mem::take(&mut self.requests));
        if subject.resting && !was_asked {
            return Slice::Idle;
        }
        subject.resting = subject.tuner.as_mut().map_or(true, |tuner| tuner.advance(SLICE));
        let is_due = was_asked || subject.resting || self.slices.is_multiple_of(PROGRESS);
        self.slices += 1;
        if !is_due {
            return Slice::silent();
        }
        let mut findings = match &subject.tuner {
            Ok(tuner) => tuner.findings().clone(),
            Err(problem) => Findings { problem: Some(problem.clone()), ..Findings::default() },
        };
        withhold_guessed_losses(&mut findings);
        let progress = Reply::TuneProgress(findings.progress.take());
        Slice::Worked(
            self.news(findings, &compiled.scenario, view_state, included).into_iter().chain([progress]).collect(),
        )
    }

    fn news(
        &mut self,
        mut findings: Findings,
        scenario: &Scenario,
        view_state: &ViewState,
        included: &Comments,
    ) -> Option<Reply> {
        let before = &self.sent.findings;
        let same_dials = findings.dials.iter().map(|it| &it.id).eq(before.dials.iter().map(|it| &it.id));
        // Keep showing the old figures until the new run ends, or the handle that is being dragged would vanish.
        let outdated = findings.now.is_none() && findings.problem.is_none() && before.now.is_some() && same_dials;
        if outdated {
            let Findings { now, projection, delays, sweep, assumptions, .. } = before.clone();
            findings = Findings { now, projection, delays, sweep, assumptions, ..findings };
            withhold_guessed_losses(&mut findings);
            for handle in findings.delays.iter_mut().flat_map(|delays| &mut delays.handles) {
                handle.dial.value = findings.dials.iter().find(|it| it.id == handle.dial.id).and_then(|it| it.value);
            }
        }
        if (&findings, outdated) == (before, self.sent.outdated) && self.sent.tuned_sql == scenario.sql {
            return None;
        }
        let sql = findings.recommendation.as_ref().map_or(&scenario.sql, |it| &it.sql).clone();
        let reported = Scenario { sql, view: view::of(view_state, None), ..scenario.clone() };
        self.sent = Tuning {
            findings,
            outdated,
            tuned_sql: scenario.sql.clone(),
            title: Some(reported.without_secrets().title_with_data()),
            sql: reported.passed_on(included).sql,
            fragment: reported.to_link_with(included).ok(),
        };
        Some(Reply::Tuning(Box::new(self.sent.clone())))
    }
}

/// Until the delays are stated, every job seems to lose a tenth of its rows, so the page shows no losses.
fn withhold_guessed_losses(findings: &mut Findings) {
    if findings.unknown_delays.is_empty() {
        return;
    }
    findings.delays.clear();
    findings.sweep.take_if(|sweep| sweep.axes.iter().any(|axis| !axis.dial.of_cache));
    let recommended = findings.recommendation.iter_mut().flat_map(|it| {
        let bad_day = it.bad_day.iter_mut().flat_map(|(_, figures)| figures);
        [&mut it.before, &mut it.after].into_iter().chain(&mut it.confirmations).chain(bad_day)
    });
    for figures in findings.now.iter_mut().chain(recommended) {
        for metric in Metric::ALL.into_iter().filter(|metric| metric.is_of_loss()) {
            figures[metric] = None;
        }
    }
}

impl Subject {
    fn new(compiled: &Rc<CompiledScenario>, sample: SampleSize, earlier: Option<Self>) -> Self {
        let size = match sample {
            SampleSize::Quick => Size::Events(EVENTS / 10),
            SampleSize::Thorough => Size::Events(EVENTS),
            SampleSize::AsWritten => Size::AsWritten,
        };
        let mut tuner = Study::new(&compiled.scenario, compiled.run.plan(), size).map(Tuner::new);
        if let (Ok(tuner), Some(Ok(earlier))) = (&mut tuner, earlier.map(|it| it.tuner)) {
            tuner.inherit(earlier);
        }
        Self { compiled: compiled.clone(), sample, tuner, axes: Vec::new(), resting: false }
    }

    /// Passes on what the user wants. Returns whether that is anything new.
    fn follow(&mut self, view_state: &ViewState, requests: Vec<TuneRequest>) -> bool {
        let Ok(tuner) = &mut self.tuner else { return false };
        let findings = tuner.findings();
        let mut axes = view_state.tune.axes(&findings.dials);
        if !findings.unknown_delays.is_empty() && findings.needs_delays(None, &axes) {
            axes.clear();
        }
        let turned = axes != self.axes;
        self.axes = axes;
        for request in turned.then_some(TuneRequest::Resume).iter().chain(&requests) {
            match request {
                TuneRequest::Recommend => tuner.recommend(view_state.tune.requirements(tuner.findings())),
                TuneRequest::Cancel => tuner.cancel(),
                TuneRequest::Resume => tuner.sweep(&self.axes),
            }
        }
        turned || !requests.is_empty()
    }
}
