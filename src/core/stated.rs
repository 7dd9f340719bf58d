//! How scenario files and links spell things.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{DAY, Millis, text};

/// The longest length of time that a scenario may state.
pub const LONGEST: Millis = 400 * DAY;

/// Written like a Flink option, with a minus sign if need be: `"5 min"`, `"-20 s"`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Duration(pub Millis);

impl Serialize for Duration {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&text::format_duration(self.0))
    }
}

impl<'de> Deserialize<'de> for Duration {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = String::deserialize(deserializer)?;
        let (sign, length) = written.trim().strip_prefix('-').map_or((1, written.as_str()), |length| (-1, length));
        let millis = text::parse_duration(length).filter(|millis| *millis <= LONGEST);
        let invalid = || Error::invalid_value(serde::de::Unexpected::Str(&written), &"\"1500 ms\" … \"400 d\"");
        millis.map(|millis| Self(sign * millis)).ok_or_else(invalid)
    }
}

/// Declares a struct whose fields have defaults, which files and links leave out.
#[macro_export]
macro_rules! with_defaults {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $field:ident: $ty:ty = $default:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $($(#[$about])* pub $field: $ty,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeStruct;
                let default = Self::default();
                let count = 0 $(+ usize::from(self.$field != default.$field))*;
                let mut fields = serializer.serialize_struct(stringify!($name), count)?;
                $(if self.$field != default.$field {
                    fields.serialize_field(stringify!($field), &self.$field)?;
                })*
                fields.end()
            }
        }
    };
}
