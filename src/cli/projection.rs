//! A projection, for people and for programs.

use serde::Serialize;

use crate::terminal::english;
use joinlab_core::{Arg, Message, msg};
use joinlab_protocol::projection::{bytes, interval, rows, skew};
use joinlab_views::{Estimate, HotKey, Level, LookupLoad, OperatorLoad, Projection, rough};

/// `docs/scale.md` defines each field.
#[derive(Serialize)]
pub struct Projected<'a> {
    one_in: u32,
    period: i64,
    steady_state: bool,
    warning: Option<String>,
    guessed: &'a [String],
    state_rows: Level,
    state_bytes: Level,
    output_rate: f64,
    query_rate: f64,
    operators: Vec<Operator<'a>>,
    lookups: &'a [LookupLoad],
    method: Vec<String>,
}

#[derive(Serialize)]
struct Operator<'a> {
    name: String,
    state_rows: Level,
    state_bytes: Level,
    output_rate: f64,
    subtasks: &'a [f64],
    hot_keys: &'a [HotKey],
}

impl<'a> From<&'a Projection> for Projected<'a> {
    fn from(projection: &'a Projection) -> Self {
        let Projection { one_in, state_rows, state_bytes, output_rate, query_rate, ref lookups, .. } = *projection;
        let operator = |it: &'a OperatorLoad| Operator {
            name: english(&it.label),
            state_rows: it.rows,
            state_bytes: it.bytes,
            output_rate: it.output_rate,
            subtasks: &it.subtasks,
            hot_keys: &it.hot_keys,
        };
        let operators = projection.operators.iter().map(operator).collect();
        let method = projection.method.iter().map(english).collect();
        Self {
            one_in,
            period: projection.period,
            steady_state: projection.unsteady.is_none(),
            warning: projection.unsteady.as_ref().map(english),
            guessed: &projection.guessed,
            state_rows,
            state_bytes,
            output_rate,
            query_rate,
            operators,
            lookups,
            method,
        }
    }
}

pub fn text(projection: &Projection) -> String {
    let mut lines = vec![english(&msg!("scale-cli-title"))];
    let mut add = |depth: usize, line: &Message| lines.push(format!("{}{}", "  ".repeat(depth), english(line)));
    if let Some(warning) = &projection.unsteady {
        add(1, warning);
    }
    for operator in &projection.operators {
        add(1, &state(operator.label.clone(), operator.rows, operator.bytes));
        skew(operator).iter().for_each(|sentence| add(2, sentence));
    }
    if projection.operators.len() > 1 {
        add(1, &state(msg!("scale-cli-total"), projection.state_rows, projection.state_bytes));
    }
    for it in &projection.lookups {
        let (queries, peak, size) = (rough(it.queries), rough(it.peak_queries), bytes(it.cache_bytes));
        let (table, hits, stale) = (&it.table, Arg::Share(it.hit_rate), Arg::Share(it.stale_share));
        add(
            1,
            &msg!(
                "scale-cli-lookup",
                table = table,
                queries = queries,
                peak = peak,
                hits = hits,
                stale = stale,
                bytes = size
            ),
        );
    }
    add(1, &msg!("scale-cli-output", rate = rough(projection.output_rate)));
    let method: Vec<_> = projection.method.iter().map(english).collect();
    format!("{}\n\n{}", lines.join("\n"), method.join("\n"))
}

fn state(name: Message, held: Level, size: Level) -> Message {
    let show = |estimate: Estimate, unit| interval(estimate, unit).map_or_else(|| unit(estimate.value), Arg::from);
    let (held, peak, mean) = (show(held.peak, rows), show(size.peak, bytes), show(size.mean, bytes));
    msg!("scale-cli-state", name = name, rows = held, bytes = peak, mean = mean)
}
