//! The dialog for the user's own data. It works on a draft, which changes nothing until it is used.

use serde::{Deserialize, Serialize};

use joinlab_core::Message;
use joinlab_views::{Finding, Preview, Problem};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    /// Starts a draft from the scenario's files.
    Begin,
    Put(String, Picked),
    Remove(String),
    /// A table, one of its reading options, and that option's value. An empty value leaves it to the reader.
    Set(String, String, String),
    Percentiles(String, String),
    Replay(bool),
    Discard,
}

/// A file as the browser has decoded it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Picked {
    pub name: String,
    pub bytes: f64,
    pub encoding: String,
    /// `None` if it is too large, or not text in that encoding.
    pub text: Option<String>,
    /// Whether it is the table's file again, in another encoding.
    pub again: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub tables: Vec<Table>,
    /// Whether the rows would be replayed. `None` while no file has rows.
    pub replay: Option<bool>,
    /// What the files say together, or why the draft cannot be used although each of them can be read.
    pub findings: Result<Vec<Finding>, Message>,
    /// The sampling SQL with backticks, and with double quotes.
    pub sampling: Option<[String; 2]>,
    pub is_usable: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub name: String,
    pub columns: Vec<String>,
    pub file: Option<File>,
    /// The table that it follows, if any, and what is wrong with the percentiles typed for it.
    pub follows: Option<String>,
    pub bad_percentiles: Option<Message>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    pub settings: Vec<(String, String)>,
    pub preview: Preview,
    pub rows: Result<usize, Problem>,
}

/// The data that a scenario has, for the main screen and the link.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Status {
    /// Where the rows come from, unless they are simply generated.
    pub source: Option<Message>,
    /// What a link holds of it.
    pub link: Option<Message>,
    /// Whether links hold the files. `None` if there are none.
    pub in_links: Option<bool>,
}
