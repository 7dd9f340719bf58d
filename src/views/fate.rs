//! What became of an input row at a join.

use serde::{Deserialize, Serialize};

use joinlab_core::{Message, msg};

/// Every input row has exactly one fate at each join, as of any moment.
///
/// The order is that of legends. It is also precedence: a row that reaches a join several times, as a row in
/// several hopping windows does, has the earliest of its fates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    Matched,
    /// A lookup that the cache answered correctly.
    CacheHit,
    /// A lookup that the cache passed on to the database, which had the row.
    CacheMiss,
    /// A lookup that the cache answered differently from the database.
    Stale,
    /// A lookup that the cache answered, correctly, with "no such row".
    CachedMiss,
    /// Held in state, by this join or an earlier operator, and not matched yet.
    Waiting,
    /// It came behind the watermark, and was dropped or not stored.
    Late,
    /// Its partner had been evicted by the time it came.
    PartnerGone,
    /// Its partner came behind the watermark.
    PartnerLate,
    /// State TTL removed it before its partner came, or its partner before it came.
    Expired,
    OutOfBounds,
    OtherWindow,
    FailedCondition,
    NullKey,
    NoPartner,
    /// An earlier join did not pass it on.
    NotReached,
    Filtered,
    Deduplicated,
    Aggregated,
    /// A later change updated or deleted it.
    Replaced,
    /// It is a `-U` or `-D`, and takes an earlier row back.
    Retraction,
    /// It is a write to the database that the join looks rows up in.
    InDatabase,
}

/// Fates in four families, for headline figures and for pictures too dense to tell more apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Joined,
    Waiting,
    /// It had a partner, and time came between them.
    Lost,
    /// It had no partner, or was not there to find one.
    Unjoined,
}

impl Fate {
    /// In the order of declaration, so `ALL[fate as usize] == fate`.
    pub const ALL: [Self; 22] = [
        Self::Matched,
        Self::CacheHit,
        Self::CacheMiss,
        Self::Stale,
        Self::CachedMiss,
        Self::Waiting,
        Self::Late,
        Self::PartnerGone,
        Self::PartnerLate,
        Self::Expired,
        Self::OutOfBounds,
        Self::OtherWindow,
        Self::FailedCondition,
        Self::NullKey,
        Self::NoPartner,
        Self::NotReached,
        Self::Filtered,
        Self::Deduplicated,
        Self::Aggregated,
        Self::Replaced,
        Self::Retraction,
        Self::InDatabase,
    ];

    pub fn outcome(self) -> Outcome {
        match self {
            Self::Matched | Self::CacheHit | Self::CacheMiss => Outcome::Joined,
            Self::Waiting => Outcome::Waiting,
            Self::Stale
            | Self::Late
            | Self::PartnerGone
            | Self::PartnerLate
            | Self::Expired
            | Self::OutOfBounds
            | Self::OtherWindow => Outcome::Lost,
            _ => Outcome::Unjoined,
        }
    }

    /// Its name in JSON and links. Its colour is the CSS variable `--fate-<slug>`.
    pub fn slug(self) -> String {
        self.label().id.trim_start_matches("fate-").to_owned()
    }

    pub fn label(self) -> Message {
        match self {
            Self::Matched => msg!("fate-matched"),
            Self::CacheHit => msg!("fate-cache-hit"),
            Self::CacheMiss => msg!("fate-cache-miss"),
            Self::Stale => msg!("fate-stale"),
            Self::CachedMiss => msg!("fate-cached-miss"),
            Self::Waiting => msg!("fate-waiting"),
            Self::Late => msg!("fate-late"),
            Self::PartnerGone => msg!("fate-partner-gone"),
            Self::PartnerLate => msg!("fate-partner-late"),
            Self::Expired => msg!("fate-expired"),
            Self::OutOfBounds => msg!("fate-out-of-bounds"),
            Self::OtherWindow => msg!("fate-other-window"),
            Self::FailedCondition => msg!("fate-failed-condition"),
            Self::NullKey => msg!("fate-null-key"),
            Self::NoPartner => msg!("fate-no-partner"),
            Self::NotReached => msg!("fate-not-reached"),
            Self::Filtered => msg!("fate-filtered"),
            Self::Deduplicated => msg!("fate-deduplicated"),
            Self::Aggregated => msg!("fate-aggregated"),
            Self::Replaced => msg!("fate-replaced"),
            Self::Retraction => msg!("fate-retraction"),
            Self::InDatabase => msg!("fate-in-database"),
        }
    }

    /// Its mark, so that colour is never the only sign: an SVG path within 6 of the origin, to be filled even-odd.
    pub fn shape(self) -> &'static str {
        match self {
            Self::Matched => "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
            Self::CacheHit => "M-5.5 0-2.8-4.8H2.8L5.5 0 2.8 4.8H-2.8Z",
            Self::CacheMiss => "M-5.5 0-2.8-4.8H2.8L5.5 0 2.8 4.8H-2.8ZM-2-2H2V2H-2Z",
            Self::Stale => "M0-6 1.7-2.2 5.8-1.8 2.7 1 3.6 5.1 0 3-3.6 5.1-2.7 1-5.8-1.8-1.7-2.2Z",
            Self::CachedMiss => "M-5.5 0-2.8-4.8H2.8L5.5 0 2.8 4.8H-2.8ZM-3.7 0-1.9-3.2H1.9L3.7 0 1.9 3.2H-1.9Z",
            Self::Waiting => "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0M-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
            Self::Late => "M-5-3.2-3.2-5 0-1.8 3.2-5 5-3.2 1.8 0 5 3.2 3.2 5 0 1.8-3.2 5-5 3.2-1.8 0Z",
            Self::PartnerGone => "M5-5.5V5.5L-5.5 0Z",
            Self::PartnerLate => "M-5-5.5V5.5L5.5 0Z",
            Self::Expired => "M-4.5-5H4.5L1 0 4.5 5H-4.5L-1 0Z",
            Self::OutOfBounds => "M0-5.5 5.5 4.5H-5.5Z",
            Self::OtherWindow => "M-5-4.5H-1V4.5H-5ZM1-4.5H5V4.5H1Z",
            Self::FailedCondition => "M0-6 6 0 0 6-6 0Z",
            Self::NullKey => "M0-6 6 0 0 6-6 0ZM0-3.3 3.3 0 0 3.3-3.3 0Z",
            Self::NoPartner => "M-4.5-4.5H4.5V4.5H-4.5ZM-2.7-2.7H2.7V2.7H-2.7Z",
            Self::NotReached => "M-5-1H2V-4.5H4.5V4.5H2V1H-5Z",
            Self::Filtered => "M-5.5-4.5H5.5L1.2 1V5H-1.2V1Z",
            Self::Deduplicated => "M-5-3.5H5V-1H-5ZM-5 1H5V3.5H-5Z",
            Self::Aggregated => "M-1.3-5H1.3V-1.3H5V1.3H1.3V5H-1.3V1.3H-5V-1.3H-1.3Z",
            Self::Replaced => "M-4.5-5H-1L4 0-1 5H-4.5L0.5 0Z",
            Self::Retraction => "M-5-1.5H5V1.5H-5Z",
            Self::InDatabase => "M-4-3a4 2 0 0 1 8 0V3a4 2 0 0 1-8 0Z",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_fate_has_its_own_place_name_and_shape() {
        for (place, fate) in Fate::ALL.into_iter().enumerate() {
            assert_eq!(fate as usize, place);
            assert_eq!(serde_json::to_value(fate).unwrap(), fate.slug());
            assert_eq!(Fate::ALL.iter().filter(|other| other.shape() == fate.shape()).count(), 1);
        }
    }
}
