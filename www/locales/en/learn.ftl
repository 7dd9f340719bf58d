## The course's pages

learn-mode = Learn
learn-course = Course
learn-title = Streaming joins, one incident at a time
learn-lead = Each lesson starts with something that went wrong in production. You step through it, predict what Flink does next, and then mend the job. JoinLab grades your fix by running it.
learn-lessons = Lessons
learn-guide = Which join?
learn-guide-lead = Answer for your own data, and open a working job of the join that fits.
learn-claims = False claims
learn-claims-lead = These are often said about Flink's joins, and Flink 2.3 bears none of them out. Most open a job that shows what happens instead.
learn-glossary = Glossary
learn-glossary-lead = Words with a dotted line show these definitions when you point at them or tab to them.
learn-for-trainers = For trainers
learn-agenda = Agenda
learn-agenda-link = The link to this workshop
learn-key = Answer key
learn-key-of = Answer key: { $agenda }
learn-key-lead = Every prediction with its answer, and every challenge with a worked solution. Other solutions pass too, if they meet the goals.
learn-notes = Speaker notes
learn-minutes = { $minutes } min
learn-start = Start the first lesson
learn-continue = Continue: { $title }
learn-take = Lesson: { $title }
learn-open-scenario = Open this job
learn-see-it = See it run
learn-claim = The claim
learn-truth = What Flink does
learn-own = Your own lessons
learn-own-how = A lesson is a text file. Open one from the File menu, and pass it on with Share. The format is in docs/lessons.md.
learn-not-fetched = The course could not be loaded. Check the connection, and reload the page.
learn-no-such-page = The course has no such page.

## Progress

learn-progress = Lessons solved
learn-solved-count = { $solved } of { $lessons } solved
learn-begun = Begun
learn-solved = Solved
learn-solved-with-hints = Solved with { $hints ->
    [one] a hint
   *[other] { $hints } hints
}
learn-solved-after-solution = Solved after the worked solution
learn-with-guesses = { $state }; predictions { $right } of { $asked }
learn-results = Your results
learn-results-stay = They are kept in this browser only.
learn-summary-head = JoinLab: { $solved } of { $lessons } lessons solved
learn-summary-line = - { $title }: { $result }
learn-copy-results = Copy results
learn-forget = Clear results
learn-cleared = Results and unfinished challenges were cleared.
learn-restore = Undo clearing
learn-delete-cleared = Delete them for good

## A lesson

learn-lesson = Lesson
learn-all-lessons = All lessons
learn-pages = Pages of the lesson
learn-page = { $kind } · { $page } of { $pages }
learn-incident = The incident
learn-step = Look
learn-prediction = Predict
learn-challenge = Challenge
learn-solution = Worked solution
learn-reset = Reset this page's job
learn-back = Back
learn-next = Next
learn-skip = Show the answer
learn-to-challenge = To the challenge
learn-show-solution = Solution
learn-next-lesson = Next lesson
learn-finish = Finish
learn-right = Right.
learn-wrong = Not quite. The answer:
learn-answer = The answer:
learn-goals = Goals
learn-goal = Goal: { $wanted }
learn-met = met
learn-not-met = not met
learn-correct-meaning = Right answers: of all the rows that the result should have, paired or not, the share that yours has.
learn-hint = Hint { $hint } of { $hints }
learn-passed = Solved.
learn-passed-detail = Your job meets every goal.
learn-strayed = Production's data is not yours to change. The goals are measured on the lesson's own rows, so they may differ from the picture.

## Presenting, embedding, copying

learn-present = Present
learn-stop-presenting = Stop presenting
learn-notes-button = Notes
learn-print = Print
learn-embed = HTML for a wiki
learn-copy-embed = Copy embed code
learn-copy-link = Copy link
learn-copied = Copied
learn-open-whole = Open in JoinLab
