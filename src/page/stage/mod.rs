//! The large picture: the timeline, event time against arrival time, the dataflow, or the cluster.

mod clocks;
pub mod cluster;
mod dataflow;
mod gestures;
mod lanes;
mod marks;

use yew::prelude::*;

use super::parts::{Icon, glyph, icon, icon_button, select, tabs, use_size};
use super::scale::clock;
use super::state::{Action, Shared, change_view, on};
use super::text::{say, t};
use gestures::{Gestures, Moves};
use joinlab_protocol::{Change, Frame, Job, Picture, ViewState, Watermark};
use joinlab_views::Fate;

#[derive(Clone, Properties, PartialEq)]
pub struct Props {
    pub job: Shared<Job>,
    pub frame: Shared<Frame>,
    pub view_state: ViewState,
}

#[function_component]
pub fn Stage(props: &Props) -> Html {
    let moves = use_state_eq(|| Moves::Both);
    let pictures = [
        (Picture::Timeline, t!("page-timeline")),
        (Picture::Clocks, t!("page-clocks")),
        (Picture::Dataflow, t!("page-dataflow")),
        (Picture::Cluster, t!("cluster-title")),
    ];
    let picture = props.view_state.picture;
    let name = pictures[picture as usize].1.clone();
    html! {
        <section class="panel stage" aria-label={t!("page-stage")}>
            <div class="panel-head">
                {tabs(t!("page-stage"), &pictures, picture, on(|picture| change_view(move |view_state| view_state.picture = picture)))}
                <span class="spacer" />
                if picture == Picture::Cluster {
                    {cluster::tools(&props.frame)}
                } else if picture != Picture::Dataflow {
                    {tools(props, &moves)}
                }
            </div>
            <div class="stage-body" role="tabpanel" aria-label={name}>
                if picture == Picture::Dataflow {
                    <dataflow::Dataflow ..props.clone() />
                } else if picture == Picture::Cluster {
                    {cluster::view(props)}
                } else {
                    <div class="with-labels">
                        if picture == Picture::Timeline { {lanes::labels(props)} }
                        <Plot stage={props.clone()} moves={*moves} />
                    </div>
                    {legend(props)}
                }
            </div>
        </section>
    }
}

#[derive(Properties, PartialEq)]
struct PlotProps {
    stage: Props,
    moves: Moves,
}

/// Either picture of rows. To a keyboard or a screen reader it is a list of them.
#[function_component]
fn Plot(PlotProps { stage, moves }: &PlotProps) -> Html {
    let (node, drag) = (use_node_ref(), use_mut_ref(|| None));
    let (size, timeline) = (use_size(&node), &stage.frame.timeline);
    let (across, up) = match stage.view_state.picture {
        Picture::Clocks => (clocks::across(timeline, size), Some(clocks::up(timeline, size))),
        _ => (lanes::across(timeline, size), None),
    };
    let gestures = Gestures { stage: stage.clone(), node: node.clone(), drag, across, up, moves: *moves };
    let selected = gestures::selected(stage);
    html! {
        <div ref={node} class={classes!("picture", stage.job.editable.then_some("editable"))} tabindex="0" role="listbox"
            aria-label={t!("page-rows")} aria-description={t!("page-rows-keys")}
            aria-activedescendant={selected.map(marks::element_id)}
            onpointerdown={gestures.on(Gestures::press)} onpointermove={gestures.on(Gestures::drag)}
            onpointerup={gestures.on(Gestures::release)} onpointercancel={gestures.on(Gestures::cancel)}
            onwheel={gestures.on(Gestures::wheel)} onkeydown={gestures.on(Gestures::key)}
            ondblclick={gestures.on(Gestures::double_click)}>
            if size.0 > 0.0 { <svg role="none">{if up.is_some() { clocks::view(stage, size) } else { lanes::view(stage, size) }}</svg> }
        </div>
    }
}

fn tools(props: &Props, moves: &UseStateHandle<Moves>) -> Html {
    let zoom = |factor| {
        let stage = props.clone();
        on(move |_| gestures::zoom(&stage, None, factor))
    };
    let names = [t!("page-moves-both"), t!("page-moves-time"), t!("page-moves-arrival")];
    let setter = moves.setter();
    let pick = Callback::from(move |place: usize| setter.set(Moves::ALL[place]));
    html! {
        <div class="row tools">
            if props.job.editable {
                if let Some(id) = gestures::selected(props).map(|mark| mark.id) {
                    <button class="quiet" onclick={on(move |_| Action::Change(Change::DeleteRow(id)))}>
                        {icon(Icon::Trash)}{t!("page-delete-row")}
                    </button>
                }
                {select(t!("page-moves"), names, **moves as usize, pick)}
            }
            {icon_button(Icon::ZoomOut, t!("page-zoom-out"), zoom(3.0))}
            {icon_button(Icon::ZoomIn, t!("page-zoom-in"), zoom(1.0 / 3.0))}
            {icon_button(Icon::Fit, t!("page-zoom-fit"), on(|_| change_view(|view_state| view_state.range = None)))}
        </div>
    }
}

/// Explains what is in the picture now, and no more. A fate's entry shows its rows alone.
fn legend(props: &Props) -> Html {
    let (timeline, filter) = (&props.frame.timeline, props.view_state.inspector.fate);
    let is_drawn = |fate: &Fate| Some(*fate) == filter || timeline.marks.iter().any(|mark| mark.fate == Some(*fate));
    let entry = |fate: Fate| {
        let onclick = on(move |_| {
            change_view(move |view_state| view_state.inspector.fate = Some(fate).filter(|_| filter != Some(fate)))
        });
        html! {
            <button class="chip" aria-pressed={(filter == Some(fate)).to_string()} {onclick}>
                {glyph(fate)}{say(&fate.label())}
            </button>
        }
    };
    html! {
        <div class="legend">
            {for Fate::ALL.into_iter().filter(is_drawn).map(entry)}
            if props.view_state.picture == Picture::Timeline { {lanes::legend(timeline)} } else { {clocks::legend(timeline)} }
            if let Some(note) = &timeline.note { <span class="muted">{say(note)}</span> }
        </div>
    }
}

fn watermark_text(watermark: Watermark, range: [f64; 2]) -> String {
    match watermark {
        Watermark::Unset => t!("page-watermark-unset"),
        Watermark::At(time) => t!("page-watermark", time = clock(time, range)),
        Watermark::End => t!("page-watermark-end"),
    }
}
