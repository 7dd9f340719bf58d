//! What the page and the worker say to each other, and how messages become text.

pub mod cluster;
pub mod compare;
pub mod course;
mod fix;
mod frame;
pub mod history;
pub mod import;
pub mod inspector;
mod job;
pub mod learn;
pub mod projection;
mod request;
mod slider;
mod table;
pub mod text;
pub mod tune;

pub use fix::{Fix, Patch};
pub use frame::*;
pub use job::*;
pub use request::*;
pub use slider::{Slider, quantity};
pub use table::csv;
