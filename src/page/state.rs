//! All that the page shows, and all that can happen to it.

use std::cell::OnceCell;
use std::ops::Deref;
use std::rc::Rc;

use yew::Callback;

use super::compare::Compared;
use super::connection::Kept;
use joinlab_core::{Message, RowId};
use joinlab_protocol::history::History;
use joinlab_protocol::inspector::Answer;
use joinlab_protocol::tune::Tuning;
use joinlab_protocol::{
    Change, Chart, Frame, Job, Link, Numbered, Patch, Place, Reply, Request, Seek, Slider, Verdict, ViewState, tune,
};
use joinlab_views::proof::Proof;

#[derive(Default)]
pub struct State {
    pub job: Option<Shared<Job>>,
    pub frame: Option<Shared<Frame>>,
    pub answer: Option<Rc<Answer>>,
    /// That of the last run that was judged.
    pub last_verdict: Option<Verdict>,
    /// What running each fix of this job has shown.
    pub proofs: Vec<Shared<(Patch, Proof)>>,
    pub charts: Shared<Vec<Chart>>,
    pub compared: Compared,
    pub tuning: Option<Shared<Tuning>>,
    pub tune_progress: tune::Progress,
    pub learning: super::learn::Learning,
    pub link: Option<Link>,
    pub history: History,
    /// Whether the page is saying what the last edit dropped.
    pub shows_losses: bool,
    pub view_state: ViewState,
    /// The editor's text. While the user types it is newer than the job's.
    pub sql: Shared<String>,
    /// Counts the scenarios opened.
    pub opened: u32,
    /// The SQL that the user last asked to see.
    pub revealed: Option<Shared<Place>>,
    /// The last move of a slider, until the worker has caught up with it.
    pub sliding: Option<Sliding>,
    /// Where the user has sent the cursor, until it is there.
    pub seeking: Option<Seek>,
    /// 1 plays a whole run in the usual time.
    pub speed: f64,
    /// The share of a long run that has been computed.
    pub progress: Option<f64>,
    /// Whether the picture is of an earlier edit or moment than the last asked for.
    pub busy: bool,
    pub sharing: bool,
    /// The dialog for the user's own data, while it is open.
    pub draft: Option<Shared<joinlab_protocol::import::Draft>>,
    pub notice: Option<Message>,
}

/// A slider's key, and the value that it has been moved to.
pub type Sliding = (String, Option<f64>);

pub enum Action {
    Send(Request),
    Change(Change),
    Slide(Rc<Slider>, Option<f64>),
    ChangeView(Box<dyn FnOnce(&mut ViewState)>),
    /// Pauses, and moves the cursor.
    Seek(Seek),
    Typed(String),
    /// Raised a moment after each key, with the text then. If that is still the text, the user has stopped typing.
    Rested(Shared<String>),
    Reveal(Place),
    /// Lists the differences from the batch answer at the end of the run, with this row selected.
    ShowWrongRows(Option<RowId>),
    PlayOrPause,
    Speed(f64),
    Tick,
    Share(bool),
    /// The other language has been fetched.
    Translated,
    Learn(super::learn::Event),
    Refuse(Message),
    Dismiss,
    Arrived {
        fragment: String,
        kept: Option<Kept>,
    },
    Replied(Numbered<Reply>),
    WorkerFailed {
        stale: bool,
    },
}

thread_local!(static RECEIVER: OnceCell<Callback<Action>> = const { OnceCell::new() });

/// The one component that holds the state calls this, so that no other has to pass a callback down.
pub fn receive_actions(receiver: Callback<Action>) {
    RECEIVER.with(|cell| cell.set(receiver).ok());
}

pub fn act(action: Action) {
    RECEIVER.with(|cell| cell.get().map(|receiver| receiver.emit(action)));
}

/// An event handler that raises an action.
pub fn on<E>(action: impl Fn(E) -> Action + 'static) -> Callback<E> {
    Callback::from(move |event| act(action(event)))
}

pub fn change_view(change: impl FnOnce(&mut ViewState) + 'static) -> Action {
    Action::ChangeView(Box::new(change))
}

/// Compared by pointer, so that Yew redraws a component only when it is given a new value.
#[derive(Default)]
pub struct Shared<T>(Rc<T>);

impl<T> Shared<T> {
    pub fn new(value: impl Into<Rc<T>>) -> Self {
        Self(value.into())
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.0
    }
}
