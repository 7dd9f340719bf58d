//! A number that the user can turn, described so that the page can draw it without knowing what it is.

use serde::{Deserialize, Serialize};

use joinlab_core::{Arg, DAY, Duration, Message, Millis, msg};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Knob {
    /// Stable, and close to its path in a scenario file: `rate`, `tables.payments.share`.
    pub id: String,
    pub group: KnobGroup,
    pub label: Message,
    pub unit: Unit,
    pub min: f64,
    pub max: f64,
    /// Whether a slider should be logarithmic. `min` may still be 0.
    pub log: bool,
    /// Whether "no limit" is one of its values.
    pub can_be_unlimited: bool,
    /// Infinite for no limit.
    pub value: f64,
    /// If there are any, the value is a place among them.
    pub choices: Vec<Message>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum KnobGroup {
    Settings,
    Volume,
    Traffic,
    Delay,
    Disorder,
    Keys,
    Partitions,
    Changes,
    Subtasks,
    Capacity,
    Watermarks,
    Lookups,
    Checkpoints,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unit {
    /// A whole number.
    Count,
    Number,
    PerSecond,
    /// From 0 to 1.
    Share,
    /// Milliseconds.
    Duration,
    Bytes,
}

impl KnobGroup {
    pub const WORKLOAD: [Self; 6] =
        [Self::Traffic, Self::Delay, Self::Disorder, Self::Keys, Self::Partitions, Self::Changes];
    pub const CLUSTER: [Self; 5] = [Self::Subtasks, Self::Lookups, Self::Checkpoints, Self::Capacity, Self::Watermarks];

    pub fn label(self) -> Message {
        match self {
            Self::Settings => msg!("page-sql"),
            Self::Volume => msg!("scale-title"),
            Self::Traffic => msg!("knob-group-traffic"),
            Self::Delay => msg!("knob-group-delay"),
            Self::Disorder => msg!("knob-group-disorder"),
            Self::Keys => msg!("knob-group-keys"),
            Self::Partitions => msg!("knob-group-partitions"),
            Self::Changes => msg!("knob-group-changes"),
            Self::Subtasks => msg!("knob-group-subtasks"),
            Self::Capacity => msg!("knob-group-capacity"),
            Self::Watermarks => msg!("knob-group-watermarks"),
            Self::Lookups => msg!("knob-group-lookups"),
            Self::Checkpoints => msg!("knob-group-checkpoints"),
        }
    }
}

/// A field that a knob turns.
pub trait Slot {
    fn get(&self) -> f64;
    fn put(&mut self, value: f64);
}

macro_rules! slots {
    ($($ty:ty: |$this:ident| $get:expr, |$value:ident| $put:expr;)*) => {
        $(impl Slot for $ty {
            fn get(&self) -> f64 {
                let $this = *self;
                $get
            }

            fn put(&mut self, $value: f64) {
                *self = $put;
            }
        })*
    };
}

slots! {
    f64: |number| number, |value| value;
    bool: |on| u8::from(on).into(), |value| value >= 0.5;
    u32: |count| count.into(), |value| libm::round(value) as u32;
    Duration: |duration| duration.0 as f64, |value| Duration(libm::round(value) as Millis);
}

/// A unit, the least and greatest values, and whether a slider between them is logarithmic.
#[derive(Clone, Copy)]
pub struct Scale(pub Unit, pub f64, pub f64, pub bool);

pub const SHARE: Scale = Scale(Unit::Share, 0.0, 1.0, false);
pub const TIME: Scale = Scale(Unit::Duration, 0.0, (60 * DAY) as f64, true);

/// Is shown each knob and whether it has any effect here, and may answer with a new value.
pub type Visitor<'a> = &'a mut dyn FnMut(Knob, bool) -> Option<f64>;

/// One walk over a set of knobs serves to list, to set and to check them.
pub struct Walk<'a> {
    visitor: Visitor<'a>,
    pub prefix: String,
    group: KnobGroup,
    applies: bool,
}

impl<'a> Walk<'a> {
    pub fn new(visitor: Visitor<'a>) -> Self {
        Self { visitor, prefix: String::new(), group: KnobGroup::Traffic, applies: true }
    }

    /// Sets the group of the knobs that follow, and whether they have any effect.
    pub fn section(&mut self, group: KnobGroup, applies: bool) -> &mut Self {
        (self.group, self.applies) = (group, applies);
        self
    }

    /// The name and the label of a knob of the incident at this place in a list. Those after the first are numbered.
    pub fn numbered(name: &str, place: usize, label: Message) -> (String, Message) {
        match place {
            0 => (name.into(), label),
            _ => (format!("{name}{}", place + 1), msg!("knob-numbered", label = label, number = place + 1)),
        }
    }

    /// True if the visitor changed it.
    pub fn knob(&mut self, name: &str, slot: &mut dyn Slot, scale: Scale, label: Message) -> bool {
        self.visit(name, slot, scale, label, Vec::new())
    }

    /// A knob whose value is a place among the choices.
    pub fn choice(&mut self, name: &str, slot: &mut dyn Slot, choices: Vec<Message>, label: Message) -> bool {
        self.visit(name, slot, Scale(Unit::Count, 0.0, choices.len() as f64 - 1.0, false), label, choices)
    }

    pub fn switch(&mut self, name: &str, on: &mut bool, label: Message) -> bool {
        self.choice(name, on, vec![msg!("knob-off"), msg!("knob-on")], label)
    }

    fn visit(&mut self, name: &str, slot: &mut dyn Slot, scale: Scale, label: Message, choices: Vec<Message>) -> bool {
        let (id, Scale(unit, min, max, log)) = (format!("{}{name}", self.prefix), scale);
        let knob = Knob {
            id,
            group: self.group,
            label,
            unit,
            min,
            max,
            log,
            can_be_unlimited: false,
            value: slot.get(),
            choices,
        };
        (self.visitor)(knob, self.applies).map(|value| slot.put(value)).is_some()
    }
}

impl Knob {
    /// Whether its value is within its limits.
    pub fn check(&self) -> Result<(), Message> {
        if (self.min..=self.max).contains(&self.value) {
            return Ok(());
        }
        let [value, min, max] = [self.value, self.min, self.max].map(|number| {
            if self.unit == Unit::Duration { Arg::Duration(number) } else { Arg::Text(number.to_string()) }
        });
        Err(msg!("workload-out-of-range", id = &self.id, value = value, min = min, max = max))
    }
}
