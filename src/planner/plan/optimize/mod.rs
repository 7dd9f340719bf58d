//! The rewrites of Flink's planner that change what a job stores or emits.

mod cost;
mod facts;
mod prune;
mod push_down;
mod reduce;
mod remove;
mod semi_first;
mod simplify;
mod strong;
mod transpose;
mod unique;

pub use prune::prune;
pub use simplify::simplify;

use super::rel::Rel;
use super::{Config, Table, Written};
use crate::sql::Checked;

/// A filter that has moved can make a condition constant, and that can free another filter. Flink stops after five rounds.
const ROUNDS: usize = 5;

/// The tree as Flink's logical rules leave it, and the joins that they have removed.
pub fn optimize(rel: Rel, tables: &[Table], config: &Config) -> Checked<(Rel, Vec<Written>)> {
    let mut remover = remove::Remover { tables, flink: config.flink, joins: Vec::new() };
    let rel = remover.run(place_filters(rel, config)?);
    // The `HAVING` of an aggregate that has gone is a plain filter.
    Ok((push_down::push_down(rel, Vec::new(), config)?, remover.joins))
}

/// The tree with its conditions simplified, and each applied as early as Flink applies it.
fn place_filters(mut rel: Rel, config: &Config) -> Checked<Rel> {
    for _ in 0..ROUNDS {
        reduce::reduce(&mut rel, config);
        rel = push_down::push_down(rel, Vec::new(), config)?;
    }
    Ok(rel)
}
