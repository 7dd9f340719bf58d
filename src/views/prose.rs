//! The text of lessons and of the course: written by people, in several languages, with a little markup.

use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// `text = "…"`, or `text.en = "…"` beside `text.zh = "…"`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prose {
    /// Each language's tag and text. Plain text has an empty tag.
    pub versions: Vec<(String, String)>,
}

/// A part of a paragraph.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    Plain(&'a str),
    /// `**strong**`
    Strong(Vec<Piece<'a>>),
    /// Between backticks.
    Code(&'a str),
    /// `{matched}`
    Figure(&'a str),
    /// `[[watermark]]`, or `[[watermark|other words]]`
    Term {
        id: &'a str,
        words: Option<&'a str>,
    },
}

impl Prose {
    /// In that language, or else in English, or else in any.
    pub fn get(&self, language: &str) -> &str {
        let find = |wanted: &str| self.versions.iter().find(|(tag, _)| tag == wanted);
        find(language).or_else(|| find("en")).or(self.versions.first()).map_or("", |(_, text)| text.trim())
    }

    pub fn is_empty(&self) -> bool {
        self.versions.is_empty()
    }

    /// The names of the figures that it quotes, in any language.
    pub fn figures(&self) -> impl Iterator<Item = &str> {
        let pieces = self.versions.iter().flat_map(|(_, text)| paragraphs(text)).flat_map(unstressed);
        pieces.filter_map(|piece| if let Piece::Figure(name) = piece { Some(name) } else { None })
    }
}

/// An empty line ends a paragraph. A mark that is not closed is plain text.
pub fn paragraphs(text: &str) -> impl Iterator<Item = Vec<Piece<'_>>> {
    text.split("\n\n").map(str::trim).filter(|it| !it.is_empty()).map(pieces)
}

/// The same pieces, none of them strong.
pub fn unstressed(pieces: Vec<Piece<'_>>) -> impl Iterator<Item = Piece<'_>> {
    pieces.into_iter().flat_map(|piece| if let Piece::Strong(inside) = piece { inside } else { vec![piece] })
}

fn pieces(text: &str) -> Vec<Piece<'_>> {
    let (mut pieces, mut plain) = (Vec::new(), 0);
    for (at, _) in text.match_indices(['*', '`', '{', '[']) {
        if let Some((piece, rest)) = (at >= plain).then(|| marked(&text[at..])).flatten() {
            pieces.extend([Piece::Plain(&text[plain..at]), piece]);
            plain = text.len() - rest.len();
        }
    }
    pieces.push(Piece::Plain(&text[plain..]));
    pieces.retain(|piece| *piece != Piece::Plain(""));
    pieces
}

/// The marked piece that the text begins with, and what follows it.
fn marked(text: &str) -> Option<(Piece<'_>, &str)> {
    let marks = [("**", "**"), ("`", "`"), ("{", "}"), ("[[", "]]")];
    let (open, close) = marks.into_iter().find(|(open, _)| text.starts_with(open))?;
    let (inside, rest) = text[open.len()..].split_once(close)?;
    let is_name = !inside.is_empty() && inside.chars().all(|it| it.is_ascii_alphanumeric() || "_.-".contains(it));
    let piece = match (open, inside.split_once('|')) {
        ("**", _) => Piece::Strong(pieces(inside)),
        ("`", _) => Piece::Code(inside),
        ("{", _) => is_name.then_some(Piece::Figure(inside))?,
        (_, Some((id, words))) => Piece::Term { id, words: Some(words) },
        (_, None) => Piece::Term { id: inside, words: None },
    };
    Some((piece, rest))
}

impl Serialize for Prose {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.versions.iter().map(|(tag, text)| (tag, text)))
    }
}

impl<'de> Deserialize<'de> for Prose {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Prose {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a text, or one for each language")
    }

    fn visit_str<E>(self, text: &str) -> Result<Self, E> {
        Ok(Self { versions: vec![(String::new(), text.into())] })
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(version) = map.next_entry()? {
            self.versions.push(version);
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::Piece::*;
    use super::*;

    #[test]
    fn marks_are_read_and_anything_else_stays_text() {
        let read: Vec<_> = paragraphs("**a {e}** `{b}`{c}，[[d|水]]\n\n\n<b>2 * [x] {no name} `open").collect();
        let term = Term { id: "d", words: Some("水") };
        assert_eq!(
            read[0],
            [Strong(vec![Plain("a "), Figure("e")]), Plain(" "), Code("{b}"), Figure("c"), Plain("，"), term]
        );
        assert_eq!(read[1..], [[Plain("<b>2 * [x] {no name} `open")]]);
    }
}
