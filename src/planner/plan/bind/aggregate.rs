//! `GROUP BY`, `HAVING` and aggregate calls.

use super::Binder;
use super::expr::aggregate_function;
use super::from::ttl_hint;
use super::names::Names;
use super::select::position_or_push;
use super::window::window_columns;
use crate::plan::logical::{LogicalOp, LogicalRel};
use crate::plan::properties::duration;
use crate::plan::{Aggregate, AggregateCall, AggregateFunction, AggregateWindow, Column, Expr, ExprKind};
use crate::sql::ast::{Call, Select};
use crate::sql::{Checked, Diagnostic, Span, ast};
use joinlab_core::{DataType, Decimal, msg};

/// An aggregate being put together. Until it is whole, the select list reads its results as columns after the input's:
/// three for the window's edges, and then one for each call.
struct Builder<'a> {
    binder: &'a Binder<'a>,
    names: &'a Names,
    /// The projection under the aggregate.
    input: Vec<(Expr, Column)>,
    aggregate: Aggregate,
    results: Vec<Column>,
}

/// A window's start, end and time.
const EDGES: usize = 3;

impl Binder<'_> {
    /// The aggregate with its `HAVING`, and the select list over it.
    ///
    /// `links` are the keys that tie a correlated subquery to the outer row. It groups by them too, and selects them last.
    pub(super) fn aggregate(
        &self,
        rel: LogicalRel,
        names: &Names,
        select: &Select,
        links: &[Expr],
    ) -> Checked<(LogicalRel, Vec<(String, Expr)>)> {
        let hinted = ttl_hint(&select.hints, &select.from).map(duration).transpose()?;
        let ttl = hinted.map_or(self.config.state_ttl, |ttl| Some(ttl).filter(|ttl| *ttl > 0));
        let aggregate = Aggregate { key: Vec::new(), calls: Vec::new(), window: None, ttl };
        let mut builder = Builder { binder: self, names, input: Vec::new(), aggregate, results: Vec::new() };
        select.group_by.iter().try_for_each(|expr| builder.group_by(expr))?;
        for link in links {
            builder.add_key(link.clone());
        }
        let mut items = self.items(select, names, &mut |call, span| builder.claim(call, span))?;
        items.extend(links.iter().map(|link| (link.display(&names.columns), link.clone())));
        let having = select.having.as_ref().map(|having| {
            self.scalars.condition(self.expr_claiming(having, names, &mut |call, span| builder.claim(call, span))?)
        });
        let having = having.transpose()?.map(|having| builder.over_result(&having)).transpose()?;
        let items =
            items.into_iter().map(|(name, expr)| Ok((name, builder.over_result(&expr)?))).collect::<Checked<_>>()?;
        let Builder { input, aggregate, results, .. } = builder;
        let keys = aggregate.key.iter().map(|at| input[*at].1.clone());
        let edges = aggregate.window.iter().flat_map(|window| window_columns(&input[window.column].1));
        let columns = keys.chain(results).chain(edges).collect();
        Ok((
            LogicalRel::new(LogicalOp::Aggregate(aggregate), vec![rel.project(input)], columns, select.span)
                .filter(having),
            items,
        ))
    }
}

impl Builder<'_> {
    fn column(&mut self, expr: &ast::Expr) -> Checked<usize> {
        Ok(position_or_push(&mut self.input, self.binder.expr(expr, self.names)?, &self.names.columns))
    }

    fn group_by(&mut self, expr: &ast::Expr) -> Checked<()> {
        if let ast::ExprKind::Call(call) = &expr.kind
            && let ("TUMBLE" | "HOP", [time, lengths @ ..]) = (call.name.as_str(), &call.args[..])
        {
            let column = self.column(time)?;
            let window = self.binder.window(&call.name, &self.input[column].1, lengths, expr.span)?;
            self.aggregate.window = Some(AggregateWindow { window, column, attached: false, legacy: true });
            return Ok(());
        }
        self.add_key(self.binder.expr(expr, self.names)?);
        Ok(())
    }

    fn add_key(&mut self, key: Expr) {
        let column = position_or_push(&mut self.input, key, &self.names.columns);
        if !self.aggregate.key.contains(&column) {
            self.aggregate.key.push(column);
        }
    }

    fn claim(&mut self, call: &Call, span: Span) -> Checked<Option<Expr>> {
        let result = |at, ty| Some(Expr { kind: ExprKind::Column(self.names.columns.len() + at), ty, span });
        let edge = match call.name.split_once('_') {
            Some(("TUMBLE" | "HOP", "START")) => Some(0),
            Some(("TUMBLE" | "HOP", "END")) => Some(1),
            Some(("TUMBLE" | "HOP", "ROWTIME" | "PROCTIME")) => Some(2),
            _ => None,
        };
        if let Some(edge) = edge {
            let same = |over: &AggregateWindow| {
                let (name, time) = (call.name.split('_').next()?, &self.input[over.column].1);
                let window = self.binder.window(name, time, call.args.get(1..)?, span).ok()?;
                window.same_as(&over.window).then(|| window_columns(time)[edge].ty.clone())
            };
            let ty = self.aggregate.window.as_ref().and_then(same).ok_or_else(|| {
                let flink = format!("Call to auxiliary group function '{}' must have matching call to group function in GROUP BY clause", call.name);
                Diagnostic::rejected(span, msg!("plan-window-edge", function = &call.name), flink)
            })?;
            return Ok(result(edge, ty));
        }
        let Some(function) = aggregate_function(call) else { return Ok(None) };
        let args = call.args.iter().map(|arg| self.column(arg)).collect::<Checked<Vec<_>>>()?;
        let filter = call.filter.as_ref().map(|filter| self.column(filter)).transpose()?;
        let columns: Vec<_> = args.iter().map(|at| &self.input[*at].1).collect();
        let ty = result_type(function, &columns, call, span)?;
        let sources = columns.iter().flat_map(|column| column.sources.clone()).collect();
        let new = AggregateCall { function, args, distinct: call.distinct, filter, ty: ty.clone(), retracts: false };
        let at = self.aggregate.calls.iter().position(|old| *old == new).unwrap_or_else(|| {
            let name = format!("{}({})", call.name, columns.first().map_or("*", |column| &column.name));
            let nullable = function != AggregateFunction::Count;
            self.results.push(Column { name, ty: ty.clone(), nullable, time: None, sources });
            self.aggregate.calls.push(new);
            self.results.len() - 1
        });
        Ok(Some(Expr { kind: ExprKind::Column(self.names.columns.len() + EDGES + at), ty, span }))
    }

    /// The expression over the aggregate's output.
    fn over_result(&self, expr: &Expr) -> Checked<Expr> {
        let (keys, calls) = (self.aggregate.key.len(), self.aggregate.calls.len());
        let column = |at| Ok(Expr { kind: ExprKind::Column(at), ..expr.clone() });
        if let Some(key) = self.aggregate.key.iter().position(|at| self.input[*at].0 == *expr) {
            return column(key);
        }
        match &expr.kind {
            ExprKind::Literal(_) => Ok(expr.clone()),
            ExprKind::Call(func, args) => {
                // An unknown function of columns that are not grouped is most likely the user's own aggregate.
                let own_aggregate =
                    |name| Diagnostic::unsupported(expr.span, msg!("plan-construct-aggregate", function = name));
                let args = args.iter().map(|arg| self.over_result(arg)).collect::<Checked<_>>();
                let args = args.map_err(|error| expr.stand_in().map_or(error, own_aggregate))?;
                Ok(Expr { kind: ExprKind::Call(func.clone(), args), ty: expr.ty.clone(), span: expr.span })
            }
            ExprKind::Column(at) => match at.checked_sub(self.names.columns.len()) {
                Some(edge @ ..EDGES) => column(keys + calls + edge),
                Some(call) => column(keys + call - EDGES),
                None => {
                    let name = &self.names.columns[*at].name;
                    let flink = format!("Expression '{name}' is not being grouped");
                    Err(Diagnostic::rejected(expr.span, msg!("plan-not-grouped", column = name), flink))
                }
            },
        }
    }
}

fn result_type(function: AggregateFunction, args: &[&Column], call: &Call, span: Span) -> Checked<DataType> {
    use AggregateFunction::*;
    let types: Vec<_> = args.iter().map(|column| &column.ty).collect();
    Ok(match (function, &types[..]) {
        (Count, [_, _, ..]) => {
            let flink = "We now only support the count of one field.";
            return Err(Diagnostic::rejected(span, msg!("plan-count-of-several"), flink));
        }
        (Count, _) => DataType::BigInt,
        (Sum, [DataType::Decimal(_, scale)]) => DataType::Decimal(Decimal::MAX_PRECISION, *scale),
        (Avg, [DataType::Decimal(_, scale)]) => DataType::Decimal(Decimal::MAX_PRECISION, (*scale).max(6)),
        (Sum | Avg, [ty]) if ty.is_numeric() => (*ty).clone(),
        (Min | Max | FirstValue | LastValue, [ty]) if !matches!(ty, DataType::Row(_) | DataType::Opaque(_)) => {
            (*ty).clone()
        }
        // A time of day is kept as its text, which sorts in the same order.
        (Min | Max, [ty @ DataType::Opaque(name)]) if name.starts_with("TIME(") => (*ty).clone(),
        _ => {
            let types = types.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
            let flink = format!("Cannot apply '{0}' to arguments of type '{0}({types})'", call.name);
            return Err(Diagnostic::rejected(
                span,
                msg!("plan-aggregate-arguments", function = &call.name, types = types),
                flink,
            ));
        }
    })
}
