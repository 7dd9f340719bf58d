//! What travels from one operator to the next, and the input by which it arrives.

use joinlab_core::{EventTime, Row, Side};

#[derive(Clone, Debug)]
pub enum Element {
    Row(Row),
    Signal(Signal),
}

/// What travels between the rows.
#[derive(Clone, Copy, Debug)]
pub enum Signal {
    Watermark(EventTime),
    Idle(bool),
}

impl Element {
    pub fn row(&self) -> Option<&Row> {
        match self {
            Self::Row(row) => Some(row),
            Self::Signal(_) => None,
        }
    }
}

/// The position of an input among those of its operator. An operator may have any number of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct InputId(u16);

impl InputId {
    pub const FIRST: Self = Self(0);
    /// An aggregate has no second input. Its counters use that place for the entries of its maps, such as the values
    /// that `COUNT(DISTINCT)` has seen.
    pub const MAP_VIEWS: Self = Self(1);

    /// A plan has far fewer operators than an id can count.
    #[inline]
    pub fn new(position: usize) -> Self {
        Self(position as u16)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// Which input of a join of two it is.
    #[inline]
    pub fn side(self) -> Side {
        Side::BOTH[self.index()]
    }
}

impl From<Side> for InputId {
    #[inline]
    fn from(side: Side) -> Self {
        Self(side as u16)
    }
}
