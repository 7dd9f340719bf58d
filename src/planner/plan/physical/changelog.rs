//! Flink's `FlinkChangelogModeInferenceProgram`. From the sources up: which operators update or delete. Then from the
//! sink down: which of them must also say what they update, with `-U`.

use super::Planner;
use super::monotonicity::{needs_retraction, only_improves};
use super::upsert_keys::contains;
use crate::plan::rel::Rel;
use crate::plan::{
    ChangelogMode, Column, Expr, Feed, FlinkVersion, JoinType, Op, Rank, RankStrategy, StateLayout, Strategy,
    TimeAttribute,
};
use crate::sql::{Checked, Diagnostic, Span};
use joinlab_core::{Side, msg};

const UPSERTS: ChangelogMode = ChangelogMode { update_before: false, update_after: true, delete: true };

impl Planner<'_> {
    /// Sets each mode's updates and deletes, and whatever else depends on the inputs' keys and modes.
    pub(super) fn infer_changes(&self, mut rel: Rel) -> Checked<Rel> {
        rel = self.filter_in_normalize(rel);
        rel.inputs = rel.inputs.into_iter().map(|input| self.infer_changes(input)).collect::<Checked<_>>()?;
        let any = |has: fn(&ChangelogMode) -> bool| rel.inputs.iter().any(|input| has(&input.mode));
        let inputs = ChangelogMode {
            update_before: false,
            update_after: any(|it| it.update_after),
            delete: any(|it| it.delete),
        };
        let name = rel.op.name();
        let inserts_only = || rel.inputs.iter().try_for_each(|input| require_inserts(input, name, rel.span));
        rel.mode = match &mut rel.op {
            Op::Source(table) if matches!(self.tables[*table].feed, Feed::Changelog | Feed::Upsert) => UPSERTS,
            Op::ChangelogNormalize { .. } => UPSERTS,
            Op::Aggregate(aggregate) => {
                for at in 0..aggregate.calls.len() {
                    aggregate.calls[at].retracts = needs_retraction(aggregate, &aggregate.calls[at], &rel.inputs[0]);
                }
                let running = ChangelogMode { delete: !inputs.is_insert_only(), ..UPSERTS };
                if aggregate.window.is_some() { ChangelogMode::INSERT_ONLY } else { running }
            }
            Op::Rank(rank) => match rank.strategy {
                RankStrategy::Window { .. } => inserts_only().map(|()| inputs)?,
                RankStrategy::Deduplicate { rowtime, keep_last } if self.config.flink == FlinkVersion::V1_20 => {
                    inserts_only().map(|()| if rowtime || keep_last { UPSERTS } else { inputs })?
                }
                _ if !inputs.is_insert_only() => {
                    let keyed = self.upsert_keys(&rel.inputs[0]).iter().any(|key| contains(key, &rank.partition));
                    let fast = keyed && only_improves(&rank.order, &rel.inputs[0]);
                    rank.strategy = if fast { RankStrategy::Top1 } else { RankStrategy::Retract };
                    UPSERTS
                }
                // Flink 2 takes every top-1 that is not `ORDER BY one DESC` for a keep-first, and plans on inserts. The
                // operator still emits +U, with no -U before it.
                RankStrategy::Top1
                    if self.config.flink != FlinkVersion::V1_20
                        && !matches!(rank.order[..], [key] if key.descending) =>
                {
                    inputs
                }
                RankStrategy::FirstOnWatermark | RankStrategy::Deduplicate { keep_last: false, .. } => inputs,
                _ => UPSERTS,
            },
            Op::Join(join) => match &mut join.strategy {
                Strategy::Interval(interval) if interval.clock == TimeAttribute::Proctime => {
                    inserts_only().and(require_no_rowtime(&rel.columns, rel.span)).map(|()| inputs)?
                }
                Strategy::Interval(_) | Strategy::Window { .. } => inserts_only().map(|()| inputs)?,
                Strategy::Temporal { .. } => {
                    // If a key is cast for the join and the query also reads the column itself, Flink may pick either.
                    // Flink 1.20 lets a number pass either way.
                    let is_text = |at: &usize| rel.inputs[1].columns[*at].ty.is_text();
                    if self.config.flink != FlinkVersion::V1_20 || join.keys[Side::Right].iter().all(is_text) {
                        self.check_version_key(join, &rel.inputs[1], &join.keys[Side::Right])?;
                    }
                    rel.inputs[0].mode
                }
                Strategy::Lookup(_) => rel.inputs[0].mode,
                Strategy::Regular(regular) => {
                    regular.layout = Side::BOTH.map(|side| self.layout(&rel.inputs[side as usize], &join.keys[side]));
                    if matches!(join.kind, JoinType::Inner | JoinType::Semi) { inputs } else { UPSERTS }
                }
            },
            _ => inputs,
        };
        Ok(rel)
    }

    fn layout(&self, input: &Rel, join_key: &[usize]) -> StateLayout {
        let keys = self.upsert_keys(input);
        if keys.iter().any(|key| contains(join_key, key)) {
            return StateLayout::JoinKeyContainsUniqueKey;
        }
        keys.into_iter().next().map_or(StateLayout::NoUniqueKey, StateLayout::HasUniqueKey)
    }

    /// A filter on the key goes before a `ChangelogNormalize`. Flink 2 moves any other filter into it.
    fn filter_in_normalize(&self, mut rel: Rel) -> Rel {
        if let (Op::Calc(calc), [normalize]) = (&mut rel.op, &mut rel.inputs[..])
            && let Op::ChangelogNormalize { key, filter } = &mut normalize.op
        {
            let mut conditions = calc.filter.take().map_or(Vec::new(), Expr::conjuncts);
            let on_key: Vec<_> = conditions.extract_if(.., |condition| contains(key, &condition.columns())).collect();
            let source = normalize.inputs.remove(0);
            normalize.inputs.push(source.filter(on_key));
            *(if self.config.flink == FlinkVersion::V1_20 { &mut calc.filter } else { filter }) = Expr::all(conditions);
        }
        rel
    }

    /// Whether `+U` alone is enough to follow this stream.
    pub(super) fn can_skip_update_before(&self, rel: &Rel) -> bool {
        let inputs_can = || rel.inputs.iter().all(|input| self.can_skip_update_before(input));
        match &rel.op {
            _ if !rel.mode.update_after => true,
            Op::Source(_) | Op::ChangelogNormalize { .. } | Op::Aggregate(_) | Op::Rank(_) => true,
            // A row that an update takes out of a filter could otherwise never be withdrawn.
            Op::Calc(calc) => {
                let on_key =
                    |filter: &Expr| self.upsert_keys(&rel.inputs[0]).iter().any(|key| contains(key, &filter.columns()));
                calc.filter.as_ref().is_none_or(|it| self.config.flink != FlinkVersion::V1_20 && on_key(it))
                    && inputs_can()
            }
            Op::Join(join) if matches!(join.strategy, Strategy::Regular(_)) => {
                let stays_on_key = |(side, input): (Side, &Rel)| {
                    !input.mode.update_after
                        || self.upsert_keys(input).iter().any(|key| contains(key, &join.keys[side]))
                };
                Side::BOTH.into_iter().zip(&rel.inputs).all(stays_on_key) && inputs_can()
            }
            Op::Join(_) => self.can_skip_update_before(&rel.inputs[0]),
            _ => inputs_can(),
        }
    }

    /// Makes the tree emit `-U` or not. Without it, Flink 2 reads an upsert source as it is.
    pub(super) fn set_update_before(&self, mut rel: Rel, wanted: bool) -> Rel {
        rel.mode.update_before = wanted && rel.mode.update_after;
        let inputs = std::mem::take(&mut rel.inputs).into_iter().enumerate().map(|(position, input)| {
            let wanted = match &rel.op {
                Op::ChangelogNormalize { .. } => false,
                Op::Rank(Rank { strategy: RankStrategy::Top1, .. }) => !self.can_skip_update_before(&input),
                Op::Aggregate(_) | Op::Rank(_) => true,
                Op::Join(join) if matches!(join.strategy, Strategy::Temporal { .. }) && position == 1 => {
                    !self.can_skip_update_before(&input)
                }
                _ => wanted,
            };
            self.set_update_before(input, wanted)
        });
        rel.inputs = inputs.collect();
        let repeats = self.config.set().is("table.exec.source.cdc-events-duplicate", "true");
        match rel.op {
            Op::Source(table) if self.tables[table].feed == Feed::Changelog && !wanted => {
                Rel { mode: UPSERTS, ..Rel { mode: ChangelogMode::ALL, ..rel }.under(Op::DropUpdateBefore) }
            }
            Op::ChangelogNormalize { filter: None, .. }
                if !wanted && !repeats && self.config.flink != FlinkVersion::V1_20 =>
            {
                rel.inputs.remove(0)
            }
            _ => rel,
        }
    }
}

fn require_no_rowtime(columns: &[Column], span: Span) -> Checked<()> {
    let Some(rowtime) = columns.iter().find(|column| column.time == Some(TimeAttribute::Rowtime)) else {
        return Ok(());
    };
    let flink = "Interval join with proctime attribute requires no event-time attributes are in the join inputs.";
    Err(Diagnostic::rejected(span, msg!("plan-proctime-interval-rowtime", column = &rowtime.name), flink))
}

fn require_inserts(input: &Rel, operator: &str, span: Span) -> Checked<()> {
    let Some((origin, flink)) = refusal(input, &format!("StreamPhysical{operator}")) else { return Ok(()) };
    let cause = msg!("plan-needs-inserts", operator = operator, origin = origin.op.name());
    Err(Diagnostic::rejected(span, cause, flink))
}

/// If the stream is not insert-only, the operator that makes it so, and what Flink says to a reader that needs inserts.
pub fn refusal<'a>(input: &'a Rel, reader: &str) -> Option<(&'a Rel, String)> {
    if input.mode.is_insert_only() {
        return None;
    }
    let passes_on = match &input.op {
        Op::Join(join) => join.lookup().is_some(),
        op => matches!(op, Op::Calc(_) | Op::Union | Op::WindowAssign { .. }),
    };
    if passes_on {
        return input.inputs.iter().find_map(|input| refusal(input, reader));
    }
    let changes = if input.mode.delete { "update and delete" } else { "update" };
    Some((
        input,
        format!(
            "{reader} doesn't support consuming {changes} changes which is produced by node {}(…)",
            input.op.name()
        ),
    ))
}
