//! What `www/js/learn.ts` does for the course. Each function is described there.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = joinlabHost)]
extern "C" {
    pub fn route() -> JsValue;
    pub fn href(route: JsValue) -> String;
    pub fn go(route: JsValue, is_new: bool);
    #[wasm_bindgen(js_name = fetchCourse)]
    pub fn fetch_course(done: JsValue);
    #[wasm_bindgen(js_name = storedKeys)]
    pub fn stored_keys(prefix: &str) -> Vec<String>;
    #[wasm_bindgen(js_name = readStored)]
    pub fn read_stored(key: &str) -> Option<String>;
    #[wasm_bindgen(js_name = writeStored)]
    pub fn write_stored(key: &str, value: Option<String>);
    pub fn point(part: &str);
    #[wasm_bindgen(js_name = bringIntoSight)]
    pub fn bring_into_sight();
    #[wasm_bindgen(js_name = onLessonKey)]
    pub fn on_lesson_key(pressed: JsValue);
}

#[wasm_bindgen]
extern "C" {
    pub fn print();
}
