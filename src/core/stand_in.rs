//! What to do in place of a function that JoinLab does not know, such as a user's own.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StandIn {
    /// Returns its first argument.
    #[default]
    PassThrough,
    /// Returns this SQL literal, such as `'gold'` or `42`.
    Constant(String),
    /// Returns TRUE for this share of its distinct arguments.
    FilterShare(f64),
}
