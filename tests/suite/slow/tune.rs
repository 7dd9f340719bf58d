//! Sweeps and recommendations, against plain runs of the SQL that they name.

use joinlab_analysis::tune::{Size, Study, Tuner};
use joinlab_analysis::{Recorder, main_join};
use joinlab_core::{DAY, HOUR, MINUTE, Moment, SECOND};
use joinlab_planner::plan::Strategy;
use joinlab_scenario::run::Run;
use joinlab_scenario::{Scenario, Volume, preset};
use joinlab_views::tuning::{Findings, Goal, Metric, Recommendation, Requirements, Verdict};

const RATE: Metric = Metric::MatchRate;

fn story(name: &str) -> Scenario {
    preset(name).unwrap()
}

fn study(scenario: &Scenario, size: Size) -> Study {
    let mut scenario = scenario.clone();
    let plan = scenario.compile().unwrap();
    Study::new(&scenario, &plan, size).unwrap()
}

fn finish(tuner: &mut Tuner) -> Findings {
    while !tuner.advance(5000) {}
    assert_eq!(tuner.findings().problem, None);
    tuner.findings().clone()
}

fn recommend(scenario: &Scenario, size: Size, goals: &[(Metric, f64)]) -> Recommendation {
    let mut tuner = Tuner::new(study(scenario, size));
    tuner.recommend(Requirements::new(goals.iter().map(|&(metric, limit)| Goal::new(metric, limit)).collect()));
    finish(&mut tuner).recommendation.unwrap()
}

fn changed(recommendation: &Recommendation, id: &str) -> i64 {
    let change = recommendation.changes.iter().find(|change| change.dial.id == id);
    change.unwrap_or_else(|| panic!("{id} is not among {:?}", recommendation.changes)).to.unwrap()
}

fn shortened(name: &str, duration: i64) -> Scenario {
    let mut scenario = story(name);
    scenario.workload.duration.0 = duration;
    scenario
}

#[test]
fn a_hundred_thousand_paid_orders_need_about_half_an_hour() {
    let mut scenario = shortened("choosing-the-bound", 100_000 * SECOND);
    scenario.workload.tables.get_mut("payments").unwrap().share = 1.0;
    let found = recommend(&scenario, Size::AsWritten, &[(RATE, 0.997)]);
    assert!((99_000..101_000).contains(&found.before.rated));
    assert!((found.before[RATE].unwrap() - 0.93).abs() <= 0.005, "{:?}", found.before);
    assert!((27 * MINUTE..=35 * MINUTE).contains(&changed(&found, "join1.upper")), "{:?}", found.changes);
    assert_eq!((found.verdict, found.changes.len(), found.confirmations.len()), (Verdict::Met, 1, 4));
    let [least, most] = found.spread(|run| run[RATE]).unwrap();
    assert!(0.997 <= least && least < most);
    let lost_a_day = (1.0 - found.after[RATE].unwrap()) * 86_400.0;
    assert!((found.after[Metric::LostPerDay].unwrap() / lost_a_day - 1.0).abs() < 0.02);
    assert!(found.after[Metric::LostAmountPerDay] < found.before[Metric::LostAmountPerDay]);
}

#[test]
fn exact_points_equal_separate_full_runs_and_estimates_are_near() {
    for (name, duration, ids) in [
        ("choosing-the-bound", 20 * MINUTE, &["join1.upper"][..]),
        ("choosing-the-bound", 5 * MINUTE, &["join1.upper", "payments.watermark"]),
        ("window-cuts-pairs", 20 * MINUTE, &["window1.size"]),
        ("late-rows", 10 * MINUTE, &["orders.watermark"]),
        ("retractions", 10 * MINUTE, &["state-ttl"]),
        ("stale-profile", 5 * MINUTE, &["dim_users.cache-ttl"]),
        ("stale-profile", 5 * MINUTE, &["dim_users.cache-rows"]),
    ] {
        let (scenario, ids) = (shortened(name, duration), ids.iter().map(|id| id.to_string()).collect::<Vec<_>>());
        let mut tuner = Tuner::new(study(&scenario, Size::AsWritten));
        tuner.sweep(&ids);
        let sweep = finish(&mut tuner).sweep.unwrap();
        assert_eq!(sweep.points.len(), sweep.axes.iter().map(|axis| axis.values.len()).product::<usize>());
        assert!(sweep.points.len() >= 6, "{name}");
        for point in &sweep.points {
            let choice: Vec<_> = ids.iter().cloned().zip(point.values.clone()).collect();
            let mut variant =
                Scenario { sql: study(&scenario, Size::AsWritten).with(&choice).unwrap().0, ..scenario.clone() };
            let plan = variant.compile().unwrap();
            let mut recorder = Recorder::new(Run::new(plan.clone(), &variant).unwrap(), None);
            while !recorder.advance(u64::MAX) {}
            let rate = recorder.ledger().at(Moment::END).breakdown(main_join(&plan).unwrap()).match_rate;
            let (totals, exact, at) = (recorder.run().totals(), point.measured().unwrap(), (name, &choice));
            assert_eq!((exact.rated, exact[RATE]), (rate.of, rate.share()), "{at:?}");
            assert_eq!(exact[Metric::PeakStateRows].unwrap_or(0.0), totals.peak_state_rows as f64, "{at:?}");
            assert_eq!(exact[Metric::PeakStateBytes].unwrap_or(0.0), totals.peak_state_bytes as f64, "{at:?}");
            assert_eq!(exact[Metric::PaddingLatencyP99], totals.padding_latency.map(|it| it.p99 as f64), "{at:?}");
            let hit_rate = totals.cache_hits as f64 / (totals.cache_hits + totals.queries).max(1) as f64;
            assert!((exact[Metric::HitRate].unwrap_or(0.0) - hit_rate).abs() < 0.005, "{at:?}");
            let (metric, within) = if name == "stale-profile" { (Metric::HitRate, 0.1) } else { (RATE, 0.02) };
            let error = point.estimate[metric].unwrap() - exact[metric].unwrap();
            assert!(error.abs() < within, "{at:?}: the estimate is off by {error}");
            if ids == ["join1.upper"] {
                let [estimate, exact] = [&point.estimate, exact].map(|it| it[Metric::PeakStateBytes].unwrap());
                assert!((estimate / exact - 1.0).abs() < 0.15, "{at:?}: {estimate} bytes for {exact}");
            }
        }
    }
}

#[test]
fn estimates_come_first_and_cancelling_keeps_the_finished_points() {
    let mut tuner = Tuner::new(study(&shortened("choosing-the-bound", 10 * MINUTE), Size::AsWritten));
    let exact =
        |tuner: &Tuner| Some(tuner.findings().sweep.as_ref()?.points.iter().filter_map(|it| it.measured()).count());
    tuner.sweep(&["join1.upper".into()]);
    while exact(&tuner).is_none() {
        assert!(!tuner.advance(100));
    }
    assert_eq!(exact(&tuner), Some(1), "only the present value has run");
    assert!(tuner.findings().sweep.as_ref().unwrap().points.iter().all(|point| point.estimate[RATE].is_some()));
    while exact(&tuner) < Some(3) {
        assert!(!tuner.advance(100));
    }
    tuner.cancel();
    assert!(tuner.advance(u64::MAX));
    assert_eq!((exact(&tuner), &tuner.findings().progress), (Some(3), &None));
    tuner.sweep(&["join1.upper".into()]);
    assert!(finish(&mut tuner).sweep.unwrap().points.iter().all(|point| point.measured().is_some()));
}

#[test]
fn every_delay_is_in_one_bar() {
    let findings = finish(&mut Tuner::new(study(&shortened("choosing-the-bound", HOUR), Size::AsWritten)));
    let (delays, now) = (&findings.delays[0], findings.now.unwrap());
    assert_eq!(delays.counts.iter().sum::<u64>(), now.rated);
    let bars = delays.edges.windows(2).zip(&delays.counts);
    let inside: u64 = bars.filter(|(bar, _)| bar[0] >= 0 && bar[1] <= 5 * MINUTE).map(|(_, count)| count).sum();
    assert_eq!(Some(inside as f64 / now.rated as f64), now[RATE]);
}

#[test]
fn a_clock_that_is_behind_needs_a_lower_bound() {
    let mut scenario = story("choosing-the-bound");
    scenario.workload.tables.get_mut("payments").unwrap().clock_skew.0 = -2 * MINUTE;
    let found = recommend(&scenario, Size::Events(8000), &[(RATE, 0.98)]);
    assert_eq!(found.verdict, Verdict::Met);
    assert!((-2 * MINUTE..=-100 * SECOND).contains(&changed(&found, "join1.lower")), "{:?}", found.changes);
}

#[test]
fn three_streams_at_twenty_million_orders_a_day_get_a_ttl_for_each_input() {
    let scenario = Scenario { volume: Some(Volume::new(20e6, 14 * DAY)), ..story("three-streams") };
    let found = recommend(&scenario, Size::Events(6000), &[(RATE, 0.98)]);
    assert_eq!(found.verdict, Verdict::Met);
    assert!(found.sql.contains("STATE_TTL("));
    assert!(changed(&found, "join1.right-ttl") <= 2 * HOUR + 10 * MINUTE, "payments wait only for an outage");
    assert!(changed(&found, "state-ttl") > 2 * DAY, "no hint names the first join's result, which waits for parcels");
    let [before, after] = [&found.before, &found.after].map(|it| it[Metric::PeakStateBytes].unwrap());
    assert!(1e9 < after && after < before, "{before} became {after}");
    let lost = found.after[Metric::LostPerDay].unwrap();
    assert!((1e5..4e5).contains(&lost), "{lost}");
}

#[test]
fn a_dimension_never_gets_a_ttl_that_merely_outlasts_the_run() {
    let found = recommend(&story("not-the-join-you-wrote"), Size::Events(1000), &[(RATE, 0.95)]);
    let plan = Scenario::from_sql(&found.sql).compile().unwrap();
    let ttls = plan.joins().filter_map(|(_, join)| match &join.strategy {
        Strategy::Regular(regular) => Some((join.written.names[1].starts_with("dim_"), regular.ttl[1].is_none())),
        _ => None,
    });
    assert_eq!(ttls.collect::<Vec<_>>(), [(true, true), (true, true), (false, false)], "{}", found.sql);
}

#[test]
fn goals_that_conflict_are_called_impossible() {
    let (scenario, size) = (story("choosing-the-bound"), Size::Events(3000));
    let alone = recommend(&scenario, size, &[(RATE, 0.97)]);
    let half = alone.after[Metric::PeakStateBytes].unwrap() / 2.0;
    let both = recommend(&scenario, size, &[(RATE, 0.97), (Metric::PeakStateBytes, half)]);
    assert_eq!((both.verdict, &*both.notes[0].id), (Verdict::Impossible, "tune-note-within"));
    let small = recommend(&scenario, size, &[(Metric::PeakStateBytes, half)]);
    assert_eq!(small.verdict, Verdict::Met);
    assert!((0.7 * half..=half).contains(&small.after[Metric::PeakStateBytes].unwrap()));
}

#[test]
fn no_window_keeps_every_pair_together() {
    let found = recommend(&story("window-cuts-pairs"), Size::Events(4000), &[(RATE, 0.9999)]);
    assert_eq!(found.verdict, Verdict::Impossible);
    assert!(found.after[RATE] > found.before[RATE]);
}

#[test]
fn a_small_sample_does_not_support_a_high_target() {
    let found = recommend(&shortened("choosing-the-bound", 2 * MINUTE), Size::AsWritten, &[(RATE, 0.997)]);
    assert_eq!((found.verdict, found.after[RATE]), (Verdict::SampleTooSmall, Some(1.0)));
}

#[test]
fn a_cache_is_sized_for_the_load_and_expires_for_freshness() {
    let mut scenario = shortened("stale-profile", 20 * MINUTE);
    scenario.sql = scenario.sql.replace("'30 s'", "'1 s'");
    let goals = [(Metric::QueriesPerSecond, 3.0), (Metric::StaleRate, 0.05)];
    let found = recommend(&scenario, Size::AsWritten, &goals);
    assert_eq!(found.verdict, Verdict::Met, "{found:?}");
    assert!(changed(&found, "dim_users.cache-rows") < 1000);
    assert!(found.after[Metric::QueriesPerSecond] > Some(2.5) && found.after[Metric::CacheBytes] > Some(0.0));
    let goals = [(Metric::QueriesPerSecond, 1.0), (Metric::StaleRate, 0.0)];
    assert_eq!(recommend(&scenario, Size::AsWritten, &goals).verdict, Verdict::Impossible);
}

#[test]
fn a_bad_day_costs_an_event_time_join_state_and_a_tuned_ttl_nothing() {
    let bad_day = |name, goal| {
        let found = recommend(&shortened(name, 2 * HOUR), Size::AsWritten, &[goal]);
        let runs: Vec<_> = found.bad_day.iter().map(|(_, figures)| figures.clone().unwrap()).collect();
        let [peak, stall, backlog, restart] = runs.try_into().unwrap();
        [found.after, peak, stall, backlog, restart]
    };
    let [usual, peak, stall, backlog, _] = bad_day("choosing-the-bound", (RATE, 0.9));
    let state = |figures: &joinlab_views::tuning::Figures| {
        figures[Metric::PeakStateBytes].unwrap() / usual[Metric::PeakStateBytes].unwrap()
    };
    assert!((2.5..3.5).contains(&state(&peak)) && state(&stall) > 3.0, "{} {}", state(&peak), state(&stall));
    assert!([&peak, &stall, &backlog].iter().all(|it| (it[RATE].unwrap() - usual[RATE].unwrap()).abs() < 0.02));

    let [usual, _, stall, ..] = bad_day("retractions", (RATE, 0.9));
    assert!(stall[RATE] == Some(1.0) && usual[RATE] == Some(1.0));

    let [usual, peak, _, backlog, restart] =
        bad_day("stale-profile", (Metric::QueriesPerSecond, 1.5)).map(|it| it[Metric::QueriesPerSecond].unwrap());
    assert!(usual < peak && peak < backlog && backlog < restart, "{usual} {peak} {backlog} {restart}");
}
