//! What `www/js/learn.ts` does for the course. Each function is described there.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = joinlabHost)]
extern "C" {
    pub fn route() -> JsValue;
    pub fn href(route: JsValue) -> String;
    pub fn go(route: JsValue, is_new: bool);
    #[wasm_bindgen(js_name = fetchCourse)]
    pub fn fetch_course(done: JsValue);
    pub fn records() -> Vec<JsValue>;
    #[wasm_bindgen(js_name = storeRecord)]
    pub fn store_record(record: JsValue);
    #[wasm_bindgen(js_name = forgetRecords)]
    pub fn forget_records();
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
