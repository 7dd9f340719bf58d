//! The match rate and the breakdown by fate, for `joinlab run`.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::terminal::english;
use joinlab_analysis::{Breakdown, Ledger};
use joinlab_core::{Moment, msg};
use joinlab_planner::plan::{Join, NodeId};
use joinlab_protocol::text::number;
use joinlab_views::Fate;

#[derive(Serialize)]
pub struct Fates {
    /// The whole job's. It and those of `joins` count every row.
    match_rate: Option<f64>,
    match_rate_of: u64,
    /// 1 unless the `fates` of `joins` are of a sample of keys.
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
    let view = ledger.at(Moment::END);
    let join = |(id, join): (NodeId, &Join)| JoinFates {
        operator: join.operator(),
        inputs: join.written.names.clone(),
        match_rate: view.match_rate(Some(id)).share(),
        match_rate_of: view.match_rate(Some(id)).of,
        fates: fates_at(ledger, id).collect(),
    };
    Fates {
        match_rate: view.match_rate(None).share(),
        match_rate_of: view.match_rate(None).of,
        sample_one_in: ledger.sample().one_in,
        joins: ledger.plan().joins().map(join).collect(),
    }
}

/// A paragraph for each join, after one for the whole job if there are several.
pub fn paragraphs(ledger: &Ledger) -> impl Iterator<Item = String> {
    let view = ledger.at(Moment::END);
    let paragraph = move |(id, join): (NodeId, &Join)| {
        let [left, right] = &join.written.names;
        let title = msg!("why-join", operator = join.operator(), left = left, right = right);
        let sentences = [title, ledger.describe(id, view.match_rate(Some(id)))].map(|sentence| english(&sentence));
        let parts = fates_at(ledger, id)
            .map(|(fate, count)| format!("{:>9}  {}", number(count as f64), english(&fate.label())));
        sentences.into_iter().chain(parts).collect::<Vec<_>>().join("\n")
    };
    let job = (ledger.plan().joins().count() > 1).then(|| english(&ledger.describe_job(view.match_rate(None))));
    let notes = ledger.sample().label().into_iter().chain(ledger.cut_short());
    job.into_iter().chain(ledger.plan().joins().map(paragraph)).chain(notes.map(|note| english(&note)))
}

/// There are none for a join whose key a sample does not follow.
fn fates_at(ledger: &Ledger, join: NodeId) -> impl Iterator<Item = (Fate, u64)> {
    let breakdown = if ledger.covers(join) { ledger.at(Moment::END).breakdown(join) } else { Breakdown::default() };
    breakdown.parts().collect::<Vec<_>>().into_iter()
}
