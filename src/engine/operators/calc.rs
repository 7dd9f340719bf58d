//! The operators without state.

use std::rc::Rc;

use super::{Operator, millis};
use crate::context::Context;
use crate::element::InputId;
use crate::failure::Failure;
use joinlab_core::{Row, RowKind, Value, msg};
use joinlab_planner::plan::{Calc, Node, Table, Window};

/// Sources, unions and sinks only pass rows on.
#[derive(Clone)]
pub struct Forward {
    pub drop_update_before: bool,
}

impl Operator for Forward {
    fn row(&mut self, _: InputId, _: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        if !(self.drop_update_before && row.kind == RowKind::UpdateBefore) {
            context.emit(row);
        }
        Ok(())
    }

    fn forwards(&self) -> bool {
        !self.drop_update_before
    }
}

/// A sink table. A NULL in its primary key or another `NOT NULL` column fails the job.
#[derive(Clone)]
pub struct NotNullEnforcer {
    columns: Rc<[(usize, String)]>,
}

impl NotNullEnforcer {
    pub fn new(table: &Table, node: &Node) -> Self {
        let required = table.not_null_among(&node.columns).into_iter();
        Self { columns: required.map(|at| (at, node.columns[at].name.clone())).collect() }
    }
}

impl Operator for NotNullEnforcer {
    fn row(&mut self, _: InputId, _: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        if let Some((_, name)) = self.columns.iter().find(|(at, _)| row[*at].is_null()) {
            return Err(Failure::fatal(msg!("engine-null-in-sink", column = name)));
        }
        context.emit(row);
        Ok(())
    }
}

/// A `Calc` that only drops times from the end of a row, as before a join that does not read them, copies nothing.
pub fn build(calc: &Calc, input: &Node) -> Box<dyn Operator> {
    let is_prefix = |picks: &Vec<usize>| calc.filter.is_none() && picks.iter().copied().eq(0..picks.len());
    let rest = calc.picks().filter(is_prefix).map(|picks| &input.columns[picks.len()..]);
    match rest.filter(|rest| rest.len() <= 2 && rest.iter().all(|column| column.ty.is_timestamp())) {
        Some(rest) => Box::new(DropLastColumns(rest.len() as u16)),
        None => Box::new(CalcOperator::new(calc)),
    }
}

#[derive(Clone)]
struct DropLastColumns(u16);

impl Operator for DropLastColumns {
    fn row(&mut self, _: InputId, _: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        context.emit(row.without_last(self.0));
        Ok(())
    }
}

#[derive(Clone)]
pub struct CalcOperator {
    calc: Rc<Calc>,
    /// The columns to copy, if it computes nothing.
    picks: Option<Rc<[usize]>>,
    values: Vec<Value>,
}

impl CalcOperator {
    pub fn new(calc: &Calc) -> Self {
        Self { picks: calc.picks().map(Rc::from), calc: Rc::new(calc.clone()), values: Vec::new() }
    }

    /// `None` if the filter drops the row.
    #[inline]
    pub fn apply(&mut self, row: &Row, context: &Context) -> Result<Option<Row>, Failure> {
        let scope = context.shared.scope(row, &[]);
        if let Some(filter) = &self.calc.filter
            && !filter.holds(&scope)?
        {
            return Ok(None);
        }
        if let Some(picks) = &self.picks {
            return Ok(Some(Row::pick(row.kind, picks, [Some(row), None], row.len())));
        }
        self.values.clear();
        for expr in &self.calc.select {
            self.values.push(expr.eval(&scope)?);
        }
        Ok(Some(Row::derive(row.kind, self.values.drain(..), [Some(row), None])))
    }
}

impl Operator for CalcOperator {
    fn row(&mut self, _: InputId, _: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        match self.apply(&row, context)? {
            Some(result) => context.emit(result),
            None => context.filtered(row),
        }
        Ok(())
    }
}

/// `TUMBLE`, `HOP` or `CUMULATE` on its own. It labels rows with their windows and drops nothing for being late.
#[derive(Clone)]
pub struct WindowAssign {
    pub window: Window,
    pub time: usize,
    /// Whether its reader needs only the row's earliest window, whose end is that of the row's slice.
    pub is_sliced: bool,
    /// Of the row's columns and then the window's.
    pub picks: Rc<[usize]>,
}

impl Operator for WindowAssign {
    fn row(&mut self, _: InputId, _: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        if !self.window.proctime && row[self.time].is_null() {
            context.filtered(row);
            return Ok(());
        }
        let time = if self.window.proctime { context.now().0 } else { millis(&row, self.time) };
        for (_, end) in self.window.assign(time, &context.shared.zone) {
            let edges = self.window.columns(end, &context.shared.zone);
            context.emit(row.pick_with(&self.picks, &edges));
            if self.is_sliced {
                break;
            }
        }
        Ok(())
    }
}
