//! What analysis finds and what the user can set, in a form that the page and the command line can both show.
//!
//! It stands below both the analysis and the protocol, so that the page needs no planner or engine to read it.

mod correctness;
mod fate;
mod incident;
mod knob;
mod landmark;
mod preview;
mod projection;
pub mod proof;
pub mod prose;
pub mod tuning;
mod variant;

pub use correctness::Correctness;
pub use fate::{Fate, Outcome};
pub use incident::{Mishap, NewIncident};
pub use knob::{Knob, KnobGroup, SHARE, Scale, Slot, TIME, Unit, Visitor, Walk};
pub use landmark::Landmark;
pub use preview::{Finding, MAX_DATA_BYTES, MAX_FILE_BYTES, MAX_SAVED_BYTES, Preview, PreviewColumn, Problem};
pub use projection::{Estimate, HotKey, Level, LookupLoad, OperatorLoad, Projection, rough};
pub use variant::{Choice, Rewrite, Variant};
