//! The page's language. `www/js/language.ts` chooses it and fetches its catalog.

use std::cell::RefCell;

use super::host;
use joinlab_core::{Arg, Message};
use joinlab_protocol::text::{CHINESE, Catalog, ENGLISH, is_han};

thread_local!(static CATALOG: RefCell<Catalog> = RefCell::new(fetched()));

fn fetched() -> Catalog {
    Catalog::parse(language(), host::catalog())
}

/// `"en"` or `"zh"`. Every component is rebuilt when it changes.
pub fn language() -> &'static str {
    if host::language() == CHINESE { CHINESE } else { ENGLISH }
}

/// Takes up the catalog that the user has switched to.
pub fn reload() {
    CATALOG.set(fetched());
}

pub fn say(message: &Message) -> String {
    CATALOG.with_borrow(|catalog| catalog.text(message))
}

/// A number, duration, time, share or size on its own.
pub fn figure(arg: impl Into<Arg>) -> String {
    CATALOG.with_borrow(|catalog| catalog.arg(&arg.into()))
}

/// The room that a label takes in a picture, in Latin letters.
pub fn width(label: &str) -> u32 {
    label.chars().map(|char| 1 + u32::from(is_han(char))).sum()
}

/// [`msg!`](joinlab_core::msg), rendered.
macro_rules! t {
    ($($message:tt)+) => {
        $crate::text::say(&joinlab_core::msg!($($message)+))
    };
}

pub(crate) use t;
