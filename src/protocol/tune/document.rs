//! The tuning report, as plain text, Markdown or one self-contained HTML page.

use html_escape::encode_quoted_attribute as escape;

use super::tables::{self, Table};
use joinlab_core::{Arg, msg};
use joinlab_views::tuning::{Findings, Sweep};

const STYLE: &str = include_str!("../../../www/styles/report.css");

/// Text in it is only ever text: each format escapes it.
pub enum Block {
    Heading(String),
    Paragraph(String),
    List(Vec<String>),
    Table(Vec<Vec<String>>),
    Sql(String),
    Link {
        label: String,
        url: String,
    },
    /// Captions and SVG markup. Only HTML shows them.
    Pictures(Vec<(String, String)>),
}

pub struct Document {
    pub title: String,
    pub blocks: Vec<Block>,
}

impl Document {
    /// `say` puts a figure or message into the reader's language. `sql` must be free of secrets.
    pub fn new(
        title: Arg,
        findings: &Findings,
        sql: &str,
        pictures: Vec<(String, String)>,
        say: impl Fn(Arg) -> String,
    ) -> Self {
        let heading = |message| Block::Heading(say(Arg::Message(Box::new(message))));
        let list =
            |messages: &[_]| Block::List(messages.iter().cloned().map(Box::new).map(Arg::Message).map(&say).collect());
        let table =
            |rows: Table| Block::Table(rows.into_iter().map(|row| row.into_iter().map(&say).collect()).collect());
        let mut blocks = Vec::new();
        if let Some(it) = &findings.recommendation {
            blocks.extend([heading(msg!("tune-recommendation")), Block::Paragraph(say(it.headline.clone().into()))]);
            blocks.extend((!it.changes.is_empty()).then(|| table(tables::changes(it))));
            blocks.extend([table(tables::figures(it)), list(&it.notes)]);
            if !it.bad_day.is_empty() {
                let method = Block::Paragraph(say(msg!("bad-day-method").into()));
                blocks.extend([heading(msg!("bad-day")), table(tables::bad_day(it)), method]);
            }
        }
        let points = findings.sweep.as_ref().map(|sweep: &Sweep| table(tables::points(sweep)));
        blocks.extend(points.is_some().then(|| heading(msg!("tune-curves"))));
        blocks.extend([Block::Pictures(pictures)].into_iter().chain(points));
        let changed = findings.recommendation.as_ref().is_some_and(|it| !it.changes.is_empty());
        blocks.push(heading(if changed { msg!("tune-sql-changed") } else { msg!("tune-sql") }));
        blocks.extend([Block::Sql(sql.trim().into()), heading(msg!("tune-assumptions")), list(&findings.assumptions)]);
        Self { title: say(msg!("tune-report-title", title = title).into()), blocks }
    }

    pub fn text(&self) -> String {
        let blocks = self.blocks.iter().filter_map(|block| match block {
            Block::Heading(text) => Some(format!("{text}\n{}", "-".repeat(text.chars().count()))),
            Block::Paragraph(text) | Block::Sql(text) => Some(text.clone()),
            Block::List(items) => Some(lines(items.iter().map(|item| format!("- {item}")))),
            Block::Table(rows) => Some(aligned(rows)),
            Block::Link { label, url } => Some(format!("{label}\n{url}")),
            Block::Pictures(_) => None,
        });
        paragraphs(self.title.clone(), blocks)
    }

    pub fn markdown(&self) -> String {
        let row =
            |cells: &Vec<String>| format!("| {} |", cells.iter().map(|it| inert(it)).collect::<Vec<_>>().join(" | "));
        let blocks = self.blocks.iter().filter_map(|block| match block {
            Block::Heading(text) => Some(format!("## {}", inert(text))),
            Block::Paragraph(text) => Some(inert(text)),
            Block::List(items) => Some(lines(items.iter().map(|item| format!("- {}", inert(item))))),
            Block::Table(rows) => {
                let (header, body) = rows.split_first()?;
                Some(lines([row(header), "|---".repeat(header.len()) + "|"].into_iter().chain(body.iter().map(row))))
            }
            Block::Sql(sql) => {
                // Longer than any run of backticks in the script, so that nothing in it can close the block.
                let fence = "`".repeat(sql.split(|char| char != '`').map(str::len).fold(2, usize::max) + 1);
                Some(format!("{fence}sql\n{sql}\n{fence}"))
            }
            Block::Link { label, url } => Some(format!("[{}](<{url}>)", inert(label))),
            Block::Pictures(_) => None,
        });
        paragraphs(format!("# {}", inert(&self.title)), blocks)
    }

    /// It loads nothing and runs nothing, and its policy says so.
    pub fn html(&self, language: &str) -> String {
        let tag = |name: &str, text: &str| format!("<{name}>{}</{name}>", escape(text));
        let row = |name, cells: &Vec<String>| {
            format!("<tr>{}</tr>", cells.iter().map(|it| tag(name, it)).collect::<String>())
        };
        let body = self.blocks.iter().map(|block| match block {
            Block::Heading(text) => tag("h2", text),
            Block::Paragraph(text) => tag("p", text),
            Block::List(items) => format!("<ul>{}</ul>", lines(items.iter().map(|item| tag("li", item)))),
            Block::Table(rows) => {
                let rows = rows.iter().enumerate().map(|(place, it)| row(if place == 0 { "th" } else { "td" }, it));
                format!("<div class=\"table\"><table>{}</table></div>", lines(rows))
            }
            Block::Sql(sql) => tag("pre", sql),
            Block::Link { label, url } => format!("<p><a href=\"{}\">{}</a></p>", escape(url), escape(label)),
            Block::Pictures(pictures) => {
                let figures =
                    pictures.iter().map(|(it, svg)| format!("<figure>{}{svg}</figure>", tag("figcaption", it)));
                format!("<div class=\"pictures\">{}</div>", lines(figures))
            }
        });
        format!(
            "<!doctype html>\n<html lang=\"{}\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             {}\n<style>\n{STYLE}</style>\n{}\n{}\n</html>\n",
            escape(language),
            tag("title", &self.title),
            tag("h1", &self.title),
            lines(body)
        )
    }
}

fn lines(lines: impl Iterator<Item = String>) -> String {
    lines.collect::<Vec<_>>().join("\n")
}

fn paragraphs(title: String, blocks: impl Iterator<Item = String>) -> String {
    blocks.filter(|block| !block.is_empty()).fold(title, |text, block| format!("{text}\n\n{block}")) + "\n"
}

fn aligned(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0) + 3;
    let pad = |(column, cell): (usize, &String)| format!("{cell:0$}", width(column));
    lines(rows.iter().map(|row| row.iter().enumerate().map(pad).collect::<String>().trim_end().to_owned()))
}

/// Text that Markdown shows as it is, on one line.
fn inert(text: &str) -> String {
    let escaped = |char: char| match char {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '#' | '&' | '~' | '$' | '@' => format!("\\{char}"),
        _ if char.is_control() => " ".into(),
        _ => char.into(),
    };
    text.chars().map(escaped).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_text_stays_text() {
        let name = "<img src=x>|[a](b)\n# c";
        let blocks = vec![Block::Table(vec![vec![name.into()]]), Block::Sql("SELECT '```</pre>'".into())];
        let document = Document { title: name.into(), blocks };
        let inert = r"\<img src=x\>\|\[a\](b) \# c";
        let markdown = format!("# {inert}\n\n| {inert} |\n|---|\n\n````sql\nSELECT '```</pre>'\n````\n");
        assert_eq!(document.markdown(), markdown);
        let html = document.html("en");
        assert!(!html.contains("<img") && html.matches("</pre>").count() == 1, "{html}");
    }
}
