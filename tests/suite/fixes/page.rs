//! The session proves fixes after the frame, and applies one only to the text that it was made for.

use joinlab_protocol::{Change, File, Job, Numbered, Patch, Reply, Request, Source};
use joinlab_session::Session;

use crate::common::read_fixture;

fn send(session: &mut Session, body: Request) {
    session.receive(Numbered { serial: 0, body });
}

fn change(session: &mut Session, change: Change) {
    send(session, Request::Change { change, continues: false });
}

fn type_in(session: &mut Session, before: &str, after: &str) {
    send(session, Request::Type { before: before.into(), after: after.into(), continues: false });
}

fn finish(session: &mut Session) -> Vec<Reply> {
    while session.work() {}
    session.replies().into_iter().map(|reply| reply.body).collect()
}

fn last_job(replies: &[Reply]) -> &Job {
    replies.iter().rev().find_map(|reply| if let Reply::Job(job) = reply { Some(&**job) } else { None }).unwrap()
}

fn opening() -> Session {
    let mut session = Session::default();
    let bytes = read_fixture("harm/other-bound-fix.toml").into_bytes();
    send(&mut session, Request::Open(Source::File(File { name: "job.toml".into(), bytes })));
    session
}

fn first_patch(replies: &[Reply]) -> Patch {
    last_job(replies).advice[0].fix.clone().unwrap().patch.unwrap()
}

#[test]
fn every_fix_is_proved_once_after_the_page_has_its_frame() {
    let replies = finish(&mut opening());
    let settled = replies.iter().position(|reply| matches!(reply, Reply::Settled)).unwrap();
    let proved = |replies: &[Reply]| replies.iter().filter(|reply| matches!(reply, Reply::Proved(..))).count();
    assert_eq!((proved(&replies[..settled]), proved(&replies[settled..])), (0, 2));
}

#[test]
fn an_edit_cancels_the_proofs_of_the_text_before() {
    let mut session = opening();
    let mut replies = Vec::new();
    while !replies.iter().any(|reply| matches!(reply, Reply::Settled)) {
        session.work();
        replies.extend(session.replies().into_iter().map(|reply| reply.body));
    }
    let typed = format!("{} -- mine", last_job(&replies).sql);
    type_in(&mut session, &last_job(&replies).sql, &typed);
    let proved = finish(&mut session).into_iter().filter_map(|reply| match reply {
        Reply::Proved(patch, _) => Some(patch.before),
        _ => None,
    });
    assert_eq!(proved.collect::<Vec<_>>(), [typed.clone(), typed]);
}

#[test]
fn a_fix_is_refused_once_the_text_has_changed() {
    let mut session = opening();
    let patch = first_patch(&finish(&mut session));
    for typed in [format!("{} -- mine", patch.before), "SELEC".into()] {
        type_in(&mut session, &patch.before, &typed);
        change(&mut session, Change::Patch(patch.clone()));
        let replies = finish(&mut session);
        assert_eq!(last_job(&replies).sql, typed);
        assert!(replies.iter().any(|reply| matches!(reply, Reply::Refused(_))));
        type_in(&mut session, &typed, &patch.before);
    }
    change(&mut session, Change::Patch(patch.clone()));
    assert_eq!(last_job(&finish(&mut session)).sql, patch.after);
}
