//! The match rate and the breakdown by fate, for `joinlab run`.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::terminal::english;
use joinlab_analysis::{Breakdown, Ledger, main_join};
use joinlab_core::{Moment, msg};
use joinlab_planner::plan::{Join, NodeId};
use joinlab_protocol::text::number;
use joinlab_views::Fate;

#[derive(Serialize)]
pub struct Fates {
    /// The main join's.
    match_rate: Option<f64>,
    /// 1 unless the counts of `joins` are of a sample of keys.
    sample_one_in: u32,
    joins: Vec<JoinFates>,
}

#[derive(Serialize)]
struct JoinFates {
    operator: &'static str,
    inputs: [String; 2],
    match_rate: Option<f64>,
    /// The match rate's denominator.
    match_rate_of: u64,
    fates: BTreeMap<Fate, u64>,
}

pub fn summary(ledger: &Ledger) -> Fates {
    let join = |(_, join, breakdown): (NodeId, &Join, Breakdown)| JoinFates {
        operator: join.operator(),
        inputs: join.written.names.clone(),
        match_rate: breakdown.match_rate.share(),
        match_rate_of: breakdown.match_rate.of,
        fates: breakdown.parts().collect(),
    };
    let main = main_join(ledger.plan()).map(|join| ledger.at(Moment::END).breakdown(join));
    Fates {
        match_rate: main.and_then(|breakdown| breakdown.match_rate.share()),
        sample_one_in: ledger.sample().one_in,
        joins: breakdowns(ledger).map(join).collect(),
    }
}

/// A paragraph for each join.
pub fn paragraphs(ledger: &Ledger) -> impl Iterator<Item = String> {
    let paragraph = |(id, join, breakdown): (NodeId, &Join, Breakdown)| {
        let [left, right] = &join.written.names;
        let title = msg!("why-join", operator = join.operator(), left = left, right = right);
        let sentences = [title, ledger.describe(id, breakdown.match_rate)].map(|sentence| english(&sentence));
        let parts =
            breakdown.parts().map(|(fate, count)| format!("{:>9}  {}", number(count as f64), english(&fate.label())));
        sentences.into_iter().chain(parts).collect::<Vec<_>>().join("\n")
    };
    let notes = ledger.sample().label().into_iter().chain(ledger.cut_short());
    breakdowns(ledger).map(paragraph).chain(notes.map(|note| english(&note)))
}

fn breakdowns(ledger: &Ledger) -> impl Iterator<Item = (NodeId, &Join, Breakdown)> {
    let covered = ledger.plan().joins().filter(|(id, _)| ledger.covers(*id));
    covered.map(|(id, join)| (id, join, ledger.at(Moment::END).breakdown(id)))
}
