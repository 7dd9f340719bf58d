//! Finds what the ledger knows of a row from the id by which an operator reports it.

use joinlab_core::EntryId;

const BLOCK: usize = u64::BITS as usize;

/// A value for some of one operator's ids, which are added in ascending order.
///
/// A sampled run has far more ids than the ledger follows, so an id without a value takes only two bits here.
pub struct EntryTable<T> {
    values: Vec<T>,
    blocks: Vec<Block>,
}

/// A run of [`BLOCK`] ids.
#[derive(Clone, Copy)]
struct Block {
    /// One bit for each id that has a value.
    present: u64,
    /// The place of the first of those values.
    start: u32,
}

impl<T> EntryTable<T> {
    pub fn new() -> Self {
        Self { values: Vec::new(), blocks: Vec::new() }
    }

    pub fn reserve(&mut self, values: usize) {
        self.values.reserve(values);
    }

    #[inline]
    pub fn push(&mut self, id: EntryId, value: T) {
        if id == EntryId::NONE {
            return;
        }
        let (block, bit) = locate(id);
        if self.blocks.len() <= block {
            self.blocks.resize(block + 1, Block { present: 0, start: self.values.len() as u32 });
        }
        debug_assert!(block + 1 == self.blocks.len() && self.blocks[block].present < bit, "ids ascend");
        self.blocks[block].present |= bit;
        self.values.push(value);
    }

    #[inline]
    pub fn get(&self, id: EntryId) -> Option<&T> {
        let (block, bit) = locate(id);
        let block = self.blocks.get(block).filter(|block| block.present & bit != 0)?;
        let earlier_in_block = (block.present & (bit - 1)).count_ones();
        Some(&self.values[(block.start + earlier_in_block) as usize])
    }
}

/// The id's block, and its bit there.
#[inline]
fn locate(id: EntryId) -> (usize, u64) {
    let number = id.0 as usize;
    (number / BLOCK, 1 << (number % BLOCK))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_exactly_the_ids_that_were_added() {
        let added = [0, 1, 5, 63, 64, 65, 127, 500, 511, 512];
        let mut table = EntryTable::new();
        for id in added {
            table.push(EntryId(id), id * 10);
        }
        table.push(EntryId::NONE, 0);
        for id in (0..700).chain([EntryId::NONE.0]) {
            assert_eq!(table.get(EntryId(id)).copied(), added.contains(&id).then(|| id * 10), "{id}");
        }
    }
}
