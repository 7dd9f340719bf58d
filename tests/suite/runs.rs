//! Slices, seeking and limits.

use joinlab_core::{MINUTE, Moment, ProcTime, SECOND, mix};
use joinlab_scenario::run::{Ending, Limits, Player, Run, Target};
use joinlab_scenario::workload::START;

use crate::workloads::{Job, busy_jobs};

/// All that can be seen of a run.
fn view(run: &Run) -> String {
    let engine = run.engine();
    let nodes =
        (0..run.plan().nodes.len()).map(|n| (engine.counters(n), engine.inputs(n), engine.state(n), engine.cache(n)));
    format!("{:?} {:?} {:?}", run.moment(), run.totals(), nodes.collect::<Vec<_>>())
}

#[test]
fn seeking_gives_the_state_that_playing_through_gives() {
    let crashing = [("crash-and-restore", 0.1), ("database-outage", 0.5)]
        .map(|(name, rate)| Job::preset(name).with(&[("rate", rate)]));
    for (seed, job) in (0..).zip(busy_jobs().into_iter().chain(crashing)) {
        let budget = [u64::MAX, 150_000][seed as usize % 2];
        let mut player = Player::with_budget(job.run(), 16, budget);
        while !player.compute(97, &mut |_| {}) {}
        assert!(player.snapshot_bytes() <= budget);
        let (events, length) = (player.head().totals().events_in, (player.end() - START) as u64);
        let targets = (0..14).map(|draw| mix(seed * 100 + draw + 1)).flat_map(|bits| match bits % 3 {
            0 => vec![Target::Event(bits % events + 1), Target::Event(bits % events)],
            1 => vec![Target::Time(START + (bits % length) as i64)],
            _ => vec![Target::Moment(player.series()[(bits % player.series().len() as u64) as usize].moment)],
        });
        let ends =
            [Target::Moment(Moment::END), Target::Time(ProcTime(i64::MAX)), Target::Event(events), Target::Event(0)];
        for target in targets.chain(ends).collect::<Vec<_>>() {
            while !player.seek(target, 50) {}
            let mut straight = job.run();
            assert!(straight.advance_to(target, u64::MAX, &mut |_| {}));
            assert!(view(player.cursor()) == view(&straight), "job {seed}, {target:?}");
        }
        assert_eq!(player.head().totals(), job.totals());
    }
}

#[test]
fn the_flush_is_kept_out_of_state_and_latency() {
    let job = Job::preset("choosing-the-bound").with(&[("rate", 0.2)]);
    let mut player = Player::new(job.run());
    player.compute(u64::MAX, &mut |_| {});
    let totals = player.head().totals();
    assert_eq!(player.head().engine().state_rows(), 0);
    let charted: u64 = player.series().last().unwrap().nodes.iter().map(|node| node.counters.state_rows.total()).sum();
    assert!(totals.state_rows > 0 && totals.state_rows == charted && totals.rows_flushed > 0);
    assert_eq!(totals.latency.unwrap().p50, 0);
    assert!((5 * MINUTE..8 * MINUTE + 30 * SECOND).contains(&totals.padding_latency.unwrap().p50), "{totals:?}");
}

#[test]
fn a_long_tail_needs_few_samples() {
    let job = Job::preset("three-streams").with(&[("rate", 50.0), ("duration", 1000.0)]);
    let mut player = Player::new(job.run());
    player.compute(u64::MAX, &mut |_| {});
    assert!(player.end() - START > 24 * 60 * MINUTE && (400..1500).contains(&player.series().len()));
}

#[test]
fn a_limit_stops_the_run_and_keeps_its_figures() {
    let usual = Limits::default();
    for (limits, id) in [
        (Limits { events: 100, ..usual }, "run-event-limit"),
        (Limits { rows_held: 100, ..usual }, "run-state-limit"),
        (Limits { bytes_held: 6000, ..usual }, "run-bytes-limit"),
        (Limits { pairs: 20, ..usual }, "run-pair-limit"),
        (Limits { rows_out: 100, ..usual }, "run-output-limit"),
    ] {
        let mut run = Job::preset("retractions").run();
        run.limits = limits;
        assert!(run.advance(1000, &mut |_| {}));
        assert!(matches!(run.ending(), Some(Ending::Stopped(message)) if message.id == id));
        assert!((40..=101).contains(&run.totals().events_in) && run.totals().matched > 0);
    }
}
