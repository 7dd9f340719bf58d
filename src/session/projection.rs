//! Projects the scenario to its production volume, in the background.

use std::rc::Rc;

use super::background::Slice;
use super::document::CompiledScenario;
use joinlab_analysis::scale::{EVENTS, Projector};
use joinlab_protocol::Reply;

/// Steps in one slice.
const SLICE: u64 = 2000;

#[derive(Default)]
pub struct ProjectionSession {
    /// The scenario that is being projected, or whose projection the page has.
    subject: Option<Rc<CompiledScenario>>,
    /// `None` once it has finished.
    projector: Option<Projector>,
    /// The last progress that the page was told, in twentieths.
    told: u32,
}

impl ProjectionSession {
    #[inline(never)]
    pub fn advance(&mut self, compiled: &Rc<CompiledScenario>) -> Slice {
        if !self.subject.as_ref().is_some_and(|subject| Rc::ptr_eq(subject, compiled)) {
            *self = Self { subject: Some(compiled.clone()), projector: None, told: 0 };
            return Slice::telling(match Projector::new(&compiled.scenario, EVENTS) {
                Ok(projector) => Reply::Projecting(self.projector.insert(projector).progress()),
                Err(cause) => Reply::Projected(Box::new(Err(cause))),
            });
        }
        let Some(projector) = &mut self.projector else { return Slice::Idle };
        if let Some(answer) = projector.advance(SLICE) {
            self.projector = None;
            return Slice::telling(Reply::Projected(Box::new(answer)));
        }
        let share = projector.progress();
        let twentieths = (share * 20.0) as u32;
        if twentieths == self.told {
            return Slice::silent();
        }
        self.told = twentieths;
        Slice::telling(Reply::Projecting(share))
    }
}
