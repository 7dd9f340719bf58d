//! Typed text is never replaced, and what a button replaces can be got back.

use super::{Tab, schema};
use joinlab_core::Api;
use joinlab_protocol::history::KeptHistory;
use joinlab_protocol::{Change, Request, Source};
use joinlab_views::Variant;

fn buttons() -> Vec<Change> {
    vec![
        Change::Slide("join1.upper".into(), Some(60_000.0)),
        Change::SlideAll(vec![("orders.watermark".into(), 120_000.0), ("join1.upper".into(), 60_000.0)]),
        Change::Slide("cluster.sql.parallelism".into(), Some(2.0)),
        Change::Api(Api::IntervalJoin),
        Change::AdoptVariant(0),
    ]
}

fn with_a_variant() -> Tab {
    let mut tab = Tab::with_edited_rows();
    let mut variant = Variant::default();
    variant.choose("join1.upper", Some(60_000.0));
    tab.change(Change::AddVariant(variant));
    tab
}

#[test]
fn a_button_edits_the_text_that_was_typed_just_before_it() {
    for button in buttons() {
        let mut tab = with_a_variant();
        let typed = format!("-- mine\n{}", tab.sql());
        tab.send(Request::Type { before: tab.sql(), after: typed.clone(), continues: false });
        tab.change(button.clone());
        assert!(tab.sql().contains("-- mine\n") && tab.sql() != typed && tab.result().0 == 15, "{button:?}");
        tab.ask(Request::Undo);
        assert_eq!(tab.sql(), typed, "{button:?}");
    }
}

#[test]
fn a_button_leaves_text_that_does_not_run_alone() {
    for button in buttons() {
        let mut tab = with_a_variant();
        tab.paste("SELEC mine");
        tab.change(button.clone());
        assert!(tab.refusal.is_some() && tab.sql() == "SELEC mine", "{button:?}");
    }
}

#[test]
fn two_settings_are_set_and_undone_together() {
    let mut tab = Tab::open(Source::Start);
    let sql = tab.sql();
    tab.change(Change::SlideAll(vec![("orders.watermark".into(), 100_000.0), ("join1.upper".into(), 45_000.0)]));
    assert_eq!(tab.sql(), sql.replacen("'10' SECOND", "'100' SECOND(3)", 1).replace("'30' SECOND", "'45' SECOND"));
    tab.ask(Request::Undo);
    assert_eq!(tab.sql(), sql);
}

#[test]
fn a_key_that_is_typed_while_a_scenario_opens_stays_with_its_own_rows() {
    let mut tab = Tab::with_edited_rows();
    let (sql, before) = (tab.sql(), tab.result());
    tab.send(Request::Open(Source::Preset("stale-profile".into())));
    tab.ask(Request::Type { before: sql.clone(), after: format!("{sql} "), continues: false });
    assert_eq!((tab.sql(), tab.result()), (format!("{sql} "), before));
}

#[test]
fn undo_and_redo_outlast_a_reload() {
    let mut tab = Tab::with_edited_rows();
    let edited = tab.result();
    tab.slide("join1.upper", 120_000.0);
    let widened = tab.result();
    tab.ask(Request::Undo);
    tab.reload();
    tab.ask(Request::Redo);
    assert_eq!(tab.result(), widened);
    tab.reload();
    tab.ask(Request::Undo);
    assert_eq!(tab.result(), edited);
}

#[test]
fn work_that_another_scenario_replaced_outlasts_any_number_of_edits_and_reloads() {
    let mut tab = Tab::with_edited_rows();
    tab.paste("SELECT half of my job");
    tab.ask(Request::Open(Source::Start));
    // An untouched preset is not set aside.
    tab.ask(Request::Open(Source::Start));
    for seconds in 31..60 {
        tab.slide("join1.upper", f64::from(seconds) * 1000.0);
    }
    tab.reload();
    assert_eq!(tab.history.set_aside.len(), 1);
    tab.restore_newest();
    assert_eq!(tab.sql(), "SELECT half of my job");
    assert_eq!(tab.scenario().workload, Tab::with_edited_rows().scenario().workload);
}

#[test]
fn importing_and_inferring_set_aside_what_they_replace() {
    let mut tab = Tab::with_edited_rows();
    let edited = tab.result();
    schema::import(&mut tab);
    let imported = tab.result();
    assert_eq!(tab.lost(), ["15 listed rows"]);
    tab.change(Change::Infer);
    assert_eq!(tab.lost(), ["the rows of orders.csv", "the rows of payments.csv"]);
    tab.reload();
    let ids: Vec<_> = tab.history.set_aside.iter().map(|work| work.id).collect();
    for (id, result) in ids.into_iter().zip([imported, edited]) {
        tab.ask(Request::Restore(id));
        assert_eq!(tab.result(), result);
    }
}

#[test]
fn a_cluster_that_is_switched_off_and_on_has_its_settings() {
    let mut tab = Tab::open(Source::Start);
    tab.slide("cluster.task_managers", 3.0);
    tab.change(Change::Cluster(false));
    assert_eq!(tab.scenario().cluster, None);
    tab.reload();
    tab.change(Change::Cluster(true));
    assert_eq!(tab.scenario().cluster.unwrap().task_managers, 3);
}

#[test]
fn work_that_was_kept_without_a_history_opens_whole_and_follows_its_newer_text() {
    let mut tab = Tab::with_edited_rows();
    let before = tab.result();
    tab.history.kept = KeptHistory::default();
    tab.reload_with_text(tab.sql().replace("orders", "purchases"));
    assert_eq!(tab.result(), before);

    tab.replace(&[["TABLE payments", "TABLE paid"]]);
    tab.history.kept = KeptHistory::default();
    tab.reload();
    tab.replace(&[["JOIN payments", "JOIN paid"]]);
    assert_eq!(tab.result(), before);
}

#[test]
fn a_damaged_step_does_not_cost_the_others() {
    let mut tab = Tab::with_edited_rows();
    tab.history.kept.undo[2].truncate(20);
    tab.reload();
    tab.ask(Request::Undo);
    assert_eq!(tab.result().0, 14);
}
