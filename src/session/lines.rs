//! How two scripts differ, line by line.

/// The lines that only the old script has, and those that only the new one has.
pub fn changed<'a>(old: &'a str, new: &'a str) -> [impl Iterator<Item = &'a str>; 2] {
    [beyond(old, new), beyond(new, old)]
}

fn beyond<'a>(script: &'a str, other: &'a str) -> impl Iterator<Item = &'a str> {
    let mut others: Vec<_> = other.lines().collect();
    script.lines().filter(move |line| others.iter().position(|it| it == line).map(|at| others.remove(at)).is_none())
}
