//! The code and the Fluent files agree, and figures read well.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use fluent_bundle::FluentResource;
use joinlab_core::{Arg, msg};
use joinlab_protocol::projection::rows;
use joinlab_protocol::text::{CHINESE, Catalog, ENGLISH, LANGUAGES, english, is_han};
use regex_lite::Regex;

fn sources(folder: &Path) -> String {
    let read = |path: &Path| if path.is_dir() { sources(path) } else { fs::read_to_string(path).unwrap() };
    fs::read_dir(folder).unwrap().map(|entry| read(&entry.unwrap().path())).collect()
}

/// Each `msg!` and the page's `t!`: the id, and the text of the arguments.
fn calls() -> Vec<(String, String)> {
    let code = sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let code = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
    let call = Regex::new(r#"\b(?:msg|t)!\(\s*"([^"]+)""#).unwrap();
    let arguments = |from: usize| {
        let mut depth = 1;
        let open = |char: &char| {
            depth += i32::from(*char == '(') - i32::from(*char == ')');
            depth > 0
        };
        code[from..].chars().take_while(open).collect()
    };
    call.captures_iter(&code).map(|found| (found[1].to_owned(), arguments(found.get(0).unwrap().end()))).collect()
}

/// Each entry's id, and the variables that it uses.
fn entries(source: &str) -> BTreeMap<String, BTreeSet<String>> {
    let entry = Regex::new(r"(?m)^([a-z][\w-]*) *=(.*(?:\n[ }].*)*)").unwrap();
    let variable = Regex::new(r"[{(]\s*\$(\w+)").unwrap();
    let mut entries = BTreeMap::new();
    for found in entry.captures_iter(source) {
        let variables = variable.captures_iter(&found[2]).map(|name| name[1].to_owned()).collect();
        assert!(entries.insert(found[1].to_owned(), variables).is_none(), "{} is defined twice", &found[1]);
    }
    entries
}

fn english_entries() -> BTreeMap<String, BTreeSet<String>> {
    entries(LANGUAGES.iter().find(|(tag, _)| *tag == ENGLISH).unwrap().1)
}

#[test]
fn every_message_has_an_entry_and_gives_it_its_variables() {
    let entries = english_entries();
    let mut faults = Vec::new();
    for (id, arguments) in calls() {
        let Some(variables) = entries.get(&id) else {
            faults.push(format!("{id} has no entry"));
            continue;
        };
        let missing = variables.iter().filter(|name| !arguments.contains(&format!(" {name} =")));
        faults.extend(missing.map(|name| format!("{id} is not given ${name}")));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn every_entry_is_used() {
    let used: BTreeSet<_> = calls().into_iter().map(|(id, _)| id).collect();
    let unused: Vec<_> = english_entries().into_keys().filter(|id| !used.contains(id)).collect();
    assert!(unused.is_empty(), "{unused:#?}");
}

#[test]
fn every_language_parses_and_has_each_entry_with_the_same_variables() {
    let english = english_entries();
    let mut faults = Vec::new();
    for (tag, source) in LANGUAGES {
        assert_eq!(FluentResource::try_new((*source).to_owned()).err().map(|(_, errors)| errors), None, "{tag}");
        let own = entries(source);
        for id in english.keys().chain(own.keys()).collect::<BTreeSet<_>>() {
            faults.push(match (english.get(id), own.get(id)) {
                (Some(wanted), Some(found)) if wanted == found => continue,
                (Some(wanted), Some(found)) => format!("{tag}: {id} uses {found:?}, and English {wanted:?}"),
                (Some(_), None) => format!("{tag}: {id} is not translated"),
                (None, _) => format!("{tag}: {id} is not in English"),
            });
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn no_english_sentence_is_left_in_the_chinese() {
    let (_, source) = LANGUAGES.iter().find(|(tag, _)| *tag == CHINESE).unwrap();
    let prose = Regex::new(r" [a-z]+,? [a-z]+ [a-z]+").unwrap();
    let lines = source.lines().filter(|line| !line.starts_with('#') && !line.contains(is_han));
    assert_eq!(lines.filter(|line| prose.is_match(line)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn chinese_has_spaces_only_beside_latin_words_and_digits() {
    let catalog = Catalog::new(CHINESE);
    let matched = |row: &str| msg!("story-matched-first", row = row, other = "payments", gap = Arg::Duration(372e3));
    assert_eq!(catalog.text(&matched("orders 1")), "orders 1 先到，与 6 分钟 12 秒后到达的 payments 对端行匹配。");
    assert!(catalog.text(&matched("我的 订单")).starts_with("我的 订单先到"));
}

#[test]
fn large_counts_use_each_languages_own_words() {
    let catalogs = [ENGLISH, CHINESE].map(Catalog::new);
    for (count, words) in [
        (999_000.0, ["999,000", "999,000"]),
        (1_234_567.0, ["1.23 million", "123 万"]),
        (250e6, ["250 million", "2.5 亿"]),
        (3e9, ["3 billion", "30 亿"]),
    ] {
        assert_eq!(catalogs.each_ref().map(|catalog| catalog.arg(&rows(count))), words);
    }
}

#[test]
fn figures_read_well() {
    let catalog = Catalog::new("no such language");
    for (arg, text) in [
        (Arg::Number(0.0), "0"),
        (Arg::Number(-1_234_567.0), "-1,234,567"),
        (Arg::Number(0.012_345), "0.0123"),
        (Arg::Number(999.7), "1,000"),
        (Arg::Duration(0.0), "0 s"),
        (Arg::Duration(1500.0), "1.5 s"),
        (Arg::Duration(372_000.0), "6 min 12 s"),
        (Arg::Duration(300_001.0), "5 min 1 ms"),
        (Arg::Duration(-3_600_000.0), "-1 h"),
        (Arg::Duration(86_400_000.0), "1 day"),
        (Arg::Duration(176_400_000.0), "2 days 1 h"),
        (Arg::Clock(38_527_000.0), "10:42:07"),
        (Arg::Clock(-1.0), "23:59:59.999"),
        (Arg::Share(0.931_4), "93.1%"),
        (Arg::Share(0.999_9), "99.99%"),
        (Arg::Share(0.000_02), "0.002%"),
        (Arg::Share(1.0), "100%"),
        (Arg::Bytes(512.0), "512 B"),
        (Arg::Bytes(1_572_864.0), "1.5 MB"),
    ] {
        assert_eq!(catalog.arg(&arg), text);
    }
}

#[test]
fn users_text_stays_text() {
    assert_eq!(english(&msg!("unit-two", first = "{ $second }", second = 1000)), "{ $second } 1,000");
}
