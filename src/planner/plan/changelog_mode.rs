//! Which kinds of change a stream carries.

/// The kinds of row that a node may emit besides `+I`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ChangelogMode {
    pub update_before: bool,
    pub update_after: bool,
    pub delete: bool,
}

impl ChangelogMode {
    pub const INSERT_ONLY: Self = Self { update_before: false, update_after: false, delete: false };
    pub const UPSERTS: Self = Self { update_before: false, update_after: true, delete: true };
    pub const ALL: Self = Self { update_before: true, update_after: true, delete: true };

    pub fn is_insert_only(self) -> bool {
        self == Self::INSERT_ONLY
    }
}

/// As in Flink's plans: `I,UB,UA,D`.
impl std::fmt::Display for ChangelogMode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("I")?;
        for (is_present, name) in [(self.update_before, ",UB"), (self.update_after, ",UA"), (self.delete, ",D")] {
            if is_present {
                f.write_str(name)?;
            }
        }
        Ok(())
    }
}
