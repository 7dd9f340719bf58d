//! A checkbox whose value is the worker's.

use yew::prelude::*;

use crate::state::{Action, on};

/// A switch that the worker holds. It shows the user's choice at once, until the worker has answered.
#[hook]
pub fn use_switch(held: bool, busy: bool, action: fn(bool) -> Action) -> (bool, Callback<bool>) {
    let chosen = use_mut_ref(|| None);
    chosen.borrow_mut().take_if(|_| !busy);
    let shown = chosen.borrow().unwrap_or(held);
    (shown, on(move |choice| action(*chosen.borrow_mut().insert(choice))))
}
