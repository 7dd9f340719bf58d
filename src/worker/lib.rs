//! The Web Worker: passes messages to and from a [`Session`], and lets it work between them.

use joinlab_scenario::Scenario;
use joinlab_scenario::run::{Run, case};
use joinlab_scenario::workload::case::Case;
use joinlab_session::Session;
use js_sys::Date;
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageChannel, MessageEvent};

/// Names the source that the site was built from. The page refuses a worker of another build.
const BUILD: Option<&str> = option_env!("JOINLAB_BUILD");
/// How long to work before looking for a newer request, in milliseconds.
const TURN: f64 = 10.0;
const FIRST_HEAP: usize = 16 << 20;

/// Every row is an allocation, and the default allocator would take much of a run.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

#[wasm_bindgen(start)]
fn start() -> Result<(), JsValue> {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
    // The allocator grows memory by as little as it can, and a browser is slow to do that. Untouched pages cost nothing.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(FIRST_HEAP)));
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    let mut session = Session::default();
    // A message to itself lets the page's messages in between turns, without the delay of a timer.
    let channel = MessageChannel::new()?;
    let (page, alarm) = (scope.clone(), channel.port2());
    let mut alarm_set = false;
    let handler = Closure::<dyn FnMut(MessageEvent) -> Result<(), JsValue>>::new(move |event: MessageEvent| {
        let busy = if event.data().is_null() {
            alarm_set = false;
            take_turn(&mut session, &page)?
        } else {
            session.receive(serde_wasm_bindgen::from_value(event.data())?);
            true
        };
        if busy && !alarm_set {
            alarm_set = true;
            alarm.post_message(&JsValue::NULL)?;
        }
        Ok(())
    });
    let handler = handler.into_js_value();
    channel.port1().set_onmessage(Some(handler.unchecked_ref()));
    scope.set_onmessage(Some(handler.unchecked_ref()));
    scope.post_message(&BUILD.unwrap_or_default().into())
}

/// Returns whether there is more to do.
fn take_turn(session: &mut Session, page: &DedicatedWorkerGlobalScope) -> Result<bool, JsValue> {
    let until = Date::now() + TURN;
    loop {
        let busy = session.work();
        for reply in session.replies() {
            page.post_message(&serde_wasm_bindgen::to_value(&reply)?)?;
        }
        if !busy || Date::now() >= until {
            return Ok(busy);
        }
    }
}

/// For `./dev bench`, which times the program that users get. Gives the events, the rows out and the best seconds.
#[wasm_bindgen]
pub fn time_case(sql: &str, events: &str, rounds: u32) -> Option<Vec<f64>> {
    let plan = Scenario::from_sql(sql).compile().ok()?;
    let round = |_| {
        let case = Case::parse(events, &plan).ok()?;
        let (events, start) = (case.events.len(), Date::now());
        let replayed = case::replay(plan.clone(), case).ok()?;
        Some(vec![events as f64, replayed.rows_out as f64, (Date::now() - start) / 1000.0])
    };
    (0..rounds).filter_map(round).min_by(|a, b| a[2].total_cmp(&b[2]))
}

/// Likewise a bare run, with no fates, snapshots or charts. Gives the events and the seconds.
#[wasm_bindgen]
pub fn time_run(link: &str) -> Option<Vec<f64>> {
    let mut scenario = Scenario::from_link(link).ok()?;
    let (plan, start) = (scenario.compile().ok()?, Date::now());
    let mut run = Run::new(plan, &scenario).ok()?;
    // In slices, since the browser optimises a function only between its calls.
    while !run.advance(1000, &mut |_| {}) {}
    Some(vec![run.position().events as f64, (Date::now() - start) / 1000.0])
}
