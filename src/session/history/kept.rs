//! The part of the history that outlasts a reload. The page keeps it in its tab's history entry.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{History, Origin, Reason, SetAside, Version};
use joinlab_protocol::history::KeptHistory;
use joinlab_scenario::Scenario;
use joinlab_scenario::workload::import::File;

/// The entry is written with every key that is typed, so each of the two lists of steps is held to this much.
const MAX_STEPS: usize = 20;
const MAX_STEP_BYTES: usize = 200 << 10;
/// A reload reads all the imported files that kept steps refer to, and each set may be 100 MB.
const MAX_SETS_OF_FILES: usize = 2;

/// Browsers store it, so a field may be added but never changed.
#[derive(Serialize, Deserialize)]
struct KeptVersion {
    /// Without its imported files, which are stored under [`Origin::files`].
    scenario: Scenario,
    origin: Origin,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reason: Option<Reason>,
    #[serde(default)]
    comes_back: bool,
}

impl KeptVersion {
    fn new(version: &Version) -> Self {
        let mut scenario = version.scenario.clone();
        scenario.workload.data.files.clear();
        Self { scenario, origin: version.origin.clone(), reason: None, comes_back: false }
    }

    fn into_version(self, files: &BTreeMap<&str, BTreeMap<String, File>>) -> Version {
        let Self { mut scenario, origin, .. } = self;
        if let Some(files) = origin.files.as_deref().and_then(|key| files.get(key)) {
            scenario.workload.data.files = files.clone();
        }
        Version { scenario, origin }
    }
}

impl History {
    pub fn kept(&self, present: &Origin) -> KeptHistory {
        let mut file_keys = BTreeSet::new();
        let undo = nearest_steps(&self.undo, &mut file_keys);
        let redo = nearest_steps(&self.redo, &mut file_keys);
        file_keys.extend(self.set_aside.iter().filter_map(|entry| entry.version.origin.files.clone()));
        let set_aside = self.set_aside.iter().map(|SetAside { version, reason, comes_back, .. }| {
            to_json(&KeptVersion { reason: Some(*reason), comes_back: *comes_back, ..KeptVersion::new(version) })
        });
        let file_keys = file_keys.into_iter().collect();
        KeptHistory { present: to_json(present), undo, redo, set_aside: set_aside.collect(), file_keys }
    }

    /// `stored_files` has each key that the browser still knows, with its JSON.
    pub fn from_kept(kept: &KeptHistory, stored_files: &[(String, String)]) -> Self {
        let files =
            stored_files.iter().filter_map(|(key, json)| Some((key.as_str(), serde_json::from_str(json).ok()?)));
        let files = files.collect();
        let read = |json: &String| serde_json::from_str::<KeptVersion>(json).ok();
        let steps = |list: &[String]| list.iter().filter_map(read).map(|step| step.into_version(&files)).collect();
        let mut history = Self { undo: steps(&kept.undo), redo: steps(&kept.redo), ..Self::default() };
        for entry in kept.set_aside.iter().filter_map(read) {
            history.last_id += 1;
            let (id, reason, comes_back) = (history.last_id, entry.reason.unwrap_or(Reason::Opened), entry.comes_back);
            history.set_aside.push(SetAside { id, reason, comes_back, version: entry.into_version(&files) });
        }
        history
    }
}

/// As many of the last steps as fit, and at least one. Adds the keys of their files to `file_keys`.
fn nearest_steps(steps: &[Version], file_keys: &mut BTreeSet<String>) -> Vec<String> {
    let mut kept = Vec::new();
    let mut bytes = 0;
    for step in steps.iter().rev().take(MAX_STEPS) {
        let new_files = step.origin.files.clone().filter(|key| !file_keys.contains(key));
        if bytes > MAX_STEP_BYTES || (new_files.is_some() && file_keys.len() == MAX_SETS_OF_FILES) {
            break;
        }
        file_keys.extend(new_files);
        let json = to_json(&KeptVersion::new(step));
        bytes += json.len();
        kept.push(json);
    }
    kept.reverse();
    kept
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a scenario's keys are strings")
}
