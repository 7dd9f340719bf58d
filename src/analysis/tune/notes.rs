//! What must be said with a recommendation: how far its runs support it, and what it puts at risk.

use super::bounds::Problem;
use super::floors::{Doubt, Floors};
use super::guesses::compares_times;
use super::study::Choice;
use super::survey::join_at;
use super::verdict::{Outcome, supported};
use joinlab_core::{Arg, Message, msg};
use joinlab_planner::edit::settings::{Kind, Setting};
use joinlab_planner::plan::{Plan, Strategy};
use joinlab_views::tuning::Metric;

impl Outcome<'_> {
    /// `settings` are those of `plan`, which has the choice.
    pub fn notes(&self, plan: &Plan, settings: &[Setting]) -> Result<Vec<Message>, Message> {
        let mut notes = Vec::from_iter(self.best_that_fits()?);
        notes.extend(self.on_correctness());
        notes.extend(self.on_bounds(plan, settings));
        if self.requirements.moves_state() {
            notes.extend(self.on_ttls(settings));
        }
        notes.extend(self.on_evidence(plan));
        Ok(notes)
    }

    /// If the state is over its limit, an estimate of the best that fits in it.
    fn best_that_fits(&self) -> Result<Option<Message>, Message> {
        let Self { study, survey, requirements, .. } = *self;
        let Some(goal) = requirements.goal(Metric::PeakStateBytes).filter(|goal| !goal.is_met(self.after())) else {
            return Ok(None);
        };
        let choice = Problem { study, survey, requirements, stretch: 1 }.best_within(goal.limit, &Choice::new())?;
        let (within, limit) = (survey.estimate(&study.with(&choice)?.1), goal.metric.show(goal.limit));
        Ok(Some(match within[Metric::MatchRate].filter(|_| goal.is_met(&within)) {
            Some(rate) => msg!("tune-note-within", limit = limit, rate = Arg::Share(rate)),
            None => msg!("tune-note-never-within", limit = limit),
        }))
    }

    fn on_correctness(&self) -> Option<Message> {
        let (before, after) = self.survey.written[Metric::Correct].zip(self.after()[Metric::Correct])?;
        let [from, to] = [before, after].map(|share| Metric::Correct.show(share));
        let is_asked = self.requirements.goal(Metric::Correct).is_some();
        if after < before && from != to && !is_asked {
            return Some(msg!("tune-note-less-correct", from = from, to = to));
        }
        let lowest = self.requirements.goals.iter().filter(|goal| goal.metric.is_of_loss()).map(|goal| goal.limit);
        (after < lowest.reduce(f64::min)?).then(|| msg!("tune-note-still-wrong", share = to))
    }

    fn on_bounds(&self, plan: &Plan, settings: &[Setting]) -> Vec<Message> {
        let mut notes = Vec::new();
        let old = self.study.settings();
        for bound in settings.iter().filter(|it| matches!(it.kind, Kind::LowerBound | Kind::UpperBound)) {
            let was_zero = old.iter().any(|it| it.id == bound.id && it.value == Some(0));
            if let Some(value) = bound.value.filter(|value| was_zero && *value != 0) {
                notes.push(msg!("tune-note-crosses-zero", setting = bound.label.clone(), value = Arg::duration(value)));
            }
        }
        if self.targets().all(|target| target.is_met(self.after())) {
            return notes;
        }
        for join in &self.survey.joins {
            let note = match join_at(plan, join.node).strategy {
                Strategy::Window { .. } => msg!("tune-note-window"),
                Strategy::Regular(_) if compares_times(plan, join.node) => msg!("tune-note-time-condition"),
                _ => continue,
            };
            push_once(&mut notes, note);
        }
        if !self.requirements.pinned.is_empty() {
            notes.push(msg!("tune-note-pinned", settings = self.requirements.pinned.join(", ")));
        }
        notes
    }

    fn on_ttls(&self, settings: &[Setting]) -> Vec<Message> {
        let (floors, outage) = (Floors::new(self.study, self.survey, self.requirements), self.requirements.outage);
        let (mut notes, mut shortest) = (Vec::new(), None::<i64>);
        let mut longest_seen = 0;
        for old in self.study.settings() {
            let needs = floors.needs(&old);
            let Some(new) = settings.iter().find(|it| it.id == old.id).filter(|_| !needs.is_empty()) else { continue };
            let (setting, seen) = (self.study.dial(&old).label, needs.iter().map(|need| need.seen).max().unwrap_or(0));
            if let Some(ttl) = new.value {
                shortest = Some(shortest.map_or(ttl, |other| other.min(ttl)));
                let needed = Arg::rough_duration(seen + outage);
                if ttl < seen + outage {
                    notes.push(msg!(
                        "tune-note-short-ttl",
                        setting = setting,
                        ttl = Arg::duration(ttl),
                        needed = needed
                    ));
                } else {
                    longest_seen = longest_seen.max(seen);
                }
            }
            for doubt in needs.into_iter().filter_map(|need| need.doubt) {
                push_once(&mut notes, describe(doubt));
            }
        }
        if longest_seen > outage {
            notes.push(msg!("tune-note-outlives-changes", needed = Arg::rough_duration(longest_seen + outage)));
        }
        match shortest {
            Some(ttl) if outage == 0 => notes.push(msg!("tune-note-wall-clock", ttl = Arg::duration(ttl))),
            Some(ttl) if ttl >= outage => notes.push(msg!("tune-note-outage", outage = Arg::duration(outage))),
            _ => {}
        }
        notes
    }

    fn on_evidence(&self, plan: &Plan) -> Vec<Message> {
        let (mut notes, runs) = (Vec::new(), &self.evidence.runs);
        for target in self.targets() {
            let Some(least) = supported(target, runs) else { continue };
            let (rate, rows) = (Metric::MatchRate.show(least), runs.iter().map(|run| target.rated(run)).sum::<u64>());
            notes.push(match target.join {
                Some(join) => msg!("tune-note-confidence-at", join = join, rate = rate, rows = rows),
                None => msg!("tune-note-confidence", rate = rate, rows = rows),
            });
            // With about ten lost rows to expect, the tail is seen rather than guessed.
            let needed = libm::ceil(10.0 / (1.0 - target.limit) - 1e-6);
            if (target.rated(self.after()) as f64) < needed && needed.is_finite() {
                push_once(&mut notes, msg!("tune-note-rows-needed", rows = needed));
            }
        }
        notes.extend(self.after().state_interval());
        notes.extend(self.study.caveats.iter().cloned());
        if !self.study.is_generated() {
            notes.push(msg!("tune-note-no-seeds"));
        }
        notes.extend(self.study.sample_for(plan).ok().and_then(|sample| crate::scale::unsteady(&sample, plan)));
        let guessed = self.study.findings().guessed;
        let shown = |field: &&String| self.after().iter().any(|(metric, _)| metric.rests_on(field));
        let fields: Vec<_> = guessed.iter().filter(shown).map(String::as_str).collect();
        if !fields.is_empty() {
            notes.push(msg!("tune-note-guessed", fields = fields.join(", ")));
        }
        let unused = self.requirements.goals.iter().filter(|goal| goal.value(self.after()).is_none());
        notes.extend(unused.map(|goal| msg!("tune-note-unused", figure = goal.label())));
        notes
    }
}

fn describe(doubt: Doubt) -> Message {
    match doubt {
        Doubt::GuessedChanges(table) => msg!("tune-note-guessed-changes", table = table),
        Doubt::LastingPartner(table) => msg!("tune-note-lasting-partner", table = table),
        Doubt::OpenGroups(operator) => msg!("tune-note-other-state", operator = operator),
    }
}

fn push_once(notes: &mut Vec<Message>, note: Message) {
    if !notes.contains(&note) {
        notes.push(note);
    }
}
