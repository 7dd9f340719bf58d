//! The state that a TTL clears, and the `STATE_TTL` hints that can give one piece of it a TTL of its own.

use super::settings::options::{self, add_hint};
use crate::plan::{NodeId, Plan, Retention, StateContents, Strategy};
use crate::sql::ast::{Property, Select, TableKind};
use crate::sql::{Edit, Span, quote_text};
use joinlab_core::text::format_duration;
use joinlab_core::{Millis, Side};

pub const JOB_TTL: &str = "table.exec.state.ttl";

/// State that nothing but a TTL clears once its key has gone quiet: that of one input of a regular join, a temporal
/// join's versions, or all of another operator's.
#[derive(Clone, Debug)]
pub struct TtlState<'a> {
    pub node: NodeId,
    /// The input whose rows it holds. An operator with one input calls that `Left`.
    pub side: Side,
    pub ttl: Option<Millis>,
    /// The `SELECT` whose hint can name it, and by which name. Without one it always has the job's TTL.
    site: Option<(&'a Select, &'a str)>,
}

impl<'a> TtlState<'a> {
    pub fn takes_hint(&self) -> bool {
        self.site.is_some()
    }

    /// The entry of a `STATE_TTL` hint that sets its TTL, if the script has one.
    pub fn hint(&self) -> Option<&'a Property> {
        let (select, name) = self.site?;
        let hints = select.hints.iter().filter(|hint| hint.name == "STATE_TTL");
        hints.flat_map(|hint| &hint.options).rfind(|option| option.key == name)
    }

    /// Whether a hint of 0 says that it is to be kept for ever.
    pub fn is_kept_on_purpose(&self) -> bool {
        self.ttl.is_none() && self.hint().is_some()
    }
}

pub fn states(plan: &Plan) -> Vec<TtlState<'_>> {
    let mut states = Vec::new();
    for (id, node) in plan.nodes.iter().enumerate() {
        let Some(state) = node.state() else { continue };
        match (node.join().map(|join| (&join.written, &join.strategy)), state.retention) {
            (Some((written, Strategy::Regular(regular))), _) => {
                let select = plan.source_map.select_around(written.keyword).filter(|_| !written.is_subquery);
                for side in Side::BOTH {
                    let site = select.zip(written.aliases[side].as_deref());
                    states.push(TtlState { node: id, side, ttl: regular.ttl[side], site });
                }
            }
            (_, Retention::NewestVersion) => {
                states.push(TtlState { node: id, side: Side::Right, ttl: plan.config.state_ttl, site: None });
            }
            (_, Retention::Ttl(ttl)) => {
                let is_aggregate = matches!(state.contents, StateContents::Accumulators { .. });
                let site = group_by_site(plan, node.span).filter(|_| is_aggregate);
                states.push(TtlState { node: id, side: Side::Left, ttl, site });
            }
            (_, Retention::Timer(_)) => {}
        }
    }
    states
}

/// A hint names a `GROUP BY` by its input, which must be one table, view or subquery.
fn group_by_site(plan: &Plan, span: Span) -> Option<(&Select, &str)> {
    let select = plan.source_map.selects().into_iter().find(|select| select.span == span)?;
    let table = if let TableKind::Named(path, _) = &select.from.kind { path.last() } else { None };
    let name = select.from.alias.as_ref().or(table)?;
    (!select.group_by.is_empty()).then_some((select, &name.text))
}

/// Whether the script sets the job's TTL to 0, which says that state is to be kept for ever.
pub fn is_job_ttl_off_on_purpose(plan: &Plan) -> bool {
    plan.config.state_ttl.is_none() && options::find(&plan.config.properties, JOB_TTL).is_some()
}

pub fn set_job_ttl(plan: &Plan, sql: &str, ttl: Option<Millis>) -> Edit {
    options::set(plan, sql, JOB_TTL, &format_duration(ttl.unwrap_or(0)))
}

/// Gives each of these states its TTL by a hint. One that takes no hint is left as it is.
pub fn set_hints(sql: &str, wanted: &[(&TtlState, Option<Millis>)]) -> Vec<Edit> {
    let mut edits = Vec::new();
    // A `SELECT` that has no such hint yet gets one, with all its entries.
    let mut new_hints: Vec<(&Select, Vec<String>)> = Vec::new();
    let mut named = Vec::new();
    for (state, ttl) in wanted {
        let Some((select, name)) = state.site else { continue };
        // A view that is read twice has two operators, and one hint.
        if named.contains(&(select.span, name)) {
            continue;
        }
        named.push((select.span, name));
        let value = format_duration(ttl.unwrap_or(0));
        if let Some(written) = state.hint() {
            edits.push(Edit::replace(written.value_span, quote_text(&value)));
        } else if select.hints.iter().any(|hint| hint.name == "STATE_TTL") {
            edits.push(options::set_hint(sql, select, "STATE_TTL", name, &value));
        } else {
            let entry = format!("{} = {}", quote_text(name), quote_text(&value));
            match new_hints.iter_mut().find(|(known, _)| known.span == select.span) {
                Some((_, entries)) => entries.push(entry),
                None => new_hints.push((select, vec![entry])),
            }
        }
    }
    for (select, entries) in new_hints {
        edits.push(add_hint(select, &format!("STATE_TTL({})", entries.join(", "))));
    }
    edits
}
