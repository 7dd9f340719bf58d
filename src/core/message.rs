//! Text for people, as an id with arguments. The sentences are in `www/locales`; `protocol::text` renders them.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// Something to tell the user, in no language yet. Build one with [`msg!`](crate::msg).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub id: Cow<'static, str>,
    pub args: Vec<(Cow<'static, str>, Arg)>,
}

/// An argument keeps its meaning until it is rendered, because units and digits differ between languages.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Arg {
    Text(String),
    /// A count or other plain number. Fluent's plural rules can select on it.
    Number(f64),
    /// A length of time in milliseconds.
    Duration(f64),
    /// A time of day, from milliseconds since 1970.
    Clock(f64),
    /// A share from 0 to 1, shown as a percentage.
    Share(f64),
    Bytes(f64),
    Message(Box<Message>),
}

impl Arg {
    pub fn duration(millis: super::Millis) -> Self {
        Self::Duration(millis as f64)
    }

    /// From ten seconds on, to the second.
    pub fn rough_duration(millis: super::Millis) -> Self {
        Self::duration(super::roughly(millis))
    }
}

/// `msg!("unknown-column", name = name)`: the id is always a literal, so that a test can find it in the catalogue.
#[macro_export]
macro_rules! msg {
    ($id:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::Message {
            id: $id.into(),
            args: vec![$((stringify!($name).into(), $crate::Arg::from($value))),*],
        }
    };
}

macro_rules! arguments {
    ($($from:ty),+ => |$value:ident| $arg:expr) => {
        $(impl From<$from> for Arg {
            fn from($value: $from) -> Self {
                $arg
            }
        })+
    };
}

arguments!(&str, String, &String, &super::DataType => |text| Self::Text(text.to_string()));
arguments!(usize, u64, i64 => |number| Self::Number(number as f64));
arguments!(u32, i32 => |number| Self::Number(number.into()));
arguments!(f64 => |number| Self::Number(number));
arguments!(super::EventTime, super::ProcTime => |time| Self::Clock(time.0 as f64));
arguments!(Message => |message| Self::Message(Box::new(message)));
