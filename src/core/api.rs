//! The ways to write a join of two streams: as SQL, or against Flink's DataStream API.

use serde::{Deserialize, Serialize};

use super::Message;
use crate::msg;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Api {
    #[default]
    Sql,
    /// `intervalJoin`, which drops late rows.
    IntervalJoin,
    IntervalJoinSideOutput,
    /// When the streams end, a batch job joins the side outputs with all the rows of the other input.
    IntervalJoinReplay,
    WindowJoin,
    CoGroup,
    /// A `KeyedCoProcessFunction` that gives each row one partner, or a timeout.
    CoProcess,
}

impl Api {
    pub const ALL: [Self; 7] = [
        Self::Sql,
        Self::IntervalJoin,
        Self::IntervalJoinSideOutput,
        Self::IntervalJoinReplay,
        Self::WindowJoin,
        Self::CoGroup,
        Self::CoProcess,
    ];

    /// As scripts and files spell it.
    pub fn slug(self) -> String {
        self.label().id.trim_start_matches("api-").to_owned()
    }

    pub fn label(self) -> Message {
        match self {
            Self::Sql => msg!("api-sql"),
            Self::IntervalJoin => msg!("api-interval-join"),
            Self::IntervalJoinSideOutput => msg!("api-interval-join-side-output"),
            Self::IntervalJoinReplay => msg!("api-interval-join-replay"),
            Self::WindowJoin => msg!("api-window-join"),
            Self::CoGroup => msg!("api-co-group"),
            Self::CoProcess => msg!("api-co-process"),
        }
    }

    pub fn is_interval_join(self) -> bool {
        matches!(self, Self::IntervalJoin | Self::IntervalJoinSideOutput | Self::IntervalJoinReplay)
    }

    pub fn is_windowed(self) -> bool {
        matches!(self, Self::WindowJoin | Self::CoGroup)
    }

    /// Whether its function only ever sees pairs, and so cannot emit a row that has no partner.
    pub fn is_inner_only(self) -> bool {
        self.is_interval_join() || self == Self::WindowJoin
    }

    pub fn has_side_outputs(self) -> bool {
        matches!(self, Self::IntervalJoinSideOutput | Self::IntervalJoinReplay | Self::CoProcess)
    }
}
