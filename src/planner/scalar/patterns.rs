//! `LIKE`, `SIMILAR TO`, regular expressions and URLs.

use regex_lite::{NoExpand, Regex, escape};

use super::builtin::{Args, check_length};
use super::call::Param::{Int, Text};
use super::strings::length;
use super::{Call, Failure};
use crate::plan::Expr;
use crate::sql::Checked;
use joinlab_core::{DataType, Value};

pub fn plan(call: &Call) -> Checked<Option<Expr>> {
    let search = |ty, kernel: fn(&Regex, Args) -> Result<Value, Failure>| -> Checked<Expr> {
        let pattern = call.pattern(1, |pattern| Regex::new(pattern).ok())?;
        Ok(call.may_fail(ty, move |args| kernel(&*pattern.get(args.text(1))?, args)))
    };
    let of_two = || call.takes(&[Text; 2], &[]);
    Ok(Some(match call.name {
        "LIKE" | "SIMILAR TO" => like(call.takes(&[Text; 2], &[Text])?)?,
        "REGEXP" => of_two().and(search(DataType::Boolean, |regex, a| Ok(regex.is_match(a.text(0)).into())))?,
        "REGEXP_COUNT" => {
            of_two().and(search(DataType::Int, |regex, a| Ok((regex.find_iter(a.text(0)).count() as i64).into())))?
        }
        "REGEXP_INSTR" => of_two().and(search(DataType::Int, |regex, a| {
            Ok(regex.find(a.text(0)).map_or(0, |found| length(&a.text(0)[..found.start()]) + 1).into())
        }))?,
        "REGEXP_EXTRACT" | "REGEXP_SUBSTR" => {
            call.takes(&[Text; 2], &[Int]).and(search(DataType::STRING, |regex, a| {
                let group =
                    regex.captures(a.text(0)).and_then(|groups| groups.get(u16::try_from(a.int(2)).ok()?.into()));
                Ok(group.map(|group| group.as_str()).into())
            }))?
        }
        // Flink takes the replacement literally: $1 is not a group.
        "REGEXP_REPLACE" => call.takes(&[Text; 3], &[]).and(search(DataType::STRING, |regex, a| {
            check_length(a.text(2).len(), regex.find_iter(a.text(0)).count() as u64)?;
            Ok(regex.replace_all(a.text(0), NoExpand(a.text(2))).as_ref().into())
        }))?,
        "PARSE_URL" => {
            let url = Regex::new(r"^(\w+)://((?:([^/?#@]*)@)?([^/?#:]*)[^/?#]*)(([^?#]*)(?:\?([^#]*))?)(?:#(.*))?$");
            call.takes(&[Text; 2], &[Text])?.may_give(DataType::STRING, move |args| url_part(url.as_ref().ok()?, args))
        }
        _ => return Ok(None),
    }))
}

fn like(call: &Call) -> Checked<Expr> {
    let escape = call.literal_text(2).and_then(|text| text.chars().next());
    if call.args.len() == 3 && escape.is_none() {
        return Err(call.unsupported("ESCAPE"));
    }
    let operators = if call.name == "LIKE" { "" } else { "[]()|^-+*?{}," };
    let pattern = call.pattern(1, move |pattern| translate(pattern, escape, operators))?;
    Ok(call.may_fail(DataType::Boolean, move |a| Ok(pattern.get(a.text(1))?.is_match(a.text(0)).into())))
}

/// A SQL pattern as a regular expression, in which `operators` keep their meaning.
fn translate(pattern: &str, escape_character: Option<char>, operators: &str) -> Option<Regex> {
    let (mut regex, mut characters) = (String::new(), pattern.chars());
    while let Some(c) = characters.next() {
        match c {
            _ if Some(c) == escape_character => regex += &escape(&characters.next()?.to_string()),
            '%' => regex += ".*",
            '_' => regex += ".",
            _ if operators.contains(c) => regex.push(c),
            _ => regex += &escape(&c.to_string()),
        }
    }
    Regex::new(&format!("(?s)^(?:{regex})$")).ok()
}

fn url_part(url: &Regex, args: Args) -> Option<Value> {
    const GROUPS: [&str; 8] = ["PROTOCOL", "AUTHORITY", "USERINFO", "HOST", "FILE", "PATH", "QUERY", "REF"];
    let group = GROUPS.iter().position(|name| *name == args.text(1))? + 1;
    let part = url.captures(args.text(0))?.get(group)?.as_str();
    if args.values.len() == 2 {
        return Some(part.into());
    }
    let value = part.split('&').find_map(|pair| pair.strip_prefix(args.text(2))?.strip_prefix('='));
    value.filter(|_| args.text(1) == "QUERY").map(Value::from)
}
