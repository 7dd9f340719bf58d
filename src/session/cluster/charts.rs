//! The charts of a run on a cluster.

use crate::charts::{Line, Sketch};
use joinlab_analysis::diagnosis::{Shares, Spell, chain_name};
use joinlab_core::msg;
use joinlab_engine::cluster::Status;
use joinlab_planner::plan::Plan;
use joinlab_scenario::run::Sample;
use joinlab_views::Unit;

/// None without a cluster. A line that never leaves 0 is left out.
pub fn charts(plan: &Plan, samples: &[Sample]) -> Vec<Sketch> {
    let Some(start) = samples.first().and_then(|sample| sample.cluster.as_ref()) else { return Vec::new() };
    let named = |name: &str| msg!("chart-name", name = name);
    let line = |name, value: &dyn Fn(&Status) -> f64| -> Line {
        (name, samples.iter().map(|sample| sample.cluster.as_ref().map(value)).collect())
    };
    let of_chains = |share: fn(&Shares) -> f64| -> Vec<Line> {
        let highest = |chain, sample: &Sample| {
            Spell::at(samples, sample.moment)?.shares(chain).iter().map(share).reduce(f64::max)
        };
        let chains = start.chains.iter().enumerate();
        chains
            .map(|(at, it)| (named(&chain_name(plan, &it.nodes)), samples.iter().map(|it| highest(at, it)).collect()))
            .collect()
    };
    let sources = start.sources.iter().enumerate();
    let lags = sources.map(|(at, it)| line(named(&plan.tables[it.table].name), &|it| it.sources[at].lag as f64));
    let lookups = start.lookups.iter().enumerate();
    // By Little's law, the mean number in flight is the time that all requests took over the time that passed.
    let in_flight = |at: usize, sample: &Sample| {
        let spell = Spell::at(samples, sample.moment)?;
        spell.statuses().map(|[before, after]| (after.lookups[at].spent - before.lookups[at].spent) / spell.millis())
    };
    let requests = lookups
        .map(|(at, it)| (named(&plan.tables[it.table].name), samples.iter().map(|it| in_flight(at, it)).collect()));
    let memory = vec![
        line(msg!("cluster-chart-fullest"), &|it| it.memory.iter().copied().fold(0.0, f64::max)),
        line(msg!("cluster-chart-expired"), &|it| it.expired_memory),
    ];
    let sink = vec![
        line(msg!("cluster-repeated"), &|it| it.repeated as f64),
        line(msg!("cluster-chart-uncommitted"), &|it| it.uncommitted as f64),
    ];
    let mut charts = vec![
        ("source-lag", msg!("cluster-chart-lag"), Unit::Duration, lags.collect()),
        ("busy", msg!("cluster-chart-busy"), Unit::Share, of_chains(|it| it.occupied().min(1.0))),
        ("backpressure", msg!("cluster-chart-backpressure"), Unit::Share, of_chains(|it| it.backpressured)),
        ("in-flight", msg!("cluster-chart-in-flight"), Unit::Number, requests.collect()),
        ("sink", msg!("cluster-chart-sink"), Unit::Count, sink),
        ("memory", msg!("cluster-chart-memory"), Unit::Bytes, memory),
    ];
    for (.., lines) in &mut charts {
        lines.retain(|(_, values)| values.iter().flatten().any(|value| *value > 0.001));
    }
    charts
}
