//! `joinlab lesson`: plays a lesson's file for its author.

use std::io::Write;
use std::path::PathBuf;

use super::{Result, files::read, link::Base};
use crate::terminal;
use joinlab_analysis::lesson::{Exam, Lesson, Scene, Verdict};
use joinlab_core::{Arg, Message, msg};
use joinlab_protocol::text::{Catalog, ENGLISH};
use joinlab_views::prose::{Piece, Prose, paragraphs, unstressed};

#[derive(clap::Args)]
pub struct Args {
    /// A lesson (.toml)
    file: PathBuf,
    #[command(flatten)]
    base: Base,
}

pub fn run(args: &Args) -> Result {
    let text = read(&args.file)?;
    let in_file = |cause: Message| msg!("cli-in-file", path = args.file.display().to_string(), cause = cause);
    let lesson = Lesson::from_toml(&text).map_err(in_file)?;
    let exam = Exam::new(&lesson).map_err(|cause| in_file(msg!("lesson-in-challenge", cause = cause)))?;
    let mut out = terminal::out();
    writeln!(out, "{}\n", terminal::one_line(lesson.text.title.get(ENGLISH)))?;
    for page in 0..lesson.pages() {
        let lines = lines(&lesson, &exam, page).map_err(|cause| in_file(lesson.on_page(page, cause)))?;
        writeln!(out, "{}. {}\n", page + 1, lines.join("\n   "))?;
    }

    Ok(writeln!(out, "{}", args.base.link(&Lesson::link(&text).map_err(in_file)?))?)
}

/// A page's text with its figures, and its options or its goals.
fn lines(lesson: &Lesson, exam: &Exam, page: usize) -> std::result::Result<Vec<String>, Message> {
    let (step, scene, catalog) = (lesson.step(page), lesson.marked_scene(page, exam)?, Catalog::new(ENGLISH));
    let tick = |ticked: bool, text: String| format!("[{}] {text}", if ticked { 'x' } else { ' ' });
    let mut lines = plain(&step.text, &scene, &catalog)?;
    if !step.options.is_empty() {
        let right = step.answer(&lesson.marked_scene(page + 1, exam)?).ok();
        for (place, option) in step.options.iter().enumerate() {
            lines.push(tick(right == Some(place), plain(&option.text, &scene, &catalog)?.concat()));
        }
    }
    if page >= lesson.challenge_page() {
        for Verdict { label, wanted, value, met, .. } in exam.verdicts(exam.sit(&scene.scenario).ok().as_ref()) {
            lines.push(tick(met, catalog.text(&msg!("lesson-goal", goal = label, wanted = wanted, value = value))));
        }
    }
    Ok(lines)
}

fn plain(prose: &Prose, scene: &Scene, catalog: &Catalog) -> std::result::Result<Vec<String>, Message> {
    let figures: Vec<(String, Arg)> = scene.quoted([prose])?;
    let piece = |piece| match piece {
        Piece::Plain(text) | Piece::Code(text) => text.replace('\n', " "),
        Piece::Strong(_) => String::new(),
        Piece::Term { id, words } => words.unwrap_or(id).to_owned(),
        Piece::Figure(name) => figures.iter().find(|it| it.0 == name).map(|it| catalog.arg(&it.1)).unwrap_or_default(),
    };
    Ok(paragraphs(prose.get(ENGLISH)).map(|pieces| unstressed(pieces).map(piece).collect()).collect())
}
