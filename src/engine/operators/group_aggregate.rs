//! Flink's `GroupAggFunction`: `GROUP BY` without a window.

use std::rc::Rc;

use jiff::tz::TimeZone;

use super::accumulator::Group;
use super::data_views::TtlClock;
use super::{Operator, Upserts};
use crate::context::Context;
use crate::element::InputId;
use crate::failure::Failure;
use crate::report::{Removal, ReportKind};
use crate::state::{Keyed, Visit};
use joinlab_core::{Row, RowKind, Value};
use joinlab_planner::plan::{Aggregate, Node};

/// Emits a key's new result after every row, and deletes it when the key's last row is retracted.
#[derive(Clone)]
pub struct GroupAggregate {
    aggregate: Rc<Aggregate>,
    groups: Keyed<Group>,
    upserts: Upserts,
    /// With a TTL an unchanged result is passed on, to keep the state downstream alive.
    has_ttl: bool,
}

impl GroupAggregate {
    pub fn new(aggregate: &Aggregate, node: &Node) -> Self {
        let (ttl, aggregate) = (aggregate.ttl, Rc::new(aggregate.clone()));
        Self { aggregate, groups: Keyed::new(ttl), upserts: Upserts::of(node), has_ttl: ttl.is_some() }
    }
}

impl Operator for GroupAggregate {
    fn row(&mut self, input: InputId, key: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        match self.groups.get(&key) {
            None if !row.kind.adds() => return Ok(()),
            Some(group) if group.size == 1 && !row.kind.adds() => {
                context.emit(group.result.with_kind(RowKind::Delete));
                self.groups.remove(&key, Removal::Retracted, context);
                return Ok(());
            }
            _ => {}
        }
        context.report(row.entry, ReportKind::Aggregated);
        let (group, until) = self.groups.write(&key, || Group::new(&self.aggregate, &row), context);
        let old = (group.size > 0).then(|| group.result.clone());
        group.accumulate(&self.aggregate, &row, TtlClock::new(context.now(), self.aggregate.ttl));
        if let Some(old) = &old {
            context.removed(input, old, Removal::Replaced);
        }
        context.stored(input, &group.result, until);
        if self.has_ttl || old.as_ref() != Some(&group.result) {
            self.upserts.emit(old.as_ref(), &group.result, context);
        }
        Ok(())
    }

    fn expire(&mut self, _: Value, context: &mut Context) {
        self.groups.expire(context);
    }

    fn state(&self, _: &TimeZone, visit: &mut Visit) {
        self.groups.visit(visit);
    }
}
