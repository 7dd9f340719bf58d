## Figures

tune-match-rate = Matched
tune-correct = Correct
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
tune-progress-sweep = Full run { $run } of { $total }
tune-progress-try = Trying the cheapest settings in a full run
tune-progress-confirm = Confirming on other data, seed { $seed } of { $total }
tune-unknown-setting = This job has no setting “{ $id }” to sweep. It has: { $known }.
tune-one-or-two-settings = Sweep one setting, or two different ones.
tune-too-many-pairs = The join makes too many pairs to follow. Join on a key that fewer rows share, or use fewer events.
tune-no-goal = State at least one goal.
tune-no-join = This job has no join to tune.
tune-no-partners = No row has a partner with the same key, so no setting can make it match. Check the join's keys.

## Verdicts

tune-met = These are the cheapest settings found that meet every goal.
tune-met-already = The job's settings meet every goal, and none cheaper were found.
tune-impossible = No setting meets this goal. { $figure } is { $value } at best, and must be { $goal }.
tune-impossible-together = No setting meets all these goals together. In the nearest miss, { $figure } is { $value }, and must be { $goal }.
tune-too-small = The sample is too small to support { $target }: it has only { $rows } rows with a partner. These settings fit the sample, and may not hold beyond it.
tune-unsteady = The sample is too small or too uneven to support these goals. They hold on this seed, but on another { $figure } is { $value }, and must be { $goal }.
tune-note-within = Within { $limit } of state, the best match rate is about { $rate } (an estimate).
tune-note-never-within = No bound, window or join TTL brings the state within { $limit }.
tune-note-confidence = With 95% confidence the match rate is at least { $rate }, from { $rows } rows in all.
tune-state-interval = The peak state of { $peak } is projected from few rows: its 95% interval is { $low } to { $high }.
tune-note-rows-needed = A run needs about { $rows } rows with a partner to see this far into the tail.
tune-note-no-seeds = The rows are given, not generated, so there are no other seeds to confirm on.
tune-note-wall-clock = State TTL runs on the wall clock. If a source can lag or the job can be down for longer than { $ttl }, add that time.
tune-note-other-state = { $operator } keeps state too, under table.exec.state.ttl. The match rate cannot tell what its expiry costs: check that this TTL outlasts the gaps between the rows of a key.
tune-note-short-run = The rows cover only { $span }, which is less than the { $setting } for which they are kept. In production the state will be larger.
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
tune-assume-every-partner = A regular join loses a row if TTL makes it miss any of its partners, even after it has met the first.
tune-assume-left-out = The join with { $table } is on another key than the sample, and is left out of the match rate.
tune-assume-amount = The amount lost is the sum of { $column } over the lost rows.

## Tables and the report

tune-report-title = Join tuning: { $title }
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
tune-cli-guessed-delay = The delays of { $tables } are a guess that JoinLab took from the SQL itself, so the answer would mean nothing. State them with your own numbers, as in { $flags }, or give the rows with --data.
tune-cli-holds = ok: { $name } is { $value }, and must be { $goal }
tune-cli-missed = MISSED: { $name } is { $value }, and must be { $goal }
tune-cli-unmeasured = MISSED: this run has no { $name }
tune-cli-requirements-missed =
    { $count ->
        [one] { $count } requirement is not met.
       *[other] { $count } requirements are not met.
    }
