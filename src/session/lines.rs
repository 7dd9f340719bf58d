//! How two scripts differ, line by line.

use similar::{Algorithm, DiffTag, capture_diff_slices};

/// The lines that only the old script has, and those that only the new one has.
pub fn changed<'a>(old: &'a str, new: &'a str) -> [impl Iterator<Item = &'a str>; 2] {
    let [old, new] = [old, new].map(|script| script.lines().collect::<Vec<_>>());
    let (mut removed, mut added) = (Vec::new(), Vec::new());
    for change in capture_diff_slices(Algorithm::Myers, &old, &new).iter().filter(|it| it.tag() != DiffTag::Equal) {
        removed.extend_from_slice(&old[change.old_range()]);
        added.extend_from_slice(&new[change.new_range()]);
    }
    [removed.into_iter(), added.into_iter()]
}
