//! A top-1 whose order does not tell two rows apart. Flink keeps the one that it has.

use super::{Advice, HazardKind};
use crate::keys::{Uniqueness, uniqueness};
use crate::shape::asks_for_latest;
use joinlab_core::msg;
use joinlab_planner::plan::{Column, ExprKind, Func, NodeId, PhysicalOp, Plan, Rank, RankStrategy, TimeAttribute};
use joinlab_planner::sql::ast::{self, TableKind};
use joinlab_planner::sql::{Edit, Fix, quote_name};

pub fn find(plan: &Plan, sql: &str) -> Vec<Advice> {
    let ranks = plan.nodes.iter().enumerate().filter_map(|(id, node)| match &node.op {
        PhysicalOp::Rank(rank) if matches!(rank.strategy, RankStrategy::Top1 | RankStrategy::Retract) => {
            Some((id, rank))
        }
        _ => None,
    });
    ranks.filter_map(|(id, rank)| of_rank(plan, sql, id, rank)).collect()
}

fn of_rank(plan: &Plan, sql: &str, id: NodeId, rank: &Rank) -> Option<Advice> {
    let node = &plan.nodes[id];
    let input = &plan.nodes[node.inputs[0]];
    let told_apart: Vec<_> = rank.partition.iter().copied().chain(rank.order.iter().map(|key| key.column)).collect();
    let has_other_columns = (0..input.columns.len()).any(|column| !told_apart.contains(&column));
    if !has_other_columns || uniqueness(plan, node.inputs[0], &told_apart) == Uniqueness::Unique {
        return None;
    }
    let over = written_over(plan, id);
    let order = over.and_then(|(_, over)| Some(over.order_by.first()?.expr.span.text(sql)));
    let order = order.unwrap_or(&input.columns[rank.order[0].column].name);
    let texts = [msg!("hazard-rank-tie", order = order), msg!("hazard-rank-tie-reason", order = order)];
    let span = over.map_or(node.span, |(call, _)| call.span);
    // SQL leaves the choice open. Only if the latest row is asked for is the older one the wrong one.
    if !asks_for_latest(plan, id, rank) {
        let is_position = ["offset", "lsn", "scn"].iter().any(|word| order.to_lowercase().contains(word));
        return (rank.order.len() == 1 && !is_position)
            .then(|| Advice::note("rank-tie", span, msg!("hazard-rank-tie-open", order = order)));
    }
    // With several keys the author has thought of ties.
    let first = input.traits.origins.first().and_then(|origins| origins[rank.order[0].column].as_ref());
    let joins_keys = first
        .is_some_and(|it| matches!(&it.kind, ExprKind::Call(Func::Other(it), _) if it.name().starts_with("CONCAT")));
    let is_latent = rank.order.len() > 1 || joins_keys;
    let fix = second_key(plan, sql, id, rank);
    let fix = fix.unwrap_or_else(|| Fix { label: msg!("hazard-fix-some-sort-key"), edits: Vec::new() });
    Some(Advice { fix: Some(fix), ..Advice::hazard(HazardKind::RankTie, id, span, texts).latent_if(is_latent) })
}

/// The call of `ROW_NUMBER` that a node stands for.
fn written_over(plan: &Plan, id: NodeId) -> Option<(&ast::Expr, &ast::Over)> {
    let select = plan.source_map.select_around(plan.nodes[id].span)?;
    select.exprs().into_iter().find_map(|expr| match &expr.kind {
        ast::ExprKind::Call(call) => Some((expr, call.over.as_ref()?)),
        _ => None,
    })
}

/// Sorts also by another time of the row, or else by its primary key.
fn second_key(plan: &Plan, sql: &str, id: NodeId, rank: &Rank) -> Option<Fix> {
    let (call, over) = written_over(plan, id)?;
    let TableKind::Named(path, _) = &plan.source_map.select_around(call.span)?.from.kind else { return None };
    let (table, [first]) = (&plan.tables[plan.table_at(path)?], &over.order_by[..]) else { return None };
    let sorted = &plan.nodes[plan.nodes[id].inputs[0]].columns[rank.order[0].column];
    let is_first =
        |name: &str| matches!(&first.expr.kind, ast::ExprKind::Name(path) if path[path.len() - 1].text == name);
    let is_time = |column: &&Column| column.ty.is_timestamp() && column.time != Some(TimeAttribute::Proctime);
    let times = table.declared.iter().map(|(column, _)| column).filter(is_time).rev();
    let keys = table.primary_key.iter().map(|column| &table.stored[*column]);
    let second = times.chain(keys).find(|column| !is_first(&column.name))?;
    let (label, name) = (msg!("hazard-fix-sort-key", column = &second.name), quote_name(&second.name));
    // Flink 2 would plan a top-1 with two keys as insert-only. Two times as one text sort in the same order.
    let must_be_one_key = rank.strategy == RankStrategy::Top1 && plan.config.release().deduplicate_is_rank;
    let edit = if must_be_one_key && sorted.ty.is_timestamp() && second.ty.is_timestamp() {
        let both = format!("CONCAT_WS(' ', CAST({} AS STRING), CAST({name} AS STRING))", first.expr.span.text(sql));
        Edit::replace(first.expr.span, both)
    } else {
        Edit::insert(call.span.start + call.span.text(sql).rfind(')')?, format!(", {name} DESC"))
    };
    Some(Fix { label, edits: vec![edit] })
}
