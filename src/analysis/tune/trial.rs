//! One full run, and the figures that it gives.

use super::wait;
use crate::ledger::Fates;
use crate::scale::{Meter, Sample};
use crate::shape::{main_join, subject_tables};
use crate::{Input, Ledger, Recorder, Recording};
use joinlab_core::{Message, Moment, TableId, msg};
use joinlab_planner::plan::Plan;
use joinlab_scenario::run::Run;
use joinlab_views::LookupLoad;
use joinlab_views::tuning::{Figures, Metric};

pub struct Trial {
    sample: Sample,
    recorder: Recorder,
    pub(super) meter: Meter,
}

impl Trial {
    pub(super) fn new(sample: &Sample, run: Run) -> Self {
        Self { sample: sample.clone(), meter: Meter::new(sample, run.plan()), recorder: Recorder::new(run, None) }
    }

    pub(super) fn run(&self) -> &Run {
        self.recorder.run()
    }

    pub(super) fn ledger(&self) -> &Ledger {
        self.recorder.ledger()
    }

    /// Returns whether the run is over.
    pub fn advance(&mut self, max_steps: u64) -> bool {
        let recording = self.recorder.advance_observed(max_steps, |step| self.meter.record(step));
        if recording == Recording::Restarted {
            self.meter = Meter::new(&self.sample, self.run().plan());
        }
        recording == Recording::Finished
    }

    pub fn progress(&self) -> f64 {
        self.run().progress()
    }

    /// The figures of a run that is over, or why it ended early.
    pub fn figures(&self) -> Result<Figures, Message> {
        let (view, joins): (_, Vec<_>) = (self.ledger().at(Moment::END), self.rated_joins().collect());
        let amount = amounts(self.run().plan());
        // A row counts once, however many joins it passes, and is lost if any of them loses it.
        let rated = (0..).zip(self.ledger().rows()).filter_map(|(row, input)| {
            let kept = joins.iter().filter_map(|join| wait::is_kept(view, join, row)).reduce(|a, b| a && b)?;
            Some((kept, if kept { 0.0 } else { amount(input) }))
        });
        let daily = self.sample.daily() * f64::from(self.ledger().sample().one_in);
        let figures = figures(self.run(), &self.meter, rated, daily)?;
        if self.ledger().is_full() { Err(msg!("tune-too-many-pairs")) } else { Ok(figures) }
    }

    /// The joins that the match rate is about: those of two streams or, if there are none, the lookups.
    pub(super) fn rated_joins(&self) -> impl Iterator<Item = &Fates> {
        let of_streams = self.ledger().joins.iter().any(|it| it.log.join.lookup().is_none());
        let joins = self.ledger().joins.iter().filter(move |it| it.log.join.lookup().is_none() == of_streams);
        joins.filter(|it| self.ledger().covers(it.log.node))
    }

    /// How many production rows each row of the ledger stands for.
    pub(super) fn weight(&self) -> f64 {
        f64::from(self.sample.one_in) * f64::from(self.ledger().sample().one_in)
    }
}

/// The figures of a run that is over. `rated` has each row of the match rate: whether it was kept, and what it is worth.
/// Each stands for `daily` rows a day.
pub fn figures(
    run: &Run,
    meter: &Meter,
    rated: impl Iterator<Item = (bool, f64)>,
    daily: f64,
) -> Result<Figures, Message> {
    if let Some(why) = run.problem() {
        return Err(why.clone());
    }
    let (totals, projection) = (run.totals(), meter.project());
    let (mut figures, mut lost, mut lost_amount) = (Figures::default(), 0.0, 0.0);
    for (kept, amount) in rated {
        figures.rated += 1;
        if !kept {
            (lost, lost_amount) = (lost + 1.0, lost_amount + amount);
        }
    }
    if figures.rated > 0 {
        figures[Metric::MatchRate] = Some((figures.rated as f64 - lost) / figures.rated as f64);
        figures[Metric::LostPerDay] = Some(lost * daily);
        figures[Metric::LostAmountPerDay] = amount_column(run.plan()).map(|_| lost_amount * daily);
    }
    if run.plan().nodes.iter().any(|node| node.state().is_some()) {
        let [rows, bytes] = match projection.one_in {
            1 => [totals.peak_state_rows as f64, totals.peak_state_bytes as f64],
            _ => [projection.state_rows.peak.value, projection.state_bytes.peak.value],
        };
        (figures[Metric::PeakStateRows], figures[Metric::PeakStateBytes]) = (Some(rows), Some(bytes));
        let peak = projection.state_bytes.peak;
        figures.state_range = peak.is_interval().then_some([peak.low, peak.high]);
        figures[Metric::LatencyP50] = totals.latency.map(|it| it.p50 as f64);
        figures[Metric::LatencyP99] = totals.latency.map(|it| it.p99 as f64);
        figures[Metric::PaddingLatencyP50] = totals.padding_latency.map(|it| it.p50 as f64);
        figures[Metric::PaddingLatencyP99] = totals.padding_latency.map(|it| it.p99 as f64);
    }
    add_lookups(&mut figures, &projection.lookups);
    Ok(figures)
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

/// Gives what a row is worth.
pub fn amounts(plan: &Plan) -> impl Fn(&Input) -> f64 + use<> {
    let amount = amount_column(plan);
    move |input| {
        let column = amount.filter(|(table, _)| usize::from(input.id.table) == *table);
        column.and_then(|(_, column)| input.row.get(column)?.as_f64()).unwrap_or(0.0)
    }
}
