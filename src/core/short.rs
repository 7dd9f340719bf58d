//! Text that fits in a value's own 16 bytes. Copying it follows no pointer and counts no references.

use std::fmt;

const ROOM: usize = 14;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Short {
    len: u8,
    /// Zeros after the text.
    bytes: [u8; ROOM],
}

impl Short {
    /// `None` if the text is too long.
    pub fn new(text: &str) -> Option<Self> {
        let mut bytes = [0; ROOM];
        bytes.get_mut(..text.len())?.copy_from_slice(text.as_bytes());
        Some(Self { len: text.len() as u8, bytes })
    }

    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len.into()]
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(self.as_bytes()).expect("it was made from a string")
    }
}

impl fmt::Debug for Short {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
