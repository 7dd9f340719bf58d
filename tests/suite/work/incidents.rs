//! "Add at…" adds.

use super::Tab;
use joinlab_core::{Duration, MINUTE};
use joinlab_protocol::{Change, Picture, Request, ViewState};
use joinlab_views::{Mishap, NewIncident};

fn open(preset: &str) -> Tab {
    let mut tab = Tab::preset(preset);
    tab.slide("rate", 0.1);
    tab.ask(Request::ViewState(ViewState { picture: Picture::Cluster, ..ViewState::default() }));
    tab
}

fn add(tab: &mut Tab, mishap: &Mishap) -> NewIncident {
    let offers = &tab.frame.as_ref().unwrap().cluster.as_ref().unwrap().offers;
    let incident = offers.iter().find(|(_, incident)| incident.mishap == *mishap).unwrap().1.clone();
    tab.change(Change::AddIncident(incident.clone()));
    assert_eq!(tab.refusal, None);
    incident
}

fn drawn_on(tab: &Tab, track: &str) -> usize {
    let tracks = &tab.frame.as_ref().unwrap().cluster.as_ref().unwrap().tracks;
    tracks.iter().find(|it| it.name.id == track).map_or(0, |track| track.spans.len())
}

#[test]
fn each_crash_is_added_and_restarts_the_job() {
    let mut tab = open("crash-and-restore");
    let second = add(&mut tab, &Mishap::Crash);
    let third = add(&mut tab, &Mishap::Crash);
    assert_eq!(tab.scenario().cluster.unwrap().crashes, [Duration(19 * MINUTE), second.from, third.from]);
    assert_eq!(drawn_on(&tab, "cluster-track-restarts"), 3);

    tab.change(Change::AddIncident(second));
    assert!(tab.refusal.unwrap().contains("already there"));
}

#[test]
fn each_outage_and_fault_is_added_and_has_sliders_of_its_own() {
    let orders = || "orders".to_owned();
    for (preset, mishap, slider, before) in [
        ("database-outage", Mishap::DatabaseOutage("dim_users".into()), "cluster.databases.dim_users.outage3", 1),
        ("crash-and-restore", Mishap::Lag(orders()), "tables.orders.lag2", 0),
        ("crash-and-restore", Mishap::Silence(orders()), "tables.orders.silence2", 0),
        ("crash-and-restore", Mishap::Outage(orders()), "tables.orders.outage2", 0),
        ("crash-and-restore", Mishap::Backlog(orders()), "tables.orders.backlog2", 0),
    ] {
        let mut tab = open(preset);
        add(&mut tab, &mishap);
        add(&mut tab, &mishap);
        assert_eq!(drawn_on(&tab, "cluster-track-faults"), before + 2, "{mishap:?}");
        tab.slide(&format!("{slider}.length"), 0.0);
        assert_eq!(drawn_on(&tab, "cluster-track-faults"), before + 1, "{mishap:?}");
    }
}

#[test]
fn a_drag_through_zero_moves_only_its_own_crash() {
    let mut tab = open("crash-and-restore");
    let second = add(&mut tab, &Mishap::Crash);
    for (value, continues) in [(0.0, false), (60_000.0, true)] {
        tab.ask(Request::Change { change: Change::Slide("cluster.crash".into(), Some(value)), continues });
    }
    assert_eq!(tab.scenario().cluster.unwrap().crashes, [Duration(MINUTE), second.from]);
}
