//! The course: every lesson is played, and its grading, file and link are tried as a learner and a trainer would.

mod course;
mod files;
mod grading;
mod recordings;

use std::fs;

use joinlab_analysis::lesson::Lesson;
use joinlab_protocol::text::english;

use crate::common::{fixtures, read_fixture};

fn file(name: &str) -> String {
    read_fixture(&format!("lessons/{name}.toml"))
}

fn lesson(name: &str) -> Lesson {
    Lesson::from_toml(&file(name)).unwrap_or_else(|cause| panic!("{name}: {}", english(&cause)))
}

fn names() -> Vec<String> {
    let paths = fs::read_dir(fixtures("lessons")).unwrap().map(|entry| entry.unwrap().path());
    let mut names: Vec<_> = paths.map(|path| path.file_stem().unwrap().to_string_lossy().into_owned()).collect();
    names.sort();
    names
}
