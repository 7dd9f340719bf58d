//! Runs a case's rows through the engine alone, for the benchmarks.

use std::rc::Rc;

use crate::workload::case::Case;
use joinlab_engine::{Engine, Failure};
use joinlab_planner::plan::Plan;

/// The engine is handed back, so that the time to free its state is not counted.
pub struct Replayed {
    pub engine: Engine,
    pub rows_out: usize,
    /// Before the flush.
    pub state_bytes: u64,
}

pub fn replay(plan: Rc<Plan>, case: Case) -> Result<Replayed, Failure> {
    let (mut engine, mut rows_out) = (Engine::new(plan, &case.partitions), 0);
    for event in case.events {
        engine.push(event)?;
        rows_out += engine.drain_output().count();
    }
    let state_bytes = engine.state_bytes();
    engine.finish()?;
    rows_out += engine.drain_output().count();
    Ok(Replayed { engine, rows_out, state_bytes })
}
