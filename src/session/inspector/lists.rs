//! The parts that every list is built from.

use super::Inquiry;
use joinlab_analysis::dated;
use joinlab_core::{Message, Row, Value, text};
use joinlab_planner::plan::{Column, Plan};
use joinlab_protocol::inspector::{Cell, Heading, Line, List, PAGE, Target};

/// A list before its lines are known.
pub struct Outline {
    /// Which of the tab's lists it is.
    pub place: usize,
    pub title: Message,
    pub empty: Message,
    pub columns: Vec<Heading>,
    pub log: bool,
}

impl Outline {
    /// Only the lines that were asked for are made.
    pub fn fill<T>(self, inquiry: Inquiry, items: &[T], line: impl Fn(usize, &T) -> Line) -> List {
        let Self { place, title, empty, columns, log } = self;
        let (query, total) = (inquiry.query, items.len() as u32);
        let last_page = total.saturating_sub(PAGE);
        // Some lines above those asked for let the page scroll up without waiting.
        let wanted = query.first[place].map(|first| first.saturating_sub(PAGE / 4));
        let (first, count) = match query.export {
            Some(list) if list == place => (0, total),
            _ => (wanted.unwrap_or(if log { last_page } else { 0 }).min(last_page), PAGE),
        };
        let page = items.iter().enumerate().skip(first as usize).take(count as usize);
        List { title, empty, columns, total, first, lines: page.map(|(at, item)| line(at, item)).collect(), log }
    }
}

/// Headings of JoinLab's own, then those of a row's columns with their sources.
pub fn headings<const N: usize>(own: [Message; N], plan: &Plan, columns: &[Column]) -> Vec<Heading> {
    let of_column = |column: &Column| {
        let sources = column.sources.iter().map(|source| (&plan.tables[source.table], source.column));
        let mut tables: Vec<_> = sources.clone().map(|(table, _)| table.name.as_str()).collect();
        tables.dedup();
        let sources: Vec<_> = sources.map(|(table, at)| format!("{}.{}", table.name, table.stored[at].name)).collect();
        Heading { name: Cell::Text(column.name.clone()), tables: tables.join(", "), sources: sources.join(", ") }
    };
    own.into_iter().map(heading).chain(columns.iter().map(of_column)).collect()
}

pub fn heading(name: Message) -> Heading {
    Heading { name: Cell::Message(name), tables: String::new(), sources: String::new() }
}

/// A line that shows a row after some cells of its own, and selects the first input row behind it.
pub fn line<const N: usize>(inquiry: Inquiry, own: [Cell; N], row: &Row) -> Line {
    Line {
        cells: own.into_iter().chain(row.iter().map(value)).collect(),
        target: Target { row: row.origins().find(|id| inquiry.view.ledger.index_of(*id).is_some()), output: None },
        selected: row.origins().any(|id| Some(id) == inquiry.query.selected),
        cancelled: false,
    }
}

pub fn value(value: &Value) -> Cell {
    text::plain(value).map_or(Cell::Null, Cell::Text)
}

/// A time of day, with its distance in days from the cursor.
pub fn clock(inquiry: Inquiry, time: i64) -> Message {
    dated(time, inquiry.engine.now().0)
}
