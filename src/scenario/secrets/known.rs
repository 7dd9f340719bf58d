//! What is known to be secret: by an option's name, or by its shape in an address or a sentence.
//!
//! No such list is complete, so nothing that is passed on relies on it alone.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

/// A name that has one of these, without its punctuation, is a secret's. They include all of Flink's own sensitive
/// keys (`GlobalConfiguration.SENSITIVE_KEYS`), some of which are in [`SECRET_KEYS`].
const SECRET_WORDS: [&str; 26] = [
    "passw",
    "pasw",
    "pwd",
    "psw",
    "passphrase",
    "passcode",
    "secret",
    "token",
    "credential",
    "jaas",
    "authorization",
    "authentication",
    "authparam",
    "basicauth",
    "httpheaders",
    "userinfo",
    "connectionstring",
    "signature",
    "accessid",
    "cookie",
    "identifiedby",
    "webhook",
    "密码",
    "密钥",
    "秘钥",
    "口令",
];
/// What makes a `key` a secret one, unlike `key.format`.
const SECRET_KEYS: [&str; 15] = [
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
    "service",
];
/// Too short to look for inside other words.
const SECRET_LAST_WORDS: [&str; 8] = ["pass", "pw", "auth", "sig", "ak", "sk", "pin", "sas"];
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

/// A login without a password is a token if it is this long, and otherwise a user's name.
const SHORTEST_TOKEN: usize = 20;

pub fn is_secret_name(name: &str) -> bool {
    let name = name.to_lowercase();
    let words: Vec<_> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let (joined, last) = (words.concat(), words.last().copied().unwrap_or_default());
    SECRET_WORDS.iter().any(|word| joined.contains(word))
        || SECRET_KEYS.iter().any(|word| joined.contains(&format!("{word}key")))
        || SECRET_LAST_WORDS.contains(&last)
        || (last == "key" && !COLUMN_KEYS.iter().any(|word| joined.ends_with(&format!("{word}key"))))
}

type Pattern = LazyLock<Regex>;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// `://user:password@`, `://token@`, Oracle's `thin:user/password@`, and Go's `user:password@tcp(…)`. A password may
/// have an `@` of its own, and a list of addresses has several.
static LOGIN: Pattern = LazyLock::new(|| {
    let password = r#"(?:[^\s'",;]|[,;][^\s'",;:]*[^\s'",;:/]@)*"#;
    let address = r#"[^\s/'":@]*:(?:\d*[^\s\d/?;,'"]"#;
    pattern(&format!(
        r#"://({address}{password}|\d*)|[^\s/'":?;]+)@|thin:([^\s/'"@]+/[^\s']*)@|([\w.-]+:[^\s'"]+)@tcp\("#
    ))
});
/// A name and its `=` or `:`, also as an address encodes them.
static NAME: Pattern = LazyLock::new(|| pattern(r#"([\w.-]+)["'`]{0,2}[ \t]*(?:[=:]|%3[dD])[ \t]*"#));
/// A value in quotes or braces.
static ENCLOSED: Pattern = LazyLock::new(|| pattern(r#"\A(?:''([^']+)''|'([^'\n]+)'|"([^"\n]+)"|\{([^}\n]*)\})"#));
/// What ends a value among an option's parameters: the next parameter. So a password may have a space or an `&`.
static NEXT_PARAMETER: Pattern = LazyLock::new(|| pattern(r#"[&;,\s]+[\w.-]+=|%26[\w.-]+%3[dD]|[;\s]*\z"#));
/// How people write a password into a note. The last group is the password.
static NOTES: LazyLock<[Regex; 6]> = LazyLock::new(|| {
    [
        r"(?i:pass(?:word|wd|phrase)|pwd|secret|token)[ \t]+(?:is|was)[ \t]+(\S+)",
        r"(?i:pass(?:word|wd|phrase)|pwd|secret|token|bearer|identified by)[ \t]+([^\s=:]*[0-9'!@#%&][^\s]*)",
        r"(?:密码|密钥|秘钥|口令)[ \t]*(?:是|为)?[ \t]*[:：=]?[ \t]*([!-~]+)",
        r"(?:(?i:login|user|account)\w*|账号|用户名?)[ \t]*[:：][ \t]*[^\s/]+[ \t]*/[ \t]*(\S+)",
        r"\b(?:mysql|mariadb)\w*\b[^\n]*?[ \t]-p(\S+)",
        r"[ \t](?:-u|--user)[ \t=]*[^\s:]+:(\S+)",
    ]
    .map(pattern)
});

/// The secrets in the value of an option, such as the password in an address.
pub fn in_value(value: &str) -> Vec<Range<usize>> {
    let end = |rest: &str| NEXT_PARAMETER.find(rest).map_or(rest.len(), |next| next.start());
    let mut found = logins(value);
    found.extend(parameters(value, end));
    found
}

/// The secrets in a comment or a title.
pub fn in_note(text: &str) -> Vec<Range<usize>> {
    let end = |rest: &str| {
        let scheme = ["Bearer ", "Basic "].iter().find(|it| rest.starts_with(*it)).map_or(0, |it| it.len());
        rest[scheme..].find(char::is_whitespace).map_or(rest.len(), |at| scheme + at)
    };
    let mut found = logins(text);
    // In a sentence, "key: order_id" is about the join.
    let is_about_join = |secret: &Range<usize>| {
        let before = text[..secret.start].trim_end();
        let name = before.rsplit(char::is_whitespace).next().unwrap_or_default();
        name.eq_ignore_ascii_case("key:")
    };
    found.extend(parameters(text, end).into_iter().filter(|secret| !is_about_join(secret)));
    found.extend(NOTES.iter().flat_map(|note| note.captures_iter(text)).filter_map(|it| Some(it.get(1)?.range())));
    found
}

/// The secrets in text whose quotes cannot be trusted: all that follows a secret's name on its line, or on the next.
pub fn in_damaged(text: &str) -> Vec<Range<usize>> {
    static NAMED: Pattern = LazyLock::new(|| pattern(r#"([\w.-]+)[ \t]*(?:['"`‘’“”]+[\s=:：＝,]*|[=:：＝]\s*)"#));
    let (mut found, mut at) = (in_note(text), 0);
    while let Some(named) = NAMED.captures_at(text, at) {
        at = named.get(0).map_or(text.len(), |whole| whole.end());
        if is_secret_name(&named[1]) {
            let mut lines = text[at..].split_inclusive('\n');
            let mut end = at + lines.next().map_or(0, str::len);
            if text[at..end].trim_end().ends_with('=') {
                end += lines.next().map_or(0, str::len);
            }
            let end = at + text[at..end].trim_end().len();
            found.push(at..end);
            at = end;
        }
    }
    found
}

/// The secrets in text that a query computes with. Only an address is taken to have any, and a pattern such as
/// `http://%:%@%` or `token=([^&]+)` has none.
pub fn in_literal(text: &str) -> Vec<Range<usize>> {
    if !text.contains("://") && !text.contains("jdbc:") {
        return Vec::new();
    }
    let is_concrete = |secret: &Range<usize>| {
        let (is_login, secret) = (text[..secret.start].ends_with("://"), &text[secret.clone()]);
        if is_login && !secret.contains(':') {
            return secret.len() >= SHORTEST_TOKEN;
        }
        let password = secret.rsplit(':').next().unwrap_or_default();
        let is_pattern =
            secret.contains(['[', '\\']) || secret.contains(".*") || secret.contains(".+") || password == "%s";
        !is_pattern && !password.starts_with(['&', '$', '{']) && password.contains(char::is_alphanumeric)
    };
    in_value(text).into_iter().filter(is_concrete).collect()
}

fn logins(text: &str) -> Vec<Range<usize>> {
    let login = |found: regex_lite::Captures| found.iter().skip(1).flatten().next().map(|login| login.range());
    if text.contains('@') { LOGIN.captures_iter(text).filter_map(login).collect() } else { Vec::new() }
}

/// The values of `name=value` and `"name": "value"` whose names are secret. `end` finds the end of a bare value.
fn parameters(text: &str, end: impl Fn(&str) -> usize) -> Vec<Range<usize>> {
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(named) = NAME.captures_at(text, at) {
        let whole = named.get(0).expect("a match has a whole").range();
        at = whole.end;
        let before = &text[..whole.start];
        // Azure's functions take their key as `?code=`. A host may have any name, and a port follows it.
        let is_code = &named[1] == "code" && before.ends_with(['?', '&']);
        let is_host = text[..at].ends_with(':') && text[at..].split([',', ';', '/']).next().is_some_and(is_port);
        if !(is_secret_name(&named[1]) || is_code) || is_host {
            continue;
        }
        let enclosed = ENCLOSED.captures(&text[at..]).and_then(|it| it.iter().skip(1).flatten().next());
        let value = enclosed.map_or_else(|| 0..end(&text[at..]), |inside| inside.range());
        if !value.is_empty() {
            found.push(at + value.start..at + value.end);
        }
        at += value.end;
    }
    found
}

fn is_port(text: &str) -> bool {
    text.parse::<u16>().is_ok()
}
