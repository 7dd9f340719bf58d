//! What the pointer and the keyboard do in a picture of rows: select, zoom, pan, and edit.

use std::cell::RefCell;
use std::rc::Rc;

use web_sys::Element;
use yew::prelude::*;

use super::marks::Point;
use super::{Props, lanes};
use crate::scale::Scale;
use crate::state::{Action, act, change_view};
use joinlab_protocol::{Change, Mark};
use joinlab_views::Unit;

/// A press that moves less than this many pixels is a click.
const SLACK: f64 = 4.0;
/// The shortest range to zoom to, in milliseconds.
const SHORTEST: f64 = 20.0;

/// Which of a row's times a move along the timeline changes.
#[derive(Clone, Copy, PartialEq)]
pub enum Moves {
    Both,
    Time,
    Arrival,
}

impl Moves {
    pub const ALL: [Self; 3] = [Self::Both, Self::Time, Self::Arrival];
}

/// Everything as it was when the pointer went down.
pub struct Drag {
    from: Point,
    row: Option<Mark>,
    across: Scale,
    range: Option<[f64; 2]>,
    moved: bool,
}

#[derive(Clone)]
pub struct Gestures {
    pub stage: Props,
    pub node: NodeRef,
    pub drag: Rc<RefCell<Option<Drag>>>,
    pub across: Scale,
    /// The axis of event time, if the picture has one apart from arrival time.
    pub up: Option<Scale>,
    pub moves: Moves,
}

/// Zooms about a time, or else about the selected row, the cursor or the middle.
pub fn zoom(stage: &Props, about: Option<f64>, factor: f64) -> Action {
    let (frame, timeline) = (&stage.frame, &stage.frame.timeline);
    let selected = selected(stage).map(Mark::at).or((!frame.at_end).then_some(frame.now));
    let whole = timeline.whole;
    change_view(move |view_state| {
        let [from, to] = view_state.range.unwrap_or(whole);
        let about = about.or(selected).filter(|time| (from..=to).contains(time)).unwrap_or(from.midpoint(to));
        let factor = factor.max(SHORTEST / (to - from));
        view_state.range = within([from, to].map(|time| about + (time - about) * factor), whole);
    })
}

/// The range slid back inside the whole, or nothing if it is the whole.
fn within([from, to]: [f64; 2], [first, last]: [f64; 2]) -> Option<[f64; 2]> {
    let shift = (first - from).max(0.0) + (last - to).min(0.0);
    (to - from < last - first - 1.0).then_some([from + shift, to + shift])
}

pub fn selected(stage: &Props) -> Option<&Mark> {
    stage.frame.timeline.marks.iter().find(|mark| Some(mark.id) == stage.view_state.inspector.selected)
}

fn select(mark: Option<&Mark>) {
    let id = mark.map(|mark| mark.id);
    act(change_view(move |view_state| view_state.inspector.selected = id));
}

impl Gestures {
    pub fn on<E: 'static>(&self, handle: fn(&Self, &E) -> Option<()>) -> Callback<E> {
        let gestures = self.clone();
        Callback::from(move |event| handle(&gestures, &event).unwrap_or_default())
    }

    fn point(&self, event: &MouseEvent) -> Option<Point> {
        let frame = self.node.cast::<Element>()?.get_bounding_client_rect();
        Some((f64::from(event.client_x()) - frame.left(), f64::from(event.client_y()) - frame.top()))
    }

    fn can_edit(&self) -> bool {
        self.stage.job.editable && self.stage.job.problem.is_none()
    }

    pub fn press(&self, event: &PointerEvent) -> Option<()> {
        let from = self.point(event).filter(|_| event.button() == 0)?;
        let mark = event.target_unchecked_into::<Element>().closest("[data-mark]").ok()?;
        let place = mark.and_then(|mark| mark.get_attribute("data-mark")?.parse::<usize>().ok());
        let row = place.and_then(|place| self.stage.frame.timeline.marks.get(place).cloned());
        if row.is_some() {
            select(row.as_ref());
        }
        self.drag.replace(Some(Drag {
            from,
            row,
            across: self.across,
            range: self.stage.view_state.range,
            moved: false,
        }));
        self.node.cast::<Element>()?.set_pointer_capture(event.pointer_id()).ok()
    }

    pub fn drag(&self, event: &PointerEvent) -> Option<()> {
        let (mut drag, (x, y)) = (self.drag.borrow_mut(), self.point(event)?);
        let drag = drag.as_mut().filter(|it| it.moved || (x - it.from.0).hypot(y - it.from.1) >= SLACK)?;
        let (dx, dy, across) = (x - drag.from.0, y - drag.from.1, drag.across);
        let starts = !std::mem::replace(&mut drag.moved, true);
        let Some(row) = drag.row.as_ref().filter(|_| self.can_edit()) else {
            drag.row = None;
            self.pan(across.values, -dx * across.per_pixel());
            return Some(());
        };
        if starts {
            // The axis would otherwise stretch with the row, and carry it away from the pointer.
            act(change_view(move |view_state| view_state.range = Some(across.values)));
        }
        let step = across.step(Unit::Duration, 1.0);
        let snap = |scale: Scale, pixels: f64| (pixels * scale.per_pixel() / step).round() * step;
        match self.up {
            Some(up) => move_row(row, snap(up, dy), snap(across, dx)),
            None => self.shift(row, snap(across, dx)),
        }
        Some(())
    }

    pub fn release(&self, event: &PointerEvent) -> Option<()> {
        let is_click = self.drag.borrow().as_ref().is_some_and(|drag| !drag.moved && drag.row.is_none());
        self.cancel(event);
        let (x, y) = self.point(event).filter(|_| is_click)?;
        match self.lane_at(y) {
            Some(lane) if !lane.density.is_empty() => act(zoom(&self.stage, Some(self.across.value(x)), 0.125)),
            _ if self.can_edit() => {}
            _ => select(None),
        }
        Some(())
    }

    pub fn cancel(&self, _: &PointerEvent) -> Option<()> {
        let Drag { range, .. } = self.drag.take().filter(|drag| drag.moved && drag.row.is_some())?;
        act(change_view(move |view_state| view_state.range = range));
        Some(())
    }

    pub fn double_click(&self, event: &MouseEvent) -> Option<()> {
        let (x, y) = self.point(event).filter(|_| self.can_edit())?;
        let at = self.across.value(x);
        let is_on_row = selected(&self.stage).is_some_and(|mark| (self.across.pixel(mark.at()) - x).abs() < 12.0);
        let (table, step) = (self.lane_at(y).filter(|_| !is_on_row)?.table, self.across.step(Unit::Duration, 1.0));
        act(Action::Change(Change::AddRow { table, at: (at / step).round() * step }));
        Some(())
    }

    fn lane_at(&self, y: f64) -> Option<&joinlab_protocol::Lane> {
        let height = self.node.cast::<Element>().filter(|_| self.up.is_none())?.client_height();
        lanes::lane_at(&self.stage.frame.timeline, height.into(), y)
    }

    pub fn wheel(&self, event: &WheelEvent) -> Option<()> {
        event.prevent_default();
        let (dx, dy, (x, _)) = (event.delta_x(), event.delta_y(), self.point(event)?);
        if dx.abs() > dy.abs() {
            self.pan(self.stage.view_state.range?, dx * self.across.per_pixel());
        } else {
            act(zoom(&self.stage, Some(self.across.value(x)), (dy.clamp(-120.0, 120.0) / 240.0).exp()));
        }
        Some(())
    }

    pub fn key(&self, event: &KeyboardEvent) -> Option<()> {
        let key = Some(event.key()).filter(|_| !(event.ctrl_key() || event.meta_key() || event.alt_key()))?;
        let (range, row) = (self.across.values, selected(&self.stage).filter(|_| self.can_edit()));
        let sign = if matches!(&*key, "ArrowLeft" | "ArrowUp" | "PageUp") { -1.0 } else { 1.0 };
        match &*key {
            "ArrowLeft" | "ArrowRight" if event.shift_key() => {
                self.shift(row?, sign * self.across.step(Unit::Duration, 12.0));
            }
            "ArrowLeft" | "ArrowRight" => select(Some(self.neighbour(0, sign)?)),
            "ArrowUp" | "ArrowDown" => select(Some(self.neighbour(sign as isize, 0.0)?)),
            "PageUp" | "PageDown" => self.pan(range, sign * (range[1] - range[0]) / 2.0),
            "+" | "=" => act(zoom(&self.stage, None, 0.5)),
            "-" => act(zoom(&self.stage, None, 2.0)),
            "0" => act(change_view(|view_state| view_state.range = None)),
            "Delete" | "Backspace" => act(Action::Change(Change::DeleteRow(row?.id))),
            "Escape" => select(None),
            _ => return None,
        }
        event.prevent_default();
        Some(())
    }

    /// The nearest mark so many lanes down that lies in this direction. With no row selected, the first.
    fn neighbour(&self, lanes: isize, sign: f64) -> Option<&Mark> {
        let marks = &self.stage.frame.timeline.marks;
        let Some(from) = selected(&self.stage) else { return marks.first() };
        let ahead =
            |mark: &Mark| (sign * (mark.at() - from.at()), sign * (f64::from(mark.rank) - f64::from(from.rank)));
        let lane = marks.iter().filter(|mark| Some(mark.lane) == from.lane.checked_add_signed(lanes));
        let distance = |mark: &Mark| ((mark.at() - from.at()).abs() as u64, mark.rank.abs_diff(from.rank));
        lane.filter(|mark| sign == 0.0 || ahead(mark) > (0.0, 0.0)).min_by_key(|mark| distance(mark))
    }

    fn pan(&self, range: [f64; 2], by: f64) {
        let range = within(range.map(|time| time + by), self.stage.frame.timeline.whole);
        act(change_view(move |view_state| view_state.range = range));
    }

    fn shift(&self, row: &Mark, by: f64) {
        match self.moves {
            Moves::Time if row.time.is_some() => move_row(row, by, 0.0),
            Moves::Arrival => move_row(row, 0.0, by),
            _ => move_row(row, by, by),
        }
    }
}

fn move_row(row: &Mark, time: f64, arrival: f64) {
    let (time, arrival) = (row.time.map(|old| old + time), row.arrival + arrival);
    act(Action::Change(Change::MoveRow { id: row.id, time, arrival }));
}
