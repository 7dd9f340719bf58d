//! Syntax errors, with a fix for each of the usual slips.

use super::Parser;
use crate::sql::lexer::{Kind, position};
use crate::sql::{Checked, Diagnostic, Edit, Span, quote_text};
use joinlab_core::{Message, msg};

/// Reserved words that far more often start a clause than name a column.
const CLAUSES: [&str; 16] = [
    "SELECT", "FROM", "WHERE", "GROUP BY", "HAVING", "ORDER BY", "UNION", "JOIN", "ON", "AND", "OR", "AS", "WHEN",
    "THEN", "ELSE", "WITH",
];

/// Phrases that can only continue a statement.
const CONTINUATIONS: [&str; 20] = [
    "FROM",
    "JOIN",
    "LEFT JOIN",
    "LEFT OUTER JOIN",
    "RIGHT JOIN",
    "RIGHT OUTER JOIN",
    "FULL JOIN",
    "FULL OUTER JOIN",
    "INNER JOIN",
    "CROSS JOIN",
    "ON",
    "AND",
    "OR",
    "WHERE",
    "GROUP BY",
    "HAVING",
    "ORDER BY",
    "UNION",
    "LIMIT",
    "WITH (",
];

impl Parser<'_> {
    /// An error at the next token, in the words of Flink's parser.
    pub(super) fn syntax(&self, cause: Message) -> Box<Diagnostic> {
        let span = self.here();
        let cause = if self.is("{") && self.previous().text.ends_with('$') { msg!("sql-placeholder") } else { cause };
        let (line, column) = position(&self.sql[self.statement_start.min(span.start)..span.start]);
        let found = if self.peek().kind == Kind::End { "<EOF>" } else { span.text(self.sql) };
        let what = if self.is("FROM") && self.previous().text == "," {
            format!("Incorrect syntax near the keyword '{found}'")
        } else {
            format!("Encountered \"{found}\"")
        };
        let flink = format!("SQL parse failed. {what} at line {line}, column {column}.");
        let Some(dots) = self.ellipsis() else { return Diagnostic::rejected(span, cause, flink) };
        let start = if self.previous().text == "," { self.previous().span } else { dots };
        let fix = msg!("sql-fix-remove", text = dots.text(self.sql));
        Diagnostic::rejected(dots, msg!("sql-ellipsis"), flink).with_fix(fix, vec![Edit::replace(start.to(dots), "")])
    }

    /// The dots by which an article leaves something out, if they come next.
    fn ellipsis(&self) -> Option<Span> {
        let count = (0..).take_while(|ahead| self.is_ahead(*ahead, ".") || self.is_ahead(*ahead, "…")).count();
        (count >= 3 || self.is("…")).then(|| self.here().to(self.ahead(count - 1).span))
    }

    /// An error at a clause that begins a statement, as the semicolon before it should not be there.
    pub(super) fn stray_semicolon(&self) -> Option<Box<Diagnostic>> {
        let clause = self.is_any(&CONTINUATIONS).filter(|_| self.at > 0 && self.previous().text == ";")?;
        let edit = Edit::replace(self.previous().span, "");
        let error = self.syntax(msg!("sql-stray-semicolon", clause = clause));
        Some(error.with_fix(msg!("sql-fix-remove", text = ";"), vec![edit]))
    }

    pub(super) fn expected(&self, wanted: Message) -> Box<Diagnostic> {
        match self.peek().kind {
            Kind::End => self.syntax(msg!("sql-ends-early", wanted = wanted)),
            _ => self.syntax(msg!("sql-expected", wanted = wanted, found = self.here().text(self.sql))),
        }
    }

    pub(super) fn missing(&self, word: &str) -> Box<Diagnostic> {
        self.expected(msg!("sql-a-token", token = word))
    }

    pub(super) fn unexpected(&self) -> Box<Diagnostic> {
        self.syntax(msg!("sql-unexpected", found = self.here().text(self.sql)))
    }

    /// An error at the next token, which `text` should replace.
    pub(super) fn misspelt(&self, cause: Message, text: &str) -> Box<Diagnostic> {
        rewrite(self.syntax(cause), self.here(), text)
    }

    pub(super) fn not_a_name(&self, wanted: Message) -> Box<Diagnostic> {
        let (token, written) = (self.peek(), self.here().text(self.sql));
        match token.kind {
            Kind::Word if self.is_any(&CLAUSES).is_none() => {
                self.misspelt(msg!("sql-reserved-word", word = written), &format!("`{written}`"))
            }
            Kind::Text | Kind::DoubleQuoted => {
                self.misspelt(msg!("sql-quoted-name"), &format!("`{}`", token.text.replace('`', "``")))
            }
            _ => self.expected(wanted),
        }
    }

    pub(super) fn not_a_string(&self) -> Box<Diagnostic> {
        let token = self.peek();
        match token.kind {
            Kind::DoubleQuoted | Kind::Quoted => self.misspelt(msg!("sql-single-quotes"), &quote_text(&token.text)),
            Kind::Word | Kind::Number if !self.is_ahead(1, ".") && !self.is_ahead(1, "-") => {
                self.misspelt(msg!("sql-single-quotes"), &quote_text(token.span.text(self.sql)))
            }
            _ => self.expected(msg!("sql-a-string")),
        }
    }

    pub(super) fn refuse_trailing_comma(&self) -> Checked<()> {
        if self.is_any(&[")", "FROM", "WHERE", ";", ","]).is_none() {
            return Ok(());
        }
        let edit = Edit::replace(self.previous().span, "");
        Err(self.syntax(msg!("sql-trailing-comma")).with_fix(msg!("sql-fix-remove", text = ","), vec![edit]))
    }

    /// An error at the next token, before which `text` is missing.
    pub(super) fn omitted(&self, cause: Message, text: &str) -> Box<Diagnostic> {
        let edit = Edit::insert(self.previous().span.end, text);
        self.syntax(cause).with_fix(msg!("sql-fix-add", text = text.trim()), vec![edit])
    }
}

pub(super) fn rewrite(error: Box<Diagnostic>, span: Span, text: &str) -> Box<Diagnostic> {
    error.with_fix(msg!("sql-fix-write", text = text.trim()), vec![Edit::replace(span, text)])
}
