//! The earlier versions of the work: the steps of undo and redo, and whole pieces of work that were set aside.

mod kept;

use serde::{Deserialize, Serialize};

use joinlab_core::{Message, msg};
use joinlab_engine::cluster::Cluster;
use joinlab_protocol::history::EarlierWork;
use joinlab_scenario::{Author, Scenario, Schema};

/// How many edits can be undone.
const MAX_UNDO: usize = 200;
const MAX_SET_ASIDE: usize = 12;

#[derive(Clone)]
pub struct Version {
    pub scenario: Scenario,
    pub origin: Origin,
}

/// How a version came about, which its scenario does not say. Browsers store it, so a field may be added but never
/// changed.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    /// The tables that the workload was last fitted to. `None` until a scenario that was opened is first compiled.
    pub schema: Option<Schema>,
    /// The SQL of that schema, while the scenario's own is newer and does not plan.
    pub planned_sql: Option<String>,
    pub author: Author,
    /// Whether it holds anything that a preset or a lesson cannot give back.
    pub is_edited: bool,
    /// The lesson whose challenge it is an attempt at.
    pub challenge: Option<String>,
    /// The cluster as it was when the user switched it off.
    pub cluster_while_off: Option<Cluster>,
    /// The key under which the page has stored its imported files.
    pub files: Option<String>,
}

/// Why work was set aside. Browsers store these names.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reason {
    Opened,
    /// The work on a lesson's page gave way to another page.
    PageTurned,
    SchemaChanged,
    Inferred,
    Imported,
    /// The example of a hazard took the place of its rows.
    Example,
    Restored,
}

pub struct SetAside {
    pub id: u32,
    pub version: Version,
    pub reason: Reason,
    /// Whether it comes back by itself once the SQL fits it again. It does only while nothing but the SQL has changed.
    pub comes_back: bool,
}

/// Each list has the oldest entry first.
#[derive(Default)]
pub struct History {
    undo: Vec<Version>,
    redo: Vec<Version>,
    set_aside: Vec<SetAside>,
    last_id: u32,
    /// Goes up with each change, so that an unchanged history need not be written out again.
    revision: u32,
}

impl History {
    pub fn revision(&self) -> u32 {
        self.revision
    }

    pub fn next_undo(&self) -> Option<&Version> {
        self.undo.last()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    /// Keeps the version that an edit replaces.
    pub fn record(&mut self, version: Version) {
        if self.undo.len() == MAX_UNDO {
            self.undo.remove(0);
        }
        self.undo.push(version);
        self.redo.clear();
        self.revision += 1;
    }

    /// Trades the present version for the one before it.
    pub fn undo(&mut self, present: Version) -> Option<Version> {
        let earlier = self.undo.pop()?;
        self.redo.push(present);
        self.revision += 1;
        Some(earlier)
    }

    pub fn redo(&mut self, present: Version) -> Option<Version> {
        let later = self.redo.pop()?;
        self.undo.push(present);
        self.revision += 1;
        Some(later)
    }

    /// The version with this SQL that is the fewest steps of undo or redo away.
    pub fn nearest_with(&self, sql: &str) -> Option<&Version> {
        let versions = self.undo.iter().rev().enumerate().chain(self.redo.iter().rev().enumerate());
        let nearest = versions.filter(|(_, version)| version.scenario.sql == sql).min_by_key(|(steps, _)| *steps);
        nearest.map(|(_, version)| version)
    }

    pub fn set_aside(&mut self, version: Version, reason: Reason) {
        self.withdraw_copy_of(&version.scenario);
        if self.set_aside.len() == MAX_SET_ASIDE {
            // Trying things in a long course must not push out the user's own job.
            let first_to_go = self.set_aside.iter().position(|entry| entry.reason == Reason::PageTurned);
            self.set_aside.remove(first_to_go.unwrap_or(0));
        }
        self.last_id += 1;
        let comes_back = reason == Reason::SchemaChanged;
        self.set_aside.push(SetAside { id: self.last_id, version, reason, comes_back });
        self.revision += 1;
    }

    pub fn withdraw(&mut self, id: u32) -> Option<Version> {
        let place = self.set_aside.iter().position(|entry| entry.id == id)?;
        self.revision += 1;
        Some(self.set_aside.remove(place).version)
    }

    /// Work that is open again need not be listed as set aside.
    pub fn withdraw_copy_of(&mut self, scenario: &Scenario) {
        if let Some(copy) = self.set_aside.iter().find(|entry| is_same_work(&entry.version.scenario, scenario)) {
            self.withdraw(copy.id);
        }
    }

    /// What comes back by itself, the oldest and therefore the most complete first.
    pub fn waiting_to_come_back(&self) -> impl Iterator<Item = &SetAside> {
        self.set_aside.iter().filter(|entry| entry.comes_back)
    }

    /// This entry has come back. Those after it were made from it, and hold nothing more.
    pub fn has_come_back(&mut self, id: u32) {
        self.set_aside.retain(|entry| !entry.comes_back || entry.id < id);
        self.revision += 1;
    }

    /// The user has worked on the present rows or knobs, which nothing may now replace unasked.
    pub fn stop_waiting(&mut self) {
        for entry in self.set_aside.iter_mut().filter(|entry| entry.comes_back) {
            entry.comes_back = false;
            self.revision += 1;
        }
    }

    /// The newest first.
    pub fn earlier_work(&self) -> Vec<EarlierWork> {
        let describe = |entry: &SetAside| EarlierWork {
            id: entry.id,
            title: entry.version.scenario.title(),
            reason: entry.reason.describe(),
        };
        self.set_aside.iter().rev().map(describe).collect()
    }
}

impl Reason {
    fn describe(self) -> Message {
        match self {
            Self::Opened => msg!("work-before-opening"),
            Self::PageTurned => msg!("work-before-turning"),
            Self::SchemaChanged => msg!("work-before-schema"),
            Self::Inferred => msg!("work-before-inferring"),
            Self::Imported => msg!("work-before-importing"),
            Self::Example => msg!("work-before-example"),
            Self::Restored => msg!("work-before-restoring"),
        }
    }
}

/// Whether two scenarios differ only in what the page is looking at.
pub fn is_same_work(one: &Scenario, other: &Scenario) -> bool {
    one.sql == other.sql && *one == Scenario { view: one.view.clone(), ..other.clone() }
}
