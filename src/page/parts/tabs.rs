//! A row of tabs, with the arrow keys that the ARIA pattern asks for.

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

pub fn tabs<T: Copy + PartialEq + 'static>(label: String, all: &[(T, String)], current: T, pick: Callback<T>) -> Html {
    let tab = |&(tab, ref name): &(T, String)| {
        html! {
            <button role="tab" aria-selected={(tab == current).to_string()}
                tabindex={if tab == current { "0" } else { "-1" }} onclick={pick.reform(move |_| tab)}>
                {name}
            </button>
        }
    };
    html! { <div class="tabs" role="tablist" aria-label={label} onkeydown={move_between}>{for all.iter().map(tab)}</div> }
}

fn move_between(event: KeyboardEvent) {
    let tab: Element = event.target_unchecked_into();
    let Some(list) = tab.parent_element() else { return };
    let next = match event.key().as_str() {
        "ArrowRight" => tab.next_element_sibling().or(list.first_element_child()),
        "ArrowLeft" => tab.previous_element_sibling().or(list.last_element_child()),
        "Home" => list.first_element_child(),
        "End" => list.last_element_child(),
        _ => None,
    };
    if let Some(next) = next.map(Element::unchecked_into::<HtmlElement>) {
        event.prevent_default();
        next.click();
        next.focus().ok();
    }
}
