//! The shapes of keyed state that several operators share.

mod expiry;
mod join_state;
mod keyed;
mod panes;

pub use expiry::{Expiry, until};
pub use join_state::JoinState;
pub use keyed::{Held, Keyed};
pub use panes::Panes;

use super::Until;
use joinlab_core::{Row, Side, Value};

/// Receives each state entry: its side, key, row, number of copies and end.
pub type Visit<'a> = dyn FnMut(Side, &Value, &Row, u32, Until) + 'a;
