## The frame of the page

page-name = JoinLab
page-loading = Loading JoinLab…
page-computing = Computing…
page-modes = Mode
page-mode-play = Play
page-scenario = Scenario
page-edited = { $title } (edited)
page-undo = Undo
page-redo = Redo
page-theme = Switch between light and dark
page-dismiss = Dismiss
page-close = Close
page-inspector = Inspector
page-no-value = –
page-other-language = 中文
page-language = Switch to Chinese (中文)
page-language-not-loaded = The other language could not be loaded. Check the connection, and try again.

## Files and links

page-file = File
page-file-open = Open a scenario or SQL file…
page-file-save = Save the scenario
page-licences = Third-party licences
page-file-too-large = { $name } is larger than { $limit }, the most that JoinLab opens.
page-file-not-utf8 = { $name } is not UTF-8 text. Save it as UTF-8 and open it again.
page-no-preset = There is no preset called { $name }.
page-share = Share
page-share-title = Link to this moment
page-share-copied = Link copied
page-share-link = Link
page-share-copy = Copy
page-share-holds = It holds the SQL, the workload, this moment and the selected row. Nothing is sent to a server.
page-share-holds-no-view = It holds the SQL and the workload. Nothing is sent to a server.
page-share-sql = The SQL that the recipient gets
page-share-redacted = A link keeps only the options that JoinLab reads, so hosts and secrets in the SQL were left out. Text in the query stays: check it for keys.
page-share-comments = Include my comments
page-share-local = This address works only on your machine. Elsewhere, put the part from # on after that copy's address.
page-share-long = The link has { $length } characters, and some chat tools will cut it off. A saved file is safer.

## The worker

page-worker-restarted = The simulator stopped and has been restarted. Your work is kept.
page-worker-dead = The simulator cannot start. Reload the page; your work is kept.
page-worker-stale = JoinLab has been updated. Reload the page; your work is kept.
page-held = This scenario stopped the simulator twice. It will run again once you change it.
page-nothing-runs = Nothing runs yet. The reason is under the SQL.
page-outdated = This is the last version that ran. The reason is under the SQL.
page-mend-first = Mend the problem under the SQL first.

## The SQL

page-sql = SQL
page-sql-hint = Edit it, or paste your own
page-sql-editor = Flink SQL
page-flink = Flink { $version }
page-flink-version = Flink version
page-remarks = Joins and advice
page-no-join = This query has no join.
page-regular-join = Regular join
page-interval-join = Interval join
page-window-join = Window join
page-temporal-join = Temporal join
page-lookup-join = Lookup join
page-join-inputs = { $left } { $kind } JOIN { $right }
page-level-rejected = Flink rejects this
page-level-unsupported = JoinLab cannot run this
page-level-warning = Warning
page-level-note = Note
page-show-in-sql = Show in SQL
page-flink-says = Flink's message:
page-stand-in = JoinLab does not know { $function }, and runs a stand-in for it.
page-stand-in-for = Stand-in for { $function }
page-stand-in-pass = Return the first argument
page-stand-in-constant = Return a constant
page-stand-in-share = Be TRUE for a percentage
page-stand-in-literal = SQL literal that { $function } returns
page-stand-in-percent = Percentage for which { $function } is TRUE

## Sliders

page-sliders = Settings and workload
page-more-settings = More settings
page-workload = Workload
page-seed = The seed is { $seed }
page-reseed = New seed
page-infer = Generate from SQL
page-infer-meaning = Replace the workload with one inferred from the join keys and time attributes
page-listed = Drag a row to move it. Double-click a lane to add one.
page-no-limit = no limit
page-value-of = Value: { $slider }
page-bad-value = "{ $typed }" is not a value for this slider. Write it like { $example }.

## The cursor

page-transport = Cursor and figures
page-play = Play
page-pause = Pause
page-reset = Reset to the start
page-to-end = Go to the end
page-step-back = Step back
page-step-forward = Step forward
page-speed = Speed
page-times = { $factor }×
page-scrubber = Moment
page-events = { $count } of { $total } events
page-jump = Jump
page-next-retraction = Next retraction
page-next-late-row = Next late row
page-next-eviction = Next eviction
page-previous-retraction = Previous retraction
page-previous-late-row = Previous late row
page-previous-eviction = Previous eviction

## Pictures

page-stage = Picture
page-timeline = Timeline
page-clocks = Event time and arrival
page-dataflow = Dataflow
page-rows = Rows
page-rows-keys = Arrow keys select a row. Shift with left or right moves it, and Delete removes it. Plus and minus zoom.
page-row = { $table } { $key }: { $fate }. Event time { $time }, arrival { $arrival }.
page-row-untimed = { $table } { $key }: { $fate }. Arrival { $arrival }.
page-row-name = { $table } { $key }
page-row-count =
    { $count ->
        [one] { $count } row
       *[other] { $count } rows
    }
page-not-arrived = Not arrived yet
page-add-row = Add a row to { $table }
page-delete-row = Delete row
page-moves = What a drag moves
page-moves-both = Drag both times
page-moves-time = Drag event time
page-moves-arrival = Drag arrival
page-zoom-in = Zoom in
page-zoom-out = Zoom out
page-zoom-fit = Show the whole run
page-watermark = Watermark { $time }
page-watermark-unset = No watermark yet
page-watermark-end = Stream ended
page-join-watermark = Join's watermark
page-now = now
page-band = partner must be here
page-lane-idle = idle
page-lane-held = partition { $partition } is slowest
page-lane-empty = held by subtasks without a partition: { $subtasks }
page-dense = Click a bar to zoom in to single rows.
page-thinned = Thinned; lost rows less so.
page-event-time = Event time
page-arrival-time = Arrival time
page-key-prompt = No delay
page-key-curve = Join's watermark; rows under it came late
page-outcome-joined = Joined
page-outcome-waiting = Waiting
page-outcome-lost = Lost
page-outcome-unjoined = Not joined
page-key-missed = Missed partner
page-key-retracted = Retracted pair
page-key-delay = On its way
page-key-held = In state, until evicted
page-key-watermark = Watermark
page-changelog-mode = Changelog mode
page-rows-in = { $count } in
page-rows-out = { $count } out
page-rows-held = { $count } in state

## Charts

page-charts = Charts
page-charts-at = Values at { $time }
page-save-chart = Save "{ $title }" as { $format }
page-column-time = Processing time
page-column-milliseconds = { $name } (ms)
