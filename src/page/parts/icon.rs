//! Icons, and the mark of each fate.

use yew::prelude::*;

use joinlab_views::Fate;

#[derive(Clone, Copy, PartialEq)]
pub enum Icon {
    Play,
    Pause,
    Start,
    End,
    Back,
    Forward,
    Undo,
    Redo,
    Theme,
    Link,
    Download,
    Upload,
    ZoomIn,
    ZoomOut,
    Fit,
    Plus,
    Trash,
    Close,
    Warning,
    Dice,
    Check,
    Reset,
    Present,
}

impl Icon {
    /// Strokes on a grid of 16.
    fn path(self) -> &'static str {
        match self {
            Self::Play => "M4.5 2.8v10.4L13 8Z",
            Self::Pause => "M4 3h2v10H4ZM10 3h2v10h-2Z",
            Self::Start => "M3.5 3v10M12.5 3.5v9L6.5 8Z",
            Self::End => "M12.5 3v10M3.5 3.5v9l6-4.5Z",
            Self::Back => "M10 3.5 5.5 8l4.5 4.5",
            Self::Forward => "M6 3.5 10.5 8 6 12.5",
            Self::Undo => "M5.5 3 2.5 6l3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7",
            Self::Redo => "m10.5 3 3 3-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h3",
            Self::Theme => "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2v12M10 3v10M12 4.5v7",
            Self::Link => "m6 10 4-4M7 4.5l1-1a3.2 3.2 0 0 1 4.5 4.5l-1 1M9 11.5l-1 1A3.2 3.2 0 0 1 3.5 8l1-1",
            Self::Download => "M8 2.5v8M4.5 7 8 10.5 11.5 7M3 13.5h10",
            Self::Upload => "M8 10.5v-8M4.5 6 8 2.5 11.5 6M3 13.5h10",
            Self::ZoomIn => "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.5 10.5 14 14M5 7h4M7 5v4",
            Self::ZoomOut => "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.5 10.5 14 14M5 7h4",
            Self::Fit => "M2.5 6V3h3M13.5 6V3h-3M2.5 10v3h3M13.5 10v3h-3",
            Self::Plus => "M8 3.5v9M3.5 8h9",
            Self::Trash => "M3 4.5h10M6 4.5v-2h4v2M4.5 4.5l.5 9h6l.5-9",
            Self::Close => "m4 4 8 8M12 4l-8 8",
            Self::Warning => "M8 2 1.5 13.5h13ZM8 6.5v3M8 11.5v.1",
            Self::Check => "m3 8.5 3.5 3.5L13 4.5",
            Self::Reset => "M2.5 2.5v3.5H6M2.9 6A5.5 5.5 0 1 1 2.8 9.8",
            Self::Present => "M1.5 2.5h13M2.5 2.5v8h11v-8M8 10.5V12M5.5 14 8 12l2.5 2",
            Self::Dice => "M2.5 2.5h11v11h-11ZM5.5 5.5v.1M8 8v.1M10.5 10.5v.1",
        }
    }
}

pub fn icon(icon: Icon) -> Html {
    html! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={icon.path()} /></svg> }
}

pub fn icon_button(picture: Icon, label: String, onclick: Callback<MouseEvent>) -> Html {
    html! { <button class="quiet square" aria-label={label.clone()} title={label} {onclick}>{icon(picture)}</button> }
}

/// A fate's shape in its colour. It is decoration: its label belongs beside it.
pub fn glyph(fate: Fate) -> Html {
    html! {
        <svg class="glyph" viewBox="-7 -7 14 14" aria-hidden="true">
            <path d={fate.shape()} ~style={format!("fill:var(--fate-{})", fate.slug())} />
        </svg>
    }
}
