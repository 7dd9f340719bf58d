//! Compare mode: the job and its variants side by side, their charts, and the rows on which they differ.

mod differences;
mod variants;

use yew::prelude::*;

use super::charts::Charts;
use super::parts::empty_workspace;
use super::state::{Shared, State};
use super::text::say;
use joinlab_protocol::compare::{Comparison, Entry, Lineup, letter};
use joinlab_protocol::{Chart, Job};

/// The results stay in sight until newer ones come, so they may be of an earlier lineup.
#[derive(Default)]
pub struct Compared {
    pub lineup: Lineup,
    pub results: Comparison,
    pub charts: Shared<Vec<Chart>>,
    /// The share of the runs that has been computed, until all has.
    pub progress: Option<f64>,
}

impl Compared {
    pub fn line_up(&mut self, lineup: Lineup) {
        // Figures must never stand under another variant's heading.
        if lineup.entries.len() != self.lineup.entries.len() {
            *self = Self::default();
        }
        self.lineup = lineup;
        self.progress = Some(0.0);
    }

    pub fn finish(&mut self, mut results: Comparison) {
        self.charts = Shared::new(std::mem::take(&mut results.charts));
        self.results = results;
        self.progress = None;
    }
}

pub fn view(state: &State, job: &Job) -> Html {
    let Compared { lineup, results, charts, progress } = &state.compared;
    if lineup.entries.is_empty() || job.operators.is_empty() {
        return empty_workspace(job);
    }
    let now = state.frame.as_ref().filter(|frame| !frame.at_end).map_or(f64::MAX, |frame| frame.now);
    let end = charts.first().and_then(|chart| chart.times.last().copied()).unwrap_or_default();
    html! {
        <div class={classes!("workspace", "compare", job.problem.is_some().then_some("outdated"))} aria-busy={progress.is_some().to_string()}>
            {variants::view(state, job)}
            if lineup.entries.len() > 1 {
                if !charts.is_empty() { <Charts charts={charts.clone()} now={now.min(end)} /> }
                {differences::view(lineup, results)}
            }
        </div>
    }
}

/// A variant's letter, in the colour of its lines, and its title.
fn heading(place: usize, entry: &Entry) -> Html {
    html! { <><b class="letter" ~style={colour(place)}>{letter(place)}</b><span class="title">{say(&entry.title)}</span></> }
}

fn colour(place: usize) -> String {
    format!("--own:var(--series-{place})")
}
