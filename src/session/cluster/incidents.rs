//! Faults, outages, checkpoints and restarts along the run, and those that the user can place on it.

use crate::document::CompiledScenario;
use joinlab_core::{Arg, Duration, Message, Millis, ProcTime, SECOND, msg};
use joinlab_engine::cluster::{Checkpoint, Outcome, Restart};
use joinlab_planner::plan::Feed;
use joinlab_planner::plan::runtime::Runtime;
use joinlab_protocol::cluster::IncidentKind::{Completed, Harmful, Running};
use joinlab_protocol::cluster::{Incident, IncidentKind, Offer, Track};
use joinlab_scenario::Scenario;
use joinlab_scenario::run::Run;
use joinlab_scenario::workload::{Fault, FaultKind};
use joinlab_views::{Mishap, NewIncident};

/// More checkpoints than this are thinned, apart from those that have not completed.
const DRAWN: usize = 150;

fn incident(from: ProcTime, to: ProcTime, kind: IncidentKind, text: Message) -> Incident {
    Incident { times: [from, to].map(|time| time.0 as f64), kind, text }
}

pub fn tracks(compiled: &CompiledScenario, head: &Run) -> Vec<Track> {
    let (scenario, engine) = (&compiled.scenario, head.engine());
    let start = scenario.workload.start();
    let generated = scenario.workload.tables.iter().filter(|_| !scenario.workload.is_listed());
    let faults = generated.flat_map(|(table, spec)| spec.faults.iter().filter_map(move |it| fault(table, it, start)));
    let databases = scenario.cluster.iter().flat_map(|cluster| &cluster.databases);
    let outages = databases.flat_map(|(table, database)| {
        database.outages.iter().map(move |outage| {
            let (from, length) = (start + outage.from.0, outage.length.0);
            let text = msg!("cluster-incident-database", table = table, from = from, length = Arg::duration(length));
            incident(from, from + length, Harmful, text)
        })
    });
    let (every, now) = (engine.checkpoints().len().div_ceil(DRAWN).max(1), head.position().at);
    let checkpoints = engine.checkpoints().iter().map(|it| checkpoint(it, now)).enumerate();
    let checkpoints = checkpoints.filter(|(place, it)| it.kind != Completed || place % every == 0).map(|(_, it)| it);
    let tracks = [
        (msg!("cluster-track-faults"), faults.chain(outages).collect::<Vec<_>>()),
        (msg!("cluster-track-checkpoints"), checkpoints.collect()),
        (msg!("cluster-track-restarts"), engine.restarts().iter().map(restart).collect()),
    ];
    tracks.into_iter().filter(|(_, spans)| !spans.is_empty()).map(|(name, spans)| Track { name, spans }).collect()
}

fn fault(table: &str, fault: &Fault, start: ProcTime) -> Option<Incident> {
    let (from, length, partition) = (start + fault.from.0, Arg::duration(fault.length.0), fault.partition);
    let text = match fault.kind {
        _ if !fault.has_effect() => return None,
        FaultKind::Lag => {
            msg!(
                "cluster-incident-lag",
                table = table,
                partition = partition,
                from = from,
                by = Arg::duration(fault.by.0)
            )
        }
        FaultKind::Silence => {
            msg!("cluster-incident-silence", table = table, partition = partition, from = from, length = length)
        }
        FaultKind::Outage => {
            msg!("cluster-incident-outage", table = table, partition = partition, from = from, length = length)
        }
        FaultKind::Backlog => msg!("cluster-incident-backlog", table = table, from = from, length = length),
    };
    Some(incident(from, start + fault.over(), Harmful, text))
}

fn checkpoint(it: &Checkpoint, now: ProcTime) -> Incident {
    let (ended, outcome) = it.ended.unzip();
    let (number, bytes, took) = (it.number, Arg::Bytes(it.bytes), Arg::rough_duration(ended.unwrap_or(now) - it.began));
    let (kind, text) = match outcome {
        Some(Outcome::Completed) => {
            let barriers = Arg::duration(it.barriers.unwrap_or(0));
            (
                Completed,
                msg!("cluster-incident-completed", number = number, bytes = bytes, took = took, barriers = barriers),
            )
        }
        Some(Outcome::Expired) => {
            (Harmful, msg!("cluster-incident-expired", number = number, bytes = bytes, took = took))
        }
        Some(Outcome::Aborted) => {
            (Harmful, msg!("cluster-incident-unfinished", number = number, bytes = bytes, took = took))
        }
        None => (Running, msg!("cluster-incident-running", number = number, bytes = bytes, took = took)),
    };
    incident(it.began, ended.unwrap_or(now), kind, text)
}

fn restart(it: &Restart) -> Incident {
    incident(it.at, it.until, Harmful, it.sentence())
}

/// The incidents that can be added, and their prompt. They go at the cursor, unless that is at either end of the run.
pub fn offers(compiled: &CompiledScenario, run: &Run) -> (Message, Vec<Offer>) {
    let (plan, workload) = (compiled.plan(), &compiled.scenario.workload);
    let cursor = Some(run.position().at - workload.start()).filter(|it| (1..workload.length()).contains(it));
    let from = cursor.filter(|_| run.ending().is_none()).unwrap_or_else(|| quietest_time(&compiled.scenario));
    let crash = if Runtime::read(plan).is_ok_and(|runtime| runtime.restarts.is_some()) {
        msg!("cluster-offer-crash")
    } else {
        msg!("cluster-offer-crash-with-checkpoints")
    };
    let mut mishaps = vec![(crash, Mishap::Crash)];
    for (id, table) in plan.tables.iter().enumerate().filter(|(id, _)| plan.reads(*id)) {
        let name = &table.name;
        if plan.source_of(id).is_none() {
            mishaps.push((msg!("cluster-offer-database", table = name), Mishap::DatabaseOutage(name.clone())));
        } else if table.feed != Feed::Database && !workload.is_listed() {
            mishaps.extend([
                (msg!("cluster-offer-lag", table = name), Mishap::Lag(name.clone())),
                (msg!("cluster-offer-silence", table = name), Mishap::Silence(name.clone())),
                (msg!("cluster-offer-outage", table = name), Mishap::Outage(name.clone())),
                (msg!("cluster-offer-backlog", table = name), Mishap::Backlog(name.clone())),
            ]);
        }
    }
    let length = Duration(whole_seconds(workload.length() / 10));
    let offers =
        mishaps.into_iter().map(|(label, mishap)| (label, NewIncident { mishap, from: Duration(from), length }));
    (msg!("cluster-offers", time = workload.start() + from), offers.collect())
}

/// The middle of the longest stretch in which no incident begins, so that a new one does not hide behind another.
fn quietest_time(scenario: &Scenario) -> Millis {
    let length = scenario.workload.length();
    let mut times: Vec<_> = scenario.incident_times().into_iter().filter(|time| *time < length).collect();
    times.extend([0, length]);
    times.sort_unstable();
    let longest = times.windows(2).max_by_key(|stretch| stretch[1] - stretch[0]).expect("it has both ends");
    whole_seconds(longest[0].midpoint(longest[1]))
}

fn whole_seconds(millis: Millis) -> Millis {
    (millis / SECOND * SECOND).max(SECOND)
}
