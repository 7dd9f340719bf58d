//! The planner's stages, in order.

use super::bind::Binder;
use super::optimize::{optimize, prune};
use super::physical::{Planner, connect_sink, materialize_proctime};
use super::rel::Rel;
use super::{Config, FlinkVersion, Node, NodeId, Op, Options, Plan, datastream};
use crate::sql;
use crate::sql::ast::{Statement, StatementKind};
use crate::sql::{Checked, Diagnostic, Edit, Span};
use joinlab_core::msg;

/// Plans the script's one query as Flink would, or says why Flink or JoinLab would not run it.
pub fn compile(script: &str, options: &Options) -> Checked<Plan> {
    let keywords = if options.flink == FlinkVersion::V1_20 { sql::Keywords::Flink1 } else { sql::Keywords::Flink2 };
    let statements = sql::parse_with(script, keywords)?;
    let job = the_query(script, &statements)?;
    let config = Config::read(&statements[..job], options.flink)?;
    let mut binder = Binder::new(&config, options);
    statements[..job].iter().try_for_each(|statement| binder.declare(statement))?;
    let (query, target) = match &statements[job].kind {
        StatementKind::Insert(insert) => binder.insert(insert).map(|(query, target)| (query, Some(target)))?,
        StatementKind::Query(query) => (binder.query(query)?, None),
        _ => unreachable!("the job is a query or an insert"),
    };
    statements[job..].iter().try_for_each(|statement| binder.declare(statement))?;

    let planner = Planner { config: &config, tables: &binder.tables, scalars: &binder.scalars };
    let (query, removed_joins) = optimize(query, &binder.tables, &config)?;
    let query = materialize_proctime(planner.choose(query)?);
    let output = (0..query.columns.len()).collect();
    let job = connect_sink(&planner, prune(query, &output, &|rel| planner.upsert_keys(rel)), target.as_ref())?;
    planner.check_lookup_keys(&job)?;
    let mut nodes = Vec::new();
    flatten(job, &mut nodes);

    let (stand_ins, tables) = (binder.scalars.stand_ins(), binder.tables);
    let scalars = binder.scalars;
    let mut plan = Plan { tables, nodes, config, statements, stand_ins, removed_joins };
    datastream::apply(&mut plan, &scalars)?;
    Ok(plan)
}

/// The position of the statement to run.
fn the_query(script: &str, statements: &[Statement]) -> Checked<usize> {
    let is_query = |at: &usize| matches!(statements[*at].kind, StatementKind::Query(_) | StatementKind::Insert(_));
    let queries: Vec<_> = (0..statements.len()).filter(is_query).collect();
    match queries[..] {
        [only] => Ok(only),
        [] => {
            let mut error = Diagnostic::unsupported(Span { start: script.len(), end: script.len() }, "");
            error.cause = msg!("plan-no-query");
            Err(error)
        }
        [first, second, ..] => {
            let has_join = |at: &usize| statements[*at].span.text(script).to_uppercase().contains("JOIN");
            let kept = queries.iter().copied().find(has_join).unwrap_or(first);
            let comment_out = |at: &usize| {
                let span = statements[*at].span;
                Edit { span, text: format!("-- {}\n", span.text(script).replace('\n', "\n-- ")) }
            };
            let edits = queries.iter().filter(|at| **at != kept).map(comment_out).collect();
            let error = Diagnostic::unsupported(statements[second].span, msg!("plan-construct-several-queries"));
            Err(error.with_fix(msg!("plan-fix-one-query"), edits))
        }
    }
}

/// Lists the tree from its sources to its root. A table is read once, however often the query names it.
fn flatten(rel: Rel, nodes: &mut Vec<Node>) -> NodeId {
    if let Op::Source(table) = rel.op
        && let Some(id) = nodes.iter().position(|node| matches!(node.op, Op::Source(other) if other == table))
    {
        return id;
    }
    let inputs = rel.inputs.into_iter().map(|input| flatten(input, nodes)).collect();
    nodes.push(Node { op: rel.op, inputs, columns: rel.columns, mode: rel.mode, span: rel.span });
    nodes.len() - 1
}
