//! State that never shrinks, and TTLs that do nothing.

use super::Advice;
use joinlab_core::{DAY, Side, msg};
use joinlab_planner::edit::settings;
use joinlab_planner::edit::settings::{Kind, Owner};
use joinlab_planner::plan::{Node, PhysicalOp, Plan, RankStrategy, Strategy};
use joinlab_planner::sql::ast::{Hint, Select};
use joinlab_planner::sql::{Edit, Span, token_before, walk};

pub fn advise(plan: &Plan, sql: &str) -> Vec<Advice> {
    let mut advice = unbounded(plan, sql);
    advice.extend(idle_ttl(plan, sql));
    advice.extend(walk::selects(&plan.statements).into_iter().flat_map(|select| idle_hints(plan, sql, select)));
    advice
}

/// Whether nothing but a TTL ever clears the state of a key that has gone quiet.
fn obeys_ttl(node: &Node) -> bool {
    match &node.op {
        PhysicalOp::Join(join) => matches!(join.strategy, Strategy::Regular(_) | Strategy::Temporal { .. }),
        PhysicalOp::Rank(rank) => !matches!(rank.strategy, RankStrategy::Window { .. }),
        PhysicalOp::Aggregate(aggregate) => aggregate.window.is_none(),
        op => matches!(op, PhysicalOp::ChangelogNormalize(_) | PhysicalOp::SinkMaterializer(_)),
    }
}

fn unbounded(plan: &Plan, sql: &str) -> Vec<Advice> {
    let settings = settings::list(plan, sql);
    let job_ttl = settings.iter().find(|setting| setting.kind == Kind::StateTtl);
    let one_day = |node, side| {
        let hint =
            settings.iter().find(|it| it.written && (it.owner, it.kind) == (Owner::Node(node), Kind::InputTtl(side)));
        hint.or(job_ttl).map_or(Vec::new(), |setting| setting.edits(Some(DAY)))
    };
    let mut advice = Vec::new();
    for (id, node) in plan.nodes.iter().enumerate() {
        let found = match &node.op {
            PhysicalOp::Join(join) => {
                let Strategy::Regular(regular) = &join.strategy else { continue };
                let Some(side) = Side::BOTH.into_iter().find(|side| regular.ttl[*side].is_none()) else { continue };
                let names = &join.written.names;
                let message = match regular.ttl[side.other()] {
                    None => msg!("advice-unbounded-join", left = &names[0], right = &names[1]),
                    Some(_) => msg!("advice-unbounded-input", table = &names[side]),
                };
                (Advice::warning("unbounded-state", join.written.keyword, message), side)
            }
            PhysicalOp::Rank(_) | PhysicalOp::Aggregate(_) if obeys_ttl(node) && plan.config.state_ttl.is_none() => {
                let message = msg!("advice-unbounded-keys", operator = node.op.name());
                (Advice::note("unbounded-state", node.span, message), Side::Left)
            }
            _ => continue,
        };
        advice.push(found.0.fixed_by(msg!("advice-fix-ttl"), one_day(id, found.1)));
    }
    advice
}

fn idle_ttl(plan: &Plan, sql: &str) -> Option<Advice> {
    plan.config.state_ttl.filter(|_| !plan.nodes.iter().any(obeys_ttl))?;
    let property = settings::options::find(&plan.config.properties, "table.exec.state.ttl")?;
    let advice = Advice::note("ttl-without-effect", property.key_span, msg!("advice-ttl-without-effect"));
    Some(advice.fixed_by(msg!("advice-fix-remove-set"), settings::options::unset(plan, sql, property)))
}

fn idle_hints(plan: &Plan, sql: &str, select: &Select) -> Vec<Advice> {
    let is_used = |hint: &Hint| {
        let regular = plan
            .joins()
            .filter_map(|(_, join)| if let Strategy::Regular(it) = &join.strategy { Some(it) } else { None });
        !select.group_by.is_empty()
            || regular.flat_map(|it| it.ttl_hints).flatten().any(|span| hint.span.contains(span))
    };
    let advise = |(index, hint): (usize, &Hint)| {
        let advice = match hint.name.as_str() {
            "STATE_TTL" if !is_used(hint) => {
                Advice::note("ttl-without-effect", hint.span, msg!("advice-ttl-hint-without-effect"))
            }
            "BROADCAST" | "SHUFFLE_HASH" | "SHUFFLE_MERGE" | "NEST_LOOP" => {
                Advice::note("batch-hint", hint.span, msg!("advice-batch-hint", name = &hint.name))
            }
            _ => return None,
        };
        Some(advice.fixed_by(msg!("advice-fix-remove-hint"), remove_hint(sql, &select.hints, index)))
    };
    select.hints.iter().enumerate().filter_map(advise).collect()
}

/// Removes a hint with its comma, or the only one with its comment.
fn remove_hint(sql: &str, hints: &[Hint], index: usize) -> Option<Edit> {
    let own = hints[index].span;
    let span = match (index, hints.get(1)) {
        (_, None) => {
            let select = token_before(sql, token_before(sql, own.start)?.start)?;
            Span { start: select.end, end: own.end + sql[own.end..].find("*/")? + 2 }
        }
        (0, Some(next)) => Span { end: next.span.start, ..own },
        _ => Span { start: hints[index - 1].span.end, ..own },
    };
    Some(Edit::replace(span, ""))
}
