//! Why one row differs from the batch answer, in words.

use super::ledger::RowIndex;
use super::result::Difference;
use super::story::Case;
use super::verdict::{Blame, Finding, Investigation};
use joinlab_core::{Message, msg};
use joinlab_views::Fate;

#[derive(Clone, Debug)]
pub struct Cause {
    pub fate: Option<Fate>,
    /// In a word or two: the fate's name, if it has one.
    pub label: Message,
    pub text: Message,
    /// The input row to ask for more.
    pub row: Option<RowIndex>,
}

impl Difference {
    pub fn cause(&self, investigation: &Investigation) -> Cause {
        let Investigation { view, engine, .. } = *investigation;
        let Finding { blame, is_certain, row, at_join } = investigation.blame(self);
        if let Some(((node, verdict), row)) = at_join.zip(row)
            && let Some(fates) = view.fates(node)
        {
            let text = Case { view, engine, fates, row, verdict }.sentence();
            return Cause { fate: Some(verdict.fate), label: verdict.fate.label(), text, row: Some(row) };
        }
        let of_fate = |fate: Fate| (Some(fate), fate.label());
        let (fate, label) = match blame {
            Blame::Expired(..) => of_fate(Fate::Expired),
            Blame::Late(_) | Blame::WatermarkEnded(_) => of_fate(Fate::Late),
            Blame::Stale(_) => of_fate(Fate::Stale),
            Blame::Unscanned(_) => of_fate(Fate::InDatabase),
            Blame::Waiting => of_fate(Fate::Waiting),
            Blame::Died => (None, msg!("diff-label-died")),
            Blame::Hazard(_) => (None, msg!("diff-label-hazard")),
            Blame::Repeated => (None, msg!("cluster-diff-label")),
            Blame::FiredAgain => (None, msg!("datastream-diff-label")),
            Blame::Order => (None, msg!("diff-label-order")),
        };
        let reason = investigation.reason(blame);
        let text =
            if is_certain { msg!("diff-because", reason = reason) } else { msg!("diff-probably", reason = reason) };
        Cause { fate, label, text, row }
    }
}
