//! A trainer's own lesson: its file, its mistakes and its link.

use joinlab_analysis::lesson::Lesson;
use joinlab_protocol::text::english;

use crate::common::{command, fixtures, read_fixture};

fn own() -> String {
    read_fixture("frozen-lessons/v1.toml")
}

fn refusal(from: &str, to: &str) -> String {
    assert!(own().contains(from), "{from}");
    english(&Lesson::link(&own().replacen(from, to, 1)).unwrap_err())
}

#[test]
fn the_frozen_file_and_link_still_play() {
    let link = read_fixture("frozen-lessons/v1.link");
    let [linked, filed] = [Lesson::from_link(&link), Lesson::from_toml(&own())].map(Result::unwrap);
    linked.verify().unwrap();
    assert_eq!(linked.jobs(), filed.jobs());
    assert_eq!(linked.text.steps[0].text, filed.text.steps[0].text);
}

#[test]
fn the_manual_shows_the_frozen_file() {
    assert!(read_fixture("../docs/lessons.md").contains(&own()));
}

#[test]
fn a_file_saved_on_windows_gives_the_same_link() {
    assert_eq!(
        Lesson::link(&format!("\u{feff}{}", own().replace('\n', "\r\n"))).unwrap(),
        Lesson::link(&own()).unwrap()
    );
}

#[test]
fn a_mistake_is_named_with_its_place() {
    for (from, to, expected) in [
        ("[lesson]\nversion = 1", "[lesson]\nversion = 2\nnew = 1", "has format 2"),
        ("point = \"timeline\"", "piont = \"timeline\"", "unknown field `piont`"),
        ("point = \"timeline\"", "point = \"moon\"", "Step 1: There is no part of the screen named “moon”"),
        ("{match_rate}", "{match_rat}", "Step 1: There is no figure named “match_rat”"),
        ("\"lost = 0\"", "\"lost > 0\"", "Step 2: Exactly one option"),
        ("correct >= 99%", "correct >= 99", "The challenge: “correct >= 99” is not a check"),
        ("correct >= 99%", "correct >= 1%", "starts with all its goals met"),
        ("peak_state_rows < 200", "peak_state_rows < 2", "The solution misses a goal"),
        ("[[\"'2' MINUTE\", \"'10'", "[[\"'3' MINUTE\", \"'10'", "does not contain “'3' MINUTE”"),
        ("rate = 0.2", "rate = 2000.0", "a lesson may have 100,000"),
        ("rate = 0.2", "rat = 0.2", "unknown field `rat`"),
    ] {
        let refusal = refusal(from, to);
        assert!(refusal.contains(expected), "{refusal}");
    }
    assert!(english(&Lesson::from_link("#lesson2.abcz").err().unwrap()).contains("has format 2"));
}

#[test]
fn no_secret_or_comment_enters_a_link() {
    let text = own()
        .replacen("'connector' = 'kafka'", "'connector' = 'kafka', 'properties.ssl.key.password' = 'hunter2'", 1)
        .replacen("Is that enough?", "It has `'password' = 'hunter2'`, and the key is the cart.", 1)
        + "# hunter2\n";
    let lesson = Lesson::from_link(&Lesson::link(&text).unwrap()).unwrap();
    let held = format!("{:?}{:?}", lesson.text, lesson.scenario);
    assert!(!held.contains("hunter2") && held.contains("******") && held.contains("the key is the cart"), "{held}");
}

#[test]
fn a_link_has_each_page_of_a_lesson_without_what_is_not_read() {
    let text = own()
        .replacen("'connector' = 'kafka'", "'connector' = 'kafka', /* hunter2 */ 'x' = 'hunter2'", 1)
        .replacen("job.edits = [[", "mark = \"'hunter3'\"\njob.edits = [[\"'hunter2'\", \"'hunter3'\"], [", 1);
    let (written, link) = (Lesson::from_toml(&text).unwrap(), Lesson::link(&text).unwrap());
    let shared = Lesson::from_link(&link).unwrap();
    let held = format!("{:?}{:?}", shared.text, shared.scenario);
    assert!(!held.contains("hunter"), "{held}");
    shared.verify().unwrap();
    let passed_on: Vec<_> = written.jobs().unwrap().iter().map(|job| job.passed_on(&Default::default())).collect();
    assert_eq!(shared.jobs().unwrap(), passed_on);

    let included = Lesson::link(&text.replacen("[lesson]\n", "[lesson]\nshare_comments = true\n", 1)).unwrap();
    assert!(Lesson::from_link(&included).unwrap().scenario.sql.contains("/* hunter2 */ 'x' = '******'"));
}

#[test]
fn the_command_prints_the_pages_with_their_figures_and_the_link() {
    let run =
        command().arg("lesson").arg(fixtures("frozen-lessons/v1.toml")).args(["--base", "/lab/"]).output().unwrap();
    let printed = String::from_utf8(run.stdout).unwrap();
    assert!(run.status.success() && !printed.contains('{') && printed.contains("[x] No"), "{printed}");
    assert_eq!(printed.lines().last().unwrap(), format!("/lab/#{}", Lesson::link(&own()).unwrap()));
}
