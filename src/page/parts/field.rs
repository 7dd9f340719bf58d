//! A text box whose value the page decides, except while the user is typing in it.

use web_sys::HtmlInputElement;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub value: AttrValue,
    /// Hears the text on Enter, or when the box is left.
    pub commit: Callback<String>,
    #[prop_or_default]
    pub label: Option<AttrValue>,
    #[prop_or_default]
    pub placeholder: Option<AttrValue>,
    #[prop_or_default]
    pub class: Classes,
    /// Makes it a box for numbers from 0 to this.
    #[prop_or_default]
    pub max: Option<AttrValue>,
}

struct Typed {
    text: AttrValue,
    /// The page's value when the text was committed. The text stays until that changes, so a refused one can be mended.
    replaces: Option<AttrValue>,
}

/// Yew writes an input's value on every draw, so any reply of the worker would wipe what is half typed in a plain one.
#[function_component]
pub fn Field(Props { value, commit, label, placeholder, class, max }: &Props) -> Html {
    let typed = use_mut_ref(|| None::<Typed>);
    typed.borrow_mut().take_if(|it| it.replaces.as_ref().is_some_and(|old| old != value));
    let shown = typed.borrow().as_ref().map_or(value, |it| &it.text).clone();
    let text_of = |event: &Event| event.target_unchecked_into::<HtmlInputElement>().value();
    let oninput = {
        let typed = typed.clone();
        move |event: InputEvent| *typed.borrow_mut() = Some(Typed { text: text_of(&event).into(), replaces: None })
    };
    let onchange = {
        let (typed, value) = (typed.clone(), value.clone());
        commit.reform(move |event: Event| {
            *typed.borrow_mut() = Some(Typed { text: text_of(&event).into(), replaces: Some(value.clone()) });
            text_of(&event)
        })
    };
    let redraw = use_force_update();
    let onblur = move |_| {
        // Switching to another window blurs the box too, and the user will come back to it.
        if web_sys::window().and_then(|it| it.document()).is_some_and(|it| it.has_focus() == Ok(true)) {
            typed.take();
            redraw.force_update();
        }
    };
    let number = |text: &'static str| max.as_ref().map(|_| text);
    html! {
        <input type={number("number").unwrap_or("text")} min={number("0")} max={max.clone()} step={number("any")}
            class={class.clone()} aria-label={label.clone()} placeholder={placeholder.clone()} value={shown}
            {oninput} {onchange} {onblur} />
    }
}
