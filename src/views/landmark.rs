//! What the cursor can jump to in a run.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Landmark {
    Retraction,
    LateRow,
    Eviction,
}

impl Landmark {
    pub const ALL: [Self; 3] = [Self::Retraction, Self::LateRow, Self::Eviction];
}
