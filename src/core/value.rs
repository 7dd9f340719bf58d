//! One cell of a row.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use arcstr::ArcStr;

use super::short::Short;
use super::{Decimal, EventTime};

/// A value in 16 bytes. `==` is identity as Flink's state sees it: NULL equals NULL, and 1.0 differs from 1.00.
#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    /// Any integer type, and both kinds of interval.
    Int(i64),
    Float(f32),
    Double(f64),
    /// Unscaled digits and scale. Build decimals with `From<Decimal>`, which picks between this and the next.
    Decimal(i64, u8),
    WideDecimal(Rc<Decimal>),
    /// A string, or the JSON text of a value of an opaque type. Build it with `From`, which picks between this and the next.
    ShortText(Short),
    LongText(ArcStr),
    /// Days since 1970.
    Date(i32),
    /// Milliseconds since 1970, and nanoseconds within the millisecond. A `TIMESTAMP_LTZ` is in UTC.
    Timestamp(i64, u32),
    /// A nested `ROW`, or a key of several columns.
    Row(Rc<Vec<Value>>),
}

const _: () = assert!(size_of::<Value>() == 16);

impl Value {
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Self::Int(int) = self { Some(*int) } else { None }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::ShortText(text) => Some(text.as_str()),
            Self::LongText(text) => Some(text),
            _ => None,
        }
    }

    /// The same as UTF-8, which is quicker to get.
    #[inline]
    pub fn text_bytes(&self) -> Option<&[u8]> {
        match self {
            Self::ShortText(text) => Some(text.as_bytes()),
            Self::LongText(text) => Some(text.as_bytes()),
            _ => None,
        }
    }

    pub fn as_time(&self) -> Option<EventTime> {
        if let Self::Timestamp(millis, _) = self { Some(EventTime(*millis)) } else { None }
    }

    /// `*cell = self.clone()` for a cell that is NULL, but written straight into place. A clone goes by way of the stack in overlapping pieces,
    /// on which the processor stalls, and most of a run's work is copying cells.
    #[inline(always)]
    pub(super) fn copy_to(&self, cell: &mut Self) {
        match *self {
            Self::Int(int) => *cell = Self::Int(int),
            Self::Decimal(unscaled, scale) => *cell = Self::Decimal(unscaled, scale),
            Self::Timestamp(millis, nanos) => *cell = Self::Timestamp(millis, nanos),
            Self::ShortText(text) => *cell = Self::ShortText(text),
            Self::Null => {}
            _ => cell.clone_from(self),
        }
    }

    /// Its cell, and the text or fields that the cell points to.
    #[inline]
    pub(super) fn footprint(&self) -> u64 {
        16 + match self {
            Self::LongText(text) => text.len() as u64,
            Self::Row(fields) => fields.iter().map(Self::footprint).sum(),
            _ => 0,
        }
    }

    /// Any exact number as a decimal.
    pub fn as_decimal(&self) -> Option<Decimal> {
        match self {
            Self::Int(int) => Some(Decimal { unscaled: (*int).into(), scale: 0 }),
            Self::Decimal(unscaled, scale) => Some(Decimal { unscaled: (*unscaled).into(), scale: *scale }),
            Self::WideDecimal(decimal) => Some(**decimal),
            _ => None,
        }
    }

    /// Any number as a double.
    pub fn as_f64(&self) -> Option<f64> {
        match self {
            Self::Int(int) => Some(*int as f64),
            Self::Float(float) => Some((*float).into()),
            Self::Double(double) => Some(*double),
            _ => self.as_decimal().map(|d| d.unscaled as f64 / 10i128.pow(d.scale.into()) as f64),
        }
    }

    /// SQL's ordering. `None` when either value is NULL or NaN, or the two cannot be compared.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => Some(a.cmp(b)),
            (Self::Timestamp(a, x), Self::Timestamp(b, y)) => Some((a, x).cmp(&(b, y))),
            (Self::ShortText(_) | Self::LongText(_), _) => Some(self.text_bytes()?.cmp(other.text_bytes()?)),
            (Self::Bool(a), Self::Bool(b)) => Some(a.cmp(b)),
            (Self::Date(a), Self::Date(b)) => Some(a.cmp(b)),
            (Self::Row(a), Self::Row(b)) => {
                let mut fields = a.iter().zip(b.iter()).map(|(a, b)| a.compare(b));
                fields.find(|order| *order != Some(Ordering::Equal)).unwrap_or(Some(Ordering::Equal))
            }
            // Java rounds the integer to a float, not both to doubles.
            (Self::Float(a), Self::Int(b)) => a.partial_cmp(&(*b as f32)),
            (Self::Int(a), Self::Float(b)) => (*a as f32).partial_cmp(b),
            (Self::Float(_) | Self::Double(_), _) | (_, Self::Float(_) | Self::Double(_)) => {
                self.as_f64()?.partial_cmp(&other.as_f64()?)
            }
            _ => Some(self.as_decimal()?.compare(other.as_decimal()?)),
        }
    }
}

impl PartialEq for Value {
    /// Most keys are integers, so that test is the part to inline.
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        if let (Self::Int(a), Self::Int(b)) = (self, other) { a == b } else { self.is_same(other) }
    }
}

impl Value {
    #[inline(never)]
    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::Double(a), Self::Double(b)) => a.to_bits() == b.to_bits(),
            (Self::Decimal(a, x), Self::Decimal(b, y)) => a == b && x == y,
            (Self::WideDecimal(a), Self::WideDecimal(b)) => a == b,
            (Self::ShortText(a), Self::ShortText(b)) => a == b,
            (Self::LongText(a), Self::LongText(b)) => a == b,
            (Self::Date(a), Self::Date(b)) => a == b,
            (Self::Timestamp(a, x), Self::Timestamp(b, y)) => a == b && x == y,
            (Self::Row(a), Self::Row(b)) => a == b,
            _ => false,
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Int(bits) | Self::Decimal(bits, _) | Self::Timestamp(bits, _) => bits.hash(state),
            Self::Null => u8::MAX.hash(state),
            Self::Bool(bool) => bool.hash(state),
            Self::Float(float) => float.to_bits().hash(state),
            Self::Double(double) => double.to_bits().hash(state),
            Self::WideDecimal(decimal) => decimal.hash(state),
            Self::ShortText(text) => state.write(text.as_bytes()),
            Self::LongText(text) => state.write(text.as_bytes()),
            Self::Date(days) => days.hash(state),
            Self::Row(fields) => fields.hash(state),
        }
    }
}

impl From<Decimal> for Value {
    fn from(decimal: Decimal) -> Self {
        match i64::try_from(decimal.unscaled) {
            Ok(unscaled) => Self::Decimal(unscaled, decimal.scale),
            Err(_) => Self::WideDecimal(Rc::new(decimal)),
        }
    }
}

impl From<bool> for Value {
    fn from(bool: bool) -> Self {
        Self::Bool(bool)
    }
}

impl From<i64> for Value {
    fn from(int: i64) -> Self {
        Self::Int(int)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Short::new(text).map_or_else(|| Self::LongText(text.into()), Self::ShortText)
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<&ArcStr> for Value {
    fn from(text: &ArcStr) -> Self {
        Short::new(text).map_or_else(|| Self::LongText(text.clone()), Self::ShortText)
    }
}

impl From<EventTime> for Value {
    fn from(time: EventTime) -> Self {
        Self::Timestamp(time.0, 0)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}
