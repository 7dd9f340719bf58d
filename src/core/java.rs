//! The order of Java's hash tables, where it shows in what Flink does.

/// Which of a new `HashMap`'s 16 buckets holds the key that hashes like this `long`.
pub fn java_bucket(bits: u64) -> u32 {
    let hash = (bits ^ (bits >> 32)) as u32;
    (hash ^ (hash >> 16)) % 16
}
