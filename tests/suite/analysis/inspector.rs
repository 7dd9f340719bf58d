//! The inspector's answers, on the presets.

use joinlab_analysis::Recorder;
use joinlab_protocol::inspector::{Answer, Cell, PAGE, Query, Tab};
use joinlab_scenario::run::{Run, Target};
use joinlab_scenario::{Scenario, preset, presets};
use joinlab_session::inspector::{Inquiry, Inspector};

use super::*;

struct Stopped {
    scenario: Scenario,
    run: Run,
    ledger: Ledger,
}

impl Stopped {
    fn at(name: &str, target: Target) -> Self {
        let mut scenario = preset(name).unwrap();
        let plan = scenario.compile().unwrap();
        let (mut run, mut ledger) = (Run::new(plan.clone(), &scenario).unwrap(), Ledger::new(plan, Sample::ALL));
        run.set_reporting(true);
        run.advance_to(target, u64::MAX, &mut |step| ledger.record(&step));
        Self { scenario, run, ledger }
    }

    fn ask(&self, query: &Query) -> Answer {
        let (view, engine) = (self.ledger.at(self.run.moment()), self.run.engine());
        Inspector::default().answer(Inquiry {
            investigation: Investigation::new(view, engine, None),
            query,
            view,
            engine,
            scenario: &self.scenario,
            playing: false,
        })
    }
}

#[test]
fn every_tab_of_every_preset_has_whole_lines_that_lead_to_stories() {
    for name in presets().iter().map(|preset| preset.name) {
        let job = Stopped::at(name, Target::Event(1500));
        for query in Tab::ALL.map(|tab| Query::default().on(tab)) {
            let answer = job.ask(&query);
            assert!(!answer.lists.is_empty() || !answer.notes.is_empty(), "{name}: {query:?}");
            for list in &answer.lists {
                assert_eq!(list.lines.len() as u32, list.total.min(PAGE), "{name}: {query:?}");
                assert!(list.lines.iter().all(|line| line.cells.len() == list.columns.len()), "{name}: {query:?}");
                let Some(row) = list.lines.iter().find_map(|line| line.target.row) else { continue };
                assert_eq!(job.ask(&Query { selected: Some(row), ..query.clone() }).story.unwrap().row, row);
            }
        }
    }
}

#[test]
fn lists_come_a_page_at_a_time_or_whole_for_saving() {
    let job = Stopped::at("choosing-the-bound", Target::Event(1500));
    let log = |query: Query| job.ask(&query.on(Tab::Changelog)).lists.remove(0);
    let (end, whole) = (log(Query::default()), log(Query { export: Some(0), ..Query::default() }));
    assert_eq!((end.first + PAGE, whole.lines.len() as u32), (end.total, end.total));
    let middle = job.ask(&Query { tab: Tab::Changelog, first: [Some(200), None], ..Query::default() }).lists.remove(0);
    assert_eq!(middle.lines[..], whole.lines[middle.first as usize..][..PAGE as usize]);
    assert!(middle.lines.iter().any(|line| line.cells[0] == Cell::Text("201".into())));
    let sources: Vec<_> = end.columns.iter().map(|column| column.sources.as_str()).collect();
    assert!(sources.contains(&"orders.order_id"), "{sources:?}");
}

#[test]
fn each_part_of_the_breakdown_lists_just_its_rows() {
    let job = Stopped::at("late-rows", Target::Event(1500));
    let parts = job.ask(&Query::default()).breakdown.unwrap().parts;
    assert!(parts.len() > 2);
    for (fate, count) in parts {
        let list = job.ask(&Query { fate: Some(fate), ..Query::default() }).lists.remove(0);
        assert_eq!(list.total, count);
        assert!(list.lines.iter().all(|line| line.cells[1] == Cell::Fate(fate)));
    }
}

#[test]
fn a_recorder_sees_what_a_shared_pass_sees() {
    let job = Stopped::at("first-join", Target::Moment(Moment::END));
    let recorder = Recorder::new(Run::new(job.run.plan().clone(), &job.scenario).unwrap(), None).finish();
    let breakdown = |ledger: &Ledger| ledger.at(Moment::END).breakdown(main_join(ledger.plan()).unwrap());
    assert_eq!(breakdown(recorder.ledger()), breakdown(&job.ledger));
    assert_eq!(breakdown(&job.ledger).total(), job.run.totals().events_in);
}
