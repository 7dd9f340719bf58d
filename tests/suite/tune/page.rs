//! Tune as the page drives it.

use joinlab_protocol::import::{self, Picked};
use joinlab_protocol::text::english;
use joinlab_protocol::tune::{SampleSize, TuneRequest, Tuning};
use joinlab_protocol::{Change, File, Job, Mode, Numbered, Reply, Request, Source, ViewState};
use joinlab_scenario::Scenario;
use joinlab_session::Session;
use joinlab_views::tuning::Metric;

use super::{REGULAR, TABLES};
use crate::common::read_fixture;

#[derive(Default)]
struct Page {
    session: Session,
    tuning: Tuning,
    job: Option<Job>,
    refusal: Option<String>,
}

impl Page {
    fn open(source: Source) -> Self {
        let mut page = Self::default();
        page.ask(Request::Open(source));
        let mut view_state = ViewState { mode: Mode::Tune, ..ViewState::default() };
        view_state.tune.sample = SampleSize::AsWritten;
        page.ask(Request::ViewState(view_state));
        page
    }

    fn send(&mut self, body: Request) {
        self.session.receive(Numbered { serial: 0, body });
    }

    fn ask(&mut self, request: Request) {
        self.send(request);
        while self.session.work() {}
        for reply in self.session.replies() {
            match reply.body {
                Reply::Tuning(tuning) => self.tuning = *tuning,
                Reply::Job(job) => self.job = Some(*job),
                Reply::Refused(cause) => self.refusal = Some(english(&cause)),
                _ => {}
            }
        }
    }

    fn change(&mut self, change: Change) {
        self.ask(Request::Change { change, continues: false });
    }

    fn now(&self, metric: Metric) -> Option<f64> {
        self.tuning.findings.now.as_ref().unwrap()[metric]
    }
}

#[test]
fn a_pasted_job_is_asked_for_its_delays_before_any_loss_is_shown() {
    let sql = format!("SET 'table.exec.state.ttl' = '7 d'; {TABLES}{REGULAR}");
    let mut page = Page::open(Source::File(File { name: "job.sql".into(), bytes: sql.into() }));
    let findings = &page.tuning.findings;
    let asked: Vec<_> = findings.unknown_delays.iter().map(|it| (&*it.table, &*it.follows)).collect();
    assert_eq!(asked, [("payments", "orders")]);
    assert_eq!((&findings.problem, &findings.sweep, findings.delays.len()), (&None, &None, 0));
    assert_eq!((page.now(Metric::LostPerDay), page.now(Metric::MatchRate)), (None, None));
    assert!(page.now(Metric::PeakStateBytes).is_some());

    page.change(Change::Delay("payments".into(), "p50 = 1 h; p99 = 1 min".into()));
    assert!(page.refusal.is_some());
    page.change(Change::Delay("payments".into(), "p50 = 1 min; p99 = 1 h".into()));
    assert!(page.tuning.findings.unknown_delays.is_empty() && page.tuning.findings.sweep.is_some());
    assert_eq!(page.now(Metric::LostPerDay), Some(0.0));
}

#[test]
fn a_search_that_was_cancelled_is_resumed_and_there_is_one_peak_state() {
    let mut page = Page::open(Source::Preset("choosing-the-bound".into()));
    let projected = page.tuning.findings.projection.clone().unwrap();
    let peaks = [projected.state_bytes.peak.value, projected.operators[0].bytes.peak.value];
    assert_eq!(peaks.map(Some), [page.now(Metric::PeakStateBytes); 2]);

    page.send(Request::Tune(TuneRequest::Recommend));
    for _ in 0..5 {
        page.session.work();
    }
    page.ask(Request::Tune(TuneRequest::Cancel));
    assert!(page.tuning.findings.is_cancelled && page.tuning.findings.recommendation.is_none());
    page.ask(Request::Tune(TuneRequest::Resume));
    assert!(!page.tuning.findings.is_cancelled && page.tuning.findings.recommendation.is_some());
}

#[test]
fn a_report_on_files_names_them_and_a_volume_can_be_taken_back() {
    let mut page = Page::open(Source::Preset("choosing-the-bound".into()));
    page.ask(Request::Import(import::Request::Begin));
    for table in ["orders", "payments"] {
        let (name, text) = (format!("{table}.csv"), Some(read_fixture(&format!("samples/{table}.csv"))));
        let picked = Picked { name, bytes: 1.0, encoding: "utf-8".into(), text, again: false };
        page.ask(Request::Import(import::Request::Put(table.into(), picked)));
    }
    page.change(Change::Import);
    assert_eq!(english(page.tuning.title.as_ref().unwrap()), "orders.csv, payments.csv");
    let linked = |page: &Page| Scenario::from_link(page.tuning.fragment.as_ref().unwrap()).unwrap();
    assert_eq!(linked(&page).view.page["mode"], "tune");
    assert!(linked(&page).workload.data.files.is_empty());

    let source = |page: &Page| english(page.job.as_ref().unwrap().data.source.as_ref().unwrap());
    page.change(Change::Slide("volume.per_day".into(), Some(2000.0)));
    assert!(linked(&page).volume.is_some() && source(&page).contains("Tune runs the generator"));
    page.change(Change::Slide("volume.per_day".into(), None));
    assert!(linked(&page).volume.is_none() && source(&page).starts_with("Replaying"));
}
