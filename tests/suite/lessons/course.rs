//! What the course says is so, in both its languages.

use std::collections::BTreeSet;

use joinlab_analysis::lesson::{Exam, LessonStep};
use joinlab_protocol::text::english;
use joinlab_scenario::Scenario;
use joinlab_views::prose::{Piece, paragraphs, unstressed};
use toml::{Table, Value};

use super::{file, lesson, names};
use crate::common::read_fixture;

fn course(part: &str) -> Table {
    read_fixture(&format!("course/{part}.toml")).parse().unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[test]
fn every_lesson_plays_and_its_start_fails_and_its_solution_passes() {
    let mut faults = Vec::new();
    for name in names() {
        let lesson = lesson(&name);
        faults.extend(lesson.verify().err().map(|cause| format!("{name}: {}", english(&cause))));
        let exam = Exam::new(&lesson).unwrap();
        assert!(!exam.passes(&lesson.start().unwrap()), "{name} starts solved");
        assert!(exam.passes(&lesson.solution().unwrap()), "{name}'s solution fails");
        let mut work = lesson.start().unwrap();
        for sql in [work.sql.clone(), lesson.solution().unwrap().sql] {
            work.sql = sql;
            assert!(work.compile().is_err() || !exam.ignores_some_of(&work), "{name}: mending it counts as cheating");
        }
        assert!(lesson.text.steps.iter().any(|step| !step.options.is_empty()), "{name} has no prediction");
        assert!(!lesson.text.challenge.hints.is_empty() && !lesson.text.notes.is_empty(), "{name}");
        assert!((5..=10).contains(&lesson.text.minutes), "{name}");
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn every_scenario_of_a_claim_or_the_guide_shows_what_it_is_said_to() {
    let mut faults = Vec::new();
    for entry in ["claims", "guide"].into_iter().flat_map(|part| list(&course(part)[part]).to_vec()) {
        let Some(show) = entry.get("show") else { continue };
        let step: LessonStep = show.clone().try_into().unwrap();
        assert!(step.check.is_some(), "{} checks nothing", entry["id"]);
        let played = step.play(&Scenario::from_sql("")).and_then(|scene| step.verify(&scene));
        faults.extend(played.err().map(|cause| format!("{}: {}", entry["id"], english(&cause))));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// Each text under a value, whether it has languages or not.
fn texts<'a>(name: &str, value: &'a Value, found: &mut Vec<&'a Value>) {
    let is_prose = ["title", "summary", "notes", "text", "hints", "heading", "claim", "truth"].contains(&name);
    match value {
        Value::Array(items) => items.iter().for_each(|item| texts(name, item, found)),
        _ if is_prose || value.get("en").is_some() => found.push(value),
        Value::Table(table) => table.iter().for_each(|(name, value)| texts(name, value, found)),
        _ => {}
    }
}

#[test]
fn every_text_is_in_both_languages_with_the_same_figures_and_known_terms() {
    let glossary = course("glossary");
    let terms: BTreeSet<_> = list(&glossary["terms"]).iter().map(|term| text(&term["id"])).collect();
    let lessons = names().into_iter().map(|name| file(&name).parse::<Table>().unwrap()["lesson"].clone());
    let files: Vec<_> = lessons.chain(["outline", "glossary", "claims", "guide"].map(|it| course(it).into())).collect();
    let mut found = Vec::new();
    files.iter().for_each(|file| texts("", file, &mut found));
    assert!(found.len() > 400);
    for prose in found.into_iter().filter(|it| it.as_str().is_none_or(|text| text.parse::<f64>().is_err())) {
        let versions = ["en", "zh"].map(|tag| text(prose.get(tag).unwrap_or_else(|| panic!("no {tag}: {prose}"))));
        assert!(versions[0].split(' ').count() < 4 || !versions[1].is_ascii(), "not translated: {prose}");
        let [en, zh] = versions.map(|text| {
            let mut figures = BTreeSet::new();
            for piece in paragraphs(text).flat_map(unstressed) {
                match piece {
                    Piece::Figure(name) => drop(figures.insert(name)),
                    Piece::Term { id, .. } => assert!(terms.contains(id), "no term {id}"),
                    _ => {}
                }
            }
            figures
        });
        assert_eq!(en, zh, "{prose}");
    }
}

#[test]
fn the_outline_has_each_lesson_once_and_the_agendas_fit_their_time() {
    let outline = course("outline");
    let sorted = |mut names: Vec<&str>| {
        names.sort();
        names.join(" ")
    };
    let listed = list(&outline["parts"]).iter().flat_map(|part| list(&part["lessons"])).map(text).collect();
    assert_eq!(sorted(listed), names().join(" "));
    for (agenda, length) in list(&outline["agendas"]).iter().zip([90, 240]) {
        let items = list(&agenda["items"]);
        assert_eq!(items.iter().map(|item| item["minutes"].as_integer().unwrap()).sum::<i64>(), length);
        let taught: Vec<_> = items.iter().filter_map(|item| item.get("lesson")).map(text).collect();
        assert!(taught.iter().all(|name| names().iter().any(|known| known == name)));
        assert!(length < 240 || sorted(taught) == names().join(" "));
    }
}

#[test]
fn the_guide_is_a_tree_whose_every_leaf_has_a_job_and_a_lesson() {
    let guide = course("guide");
    let forks = list(&guide["guide"]);
    let mut reached = vec![&forks[0]];
    for place in 0..forks.len() {
        let fork = reached[place];
        match fork.get("answers") {
            Some(ways) => {
                reached.extend(list(ways).iter().map(|way| forks.iter().find(|it| it["id"] == way["to"]).unwrap()))
            }
            None => assert!(fork.get("show").is_some() && names().contains(&text(&fork["lesson"]).into()), "{fork}"),
        }
    }
    assert_eq!(reached.iter().map(|fork| text(&fork["id"])).collect::<BTreeSet<_>>().len(), reached.len());
}
