//! One row's stay at one join. An input row has several if an earlier join or a hopping window multiplied it.

use smallvec::SmallVec;

use super::inputs::Origins;
use super::{Tick, VisitIndex};
use crate::rate::Rating;
use joinlab_core::{EventTime, Row, Side, TableId};
use joinlab_engine::{LookupAnswer, LookupSource, Removal, Until};
use joinlab_views::Fate;

#[derive(Debug)]
pub struct Visit {
    pub side: Side,
    pub row: Row,
    pub origins: Origins,
    /// What the join compares: the row's time, its window's end or, for a regular join, its arrival.
    pub time: i64,
    pub arrived: Tick,
    /// The join's watermark when it arrived.
    pub watermark: EventTime,
    /// The one table that set that watermark, noted only if the row came behind it.
    pub holder: Option<TableId>,
    pub null_key: bool,
    /// Whether it came behind the watermark and was not stored.
    pub late: bool,
    /// Whether it was also dropped, without a look at the other side.
    pub dropped: bool,
    /// `None` if it was never stored.
    pub until: Option<Until>,
    pub left: Option<(Tick, Removal)>,
    /// When a later change took it back, even if it had left state by then.
    pub ended: Option<Tick>,
    pub padded: Option<Tick>,
    pub unpadded: Option<Tick>,
    pub side_output: Option<Tick>,
    /// Places in the join's list of links.
    pub links: SmallVec<[u32; 2]>,
    /// How many of them stand.
    pub partners: u32,
    /// The closest that it came to any other partner.
    pub miss: Option<Miss>,
    /// Whether time came between it and any partner, whatever others it has met.
    pub missed_a_partner: bool,
    pub answer: Option<Box<Answer>>,
}

/// What a lookup gave for a row.
#[derive(Debug)]
pub struct Answer {
    pub given: LookupAnswer,
    /// A row with its key that the database held and did not give, as the query asks for other values beside the key.
    pub passed_over: Option<Row>,
}

/// A pair that a join made. One half is missing if it is a database row, or outside the sample.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub visits: [Option<VisitIndex>; 2],
    /// The input row that stands for each half.
    pub rows: [Option<super::RowIndex>; 2],
    pub made: Tick,
    pub broken: Option<Tick>,
}

/// Why a row did not join one that has its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Miss {
    pub fate: Fate,
    /// How far outside the bounds or the window. Of two misses, a story names the nearer.
    pub distance: u64,
    pub partner: VisitIndex,
}

impl Visit {
    pub fn is_held(&self) -> bool {
        self.until.is_some() && self.left.is_none()
    }

    /// Whether it set a timer after the watermark had ended. Only a new watermark fires timers, and none can come.
    fn waits_in_vain(&self) -> bool {
        self.watermark.is_end() && self.is_held() && matches!(self.until, Some(Until::Watermark(_)))
    }

    /// Keeps the miss that explains more.
    pub fn consider(&mut self, miss: Miss) -> bool {
        let better = self.miss.is_none_or(|old| (miss.fate, miss.distance) < (old.fate, old.distance));
        if better {
            self.miss = Some(miss);
        }
        better
    }

    /// Its fate at a join of two streams. Nothing waits once the streams have `ended`.
    pub fn fate_in_state(&self, ended: bool) -> Fate {
        let missed = self.miss.map(|miss| miss.fate);
        // After a near miss, a row that has a deadline waits for a better partner. A row without a deadline would wait for
        // ever, so the near miss is its fate.
        let may_still_match = match missed {
            Some(Fate::OutOfBounds | Fate::OtherWindow | Fate::FailedCondition) => {
                matches!(self.until, Some(Until::Watermark(_) | Until::Clock(_)))
            }
            missed => missed.is_none(),
        };
        match missed {
            _ if self.partners > 0 => Fate::Matched,
            _ if self.dropped || self.waits_in_vain() => Fate::Late,
            _ if self.null_key => Fate::NullKey,
            _ if may_still_match && self.is_held() && !ended => Fate::Waiting,
            Some(fate) => fate,
            None if self.late => Fate::Late,
            None => Fate::NoPartner,
        }
    }

    pub fn lookup_answer(&self) -> Option<&LookupAnswer> {
        self.answer.as_ref().map(|answer| &answer.given)
    }

    pub fn rating_of_lookup(&self) -> Rating {
        let is_hidden_by_cache = self.lookup_answer().is_some_and(|it| it.found.is_empty() && it.is_stale());
        match self.partners {
            0 if self.missed_a_partner || is_hidden_by_cache => Rating::Missed,
            0 => Rating::NotInDatabase,
            _ => Rating::Matched,
        }
    }

    pub fn fate_of_lookup(&self, cached: bool) -> Fate {
        // A row that fails the part of the condition that is about itself is not looked up.
        let Some(Answer { given: answer, passed_over }) = self.answer.as_deref() else { return Fate::FailedCondition };
        match (answer.source, answer.found.is_empty()) {
            (LookupSource::NullKey, _) => Fate::NullKey,
            _ if answer.is_stale() => Fate::Stale,
            (_, true) if passed_over.is_some() => Fate::FailedCondition,
            (LookupSource::Cache(_), true) => Fate::CachedMiss,
            (LookupSource::Database, true) => Fate::NoPartner,
            _ if self.partners == 0 => Fate::FailedCondition,
            (LookupSource::Cache(_), false) => Fate::CacheHit,
            (LookupSource::Database, false) if cached => Fate::CacheMiss,
            (LookupSource::Database, false) => Fate::Matched,
        }
    }
}
