//! Queries, `SELECT` and hints.

use super::Parser;
use crate::sql::ast::{Cte, Expr, Hint, Property, Query, QueryBody, Select, SelectItem, TableKind, TableRef};
use crate::sql::lexer::Kind;
use crate::sql::{Checked, Diagnostic, Span};
use joinlab_core::msg;

const QUERY_OPENERS: [&str; 4] = ["SELECT", "WITH", "VALUES", "TABLE"];

impl Parser<'_> {
    pub(super) fn is_query(&self) -> bool {
        self.is_any(&QUERY_OPENERS).is_some() && !self.is("TABLE (")
    }

    pub(super) fn is_query_in_parentheses(&self) -> bool {
        self.is("( (") || QUERY_OPENERS.iter().any(|word| self.is("(") && self.is_ahead(1, word))
    }

    pub(super) fn query(&mut self) -> Checked<Query> {
        self.nested(|parser| {
            let start = parser.here();
            parser.refuse(&["WITH RECURSIVE"])?;
            let with = parser.after("WITH", |parser| parser.list(Self::cte))?;
            let first = parser.query_term()?;
            let query = parser.unions(first)?;
            let Some(with) = with else { return Ok(query) };
            let body = if query.with.is_empty() { query.body } else { QueryBody::Nested(Box::new(query)) };
            Ok(Query { with, body, span: parser.since(start) })
        })
    }

    /// Continues a query whose first term has been read.
    pub(super) fn unions(&mut self, mut query: Query) -> Checked<Query> {
        while self.eat("UNION") {
            self.deepen()?;
            let all = self.eat_any(&["ALL", "DISTINCT"]) == Some("ALL");
            let (left, right) = (Box::new(query), Box::new(self.query_term()?));
            query =
                Query { with: Vec::new(), span: self.since(left.span), body: QueryBody::Union { left, right, all } };
        }
        self.refuse(&["INTERSECT", "EXCEPT", "ORDER BY", "LIMIT", "OFFSET", "FETCH"])?;
        Ok(query)
    }

    fn cte(&mut self) -> Checked<Cte> {
        let (name, columns) = (self.name()?, self.names()?);
        self.expect("AS")?;
        Ok(Cte { name, columns, query: self.parenthesized(Self::query)? })
    }

    fn query_term(&mut self) -> Checked<Query> {
        let start = self.here();
        self.refuse(&["VALUES"])?;
        if self.is("(") {
            let query = self.parenthesized(Self::query)?;
            return Ok(Query { span: self.since(start), ..query });
        }
        let select = if self.eat("TABLE") { self.whole_table(start)? } else { self.select()? };
        Ok(Query { with: Vec::new(), span: select.span, body: QueryBody::Select(select) })
    }

    /// `TABLE t` is short for `SELECT * FROM t`.
    fn whole_table(&mut self, start: Span) -> Checked<Box<Select>> {
        let (kind, span) = (TableKind::Named(self.path()?, Vec::new()), self.since(start));
        let (from, items) = (TableRef::bare(kind, span), vec![SelectItem::Wildcard(Vec::new(), span)]);
        let (hints, group_by) = (Vec::new(), Vec::new());
        Ok(Box::new(Select {
            hints,
            distinct: false,
            items,
            from,
            filter: None,
            group_by,
            having: None,
            qualify: None,
            span,
        }))
    }

    fn select(&mut self) -> Checked<Box<Select>> {
        let start = self.here();
        self.expect("SELECT")?;
        let hints = self.hints()?;
        let distinct = self.eat_any(&["DISTINCT", "ALL"]) == Some("DISTINCT");
        let items = self.list(Self::select_item)?;
        if self.peek().kind == Kind::End || self.is_any(&[";", ")", "UNION"]).is_some() {
            return Err(Diagnostic::unsupported(self.since(start), msg!("sql-select-without-from")));
        }
        self.expect("FROM")?;
        let from = self.joined_tables()?;
        let filter = self.after("WHERE", Self::expr)?;
        let group_by = self.after("GROUP BY", |parser| parser.list(Self::group_key))?.unwrap_or_default().concat();
        let having = self.after("HAVING", Self::expr)?;
        self.refuse(&["WINDOW"])?;
        let qualify = self.after("QUALIFY", Self::expr)?;
        Ok(Box::new(Select {
            hints,
            distinct,
            items,
            from,
            filter,
            group_by,
            having,
            qualify,
            span: self.since(start),
        }))
    }

    fn group_key(&mut self) -> Checked<Vec<Expr>> {
        self.refuse(&["GROUPING SETS", "ROLLUP", "CUBE", "SESSION ("])?;
        if self.eat("( )") { Ok(Vec::new()) } else { Ok(self.expr()?.into_fields()) }
    }

    fn select_item(&mut self) -> Checked<SelectItem> {
        let start = self.here();
        if self.eat("*") {
            return Ok(SelectItem::Wildcard(Vec::new(), start));
        }
        let last_dot = (1..).step_by(2).take_while(|offset| self.is_ahead(*offset, ".")).last();
        if last_dot.is_some_and(|offset| self.is_ahead(offset, ". *")) {
            let path = self.nested(Self::path)?;
            self.expect(". *")?;
            return Ok(SelectItem::Wildcard(path, self.since(start)));
        }
        Ok(SelectItem::Expr(self.expr()?, self.alias()?))
    }

    pub(super) fn hints(&mut self) -> Checked<Vec<Hint>> {
        let Some(hints) = self.after("/*+", |parser| parser.list(Self::hint))? else { return Ok(Vec::new()) };
        self.expect("*/")?;
        Ok(hints)
    }

    fn hint(&mut self) -> Checked<Hint> {
        let name = self.name()?;
        let has_options = !self.eat("( )") && self.is("(");
        let options =
            if has_options { self.parenthesized(|parser| parser.list(Self::hint_option))? } else { Vec::new() };
        Ok(Hint { name: name.text.to_uppercase(), options, span: self.since(name.span) })
    }

    fn hint_option(&mut self) -> Checked<Property> {
        let key_span = self.here();
        let literal = matches!(self.peek().kind, Kind::Text | Kind::Number);
        let key = if literal { self.next().text } else { self.name()?.text };
        let nothing = (String::new(), Span { start: key_span.end, end: key_span.end });
        let (value, value_span) = self.after("=", Self::text)?.map_or(nothing, |token| (token.text, token.span));
        Ok(Property { key, key_span, value, value_span })
    }
}
