//! The joins of Flink's DataStream API. None of them holds the watermark back or retracts a row.

mod buffers;
mod co_group;
mod co_process;
mod interval_join;
mod replay;

use super::{Operator, Pairs};
use crate::context::Context;
use crate::report::ReportKind;
use joinlab_core::{Api, Row, Side};
use joinlab_planner::plan::{Join, Strategy};

pub fn build(pairs: Pairs, join: &Join) -> Box<dyn Operator> {
    match (&join.strategy, join.api) {
        (Strategy::Window { window, ends }, _) => Box::new(co_group::CoGroup::new(pairs, *window, *ends)),
        (Strategy::Interval(interval), Api::CoProcess) => Box::new(co_process::CoProcess::new(pairs, interval)),
        (Strategy::Interval(interval), _) => Box::new(interval_join::IntervalJoin::new(pairs, interval)),
        _ => unreachable!("a DataStream join has a window or bounds"),
    }
}

fn side_output(side: Side, row: &Row, context: &mut Context) {
    context.local.counters.side_output += 1;
    context
        .report_with(row.entry, |reports| ReportKind::SideOutput { input: side.into(), row: reports.attach_row(row) });
}
