//! The streaming result against the batch answer: which rows differ, and why.

use super::ledger::{Fates, Passage, RowIndex, Verdict, View, Visit};
use super::rate::Rating;
use super::result::Difference;
use super::story::{Case, name};
use joinlab_core::{Message, Row, Side, msg};
use joinlab_engine::{Engine, Removal, Until};
use joinlab_planner::plan::{Node, StateContents};
use joinlab_views::{Fate, Outcome};

#[derive(Clone, Debug)]
pub struct Cause {
    pub fate: Option<Fate>,
    /// In a word or two: the fate's name, if it has one.
    pub label: Message,
    pub text: Message,
    /// The input row to ask for more.
    pub row: Option<RowIndex>,
}

impl Cause {
    fn new(fate: Fate, text: Message, row: RowIndex) -> Self {
        Self { fate: Some(fate), label: fate.label(), text, row: Some(row) }
    }
}

impl Difference {
    pub fn cause(&self, view: View, engine: &Engine) -> Cause {
        let cause = self.repeated(view, engine).or_else(|| self.fired_again(view));
        cause.unwrap_or_else(|| self.cause_in_rows(view, engine))
    }

    /// An extra row that the job wrote a second time after a restart.
    fn repeated(&self, view: View, engine: &Engine) -> Option<Cause> {
        let row = self.actual.as_ref().filter(|_| self.expected.is_none() && !engine.restarts().is_empty())?;
        view.result().filter(|(_, it)| it.row == *row && it.row.origins().eq(row.origins())).nth(1)?;
        let row = view.ledger.inputs.origins(row).first().copied();
        Some(Cause { fate: None, label: msg!("cluster-diff-label"), text: msg!("cluster-diff-repeated"), row })
    }

    /// With allowed lateness, an extra row is from an earlier firing of its window, unless its partner was lost.
    fn fired_again(&self, view: View) -> Option<Cause> {
        let (join, _) = view.ledger.plan().joins().find(|(_, join)| join.allowed_lateness > 0)?;
        let rows = view.ledger.inputs.origins(self.actual.as_ref().filter(|_| self.expected.is_none())?);
        let is_lost = |row: &RowIndex| {
            view.fate(join, *row).is_some_and(|fate| fate.outcome() == Outcome::Lost && is_streaming_effect(fate))
        };
        let (label, text) = (msg!("datastream-diff-label"), msg!("datastream-diff-fired-again"));
        (!rows.iter().any(is_lost)).then(|| Cause { fate: None, label, text, row: rows.first().copied() })
    }

    fn cause_in_rows(&self, view: View, engine: &Engine) -> Cause {
        let origins =
            |row: &Option<Row>| row.iter().flat_map(|row| view.ledger.inputs.origins(row)).collect::<Vec<_>>();
        let (expected, actual) = (origins(&self.expected), origins(&self.actual));
        let rows = [&expected[..], &actual[..]].concat();
        let at_join = |fates| {
            let mut own = rows.iter().filter_map(|row| Case::of(view, engine, fates, *row));
            unmade_pair(view, engine, fates, &expected)
                .or_else(|| own.find(|case| is_streaming_effect(case.verdict.fate) || case.is_unscanned()))
                .or_else(|| rows.iter().find_map(|row| unfinished_visit(view, engine, fates, *row)))
        };
        let case = view.ledger.joins.iter().find_map(at_join);
        let case = case.map(|it| Cause::new(it.verdict.fate, it.sentence(), it.row));
        case.or_else(|| rows.iter().find_map(|row| elsewhere(view, *row))).unwrap_or_else(|| {
            let plan = view.ledger.plan();
            let changed = |row: &Option<Row>, table| {
                row.iter().flat_map(Row::origins).filter(|id| usize::from(id.table) == table).collect::<Vec<_>>()
            };
            let mut lookups = plan.joins().filter_map(|(_, join)| Some(join.lookup()?.table));
            let (label, text) =
                match lookups.find(|table| changed(&self.expected, *table) != changed(&self.actual, *table)) {
                    Some(table) => {
                        (msg!("diff-label-database"), msg!("diff-database-changed", table = &plan.tables[table].name))
                    }
                    None if self.actual.is_none() && engine.is_on_cluster() && !view.is_end() => {
                        (Fate::Waiting.label(), msg!("cluster-diff-uncommitted"))
                    }
                    None if plan.nodes.iter().any(aggregates) => (msg!("diff-label-aggregate"), msg!("diff-aggregate")),
                    None => (msg!("diff-label-order"), msg!("diff-order")),
                };
            Cause { fate: None, label, text, row: rows.first().copied() }
        })
    }
}

fn aggregates(node: &Node) -> bool {
    node.state().is_some_and(|state| matches!(state.contents, StateContents::Accumulators { .. }))
}

/// The batch answer has the same bounds and windows, so missing those explains no difference from it.
fn is_streaming_effect(fate: Fate) -> bool {
    matches!(fate.outcome(), Outcome::Lost | Outcome::Waiting) && !matches!(fate, Fate::OutOfBounds | Fate::OtherWindow)
}

/// A visit that lost its partner, or has yet to send its row on, though the row as a whole has another fate.
fn unfinished_visit<'a>(view: View<'a>, engine: &'a Engine, fates: &'a Fates, row: RowIndex) -> Option<Case<'a>> {
    fates.visits_of(row).iter().find_map(|index| {
        let visit = Some(&fates.log[*index]).filter(|visit| visit.arrived < view.end)?;
        let timed = matches!(visit.until, Some(Until::Watermark(_) | Until::Clock(_)));
        let waits = timed && visit.left.is_none_or(|(left, _)| left >= view.end);
        let miss = visit.miss.filter(|it| is_streaming_effect(it.fate) && fates.log[it.partner].arrived < view.end);
        let fate =
            miss.map(|miss| miss.fate).or(visit.dropped.then_some(Fate::Late)).or(waits.then_some(Fate::Waiting))?;
        Some(Case {
            view,
            engine,
            fates,
            row,
            verdict: Verdict {
                fate,
                rating: Rating::NotCounted,
                visit: Some(*index),
                partner: miss.map(|miss| miss.partner),
            },
        })
    })
}

/// Two halves of an expected row that both reached the join and did not join, though each may have joined others.
fn unmade_pair<'a>(view: View<'a>, engine: &'a Engine, fates: &'a Fates, rows: &[RowIndex]) -> Option<Case<'a>> {
    let log = &fates.log;
    let half = |side: Side| {
        let fits = |visit: &Visit| {
            visit.side == side && visit.arrived < view.end && visit.origins.iter().all(|row| rows.contains(row))
        };
        rows.iter().flat_map(|row| fates.visits_of(*row)).copied().rfind(|index| fits(&log[*index]))
    };
    let (left, right) = (half(Side::Left)?, half(Side::Right)?);
    let joined = |place: &u32| log.links[*place as usize].visits[Side::Right] == Some(right);
    if log[left].links.iter().any(joined) {
        return None;
    }
    let miss = match (log.is_version(Side::Right), left < right) {
        (true, _) => log.version_miss(left, right).filter(|_| log[left].left.is_some_and(|(at, _)| at < view.end))?,
        (false, true) => log.misses(left, right, &view.ledger.inputs)?[0],
        (false, false) => log.misses(right, left, &view.ledger.inputs)?[1],
    };

    let verdict = Verdict { fate: miss.fate, rating: Rating::NotCounted, visit: Some(left), partner: Some(right) };
    is_streaming_effect(miss.fate).then(|| Case { view, engine, fates, row: log[left].origins[0], verdict })
}

/// A cause that is no join's verdict on the row.
fn elsewhere(view: View, row: RowIndex) -> Option<Cause> {
    let input = &view.ledger.inputs[row];
    let cause = |fate, text| Some(Cause::new(fate, text, row));
    let note = input.notes.iter().rfind(|note| note.tick < view.end);
    let node = note.map(|note| &view.ledger.plan().nodes[note.node]);
    let mut visits = view.ledger.joins.iter().flat_map(|fates| fates.visits_of(row).iter().map(|it| &fates.log[*it]));
    let expired = |visit: &Visit| matches!(visit.left, Some((tick, Removal::Expired)) if tick < view.end);
    match (note.map(|note| note.passage), node) {
        (Some(Passage::Late(_)), Some(node)) => {
            cause(Fate::Late, msg!("diff-late", row = name(view, row), operator = node.op.name()))
        }
        (Some(Passage::Held), Some(node)) => cause(Fate::Waiting, msg!("diff-held", operator = node.op.name())),
        (Some(Passage::Aggregated), Some(node)) if node.state().is_some_and(|it| it.emits_once) && !view.is_end() => {
            cause(Fate::Waiting, msg!("diff-held", operator = node.op.name()))
        }
        _ if visits.any(expired) => cause(Fate::Expired, msg!("diff-expired", row = name(view, row))),
        _ => None,
    }
}
