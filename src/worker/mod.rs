//! The Web Worker's logic, in plain Rust so that native tests can drive it.

mod charts;
mod cluster;
mod compare;
mod figures;
mod files;
mod import;
pub mod inspector;
mod job;
mod learn;
mod lines;
mod projection;
mod session;
mod simulation;
mod timeline;
mod tune;
mod view;
mod work;

pub use session::Session;
