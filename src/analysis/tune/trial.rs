//! One full run, and the figures that it gives.

use crate::result::Audit;
use crate::scale::{Meter, Sample};
use crate::shape::{main_join, subject_tables};
use crate::{MatchCounter, MatchRate};
use joinlab_core::{Map, Message, RowId, TableId};
use joinlab_planner::plan::Plan;
use joinlab_scenario::run::{Run, Step};
use joinlab_views::LookupLoad;
use joinlab_views::tuning::{Figures, JoinRate, Metric};

pub struct Trial {
    run: Run,
    gauges: Gauges,
}

/// All that watches a run for its figures.
pub struct Gauges {
    meter: Meter,
    matches: MatchCounter,
    /// `None` if nobody asks how correct the result is. Finding that out takes longer than the run.
    audit: Option<Audit>,
    amount_column: Option<(TableId, usize)>,
    amounts: Map<RowId, f64>,
    /// How many rows a day each row stands for.
    daily: f64,
}

impl Trial {
    pub(super) fn new(sample: &Sample, mut run: Run, audits: bool) -> Self {
        run.set_reporting(true);
        Self { gauges: Gauges::new(sample, &run, audits), run }
    }

    pub(super) fn run(&self) -> &Run {
        &self.run
    }

    pub(super) fn meter(&self) -> &Meter {
        &self.gauges.meter
    }

    /// Returns whether the run is over.
    pub fn advance(&mut self, max_steps: u64) -> bool {
        self.run.advance(max_steps, &mut |step| self.gauges.record(&step))
    }

    pub fn progress(&self) -> f64 {
        self.run.progress()
    }

    /// The figures of a run that is over, or why it ended early.
    pub fn finish(self) -> Result<Figures, Message> {
        self.gauges.finish(&self.run).map(|(figures, _)| figures)
    }
}

impl Gauges {
    pub fn new(sample: &Sample, run: &Run, audits: bool) -> Self {
        Self {
            meter: Meter::new(sample, run.plan()),
            matches: MatchCounter::new(run.plan()),
            audit: audits.then(|| Audit::new(run)),
            amount_column: amount_column(run.plan()),
            amounts: Map::default(),
            daily: sample.daily(),
        }
    }

    pub fn record(&mut self, step: &Step) {
        self.meter.record(step);
        self.matches.record(step);
        if let Some(audit) = &mut self.audit {
            audit.record(step);
        }
        if let Some((event, (table, column))) = step.event.zip(self.amount_column)
            && event.table == table
            && let Some((id, amount)) = event.row.origins().next().zip(event.row[column].as_f64())
        {
            self.amounts.insert(id, amount);
        }
    }

    /// The figures of a run that is over, and the meter, which can tell what other caches would do.
    pub fn finish(self, run: &Run) -> Result<(Figures, Meter), Message> {
        if let Some(why) = run.problem() {
            return Err(why.clone());
        }
        let (totals, projection, rates) = (run.totals(), self.meter.project(), self.matches.finish());
        let mut figures = Figures::default();
        let of_join = |(_, rate): &(_, MatchRate)| JoinRate { share: rate.share(), rated: rate.of };
        figures.joins = rates.joins.iter().map(of_join).collect();
        figures.rated = rates.job.of;
        if figures.rated > 0 {
            let amount = rates.lost.iter().filter_map(|row| self.amounts.get(row)).fold(0.0, |sum, it| sum + it);
            figures[Metric::MatchRate] = rates.job.share();
            figures[Metric::LostPerDay] = Some(rates.lost.len() as f64 * self.daily);
            figures[Metric::LostAmountPerDay] = self.amount_column.map(|_| amount * self.daily);
        }
        figures[Metric::Correct] =
            self.audit.and_then(|mut audit| audit.finish(run).ok()).map(|it| it.correctness.least());
        if !projection.operators.is_empty() {
            let peak = projection.state_bytes.peak;
            figures[Metric::PeakStateRows] = Some(projection.state_rows.peak.value);
            figures[Metric::PeakStateBytes] = Some(peak.value);
            figures.state_range = peak.is_interval().then_some([peak.low, peak.high]);
            figures[Metric::LatencyP50] = totals.latency.map(|it| it.p50 as f64);
            figures[Metric::LatencyP99] = totals.latency.map(|it| it.p99 as f64);
            figures[Metric::PaddingLatencyP50] = totals.padding_latency.map(|it| it.p50 as f64);
            figures[Metric::PaddingLatencyP99] = totals.padding_latency.map(|it| it.p99 as f64);
        }
        add_lookups(&mut figures, &projection.lookups);
        Ok((figures, self.meter))
    }
}

/// Totals over all lookup joins. Rates are weighted by each one's lookups.
pub fn add_lookups(figures: &mut Figures, loads: &[LookupLoad]) {
    let sum = |of: fn(&LookupLoad) -> f64| loads.iter().map(of).sum::<f64>();
    let lookups = sum(|it| it.lookups);
    if lookups > 0.0 {
        figures[Metric::HitRate] = Some(sum(|it| it.hit_rate * it.lookups) / lookups);
        figures[Metric::StaleRate] = Some(sum(|it| it.stale_share * it.lookups) / lookups);
        figures[Metric::QueriesPerSecond] = Some(sum(|it| it.queries));
        figures[Metric::CacheBytes] = Some(sum(|it| it.cache_bytes));
    }
}

/// The column that says what an order is worth. Only its name can tell.
fn amount_column(plan: &Plan) -> Option<(TableId, usize)> {
    let table = *subject_tables(plan, main_join(plan)?).first()?;
    let columns = &plan.tables[table].stored;
    let named = |word: &str| columns.iter().position(|it| it.ty.is_numeric() && it.name.to_lowercase().contains(word));
    ["amount", "amt", "revenue", "gmv", "total", "price"].into_iter().find_map(named).map(|column| (table, column))
}

pub fn amount_name(plan: &Plan) -> Option<String> {
    let (table, column) = amount_column(plan)?;
    Some(format!("{}.{}", plan.tables[table].name, plan.tables[table].stored[column].name))
}
