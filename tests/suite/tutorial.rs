//! The commands of `docs/tutorial.md` work as typed, and its figures are the ones that JoinLab gives.
//!
//! The page and the command line give the same figures for a scenario, so the steps on the page are checked with the
//! command line too.

use std::fs;
use std::path::{Path, PathBuf};

use crate::common::{command, read_fixture};

fn tutorial() -> String {
    read_fixture("../docs/tutorial.md")
}

/// The text of each fenced code block in this language.
fn code_blocks(language: &str) -> Vec<String> {
    let opening = format!("```{language}\n");
    let text = tutorial();
    text.split(opening.as_str()).skip(1).map(|rest| rest.split_once("```").unwrap().0.to_string()).collect()
}

/// A command in a `console` block, and the lines of output that the tutorial shows under it.
struct Example {
    arguments: String,
    shown: Vec<String>,
}

fn examples() -> Vec<Example> {
    let mut examples: Vec<Example> = Vec::new();
    for block in code_blocks("console") {
        for line in block.lines() {
            if let Some(arguments) = line.strip_prefix("$ joinlab ") {
                examples.push(Example { arguments: arguments.to_string(), shown: Vec::new() });
            } else if line != "…" {
                examples.last_mut().unwrap().shown.push(line.to_string());
            }
        }
    }
    examples
}

/// The arguments of the tutorial's first command that contains `word`.
fn example_with(word: &str) -> String {
    examples().into_iter().find(|example| example.arguments.contains(word)).unwrap().arguments
}

/// A new folder that holds only the tutorial's job, as `job.sql`.
fn folder_with_job(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder).unwrap();
    }
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("job.sql"), &code_blocks("sql")[0]).unwrap();
    folder
}

/// Runs the command in `folder`, checks its exit status, and returns both of its outputs. No argument has a space.
#[track_caller]
fn joinlab(folder: &Path, arguments: &str, status: i32) -> String {
    let words = arguments.split_whitespace().map(|word| word.trim_matches('\''));
    let output = command().current_dir(folder).args(words).output().unwrap();
    let printed = format!("{}{}", String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert_eq!(output.status.code(), Some(status), "joinlab {arguments}\n{printed}");
    printed
}

fn replace_in_file(path: &Path, old: &str, new: &str) {
    let text = fs::read_to_string(path).unwrap();
    fs::write(path, text.replace(old, new)).unwrap();
}

/// The first word after `label`, on the first line that starts with it and goes on with a number.
#[track_caller]
fn figure(printed: &str, label: &str) -> String {
    for line in printed.lines() {
        if let Some(rest) = line.strip_prefix(label) {
            let word = rest.split_whitespace().next().unwrap_or("");
            if word.starts_with(|first: char| first.is_ascii_digit()) {
                return word.to_string();
            }
        }
    }
    panic!("No line has a figure for {label}:\n{printed}");
}

/// The cells of a line of a printed table, in which two or more spaces separate the columns.
fn cells(line: &str) -> Vec<&str> {
    line.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).collect()
}

/// Checks that the numbered step has this text, wherever its lines are broken.
#[track_caller]
fn assert_step_says(step: usize, expected: &str) {
    let text = tutorial();
    let number = format!("{step}. ");
    let section = text.split("\n## ").find(|section| section.starts_with(number.as_str())).unwrap();
    let words: Vec<&str> = section.split_whitespace().collect();
    assert!(words.join(" ").contains(expected), "Step {step} of the tutorial should say: {expected}");
}

#[test]
fn step_1_describes_the_first_screen() {
    let folder = folder_with_job("tutorial-first-screen");
    let run = joinlab(&folder, "run first-join --save first.toml", 0);
    assert_step_says(1, &format!("the match rate is {}", figure(&run, "Matched")));

    let story = joinlab(&folder, "why first-join --key 2", 0);
    assert_step_says(1, story.lines().next().unwrap());
    assert!(story.contains("Widen the bound to 45 s"), "{story}");

    replace_in_file(&folder.join("first.toml"), "'30' SECOND", "'45' SECOND");
    let widened = joinlab(&folder, "run first.toml", 0);
    assert_step_says(1, &format!("rises to {}", figure(&widened, "Matched")));
}

#[test]
fn steps_2_to_4_describe_the_pasted_job() {
    let folder = folder_with_job("tutorial-pasted-job");
    let pasted = joinlab(&folder, "run job.sql", 0);
    assert_step_says(2, &format!("{} events", figure(&pasted, "Events in")));
    assert_step_says(2, &format!("a match rate of {}", figure(&pasted, "Matched")));

    let with_delays = joinlab(&folder, &example_with("--save"), 0);
    assert_step_says(3, &format!("The match rate is now {}", figure(&with_delays, "Matched")));
    assert_step_says(3, &format!("up to {} rows", figure(&with_delays, "Peak state")));

    // The counts of fates are the only indented lines.
    let fates: Vec<&str> = with_delays.lines().filter(|line| line.starts_with(' ')).collect();
    assert_eq!(fates.len(), 3, "{with_delays}");
    for line in fates {
        let count_and_fate = cells(line);
        assert_step_says(4, &format!("| {} | {} |", count_and_fate[1], count_and_fate[0]));
    }

    let story = joinlab(&folder, &example_with("why"), 0);
    assert_step_says(4, story.lines().next().unwrap());
}

/// These run Tune.
mod slow {
    use super::*;

    #[test]
    fn step_5_describes_the_recommendation() {
        let folder = folder_with_job("tutorial-tuning");
        joinlab(&folder, &example_with("--save"), 0);
        let report = joinlab(&folder, &example_with("tune"), 0);
        let row = |label: &str| -> Vec<String> {
            let line = report.lines().find(|line| cells(line).first().is_some_and(|cell| cell.starts_with(label)));
            cells(line.unwrap()).into_iter().map(String::from).collect()
        };
        assert_step_says(5, &format!("an upper bound of {}", row("Upper bound")[2]));
        for label in ["Matched", "Peak state", "NULL padding p99"] {
            assert_step_says(5, &format!("| {} |", row(label)[..3].join(" | ")));
        }

        replace_in_file(&folder.join("rides.toml"), "'5' MINUTE", "'14' MINUTE");
        let tuned = joinlab(&folder, &example_with("--require"), 0);
        assert_step_says(5, &format!("The match rate is {}", figure(&tuned, "Matched")));
        assert_step_says(5, &format!("up to {} rows", figure(&tuned, "Peak state")));
    }

    #[test]
    fn each_command_prints_the_lines_shown_under_it() {
        let folder = folder_with_job("tutorial-commands");
        let examples = examples();
        assert_eq!(examples.len(), 5);
        for Example { arguments, shown } in examples {
            // The tutorial shows a requirement that is missed.
            let status = if arguments.contains("--require") { 1 } else { 0 };
            let printed = joinlab(&folder, &arguments, status);
            assert!(!shown.is_empty(), "The tutorial shows no output of joinlab {arguments}");
            for expected in shown {
                assert!(printed.lines().any(|line| line == expected.as_str()), "{expected}\nis not in\n{printed}");
            }
        }
    }
}
