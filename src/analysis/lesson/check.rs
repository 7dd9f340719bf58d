//! A comparison of a figure with a limit, such as `correct >= 99.5%`.

use super::{Figure, Trial};
use joinlab_core::text::parse_duration;
use joinlab_core::{Arg, Message, msg};

pub struct Check {
    pub figure: Figure,
    pub sign: Sign,
    pub limit: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    AtLeast,
    AtMost,
    Over,
    Under,
    Exactly,
}

const SIGNS: [(&str, Sign); 5] =
    [(">=", Sign::AtLeast), ("<=", Sign::AtMost), (">", Sign::Over), ("<", Sign::Under), ("=", Sign::Exactly)];

impl Check {
    pub fn parse(text: &str) -> Result<Self, Message> {
        let unreadable = || msg!("lesson-bad-check", check = text);
        let parts = SIGNS.into_iter().find_map(|(written, sign)| Some((sign, text.split_once(written)?)));
        let (sign, (name, limit)) = parts.ok_or_else(unreadable)?;
        let (figure, limit) = (Figure::named(name.trim())?, limit.trim());
        let number = |text: &str| text.trim().replace('_', "").parse::<f64>().ok().filter(|it| it.is_finite());
        let scaled = |(unit, size): (&str, f64)| Some(number(limit.strip_suffix(unit)?)? * size);
        let limit = match (figure.show)(0.0) {
            Arg::Number(_) => number(limit),
            Arg::Duration(_) => parse_duration(limit).map(|millis| millis as f64),
            Arg::Bytes(_) => [("KB", 1024.0), ("MB", 1024.0 * 1024.0), ("B", 1.0)].into_iter().find_map(scaled),
            Arg::Clock(_) => None,
            _ => scaled(("%", 0.01)),
        };
        Ok(Self { figure, sign, limit: limit.ok_or_else(unreadable)? })
    }

    /// Of the checks that `and` joins, the first that does not hold.
    pub fn first_failing(text: &str, trial: Option<&Trial>) -> Result<Option<Self>, Message> {
        let checks = text.split(" and ").map(Self::parse).collect::<Result<Vec<_>, _>>()?;
        Ok(checks.into_iter().find(|check| !check.holds(trial)))
    }

    /// A figure that the job does not have meets no limit, or a job that emits nothing would be the fastest.
    pub fn holds(&self, trial: Option<&Trial>) -> bool {
        self.figure.of(trial).is_some_and(|value| {
            // 99.5% is not exact in binary.
            let is_equal = (value - self.limit).abs() < 1e-9;
            match self.sign {
                Sign::AtLeast => value > self.limit || is_equal,
                Sign::AtMost => value < self.limit || is_equal,
                Sign::Over => value > self.limit && !is_equal,
                Sign::Under => value < self.limit && !is_equal,
                Sign::Exactly => is_equal,
            }
        })
    }

    /// Such as "at least 99.5%".
    pub fn wanted(&self) -> Message {
        let limit = (self.figure.show)(self.limit);
        match self.sign {
            Sign::AtLeast => msg!("tune-at-least", limit = limit),
            Sign::AtMost => msg!("tune-at-most", limit = limit),
            Sign::Over => msg!("lesson-over", limit = limit),
            Sign::Under => msg!("lesson-under", limit = limit),
            Sign::Exactly => msg!("lesson-exactly", limit = limit),
        }
    }
}
