//! Files and links.

use base64::Engine;
use joinlab_core::{Moment, RowId, StandIn};
use joinlab_protocol::text::english;
use joinlab_scenario::Scenario;
use joinlab_scenario::run::{Digest, Run};

use crate::common::fixtures;
use crate::workloads::Job;

fn full() -> Scenario {
    let mut scenario = Job::preset("slow-partition").scenario;
    scenario.sql.insert_str(0, "-- 订单 \"\"\" ''' \\n\r\n");
    (scenario.title, scenario.seed) = ("A \"title\"".into(), u32::MAX);
    scenario.stand_ins = [("A.B".into(), StandIn::FilterShare(0.1)), ("F".into(), StandIn::PassThrough)].into();
    scenario.view.moment = Some(Moment::END);
    scenario.view.selected = Some(RowId { table: 1, entity: 41, ordinal: 100 });
    scenario.view.page.insert("tab".into(), "state".into());
    scenario
}

#[test]
fn files_and_links_keep_everything() {
    for scenario in joinlab_scenario::presets().iter().map(|preset| Job::preset(preset.name).scenario).chain([full()]) {
        let (file, link) = (scenario.to_toml(), scenario.to_link_with(&scenario.own_comments()).unwrap());
        assert_eq!(Scenario::from_toml(&file).as_ref(), Ok(&scenario), "{file}");
        assert_eq!(Scenario::from_toml(&format!("\u{feff}{}", file.replace('\n', "\r\n"))).as_ref(), Ok(&scenario));
        assert_eq!(Scenario::from_link(&link), Ok(scenario));
        assert!(link.len() < 1500, "{}", link.len());
    }
}

#[test]
fn a_link_survives_chat_and_mail() {
    let link = format!("https://example.org/lab/?a=1#{}", full().to_link_with(&full().own_comments()).unwrap());
    let wrapped = |with: &str| {
        link.as_bytes().chunks(72).map(|line| str::from_utf8(line).unwrap()).collect::<Vec<_>>().join(with)
    };
    let encoded = link.replace('#', "%23").replace('-', "%2D").replace('_', "%5f").replace('.', "%2E");
    let ends = [".", ").", "!", "。", "_", ">", "\n", "%20"].map(|end| format!("{link}{end}"));
    for mangled in
        [wrapped("\r\n"), wrapped("\n> "), wrapped("%0A"), encoded, link.replace('_', "\\_")].iter().chain(&ends)
    {
        assert_eq!(Scenario::from_link(mangled), Ok(full()), "{mangled}");
    }
}

#[test]
fn a_bad_link_says_what_is_wrong() {
    let link = full().to_link().unwrap();
    let refusal = |link: &str| Scenario::from_link(link).unwrap_err().id;
    for at in 3..link.len() {
        assert_eq!(refusal(&link[..at]), "scenario-damaged-link");
        let changed = format!("{}{}{}", &link[..at], if &link[at..=at] == "A" { "B" } else { "A" }, &link[at + 1..]);
        // The packed form has a few spare bits.
        assert!(
            Scenario::from_link(&changed).map_or_else(|error| error.id == "scenario-damaged-link", |s| s == full())
        );
    }
    assert_eq!(refusal(&link.replacen("v1", "v2", 1)), "scenario-newer");
    assert_eq!(refusal("https://example.org/#top"), "scenario-not-a-link");
    let large = miniz_oxide::deflate::compress_to_vec_zlib(&vec![b' '; 5 << 20], 1);
    assert_eq!(
        refusal(&format!("v1.{}z", base64::prelude::BASE64_URL_SAFE_NO_PAD.encode(large))),
        "scenario-too-large"
    );
}

#[test]
fn a_bad_file_says_what_is_wrong() {
    let file = Job::preset("slow-partition").scenario.to_toml();
    for (from, to, cause) in [
        ("version = 1", "version = 2\nnovelty = 1", "format 2"),
        ("share = 0.9", "shair = 0.9", "unknown field `shair`"),
        ("share = 0.9", "share = 90", "tables.payments.share is 90"),
        ("\"90 min\"", "\"soon\"", "soon"),
        ("p50 = \"20 s\"", "p50 = \"20 h\"", "higher percentile"),
        ("p50 =", "p500 =", "p500"),
        ("partition = 7", "partition = 12", "no partition 12"),
        ("follows = \"orders\"", "follows = \"payments\"", "circle"),
        ("[workload]", "[workload]\ngenerator = 2", "generator 2"),
        ("member = \"user\"", "member = \"usr\"", "population usr"),
    ] {
        assert!(file.contains(from), "{from} in {file}");
        let opened = Scenario::from_toml(&file.replace(from, to)).and_then(|mut s| Run::new(s.compile().unwrap(), &s));
        let said = english(&opened.err().expect(to));
        assert!(said.contains(cause), "{said}");
    }
}

/// A change to an event digest breaks every link that was ever shared. A result digest changes with a fix to the engine.
#[test]
fn frozen_links_and_files_give_the_same_events_and_results() {
    let folder = fixtures("frozen");
    let mut names: Vec<_> =
        std::fs::read_dir(&folder).unwrap().map(|f| f.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    let (mut events, mut results) = (String::new(), String::new());
    for name in names.iter().filter(|name| !name.ends_with(".digests")) {
        let text = std::fs::read_to_string(folder.join(name)).unwrap();
        let job = Job::new(
            if name.ends_with(".toml") { Scenario::from_toml(&text) } else { Scenario::from_link(&text) }.unwrap(),
        );
        let mut digest = Digest::default();
        job.generator().for_each(|event| digest.add_event(&event));
        events += &format!("{digest} {name}\n");
        results += &format!("{} {name}\n", job.totals().digest);
    }
    for (file, found) in [("events.digests", events), ("results.digests", results)] {
        assert!(std::fs::read_to_string(folder.join(file)).unwrap() == found, "{file} would be\n{found}");
    }
}
