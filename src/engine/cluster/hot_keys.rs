//! The most frequent keys of a stream, in constant space: the Space-Saving algorithm.

use std::cmp::Reverse;

use joinlab_core::Value;

/// A key with more than one row in this many is sure to be found.
const SLOTS: usize = 32;

#[derive(Clone, Default)]
pub struct HotKeys {
    slots: Vec<Slot>,
    rows: u64,
}

#[derive(Clone)]
struct Slot {
    key: Value,
    count: u64,
    /// The part of the count that it took over from the key before it.
    inherited: u64,
}

impl HotKeys {
    pub fn note(&mut self, key: &Value) {
        self.rows += 1;
        if let Some(slot) = self.slots.iter_mut().find(|slot| slot.key == *key) {
            slot.count += 1;
        } else if self.slots.len() < SLOTS {
            self.slots.push(Slot { key: key.clone(), count: 1, inherited: 0 });
        } else if let Some(least) = self.slots.iter_mut().min_by_key(|slot| slot.count) {
            *least = Slot { key: key.clone(), count: least.count + 1, inherited: least.count };
        }
    }

    /// The most frequent keys, each with the share of the rows that it is sure to have had.
    pub fn top(&self, count: usize) -> Vec<(Value, f64)> {
        let mut keys: Vec<_> = self.slots.iter().map(|slot| (slot.key.clone(), slot.count - slot.inherited)).collect();
        keys.sort_by_key(|(_, rows)| Reverse(*rows));
        keys.into_iter().take(count).map(|(key, rows)| (key, rows as f64 / self.rows as f64)).collect()
    }
}
