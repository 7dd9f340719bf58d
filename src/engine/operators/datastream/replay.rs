//! The repair of an interval join's result: a batch job that joins its late rows with all of the other input.
//!
//! Sending late rows through the running job again would repair nothing, as they would be later still.

use std::rc::Rc;

use super::buffers::{Buffer, Buffers, within};
use crate::context::{Context, Timer};
use crate::failure::Failure;
use crate::operators::Pairs;
use joinlab_core::{EventTime, Map, Row, RowKind, Side, Value, msg};

const MAX_ROWS: usize = 2_000_000;
const CHUNK: usize = 1024;

/// Every row that the join was sent, as the topics would keep them. It is not the job's state, and is not counted as such.
#[derive(Clone, Default)]
pub struct Archive {
    /// Snapshots share all but the last.
    chunks: Vec<Rc<Vec<Archived>>>,
}

#[derive(Clone)]
struct Archived {
    side: Side,
    row: Row,
    late: bool,
}

impl Archive {
    pub fn add(&mut self, side: Side, row: &Row, late: bool, context: &mut Context) -> Result<(), Failure> {
        if self.chunks.is_empty() {
            context.set_timer(Timer::Event(EventTime::MAX), Value::Null);
        }
        let entry = Archived { side, row: row.clone(), late };
        let is_full = self.chunks.len() * CHUNK >= MAX_ROWS;
        match self.chunks.last_mut().filter(|chunk| chunk.len() < CHUNK) {
            Some(chunk) => Rc::make_mut(chunk).push(entry),
            None if is_full => return Err(Failure::limit(msg!("datastream-replay-limit", limit = MAX_ROWS))),
            None => self.chunks.push(Rc::new(vec![entry])),
        }
        Ok(())
    }

    /// Emits each pair that has a late half, once: a pair of two late rows is its left one's.
    pub fn replay(&self, pairs: &Pairs, buffers: &Buffers, context: &mut Context) -> Result<(), Failure> {
        let rows = || self.chunks.iter().flat_map(|chunk| chunk.iter());
        let key = |it: &Archived| it.row.key(&pairs.join.keys[it.side]);
        let mut partners: Map<Value, [Buffer; 2]> = Map::default();
        for it in rows().filter(|it| it.side == Side::Right || !it.late) {
            partners.entry(key(it)).or_default()[it.side].push_back((buffers.time(it.side, &it.row).0, it.row.clone()));
        }
        for buffer in partners.values_mut().flatten() {
            buffer.make_contiguous().sort_by_key(|(time, _)| *time);
        }
        for it @ Archived { side, row, .. } in rows().filter(|it| it.late) {
            let Some(others) = partners.get(&key(it)).filter(|_| pairs.can_match(*side, row)) else {
                continue;
            };
            let others = &others[side.other()];
            for (_, partner) in others.range(within(&buffers.interval, *side, buffers.time(*side, row).0, others)) {
                if pairs.meet(side.arrange(row, partner), context)? {
                    pairs.emit(RowKind::Insert, side.arrange(row, partner), context);
                }
            }
        }
        Ok(())
    }
}
