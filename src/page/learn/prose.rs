//! Draws what people have written. It only ever becomes text nodes.

use yew::prelude::*;

use crate::text::{figure, language};
use joinlab_core::Arg;
use joinlab_protocol::course::Term;
use joinlab_views::prose::{Piece, Prose, paragraphs};

pub fn plain(prose: &Prose) -> String {
    prose.get(language()).to_owned()
}

/// What a text can refer to.
#[derive(Clone, Copy, Default)]
pub struct Reader<'a> {
    pub terms: &'a [Term],
    pub figures: &'a [(String, Arg)],
}

impl Reader<'_> {
    pub fn paragraphs(self, prose: &Prose) -> Html {
        paragraphs(&plain(prose)).map(|pieces| html! { <p class="prose">{self.pieces(pieces)}</p> }).collect()
    }

    /// For a button or a heading, which cannot hold a term that takes the focus.
    pub fn line(self, prose: &Prose) -> Html {
        let piece = |piece| match piece {
            Piece::Term { id, words } => self.words(id, words).into(),
            other => self.piece(other),
        };
        paragraphs(&plain(prose)).flatten().map(piece).collect()
    }

    fn pieces(self, pieces: Vec<Piece>) -> Html {
        pieces.into_iter().map(|piece| self.piece(piece)).collect()
    }

    fn words(self, id: &str, words: Option<&str>) -> String {
        let name = || self.terms.iter().find(|term| term.id == id).map(|term| plain(&term.name));
        words.map(String::from).or_else(name).unwrap_or_else(|| id.to_owned())
    }

    fn piece(self, piece: Piece) -> Html {
        match piece {
            Piece::Plain(text) => text.into(),
            Piece::Strong(inside) => html! { <strong>{self.pieces(inside)}</strong> },
            Piece::Code(text) => html! { <code>{text}</code> },
            Piece::Figure(name) => match self.figures.iter().find(|(known, _)| known == name) {
                Some((_, value)) => html! { <b class="quoted">{figure(value.clone())}</b> },
                None => format!("{{{name}}}").into(),
            },
            Piece::Term { id, words } => match self.terms.iter().find(|term| term.id == id) {
                Some(term) => html! {
                    <span class="term" tabindex="0" role="term" aria-description={plain(&term.text)}>
                        {self.words(id, words)}
                        <span role="tooltip">{Reader::default().line(&term.text)}</span>
                    </span>
                },
                None => self.words(id, words).into(),
            },
        }
    }
}
