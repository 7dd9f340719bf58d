//! What both pictures of rows draw: a mark for each row, lines between partners, and an axis of time.

use yew::prelude::*;

use super::Props;
use crate::scale::{Scale, clock};
use crate::text::{say, t};
use joinlab_core::Arg;
use joinlab_protocol::{Mark, TieKind};
use joinlab_views::Unit;

pub type Point = (f64, f64);

/// With more marks than this, they are drawn smaller and only the selected one has its key beside it.
pub const FEW: usize = 60;

pub fn element_id(mark: &Mark) -> String {
    format!("row-{}-{}-{}", mark.id.table, mark.id.entity, mark.id.ordinal)
}

pub fn path(class: impl Into<Classes>, data: String) -> Html {
    html! { <path class={class.into()} d={data} /> }
}

pub fn text(class: &'static str, (x, y): Point, words: String) -> Html {
    html! { <text {class} x={x.to_string()} y={y.to_string()}>{words}</text> }
}

/// An entry of the legend.
pub fn key(sample: Html, words: String) -> Html {
    html! { <span class="key"><svg aria-hidden="true">{sample}</svg>{words}</span> }
}

/// Grid lines from `top` to `bottom`, with their times below.
pub fn time_axis(scale: Scale, [top, bottom]: [f64; 2]) -> Html {
    let tick = |time: f64| {
        let x = scale.pixel(time);
        html! { <>{path("grid", format!("M{x} {top}V{bottom}"))}{text("middle", (x, bottom + 15.0), clock(time, scale.values))}</> }
    };
    scale.ticks(Unit::Duration, 88.0).into_iter().map(tick).collect()
}

/// `points` has the place of each mark. `line` gives the path between two.
pub fn ties(stage: &Props, points: &[Point], line: impl Fn(Point, Point) -> String) -> Html {
    let timeline = &stage.frame.timeline;
    let ties = timeline.ties.iter().map(|tie| {
        let marks = tie.marks.map(|place| &timeline.marks[place]);
        let kind = match tie.kind {
            TieKind::Matched => "matched",
            TieKind::Retracted => "retracted",
            TieKind::Missed => "missed",
        };
        let selected =
            marks.iter().any(|mark| Some(mark.id) == stage.view_state.inspector.selected).then_some("selected");
        let dimmed = marks.iter().all(|mark| mark.dimmed).then_some("dimmed");
        path(classes!("tie", kind, selected, dimmed), line(points[tie.marks[0]], points[tie.marks[1]]))
    });
    html! { <g class={classes!((timeline.marks.len() > FEW).then_some("many"))}>{ties.collect::<Html>()}</g> }
}

/// `caption` gives the words beside a mark. They are left out where they would cover others.
pub fn marks(stage: &Props, points: &[Point], caption: impl Fn(&Mark) -> String) -> Html {
    let timeline = &stage.frame.timeline;
    let is_few = timeline.marks.len() <= FEW;
    let mut taken: Vec<(Point, f64)> = points.iter().filter(|_| is_few).map(|point| (*point, 7.0)).collect();
    let draw = |(place, (mark, &(x, y))): (usize, (&Mark, &Point))| {
        let selected = Some(mark.id) == stage.view_state.inspector.selected;
        let words = (is_few || selected).then(|| caption(mark));
        let reach = words.as_ref().map_or(0.0, |words| 3.2 * f64::from(crate::text::width(words)));
        let is_free = |above: &f64| {
            taken.iter().all(|((u, v), other)| (u - x).abs() > reach + other || (v - y - above).abs() > 11.0)
        };
        // Lines between partners leave the first lane downwards, and enter the others from above.
        let sides =
            [-1.0, 1.0].map(|side| side * if mark.lane == 0 { 1.0 } else { -1.0 } * if selected { 19.0 } else { 15.0 });
        let offset = sides.into_iter().find(is_free).or(selected.then_some(sides[0]));
        taken.extend(offset.filter(|_| words.is_some()).map(|offset| ((x, y + offset), reach)));
        let (slug, label) = (mark.fate.map(|fate| fate.slug()), describe(stage, mark));
        let size = if is_few || selected { 1.3 } else { 0.8 };
        html! {
            <g key={element_id(mark)} id={element_id(mark)} class={classes!("mark", mark.dimmed.then_some("dimmed"))}
                role="option" aria-selected={selected.to_string()} data-mark={place.to_string()} data-fate={slug.clone()}
                transform={format!("translate({x} {y})")}>
                {title(label)}
                <circle class="halo" r={(size * 8.5).to_string()} />
                if let (Some(fate), Some(slug)) = (mark.fate, slug) {
                    <path d={fate.shape()} transform={format!("scale({size})")} ~style={format!("fill:var(--fate-{slug})")} />
                } else {
                    <circle class="ghost" r={(size * 3.5).to_string()} />
                }
                if let Some((words, offset)) = words.zip(offset) { {text("middle caption", (0.0, offset + 4.0), words)} }
            </g>
        }
    };
    timeline.marks.iter().zip(points).enumerate().map(draw).collect()
}

fn title(words: String) -> Html {
    html! { <title>{words}</title> }
}

fn describe(stage: &Props, mark: &Mark) -> String {
    let table = &stage.frame.timeline.lanes[mark.lane].name;
    let fate = mark.fate.map_or_else(|| t!("page-not-arrived"), |fate| say(&fate.label()));
    let arrival = Arg::Clock(mark.arrival);
    match mark.time.map(Arg::Clock) {
        Some(time) => t!("page-row", table = table, key = &mark.key, fate = fate, time = time, arrival = arrival),
        None => t!("page-row-untimed", table = table, key = &mark.key, fate = fate, arrival = arrival),
    }
}

/// A key, cut short if it is long.
pub fn short(key: &str) -> String {
    match key.char_indices().nth(12) {
        Some((end, _)) => format!("{}…", &key[..end]),
        None => key.to_owned(),
    }
}
