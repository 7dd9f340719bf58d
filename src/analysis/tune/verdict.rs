//! What may be claimed from a search's runs, and what must be said with it.

use super::Study;
use super::study::Choice;
use super::survey::{Survey, join_at};
use joinlab_core::{Arg, Message, msg};
use joinlab_planner::edit::settings;
use joinlab_planner::edit::settings::{Kind, Setting};
use joinlab_planner::plan::{Plan, State, Strategy};
use joinlab_views::tuning::{Change, Figures, Goal, Metric, Recommendation, Verdict};

/// The normal quantile for 95% confidence, one-sided.
const Z: f64 = 1.645;

/// Wilson's lower limit: with 95% confidence, the true match rate is at least this.
fn lower_limit(rate: f64, rows: f64) -> f64 {
    let spread = Z * libm::sqrt(rate * (1.0 - rate) / rows + Z * Z / (4.0 * rows * rows));
    (rate + Z * Z / (2.0 * rows) - spread) / (1.0 + Z * Z / rows)
}

/// How many of these rows may be lost while they still show the target. `None` if even no loss would not.
pub fn most_lost(rows: u64, target: f64) -> Option<u64> {
    (0..=rows).take_while(|lost| lower_limit(1.0 - *lost as f64 / rows as f64, rows as f64) >= target).last()
}

/// The least match rate that all the runs together support.
pub fn supported(runs: &[Figures]) -> Option<f64> {
    let rows: f64 = runs.iter().map(|run| run.rated as f64).sum();
    let matched: Option<f64> = runs.iter().map(|run| Some(run[Metric::MatchRate]? * run.rated as f64)).sum();
    Some(lower_limit(matched? / rows, rows))
}

pub struct Outcome<'a> {
    pub goals: &'a [Goal],
    pub choice: &'a Choice,
    /// On the scenario's seed, then on others.
    pub runs: &'a [Figures],
    /// If the state is over its limit, an estimate of the best that fits in it.
    pub within: Option<Figures>,
}

impl Outcome<'_> {
    pub fn recommendation(&self, study: &Study, survey: &Survey) -> Result<Recommendation, Message> {
        let (sql, plan) = study.with(self.choice)?;
        let (old, new) = (study.settings(), settings::list(&plan, &sql));
        let change = |(id, _): &(String, i64)| {
            let [before, after] = [&old, &new].map(|settings| settings.iter().find(|setting| setting.id == *id));
            let (before, to) = (before?, after?.value);
            (before.value != to).then(|| Change { dial: study.dial(before), to })
        };
        let changes: Vec<_> = self.choice.iter().filter_map(change).collect();
        let (verdict, headline) = self.verdict(changes.is_empty());
        let mut notes = self.evidence(study);
        notes.extend(self.cautions(survey, &plan, &new));
        drop(new);
        Ok(Recommendation {
            goals: self.goals.to_vec(),
            verdict,
            headline,
            changes,
            sql,
            before: survey.now.clone(),
            after: self.runs[0].clone(),
            confirmations: self.runs[1..].to_vec(),
            notes,
            bad_day: Vec::new(),
        })
    }

    fn target(&self) -> Option<f64> {
        self.goals.iter().find(|goal| goal.metric == Metric::MatchRate).map(|goal| goal.limit)
    }

    fn verdict(&self, unchanged: bool) -> (Verdict, Message) {
        let missed_by =
            |run: &Figures| self.goals.iter().find(|goal| !goal.is_met(run)).map(|it| (*it, run[it.metric]));
        let rows = self.runs[0].rated;
        let too_few =
            self.target().filter(|target| most_lost(rows, *target).is_none() || supported(self.runs) < Some(*target));
        match (missed_by(&self.runs[0]), self.runs.iter().find_map(missed_by), too_few) {
            (Some((goal, value)), ..) => {
                let (figure, value) = (goal.metric.label(), goal.metric.show(value.unwrap_or(0.0)));
                let headline = match self.goals.len() {
                    1 => msg!("tune-impossible", figure = figure, goal = goal.show(), value = value),
                    _ => msg!("tune-impossible-together", figure = figure, goal = goal.show(), value = value),
                };
                (Verdict::Impossible, headline)
            }
            (_, _, Some(target)) => {
                let headline = msg!("tune-too-small", rows = rows, target = Metric::MatchRate.show(target));
                (Verdict::SampleTooSmall, headline)
            }
            (_, Some((goal, value)), _) => {
                let (figure, value) = (goal.metric.label(), goal.metric.show(value.unwrap_or(0.0)));
                (Verdict::SampleTooSmall, msg!("tune-unsteady", figure = figure, goal = goal.show(), value = value))
            }
            _ if unchanged => (Verdict::Met, msg!("tune-met-already")),
            _ => (Verdict::Met, msg!("tune-met")),
        }
    }

    fn evidence(&self, study: &Study) -> Vec<Message> {
        let mut notes = Vec::new();
        let state = self.goals.iter().find(|goal| goal.metric == Metric::PeakStateBytes);
        if let Some((goal, within)) = state.zip(self.within.as_ref()) {
            let limit = goal.metric.show(goal.limit);
            notes.push(match within[Metric::MatchRate].filter(|_| goal.is_met(within)) {
                Some(rate) => msg!("tune-note-within", limit = limit, rate = Arg::Share(rate)),
                None => msg!("tune-note-never-within", limit = limit),
            });
        }
        let rows: u64 = self.runs.iter().map(|run| run.rated).sum();
        if let Some((target, least)) = self.target().zip(supported(self.runs)) {
            notes.push(msg!("tune-note-confidence", rate = Metric::MatchRate.show(least), rows = rows));
            // With about ten lost rows to expect, the tail is seen rather than guessed.
            let needed = libm::ceil(10.0 / (1.0 - target) - 1e-6);
            let is_thin = (self.runs[0].rated as f64) < needed && needed.is_finite();
            notes.extend(is_thin.then(|| msg!("tune-note-rows-needed", rows = needed)));
        }
        notes.extend(self.runs[0].state_interval());
        notes.extend(study.caveats.iter().cloned());
        notes.extend((!study.is_generated()).then(|| msg!("tune-note-no-seeds")));
        notes
    }

    fn cautions(&self, survey: &Survey, plan: &Plan, settings: &[Setting]) -> Vec<Message> {
        let chosen = || settings.iter().filter(|setting| self.choice.iter().any(|(id, _)| *id == setting.id));
        let ttls =
            chosen().filter(|it| matches!(it.kind, Kind::InputTtl(_) | Kind::StateTtl)).filter_map(|it| it.value);
        let holds = chosen().filter(|it| !matches!(it.kind, Kind::CacheRows | Kind::CacheTtl));
        let longest = holds.filter_map(|setting| setting.value).map(i64::abs).max().filter(|it| *it > survey.span);
        let has_window =
            survey.joins.iter().any(|it| matches!(join_at(plan, it.node).strategy, Strategy::Window { .. }));
        let misses_rate = self.goals.iter().any(|it| it.metric == Metric::MatchRate && !it.is_met(&self.runs[0]));
        let keeps_more = plan.nodes.iter().find(|node| node.state().is_some_and(State::groups_rows));
        let span = Arg::duration(survey.span / 1000 * 1000);
        let notes = [
            ttls.clone().min().map(|ttl| msg!("tune-note-wall-clock", ttl = Arg::duration(ttl))),
            keeps_more
                .filter(|_| ttls.count() > 0)
                .map(|node| msg!("tune-note-other-state", operator = node.op.name())),
            longest.map(|it| msg!("tune-note-short-run", span = span.clone(), setting = Arg::duration(it))),
            (has_window && misses_rate).then(|| msg!("tune-note-window")),
        ];
        let unused = self.goals.iter().filter(|goal| self.runs[0][goal.metric].is_none());
        notes
            .into_iter()
            .flatten()
            .chain(unused.map(|it| msg!("tune-note-unused", figure = it.metric.label())))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_supports_a_target_only_with_room_to_spare() {
        // With no loss Wilson's limit is n / (n + z²), which reaches 99.7% at 900 rows.
        assert_eq!(most_lost(899, 0.997), None);
        assert_eq!(most_lost(900, 0.997), Some(0));
        // 300 expected, less 1.645 standard deviations of 17.3.
        assert_eq!(most_lost(100_000, 0.997), Some(271));
    }
}
