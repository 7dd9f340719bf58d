//! Sends requests to the worker, and turns its replies into actions.

use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use super::host::{self, callback};
use super::state::{Action, act};
use joinlab_protocol::history::KeptHistory;
use joinlab_protocol::learn::LessonFile;
use joinlab_protocol::{Numbered, Request, Source};

/// Names the source that the site was built from. A page that has been open since before a release may be given the new
/// worker, and tells by this.
const BUILD: Option<&str> = option_env!("JOINLAB_BUILD");

/// What a tab keeps across a reload, and gives a new worker after a crash. A field may be added but never changed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Kept {
    pub work: String,
    pub sql: String,
    /// The key of the user's files in the browser's storage.
    pub files: Option<String>,
    #[serde(default)]
    pub history: KeptHistory,
    #[serde(default)]
    pub lesson: Option<LessonFile>,
}

impl Kept {
    /// Opens the work again, once its files and those of its history have come from storage.
    pub fn reopen(self, held: bool) {
        let Self { work, sql, files: key, history, .. } = self;
        let mut keys = history.file_keys.clone();
        keys.extend(key.clone().filter(|key| !keys.contains(key)));
        let open = move |earlier_files: Vec<(String, String)>| {
            let stored = |key| earlier_files.iter().find(|(own, _)| *own == key).map(|(_, files)| files.clone());
            let files = key.map(|key| stored(key).unwrap_or_default());
            act(Action::Send(Request::Open(Source::Kept { work, sql, held, files, history, earlier_files })));
        };
        if keys.is_empty() {
            return open(Vec::new());
        }
        let loaded = move |found: JsValue| open(serde_wasm_bindgen::from_value(found).expect_throw("see data.ts"));
        host::load_data(keys, Closure::once_into_js(loaded));
    }
}

pub struct Connection {
    worker: host::Worker,
    /// The number of the last request.
    pub serial: u32,
}

impl Connection {
    pub fn start(serial: u32) -> Self {
        let replied = callback!(|reply: JsValue| {
            act(Action::Replied(serde_wasm_bindgen::from_value(reply).expect_throw("the worker is of this build")));
        });
        let failed = callback!(|stale: bool| act(Action::WorkerFailed { stale }));
        Self { worker: host::start_worker(BUILD.unwrap_or_default(), replied, failed), serial }
    }

    pub fn stop(&self) {
        self.worker.stop();
    }

    /// Returns the request's number.
    pub fn send(&mut self, body: Request) -> u32 {
        self.serial += 1;
        self.worker.send(host::to_js(&Numbered { serial: self.serial, body }));
        self.serial
    }
}
