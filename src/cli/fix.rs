//! Fixes as `explain` and `why` print them: each is run first, as on the page.

use serde_json::{Value, json};

use crate::terminal::english;
use joinlab_analysis::proof::Prover;
use joinlab_core::msg;
use joinlab_planner::sql::{self, Fix};
use joinlab_scenario::Scenario;
use joinlab_scenario::secrets::local::mask_sql;
use joinlab_views::proof::{Proof, Verdict};

pub struct Fixes<'a> {
    scenario: &'a Scenario,
    prover: Prover,
    /// The proofs so far, by the fixed script.
    proofs: Vec<(String, Proof)>,
    most_runs: usize,
}

pub struct ProvedFix {
    sql: String,
    proof: Proof,
}

impl<'a> Fixes<'a> {
    /// After `most_runs` different fixes, the others say that they were not run.
    pub fn new(scenario: &'a Scenario, most_runs: usize) -> Self {
        Self { scenario, prover: Prover::new(scenario), proofs: Vec::new(), most_runs }
    }

    /// `None` for a fix that only says what to do.
    pub fn prove(&mut self, fix: &Fix) -> Option<ProvedFix> {
        if fix.edits.is_empty() {
            return None;
        }
        let sql = sql::apply(&self.scenario.sql, &fix.edits);
        let proof = match self.proofs.iter().find(|(known, _)| *known == sql) {
            Some((_, proof)) => proof.clone(),
            None if self.proofs.len() == self.most_runs => {
                let summary = msg!("proof-not-run", count = self.most_runs);
                Proof { verdict: Verdict::Unproved, summary, trials: Vec::new() }
            }
            None => {
                let proof = self.prover.prove(&sql);
                self.proofs.push((sql.clone(), proof.clone()));
                proof
            }
        };
        Some(ProvedFix { sql, proof })
    }
}

impl ProvedFix {
    pub fn lines(&self) -> Vec<String> {
        self.proof.sentences().iter().map(english).collect()
    }

    /// The fixed script, unless the fix is withheld. It has no secrets, as this output ends up in CI logs.
    pub fn sql(&self) -> Option<String> {
        self.proof.is_offered().then(|| mask_sql(&self.sql))
    }

    pub fn proof_json(&self) -> Value {
        json!({ "verdict": self.proof.verdict, "text": self.lines().join(" "), "trials": self.proof.trials })
    }
}
