//! The figures, charts and differing rows of variants that have run.

use super::CompareSession;
use joinlab_analysis::compare::{Contender, Differences, Outcome, Point};
use joinlab_core::{Arg, Message, Moment, msg, roughly, text};
use joinlab_protocol::Chart;
use joinlab_protocol::compare::{Cell, Comparison, Measure, letter};
use joinlab_scenario::run::{ClusterTotals, Totals};
use joinlab_views::Unit;

/// The most input rows that are listed, and the most result rows for each.
const LISTED: usize = 100;
const ROWS: usize = 3;

pub fn describe(compare_session: &CompareSession) -> Comparison {
    let ran = compare_session.runs.iter().map(|(_, run)| run.as_ref().map(|(_, contender)| contender));
    let problems = ran.clone().map(|run| run.map_or_else(Some, Contender::problem).cloned()).collect();
    let contenders: Vec<_> = ran.map(Result::ok).collect();
    let events = contenders[0].map(|job| job.run().position().events).map(|events| match compare_session.shortened {
        Some(length) => msg!("compare-events-shortened", events = events, length = Arg::duration(length)),
        None => msg!("compare-events", events = events),
    });
    let (figures, charts) = (figures(&contenders), charts(compare_session, &contenders));
    let mut comparison = Comparison { problems, events, figures, charts, ..Comparison::default() };
    add_differences(&mut comparison, &contenders);
    comparison
}

fn figures(contenders: &[Option<&Contender>]) -> Vec<Measure> {
    let totals: Vec<_> = contenders.iter().map(|it| it.map(|it| it.run().totals())).collect();
    let measure = |id: &str, label, unit, value: &dyn Fn(&Totals) -> Option<f64>| Measure {
        id: id.into(),
        label,
        unit,
        values: totals.iter().map(|it| value(it.as_ref()?)).collect(),
    };
    let count = |id, label, count: fn(&Totals) -> u64| measure(id, label, Unit::Count, &|it| Some(count(it) as f64));
    let modelled =
        |id, label, unit, of: fn(&ClusterTotals) -> f64| measure(id, label, unit, &|it| it.cluster.as_ref().map(of));
    let rates = contenders.iter().map(|it| (*it)?.match_rate(Moment::END)).collect();
    let correct = contenders.iter().map(|it| Some((*it)?.correctness?.share())).collect();
    let mut figures =
        vec![
            Measure { id: "correct".into(), label: msg!("verdict-correct"), unit: Unit::Share, values: correct },
            Measure { id: "match-rate".into(), label: msg!("compare-match-rate"), unit: Unit::Share, values: rates },
            count("rows-out", msg!("compare-rows-out"), |it| it.rows_out),
            count("retractions", msg!("compare-retractions"), |it| it.retractions),
            count("late", msg!("compare-late"), |it| it.late),
            count("side-output", msg!("datastream-side-output"), |it| it.side_output),
            count("state-rows", msg!("compare-state-rows"), |it| it.peak_state_rows),
            measure("state-bytes", msg!("compare-state-bytes"), Unit::Bytes, &|it| Some(it.peak_state_bytes as f64)),
            measure("latency", msg!("compare-latency"), Unit::Duration, &|it| Some(roughly(it.latency?.p99) as f64)),
            measure("padding", msg!("compare-padding"), Unit::Duration, &|it| {
                Some(roughly(it.padding_latency?.p50) as f64)
            }),
            count("queries", msg!("compare-queries"), |it| it.queries),
            count("stale", msg!("compare-stale"), |it| it.stale),
            modelled("lag", msg!("cluster-compare-lag"), Unit::Duration, |it| roughly(it.peak_lag_ms) as f64),
            modelled("busy", msg!("cluster-compare-busy"), Unit::Share, |it| it.busiest),
            modelled("memory", msg!("cluster-compare-memory"), Unit::Bytes, |it| it.peak_memory_bytes),
            modelled("restarts", msg!("cluster-compare-restarts"), Unit::Count, |it| it.restarts as f64),
            modelled("repeated", msg!("cluster-compare-repeated"), Unit::Count, |it| it.rows_repeated as f64),
        ];
    figures.retain(|figure| {
        ["correct", "rows-out"].contains(&figure.id.as_str())
            || figure.values.iter().flatten().any(|value| *value != 0.0)
    });
    figures
}

fn charts(compare_session: &CompareSession, contenders: &[Option<&Contender>]) -> Vec<Chart> {
    let longest = contenders.iter().flatten().map(|it| &it.series).max_by_key(|series| series.len());
    let times: Vec<_> = longest.into_iter().flatten().map(|point| point.moment.at.0 as f64).collect();
    let chart = |id: &str, title: Message, unit, value: &dyn Fn(&Contender, &Point) -> Option<f64>| {
        let line = |(entry, contender): (usize, &Option<&Contender>)| {
            let values = (0..times.len()).map(|tick| contender.and_then(|it| value(it, it.series.get(tick)?)));
            let name = msg!("compare-line", letter = letter(entry), title = compare_session.runs[entry].0.clone());
            (name, values.collect())
        };
        let lines = contenders.iter().enumerate().map(line).collect();
        Chart { id: format!("compare-{id}"), title, unit, times: times.clone(), lines }
    };
    let count = |id, title, count: fn(&Point) -> u64| chart(id, title, Unit::Count, &|_, it| Some(count(it) as f64));
    let mut charts = vec![
        chart("lag", msg!("cluster-chart-lag"), Unit::Duration, &|_, point| Some(point.lag as f64)),
        count("state", msg!("compare-chart-state"), |it| it.job.state_rows.total()),
        chart("match-rate", msg!("compare-match-rate"), Unit::Share, &|it, point| it.match_rate(point.moment)),
        count("rows-out", msg!("compare-rows-out"), |it| it.rows_out),
        count("retractions", msg!("compare-retractions"), |it| it.retractions),
        count("queries", msg!("compare-queries"), |it| it.job.queries),
        count("stale", msg!("compare-stale"), |it| it.job.stale),
    ];
    charts.retain(|chart| chart.lines.iter().flat_map(|line| line.1.iter().flatten()).any(|value| *value != 0.0));
    charts
}

fn add_differences(comparison: &mut Comparison, contenders: &[Option<&Contender>]) {
    let whole: Vec<_> = contenders.iter().map(|it| it.filter(|it| it.has_rows())).collect();
    let compared: Vec<_> = whole.iter().flatten().copied().collect();
    if whole[0].is_none() || compared.len() < 2 {
        comparison.summary = (contenders.len() > 1).then(|| msg!("compare-no-results"));
        return;
    }
    let Differences { columns, subjects, counts, total } = Differences::among(&compared, LISTED);
    let values = spread(&whole, counts.into_iter().map(|count| count as f64)).into_iter().skip(1);
    let values = [None].into_iter().chain(values).collect();
    comparison.figures.push(Measure {
        id: "differing".into(),
        label: msg!("compare-differing"),
        unit: Unit::Count,
        values,
    });
    comparison.summary = Some(match total {
        0 => msg!("compare-same"),
        1..=LISTED => msg!("compare-all-differences", count = total),
        _ => msg!("compare-first-differences", count = total, listed = LISTED),
    });
    let cell = |Outcome { rows, fate }| Cell {
        rows: rows.iter().take(ROWS).map(|row| row.iter().map(text::plain).collect()).collect(),
        more: rows.len().saturating_sub(ROWS),
        fate,
    };
    let rows = subjects.into_iter().map(|it| (it.name, spread(&whole, it.outcomes.into_iter().map(cell))));
    comparison.columns = columns;
    comparison.differences = rows.collect();
}

/// Lines the items up with all variants, leaving a gap for each variant that has none.
fn spread<T>(variants: &[Option<&Contender>], mut items: impl Iterator<Item = T>) -> Vec<Option<T>> {
    variants.iter().map(|variant| variant.and_then(|_| items.next())).collect()
}
