//! Is the result right, why not, and does the fix mend it?

mod figures;
mod hazards;
mod random;
mod sound;

use std::process::Output;

use serde_json::Value;

use crate::common::{command, fixtures};
use joinlab_analysis::Recorder;
use joinlab_analysis::verdict::Review;
use joinlab_scenario::Scenario;
use joinlab_scenario::run::{Run, Totals};

fn joinlab(args: &[&str]) -> Output {
    command().current_dir(fixtures("")).args(args).output().unwrap()
}

fn json(args: &[&str]) -> Value {
    let output = joinlab(&[args, &["--json"]].concat());
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
}

fn review(scenario: &Scenario) -> (Review, Totals) {
    let mut scenario = scenario.clone();
    let plan = scenario.compile().unwrap();
    let mut recorder = Recorder::new(Run::new(plan, &scenario).unwrap(), None).finish();
    (recorder.review(&scenario), recorder.run().totals())
}

fn correct(scenario: &Scenario) -> f64 {
    review(scenario).0.correctness().unwrap().share()
}

#[track_caller]
fn assert_says(text: &Value, parts: &[&str]) {
    let text = text.as_str().unwrap();
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} are not all in: {text}");
}
