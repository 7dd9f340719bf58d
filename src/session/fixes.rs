//! Runs the fixes that the page shows, in the background, and tells the page what each would change.

use joinlab_analysis::proof::Prover;
use joinlab_planner::sql;
use joinlab_protocol::{Fix, Patch, Remark, Reply};
use joinlab_scenario::Scenario;

/// Steps in one slice.
const SLICE: u64 = 500;

/// A fix of `script`, as the page gets it.
pub fn describe(fix: &sql::Fix, script: &str) -> Fix {
    let patch = (!fix.edits.is_empty()).then(|| Patch { before: script.into(), after: sql::apply(script, &fix.edits) });
    Fix { label: fix.label.clone(), patch }
}

fn patches<'a>(remarks: impl Iterator<Item = &'a Remark>) -> Vec<Patch> {
    remarks.filter_map(|remark| remark.fix.as_ref()?.patch.clone()).collect()
}

#[derive(Default)]
pub struct Proofs {
    /// The fixes under the editor.
    of_job: Vec<Patch>,
    of_story: Option<Patch>,
    /// Those whose proofs the page has.
    proved: Vec<Patch>,
    prover: Option<Prover>,
}

impl Proofs {
    /// Notes the fixes in a reply on its way to the page. A new job cancels all work for the one before.
    pub fn follow(&mut self, reply: &Reply) {
        match reply {
            Reply::Job(job) => {
                *self = Self { of_job: patches(job.problem.iter().chain(&job.advice)), ..Self::default() };
            }
            Reply::Advice(advice) => self.of_job = patches(advice.iter()),
            Reply::Frame(_, answer) => {
                self.of_story = answer.story.as_ref().and_then(|story| story.fix.as_ref()?.patch.clone());
            }
            _ => {}
        }
    }

    /// Does one slice, and gives its replies. `None` if there is nothing to prove.
    pub fn advance(&mut self, scenario: &Scenario) -> Option<Vec<Reply>> {
        // While the SQL has an error, the story is of an earlier text, and its fix cannot be applied.
        let is_due = |patch: &&Patch| patch.before == scenario.sql && !self.proved.contains(patch);
        let patch = self.of_job.iter().chain(&self.of_story).find(is_due)?;
        let prover = self.prover.get_or_insert_with(|| Prover::new(scenario));
        let Some(proof) = prover.advance(&patch.after, SLICE) else { return Some(Vec::new()) };
        self.proved.push(patch.clone());
        Some(vec![Reply::Proved(patch.clone(), Box::new(proof))])
    }
}
