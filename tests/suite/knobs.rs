//! All of a scenario's knobs are found and set in one way, wherever their values are kept.

use std::collections::BTreeSet;

use joinlab_analysis::compare::derive;
use joinlab_protocol::text::english;
use joinlab_scenario::{Home, preset, presets};
use joinlab_views::Variant;

#[test]
fn no_two_knobs_of_a_preset_have_one_id() {
    for name in presets().into_iter().map(|preset| preset.name) {
        let mut scenario = preset(name).unwrap();
        let plan = scenario.compile().unwrap();
        let mut ids = BTreeSet::new();
        for knob in scenario.knobs(&plan) {
            assert!(ids.insert(knob.knob.id.clone()), "{name}: {}", knob.knob.id);
        }
    }
}

#[test]
fn a_knob_changes_only_its_home_and_reads_back() {
    let mut scenario = preset("crash-and-restore").unwrap();
    let plan = scenario.compile().unwrap();
    for (id, value) in
        [("orders.watermark", 9000.0), ("rate", 3.0), ("cluster.task_managers", 3.0), ("volume.per_day", 5e6)]
    {
        let (mut turned, knob) = (scenario.clone(), scenario.knob(&plan, id).unwrap());
        turned.set_knob(&plan, &knob, Some(value)).unwrap();
        let plan = turned.compile().unwrap();
        assert_eq!(turned.knob(&plan, id).unwrap().knob.value, value);
        assert_eq!(turned.sql != scenario.sql, matches!(knob.home, Home::Sql { .. }), "{id}");
        assert_eq!(turned.workload != scenario.workload, knob.home == Home::Workload, "{id}");
        assert_eq!(turned.cluster != scenario.cluster, knob.home == Home::Cluster, "{id}");
        assert_eq!(turned.volume != scenario.volume, matches!(knob.home, Home::Volume(_)), "{id}");
    }
}

#[test]
fn a_variant_cannot_change_the_rows() {
    let mut scenario = preset("choosing-the-bound").unwrap();
    let plan = scenario.compile().unwrap();
    let mut variant = Variant::default();
    variant.choose("rate", Some(1.0));
    assert!(english(&derive(&scenario, &plan, &variant).err().unwrap()).contains("rate"));
}
