//! Reaching into JSON: strings that hold it, and the maps and arrays that are carried as it.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::Call;
use super::builtin::{Args, Behaviour};
use super::call::Param::{Any, Text};
use super::literal::is_symbol;
use crate::plan::Expr;
use crate::sql::{Checked, parse_type};
use joinlab_core::json::read_value;
use joinlab_core::{DataType, Value, msg, text};

/// A path such as `lax $.items[0]['name']`.
struct Path {
    /// Whether a missing value is empty, and not an error.
    lax: bool,
    steps: Vec<String>,
}

impl Path {
    fn compile(text: &str) -> Option<Self> {
        let Some((mode, path)) = text.trim().split_once('$') else {
            return Self::compile(&format!("$.{}", text.trim()));
        };
        let lax = ["", "strict", "lax"].iter().position(|known| mode.trim().eq_ignore_ascii_case(known))? == 2;
        let (mut steps, mut rest) = (Vec::new(), path);
        while !rest.is_empty() {
            let (step, tail) = match (rest.strip_prefix("['"), rest.strip_prefix('['), rest.strip_prefix('.')) {
                (Some(quoted), ..) => quoted.split_once("']")?,
                (_, Some(index), _) => index.split_once(']').filter(|(index, _)| index.parse::<u32>().is_ok())?,
                (.., key) => key?.split_at(key?.find(['.', '[']).unwrap_or(key?.len())),
            };
            steps.push(Some(step).filter(|step| !step.is_empty() && *step != "*" && !step.ends_with(')'))?.into());
            rest = tail;
        }
        Some(Self { lax, steps })
    }

    fn find<'a>(&self, json: &'a str) -> Option<&'a str> {
        self.steps.iter().try_fold(serde_json::from_str::<&RawValue>(json).ok()?.get(), |json, step| child(json, step))
    }
}

/// An object's member, or an array's element counted from 0.
fn child<'a>(json: &'a str, key: &str) -> Option<&'a str> {
    let raw = match serde_json::from_str::<Vec<&RawValue>>(json) {
        Ok(elements) => *elements.get(key.parse::<usize>().ok()?)?,
        Err(_) => *serde_json::from_str::<BTreeMap<String, &RawValue>>(json).ok()?.get(key)?,
    };
    Some(raw.get())
}

pub fn plan(call: &Call) -> Checked<Option<Expr>> {
    Ok(Some(match call.name {
        "JSON_VALUE" => json_value(call.takes(&[Text, Text, Any, Any, Any], &[])?)?,
        "JSON_EXISTS" => {
            let path = call.takes(&[Text; 2], &[])?.pattern(1, Path::compile)?;
            call.may_fail(DataType::Boolean, move |a| {
                Ok(path.get(a.text(1))?.find(a.text(0)).is_some_and(|json| json != "null").into())
            })
        }
        "IS JSON" => {
            let kernel = |a: Args| Ok(serde_json::from_str::<&RawValue>(a.text(0)).is_ok().into());
            call.takes(&[Text], &[])?.builtin(DataType::Boolean, Behaviour::NeverNull, Box::new(kernel))
        }
        "ITEM" => {
            let (ty, is_array) = element_type(&call.takes(&[Any; 2], &[])?.ty(0)).ok_or_else(|| call.mismatch())?;
            call.may_give(ty.clone(), move |a| {
                let key = if is_array { a.int(1).checked_sub(1)?.to_string() } else { text::plain(&a.values[1])? };
                read_value(child(a.text(0), &key)?, &ty)
            })
        }
        "CARDINALITY" => {
            element_type(&call.takes(&[Any], &[])?.ty(0)).ok_or_else(|| call.mismatch())?;
            call.may_give(DataType::Int, |a| {
                let members = || serde_json::from_str::<BTreeMap<String, &RawValue>>(a.text(0)).map(|map| map.len());
                let count =
                    serde_json::from_str::<Vec<&RawValue>>(a.text(0)).map(|list| list.len()).or_else(|_| members());
                Some(count.ok()? as i64)
            })
        }
        _ => return Ok(None),
    }))
}

/// What a map or an array holds, and whether it is an array.
fn element_type(collection: &DataType) -> Option<(DataType, bool)> {
    let DataType::Opaque(name) = collection else { return None };
    match name.strip_suffix('>')?.split_once('<')? {
        ("ARRAY", element) => Some((parse_type(element).ok()?, true)),
        ("MAP", entry) => {
            entry.match_indices(',').find_map(|(at, _)| Some((parse_type(&entry[at + 1..]).ok()?, false)))
        }
        _ => None,
    }
}

fn json_value(call: &Call) -> Checked<Expr> {
    let path = call.pattern(1, Path::compile)?;
    let ty = if call.ty(2).is_text() { DataType::STRING } else { call.ty(2) };
    let fails = [3, 4].map(|index| is_symbol(&call.args[index].ty));
    let mut args = call.args.clone();
    for default in args[3..].iter_mut().filter(|default| !is_symbol(&default.ty)) {
        *default = call.scalars.coerce(default, &ty)?;
    }
    let result = ty.clone();
    let through_double = ty.is_text() && call.scalars.release.json_fractions_are_doubles;
    let read = move |json: &str| match json.parse().ok().filter(|_| through_double && json.contains(['.', 'e', 'E'])) {
        Some(double) => text::plain(&Value::Double(double)).map(Value::from),
        None => read_value(json, &ty),
    };
    let kernel = move |a: Args| {
        let (path, Some(json)) = (path.get(a.text(1))?, a.values[0].as_text()) else { return Ok(Value::Null) };
        let scalar = path.find(json).filter(|found| !found.starts_with(['{', '[']) && *found != "null");
        let fallback = usize::from(!path.lax || scalar.is_some());
        match scalar.and_then(&read) {
            Some(value) => Ok(value),
            None if fails[fallback] => Err(msg!("scalar-json-path", path = a.text(1), json = json).into()),
            None => Ok(a.values[3 + fallback].clone()),
        }
    };
    Ok(call.with(call.name, args).builtin(result, Behaviour::Lenient, Box::new(kernel)))
}
