//! The input rows that have been counted as late. One row can be late for several windows and at several operators.

use std::rc::Rc;

use joinlab_core::{Map, Row, RowId};

/// A bit for each row. Late rows tend to come in runs, so neighbouring entities share a word. Snapshots share the map
/// until another row is late.
#[derive(Clone, Default)]
pub struct LateRows(Rc<Map<RowId, u64>>);

impl LateRows {
    /// Notes a late row, and returns whether none of the input rows behind it was late before.
    ///
    /// A joined row goes by its first input row. The others may be a dimension's, which many rows share.
    pub fn insert(&mut self, row: &Row) -> bool {
        if row.origins().any(|id| self.contains(id)) {
            return false;
        }
        if let Some((word, bit)) = row.origins().next().map(place) {
            *Rc::make_mut(&mut self.0).entry(word).or_default() |= bit;
        }
        true
    }

    fn contains(&self, id: RowId) -> bool {
        let (word, bit) = place(id);
        self.0.get(&word).is_some_and(|bits| bits & bit != 0)
    }
}

fn place(id: RowId) -> (RowId, u64) {
    (RowId { entity: id.entity / u64::BITS, ..id }, 1 << (id.entity % u64::BITS))
}
