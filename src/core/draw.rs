//! Stateless draws. A random number is a hash of what it is for, so no draw depends on any other having been made.
//!
//! Everything here is frozen: links promise the same rows for ever.

/// One purpose that numbers are drawn for, such as the delay of `payments` under seed 7.
#[derive(Clone, Copy, Debug)]
pub struct Draw(u64);

/// The finaliser of SplitMix64: every bit of the input changes half of the output's.
pub fn mix(bits: u64) -> u64 {
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

impl Draw {
    pub fn new(seed: u32) -> Self {
        Self(mix(u64::from(seed) + 0x9e37_79b9_7f4a_7c15))
    }

    /// A narrower purpose, independent of any with another name.
    pub fn of(self, name: &str) -> Self {
        Self(mix(name.bytes().fold(self.0, |hash, byte| mix(hash ^ u64::from(byte))) ^ 0x100))
    }

    /// Another purpose, unless the salt is 0.
    pub fn salted(self, salt: i64) -> Self {
        Self(self.0 ^ salt as u64)
    }

    /// The salt with which this draws the same numbers as `other`.
    pub fn salt_for(self, other: Self) -> i64 {
        (self.0 ^ other.0) as i64
    }

    /// A number from 0 up to but not including 1.
    #[inline]
    pub fn unit(self, entity: u32, ordinal: u32) -> f64 {
        let bits = mix(mix((u64::from(entity) << 32) | u64::from(ordinal)) ^ self.0);
        (bits >> 11) as f64 / (1u64 << 53) as f64
    }

    /// True for `share` of all entities. A larger share keeps those that a smaller one chose.
    #[inline]
    pub fn chance(self, share: f64, entity: u32, ordinal: u32) -> bool {
        share > 0.0 && (share >= 1.0 || self.unit(entity, ordinal) < share)
    }

    /// A whole number below `count`.
    #[inline]
    pub fn below(self, count: u32, entity: u32, ordinal: u32) -> u32 {
        (self.unit(entity, ordinal) * f64::from(count)) as u32
    }
}
