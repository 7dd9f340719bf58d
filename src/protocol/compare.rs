//! Compare mode: the variants as soon as they are known, and their results once they have run.

use serde::{Deserialize, Serialize};

use super::{Chart, Slider};
use joinlab_core::Message;
use joinlab_views::{Fate, Unit, Variant};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Lineup {
    /// The job itself, and then its variants.
    pub entries: Vec<Entry>,
    /// Variants that could be added, or why Flink would refuse them.
    pub rewrites: Vec<(Message, Result<Variant, Message>)>,
    pub apis: Vec<(Message, Result<Variant, Message>)>,
    pub settings: Vec<(Message, Variant)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub title: Message,
    /// Flink's names for its joins.
    pub operators: Vec<String>,
    pub sliders: Vec<Slider>,
    /// The lines of the job's SQL that it lacks, and those that it has instead.
    pub lines: [Vec<String>; 2],
}

/// Lists have an item for each entry of the lineup.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Comparison {
    /// Why a variant did not run, or not to its end.
    pub problems: Vec<Option<Message>>,
    /// What they all read.
    pub events: Option<Message>,
    pub figures: Vec<Measure>,
    pub charts: Vec<Chart>,
    /// What the differences are of, or why there are none.
    pub summary: Option<Message>,
    pub columns: Vec<String>,
    pub differences: Vec<(Message, Vec<Option<Cell>>)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Measure {
    pub id: String,
    pub label: Message,
    pub unit: Unit,
    pub values: Vec<Option<f64>>,
}

/// What one variant made of one input row.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cell {
    /// The first few, in [`Comparison::columns`].
    pub rows: Vec<Vec<Option<String>>>,
    pub more: usize,
    pub fate: Option<Fate>,
}

/// What an entry is called in the table and in the charts.
pub fn letter(entry: usize) -> &'static str {
    ["A", "B", "C", "D"][entry]
}
