//! State TTL. An entry is dead once its last write is a TTL old.
//!
//! Flink only hides dead entries and reclaims them later. Removing them on time gives the same results.

use std::collections::VecDeque;

use crate::context::Context;
use crate::report::Until;
use joinlab_core::{Millis, ProcTime, Value};

/// The deadline of an entry without a TTL.
pub const NEVER: ProcTime = ProcTime(i64::MAX);

/// The TTL is constant, so deadlines come in order and a queue with one timer for its head is enough.
#[derive(Clone)]
pub struct Expiry<T> {
    ttl: Option<Millis>,
    writes: VecDeque<(ProcTime, T)>,
    armed: Option<ProcTime>,
}

impl<T> Expiry<T> {
    pub fn new(ttl: Option<Millis>) -> Self {
        Self { ttl, writes: VecDeque::new(), armed: None }
    }

    /// Notes a write, and returns the entry's new deadline.
    #[inline]
    pub fn write(&mut self, entry: impl FnOnce() -> T, context: &mut Context) -> ProcTime {
        let Some(ttl) = self.ttl else { return NEVER };
        let deadline = context.now() + ttl;
        self.writes.push_back((deadline, entry()));
        context.shared.deadlines += 1;
        self.arm(context);
        deadline
    }

    /// The next entry whose TTL has ended, unless it was written again since: the caller checks its deadline.
    pub fn next_due(&mut self, context: &mut Context) -> Option<T> {
        let now = context.now();
        let due = self.writes.pop_front_if(|(deadline, _)| *deadline <= now);
        context.shared.deadlines -= u64::from(due.is_some());
        if due.is_none() {
            self.armed = self.armed.filter(|armed| *armed > now);
            self.arm(context);
        }
        due.map(|(_, entry)| entry)
    }

    fn arm(&mut self, context: &mut Context) {
        if let (None, Some((deadline, _))) = (self.armed, self.writes.front()) {
            self.armed = Some(*deadline);
            context.set_ttl_timer(*deadline, Value::Null);
        }
    }
}

pub fn until(deadline: ProcTime) -> Until {
    if deadline == NEVER { Until::Forever } else { Until::Ttl(deadline) }
}
