//! The Side output tab: the input rows that a DataStream join has set aside, in one list for each input.

use super::Inquiry;
use super::lists::{Outline, clock, headings, line};
use joinlab_core::{Api, Side, msg};
use joinlab_protocol::inspector::{Answer, Cell};

pub fn answer(inquiry: Inquiry) -> Answer {
    let (view, plan) = (inquiry.view, inquiry.view.ledger.plan());
    let Some((node, join)) = plan.joins().find(|(_, join)| join.api.has_side_outputs()) else {
        return Answer { notes: vec![msg!("datastream-no-side-output")], ..Answer::default() };
    };
    let list = |side: Side| {
        let table = &plan.tables[plan.leftmost_table(plan.nodes[node].inputs[side as usize])];
        let title = match join.api {
            Api::CoProcess => msg!("datastream-timed-out-rows", table = &table.name),
            _ => msg!("datastream-late-rows", table = &table.name),
        };
        let columns = headings([msg!("datastream-sent"), msg!("inspector-fate")], plan, &table.stored);
        let outline = Outline { place: side as usize, title, empty: msg!("datastream-none-yet"), columns, log: true };
        outline.fill(inquiry, &view.side_output(node, side), |_, (sent, row)| {
            let own = [Cell::Message(clock(inquiry, sent.0)), view.fate(node, *row).map_or(Cell::Null, Cell::Fate)];
            line(inquiry, own, &view.rows()[*row as usize].row)
        })
    };
    Answer { lists: Side::BOTH.map(list).into(), ..Answer::default() }
}
