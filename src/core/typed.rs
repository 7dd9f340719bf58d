//! Numbers and lengths of time as a Chinese input method types them, and as the Chinese page shows them.

/// A longer name comes before any that it contains.
const UNITS: [(&str, &str); 7] =
    [("毫秒", "ms"), ("秒钟", "s"), ("秒", "s"), ("分钟", "min"), ("分", "min"), ("小时", "h"), ("天", "d")];

/// With ASCII for full-width characters, and Flink's names for the units of time.
pub fn plain_quantity(typed: &str) -> String {
    let narrow = |char| match char {
        '\u{3000}' => ' ',
        '。' => '.',
        '、' => ',',
        '！'..='～' => char::from_u32(u32::from(char) - u32::from('！') + u32::from('!')).unwrap_or(char),
        _ => char,
    };
    UNITS.iter().fold(typed.chars().map(narrow).collect(), |text: String, (chinese, unit)| text.replace(chinese, unit))
}
