//! Which rows are partners at a join, whatever any condition on time says, and whether one of them is enough.

use joinlab_core::{Api, ProcTime, Row, Value};
use joinlab_planner::plan::{Column, Expr, Join, Lookup, NodeId, Plan, Strategy};
use joinlab_planner::scalar::Scope;
use joinlab_scenario::workload::holds_time;

#[derive(Clone, Debug)]
pub struct Partnership {
    /// The part of the join's condition that compares the two rows' times, or reads the clock.
    pub on_time: Option<Expr>,
    /// The rest of it. Rows that fail this are no partners.
    pub on_values: Option<Expr>,
    /// Whether a bound, a window or a condition limits how far apart two rows may be.
    has_time_limit: bool,
    /// Whether the join picks one partner for a row, or only asks if there is any.
    takes_one: bool,
}

impl Partnership {
    pub fn of(plan: &Plan, node: NodeId, join: &Join) -> Self {
        let inputs = plan.nodes[node].inputs.iter().map(|input| &plan.nodes[*input].columns);
        let columns: Vec<&Column> = inputs.chain(join.lookup().map(|lookup| &lookup.columns)).flatten().collect();
        let left_width = plan.nodes[plan.nodes[node].inputs[0]].columns.len();
        // How many of each side's time columns it reads.
        let times = |condition: &Expr| {
            let mut read = condition.columns();
            read.retain(|at| holds_time(&columns[*at].name, &columns[*at].ty));
            let left = read.partition_point(|at| *at < left_width);
            [left, read.len() - left]
        };
        let (on_time, on_values): (Vec<_>, Vec<_>) = (join.condition.iter().cloned())
            .flat_map(Expr::conjuncts)
            .partition(|condition| !times(condition).contains(&0) || !condition.is_deterministic());
        let on_time = Expr::all(on_time);
        // `o.ts BETWEEN d.valid_from AND d.valid_to` picks one version, as a temporal join does.
        let picks_version = on_time.as_ref().is_some_and(|condition| times(condition).iter().any(|count| *count > 1));
        let takes_one = match join.strategy {
            Strategy::Temporal { .. } | Strategy::Lookup(_) => true,
            Strategy::Regular(_) | Strategy::Interval(_) | Strategy::Window { .. } => {
                picks_version || join.kind.is_filter() || join.api == Api::CoProcess
            }
        };
        let has_time_limit = on_time.is_some() || !matches!(join.strategy, Strategy::Regular(_));
        Self { on_time, on_values: Expr::all(on_values), has_time_limit, takes_one }
    }

    /// Whether a row is lost if it misses any of its partners.
    ///
    /// An order's second payment was meant for that order. But a user's orders and clicks share one key, and there the
    /// time limit is what says which belong together.
    pub fn needs_every_partner(&self, is_only_row_of_key: bool) -> bool {
        !self.takes_one && (is_only_row_of_key || !self.has_time_limit)
    }

    /// For two rows with the same key.
    pub fn are_partners(&self, plan: &Plan, left: &[Value], right: &[Value]) -> bool {
        let scope = Scope { left, right, now: ProcTime::default(), zone: &plan.config.zone };
        self.on_values.as_ref().is_none_or(|condition| condition.holds(&scope).unwrap_or(false))
    }
}

/// Whether a database row has the values that the lookup asks for beside its key.
pub fn can_be_found(plan: &Plan, lookup: &Lookup, row: &Row) -> bool {
    let scope = Scope { left: row, right: &[], now: ProcTime::default(), zone: &plan.config.zone };
    let is_equal = |(column, constant): &(usize, Expr)| {
        constant.eval(&scope).is_ok_and(|constant| !constant.is_null() && constant == row[*column])
    };
    lookup.constants.iter().all(is_equal)
        && lookup.calc.filter.as_ref().is_none_or(|filter| filter.holds(&scope).unwrap_or(false))
}
