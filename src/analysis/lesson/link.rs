//! Lessons as links: `#lesson1.`, and then the file, packed as a scenario is.

use toml::{Table, Value};

use super::file::{check_version, read};
use super::{Lesson, Patch, VERSION};
use joinlab_core::{Message, msg};
use joinlab_scenario::Scenario;
use joinlab_scenario::secrets::{Comments, local, passed_on};

const KIND: &str = "lesson";

impl Lesson {
    /// What follows the `#` of a link to a file, once that is [verified](Self::verify). It holds each of the lesson's jobs
    /// as that is [passed on](Scenario::passed_on), and none of the file's own comments.
    pub fn link(text: &str) -> Result<String, Message> {
        // The file itself is checked first, so that a mistake is told in the words that its author sees.
        let lesson = Self::from_toml(text)?;
        lesson.verify()?;
        lesson.jobs()?.iter().try_for_each(check_can_pass_on)?;
        let mut file: Table = read(text)?;
        lesson.pass_on_jobs(&mut file)?;
        file.iter_mut().for_each(|(name, value)| mask_prose(name, value, false));
        let text = file.to_string();
        let packed = joinlab_scenario::pack(text.as_bytes()).ok_or_else(|| msg!("lesson-link-too-long"))?;
        Self::from_toml(&text)?;
        Ok(format!("{KIND}{VERSION}.{packed}"))
    }

    pub fn from_link(link: &str) -> Result<Self, Message> {
        Self::from_toml(&String::from_utf8_lossy(&joinlab_scenario::unpack(link, KIND, check_version)?))
    }

    fn passed_on_sql(&self, job: &Scenario) -> String {
        job.passed_on(&if self.text.share_comments { job.own_comments() } else { Comments::new() }).sql
    }

    /// Rewrites every part of the file that has SQL.
    fn pass_on_jobs(&self, file: &mut Table) -> Result<(), Message> {
        let (first, start) = (&self.scenario, self.start()?);
        // The lesson's job replaces the file's SQL, so that is kept only if it is the job's.
        let had_sql = file.remove("sql").is_some();
        if had_sql {
            file.insert("sql".into(), self.passed_on_sql(first).into());
        }
        let Some(lesson) = file.get_mut("lesson").and_then(Value::as_table_mut) else { return Ok(()) };
        let changes_sql = self.text.job.changes_sql();
        if let Some(patch) = lesson.get_mut("job").and_then(Value::as_table_mut).filter(|_| changes_sql) {
            set_sql(patch, self.passed_on_sql(first));
        }
        let steps = lesson.get_mut("steps").and_then(Value::as_array_mut).into_iter().flatten();
        for (page, step) in steps.zip(&self.text.steps) {
            self.pass_on_page(page, "job", &step.job, first)?;
        }
        if let Some(page) = lesson.get_mut("challenge") {
            if let Some(expected) = &self.text.challenge.expected {
                self.pass_on_page(page, "expected", expected, &start)?;
            }
            self.pass_on_page(page, "job", &self.text.challenge.job, first)?;
        }
        if let Some(page) = lesson.get_mut("solution") {
            self.pass_on_page(page, "job", &self.text.solution.job, &start)?;
        }
        Ok(())
    }

    /// An edit or a mark may quote what is left out of the SQL. The page then gets its whole SQL instead, and no mark.
    fn pass_on_page(&self, page: &mut Value, name: &str, patch: &Patch, base: &Scenario) -> Result<(), Message> {
        let Some(page) = page.as_table_mut() else { return Ok(()) };
        let sql = self.passed_on_sql(&patch.apply(base)?);
        if name == "job" && page.get("mark").and_then(Value::as_str).is_some_and(|mark| !sql.contains(mark)) {
            page.remove("mark");
        }
        let base = Scenario { sql: self.passed_on_sql(base), ..base.clone() };
        let is_public = |text: &String| sql.contains(text.trim()) || base.sql.contains(text.trim());
        let can_stay = patch.apply(&base).is_ok_and(|job| job.sql == sql)
            && !patch.set.contains_key("sql")
            && patch.edits.iter().flatten().chain(&patch.query).all(is_public);
        if !can_stay && let Some(patch) = page.entry(name).or_insert_with(|| Table::new().into()).as_table_mut() {
            set_sql(patch, sql);
        }
        Ok(())
    }
}

fn set_sql(patch: &mut Table, sql: String) {
    patch.remove("query");
    patch.remove("edits");
    if let Some(set) = patch.entry("set").or_insert_with(|| Table::new().into()).as_table_mut() {
        set.insert("sql".into(), sql.into());
    }
}

fn check_can_pass_on(job: &Scenario) -> Result<(), Message> {
    job.check_can_pass_on()?;
    let data = &job.workload.data;
    if data.files.is_empty() || data.in_links { Ok(()) } else { Err(msg!("lesson-has-files")) }
}

/// Masks the code in a lesson's texts, and the secrets in its titles. `is_prose` is set within a text's languages.
fn mask_prose(name: &str, value: &mut Value, is_prose: bool) {
    let is_prose = is_prose || ["text", "summary", "notes", "hints"].contains(&name);
    match value {
        Value::Table(table) => table.iter_mut().for_each(|(name, it)| mask_prose(name, it, is_prose)),
        Value::Array(items) => items.iter_mut().for_each(|item| mask_prose(name, item, is_prose)),
        // Only its code: in a sentence, "the token is the seller's" would pass for a secret.
        Value::String(text) if is_prose => {
            let mask = |(place, part): (usize, &str)| match place % 2 {
                0 => part.to_owned(),
                _ => passed_on::fragment(part),
            };
            *text = text.split('`').enumerate().map(mask).collect::<Vec<_>>().join("`");
        }
        Value::String(text) if name == "title" => *text = local::mask_note(text),
        _ => {}
    }
}
