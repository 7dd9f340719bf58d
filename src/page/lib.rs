//! The page. Its components draw the view models of `protocol`, and hold no join logic.
//!
//! There is one [`State`](state::State). Views read it and raise [`Action`](state::Action)s; an action may send a
//! request to the worker, and each reply is an action in turn.

mod app;
mod charts;
mod compare;
mod connection;
mod earlier;
mod header;
mod host;
mod import;
mod inspector;
mod learn;
mod modes;
mod parts;
mod projection;
mod scale;
mod share;
mod sidebar;
mod stage;
mod state;
mod text;
mod transport;
mod tune;
mod verdict;

#[wasm_bindgen::prelude::wasm_bindgen(start)]
fn start() {
    yew::Renderer::<app::App>::new().render();
}
