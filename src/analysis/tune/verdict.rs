//! What may be claimed from a search's runs.

use super::Study;
use super::search::Evidence;
use super::study::Choice;
use super::survey::Survey;
use joinlab_core::{Message, msg};
use joinlab_planner::edit::settings;
use joinlab_views::tuning::{Change, Figures, Goal, Metric, Recommendation, Requirements, Verdict};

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

/// The least value of this match rate that all the runs together support.
pub fn supported(target: Goal, runs: &[Figures]) -> Option<f64> {
    let rows: f64 = runs.iter().map(|run| target.rated(run) as f64).sum();
    let matched: Option<f64> = runs.iter().map(|run| Some(target.value(run)? * target.rated(run) as f64)).sum();
    Some(lower_limit(matched? / rows, rows))
}

pub struct Outcome<'a> {
    pub study: &'a Study,
    pub survey: &'a Survey,
    pub requirements: &'a Requirements,
    /// The goal for `correct` that a target implies.
    pub floor: Option<Goal>,
    pub choice: &'a Choice,
    pub evidence: &'a Evidence,
}

impl Outcome<'_> {
    pub fn recommendation(&self) -> Result<Recommendation, Message> {
        let (sql, plan) = self.study.with(self.choice)?;
        let (old, new) = (self.study.settings(), settings::list(&plan, &sql));
        let change = |(id, _): &(String, i64)| {
            let [before, after] = [&old, &new].map(|settings| settings.iter().find(|setting| setting.id == *id));
            let (before, to) = (before?, after?.value);
            (before.value != to).then(|| Change { dial: self.study.dial(before), to })
        };
        let changes: Vec<_> = self.choice.iter().filter_map(change).collect();
        let (verdict, headline) = self.verdict(changes.is_empty());
        let notes = self.notes(&plan, &new)?;
        drop(new);
        Ok(Recommendation {
            requirements: self.requirements.clone(),
            verdict,
            headline,
            changes,
            sql,
            before: self.survey.written.clone(),
            after: self.after().clone(),
            confirmations: self.evidence.runs[1..].to_vec(),
            notes,
            bad_day: Vec::new(),
        })
    }

    /// The figures on the scenario's seed.
    pub fn after(&self) -> &Figures {
        &self.evidence.runs[0]
    }

    pub fn targets(&self) -> impl Iterator<Item = Goal> {
        self.requirements.goals.iter().copied().filter(|goal| goal.metric == Metric::MatchRate)
    }

    fn verdict(&self, unchanged: bool) -> (Verdict, Message) {
        let (goals, after) = (&self.requirements.goals, self.after());
        let shown = |goal: Goal, run: &Figures| goal.metric.show(goal.value(run).unwrap_or(0.0));
        if let Some(goal) = goals.iter().find(|goal| !goal.is_met(after)) {
            let (figure, value) = (goal.label(), shown(*goal, after));
            let headline = match goals.len() {
                1 => msg!("tune-impossible", figure = figure, goal = goal.show(), value = value),
                _ => msg!("tune-impossible-together", figure = figure, goal = goal.show(), value = value),
            };
            return (Verdict::Impossible, headline);
        }
        if let Some(floor) = self.floor.filter(|floor| !floor.is_met(after) && floor.value(after).is_some()) {
            let (from, to) = (shown(floor, &self.survey.written), shown(floor, after));
            return (Verdict::Impossible, msg!("tune-less-correct", from = from, to = to));
        }
        if let Some(cause) = self.study.short_export.clone().filter(|_| self.requirements.moves_state()) {
            return (Verdict::SampleTooSmall, msg!("tune-export-too-short", cause = cause));
        }
        let is_unproven = |target: &Goal| {
            most_lost(target.rated(after), target.limit).is_none()
                || supported(*target, &self.evidence.runs) < Some(target.limit)
        };
        if let Some(target) = self.targets().find(is_unproven) {
            let (rows, target) = (target.rated(after), Metric::MatchRate.show(target.limit));
            return (Verdict::SampleTooSmall, msg!("tune-too-small", rows = rows, target = target));
        }
        let miss = |goal: &Goal| Some((*goal, self.evidence.runs_for(*goal).find(|run| !goal.is_met(run))?));
        if let Some((goal, run)) = goals.iter().find_map(miss) {
            let headline = msg!("tune-unsteady", figure = goal.label(), goal = goal.show(), value = shown(goal, run));
            return (Verdict::SampleTooSmall, headline);
        }
        (Verdict::Met, if unchanged { msg!("tune-met-already") } else { msg!("tune-met") })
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
