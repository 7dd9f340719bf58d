//! A hash of values that is the same on every platform and with every Rust release.

use joinlab_core::{Value, mix, text};

/// A key of several columns has the digest of those columns.
pub fn digest(value: &Value) -> u64 {
    match value {
        Value::Row(fields) => digest_all(fields.iter()),
        _ => digest_all([value]),
    }
}

pub fn digest_all<'a>(values: impl IntoIterator<Item = &'a Value>) -> u64 {
    values.into_iter().fold(1, absorb)
}

fn absorb(state: u64, value: &Value) -> u64 {
    let word = |state: u64, word: u64| mix(state.wrapping_add(0x9e37_79b9_7f4a_7c15) ^ word);
    let bytes = |bytes: &[u8]| {
        let words = bytes.chunks(8).map(|chunk| chunk.iter().fold(0, |word, byte| (word << 8) | u64::from(*byte)));
        words.fold(word(state, bytes.len() as u64), word)
    };
    match value {
        Value::Null => mix(state),
        Value::Int(bits) | Value::Decimal(bits, _) => word(state, *bits as u64),
        Value::Timestamp(millis, nanos) => word(word(state, *millis as u64), (*nanos).into()),
        Value::Row(fields) => fields.iter().fold(state, absorb),
        _ if let Some(text) = value.text_bytes() => bytes(text),
        _ => bytes(text::plain(value).unwrap_or_default().as_bytes()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digests_are_fixed_and_tell_the_order_of_columns_apart() {
        assert_eq!([digest(&Value::Int(41)), digest(&"order-41".into())], [13679457532755275413, 7677911448961394241]);
        let [one, two] = [1, 2].map(Value::Int);
        assert_ne!(digest_all([&one, &two]), digest_all([&two, &one]));
    }
}
