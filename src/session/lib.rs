//! The application behind the page: the document and its undo, background jobs, and the presenters of view models.
//!
//! It is plain Rust, so that native tests can drive it. In the browser it runs in a Web Worker.

mod background;
mod changes;
mod charts;
mod cluster;
mod compare;
mod document;
mod figures;
mod files;
mod fixes;
mod history;
mod import;
pub mod inspector;
mod job;
mod learn;
mod lines;
mod opening;
mod session;
mod simulation;
mod sliders;
mod timeline;
mod tune;
mod verdict;
mod view;

pub use session::Session;
