//! The lesson that is open: its cards, and the grade of the work as it changes.

use super::lines;
use joinlab_analysis::lesson::{Exam, Lesson, Step, Trial, Verdict};
use joinlab_core::{Message, msg};
use joinlab_protocol::learn::{Card, Goal, Grade, Kind, News, Order, Source, Work};
use joinlab_scenario::{Scenario, View};

/// Steps in one slice.
const SLICE: u64 = 1000;

#[derive(Default)]
pub struct Tutor {
    class: Option<Class>,
}

struct Class {
    source: Source,
    lesson: Lesson,
    exam: Exam,
    /// The kind of the page in sight.
    shown: Option<Kind>,
    /// The learner's last version of the challenge.
    attempt: Option<Scenario>,
    /// Its run, until that has been graded.
    trial: Option<Result<Trial, Message>>,
}

/// The scenario to open, and what to tell the page.
type Outcome = (Option<Scenario>, Option<News>);

impl Tutor {
    pub fn order(&mut self, order: Order) -> Outcome {
        self.pause();
        let done = match order {
            Order::Turn { lesson, page, work } => self.turn(lesson, page, work),
            Order::Leave => Ok((None, None)),
            Order::Show { step, work } => show(&step, work),
            Order::Key(source) => Class::open(source).and_then(|it| it.key()).map(|it| (None, Some(News::Key(it)))),
        };
        done.unwrap_or_else(|cause| (None, Some(News::Failed(cause))))
    }

    /// Until the next turn the work is not the lesson's. The last attempt at its challenge is kept.
    pub fn pause(&mut self) {
        if let Some(class) = &mut self.class {
            (class.shown, class.trial) = (None, None);
        }
    }

    /// A lesson that came from a link stays in the address bar, in place of its scenario.
    pub fn link(&self) -> Option<String> {
        let class = self.class.as_ref().filter(|class| class.shown.is_some())?;
        if let Source::Link(link) = &class.source { Some(link.clone()) } else { None }
    }

    pub fn is_grading(&self) -> bool {
        self.class.as_ref().is_some_and(|class| class.trial.is_some())
    }

    fn turn(&mut self, source: Source, page: usize, work: Work) -> Result<Outcome, Message> {
        let open = self.class.take().filter(|class| class.source == source);
        let class = self.class.insert(open.map_or_else(|| Class::open(source), Ok)?);
        let (card, scenario) = class.card(page.min(class.lesson.pages() - 1))?;
        class.shown = Some(card.kind());
        let attempt = class.attempt.take_if(|_| card.kind() == Kind::Challenge).filter(|_| work == Work::Follow);
        let scenario = Scenario { view: scenario.view.clone(), ..attempt.unwrap_or(scenario) };
        Ok(((work != Work::Keep).then_some(scenario), Some(News::Card(Box::new(card)))))
    }

    /// Starts to grade the work if it has changed. Returns whether a grade is still to come.
    pub fn follow(&mut self, work: &Scenario) -> bool {
        let Some(class) = self.class.as_mut().filter(|class| class.shown == Some(Kind::Challenge)) else {
            return false;
        };
        let work = Scenario { view: View::default(), ..work.clone() };
        if class.attempt.as_ref() != Some(&work) {
            class.trial = Some(class.exam.begin(class.attempt.insert(work)));
        }
        class.trial.is_some()
    }

    /// Runs one more slice, and gives the grade if that was the last.
    pub fn advance(&mut self) -> Option<News> {
        let Class { exam, attempt, trial, .. } = self.class.as_mut()?;
        let is_over = trial.as_mut()?.as_mut().map_err(|cause| cause.clone()).and_then(|it| exam.advance(it, SLICE));
        let trial = trial.take_if(|_| is_over != Ok(false))?.ok().filter(|_| is_over.is_ok());
        let strayed = attempt.as_ref().is_some_and(|attempt| exam.ignores_some_of(attempt));
        Some(News::Grade(Grade { goals: goals(exam, trial.as_ref()), problem: is_over.err(), strayed }))
    }
}

fn show(json: &str, work: Work) -> Result<Outcome, Message> {
    let step: Step = serde_json::from_slice(json.as_bytes()).map_err(|_| msg!("page-worker-stale"))?;
    let scene = step.play(&Scenario::from_sql(""))?;
    let (figures, Step { text, point, mark, .. }) = (scene.quoted([&step.text])?, step);
    let card = Card { kinds: vec![Kind::Step], figures, text, point, mark, ..Card::default() };
    Ok(((work != Work::Keep).then_some(scene.scenario), Some(News::Card(Box::new(card)))))
}

fn goals(exam: &Exam, trial: Option<&Trial>) -> Vec<Goal> {
    let goal = |Verdict { label, wanted, value, met }| Goal { label, wanted, value, met };
    exam.verdicts(trial).into_iter().map(goal).collect()
}

impl Class {
    fn open(source: Source) -> Result<Self, Message> {
        let lesson = match &source {
            Source::Text(text) => Lesson::from_toml(text)?,
            Source::Link(link) => Lesson::from_link(link)?,
        };
        Ok(Self { exam: Exam::new(&lesson)?, source, lesson, shown: None, attempt: None, trial: None })
    }

    fn kinds(&self) -> Vec<Kind> {
        let kind = |(page, step): (usize, &Step)| match (page, step.options.is_empty()) {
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
