//! Things that Flink accepts but the author probably did not mean, each with a fix where one is known.

mod joins;
mod lookups;
mod options;
mod state;
mod timing;
mod unsimulated;

use joinlab_core::Message;
use joinlab_planner::plan::{NodeId, Options, PhysicalOp, Plan, Source, Table, compile};
use joinlab_planner::sql::{Edit, Fix, Span, apply};
use joinlab_scenario::Scenario;

#[derive(Clone, Debug, PartialEq)]
pub struct Advice {
    /// Such as `unbounded-state`. It is part of the command line's JSON.
    pub id: &'static str,
    pub level: Level,
    pub span: Span,
    pub message: Message,
    /// A fix without edits only says what to do.
    pub fix: Option<Fix>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// The job gives other results than it seems to, or will not last.
    Warning,
    Note,
}

impl Advice {
    fn warning(id: &'static str, span: Span, message: Message) -> Self {
        Self { id, level: Level::Warning, span, message, fix: None }
    }

    fn note(id: &'static str, span: Span, message: Message) -> Self {
        Self { level: Level::Note, ..Self::warning(id, span, message) }
    }

    fn fixed_by(self, label: Message, edits: impl IntoIterator<Item = Edit>) -> Self {
        Self { fix: Some(Fix { label, edits: edits.into_iter().collect() }), ..self }
    }
}

/// The advice for a scenario, whose cluster gives effect to more options.
pub fn of(scenario: &Scenario, plan: &Plan) -> Vec<Advice> {
    let mut advice = list(plan, &scenario.sql);
    advice.retain(|advice| advice.id != timing::NEEDS_CLUSTER || scenario.cluster.is_none());
    advice
}

/// The advice for a plan that was compiled from `sql`: warnings first, and causes before their effects.
pub fn list(plan: &Plan, sql: &str) -> Vec<Advice> {
    let rules = [lookups::advise, joins::advise, options::advise, state::advise, unsimulated::advise, timing::advise];
    let mut advice: Vec<_> = rules.into_iter().flat_map(|rule| rule(plan, sql)).collect();
    advice.sort_by_key(|advice| advice.level);
    // An edit can need what the script lacks, such as a column that a view leaves out. It is then only described.
    let options = Options { flink: plan.config.flink, ..Options::default() };
    for fix in advice.iter_mut().filter_map(|advice| advice.fix.as_mut()).filter(|fix| !fix.edits.is_empty()) {
        if compile(&apply(sql, &fix.edits), &options).is_err() && compile(sql, &options).is_ok() {
            fix.edits.clear();
        }
    }
    advice
}

/// The tables that are scanned to feed a node.
fn scanned(plan: &Plan, node: NodeId) -> Vec<&Table> {
    match plan.nodes[node].op {
        PhysicalOp::Source(Source { table }) => vec![&plan.tables[table]],
        _ => plan.nodes[node].inputs.iter().flat_map(|input| scanned(plan, *input)).collect(),
    }
}
