## A lesson's file

lesson-too-large = The lesson is larger than { $limit }.
lesson-bad-file = The lesson cannot be read. Line { $line }: { $cause }
lesson-newer = This lesson has format { $version }, and this JoinLab reads format { $known }. Open it in a newer JoinLab.
lesson-step-count = A lesson has from 1 to { $limit } steps.
lesson-link-too-long = The lesson is too long for a link. Shorten its text, or generate its rows instead of listing them.
lesson-has-files = The lesson holds rows of your own, and its link would too. If that is what you want, set in_links = true under [workload.data].
lesson-bad-scenario = The scenario cannot be read: { $cause }.
lesson-not-in-sql = The SQL does not contain “{ $text }”.
lesson-unknown-point = There is no part of the screen named “{ $point }”.
lesson-unknown-figure = There is no figure named “{ $name }”.
lesson-no-such-row = “{ $row }” is not a row. Write a table and an entity, such as “orders 2”.
lesson-bad-check = “{ $check }” is not a check. Write a figure, a sign and a limit with its unit, such as “correct >= 99.5%” or “latency_p99 < 2 min”.
lesson-check-fails = The check does not hold. { $figure }: { $value }, and not { $wanted }.
lesson-right-options = Exactly one option of the prediction before it must hold here, and { $count } do.
lesson-ends-in-prediction = The last step is a prediction. Add the step that shows its answer.
lesson-start-passes = The challenge starts with all its goals met.
lesson-solution-fails = The solution misses a goal. { $goal }: { $value }, and not { $wanted }.
lesson-too-many-events = The job has about { $events } events, and a lesson may have { $limit }.
lesson-in-step = Step { $step }: { $cause }
lesson-in-challenge = The challenge: { $cause }
lesson-in-solution = The solution: { $cause }

## Grading

lesson-does-not-run = The SQL does not run. The reason is under the editor.
lesson-other-table = The challenge has no rows for a table named { $table }. Keep the names of its tables.
lesson-needs-column = The result needs a column named { $column }.
lesson-goal = { $goal }: { $value } (goal: { $wanted })
lesson-over = over { $limit }
lesson-under = under { $limit }
lesson-exactly = exactly { $limit }
lesson-correct = Right answers
lesson-wrong = Wrong or extra rows
lesson-events-in = Rows in
lesson-result-rows = Rows in the result
lesson-sum = Sum of { $column }
lesson-never = never
lesson-latency-typical = Typical wait for a result
lesson-latency-long = Long wait for a result (p99)
lesson-padding-typical = Typical wait for a NULL
lesson-padding-long = Long wait for a NULL (p99)
lesson-side-output = Rows in side outputs
lesson-restarts = Restarts
lesson-watermark = Watermark
lesson-sinks = Sinks written to
lesson-advice = Advice “{ $id }”
