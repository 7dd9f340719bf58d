//! The modelled cluster: that its figures come out as queueing says, and that its failures do what Flink's do.

mod capacity;
mod controls;
mod lookups;
mod restarts;
mod watermarks;

use joinlab_analysis::diagnosis::{Diagnosis, Spell};
use joinlab_core::{Millis, Moment, Row};
use joinlab_protocol::text::english;
use joinlab_scenario::Scenario;
use joinlab_scenario::run::{ClusterTotals, Ending, Player, Totals};
use joinlab_scenario::workload::START;

use crate::workloads::Job;

impl Job {
    /// Turns controls, whose ids are given without `cluster.`.
    fn tuned(self, controls: &[(&str, f64)]) -> Self {
        controls.iter().fold(self, |job, (id, value)| {
            Self::new(job.scenario.with_control(&job.plan, &format!("cluster.{id}"), *value).unwrap())
        })
    }

    fn instant(&self) -> Self {
        Self::new(Scenario { cluster: None, ..self.scenario.clone() })
    }

    fn play(&self) -> Played {
        let (mut player, mut output) = (Player::with_budget(self.run(), u64::MAX, 0), Vec::new());
        assert!(player.compute(u64::MAX, &mut |step| output.extend_from_slice(step.output)));
        let totals = player.head().totals();
        let diagnosis = Diagnosis::of(player.series(), Moment::END, player.head().engine(), &self.scenario.workload);
        Played { cluster: totals.cluster.clone().unwrap_or_default(), totals, player, output, diagnosis }
    }
}

struct Played {
    player: Player,
    output: Vec<Row>,
    totals: Totals,
    cluster: ClusterTotals,
    diagnosis: Option<Diagnosis>,
}

impl Played {
    /// The short stretch that ends this long after the start.
    fn spell(&self, at: Millis) -> Spell<'_> {
        let samples = self.player.series();
        let moment = samples.iter().rfind(|sample| sample.moment.at <= START + at).unwrap().moment;
        Spell::at(samples, moment).unwrap()
    }

    /// Rows a second, by subtask.
    fn rates(&self, chain: usize, at: Millis) -> Vec<f64> {
        self.spell(at).shares(chain).iter().map(|shares| shares.rate).collect()
    }

    fn kind(&self) -> &str {
        self.diagnosis.as_ref().map_or("", |diagnosis| diagnosis.kind)
    }

    fn sentence(&self) -> String {
        english(&self.diagnosis.as_ref().unwrap().sentence())
    }

    /// Empty if it ran to its end.
    fn failure(&self) -> String {
        match self.player.head().ending().unwrap() {
            Ending::Drained => String::new(),
            Ending::Stopped(cause) | Ending::Failed(cause) => english(cause),
        }
    }

    fn sorted(&self) -> Vec<String> {
        let mut rows: Vec<_> = self.output.iter().map(|row| format!("{row:?}")).collect();
        rows.sort();
        rows
    }

    fn distinct(&self) -> Vec<String> {
        let mut rows = self.sorted();
        rows.dedup();
        rows
    }
}

#[track_caller]
fn assert_says(text: &str, part: &str) {
    assert!(text.contains(part), "“{text}” lacks “{part}”");
}
