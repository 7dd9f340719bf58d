## Figures

tune-match-rate = Matched
tune-correct = Correct
tune-match-rate-at = Matched at join{ $join }
tune-lost-per-day = Rows lost a day
tune-lost-amount-per-day = Amount lost a day
tune-peak-state-bytes = Peak state
tune-peak-state-rows = Peak state rows
tune-latency = Latency p{ $percentile }
tune-padding-latency = NULL padding p{ $percentile }
tune-hit-rate = Cache hits
tune-queries = Queries a second
tune-stale-rate = Stale answers
tune-cache-bytes = Cache memory
tune-percent = { $percent }%
tune-at-least = at least { $limit }
tune-at-most = at most { $limit }
tune-range = { $low } to { $high }
tune-none = –
tune-no-limit = no limit
tune-no-cache = no cache
tune-setting-at-join = { $setting }, at { $partner }
tune-delays-by-time = Time from { $left } to { $right }
tune-delays-by-arrival = Longest wait between { $left } and { $right }, by arrival

## Progress and problems

tune-progress-survey = Running the job as it is written
tune-progress-audit = Checking the result of the job as it is written
tune-progress-no-ttls = Running the job without its TTLs, to see what they hide
tune-progress-sweep = Full run { $run } of { $total }
tune-progress-try = Trying the cheapest settings in a full run
tune-progress-confirm = Confirming on other data, run { $run } of { $total }
tune-unknown-setting = This job has no setting “{ $id }”. It has: { $known }.
tune-one-or-two-settings = Sweep one setting, or two different ones.
tune-too-many-pairs = The join makes too many pairs to follow. Join on a key that fewer rows share, or use fewer events.
tune-no-goal = State at least one goal.
tune-unknown-join = This job has no join{ $join }. Its joins are numbered from 1 to { $count }.
tune-guessed-delay = The delays of { $tables } are a guess. State them first.
tune-no-join = This job has no join to tune.
tune-no-partners = No row has a partner with the same key, so no setting can make it match. Check the join's keys.

## Verdicts

tune-met = These are the cheapest settings found that meet every goal.
tune-met-already = The job's settings already meet every goal, and need no change.
tune-impossible = No setting meets this goal. { $figure } is { $value } at best, and must be { $goal }.
tune-impossible-together = No setting meets all these goals together. In the nearest miss, { $figure } is { $value }, and must be { $goal }.
tune-too-small = The sample is too small to support { $target }: it has only { $rows } rows with a partner. These settings fit the sample, and may not hold beyond it.
tune-export-too-short = The export is too short to show the slowest rows, so these settings may lose more in production. { $cause }
tune-less-correct = The settings that meet the target make the result less correct: { $to } instead of { $from }. State a goal for Correct to accept that.
tune-note-less-correct = These settings make the result less correct: { $to } instead of { $from }. A goal for Correct limits that.
tune-note-still-wrong = Only { $share } of the result is right. The advice on this job says why the rest is wrong.
tune-note-crosses-zero = “{ $setting }” moves from 0 to { $value }, and so takes in partners on a side that the query left out. The goal needs those rows. Check the sources' clocks, or pin this bound.
tune-note-time-condition = A condition on time in a regular join loses rows too, and Tune does not edit it. Widen it by hand, or make the join an interval join.
tune-note-pinned = These settings are pinned, and were left as they are: { $settings }.
tune-note-short-ttl = “{ $setting }” stays at { $ttl }, but later changes and an outage need { $needed }. Rows can go wrong.
tune-note-outlives-changes = Each TTL outlives the updates, deletes and duplicates that need its state. That takes up to { $needed }.
tune-note-outage = State TTL runs on the wall clock, so each TTL includes { $outage } for a stalled source or a stopped job.
tune-note-guessed-changes = Nobody has said how late the rows of { $table } are updated or deleted, so no TTL that those changes need was shortened. State the mean time, as in --changes { $table }=2d.
tune-note-lasting-partner = The rows of { $table } can change at any time, and each change needs all the rows that have joined them. Their TTL was not shortened. A temporal or lookup join would keep none.
tune-note-confidence-at = With 95% confidence the match rate of join{ $join } is at least { $rate }, from { $rows } rows in all.
tune-note-guessed = Some figures rest on guesses: { $fields }. State them in the workload or the production volume, or give your own data.
tune-unsteady = The sample is too small or too uneven to support these goals. They hold on this sample, but on other rows { $figure } is { $value }, and must be { $goal }.
tune-note-within = Within { $limit } of state, the best match rate is about { $rate } (an estimate).
tune-note-never-within = No bound, window or join TTL brings the state within { $limit }.
tune-note-confidence = With 95% confidence the match rate is at least { $rate }, from { $rows } rows in all.
tune-state-interval = The peak state of { $peak } is projected from few rows: its 95% interval is { $low } to { $high }.
tune-note-rows-needed = A run needs about { $rows } rows with a partner to see this far into the tail.
tune-note-no-seeds = The rows are given, not generated, so there are no other seeds to confirm on.
tune-note-wall-clock = State TTL runs on the wall clock. If a source can lag or the job can be down for longer than { $ttl }, add that time.
tune-note-other-state = { $operator } keeps state under table.exec.state.ttl, and a key of it may get another row at any time. That TTL was not shortened.
tune-note-window = Every window edge parts the pairs that straddle it. An interval join has no edges.
tune-note-unused = This job has no figure for the goal “{ $figure }”, so it was not used.

## Assumptions

tune-assume-generated = Each run has the same { $events } generated events, from seed { $seed }, and goes on until the last has arrived.
tune-assume-listed = Each run has the same { $events } given events.
tune-assume-lengthened = The workload runs for { $to } instead of { $from }, at the same rate, to see its rare delays.
tune-assume-delay =
    { $rows ->
        [1] { $share } of { $table } rows come within { $delay } of their { $first } row.
       *[other] { $share } of { $table } rows come within { $delay } of the one before, or of their { $first } row.
    }
tune-assume-rate = Matches are counted as a share { $denominator }: { $of } in the sample.
tune-assume-every-join = A row counts once, and is lost if any join loses it.
tune-assume-every-partner = A row is lost if it misses any of its partners, even after it has met the first. One is enough only where rows share a key and a time limit says which belong together.
tune-assume-left-out = The join with { $table } is on another key than the sample. Its losses count, but its settings are not tuned.
tune-assume-amount = The amount lost is the sum of { $column } over the lost rows.

## Tables and the report

tune-report-title = Join tuning: { $title }
tune-title-with-files = { $title }, on { $files }
tune-recommendation = Recommendation
tune-curves = Sweep
tune-sql = SQL
tune-sql-changed = SQL with these settings
tune-assumptions = Assumptions and method
tune-setting = Setting
tune-figure = Figure
tune-now = Before
tune-recommended = After
tune-other-seeds = On { $count } other seeds
tune-goal = Goal
tune-source = From
tune-full-run = full run
tune-estimate = estimate
tune-run-failed = estimate; the full run stopped: { $cause }

## The command line

tune-cli-requirement-form = write a figure, >= or <=, and a limit, in quotes: 'match_rate>=99.7%'
tune-cli-unknown-figure = there is no figure “{ $name }”. There are: { $known }
tune-cli-wrong-sign = { $name } takes { $sign }
tune-cli-target-in-percent = the target is in per cent: write 99.7, not 0.997
tune-cli-not-percent = write a percentage from 0 to 100, such as 99.7
tune-cli-not-share = write a share as 99.7% or 0.997
tune-cli-not-bytes = write a size, such as 500MB or 20GB
tune-cli-not-duration = write a length of time, such as 500ms or 5min
tune-cli-not-number = write a number that is 0 or more
tune-cli-not-join = name a join by its number, as in join2=99.9
tune-cli-goal-twice = There are two goals for “{ $figure }”. State one.
tune-cli-guessed = note: { $name } rests on guesses: { $fields }. State them in a scenario file, or with --data or --changes.
tune-cli-guessed-delay = The delays of { $tables } are a guess that JoinLab took from the SQL itself, so the answer would mean nothing. State them with your own numbers, as in { $flags }, or give the rows with --data.
tune-cli-holds = ok: { $name } is { $value }, and must be { $goal }
tune-cli-missed = MISSED: { $name } is { $value }, and must be { $goal }
tune-cli-unmeasured = MISSED: this run has no { $name }
tune-cli-requirements-missed =
    { $count ->
        [one] { $count } requirement is not met.
       *[other] { $count } requirements are not met.
    }
