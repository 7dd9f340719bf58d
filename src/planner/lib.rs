//! Flink SQL text to a physical plan.
//!
//! [`sql`] reads the text and [`plan`] chooses the operators. [`scalar`] types and evaluates the expressions in a plan,
//! and [`edit`] changes the user's text for sliders and fixes.

pub mod edit;
pub mod plan;
pub mod scalar;
pub mod sql;
