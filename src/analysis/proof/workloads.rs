//! The workloads on which a fix is tried.
//!
//! A TTL of a day does nothing in a run of an hour. So unless the scenario's workload outlasts what the fix sets, the fix
//! also runs on a longer one. That one is a sample, which keeps it quick while watermarks advance as at the full rate.

use super::Job;
use joinlab_core::{DAY, Millis};
use joinlab_planner::edit::settings::{self, Kind};
use joinlab_planner::edit::ttl;
use joinlab_scenario::Scenario;
use joinlab_scenario::workload::{Duration, Workload};
use joinlab_views::proof::Sample;

/// A generated workload with more events than this is sampled, even at its own length.
const MOST_OWN_EVENTS: u64 = 150_000;
/// The least and the most events of a sample. Within these it has as many as the scenario.
const SAMPLE_EVENTS: [u64; 2] = [1_000, 20_000];
/// A workload outlasts a setting if it is this many times as long: half its rows come after the first could expire.
const OUTLASTS: Millis = 2;
/// A workload that does not is made this many times as long as the setting.
const STRETCHED: Millis = 4;

/// The longest that a generated workload can be.
const LONGEST: Millis = 60 * DAY;

/// `None` stands for the scenario's own rows.
pub fn needed(before: Option<&Job>, after: &Job) -> Vec<Option<Sample>> {
    // Samples that depend only on the job without the fix let its runs be shared.
    let job = before.unwrap_or(after);
    let workload = &job.scenario.workload;
    let is_large = !workload.is_listed() && workload.estimated_events(&job.plan) > MOST_OWN_EVENTS;
    let mut samples = vec![is_large.then(|| sample_of(job, workload.length()))];
    let longest = before.map_or(0, |before| longest_new_setting(before, after));
    let length = longest.saturating_mul(STRETCHED).min(LONGEST);
    if workload.length() < longest.saturating_mul(OUTLASTS).min(LONGEST) {
        samples.push(Some(sample_of(job, length)));
    }
    samples
}

/// The longest setting of the fix, if it is so long that no workload outlasts it.
pub fn out_of_reach(before: Option<&Job>, after: &Job) -> Option<Millis> {
    let longest = longest_new_setting(before?, after);
    (longest.saturating_mul(OUTLASTS) > LONGEST.max(after.scenario.workload.length())).then_some(longest)
}

/// The longest bound, window, delay or TTL that the fix brings in or changes.
fn longest_new_setting(before: &Job, after: &Job) -> Millis {
    let lengths = |job: &Job| {
        let settings = settings::list(&job.plan, &job.scenario.sql).into_iter().filter(|it| it.kind != Kind::CacheRows);
        let mut lengths: Vec<_> = settings.filter_map(|setting| Some((setting.id, setting.value?.abs()))).collect();
        // A hint for a `GROUP BY` has no slider.
        let hints =
            ttl::states(&job.plan).into_iter().filter_map(|state| Some((state.hint()?.key.clone(), state.ttl?)));
        lengths.extend(hints);
        lengths
    };
    let old = lengths(before);
    lengths(after).into_iter().filter(|length| !old.contains(length)).map(|(_, millis)| millis).max().unwrap_or(0)
}

fn sample_of(job: &Job, length_ms: Millis) -> Sample {
    let own = &job.scenario.workload;
    let budget = own.estimated_events(&job.plan).clamp(SAMPLE_EVENTS[0], SAMPLE_EVENTS[1]);
    let whole = generated(own, Sample { length_ms, one_in: own.one_in });
    let of_dimensions = Workload { rate: 0.0, ..whole.clone() }.estimated_events(&job.plan);
    let of_entities = whole.estimated_events(&job.plan).saturating_sub(of_dimensions);
    // The generator makes a large dimension smaller only in a sample.
    let least = if of_dimensions > MOST_OWN_EVENTS { 2 } else { 1 };
    let factor = of_entities.div_ceil(budget).max(least);
    Sample { length_ms, one_in: u32::try_from(factor).unwrap_or(u32::MAX).saturating_mul(own.one_in) }
}

/// As long, with an eighth of the rows.
pub fn thinner(job: &Job, sample: Option<Sample>) -> Sample {
    let sample = sample.unwrap_or_else(|| sample_of(job, job.scenario.workload.length().clamp(1, LONGEST)));
    Sample { one_in: sample.one_in.saturating_mul(8), ..sample }
}

/// The scenario on the sample. Its cluster is left out, since a sample does not load it as the full rate would.
pub fn sampled(scenario: &Scenario, sample: Option<Sample>) -> Scenario {
    let mut scenario = scenario.clone();
    if let Some(sample) = sample {
        scenario.workload = generated(&scenario.workload, sample);
        scenario.cluster = None;
    }
    scenario
}

/// Listed and imported rows cannot be made longer, so the workload's generator stands in for them.
fn generated(own: &Workload, sample: Sample) -> Workload {
    let mut workload = own.generated();
    workload.events = None;
    workload.one_in = sample.one_in;
    workload.duration = Duration(sample.length_ms);
    // A dimension changes no more often in all than in the scenario. More changes would keep its rows from expiring.
    let slower = (own.duration.0 as f64 / sample.length_ms as f64).min(1.0);
    let most = SAMPLE_EVENTS[1] as f64 / 4.0 * 1000.0 / sample.length_ms as f64;
    for table in workload.tables.values_mut() {
        table.update_rate = (table.update_rate * slower).min(most);
    }
    workload
}
