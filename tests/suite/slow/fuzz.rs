//! Damaged scripts, scenarios and links, opened as the page opens them. None may panic, and each gets an answer.
//!
//! `FUZZ_ROUNDS=100 cargo test --test suite fuzz` tries a hundred times as many.

use std::panic::{AssertUnwindSafe, catch_unwind};

use base64::Engine;
use joinlab_protocol::{File, Mode, Numbered, Reply, Request, Seek, Source, ViewState};
use joinlab_scenario::Scenario;
use joinlab_session::Session;
use serde_json::{Value, json};

use crate::common::draws;
use crate::parser::scripts;

/// Enough to finish a small run. A larger one is only begun.
const SLICES: usize = 5;

/// Tries the inputs that `make` gives for each seed. At least a tenth must get as far as running.
fn fuzz(count: u64, make: impl Fn(&mut dyn FnMut(usize) -> usize) -> Source) {
    let count = count * std::env::var("FUZZ_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let (mut ran, mut panicked) = (0, Vec::new());
    for seed in 0..count {
        let mut draw = draws(joinlab_core::mix(seed));
        let (source, mode) = (make(&mut draw), [Mode::Play, Mode::Play, Mode::Tune, Mode::Compare][draw(4)]);
        match catch_unwind(AssertUnwindSafe(|| runs(source.clone(), mode))) {
            Ok(has_run) => ran += u64::from(has_run),
            Err(_) => panicked.push((seed, describe(&source))),
        }
    }
    assert!(panicked.is_empty(), "{}", panicked.iter().map(|(seed, it)| format!("{seed}: {it}\n")).collect::<String>());
    assert!(ran * 10 >= count && ran < count, "{ran} of {count} ran");
}

fn describe(source: &Source) -> String {
    match source {
        Source::File(file) => String::from_utf8_lossy(&file.bytes).into(),
        Source::Link(link) => Scenario::from_link(link).map_or(link.clone(), |it| json!(it).to_string()),
        other => format!("{other:?}"),
    }
}

/// False if the input is refused, or shown with a problem.
fn runs(source: Source, mode: Mode) -> bool {
    let mut session = Session::default();
    let mut ask = |body| {
        session.receive(Numbered { serial: 0, body });
        (0..SLICES).all(|_| session.work());
        session.replies()
    };
    let replies = ask(Request::Open(source));
    let refused = replies.iter().any(|reply| matches!(reply.body, Reply::Refused(_)));
    let job = replies.iter().find_map(|reply| if let Reply::Job(job) = &reply.body { Some(job) } else { None });
    let runs = !refused && job.unwrap().problem.is_none();
    if runs {
        ask(Request::Seek(Seek::Time(joinlab_scenario::workload::START.0 as f64 + 5000.0)));
        ask(Request::ViewState(ViewState { mode, ..ViewState::default() }));
    }
    runs
}

/// A link without the checks that making one has.
fn link(json: &str) -> Source {
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(json.as_bytes(), 1);
    Source::Link(format!("v1.{}z", base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(packed)))
}

/// Every preset and a scenario with every knob, cut down to a few rows and with the inferred workload written out.
fn scenarios() -> Vec<Scenario> {
    let mut all: Vec<_> =
        joinlab_scenario::presets().iter().map(|preset| joinlab_scenario::preset(preset.name).unwrap()).collect();
    all.push(Scenario::from_toml(include_str!("../../../fixtures/frozen/v1-every-knob.toml")).unwrap());
    all.into_iter().map(small).collect()
}

fn small(mut scenario: Scenario) -> Scenario {
    _ = scenario.compile();
    (scenario.workload.rate, scenario.workload.duration.0) = (1.0, 20_000);
    scenario.workload.populations.values_mut().for_each(|population| population.size = 5);
    scenario
}

#[test]
fn scripts_with_words_swapped() {
    let scripts = scripts();
    let words = |script: usize| scripts[script].split_inclusive([' ', '\n', '(', ',']).collect::<Vec<_>>();
    let extremes = [
        "0 ",
        "-1 ",
        "NULL ",
        "9223372036854775807 ",
        "1e308 ",
        "'0' ",
        "'-1' ",
        "'999' ",
        "'' ",
        "'99999999999999 d' ",
        "DAY(3) ",
        "YEAR ",
        "FULL ",
        "NOT ",
        "* ",
        "",
    ];
    fuzz(150, |draw| {
        let mut script = words(draw(scripts.len()));
        for _ in 0..=draw(2) {
            // The query is at the end, and has more to go wrong than the tables.
            let at = draw(script.len()).max(draw(script.len()));
            let kind = |word: &str| word.chars().next().map(|c| (c.is_ascii_uppercase(), c.is_alphabetic(), c == '\''));
            let mut pool = if draw(2) == 0 { script.clone() } else { words(draw(scripts.len())) };
            pool.retain(|word| kind(word) == kind(script[at]));
            script[at] = *pool.get(draw(pool.len() * 4 / 3 + 1)).unwrap_or(&extremes[draw(extremes.len())]);
        }
        link(&json!(small(Scenario::from_sql(script.concat()))).to_string())
    });
}

/// The JSON pointer of every value but the SQL.
fn places(value: &Value, path: String, all: &mut Vec<String>) {
    match value {
        Value::Object(fields) => fields.iter().for_each(|(key, it)| places(it, format!("{path}/{key}"), all)),
        Value::Array(items) => items.iter().enumerate().for_each(|(at, it)| places(it, format!("{path}/{at}"), all)),
        _ => {}
    }
    all.extend((path != "/sql").then_some(path));
}

#[test]
fn links_with_extreme_values() {
    let scenarios: Vec<_> = scenarios().iter().map(|scenario| json!(scenario)).collect();
    let numbers = json!([0, 1, -1, 2, 255, 65_535, 4_294_967_295_u32, i64::MAX, i64::MIN, 0.5, 1e-300, 1e300]);
    let texts = json!(["", "0 s", "1 ms", "-1 h", "999 d", "99999999999 d", "orders", "payments", "time", "<b>é"]);
    fuzz(100, |draw| {
        // The last has the most to damage.
        let mut scenario = scenarios[draw(2 * scenarios.len()).min(scenarios.len() - 1)].clone();
        for _ in 0..=draw(2) {
            let mut all = Vec::new();
            places(&scenario, String::new(), &mut all);
            let other = scenario.pointer(&all[draw(all.len())]).cloned().unwrap_or_default();
            let Some(value) = scenario.pointer_mut(&all[draw(all.len())]) else { continue };
            *value = match value {
                Value::Number(_) => numbers[draw(12)].clone(),
                Value::String(_) => texts[draw(10)].clone(),
                _ => [json!([]), json!({}), other][draw(3)].clone(),
            };
        }
        link(&scenario.to_string())
    });
}

#[test]
fn files_and_links_with_damaged_text() {
    let texts: Vec<_> = scenarios().iter().map(|it| [it.to_toml(), it.to_link().unwrap()]).collect();
    let debris = ["", "", " ", "\n", "\"", "[", "]", "{", "=", ".", "#", "%", "%ff", "é", "\0", "-", "9", "inf", "nan"];
    fuzz(100, |draw| {
        let is_link = draw(3) == 0;
        let text = &texts[draw(texts.len())][usize::from(is_link)];
        let start = text.floor_char_boundary(draw(text.len()));
        let end = text.floor_char_boundary(start + [0, 0, 1, 8, 9999][draw(5)]);
        let text = [&text[..start], debris[draw(debris.len())], &text[end..]].concat();
        if is_link { Source::Link(text) } else { Source::File(File { name: "a.toml".into(), bytes: text.into() }) }
    });
}
