//! Adds a crash, an outage or a partition fault to those that a scenario has.

use super::Scenario;
use crate::workload::{Fault, FaultKind};
use joinlab_core::{Duration, Message, Millis, SECOND, msg};
use joinlab_engine::cluster::Outage;
use joinlab_planner::plan::Plan;
use joinlab_planner::plan::runtime::Runtime;
use joinlab_views::{Mishap, NewIncident};

impl Scenario {
    pub fn with_incident(&self, plan: &Plan, incident: &NewIncident) -> Result<Self, Message> {
        let NewIncident { mishap, from, length } = incident;
        let mut next = self.clone();
        match mishap {
            Mishap::Crash => {
                // A job without checkpoints would not restart.
                if Runtime::read(plan).is_ok_and(|runtime| runtime.restarts.is_none()) {
                    let interval = (length.0 * 3 / 4 / SECOND * SECOND).max(SECOND);
                    next = self.with_control(plan, "cluster.sql.checkpoint_interval", interval as f64)?;
                }
                add_once(&mut next.cluster.get_or_insert_default().crashes, *from)?;
            }
            Mishap::DatabaseOutage(table) => {
                let database = next.cluster.get_or_insert_default().databases.entry(table.clone()).or_default();
                add_once(&mut database.outages, Outage { from: *from, length: *length })?;
            }
            Mishap::Lag(table) => next.add_fault(table, Fault { by: *length, ..fault(FaultKind::Lag, incident) })?,
            Mishap::Silence(table) => next.add_fault(table, fault(FaultKind::Silence, incident))?,
            Mishap::Outage(table) => next.add_fault(table, fault(FaultKind::Outage, incident))?,
            Mishap::Backlog(table) => next.add_fault(table, fault(FaultKind::Backlog, incident))?,
        }
        next.check_cluster(plan)?;
        Ok(next)
    }

    /// When each incident begins, since the start.
    pub fn incident_times(&self) -> Vec<Millis> {
        let faults = self.workload.tables.values().flat_map(|spec| &spec.faults).filter(|fault| fault.has_effect());
        let mut times: Vec<Duration> = faults.map(|fault| fault.from).collect();
        if let Some(cluster) = &self.cluster {
            times.extend(&cluster.crashes);
            times.extend(cluster.databases.values().flat_map(|database| &database.outages).map(|outage| outage.from));
        }
        times.into_iter().map(|time| time.0).collect()
    }

    fn add_fault(&mut self, table: &str, fault: Fault) -> Result<(), Message> {
        let spec = self.workload.tables.get_mut(table).ok_or_else(|| msg!("workload-unknown-table", table = table))?;
        spec.faults.retain(Fault::has_effect);
        add_once(&mut spec.faults, fault)
    }
}

fn fault(kind: FaultKind, incident: &NewIncident) -> Fault {
    Fault::new(kind, incident.from.0, incident.length.0)
}

fn add_once<T: PartialEq>(incidents: &mut Vec<T>, incident: T) -> Result<(), Message> {
    if incidents.contains(&incident) {
        return Err(msg!("work-incident-exists"));
    }
    incidents.push(incident);
    Ok(())
}
