api-sql = Flink SQL
api-interval-join = DataStream intervalJoin
api-interval-join-side-output = intervalJoin with side outputs
api-interval-join-replay = intervalJoin, side outputs replayed
api-window-join = DataStream window join
api-co-group = DataStream coGroup
api-co-process = Co-process with a timeout

## The choice

datastream-run-as = Run as
datastream-another-api = Another API…
datastream-allowed-lateness = Allowed lateness
datastream-unknown-key = JoinLab has no setting { $key }. Its own are { $known }.
datastream-unknown-api = '{ $value }' is not a way to run the join. Use one of { $known }.
datastream-lateness-needs-window = Only DataStream windows have an allowed lateness. Remove this line, or set 'joinlab.api' to 'window-join' or 'co-group'.
datastream-needs-one-join = The DataStream API is simulated for one join of two streams, with nothing but filters and projections around it.
datastream-needs-window = This DataStream join needs a window join: the same TUMBLE or HOP on both inputs, joined on window_start and window_end.
datastream-needs-bounds = This DataStream join needs a lower and an upper bound on event time, and a watermark on both inputs.
datastream-no-cumulate = The DataStream API has tumbling and sliding windows, but no cumulating ones.
datastream-reversed-bounds = The lower bound is above the upper one, which a DataStream join does not allow.
datastream-inner-only = This DataStream join only sees pairs, so it is always an inner join. For rows without a partner, use 'co-group' or 'co-process'.
datastream-fix-inner = Make it an inner join, which drops the rows that find no partner
datastream-replay-limit = A replay keeps every input row, and JoinLab's limit is { $limit }. Shorten the run, or lower its rate.
datastream-export = The scenario runs its join with the DataStream API, which a SQL script cannot do. This job and its expected result are those of the SQL join.

## What the job is

datastream-reason-drop = { $left }.keyBy(…).intervalJoin({ $right }.keyBy(…)) drops every row that is behind the watermark, even one whose partner is still held.
datastream-reason-side-output = { $left }.keyBy(…).intervalJoin({ $right }.keyBy(…)) joins no row that is behind the watermark. sideOutputLeftLateData and sideOutputRightLateData keep those rows.
datastream-reason-replay = intervalJoin sends late rows to side outputs. When the streams end, a modelled batch job joins them with all of { $left } and { $right }, and adds the missing pairs.
datastream-reason-window = { $call }.where(…).equalTo(…).window(…) joins each window of { $size } once, when it closes. Later rows are dropped, and it has no side output for them.
datastream-reason-lateness = { $call }.where(…).equalTo(…).window(…) keeps each window of { $size } for another { $lateness }. A row that comes in that time makes its key's window fire again, with all of its rows.
datastream-reason-co-process = A KeyedCoProcessFunction pairs each row of { $left } with one of { $right }, and forgets both. A timer at the bound sends a row without a partner to a side output.

## A row's story

datastream-dropped = { $row } was dropped: it came { $behind } behind the watermark, and intervalJoin looks for no partner of a late row.
datastream-sidelined = { $row } went to the side output: it came { $behind } behind the watermark, and intervalJoin looks for no partner of a late row.
datastream-partner-sidelined = { $row } was not joined: its partner in { $other } came { $behind } behind the watermark, and went to the side output.
datastream-repaired = { $row } matched its partner in { $other } only when the side output was replayed, because the running job had set a late row aside.
datastream-beyond-lateness = { $row } was dropped as late: it came { $behind } behind the watermark, and even its window's allowed lateness of { $lateness } was over.
datastream-matched-after-padding = { $row } got NULL when its window closed, and matched a late row of { $other } when the window fired again. Both rows stay in the result.
datastream-waiting = { $row } is waiting for a partner in { $other }. With the allowed lateness, its window is kept until the watermark reaches { $until }. { $holder }
datastream-past-timeout = { $outcome }: it came { $behind } behind the watermark, when its timeout had passed already.
datastream-partner-taken = { $outcome }: its partner in { $other } was paired with another row, and the function forgets a row once it has a partner.
datastream-timed-out = { $sentence } Its timer sent it to the side output.
datastream-step-side-output = Sent to the side output.
datastream-remedy-lateness = Allow a lateness of { $value }
datastream-diff-label = Fired again

## Side outputs

datastream-side-output = Side output
datastream-side-output-late = late rows
datastream-side-output-timed-out = rows that timed out
datastream-side-output-meaning = Input rows that the join has sent to its side outputs. The Side output tab lists them.
datastream-side-output-total = Side output: { $rows } rows.
datastream-no-side-output = This job has no side output.
datastream-late-rows = Late rows of { $table }
datastream-timed-out-rows = Rows of { $table } that timed out
datastream-sent = Sent
datastream-none-yet = None so far.

preset-side-output = The side output
preset-side-output-summary = A backfill delivers payments behind the watermark, and DataStream's interval join sets them aside. Compare shows how many SQL would match, and that a replay repairs the result.
