//! The sentences for what only a DataStream join does to a row.

use super::{Case, dated, describe_watermark, name};
use crate::ledger::{Tick, Visit};
use joinlab_core::{Api, Arg, Message, msg};
use joinlab_engine::Until;
use joinlab_views::Fate;

impl Case<'_> {
    /// `None` where the sentence for the SQL join holds as well.
    pub(super) fn in_datastream(&self, visit: &Visit) -> Option<Message> {
        let (log, row) = (&self.fates.log, name(self.view, self.row));
        let (api, other) = (log.join.api, &log.join.written.names[visit.side.other()]);

        let lateness = Arg::duration(log.join.allowed_lateness);
        let partner = self.link().and_then(|link| link.visits[visit.side.other()]).map(|index| &log[index]);
        let is_repaired = visit.dropped || partner.is_some_and(|partner| partner.dropped);
        let first_pair = self.link().map(|link| link.made);
        Some(match (self.verdict.fate, self.missed()) {
            (Fate::Late, _) if api == Api::IntervalJoin => {
                msg!("datastream-dropped", row = row, behind = self.behind(visit))
            }
            (Fate::Late, _) if api.is_interval_join() => {
                msg!("datastream-sidelined", row = row, behind = self.behind(visit))
            }
            (Fate::Late, _) if log.join.allowed_lateness > 0 => {
                msg!("datastream-beyond-lateness", row = row, behind = self.behind(visit), lateness = lateness)
            }
            (Fate::Late, _) if api == Api::CoProcess => {
                msg!("datastream-past-timeout", outcome = self.outcome(visit), behind = self.behind(visit))
            }
            (Fate::PartnerLate, Some(missed)) if api.is_interval_join() && api.has_side_outputs() && missed.dropped => {
                msg!("datastream-partner-sidelined", row = row, other = other, behind = self.behind(missed))
            }
            (Fate::PartnerGone, Some(missed)) if api == Api::CoProcess && self.is_paired(missed) => {
                msg!("datastream-partner-taken", outcome = self.outcome(visit), other = other)
            }
            (Fate::Matched, _) if is_repaired => msg!("datastream-repaired", row = row, other = other),
            (Fate::Matched, _) if api.is_windowed() && visit.padded.is_some_and(|padded| Some(padded) < first_pair) => {
                msg!("datastream-matched-after-padding", row = row, other = other)
            }
            (Fate::Waiting, _) if log.join.allowed_lateness > 0 => {
                let Some(Until::Watermark(until)) = visit.until else { return None };
                let (until, holder) = (dated(until.0, self.engine.now().0), describe_watermark(self.engine, log.node));
                msg!("datastream-waiting", row = row, other = other, until = until, holder = holder)
            }
            _ => return None,
        })
    }

    /// The sentence, and after it that the row timed out, if it has.
    pub(super) fn with_timeout(&self, visit: &Visit, sentence: Message) -> Message {
        let timed_out = self.fates.log.join.api == Api::CoProcess && self.has_passed(visit.side_output);
        if timed_out { msg!("datastream-timed-out", sentence = sentence) } else { sentence }
    }

    fn is_paired(&self, visit: &Visit) -> bool {
        self.has_passed(visit.links.first().map(|place| self.fates.log.links[*place as usize].made))
    }

    fn has_passed(&self, tick: Option<Tick>) -> bool {
        tick.is_some_and(|tick| tick < self.view.end)
    }
}
