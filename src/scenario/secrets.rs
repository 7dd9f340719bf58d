//! Takes passwords and other credentials out of a script before it is shared.
//!
//! It works on the text, since a script that does not parse has the same secrets. It leaves alone what a query computes
//! with, such as `WHERE token = 'a'`, so that the result stays the same.

use regex_lite::{Captures, Regex};

use super::Scenario;
use crate::workload::{Field, Stated};
use joinlab_core::StandIn;

const MASK: &str = "******";

const SECRET_WORDS: [&str; 16] = [
    "password",
    "passwd",
    "pwd",
    "passphrase",
    "secret",
    "token",
    "credential",
    "jaas",
    "authorization",
    "userinfo",
    "connectionstring",
    "signature",
    "accessid",
    "cookie",
    "密码",
    "密钥",
];
/// What makes a `key` a secret one, unlike `key.format` or `cache-missing-key`.
const SECRET_KEYS: [&str; 14] = [
    "access",
    "api",
    "private",
    "account",
    "auth",
    "app",
    "client",
    "encryption",
    "license",
    "keystore",
    "ssl",
    "shared",
    "master",
    "sign",
];
/// Options whose names end in `key` and that say which column it is.
const COLUMN_KEYS: [&str; 12] = [
    "missing",
    "partition",
    "primary",
    "row",
    "bucket",
    "shard",
    "sharding",
    "hash",
    "sort",
    "routing",
    "record",
    "unique",
];

fn is_secret(name: &str) -> bool {
    let name = name.to_lowercase();
    let words: Vec<_> = name.split(|c: char| !c.is_alphanumeric()).collect();
    let joined = words.concat();
    let last = words.last().copied().unwrap_or_default();
    // `fields.token.length` configures a column, whatever that is called.
    words[0] != "fields"
        && (SECRET_WORDS.iter().any(|word| joined.contains(word))
            || SECRET_KEYS.iter().any(|word| joined.contains(&format!("{word}key")))
            || ["pass", "pw", "auth", "sig", "ak", "sk"].contains(&last)
            || (last == "key" && !COLUMN_KEYS.iter().any(|word| joined.ends_with(&format!("{word}key")))))
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

struct Redactor {
    /// `'name' = 'value'`. A value that is not properly closed ends with its line.
    option: Regex,
    /// Comments, strings, quoted names and `SET` without quotes.
    piece: Regex,
    /// `name=` or `name:` in free text, and the value after it.
    name: Regex,
    value: Regex,
    /// `://user:password@`, and Oracle's `thin:user/password@`.
    login: Regex,
}

impl Redactor {
    fn new() -> Self {
        let gap = r"(?:\s|/\*(?s:.*?)\*/|--[^\n]*\n)*";
        let closed = format!(r#"(?:'(?:[^']|'')*'|"[^"]*")({gap}(?:[,);]|\z|--))"#);
        Self {
            option: pattern(&format!(
                r#"(['"`‘’]([\w. -]+)['"`‘’]{gap}={gap})(?:{closed}|(?:'(?:[^'\n]|'')*'|[^\n]*))"#
            )),
            piece: pattern(r"--[^\n]*|/\*(?s:.*?)(?:\*/|\z)|'(?:[^']|'')*'|`[^`]*`|(?i:\bSET\s+[\w.-]+\s*=[^\n]*)"),
            name: pattern(r#"([\w.-]+|密码|密钥)["'`]{0,2}[ \t]*(?:[=:：]|[ \t]is[ \t])[ \t]*"#),
            value: pattern(
                r#"\A(?:''[^']+''|'[^'\n]+'|"[^"\n]+"|\{[^}\n]*\}|(?i:(?:Bearer|Basic) )?(?:[^\s&;'"*]|\*[^/\s'])+)"#,
            ),
            login: pattern(r#"(://)(?:[^\s/'":]*:[^\s'"?]*|[^\s/'"]*)@|(thin:)[^\s/'"@]+/[^\s']*@"#),
        }
    }

    fn script(&self, sql: &str) -> String {
        let parses = joinlab_planner::sql::parse(sql).is_ok();
        let sql = self.options(sql, parses);
        if !parses {
            // Quotes may be unbalanced, so there is no telling a comment from a query; and there is no result to keep.
            return self.free_text(&sql);
        }
        let piece = |found: &Captures| match &found[0] {
            name if name.starts_with('`') => name.to_string(),
            string if string.starts_with('\'') => format!("'{}'", self.string(&string[1..string.len() - 1])),
            text => self.free_text(text),
        };
        self.piece.replace_all(&sql, piece).into_owned()
    }

    fn options(&self, sql: &str, parses: bool) -> String {
        let (mut result, mut at) = (String::new(), 0);
        while let Some(found) = self.option.captures_at(sql, at) {
            let [whole, name] = [0, 1].map(|group| found.get(group).expect("these groups always take part").range());
            result += &sql[at..name.end];
            at = name.end;
            let value = &sql[at..found.get(3).map_or(whole.end, |after| after.start())];
            // A backquoted name is a column, unless it has the dots or dashes of an option.
            let is_column = found[1].starts_with('`') && !found[2].contains(['.', '-']);
            if is_column || (parses && !value.starts_with('\'')) {
                continue;
            }
            result += &if is_secret(&found[2]) { format!("'{MASK}'") } else { self.free_text(value) };
            at += value.len();
        }
        result + &sql[at..]
    }

    /// A string is left alone unless it is an address.
    fn string(&self, text: &str) -> String {
        if text.contains("://") || text.contains("jdbc:") { self.free_text(text) } else { text.into() }
    }

    fn free_text(&self, text: &str) -> String {
        let text = self.login.replace_all(text, format!("${{1}}${{2}}{MASK}@"));
        let (mut result, mut at) = (String::new(), 0);
        while let Some(found) = self.name.captures_at(&text, at) {
            let end = found.get(0).map_or(text.len(), |whole| whole.end());
            result += &text[at..end];
            at = end;
            // In prose, "key: order_id" is about the join.
            let is_prose = found[1].eq_ignore_ascii_case("key") && !found[0].contains(['=', '"']);
            if let Some(value) = (is_secret(&found[1]) && !is_prose).then(|| self.value.find(&text[end..])).flatten() {
                let quotes = &value.as_str()[..value.len() - value.as_str().trim_start_matches(['\'', '"']).len()];
                result.extend([quotes, MASK, quotes]);
                at += value.end();
            }
        }
        result + &text[at..]
    }
}

/// The script with `******` in place of each credential.
pub fn redact(sql: &str) -> String {
    Redactor::new().script(sql)
}

impl Scenario {
    /// Inference copies the query's constants into the workload, so those are masked in the same way, and still match.
    pub fn without_secrets(&self) -> Self {
        let (redactor, mut clean) = (Redactor::new(), self.clone());
        let mask = |text: &mut String| *text = redactor.string(text);
        clean.sql = redactor.script(&self.sql);
        clean.title = redactor.free_text(&self.title);
        for stand_in in clean.stand_ins.values_mut() {
            if let StandIn::Constant(literal) = stand_in {
                mask(literal);
            }
        }
        for field in clean.workload.tables.values_mut().flat_map(|table| table.columns.values_mut()) {
            match field {
                Field::Choice(weights) => {
                    *weights = weights.iter().map(|(v, weight)| (redactor.string(v), *weight)).collect()
                }
                Field::Steps(values) => values.iter_mut().for_each(mask),
                _ => {}
            }
        }
        for value in clean.workload.events.iter_mut().flatten().flat_map(|event| event.values.values_mut()) {
            if let Stated::Text(text) = value {
                mask(text);
            }
        }
        clean
    }
}
