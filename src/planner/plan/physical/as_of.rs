//! Finishes the two joins that are written `FOR SYSTEM_TIME AS OF`.

use super::Planner;
use super::join::{Key, Parts, reason};
use super::time::materialize;
use super::upsert_keys::contains;
use crate::plan::bind::{as_of_needs_time_attribute, position_or_push};
use crate::plan::rel::{Rel, join_columns};
use crate::plan::{Calc, Comparison, Expr, ExprKind, Func, Join, Op, Strategy};
use crate::sql::{Checked, Diagnostic};
use joinlab_core::{Side, java_bucket, msg};

/// The column, if the expression is one. Flink looks through a cast from one string type to another.
fn uncast(expr: &Expr) -> Option<usize> {
    match &expr.kind {
        ExprKind::Call(Func::Cast, args) if expr.ty.is_text() && args[0].ty.is_text() => uncast(&args[0]),
        _ => expr.as_column(),
    }
}

/// Where a set of columns comes in a `HashSet` of Calcite's bit sets.
fn hash_order(columns: &[usize]) -> u32 {
    java_bucket(columns.iter().filter(|at| **at < 64).fold(1234, |bits, at| bits ^ (1 << at)))
}

impl Planner<'_> {
    /// The right input becomes part of the join. Equalities on its stored columns make the key of the query.
    pub(super) fn lookup_join(&self, parts: Parts) -> Checked<Rel> {
        let Parts { mut join, inputs: [left, right], keys, mut rest, span } = parts;
        let Strategy::Lookup(lookup) = &mut join.strategy else { unreachable!("a lookup join") };
        lookup.calc = match &right.op {
            Op::Calc(calc) => calc.clone(),
            _ => Calc { filter: None, select: right.identity().into_iter().map(|(expr, _)| expr).collect() },
        };
        lookup.columns =
            right.columns.iter().map(|column| crate::plan::Column { time: None, ..column.clone() }).collect();
        let mut select = left.identity();
        for key in keys {
            if key.null_safe {
                let flink = "LookupJoin doesn't support join condition contains 'a IS NOT DISTINCT FROM b'";
                return Err(Diagnostic::rejected(key.condition.span, msg!("plan-lookup-null-safe"), flink));
            }
            let [probe, found] = key.exprs;
            match uncast(&found).and_then(|at| uncast(&lookup.calc.select[at])) {
                Some(stored) if !join.keys[Side::Right].contains(&stored) => {
                    join.keys[Side::Left].push(position_or_push(&mut select, probe, &left.columns));
                    join.keys[Side::Right].push(stored);
                    join.null_safe.push(false);
                }
                _ => rest.push(key.condition),
            }
        }
        for condition in lookup.calc.filter.iter().cloned().flat_map(Expr::conjuncts) {
            if let Some((column, constant)) = self.fixed_column(&condition)
                && !join.keys[Side::Right].contains(&column)
                && lookup.constants.iter().all(|(fixed, _)| *fixed != column)
            {
                lookup.constants.push((column, constant));
            }
        }
        let (width, extra, found) = (left.columns.len(), select.len() - left.columns.len(), lookup.columns.clone());
        let moved = |at: usize| if at < width { at } else { at + extra };
        join.condition = Expr::all(rest.iter().map(|condition| condition.remap(moved)));
        join.reason = reason(&join);
        let left = left.project(select);
        let columns = join_columns(&join, &left.columns, &found);
        let rel = Rel::new(Op::Join(Box::new(join)), vec![left], columns, span);
        let select = (0..width + found.len()).map(|at| rel.pick(moved(at))).collect();
        Ok(rel.project(select))
    }

    /// Flink finds a lookup without a key last of all faults, when it turns the plan into a job.
    pub fn check_lookup_keys(&self, rel: &Rel) -> Checked<()> {
        rel.inputs.iter().try_for_each(|input| self.check_lookup_keys(input))?;
        let Op::Join(join) = &rel.op else { return Ok(()) };
        let keyless = join.lookup().filter(|lookup| join.keys[Side::Right].is_empty() && lookup.constants.is_empty());
        let Some(table) = keyless.map(|lookup| &self.tables[lookup.table].name) else { return Ok(()) };
        let flink = format!("Temporal table join requires an equality condition on fields of table [{table}].");
        Err(Diagnostic::rejected(join.written.keyword, msg!("plan-lookup-without-key", table = table), flink))
    }

    /// The column and value of `column = constant`, with the value in the column's type.
    fn fixed_column(&self, condition: &Expr) -> Option<(usize, Expr)> {
        let (Comparison::Equal, a, b) = condition.as_comparison()? else { return None };
        let (column, constant) = if a.as_literal().is_some() { (b, a) } else { (a, b) };
        constant.as_literal()?;
        let typed = if column.ty.is_text() {
            constant.clone()
        } else {
            self.scalars.cast(constant.clone(), &column.ty, true, constant.span).ok()?
        };
        Some((column.as_column()?, typed))
    }

    pub(super) fn temporal_join(&self, parts: Parts) -> Checked<Rel> {
        let (Strategy::Temporal { times }, [left, right]) = (&parts.join.strategy, &parts.inputs) else {
            unreachable!("temporal")
        };
        if right.columns[times[1]].time.is_none() {
            return Err(as_of_needs_time_attribute(parts.join.written.keyword));
        }
        let is_constant = |key: &Key| match (&left.op, key.exprs[Side::Left].columns().first()) {
            (Op::Calc(calc), Some(&at)) => calc.select[at].as_literal().is_some() && !left.columns[at].nullable,
            _ => false,
        };
        if let Some(key) = parts.keys.first().filter(|_| parts.keys.iter().all(is_constant)) {
            let flink = "Unsupported call: __TEMPORAL_JOIN_LEFT_KEY";
            return Err(Diagnostic::rejected(key.condition.span, msg!("plan-versions-constant-key"), flink));
        }
        let joined: Vec<_> = parts.keys.iter().filter_map(|key| self.key_origin(&key.exprs[Side::Right])).collect();
        self.check_version_key(&parts.join, right, &joined)?;
        let width = left.columns.len();
        Ok(materialize(parts.assemble(), |at, _| at >= width))
    }

    /// Flink takes the shortest of the versions' keys for their primary key, and the join must be on all of it.
    pub(super) fn check_version_key(&self, join: &Join, versions: &Rel, joined: &[usize]) -> Checked<()> {
        let (span, table) = (join.written.keyword, &join.written.names[Side::Right]);
        let Some(primary) = self.upsert_keys(versions).into_iter().min_by_key(|key| (key.len(), hash_order(key)))
        else {
            let flink = "Temporal Table Join requires primary key in versioned table, but no primary key can be found.";
            return Err(Diagnostic::rejected(span, msg!("plan-versions-without-key", table = table), flink));
        };
        if contains(joined, &primary) {
            return Ok(());
        }
        let key = primary.iter().map(|at| versions.columns[*at].name.as_str()).collect::<Vec<_>>().join(", ");
        let flink = format!(
            "Temporal table's primary key [{key}] must be included in the equivalence condition of temporal join"
        );
        Err(Diagnostic::rejected(span, msg!("plan-versions-wrong-key", table = table, key = key), flink))
    }
}
