//! Compare mode: keeps a run for each variant, and starts again only those that an edit has changed.

mod lineup;
mod results;

use std::rc::Rc;

pub use lineup::adopt;

use super::background::Slice;
use super::document::CompiledScenario;
use joinlab_analysis::compare::{Contender, derive, shorten};
use joinlab_core::{Message, Millis};
use joinlab_protocol::Reply;
use joinlab_scenario::{Scenario, View};
use joinlab_views::Variant;

/// Steps in one slice.
const SLICE: u64 = 1000;

/// A variant and its run, or why it has none.
type Attempt = Result<(Scenario, Contender), Message>;

#[derive(Default)]
pub struct CompareSession {
    of: Option<Rc<CompiledScenario>>,
    /// The job first. Each has the title that the charts give it.
    runs: Vec<(Message, Attempt)>,
    /// How long the workload is, if it had to be cut short.
    shortened: Option<Millis>,
    /// The last progress that the page was told, in hundredths. `None` once it has the results.
    told: Option<u32>,
}

impl CompareSession {
    /// Starts the runs for a new scenario, and gives its lineup. `None` if the scenario is the same as last time.
    #[inline(never)]
    pub fn follow(&mut self, compiled: &Rc<CompiledScenario>) -> Option<Reply> {
        if self.of.replace(compiled.clone()).is_some_and(|before| Rc::ptr_eq(&before, compiled)) {
            return None;
        }
        let (mut base, plan) = (compiled.scenario.clone(), compiled.plan());
        let variants = std::mem::take(&mut base.variants).into_iter().take(Variant::MOST);
        let variants: Vec<_> = [Variant::default()].into_iter().chain(variants).collect();
        base.view = View::default();
        base.volume = None;
        self.shortened = shorten(&mut base, plan);
        let derived: Vec<_> = variants.iter().map(|variant| derive(&base, plan, variant)).collect();
        let lineup = lineup::describe(compiled, &variants, &derived);
        let mut earlier: Vec<_> = self.runs.drain(..).filter_map(|(_, run)| run.ok()).collect();
        for (entry, derived) in lineup.entries.iter().zip(derived) {
            let run = derived.and_then(|(scenario, plan)| match earlier.iter().position(|(it, _)| *it == scenario) {
                Some(place) => Ok(earlier.swap_remove(place)),
                None => Contender::new(&scenario, plan).map(|contender| (scenario, contender)),
            });
            self.runs.push((entry.title.clone(), run));
        }
        self.told = Some(0);
        Some(Reply::Lineup(Box::new(lineup)))
    }

    #[inline(never)]
    pub fn advance(&mut self) -> Slice {
        let Some(told) = self.told else { return Slice::Idle };
        let mut contenders: Vec<_> =
            self.runs.iter_mut().filter_map(|(_, run)| Some(&mut run.as_mut().ok()?.1)).collect();
        let Some(next) = contenders.iter_mut().find(|contender| contender.run().ending().is_none()) else {
            self.told = None;
            return Slice::telling(Reply::Compared(Box::new(results::describe(self))));
        };
        next.advance(SLICE);
        let share = contenders.iter().map(|it| it.run().progress()).sum::<f64>() / contenders.len() as f64;
        self.told = Some((share * 100.0) as u32);
        if self.told == Some(told) { Slice::silent() } else { Slice::telling(Reply::Comparing(share)) }
    }
}
