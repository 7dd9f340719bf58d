//! A drop-down list whose choice the page decides.

use web_sys::HtmlSelectElement;
use yew::prelude::*;

/// `pick` hears the place of the choice among `names`.
pub fn select(label: String, names: impl IntoIterator<Item = String>, chosen: usize, pick: Callback<usize>) -> Html {
    let onchange = pick.reform(|event: Event| {
        event.target_unchecked_into::<HtmlSelectElement>().selected_index().unsigned_abs() as usize
    });
    // Once the user has picked an option, the browser ignores its `selected` attribute. A new key replaces the element.
    let options = names.into_iter().enumerate().map(|(place, name)| {
        html! { <option key={2 * place + usize::from(place == chosen)} selected={place == chosen}>{name}</option> }
    });
    html! { <select aria-label={label.clone()} title={label} {onchange}>{options.collect::<Html>()}</select> }
}

/// A list of things to do. It shows its prompt again after each pick, so that the same one can be picked twice.
pub fn command_list(label: String, prompt: String, names: Vec<String>, pick: Callback<usize>) -> Html {
    let onchange = move |event: Event| {
        let list = event.target_unchecked_into::<HtmlSelectElement>();
        let picked = usize::try_from(list.selected_index() - 1);
        list.set_selected_index(0);
        if let Ok(place) = picked {
            pick.emit(place);
        }
    };
    html! {
        <select aria-label={label.clone()} title={label} {onchange}>
            <option selected=true>{prompt}</option>
            {names.into_iter().map(|name| html! { <option selected=false>{name}</option> }).collect::<Html>()}
        </select>
    }
}
