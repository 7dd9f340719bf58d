//! Every number of a scenario that the user can turn, in one list and with one way to set it.
//!
//! A knob's value lives in the SQL, the workload, the cluster or the production volume. The page's sliders and
//! Compare's variants need not know which: they name a knob by its id.

mod settings;
mod volume;

use crate::Scenario;
use joinlab_core::{Message, msg};
use joinlab_planner::edit::settings::Kind;
use joinlab_planner::plan::Plan;
use joinlab_views::Knob;

pub struct ScenarioKnob {
    pub knob: Knob,
    pub home: Home,
    /// Whether it has an effect on this job. One that has none is not shown, but can be set.
    pub applies: bool,
}

/// Where a knob's value is kept.
#[derive(Clone, Debug, PartialEq)]
pub enum Home {
    /// A bound, a TTL or the like. `is_written` says whether the script states it.
    Sql {
        kind: Kind,
        is_written: bool,
    },
    Workload,
    /// The scenario's `cluster`, or those of Flink's options in the SQL that matter only on a cluster.
    Cluster,
    Volume(volume::Part),
}

impl Scenario {
    /// The settings in the SQL come first, the most important at the top.
    pub fn knobs(&self, plan: &Plan) -> Vec<ScenarioKnob> {
        let mut knobs = settings::knobs(plan, &self.sql);
        self.workload
            .visit_knobs(plan, |knob, applies| knobs.push(ScenarioKnob { knob, home: Home::Workload, applies }));
        self.visit_controls(plan, |knob, applies| knobs.push(ScenarioKnob { knob, home: Home::Cluster, applies }));
        knobs.extend(volume::knobs(self, plan));
        knobs
    }

    pub fn knob(&self, plan: &Plan, id: &str) -> Result<ScenarioKnob, Message> {
        let found = self.knobs(plan).into_iter().find(|it| it.knob.id == id);
        found.ok_or_else(|| msg!("workload-unknown-knob", id = id))
    }

    /// Turns one of [`Self::knobs`]. `None` is no limit where the knob has that, no volume for a part of the
    /// volume, and otherwise 0. A value that is refused changes nothing.
    pub fn set_knob(&mut self, plan: &Plan, knob: &ScenarioKnob, value: Option<f64>) -> Result<(), Message> {
        let id = &knob.knob.id;
        let number = value.unwrap_or_default();
        match &knob.home {
            Home::Sql { .. } => self.sql = settings::edited_sql(plan, &self.sql, id, value)?,
            Home::Workload => self.workload.set(plan, id, number)?,
            Home::Cluster => *self = self.with_control(plan, id, number)?,
            Home::Volume(part) => self.volume = volume::changed(self, plan, part, value)?,
        }
        Ok(())
    }
}
