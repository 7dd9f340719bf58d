//! The subtask that is never idle, and why.

use super::{Diagnosis, Shares, Spell, chain_name};
use joinlab_core::{Arg, Message, msg, text};
use joinlab_engine::Engine;
use joinlab_engine::cluster::LookupStatus;
use joinlab_planner::plan::Plan;

/// A thread that is occupied for this share of the time is a bottleneck.
const SATURATED: f64 = 0.9;
/// It is one subtask's trouble if the others are on average occupied for less than this.
const SPARE: f64 = 0.6;

pub fn find(engine: &Engine, spell: &Spell) -> Option<Diagnosis> {
    let (plan, [before, after]) = (engine.plan(), spell.statuses()?);
    let (backlog, lag) = (after.backlog(), Arg::rough_duration(after.lag()));
    let effect = match backlog {
        0 => msg!("diagnosis-no-lag"),
        _ if after.lag() < before.lag() => msg!("diagnosis-catching-up", rows = backlog, lag = lag),
        _ => msg!("diagnosis-lag", rows = backlog, lag = lag),
    };
    let Some((chain, subtask, shares)) = spell.busiest().filter(|it| it.2.occupied() >= SATURATED) else {
        let paused = after.sources.iter().filter(|source| source.paused > 0).max_by_key(|source| source.backlog)?;
        let table = &plan.tables[paused.table].name;
        let text = msg!("diagnosis-alignment", table = table, partitions = paused.paused, effect = effect);
        return Some(Diagnosis::new("alignment", text));
    };
    let nodes = &after.chains[chain].nodes;
    let lookups = before.lookups.iter().zip(&after.lookups).filter(|(_, it)| nodes.contains(&it.node));
    let slowest = lookups.max_by(|one, other| (one.1.spent - one.0.spent).total_cmp(&(other.1.spent - other.0.spent)));
    if let Some((before, after)) = slowest.filter(|_| shares.waiting > shares.busy) {
        let cause = database(plan, spell, [before, after], shares);
        return Some(Diagnosis::new("database", msg!("diagnosis-because", cause = cause, effect = effect)));
    }
    let (name, all) = (chain_name(plan, nodes), spell.shares(chain));
    let others = (all.iter().map(|it| it.occupied()).sum::<f64>() - shares.occupied()) / (all.len().max(2) - 1) as f64;
    let (busy, rate) = (Arg::Share(shares.occupied().min(1.0)), libm::round(shares.rate));
    let hot = engine.hot_keys(nodes[0], 1).into_iter().find(|(_, share)| share * all.len() as f64 > 1.0);
    let (kind, cause) = match hot {
        _ if all.len() == 1 || others >= SPARE => {
            ("saturated", msg!("diagnosis-saturated", chain = name, subtasks = all.len(), busy = busy, rate = rate))
        }
        Some((key, share)) => {
            let (key, share, others) = (text::plain_or_null(&key), Arg::Share(share), Arg::Share(others));
            let cause = msg!(
                "diagnosis-hot-key",
                chain = name,
                subtask = subtask,
                busy = busy,
                others = others,
                key = key,
                share = share
            );
            ("hot-key", cause)
        }
        None => (
            "uneven",
            msg!("diagnosis-uneven", chain = name, subtask = subtask, busy = busy, others = Arg::Share(others)),
        ),
    };
    Some(Diagnosis::new(kind, msg!("diagnosis-because", cause = cause, effect = effect)))
}

fn database(plan: &Plan, spell: &Spell, [before, after]: [&LookupStatus; 2], shares: Shares) -> Message {
    let (table, queries) = (&plan.tables[after.table].name, after.queries - before.queries);
    let (spent, queued) = (after.spent - before.spent, after.queued - before.queued);
    let (latency, rate) = (Arg::Duration(libm::round(spent / queries.max(1) as f64)), libm::round(shares.rate));
    let (errors, retries) = (after.errors - before.errors, after.retries - before.retries);
    match after.asynchronous {
        _ if before.down || after.down => msg!("diagnosis-outage", table = table),
        _ if errors > 0 => msg!("diagnosis-errors", table = table, errors = errors, queries = queries),
        _ if retries > 0 => msg!("diagnosis-retries", table = table, retries = retries, rate = rate),
        _ if queries == 0 => msg!("diagnosis-no-answer", table = table),
        _ if queued > spent / 2.0 => {
            let (served, queued) = (libm::round(spell.per_second(queries)), Arg::Share(queued / spent));
            msg!("diagnosis-overloaded", table = table, served = served, latency = latency, queued = queued)
        }
        Some(it) => msg!("diagnosis-async", table = table, capacity = it.capacity, latency = latency, rate = rate),
        None => msg!("diagnosis-sync", table = table, latency = latency, rate = rate),
    }
}

pub fn healthy(plan: &Plan, spell: &Spell) -> Option<Diagnosis> {
    let (chain, _, shares) = spell.busiest()?;
    let name = chain_name(plan, &spell.last.cluster.as_ref()?.chains[chain].nodes);
    Some(Diagnosis::new("healthy", msg!("diagnosis-healthy", chain = name, busy = Arg::Share(shares.occupied()))))
}
