tune-mode = Tune
tune-language = en
tune-sample = Sample
tune-sample-quick = Quick: 25,000 events
tune-sample-thorough = Thorough: 250,000 events
tune-sample-as-written = The scenario's own events
tune-progress = Progress of the runs
tune-cancel = Cancel
tune-cancelled = Cancelled
tune-resume = Resume
tune-done = All runs are done
tune-no-figures = The figures appear after one run.
tune-questions = About your data
tune-why-delays = The SQL does not say how long partners take, and the right bound or TTL depends on it. Answer here, or import files under Your data.
tune-why-changes = A TTL must outlive the updates and deletes that need its state. Until you say how late they come, Tune does not shorten it.
tune-ask-delay = How long after its { $follows } row does a row of { $table } come?
tune-ask-median = Half within
tune-ask-slow = 99% within
tune-ask-longest = All within (optional)
tune-ask-changes = How long after a row of { $table } is written is it updated or deleted?
tune-ask-mean = On average
tune-ask-example = such as { $example }
tune-ask-use = Answer
tune-answer-first = Losses and recommendations appear once you have stated the delays above.

tune-goals = Goals
tune-goal-match-rate = Matched, at least (%)
tune-goal-correct = Correct, at least (%)
tune-join-goals = A goal for each join
tune-goal-join = join{ $join }, with { $table }, at least (%)
tune-outage = Outage to survive (hours)
tune-outage-meaning = Each TTL gets this much more, for a stalled source or a stopped job
tune-pins =
    { $count ->
        [0] Pin settings
       *[other] Pin settings ({ $count })
    }
tune-goals-changed = Out of date: the goals have changed. Press Recommend again.
tune-guess = guess
tune-guess-meaning = It rests on values that JoinLab made up: { $fields }
tune-goal-state = Peak state, at most (GB)
tune-goal-queries = Queries a second, at most
tune-goal-stale = Stale answers, at most (%)
tune-goal-any = any
tune-recommend = Recommend

tune-as-written = The job as it is written
tune-basis = From one full run. Rows with a partner to match: { $rows }.
tune-invitation = State your goals and press Recommend, for the cheapest settings that meet them, confirmed by full runs.
tune-apply = Apply to SQL
tune-applied = Applied
tune-was = was { $value }
tune-spread = other seeds: { $spread }
tune-all-figures = All figures, with their spread

tune-delays = Delays
tune-delays-hint = Drag a limit to change the SQL
tune-inside = about { $share } inside the limits
tune-handle = Limit over the delays: { $setting }

tune-first-setting = Setting to sweep
tune-second-setting = Second setting, for a heat map
tune-against = and { $setting }
tune-against-nothing = Add a second setting…
tune-chart-latency = Latency
tune-chart-padding = NULL padding
tune-percentile = p{ $percentile }
tune-about = ≈{ $value }
tune-use = Use
tune-in-use = in the SQL
tune-legend-estimates = Grey is a one-pass estimate, until a full run replaces it
tune-legend-exact = Each point is a full run; click one to read it
tune-legend-grid = Across: { $across }. Up: { $up }
tune-all-points = All points as a table

tune-copy-markdown = Copy as Markdown
tune-copied = Copied
tune-save-report = Report
tune-open = Open this scenario in JoinLab
tune-caption = { $figure }, by “{ $across }”
tune-caption-percentiles = { $figure } (p50 solid, p99 dashed), by “{ $across }”
tune-caption-grid = { $figure }, by “{ $across }” (across) and “{ $up }” (up)
tune-caption-delays = { $title }, with the share of rows up to each delay
