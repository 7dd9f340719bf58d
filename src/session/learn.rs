//! The lesson that is open: its cards, and the grade of the work as it changes.

use super::history::{Origin, Version, is_same_work};
use super::opening::origin_of;
use super::{lines, view};
use joinlab_analysis::lesson::{Exam, Lesson, LessonStep, Trial, Verdict};
use joinlab_core::{Message, msg};
use joinlab_protocol::learn::{
    Attempt, Card, Goal, Grade, Kind, LessonFile, LessonReply, LessonRequest, Source, TurnMode, join_links,
};
use joinlab_scenario::{Scenario, View};

/// Steps in one slice.
const SLICE: u64 = 1000;

#[derive(Default)]
pub struct LessonSession {
    current: Option<OpenLesson>,
}

struct OpenLesson {
    source: Source,
    /// The page's name for the lesson.
    name: String,
    lesson: Lesson,
    exam: Exam,
    /// The kind of the page in sight, and how that page looks at its job.
    shown: Option<(Kind, View)>,
    /// The learner's last version of the challenge, if they have changed it.
    attempt: Option<Scenario>,
    /// What was last graded.
    graded: Option<Scenario>,
    /// Its run, until that has been graded.
    trial: Option<Result<Trial, Message>>,
}

/// What an order leads to.
#[derive(Default)]
pub struct Outcome {
    /// The job to open.
    pub job: Option<Version>,
    /// An attempt that the open work is about to take the place of.
    pub displaced: Option<Version>,
    pub news: Option<LessonReply>,
}

impl Outcome {
    fn telling(news: LessonReply) -> Self {
        Self { news: Some(news), ..Self::default() }
    }
}

impl LessonSession {
    /// `open` is the work that is open now.
    pub fn request(&mut self, request: LessonRequest, open: Option<(&Scenario, &Origin)>) -> Outcome {
        self.pause();
        let done = match request {
            LessonRequest::Turn { lesson, page, mode, attempt } => self.turn(lesson, page, mode, attempt, open),
            LessonRequest::Leave => {
                // The page has stored the attempt, and may clear it with the results.
                if let Some(current) = &mut self.current {
                    current.attempt = None;
                }
                Ok(Outcome::default())
            }
            LessonRequest::Show { step, mode } => show(&step, mode),
            LessonRequest::Key(source) => {
                OpenLesson::open(source).and_then(|it| it.key()).map(LessonReply::Key).map(Outcome::telling)
            }
        };
        done.unwrap_or_else(|cause| Outcome::telling(LessonReply::Failed(cause)))
    }

    /// Until the next turn the work is not the lesson's. The last attempt at its challenge is kept.
    pub fn pause(&mut self) {
        if let Some(current) = &mut self.current {
            current.shown = None;
            current.graded = None;
            current.trial = None;
        }
    }

    pub fn is_teaching(&self) -> bool {
        self.current.as_ref().is_some_and(|current| current.shown.is_some())
    }

    /// The name of the lesson whose challenge is in sight.
    pub fn challenge(&self) -> Option<String> {
        self.current.as_ref().filter(|current| current.is_at_challenge()).map(|current| current.name.clone())
    }

    /// A lesson that came from a link stays in the address bar. The link to the work follows it, unless the work is
    /// just as the lesson's page gives it.
    pub fn link(&self, to_work: Result<String, Message>, view: &View, is_edited: bool) -> Result<String, Message> {
        let Some(OpenLesson { source, shown: Some((_, page_view)), .. }) = &self.current else { return to_work };
        let (Source::Link(lesson) | Source::File(LessonFile { link: lesson, .. })) = source else { return to_work };
        if is_edited || *view != view::of(&view::view_state(page_view), page_view.moment) {
            Ok(join_links(lesson, &to_work?))
        } else {
            Ok(lesson.clone())
        }
    }

    pub fn is_grading(&self) -> bool {
        self.current.as_ref().is_some_and(|current| current.trial.is_some())
    }

    fn turn(
        &mut self,
        source: Source,
        page: usize,
        mode: TurnMode,
        stored: Attempt,
        open: Option<(&Scenario, &Origin)>,
    ) -> Result<Outcome, Message> {
        let same_lesson = self.current.take().filter(|current| current.source == source);
        let current = self.current.insert(same_lesson.map_or_else(|| OpenLesson::open(source), Ok)?);
        let (card, given) = current.card(page.min(current.lesson.pages() - 1))?;
        current.name = stored.lesson;
        current.shown = Some((card.kind(), given.view.clone()));
        let mut outcome = Outcome::telling(LessonReply::Card(Box::new(card)));
        let mut attempt = None;
        if current.is_at_challenge() {
            current.attempt = current.attempt.take().or_else(|| read_attempt(&stored.scenario?, &given));
            attempt = current.attempt.clone().map(|attempt| {
                let scenario = Scenario { view: given.view.clone(), ..attempt };
                let challenge = Some(current.name.clone());
                Version { origin: Origin { is_edited: true, challenge, ..origin_of(&scenario) }, scenario }
            });
        }
        let given = Version { scenario: given, origin: Origin::default() };
        match (mode, open) {
            (TurnMode::Follow, _) => outcome.job = Some(attempt.unwrap_or(given)),
            (TurnMode::Reset, _) => outcome.job = Some(given),
            (TurnMode::Keep, Some((scenario, origin))) if current.is_at_challenge() => {
                if origin.is_edited && origin.challenge.as_ref() == Some(&current.name) {
                    // This tab's own attempt after a reload, which may be newer than the stored one.
                    current.attempt = None;
                } else {
                    // Somebody's link. It is stored as the learner's attempt only once they change it.
                    outcome.displaced = attempt.filter(|attempt| !is_same_work(&attempt.scenario, scenario));
                    current.attempt = origin.is_edited.then(|| without_view(scenario));
                }
            }
            (TurnMode::Keep, _) => {}
        }
        Ok(outcome)
    }

    /// Starts to grade the work if it has changed. Returns what the page has to hear.
    pub fn follow(&mut self, work: &Scenario, is_edited: bool) -> Vec<LessonReply> {
        let mut news = Vec::new();
        let Some(current) = self.current.as_mut().filter(|current| current.is_at_challenge()) else { return news };
        let work = without_view(work);
        let attempt = is_edited.then_some(&work);
        if current.attempt.as_ref() != attempt {
            current.attempt = attempt.cloned();
            news.push(LessonReply::Attempt(Attempt {
                lesson: current.name.clone(),
                scenario: attempt.map(write_attempt),
            }));
        }
        if current.graded.as_ref() != Some(&work) {
            current.trial = Some(current.exam.begin(current.graded.insert(work)));
        }
        if current.trial.is_some() {
            news.push(LessonReply::Grading);
        }
        news
    }

    /// Runs one more slice, and gives the grade if that was the last.
    pub fn advance(&mut self) -> Option<LessonReply> {
        let OpenLesson { exam, graded, trial: running, .. } = self.current.as_mut()?;
        let finished = match running.take()? {
            Ok(mut trial) => match exam.advance(&mut trial, SLICE) {
                Ok(false) => {
                    *running = Some(Ok(trial));
                    return None;
                }
                Ok(true) => Ok(trial),
                Err(cause) => Err(cause),
            },
            Err(cause) => Err(cause),
        };
        let strayed = graded.as_ref().is_some_and(|work| exam.ignores_some_of(work));
        Some(LessonReply::Grade(Grade { goals: goals(exam, finished.as_ref().ok()), problem: finished.err(), strayed }))
    }
}

fn without_view(scenario: &Scenario) -> Scenario {
    Scenario { view: View::default(), ..scenario.clone() }
}

/// Files are too large to store with it, and only the lesson's own count for a grade. Secrets are masked, because
/// the browser's storage outlasts the tab.
fn write_attempt(attempt: &Scenario) -> String {
    let mut stored = attempt.clone();
    stored.workload.data.files.clear();
    stored.sql = joinlab_scenario::secrets::local::mask_sql(&stored.sql);
    serde_json::to_string(&stored).expect("a scenario's keys are strings")
}

fn read_attempt(json: &str, challenge: &Scenario) -> Option<Scenario> {
    let mut attempt: Scenario = serde_json::from_str(json).ok()?;
    attempt.workload.data.files.clone_from(&challenge.workload.data.files);
    Some(attempt)
}

fn show(json: &str, mode: TurnMode) -> Result<Outcome, Message> {
    let step: LessonStep = serde_json::from_slice(json.as_bytes()).map_err(|_| msg!("page-worker-stale"))?;
    let scene = step.play(&Scenario::from_sql(""))?;
    let figures = scene.quoted([&step.text])?;
    let LessonStep { text, point, mark, .. } = step;
    let card = Card { kinds: vec![Kind::Step], figures, text, point, mark, ..Card::default() };
    let job = (mode != TurnMode::Keep).then(|| Version { scenario: scene.scenario, origin: Origin::default() });
    Ok(Outcome { job, ..Outcome::telling(LessonReply::Card(Box::new(card))) })
}

fn goals(exam: &Exam, trial: Option<&Trial>) -> Vec<Goal> {
    let goal = |Verdict { label, wanted, value, met, is_about_correctness }| Goal {
        label,
        wanted,
        value,
        met,
        is_about_correctness,
    };
    exam.verdicts(trial).into_iter().map(goal).collect()
}

impl OpenLesson {
    fn open(source: Source) -> Result<Self, Message> {
        let lesson = match &source {
            Source::Text(text) | Source::File(LessonFile { text, .. }) => Lesson::from_toml(text)?,
            Source::Link(link) => Lesson::from_link(link)?,
        };
        let exam = Exam::new(&lesson)?;
        Ok(Self { source, name: String::new(), lesson, exam, shown: None, attempt: None, graded: None, trial: None })
    }

    fn is_at_challenge(&self) -> bool {
        matches!(self.shown, Some((Kind::Challenge, _)))
    }

    fn kinds(&self) -> Vec<Kind> {
        let kind = |(page, step): (usize, &LessonStep)| match (page, step.options.is_empty()) {
            (_, false) => Kind::Prediction,
            (0, _) => Kind::Incident,
            _ => Kind::Step,
        };
        self.lesson.text.steps.iter().enumerate().map(kind).chain([Kind::Challenge, Kind::Solution]).collect()
    }

    /// The card of a page, and the scenario that goes with it.
    fn card(&self, page: usize) -> Result<(Card, Scenario), Message> {
        let (Self { lesson, exam, .. }, kinds) = (self, self.kinds());
        let (step, scene) = (lesson.step(page), lesson.marked_scene(page, exam)?);
        let options: Vec<_> = step.options.iter().map(|option| option.text.clone()).collect();
        let hints = if kinds[page] == Kind::Challenge { lesson.text.challenge.hints.clone() } else { Vec::new() };
        let mut card = Card {
            title: lesson.text.title.clone(),
            notes: lesson.text.notes.clone(),
            figures: scene.quoted([&step.text].into_iter().chain(&options).chain(&hints))?,
            text: step.text,
            point: step.point,
            mark: step.mark,
            kinds,
            page,
            options,
            hints,
            ..Card::default()
        };
        if page > 0 && card.kinds[page - 1] == Kind::Prediction {
            let asked = lesson.step(page - 1);
            let right = asked.answer(&scene)?;
            let text = asked.options[right].text.clone();
            let is_plain = text.figures().next().is_none();
            let figures = if is_plain { Vec::new() } else { lesson.scene(page - 1)?.quoted([&text])? };
            card.answer = Some((right, text, figures));
        }
        if page >= lesson.challenge_page() {
            card.goals = goals(exam, exam.sit(&scene.scenario).ok().as_ref());
            let (old, new) = (lesson.start()?.sql, &scene.scenario.sql);
            card.changes = lines::changed(&old, new)
                .map(|lines| lines.filter(|it| !it.trim().is_empty()).map(String::from).collect());
        }
        Ok((card, scene.scenario))
    }

    /// Each prediction and the page after it, the challenge and the solution.
    fn key(&self) -> Result<Vec<Card>, Message> {
        let kinds = self.kinds();
        let is_wanted = |page: &usize| {
            !matches!(kinds[*page], Kind::Incident | Kind::Step) || kinds[page.saturating_sub(1)] == Kind::Prediction
        };
        (0..kinds.len()).filter(is_wanted).map(|page| Ok(self.card(page)?.0)).collect()
    }
}
