//! Exact numbers of up to 38 digits. The usual decimal crates stop at 28 digits or allocate for every value.

use std::cmp::Ordering;
use std::fmt;

use ethnum::I256;

/// `unscaled / 10^scale`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Decimal {
    pub unscaled: i128,
    pub scale: u8,
}

impl Decimal {
    pub const MAX_PRECISION: u8 = 38;

    /// Rounds `unscaled / 10^from` half up to `DECIMAL(precision, scale)`. `None` is overflow, which Flink makes NULL.
    pub fn fit(unscaled: I256, from: u32, precision: u8, scale: u8) -> Option<Self> {
        let power = |digits| I256::new(10).checked_pow(digits);
        let unscaled = match from.checked_sub(scale.into()) {
            Some(0) => unscaled,
            Some(excess) => power(excess).map_or(I256::ZERO, |unit| (unscaled + unit / 2 * unscaled.signum()) / unit),
            None => unscaled.checked_mul(power(u32::from(scale) - from)?)?,
        };
        (unscaled.abs() < 10i128.pow(precision.into())).then(|| Self { unscaled: unscaled.as_i128(), scale })
    }

    /// This number as a `DECIMAL(precision, scale)`.
    pub fn rescale(self, precision: u8, scale: u8) -> Option<Self> {
        if scale == self.scale && self.unscaled.unsigned_abs().checked_ilog10() < Some(precision.into()) {
            return Some(self);
        }
        Self::fit(self.unscaled.into(), self.scale.into(), precision, scale)
    }

    /// The digits at a scale no smaller than this number's own.
    pub fn widened(self, scale: u8) -> I256 {
        I256::new(self.unscaled) * I256::new(10i128.pow((scale - self.scale).into()))
    }

    /// Compares by value, whatever the scales.
    pub fn compare(self, other: Self) -> Ordering {
        let scale = self.scale.max(other.scale);
        self.widened(scale).cmp(&other.widened(scale))
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.unscaled < 0 { "-" } else { "" };
        let (digits, unit) = (self.unscaled.unsigned_abs(), 10u128.pow(self.scale.into()));
        match usize::from(self.scale) {
            0 => write!(f, "{sign}{digits}"),
            scale => write!(f, "{sign}{}.{:0scale$}", digits / unit, digits % unit),
        }
    }
}
