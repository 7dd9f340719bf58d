//! What a run means: the references that it is measured against, each row's fate, and why.

pub mod advice;
mod batch;
pub mod compare;
pub mod diagnosis;
mod diff;
mod digest;
mod dimensions;
mod holder;
mod keys;
mod ledger;
pub mod lesson;
pub mod proof;
mod rate;
mod recorder;
pub mod result;
pub mod scale;
mod shape;
mod story;
pub mod tune;

pub use batch::Batch;
pub use diff::Cause;
pub use dimensions::Dimensions;
pub use holder::Holder;
pub use ledger::{Breakdown, Input, Ledger, MAX_ROWS, Output, Pair, RowIndex, Sample, View};
pub use rate::{MatchCounter, MatchRate, MatchRates};
pub use recorder::{Driver, Recorder, Recording};
pub use shape::{main_join, shown_join};
pub use story::{Change, Remedy, Story, StoryStep, dated, describe_answer, describe_watermark, name};
