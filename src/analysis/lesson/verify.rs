//! Plays a whole lesson, so that its author hears of a mistake before a class does.

use super::{Check, Exam, Lesson, LessonStep, Scene};
use joinlab_core::{Message, msg};

impl Lesson {
    pub fn verify(&self) -> Result<(), Message> {
        let exam = Exam::new(self).map_err(|cause| msg!("lesson-in-challenge", cause = cause))?;
        for page in 0..self.pages() {
            self.verify_page(page, &exam).map_err(|cause| self.on_page(page, cause))?;
        }
        if self.text.steps.last().is_some_and(|step| !step.options.is_empty()) {
            return Err(msg!("lesson-ends-in-prediction"));
        }
        if exam.passes(&self.start()?) {
            return Err(msg!("lesson-start-passes"));
        }
        self.solution()?.compile().map_err(|problem| self.on_page(self.pages(), problem.cause))?;
        let trial = exam.sit(&self.solution()?).map_err(|cause| self.on_page(self.pages(), cause))?;
        match exam.verdicts(Some(&trial)).into_iter().find(|verdict| !verdict.met) {
            Some(it) => Err(msg!("lesson-solution-fails", goal = it.label, wanted = it.wanted, value = it.value)),
            None => Ok(()),
        }
    }

    /// Says where in the file a mistake is.
    pub fn on_page(&self, page: usize, cause: Message) -> Message {
        match page.checked_sub(self.challenge_page()) {
            None => msg!("lesson-in-step", step = page + 1, cause = cause),
            Some(0) => msg!("lesson-in-challenge", cause = cause),
            Some(_) => msg!("lesson-in-solution", cause = cause),
        }
    }

    /// As [`Self::scene`], with the marks that the challenge and the solution can quote.
    pub fn marked_scene(&self, page: usize, exam: &Exam) -> Result<Scene, Message> {
        let mut scene = self.scene(page)?;
        if let Some(trial) = scene.trial.as_mut().filter(|_| page >= self.challenge_page()) {
            trial.marks = exam.sit(&scene.scenario).ok().and_then(|sat| sat.marks);
        }
        Ok(scene)
    }

    fn verify_page(&self, page: usize, exam: &Exam) -> Result<(), Message> {
        let (step, scene) = (self.step(page), self.marked_scene(page, exam)?);
        step.verify(&scene)?;
        if page == self.challenge_page() {
            scene.quoted(&self.text.challenge.hints)?;
        }
        let asked = page.checked_sub(1).map(|before| self.step(before)).filter(|it| !it.options.is_empty());
        asked.map_or(Ok(()), |asked| asked.answer(&scene).map(drop))
    }
}

impl LessonStep {
    pub fn verify(&self, scene: &Scene) -> Result<(), Message> {
        scene.quoted([&self.text].into_iter().chain(self.options.iter().map(|option| &option.text)))?;
        let trial = scene.trial.as_ref();
        match self.check.as_ref().map(|check| Check::first_failing(check, trial)).transpose()?.flatten() {
            Some(it) => {
                let (wanted, value) = (it.wanted(), it.figure.shown(trial));
                Err(msg!("lesson-check-fails", figure = it.figure.label, wanted = wanted, value = value))
            }
            None => Ok(()),
        }
    }
}
