//! A ledger as of one moment.

use super::{Breakdown, Fates, Input, Ledger, Output, RowIndex, Tick, Verdict, Visit};
use crate::rate::MatchRate;
use joinlab_core::{Moment, ProcTime, Side, Value, text};
use joinlab_engine::Removal;
use joinlab_planner::plan::{NodeId, Strategy};
use joinlab_views::{Fate, Landmark};

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub ledger: &'a Ledger,
    pub moment: Moment,
    /// The first tick that is still to come.
    pub(crate) end: Tick,
}

/// Two input rows that a join put together. A row that an earlier join made is represented by its first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair {
    pub rows: [RowIndex; 2],
    pub at: ProcTime,
    pub retracted: bool,
}

impl Ledger {
    pub fn at(&self, moment: Moment) -> View<'_> {
        View { ledger: self, moment, end: self.moments.partition_point(|it| *it <= moment) as Tick }
    }
}

impl<'a> View<'a> {
    /// The input rows so far. A [`RowIndex`] is a place in it.
    pub fn rows(&self) -> &'a [Input] {
        let rows = self.ledger.rows();
        &rows[..rows.partition_point(|input| input.tick < self.end)]
    }

    /// The rows so far whose key is written like this.
    pub fn find(&self, key: &str) -> impl Iterator<Item = RowIndex> {
        let (key, int) = (key.trim(), key.trim().parse::<i64>().ok());
        let is_key = move |value: &Value| match value {
            Value::Int(value) => int == Some(*value),
            Value::Null => key.eq_ignore_ascii_case("null"),
            _ if let Some(text) = value.as_text() => text == key,
            _ => text::plain(value).is_some_and(|value| value == key),
        };
        (0..).zip(self.rows()).filter(move |(_, input)| is_key(&input.key)).map(|(index, _)| index)
    }

    /// `None` if the row is still to come, or its table does not feed the join.
    pub fn fate(&self, join: NodeId, row: RowIndex) -> Option<Fate> {
        self.verdict(self.fates(join)?, row).map(|verdict| verdict.fate)
    }

    /// Its fate at the last join that its table feeds.
    pub fn last_fate(&self, row: RowIndex) -> Option<Fate> {
        self.ledger.joins.iter().rev().find_map(|join| self.verdict(join, row)).map(|verdict| verdict.fate)
    }

    pub fn breakdown(&self, join: NodeId) -> Breakdown {
        self.fates(join).map(|fates| fates.history.breakdown(self.end)).unwrap_or_default()
    }

    /// The whole job's match rate, or one join's, over all rows. A sample can be far from that, so a ledger that does
    /// not follow every row gives the rate of the whole run, and none before the run is over.
    pub fn match_rate(&self, join: Option<NodeId>) -> MatchRate {
        match (&self.ledger.rates, join) {
            (Some(rates), Some(join)) if self.has_final_rates() => rates.of_join(join),
            (Some(rates), None) if self.has_final_rates() => rates.job,
            _ if self.has_final_rates() => MatchRate::default(),
            (_, Some(join)) => self.breakdown(join).match_rate,
            (_, None) => self.ledger.job_rate.at(self.end),
        }
    }

    /// Whether its match rates are those of the whole run.
    pub fn has_final_rates(&self) -> bool {
        self.is_over() || !self.ledger.sample().is_all() || self.ledger.is_full()
    }

    /// Whether the join has put the row in its state.
    pub fn was_stored(&self, join: NodeId, row: RowIndex) -> bool {
        self.visit(join, row).is_some_and(|visit| visit.until.is_some())
    }

    pub fn left_state(&self, join: NodeId, row: RowIndex) -> Option<(ProcTime, Removal)> {
        let (tick, why) = self.visit(join, row)?.left?;
        Some((self.when(tick)?, why))
    }

    /// The partner that the row missed.
    pub fn near_miss(&self, join: NodeId, row: RowIndex) -> Option<RowIndex> {
        let fates = self.fates(join)?;
        Some(fates.log[self.verdict(fates, row)?.partner?].origins[0])
    }

    /// The first and last time that a partner of the row may have.
    pub fn band(&self, join: NodeId, row: RowIndex) -> Option<(i64, i64)> {
        let (visit, plan) = (self.visit(join, row)?, self.ledger.plan());
        match &self.fates(join)?.log.join.strategy {
            Strategy::Interval(it) => {
                Some((visit.time - it.reach(visit.side.other()), visit.time + it.reach(visit.side)))
            }
            Strategy::Window { window, .. } => {
                let [start, end, _] = window.columns(visit.time, &plan.config.zone);
                let last = window.last_instant(visit.time, &plan.config.zone);
                Some((last + 1 - (end.as_time()? - start.as_time()?), last))
            }
            _ => None,
        }
    }

    /// The pairs so far, in the order in which they were made.
    pub fn pairs(&self, join: NodeId) -> impl DoubleEndedIterator<Item = Pair> + 'a {
        let (view, links) = (*self, self.fates(join).map_or(&[][..], |fates| &fates.log.links));
        links[..links.partition_point(|link| link.made < self.end)].iter().filter_map(move |link| {
            let rows = [link.rows[Side::Left]?, link.rows[Side::Right]?];
            Some(Pair { rows, at: view.when(link.made)?, retracted: link.broken.is_some_and(|tick| tick < view.end) })
        })
    }

    /// The rows that the join has sent to one of its side outputs, and when, in that order.
    pub fn side_output(&self, join: NodeId, side: Side) -> Vec<(ProcTime, RowIndex)> {
        let visits =
            self.fates(join).into_iter().flat_map(|fates| &fates.log.visits).filter(|visit| visit.side == side);
        let mut rows: Vec<_> =
            visits.filter_map(|visit| Some((self.when(visit.side_output?)?, visit.origins[0]))).collect();
        rows.sort_unstable();
        rows
    }

    /// What has reached the sinks.
    pub fn changelog(&self) -> &'a [Output] {
        let outputs = &self.ledger.changelog.outputs;
        &outputs[..outputs.partition_point(|output| output.tick < self.end)]
    }

    /// When a row of the changelog reached the sink.
    pub fn emitted(&self, output: &Output) -> ProcTime {
        self.ledger.moments[output.tick as usize].at
    }

    /// The place of the change that has taken this row back.
    pub fn cancelled_by(&self, output: &Output) -> Option<u32> {
        output.cancelled_by.filter(|place| self.ledger.changelog.outputs[*place as usize].tick < self.end)
    }

    /// What the changelog folds into: the rows that stand in any sink, with their places in the changelog.
    pub fn result(&self) -> impl Iterator<Item = (u32, &'a Output)> + 'a {
        let view = *self;
        (0..).zip(self.changelog()).filter(move |(_, it)| it.row.kind.adds() && view.cancelled_by(it).is_none())
    }

    /// The rows that stand in one sink.
    pub fn result_of(&self, sink: NodeId) -> impl Iterator<Item = (u32, &'a Output)> + 'a {
        self.result().filter(move |(_, output)| output.sink == sink)
    }

    pub fn next(&self, landmark: Landmark) -> Option<Moment> {
        let steps = &self.ledger.landmarks[landmark as usize];
        steps.get(steps.partition_point(|step| *step <= self.moment)).copied()
    }

    pub fn previous(&self, landmark: Landmark) -> Option<Moment> {
        let steps = &self.ledger.landmarks[landmark as usize];
        steps[..steps.partition_point(|step| *step < self.moment)].last().copied()
    }

    /// Whether the run is over by now, also if the job died or met a limit.
    pub fn is_over(&self) -> bool {
        self.ledger.last_moment.is_some_and(|last| self.moment >= last)
    }

    /// Whether the streams have ended by now.
    pub fn is_end(&self) -> bool {
        self.ledger.ended && self.moment >= self.ledger.reached
    }

    /// The clock at that tick, unless it is still to come.
    pub(crate) fn when(&self, tick: Tick) -> Option<ProcTime> {
        (tick < self.end).then(|| self.ledger.moments[tick as usize].at)
    }

    pub(crate) fn fates(&self, join: NodeId) -> Option<&'a Fates> {
        self.ledger.joins.iter().find(|fates| fates.log.node == join)
    }

    pub(crate) fn verdict(&self, fates: &Fates, row: RowIndex) -> Option<Verdict> {
        fates.history.verdict(row, self.end)
    }

    /// The visit that decides the row's fate or, if all have ended, its first.
    fn visit(&self, join: NodeId, row: RowIndex) -> Option<&'a Visit> {
        let fates = self.fates(join)?;
        let index = self.verdict(fates, row)?.visit.or(fates.visits_of(row).first().copied())?;
        Some(&fates.log[index]).filter(|visit| visit.arrived < self.end)
    }
}
