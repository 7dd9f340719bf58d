//! The Why tab: the breakdown by fate, the rows behind it, and the selected row's story.

use super::Inquiry;
use super::changelog::{input_link, link};
use super::lists::{Outline, clock, heading, value};
use crate::fixes;
use joinlab_analysis::{RowIndex, name, shown_join};
use joinlab_core::{Message, msg};
use joinlab_planner::plan::{Join, NodeId};
use joinlab_protocol::inspector::{Answer, Breakdown, Cell, Choice, Line, Related, Story, StoryStep, Tab, Target};
use joinlab_views::Fate;

/// A story links to this many of the output rows that its row went into.
const OUTPUTS_LINKED: usize = 6;

pub fn answer(inquiry: Inquiry) -> Answer {
    let (view, join) = (inquiry.view, join(inquiry));
    let choice = |(id, it): (NodeId, &Join)| Choice { id, label: join_label(it), chosen: Some(id) == join };
    let fate = |row: RowIndex| join.and_then(|join| view.fate(join, row));
    let shown = |row: &RowIndex| match (inquiry.query.fate, fate(*row)) {
        (Some(wanted), fate) => fate == Some(wanted),
        (None, fate) => fate.is_some() || join.is_none() || searching(inquiry),
    };
    let rows: Vec<_> = if searching(inquiry) {
        view.find(&inquiry.query.search).filter(shown).collect()
    } else {
        (0..view.rows().len() as RowIndex).filter(shown).collect()
    };
    let columns =
        [msg!("inspector-row"), msg!("inspector-fate"), msg!("inspector-event-time"), msg!("inspector-arrival")];
    let empty = match inquiry.query.fate {
        _ if searching(inquiry) => msg!("inspector-no-such-key", key = inquiry.query.search.trim()),
        Some(_) => msg!("inspector-no-such-fate"),
        None => msg!("inspector-no-rows"),
    };
    let outline =
        Outline { place: 0, title: msg!("inspector-rows"), empty, columns: columns.map(heading).into(), log: false };
    Answer {
        choices: view.ledger.plan().joins().map(choice).collect(),
        breakdown: join.map(|join| breakdown(inquiry, join)),
        lists: vec![outline.fill(inquiry, &rows, |_, row| line(inquiry, *row, fate(*row).or(view.last_fate(*row))))],
        ..Answer::default()
    }
}

pub fn join_label(join: &Join) -> Message {
    let [left, right] = &join.written.names;
    msg!("why-join", operator = join.operator(), left = left, right = right)
}

fn join(inquiry: Inquiry) -> Option<NodeId> {
    shown_join(inquiry.view.ledger.plan(), inquiry.query.join)
}

fn searching(inquiry: Inquiry) -> bool {
    !inquiry.query.search.trim().is_empty()
}

fn breakdown(inquiry: Inquiry, join: NodeId) -> Breakdown {
    let breakdown = inquiry.view.breakdown(join);
    let parts = breakdown.parts().map(|(fate, count)| (fate, count as u32)).collect();
    Breakdown { match_rate: inquiry.view.ledger.describe(join, inquiry.view.match_rate(Some(join))), parts }
}

fn line(inquiry: Inquiry, row: RowIndex, fate: Option<Fate>) -> Line {
    let input = &inquiry.view.rows()[row as usize];
    let time = input.time.map(|time| Cell::Message(clock(inquiry, time.0)));
    let blank = || Cell::Text(String::new());
    Line {
        cells: vec![
            Cell::Message(name(inquiry.view, row)),
            fate.map_or_else(blank, Cell::Fate),
            time.unwrap_or_else(blank),
            Cell::Message(clock(inquiry, input.arrival.0)),
        ],
        target: Target { row: Some(input.id), output: None },
        selected: inquiry.query.selected == Some(input.id),
        cancelled: false,
    }
}

/// The story of the selected row or, until one is selected, of the first that the search finds.
pub fn story(inquiry: Inquiry) -> Option<Story> {
    let Inquiry { query, view, scenario, .. } = inquiry;
    let found = || view.find(&query.search).next().filter(|_| query.tab == Tab::Why && searching(inquiry));
    let row = query.selected.map_or_else(found, |id| view.ledger.index_of(id))?;
    let (input, plan) = (&view.ledger.rows()[row as usize], view.ledger.plan());
    let columns = plan.tables[usize::from(input.id.table)].stored.iter().map(|column| column.name.clone());
    let values = columns.zip(input.row.iter().map(value)).collect();
    let Some(story) = joinlab_analysis::Story::of(&inquiry.investigation, row, join(inquiry)) else {
        let headline = msg!("inspector-not-yet", row = name(view, row), time = clock(inquiry, input.arrival.0));
        return Some(Story { row: input.id, fate: None, headline, fix: None, values, steps: vec![], related: vec![] });
    };
    let id = |row: RowIndex| view.ledger.rows()[row as usize].id;
    let step = |step: joinlab_analysis::StoryStep| StoryStep {
        at: step.time(),
        text: step.text,
        fate: step.fate,
        other: step.other.map(id),
    };
    let partner = story.partner.map(|partner| input_link(inquiry, partner));
    let outputs = (0..).zip(view.changelog()).filter(|(_, output)| output.row.origins().any(|id| id == input.id));
    let outputs = outputs.take(OUTPUTS_LINKED).map(|(place, output)| link(place, output));
    let related = [
        Related { caption: msg!("inspector-partner"), links: partner.into_iter().collect() },
        Related { caption: msg!("inspector-outputs"), links: outputs.collect() },
    ];
    let fix = story.remedy.and_then(|remedy| remedy.fix(plan, &scenario.sql, &scenario.workload));
    Some(Story {
        row: input.id,
        fate: story.fate.filter(|_| !story.is_wrong),
        headline: story.headline,
        fix: fix.map(|fix| fixes::describe(&fix, &scenario.sql)),
        values,
        steps: story.steps.into_iter().map(step).collect(),
        related: related.into_iter().filter(|related| !related.links.is_empty()).collect(),
    })
}
