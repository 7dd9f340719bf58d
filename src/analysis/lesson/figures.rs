//! The figures that a lesson can quote and check, by name.

use std::collections::BTreeMap;

use super::Trial;
use crate::{Breakdown, advice, main_join};
use joinlab_core::{Arg, Message, Moment, msg};
use joinlab_scenario::run::{ClusterTotals, Totals};
use joinlab_views::tuning::Metric;
use joinlab_views::{Fate, Outcome};

pub struct Figure {
    pub label: Message,
    /// Gives a value its unit.
    pub show: fn(f64) -> Arg,
    /// Whether it is the share of the expected result that a solution gives.
    pub is_correctness: bool,
    read: Box<Read>,
}

type Read = dyn Fn(Option<&Trial>) -> Option<f64>;

fn figure(label: Message, show: fn(f64) -> Arg, read: impl Fn(&Trial) -> Option<f64> + 'static) -> Figure {
    Figure { label, show, is_correctness: false, read: Box::new(move |trial| read(trial?)) }
}

fn total(label: Message, read: fn(Totals) -> u64) -> Figure {
    figure(label, Arg::Number, move |it| Some(read(it.run().totals()) as f64))
}

fn wait(label: Message, read: fn(Totals) -> Option<i64>) -> Figure {
    figure(label, duration, move |it| Some(read(it.run().totals())? as f64))
}

/// A job that is not on a cluster has none of these.
fn modelled(label: Message, show: fn(f64) -> Arg, read: fn(ClusterTotals) -> f64) -> Figure {
    figure(label, show, move |it| it.run().totals().cluster.map(read))
}

fn duration(millis: f64) -> Arg {
    Metric::LatencyP50.show(millis)
}

/// Never rounded up to a goal that it misses.
fn rate(share: f64) -> Arg {
    Metric::MatchRate.show(share)
}

fn breakdown(trial: &Trial) -> Option<Breakdown> {
    Some(trial.ledger().at(trial.run().moment()).breakdown(main_join(trial.run().plan())?))
}

fn outcome(label: Message, outcome: Outcome) -> Figure {
    figure(label, Arg::Number, move |it| Some(breakdown(it)?.outcome(outcome) as f64))
}

fn watermark(trial: &Trial) -> Option<f64> {
    let watermark = trial.run().engine().watermark(main_join(trial.run().plan())?);
    (!watermark.is_unset() && !watermark.is_end()).then_some(watermark.0 as f64)
}

fn part(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

impl Figure {
    pub fn named(name: &str) -> Result<Self, Message> {
        let found = name.split_once('.').map_or_else(|| Self::plain(name), |(family, name)| Self::among(family, name));
        found.ok_or_else(|| msg!("lesson-unknown-figure", name = name))
    }

    /// A job that Flink rejects has no trial, and no figure but `rejected`.
    pub fn of(&self, trial: Option<&Trial>) -> Option<f64> {
        (self.read)(trial)
    }

    pub fn shown(&self, trial: Option<&Trial>) -> Arg {
        let is_wait = trial.is_some() && matches!((self.show)(0.0), Arg::Duration(_));
        self.of(trial)
            .map_or_else(|| if is_wait { msg!("lesson-never") } else { msg!("page-no-value") }.into(), self.show)
    }

    fn plain(name: &str) -> Option<Self> {
        Some(match name {
            "correct" => Self { is_correctness: true, ..figure(msg!("lesson-correct"), rate, |it| Some(it.marks?.0)) },
            "wrong" => figure(msg!("lesson-wrong"), Arg::Number, |it| Some(it.marks?.1 as f64)),
            "match_rate" => {
                figure(msg!("figure-rate"), Arg::Share, |it| it.ledger().at(it.run().moment()).match_rate(None).share())
            }
            "waiting" => outcome(msg!("figure-waiting"), Outcome::Waiting),
            "lost" => outcome(msg!("figure-lost"), Outcome::Lost),
            "events_in" => total(msg!("lesson-events-in"), |it| it.events_in),
            "rows_out" => total(msg!("compare-rows-out"), |it| it.rows_out),
            "result_rows" => figure(msg!("lesson-result-rows"), Arg::Number, |it| {
                Some(it.ledger().at(Moment::END).result().count() as f64)
            }),
            "matched" => total(msg!("figure-matched"), |it| it.matched),
            "padded" => total(msg!("chart-padded"), |it| it.padded),
            "retractions" => total(msg!("figure-retractions"), |it| it.retractions),
            "late" => total(msg!("compare-late"), |it| it.late),
            "side_output" => total(msg!("lesson-side-output"), |it| it.side_output),
            "state_rows" => total(msg!("figure-state"), |it| it.state_rows),
            "peak_state_rows" => total(Metric::PeakStateRows.label(), |it| it.peak_state_rows),
            "peak_state_bytes" => {
                Self { show: Arg::Bytes, ..total(Metric::PeakStateBytes.label(), |it| it.peak_state_bytes) }
            }
            "queries" => total(msg!("compare-queries"), |it| it.queries),
            "stale" => total(msg!("compare-stale"), |it| it.stale),
            "hit_rate" => figure(Metric::HitRate.label(), Arg::Share, |it| {
                let Totals { cache_hits, cache_misses, .. } = it.run().totals();
                part(cache_hits, cache_hits + cache_misses)
            }),
            "latency_p50" => wait(msg!("lesson-latency-typical"), |it| Some(it.latency?.p50)),
            "latency_p99" => wait(msg!("lesson-latency-long"), |it| Some(it.latency?.p99)),
            "padding_latency_p50" => wait(msg!("lesson-padding-typical"), |it| Some(it.padding_latency?.p50)),
            "padding_latency_p99" => wait(msg!("lesson-padding-long"), |it| Some(it.padding_latency?.p99)),
            "watermark" => figure(msg!("lesson-watermark"), |time| Arg::Clock(time - time % 1000.0), watermark),
            "watermark_lag" => figure(msg!("chart-watermark-lag"), duration, |it| {
                Some(it.run().position().at.0 as f64 - watermark(it)?)
            }),
            "peak_lag" => modelled(msg!("cluster-peak-lag"), duration, |it| it.peak_lag_ms as f64),
            "restarts" => modelled(msg!("lesson-restarts"), Arg::Number, |it| it.restarts as f64),
            "repeated" => modelled(msg!("cluster-repeated"), Arg::Number, |it| it.rows_repeated as f64),
            "parallelism" => {
                figure(msg!("cluster-parallelism"), Arg::Number, |it| Some(it.run().plan().config.parallelism as f64))
            }
            "sinks" => figure(msg!("lesson-sinks"), Arg::Number, |it| {
                Some(it.run().plan().sinks().any(|(_, sink)| sink.table.is_some()).into())
            }),
            "rejected" => {
                let read = Box::new(|trial: Option<&Trial>| Some(trial.is_none().into()));
                Self { label: msg!("page-level-rejected"), show: Arg::Number, is_correctness: false, read }
            }
            _ => return None,
        })
    }

    /// `rows.late`, `row.late`, `joins.interval`, `sum.amount` or `advice.unbounded-state`.
    fn among(family: &str, name: &str) -> Option<Self> {
        let fate = Fate::ALL.into_iter().find(|fate| fate.slug() == name);
        Some(match (family, fate) {
            ("rows", Some(fate)) => {
                figure(fate.label(), Arg::Number, move |it| Some(breakdown(it)?.count(fate) as f64))
            }
            ("row", Some(fate)) => figure(fate.label(), Arg::Number, move |it| {
                let (join, row) = (main_join(it.run().plan())?, it.ledger().index_of(it.selected?)?);
                Some((it.ledger().at(it.run().moment()).fate(join, row)? == fate).into())
            }),
            ("joins", _) => {
                let (label, operator) = match name {
                    "regular" => (msg!("page-regular-join"), "Join"),
                    "interval" => (msg!("page-interval-join"), "IntervalJoin"),
                    "window" => (msg!("page-window-join"), "WindowJoin"),
                    "temporal" => (msg!("page-temporal-join"), "TemporalJoin"),
                    "lookup" => (msg!("page-lookup-join"), "LookupJoin"),
                    _ => return None,
                };
                figure(label, Arg::Number, move |it| {
                    Some(it.run().plan().joins().filter(|(_, join)| join.operator() == operator).count() as f64)
                })
            }
            ("sum", _) => {
                let column = [name.to_owned()];
                figure(msg!("lesson-sum", column = name), Arg::Number, move |it| {
                    let rows = it.result(&column).ok()?;
                    // In order, as the order of a sum shows in its last digits.
                    let rows = rows.iter().filter_map(|(row, count)| Some((row[0].as_ref()?, *count)));
                    let rows: BTreeMap<_, _> = rows.collect();
                    rows.into_iter().map(|(value, count)| Some(value.parse::<f64>().ok()? * count as f64)).sum()
                })
            }
            ("advice", _) => {
                let id = name.to_owned();
                figure(msg!("lesson-advice", id = name), Arg::Number, move |it| {
                    Some(advice::of(&it.scenario, it.run().plan()).iter().filter(|advice| advice.id == id).count()
                        as f64)
                })
            }
            _ => return None,
        })
    }
}
