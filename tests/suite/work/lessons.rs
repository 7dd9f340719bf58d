//! Work on a challenge outlasts paging and reloads, and travels in a link.

use super::Tab;
use crate::common::read_fixture;
use joinlab_analysis::lesson::Lesson;
use joinlab_protocol::learn::{self, Attempt, LessonRequest, TurnMode, split_links};
use joinlab_protocol::{Request, Source};

const CHALLENGE: usize = 6;

fn turn_in(tab: &mut Tab, lesson: learn::Source, page: usize, mode: TurnMode) {
    let attempt = Attempt { lesson: "lesson".into(), scenario: tab.stored_attempts.get("lesson").cloned() };
    tab.grade = None;
    tab.ask(Request::Learn(LessonRequest::Turn { lesson, page, mode, attempt }));
}

fn turn(tab: &mut Tab, page: usize, mode: TurnMode) {
    turn_in(tab, learn::Source::Text(read_fixture("lessons/first-join.toml")), page, mode);
}

fn half_way() -> (Tab, String) {
    let mut tab = Tab::open(Source::Start);
    turn(&mut tab, CHALLENGE, TurnMode::Follow);
    tab.slide("join1.upper", 50_000.0);
    tab.paste(&format!("{}-- unfinished", tab.sql()));
    let sql = tab.sql();
    (tab, sql)
}

#[test]
fn an_attempt_outlasts_paging_and_a_reload() {
    let (mut tab, attempt) = half_way();
    turn(&mut tab, CHALLENGE - 1, TurnMode::Follow);
    tab.reload();
    turn(&mut tab, CHALLENGE - 1, TurnMode::Keep);
    assert_ne!(tab.sql(), attempt);
    turn(&mut tab, CHALLENGE, TurnMode::Follow);
    assert_eq!(tab.sql(), attempt);
}

#[test]
fn keys_that_were_typed_just_before_a_reload_are_part_of_the_attempt() {
    let (mut tab, attempt) = half_way();
    tab.reload_with_text(format!("{attempt}!"));
    turn(&mut tab, CHALLENGE, TurnMode::Keep);
    assert!(tab.stored_attempts["lesson"].contains("-- unfinished!"));
}

#[test]
fn a_tab_that_only_looks_at_the_challenge_leaves_the_stored_attempt_alone() {
    let mut other = Tab::open(Source::Start);
    turn(&mut other, CHALLENGE, TurnMode::Follow);
    let (tab, attempt) = half_way();
    other.stored_attempts = tab.stored_attempts.clone();
    other.reload();
    turn(&mut other, CHALLENGE, TurnMode::Keep);
    turn(&mut other, CHALLENGE - 1, TurnMode::Follow);
    assert_eq!(other.stored_attempts, tab.stored_attempts);
    turn(&mut other, CHALLENGE, TurnMode::Follow);
    assert_eq!(other.sql(), attempt);
}

#[test]
fn a_link_to_the_challenge_does_not_cost_the_learner_their_attempt() {
    let (own, attempt) = half_way();
    let (mut sender, _) = half_way();
    sender.slide("join1.upper", 80_000.0);
    let mut tab = Tab::open(Source::Link(sender.link.unwrap().fragment.unwrap()));
    tab.stored_attempts = own.stored_attempts.clone();
    turn(&mut tab, CHALLENGE, TurnMode::Keep);
    assert_eq!(tab.stored_attempts, own.stored_attempts);
    tab.slide("join1.upper", 90_000.0);
    tab.restore_newest();
    assert_eq!(tab.sql(), attempt);
}

#[test]
fn a_reset_can_be_undone_and_undo_stops_at_the_challenge() {
    let (mut tab, attempt) = half_way();
    turn(&mut tab, CHALLENGE, TurnMode::Reset);
    let given = tab.sql();
    assert!(tab.stored_attempts.is_empty());
    tab.ask(Request::Undo);
    assert_eq!((tab.sql(), tab.stored_attempts.len()), (attempt, 1));
    for _ in 0..5 {
        tab.ask(Request::Undo);
    }
    assert_eq!((tab.sql(), tab.job().can_undo), (given, false));
}

#[test]
fn the_job_that_a_lesson_replaced_outlasts_all_that_is_tried_in_the_lesson() {
    let mut tab = Tab::with_edited_rows();
    let before = tab.result();
    for round in 0..14 {
        turn(&mut tab, round % 2, TurnMode::Follow);
        tab.paste(&format!("{}-- {round}", tab.sql()));
    }
    tab.reload();
    tab.ask(Request::Restore(tab.history.set_aside.last().unwrap().id));
    assert_eq!(tab.result(), before);
}

#[test]
fn the_link_to_a_lesson_from_a_file_holds_the_work_on_it() {
    let lesson = Lesson::link(&read_fixture("frozen-lessons/v1.toml")).unwrap();
    let source = || learn::Source::Link(lesson.clone());
    let fragment = |tab: &Tab| tab.link.clone().unwrap().fragment.unwrap();
    let mut tab = Tab::open(Source::Start);
    turn_in(&mut tab, source(), 2, TurnMode::Follow);
    assert_eq!(split_links(&fragment(&tab)), (&*lesson, None));
    tab.slide("join1.upper", 600_000.0);

    let shared = fragment(&tab);
    let (to_lesson, to_work) = split_links(&shared);
    assert_eq!(to_lesson, lesson);
    let mut colleague = Tab::open(Source::Link(to_work.unwrap().into()));
    turn_in(&mut colleague, source(), 2, TurnMode::Keep);
    assert!(colleague.grade.as_ref().unwrap().passes());
    assert_eq!((colleague.result(), fragment(&colleague)), (tab.result(), shared));
}

#[test]
fn a_stored_attempt_holds_no_password() {
    let (mut tab, _) = half_way();
    tab.replace(&[["'topic' = 'orders'", "'topic' = 'orders', 'password' = 'hunter2'"]]);
    assert!(tab.stored_attempts["lesson"].contains("'password'") && !tab.stored_attempts["lesson"].contains("hunter2"));
}
