//! The recommended settings on a bad day: the same trial, on a workload to which something has happened.

use std::rc::Rc;

use super::{Study, Trial};
use crate::scale::{Sample, Strain};
use crate::shape::{main_join, scanned_tables};
use joinlab_core::{MINUTE, Message, Millis};
use joinlab_planner::edit::ttl;
use joinlab_planner::plan::Plan;
use joinlab_scenario::Scenario;
use joinlab_scenario::run::Run;
use joinlab_scenario::workload::{CATCH_UP, Fault, FaultKind, Workload};
use joinlab_views::LookupLoad;
use joinlab_views::tuning::{Figures, OUTAGE, Trouble};

const PEAK: f64 = 3.0;
const STALL: Millis = 30 * MINUTE;
const DOWNTIME: Millis = 5 * MINUTE;

/// Works through the troubles one run at a time.
pub struct BadDay {
    sql: String,
    running: Option<Trial>,
}

impl BadDay {
    /// `None` for listed rows, to which nothing can be made to happen.
    pub fn new(study: &Study, sql: &str) -> Option<Self> {
        let workload = &study.data().workload;
        (workload.is_replayed() || !workload.is_listed()).then(|| Self { sql: sql.into(), running: None })
    }

    /// The trouble's figures once its run is over, and until then how far that has got.
    pub fn advance(
        &mut self,
        study: &Study,
        trouble: Trouble,
        max_steps: u64,
    ) -> Result<Result<Figures, Message>, f64> {
        let mut trial = match self.running.take().map_or_else(|| self.start(study, trouble), Ok) {
            Ok(trial) => trial,
            Err(cause) => return Ok(Err(cause)),
        };
        if !trial.advance(max_steps) {
            return Err(self.running.insert(trial).progress());
        }
        let loads = load_while_catching_up(&trial, trouble);
        Ok(trial.finish().map(|mut figures| {
            super::trial::add_lookups(&mut figures, &loads);
            figures
        }))
    }

    fn start(&self, study: &Study, trouble: Trouble) -> Result<Trial, Message> {
        let plan: Rc<Plan> = study.compile(&self.sql)?;
        let sample: Sample = study.sample_for(&plan)?.changed(&plan, |workload| afflict(workload, &plan, trouble));
        // A TTL can drop a change without losing a match.
        let audits = ttl::states(&plan).iter().any(|state| state.ttl.is_some());
        let run = Run::new(plan, &Scenario { sql: self.sql.clone(), ..sample.scenario.clone() })?;
        Ok(Trial::new(&sample, run, audits))
    }
}

/// Faults begin in the middle of the run, which goes on until they are over.
fn afflict(workload: &mut Workload, plan: &Plan, trouble: Trouble) {
    let streams = main_join(plan).map(|join| scanned_tables(plan, join)).unwrap_or_default();
    let every = (0..plan.tables.len()).filter(|table| plan.source_of(*table).is_some()).collect();
    let (kind, length, tables) = match trouble {
        Trouble::Peak => return workload.rate = (workload.rate * PEAK).min(Workload::MAX_RATE),
        Trouble::Stall => (FaultKind::Outage, STALL, streams.last().copied().into_iter().collect::<Vec<_>>()),
        Trouble::Backlog => (FaultKind::Backlog, OUTAGE, every),
        Trouble::Restart => (FaultKind::Backlog, DOWNTIME, every),
    };
    let fault = Fault::new(kind, workload.duration.0 / 2, length);
    workload.duration.0 = workload.duration.0.max(fault.over() + DOWNTIME);
    for table in tables {
        workload.tables.get_mut(&plan.tables[table].name).into_iter().for_each(|spec| spec.faults.push(fault.clone()));
    }
}

/// A trial's rate of queries is an average. What matters here is the rate while the job catches up.
fn load_while_catching_up(trial: &Trial, trouble: Trouble) -> Vec<LookupLoad> {
    let catching_up = CATCH_UP as f64;
    let strain = match trouble {
        Trouble::Peak | Trouble::Stall => return Vec::new(),
        Trouble::Backlog => Strain { traffic: catching_up, since_start: None },
        Trouble::Restart => Strain { traffic: catching_up, since_start: Some(DOWNTIME / (CATCH_UP - 1)) },
    };
    trial.meter().lookups_under(trial.run().plan(), strain)
}
