//! A function that is ready to run: its types, patterns and options were settled at plan time.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use arcstr::ArcStr;

use super::{Failure, Scope};
use joinlab_core::{Arg, Value, msg};

/// A function may not make a longer string, so that `REPEAT` and its kin cannot exhaust the browser's memory.
const MAX_TEXT_BYTES: usize = 1 << 20;

pub type Kernel = dyn Fn(Args) -> Result<Value, Failure>;

#[derive(Clone)]
pub struct Builtin(pub(super) Rc<Definition>);

pub(super) struct Definition {
    pub name: String,
    pub behaviour: Behaviour,
    pub kernel: Box<Kernel>,
}

/// What the planner may assume of a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Behaviour {
    /// NULL exactly when an argument is.
    Strict,
    /// NULL when an argument is, and sometimes besides.
    Partial,
    /// Sees its NULL arguments.
    Lenient,
    NeverNull,
    /// Reads the clock or draws random numbers. Never NULL.
    Volatile,
    /// Stands in for a function that Flink does not have, and sees its NULL arguments.
    StandIn,
}

impl Builtin {
    pub fn name(&self) -> &str {
        &self.0.name
    }
}

/// The name, the arguments and the result's type determine the kernel, and `Expr` compares the other two.
impl PartialEq for Builtin {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl fmt::Debug for Builtin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The evaluated arguments of one call. Their types have been checked, so the accessors cannot fail.
#[derive(Clone, Copy)]
pub struct Args<'a> {
    pub values: &'a [Value],
    pub scope: &'a Scope<'a>,
}

impl<'a> Args<'a> {
    pub fn text(self, index: usize) -> &'a str {
        self.text_or(index, "")
    }

    pub fn text_or(self, index: usize, absent: &'a str) -> &'a str {
        self.values.get(index).and_then(Value::as_text).unwrap_or(absent)
    }

    pub fn int(self, index: usize) -> i64 {
        self.int_or(index, 0)
    }

    pub fn int_or(self, index: usize, absent: i64) -> i64 {
        self.values.get(index).and_then(Value::as_int).unwrap_or(absent)
    }

    pub fn double(self, index: usize) -> f64 {
        self.values[index].as_f64().unwrap_or_default()
    }
}

/// Fails if `count` pieces of this many bytes are too long a string.
pub fn check_length(bytes: usize, count: u64) -> Result<(), Failure> {
    if (bytes as u64).saturating_mul(count) > MAX_TEXT_BYTES as u64 {
        return Err(msg!("scalar-text-too-long", limit = Arg::Bytes(MAX_TEXT_BYTES as f64)).into());
    }
    Ok(())
}

/// A pattern that is compiled again only when its text changes, which a literal's never does.
pub struct Prepared<T> {
    compile: Box<Compiler<T>>,
    last: RefCell<Option<(ArcStr, Rc<T>)>>,
}

pub type Compiler<T> = dyn Fn(&str) -> Option<T>;

impl<T> Prepared<T> {
    pub fn new(compile: Box<Compiler<T>>) -> Self {
        Self { compile, last: RefCell::new(None) }
    }

    pub fn get(&self, pattern: &str) -> Result<Rc<T>, Failure> {
        let mut last = self.last.borrow_mut();
        if let Some((_, compiled)) = last.as_ref().filter(|(text, _)| text == pattern) {
            return Ok(compiled.clone());
        }
        let compiled = (self.compile)(pattern).ok_or_else(|| msg!("scalar-bad-pattern", pattern = pattern))?;
        Ok(last.insert((pattern.into(), Rc::new(compiled))).1.clone())
    }
}
