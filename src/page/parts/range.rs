//! A slider over the whole numbers from 0 to `last`.

use web_sys::HtmlInputElement;
use yew::prelude::*;

/// `text` says what the position stands for.
pub fn range(label: String, text: String, position: usize, last: usize, slide: Callback<usize>) -> Html {
    let oninput =
        slide.reform(|event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value_as_number() as usize);
    html! {
        <input type="range" min="0" max={last.to_string()} aria-label={label} aria-valuetext={text} {oninput}
            ~valueAsNumber={position} ~style={format!("--filled:{}", position as f64 / last.max(1) as f64)} />
    }
}
