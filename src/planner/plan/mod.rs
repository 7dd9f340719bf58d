//! From a syntax tree to the operators that Flink's planner would choose.

mod bind;
mod compile;
mod config;
mod connector;
mod datastream;
mod describe;
mod expr;
mod join;
mod node;
mod optimize;
mod physical;
mod properties;
mod rel;
mod rewrite;
pub mod runtime;
mod table;
mod window;

pub use compile::compile;
pub use config::{Config, FlinkVersion, Options};
pub use datastream::{ALLOWED_LATENESS, API};
pub use expr::{Comparison, Expr, ExprKind, Func};
pub use join::*;
pub use node::*;
pub use table::*;
