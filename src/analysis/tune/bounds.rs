//! The bounds, TTLs, windows and watermark delay that lose few enough rows for the least state.
//!
//! Each setting is a lever whose values trade lost rows for bytes. The rows that may be lost are one budget for the
//! whole job, and go to the levers where they save the most.

use super::study::Choice;
use super::survey::{Survey, Surveyed, join_at};
use super::{Study, delays, ladder, sweep};
use joinlab_core::{MINUTE, Message, Millis, SECOND, Side};
use joinlab_planner::edit::settings::{Kind, Owner, Setting};
use joinlab_planner::plan::{NodeId, Strategy};

/// TTL runs on the wall clock, and a shorter one would not outlast a restart.
const LEAST_TTL: Millis = MINUTE;

/// A run must hold this many windows to say how often their edges part a pair.
const LEAST_WINDOWS: i64 = 4;

pub struct Levers<'a> {
    study: &'a Study,
    survey: &'a Survey,
    levers: Vec<Lever>,
}

struct Lever {
    id: String,
    /// In order of cost. Each loses fewer rows than the one before.
    steps: Vec<Candidate>,
}

#[derive(Clone, Copy)]
struct Candidate {
    value: i64,
    lost: u64,
    cost: f64,
}

/// The setting that limits how long this side of a join waits. Where no hint can name an input, the job's TTL does.
pub fn limit_of(study: &Study, node: NodeId, side: Side) -> Option<Setting<'_>> {
    let bound = if side == Side::Left { Kind::UpperBound } else { Kind::LowerBound };
    let (own, others): (Vec<_>, Vec<_>) = study.settings().into_iter().partition(|it| it.owner == Owner::Node(node));
    let is_regular = matches!(join_at(&study.plan, node).strategy, Strategy::Regular(_));
    let own = own.into_iter().find(|setting| setting.kind == bound || setting.kind == Kind::InputTtl(side));
    own.or_else(|| others.into_iter().find(|setting| is_regular && setting.kind == Kind::StateTtl))
}

impl<'a> Levers<'a> {
    pub fn new(study: &'a Study, survey: &'a Survey) -> Result<Self, Message> {
        let mut needs: Vec<(Setting, Vec<Millis>, f64)> = Vec::new();
        for (join, side) in survey.joins.iter().flat_map(|join| Side::BOTH.map(|side| (join, side))) {
            let Some(setting) = limit_of(study, join.node, side) else { continue };
            let place = needs.iter().position(|(known, ..)| known.id == setting.id).unwrap_or(needs.len());
            needs.extend((place == needs.len()).then(|| (setting, Vec::new(), 0.0)));
            needs[place].1.extend(needs_of(study, join, side));
            needs[place].2 += join.price(side);
        }
        let (dimensions, settings) = (study.dimensions(), study.settings());
        let mut levers = Vec::new();
        let mut switched_off = Vec::new();
        for (setting, needs, price) in needs {
            match dimensions.guards_of(&setting, &settings) {
                Some(guards) => {
                    switched_off.extend(guards.into_iter().map(String::from));
                    levers.extend(reach(&setting, needs, price));
                }
                None => switched_off.push(setting.id),
            }
        }
        // A dimension's row is needed for as long as the job runs, however short this run is. To Flink, 0 is no TTL.
        for setting in settings.iter().filter(|setting| switched_off.contains(&setting.id)) {
            levers.push(Lever::new(setting, vec![Candidate { value: 0, lost: 0, cost: 0.0 }]));
        }
        for setting in study.settings().iter().filter(|setting| setting.kind == Kind::WindowSize) {
            let Some(join) = survey.joins.iter().find(|join| setting.owner == Owner::Node(join.node)) else { continue };
            levers.push(window(study, survey, setting, join.price(Side::Left) + join.price(Side::Right))?);
        }
        Ok(Self { study, survey, levers })
    }

    /// The cheapest choice that loses at most so many rows or, if none does, the one that loses the fewest.
    ///
    /// A watermark delay is raised only if late rows are part of the loss. It is never lowered: it guards against
    /// disorder that the workload may not show, and costs little.
    pub fn cheapest(&self, allowed: u64) -> Result<Choice, Message> {
        let mut watermarks = self.study.settings();
        watermarks.retain(|setting| setting.kind == Kind::WatermarkDelay);
        let present = watermarks.iter().filter_map(|setting| setting.value).max();
        let longer = present.map(|it| ladder::spanning(ladder::coarse(), it, it + sweep::lateness(self.survey)));
        let mut best = self.fit(allowed, Choice::new())?;
        for delay in longer.iter().flatten().filter(|delay| Some(**delay) > present) {
            let fitted = self.fit(allowed, watermarks.iter().map(|setting| (setting.id.clone(), *delay)).collect())?;
            if (fitted.excess, fitted.bytes) < (best.excess, best.bytes * 0.99) {
                best = fitted;
            } else if best.excess == 0 {
                break;
            }
        }
        Ok(best.choice)
    }

    /// Shares out the budget, less the rows that are lost whatever the levers do.
    fn fit(&self, allowed: u64, fixed: Choice) -> Result<Fitted, Message> {
        let mut budget = allowed;
        loop {
            let steps = share(&self.levers, budget);
            let levers = self.levers.iter().zip(&steps).map(|(lever, step)| (lever.id.clone(), step.value));
            let choice: Choice = fixed.iter().cloned().chain(levers).collect();
            let plan = self.study.with(&choice)?.1;
            let excess = self.survey.lost(&plan).saturating_sub(allowed);
            if excess == 0 || budget == 0 {
                return Ok(Fitted { choice, excess, bytes: self.survey.state(&plan)[1] });
            }
            let spent = steps.iter().map(|step| step.lost).sum::<u64>().min(budget);
            budget = spent.saturating_sub(excess.max(spent / 20));
        }
    }
}

struct Fitted {
    choice: Choice,
    /// Rows lost beyond those allowed.
    excess: u64,
    bytes: f64,
}

/// How long this side must be kept for each row that depends on it.
fn needs_of(study: &Study, surveyed: &Surveyed, side: Side) -> Vec<Millis> {
    let strategy = &join_at(&study.plan, surveyed.node).strategy;
    let needs = surveyed.cases.iter().filter_map(|case| match strategy {
        // A row has expired at the very end of its TTL.
        Strategy::Regular(_) => case.waits[side].map(|wait| wait.length + 1),
        Strategy::Interval(interval) => {
            let strict = if side == Side::Left { interval.upper.strict } else { interval.lower.strict };
            delays::deciding(case, strategy).filter(|it| it.0 == side).map(|(_, length)| length + i64::from(strict))
        }
        _ => None,
    });
    needs.collect()
}

/// A bound or TTL. A bound that lies on the far side of zero is a rule of the business, and stays.
fn reach(setting: &Setting, mut needs: Vec<Millis>, price: f64) -> Option<Lever> {
    let sign = if setting.kind == Kind::LowerBound { -1 } else { 1 };
    let least = if setting.kind.is_optional() { LEAST_TTL } else { 0 };
    needs.sort_unstable();
    let steps = ladder::fine().filter(|length| *length >= least).map(|length| Candidate {
        value: sign * length,
        lost: (needs.len() - needs.partition_point(|need| *need <= length)) as u64,
        cost: length as f64 * price,
    });
    setting.value.is_none_or(|value| sign * value >= 0).then(|| Lever::new(setting, steps.collect()))
}

fn window(study: &Study, survey: &Survey, setting: &Setting, price: f64) -> Result<Lever, Message> {
    let longest = (survey.span / LEAST_WINDOWS).max(setting.value.unwrap_or(0)).max(SECOND);
    let step = |size: Millis| {
        let lost = survey.lost(&study.with(&[(setting.id.clone(), size)])?.1);
        Ok(Candidate { value: size, lost, cost: size as f64 * price })
    };
    let sizes = ladder::coarse().filter(|size| (SECOND..=longest).contains(size));
    Ok(Lever::new(setting, sizes.map(step).collect::<Result<_, Message>>()?))
}

impl Lever {
    fn new(setting: &Setting, mut steps: Vec<Candidate>) -> Self {
        let mut fewest = u64::MAX;
        steps.retain(|step| step.lost < fewest && std::mem::replace(&mut fewest, step.lost) > 0);
        Self { id: setting.id.clone(), steps }
    }
}

/// One step of each lever: the cheapest that together lose at most `budget` rows, or else each lever's last.
///
/// Adds one lever at a time, and keeps only the combinations that no other beats on both loss and cost.
fn share(levers: &[Lever], budget: u64) -> Vec<Candidate> {
    let mut front: Vec<(u64, f64, Vec<Candidate>)> = vec![(0, 0.0, Vec::new())];
    for lever in levers {
        let pairs = front.iter().flat_map(|partial| lever.steps.iter().map(move |step| (partial, step)));
        let sums = pairs.map(|((lost, cost, steps), step)| (lost + step.lost, cost + step.cost, steps, *step));
        let mut sums: Vec<_> = sums.filter(|sum| sum.0 <= budget).collect();
        sums.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let mut cheapest = f64::INFINITY;
        sums.retain(|sum| sum.1 < cheapest && std::mem::replace(&mut cheapest, sum.1) > 0.0);
        front = sums.into_iter().map(|(lost, cost, steps, step)| (lost, cost, [steps, &[step][..]].concat())).collect();
    }
    let most_generous = || levers.iter().filter_map(|lever| lever.steps.last().copied()).collect();
    front.pop().map_or_else(most_generous, |(_, _, steps)| steps)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lever(price: f64, losses: &[u64]) -> Lever {
        let steps = (1..).zip(losses).map(|(value, lost)| Candidate { value, lost: *lost, cost: value as f64 * price });
        Lever { id: String::new(), steps: steps.collect() }
    }

    #[test]
    fn the_budget_goes_where_it_saves_the_most() {
        let levers = [lever(1.0, &[9, 4, 0]), lever(10.0, &[8, 5, 1])];
        let values = |budget| share(&levers, budget).iter().map(|step| step.value).collect::<Vec<_>>();
        assert_eq!(values(17), [1, 1]);
        assert_eq!(values(9), [3, 1]);
        assert_eq!(values(5), [3, 2]);
        assert_eq!(values(0), [3, 3], "nothing fits, so each lever is at its most generous");
    }
}
