//! What `learn.css` and `present.css` lay the page out by.

use super::Learning;
use joinlab_protocol::learn::Kind;

impl Learning {
    /// Which side of the page holds the part that the card points at, for the layout to make room for it.
    pub fn region(&self) -> Option<&'static str> {
        Some(match self.card.as_ref()?.point.split(':').next()? {
            "chart" => "chart",
            "why" | "state" | "changelog" | "result" | "cache" | "side-output" => "inspector",
            "sql" | "join" => "sql",
            "slider" => "slider",
            "diagnosis" => "diagnosis",
            _ => return None,
        })
    }

    /// What the page's frame is styled by.
    pub fn classes(&self) -> yew::Classes {
        let kind = self.card.as_ref().filter(|_| self.route.has_lesson()).map(|card| card.kind());
        yew::classes!(
            (self.route.has_card() || self.route.is_reading()).then_some("taught"),
            kind.map(|kind| if kind == Kind::Challenge { "challenged" } else { "stepping" }),
            self.route.present.as_ref().map(|_| "presenting"),
            self.route.embed.as_ref().map(|_| "embedded"),
        )
    }
}
