//! The course around the lessons. `tools/course.js` gathers `fixtures/course` and `fixtures/lessons` into one file.

use serde::Deserialize;

use joinlab_views::prose::Prose;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Course {
    pub lessons: Vec<Entry>,
    pub parts: Vec<Part>,
    pub agendas: Vec<Agenda>,
    pub terms: Vec<Term>,
    pub claims: Vec<Claim>,
    /// The guide starts at the first.
    pub guide: Vec<Fork>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub name: String,
    pub title: Prose,
    pub summary: Prose,
    pub minutes: u32,
    pub notes: Prose,
    /// The whole file, for the worker.
    pub file: String,
}

/// A heading, and the names of the lessons under it.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    pub title: Prose,
    pub lessons: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Agenda {
    pub name: String,
    pub title: Prose,
    pub summary: Prose,
    pub items: Vec<Item>,
}

/// A lesson, or something else with a title. `link` is a page of the course.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Item {
    pub minutes: u32,
    pub lesson: Option<String>,
    pub link: Option<String>,
    #[serde(default)]
    pub title: Prose,
    #[serde(default)]
    pub notes: Prose,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Term {
    pub id: String,
    pub name: Prose,
    pub text: Prose,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    pub id: String,
    /// Starts a new group of claims.
    #[serde(default)]
    pub heading: Prose,
    pub claim: Prose,
    pub truth: Prose,
    /// The step that shows the truth, as JSON for the worker.
    pub show: Option<String>,
}

/// A question of the guide or, without answers, where it ends.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fork {
    pub id: String,
    pub title: Prose,
    #[serde(default)]
    pub text: Prose,
    #[serde(default)]
    pub answers: Vec<Way>,
    pub show: Option<String>,
    pub lesson: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Way {
    pub text: Prose,
    pub to: String,
}

impl Course {
    pub fn lesson(&self, name: &str) -> Option<&Entry> {
        self.lessons.iter().find(|lesson| lesson.name == name)
    }

    pub fn agenda(&self, name: &str) -> Option<&Agenda> {
        self.agendas.iter().find(|agenda| agenda.name == name)
    }

    /// The lessons of an agenda or, without one, of the whole course, in order.
    pub fn order(&self, agenda: Option<&str>) -> Vec<&Entry> {
        let names: Vec<_> = match agenda.and_then(|name| self.agenda(name)) {
            Some(agenda) => agenda.items.iter().filter_map(|item| item.lesson.as_ref()).collect(),
            None => self.parts.iter().flat_map(|part| &part.lessons).collect(),
        };
        names.into_iter().filter_map(|name| self.lesson(name)).collect()
    }
}
