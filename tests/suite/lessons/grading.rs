//! Any solution that meets the goals passes, and nothing else does.

use joinlab_analysis::lesson::{Exam, Patch};
use joinlab_core::{DAY, MINUTE};
use joinlab_protocol::learn::{Grade, LessonReply, LessonRequest, Source, TurnMode};
use joinlab_protocol::text::english;
use joinlab_protocol::{Change, Numbered, Reply, Request, Slider};
use joinlab_session::Session;

use super::{file, lesson};

/// Whether the challenge passes with this change, written as a step's `job`.
fn passes(name: &str, change: &str) -> bool {
    let lesson = lesson(name);
    let answer = toml::from_str::<Patch>(change).unwrap().apply(&lesson.start().unwrap()).unwrap();
    assert!(answer.clone().compile().is_ok(), "{name}: {change}");
    Exam::new(&lesson).unwrap().passes(&answer)
}

#[test]
fn other_solutions_than_the_worked_one_pass() {
    for (name, change) in [
        ("first-join", r#"edits = [["'30' SECOND", "'75' SECOND"]]"#),
        (
            "first-join",
            "query = 'SELECT pay_time, channel, amount, o.order_id, 1 AS extra FROM payments p RIGHT JOIN orders o ON o.order_id = p.order_id'",
        ),
        ("hot-key", "set.cluster.joins.join1.broadcast = true"),
        ("slow-database", "set.cluster.databases.dim_users = { asynchronous = true, second_level_rows = 1000 }"),
        ("state-never-shrinks", r#"edits = [["", "SET 'table.exec.state.ttl' = '4 d';"]]"#),
        (
            "state-never-shrinks",
            r#"edits = [["= o.view_id", "= o.view_id AND o.order_time BETWEEN v.view_time AND v.view_time + INTERVAL '4' DAY"]]"#,
        ),
    ] {
        assert!(passes(name, change), "{name}: {change}");
    }
}

#[test]
fn near_misses_and_cheats_fail() {
    for (name, change) in [
        ("first-join", r#"edits = [["'30' SECOND", "'74' SECOND"]]"#),
        ("first-join", r#"edits = [["'30' SECOND", "'1' HOUR"]]"#),
        ("first-join", r#"edits = [["SECOND;", "SECOND WHERE o.order_id NOT IN (2, 5);"]]"#),
        ("first-join", r#"edits = [["p.channel, p.pay_time\n", "1 AS extra\n"]]"#),
        ("first-join", r#"set.workload.events = [{ at = "1 s", table = "orders", entity = 1 }]"#),
        ("choosing-the-bound", r#"set.workload.tables.payments = { clock_skew = "0 s", delay = { p100 = "1 min" } }"#),
        ("choosing-the-bound", r#"edits = [["'5' MINUTE", "'30' MINUTE"]]"#),
        ("window-cuts-pairs", r#"edits = [["'5' MINUTE", "'1' DAY"]]"#),
        ("state-never-shrinks", "set.workload.rate = 0.0001"),
        ("hot-key", "set.cluster.rocksdb_rate = 1e7"),
        ("hot-key", r#"edits = [["rocksdb", "hashmap"]]"#),
        ("slow-database", "set.cluster = []"),
        ("crash-and-restore", "set.cluster.crashes = []"),
        ("retractions", r#"edits = [["INSERT INTO order_status", ""]]"#),
        ("slow-partition", r#"edits = [["", "SET 'table.exec.source.idle-timeout' = '1 min';"]]"#),
    ] {
        assert!(!passes(name, change), "{name}: {change}");
    }
}

#[derive(Default)]
struct Learner {
    session: Session,
    sql: String,
    sliders: Vec<Slider>,
}

impl Learner {
    fn ask(&mut self, body: Request) -> Option<Grade> {
        self.session.receive(Numbered { serial: 0, body });
        while self.session.work() {}
        let mut grade = None;
        for reply in self.session.replies() {
            match reply.body {
                Reply::Job(job) => (self.sql, self.sliders) = (job.sql, job.settings.concat()),
                Reply::Learn(news) => grade = if let LessonReply::Grade(grade) = *news { Some(grade) } else { grade },
                _ => {}
            }
        }
        grade
    }

    fn turn(&mut self, name: &str, past_challenge: usize, mode: TurnMode) -> Option<Grade> {
        let page = lesson(name).challenge_page() + past_challenge;
        self.ask(Request::Learn(LessonRequest::Turn {
            lesson: Source::Text(file(name)),
            page,
            mode,
            attempt: Default::default(),
        }))
    }

    fn change(&mut self, change: Change) -> Grade {
        self.ask(Request::Change { change, continues: false }).unwrap()
    }
}

#[test]
fn the_grade_follows_each_edit_and_the_attempt_outlives_a_look_at_the_solution() {
    let mut learner = Learner::default();
    assert!(!learner.turn("first-join", 0, TurnMode::Follow).unwrap().passes());
    let solved = learner.change(Change::Slide("join1.upper".into(), Some(80_000.0)));
    assert!(solved.passes() && !solved.strayed);
    let attempt = learner.sql.clone();

    let after = attempt.replace("LEFT JOIN", "LEFT JOYN");
    let broken = learner.ask(Request::Type { before: attempt.clone(), after, continues: false }).unwrap();
    assert!(english(broken.problem.as_ref().unwrap()).contains("does not run"));
    assert!(learner.ask(Request::Undo).unwrap().passes());

    assert!(learner.turn("first-join", 1, TurnMode::Follow).is_none());
    assert_ne!(learner.sql, attempt);
    assert!(learner.turn("first-join", 0, TurnMode::Follow).unwrap().passes());
    assert_eq!(learner.sql, attempt);
    assert!(!learner.turn("first-join", 0, TurnMode::Reset).unwrap().passes());
}

/// A newcomer drags, and does not know that a value can be typed.
#[test]
fn a_challenge_that_points_at_a_slider_is_solved_at_one_of_its_stops() {
    for (name, slides) in [
        ("first-join", &[("join1.upper", 2 * MINUTE)][..]),
        ("choosing-the-bound", &[("join1.upper", 30 * MINUTE), ("join1.lower", -2 * MINUTE)]),
        ("state-never-shrinks", &[("state-ttl", 3 * DAY)]),
        ("slow-partition", &[("idle-timeout", 8 * MINUTE)]),
    ] {
        let mut learner = Learner::default();
        let mut grade = learner.turn(name, 0, TurnMode::Follow).unwrap();
        for (id, value) in slides {
            let slider = learner.sliders.iter().find(|slider| slider.id == *id).unwrap();
            assert!(slider.stops.contains(&Some(*value as f64)), "{name}: {:?}", slider.stops);
            grade = learner.change(Change::Slide((*id).into(), Some(*value as f64)));
        }
        assert!(grade.passes(), "{name}: {grade:?}");
    }
}

#[test]
fn a_changed_workload_is_pointed_out_and_changes_no_figure() {
    let mut learner = Learner::default();
    let before = learner.turn("wrong-clock", 0, TurnMode::Follow).unwrap();
    let after = learner.change(Change::Slide("rate".into(), Some(0.01)));
    assert!(after.strayed && !before.strayed);
    assert_eq!(format!("{:?}", before.goals), format!("{:?}", after.goals));
}
