//! Pictures are drawn at the size of their box, so that their text is never stretched.

use wasm_bindgen::closure::Closure;
use yew::prelude::*;

use crate::host;

/// The element's width and height, kept up to date. Both are 0 until it has been laid out.
#[hook]
pub fn use_size(node: &NodeRef) -> (f64, f64) {
    let size = use_state_eq(|| (0.0, 0.0));
    let setter = size.setter();
    use_effect_with(node.clone(), move |node| {
        let resized = Closure::new(move |width, height| setter.set((width, height)));
        let observer = node.cast().map(|element| host::observe_size(&element, &resized));
        move || {
            observer.inspect(host::SizeObserver::disconnect);
            drop(resized);
        }
    });
    *size
}
