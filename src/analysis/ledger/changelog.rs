//! What reached the sink, and which row each change takes back.

use smallvec::SmallVec;

use super::{RowIndex, Tick};
use joinlab_core::{Map, Row, Value};
use joinlab_planner::plan::{PhysicalOp, Plan, Sink};

/// A row that reached the sink.
#[derive(Clone, Debug)]
pub struct Output {
    pub row: Row,
    /// The event that the job was reading. `None` if the clock or the end of the streams caused it.
    pub cause: Option<RowIndex>,
    /// The place of the row that it retracts or, in a keyed sink, overwrites.
    pub cancels: Option<u32>,
    pub(crate) cancelled_by: Option<u32>,
    pub(crate) tick: Tick,
}

pub struct Changelog {
    pub outputs: Vec<Output>,
    /// The sink's primary key. Without one, a retraction names its row by all its values.
    key: Vec<usize>,
    /// The places of the rows that stand. `None` if nothing can take them back.
    standing: Option<Map<Value, SmallVec<[u32; 2]>>>,
    keyed: bool,
}

impl Changelog {
    pub fn new(plan: &Plan) -> Self {
        let sink = plan.sink();
        let key = if let PhysicalOp::Sink(Sink { key, .. }) = &sink.op { key.clone() } else { Vec::new() };
        let (keyed, updates) = (!key.is_empty(), !plan.nodes[sink.inputs[0]].mode.is_insert_only());
        let key = if keyed { key } else { (0..sink.columns.len()).collect() };
        Self { outputs: Vec::new(), key, standing: (keyed || updates).then(Map::default), keyed }
    }

    pub fn add(&mut self, row: Row, cause: Option<RowIndex>, tick: Tick) {
        let place = self.outputs.len() as u32;
        let mut cancels = None;
        if let Some(standing) = &mut self.standing {
            let equal = standing.entry(row.key(&self.key)).or_default();
            if (self.keyed || !row.kind.adds()) && !equal.is_empty() {
                let same = equal.iter().position(|at| self.outputs[*at as usize].row.origins().eq(row.origins()));
                cancels = Some(equal.remove(same.unwrap_or(0)));
            }
            equal.extend(row.kind.adds().then_some(place));
        }
        if let Some(cancelled) = cancels {
            self.outputs[cancelled as usize].cancelled_by = Some(place);
        }
        self.outputs.push(Output { row, cause, cancels, cancelled_by: None, tick });
    }
}
