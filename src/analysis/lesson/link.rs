//! Lessons as links: `#lesson1.`, and then the file, packed as a scenario is.

use toml::{Table, Value};

use super::file::{check_version, read};
use super::{Lesson, VERSION};
use joinlab_core::{Message, msg};
use joinlab_scenario::{Scenario, redact};

const KIND: &str = "lesson";

impl Lesson {
    /// What follows the `#` of a link to a file, once that is [verified](Self::verify). Comments and secrets stay out.
    pub fn link(text: &str) -> Result<String, Message> {
        // The file itself is read first, so that a mistake has the line that its author sees.
        Self::from_toml(text)?;
        let mut file: Table = read(text)?;
        file.iter_mut().for_each(|(name, value)| mask(value, Content::of(name, Content::Other)));
        let text = file.to_string();
        let packed = joinlab_scenario::pack(text.as_bytes()).ok_or_else(|| msg!("lesson-link-too-long"))?;
        let lesson = Self::from_toml(&text)?;
        lesson.verify()?;
        lesson.jobs()?.iter().try_for_each(shareable)?;
        Ok(format!("{KIND}{VERSION}.{packed}"))
    }

    pub fn from_link(link: &str) -> Result<Self, Message> {
        Self::from_toml(&String::from_utf8_lossy(&joinlab_scenario::unpack(link, KIND, check_version)?))
    }
}

/// Masking misses a secret that an edit puts in without its name. The job that comes of it has the name.
fn shareable(job: &Scenario) -> Result<(), Message> {
    if job.without_secrets() != *job {
        return Err(msg!("lesson-has-secret"));
    }
    let data = &job.workload.data;
    if data.files.is_empty() || data.in_links { Ok(()) } else { Err(msg!("lesson-has-files")) }
}

#[derive(Clone, Copy)]
enum Content {
    Sql,
    Prose,
    Other,
}

impl Content {
    fn of(name: &str, outer: Self) -> Self {
        match name {
            "sql" | "query" | "edits" | "mark" => Self::Sql,
            "text" | "summary" | "notes" | "hints" => Self::Prose,
            _ => outer,
        }
    }
}

fn mask(value: &mut Value, content: Content) {
    match (value, content) {
        (Value::Table(table), _) => table.iter_mut().for_each(|(name, it)| mask(it, Content::of(name, content))),
        (Value::Array(items), _) => items.iter_mut().for_each(|item| mask(item, content)),
        (Value::String(text), Content::Sql) => *text = redact(text),
        // Only its code: in a sentence, "the key is the seller" would pass for a secret.
        (Value::String(text), Content::Prose) => {
            let part = |(place, part): (usize, &str)| if place % 2 == 1 { redact(part) } else { part.to_owned() };
            *text = text.split('`').enumerate().map(part).collect::<Vec<_>>().join("`");
        }
        _ => {}
    }
}
