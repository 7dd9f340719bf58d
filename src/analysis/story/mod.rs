//! A row's life in sentences, across all operators, and the smallest change that would have saved it.

mod datastream;
mod phrases;
mod remedy;
mod sink;
mod steps;
mod verdict;

pub use phrases::{dated, describe_answer, describe_watermark};
pub use remedy::{Change, Remedy};
pub(super) use verdict::Case;

use super::ledger::{Fates, RowIndex, View};
use crate::advice::HazardKind;
use crate::shape::downstream;
use crate::verdict::Investigation;
use joinlab_core::{Message, ProcTime, msg, text};
use joinlab_planner::plan::NodeId;
use joinlab_views::{Fate, Outcome};

#[derive(Clone, Debug)]
pub struct Story {
    /// The row's fate at the join that the headline is about. A job without a join has none.
    pub fate: Option<Fate>,
    pub headline: Message,
    /// The row that it matched or missed there.
    pub partner: Option<RowIndex>,
    pub steps: Vec<StoryStep>,
    pub remedy: Option<Remedy>,
    /// Whether the headline is about a wrong row in the sink, which its fate does not explain.
    pub is_wrong: bool,
}

#[derive(Clone, Debug)]
pub struct StoryStep {
    /// `None` for how things stand now.
    pub at: Option<ProcTime>,
    pub text: Message,
    /// Set on the one step that gives the row's fate at each join.
    pub fate: Option<Fate>,
    /// Another row that the step speaks of.
    pub other: Option<RowIndex>,
    arrival: ProcTime,
}

impl StoryStep {
    /// When it happened, counting days from the row's arrival.
    pub fn time(&self) -> Message {
        self.at.map_or_else(|| msg!("step-now"), |at| dated(at.0, self.arrival.0))
    }
}

impl Story {
    /// The headline is about `join`, unless things went worse at another or in the sink. `None` if the row is still to
    /// come.
    pub fn of(investigation: &Investigation, row: RowIndex, join: Option<NodeId>) -> Option<Self> {
        let Investigation { view, engine, .. } = *investigation;
        view.rows().get(row as usize)?;
        let joins = view.ledger.joins.iter().filter(|fates| view.ledger.covers(fates.log.node));
        let cases: Vec<_> = joins.filter_map(|fates| Case::of(view, engine, fates, row)).collect();
        let telling = cases.iter().filter(|case| !cases.iter().any(|other| case.gives_way_to(other)));
        let main = telling.min_by_key(|case| (case.concern(), Some(case.fates.log.node) != join));
        let zones = main.and_then(|case| case.in_other_zone(investigation));
        let explains_itself = |case: &Case| case.concern() == Concern::Lost || case.verdict.fate == Fate::InDatabase;
        let fault = main.is_none_or(|case| !explains_itself(case)).then(|| sink::fault(investigation, row));
        let fault = fault.flatten();
        let at_join = || main.map_or_else(|| msg!("story-no-join", row = name(view, row)), Case::sentence);
        Some(Self {
            fate: main.map(|case| case.verdict.fate),
            partner: main.and_then(Case::partner_row),
            // With one join, the headline already gives the fate.
            steps: steps::list(view, row, &cases, cases.len() > 1 || fault.is_some() || zones.is_some()),
            remedy: main.filter(|_| zones.is_none()).and_then(Remedy::find),
            is_wrong: fault.is_some(),
            headline: fault.or(zones).unwrap_or_else(at_join),
        })
    }
}

/// How much a reader needs to know of a row's fate at one join. The most urgent comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Concern {
    Lost,
    Unmatched,
    /// An operator before the join holds it or dropped it.
    StoppedOnTheWay,
    Joined,
    /// An earlier join did not pass it on, and that join's fate says more.
    NotReached,
}

impl Case<'_> {
    /// In a union of joins, each branch is meant to turn some rows down. The one that took the row says more.
    fn gives_way_to(&self, other: &Self) -> bool {
        let (plan, [own, others]) = (self.view.ledger.plan(), [self, other].map(|case| case.fates.log.node));
        self.verdict.fate.outcome() == Outcome::Unjoined
            && other.concern() == Concern::Joined
            && !downstream(plan, own)[others]
            && !downstream(plan, others)[own]
    }

    /// A wider bound would find the partner, and only hide the cause.
    fn in_other_zone(&self, investigation: &Investigation) -> Option<Message> {
        let visit = self.visit().filter(|_| matches!(self.verdict.fate, Fate::OutOfBounds | Fate::OtherWindow))?;
        let mut hazards = investigation.hazards().map(|(_, hazard)| hazard);
        let zones =
            hazards.find(|it| it.node == self.fates.log.node && matches!(it.kind, HazardKind::ZoneOffset(_)))?;
        Some(msg!("verdict-wrong", what = self.outcome(visit), reason = zones.reason.clone()))
    }

    pub(super) fn concern(&self) -> Concern {
        match (self.verdict.fate.outcome(), self.verdict.visit) {
            (Outcome::Lost, Some(_)) => Concern::Lost,
            (Outcome::Waiting | Outcome::Unjoined, Some(_)) => Concern::Unmatched,
            (Outcome::Joined, Some(_)) => Concern::Joined,
            (_, None) if self.verdict.fate == Fate::NotReached => Concern::NotReached,
            (_, None) => Concern::StoppedOnTheWay,
        }
    }
}

/// What to call a row: its table and its key. An order that is joined on its user's id is called by its own id too.
pub fn name(view: View, row: RowIndex) -> Message {
    let input = &view.ledger.inputs[row];
    let (id, key) = (usize::from(input.id.table), text::plain(&input.key));
    let table = &view.ledger.plan().tables[id];
    let own = table.primary_key.first().copied().unwrap_or(0);
    let own_id =
        input.row.get(own).filter(|value| value.as_int().is_some() || value.as_text().is_some()).and_then(text::plain);
    let foreign = view.ledger.key_of(id).filter(|key| !key.columns().contains(&own));
    match (own_id.zip(foreign), key) {
        (Some((id, column)), key) => {
            let (column, key) = (column.display(&table.stored), key.unwrap_or_else(|| "NULL".to_owned()));
            msg!("story-row-with-key", table = &table.name, id = id, column = column, key = key)
        }
        (None, Some(key)) => msg!("story-row", table = &table.name, key = key),
        (None, None) => msg!("story-row-without-key", table = &table.name),
    }
}

/// What to call a join: the names of its inputs.
fn join_name(fates: &Fates) -> Message {
    let [left, right] = &fates.log.join.written.names;
    msg!("story-join", left = left, right = right)
}
