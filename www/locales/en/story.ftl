## Names

story-row = { $table } { $key }
story-row-with-key = { $table } { $id } ({ $column } { $key })
story-row-without-key = A row of { $table }
story-time = { $time }
story-time-later = { $time } (+{ $days } d)
story-time-earlier = { $time } (−{ $days } d)
story-join = the join of { $left } and { $right }
story-sink = { $table }
story-sink-of-query = the result
story-condition = { $condition }
story-condition-with = { $condition }, with { $values }
story-conditions = { $first }, or else { $second }

## What having no partner meant. Each is the $outcome of the sentences below.

story-got-null = { $row } got NULL
story-not-joined = { $row } was not joined
story-counted-as-alone = { $row } counts as having no partner

## A row at a join. $other is the join's other input.

story-matched = { $row } matched a row of { $other }.
story-matched-first = { $row } came first, and matched its partner in { $other }, which arrived { $gap } later.
story-matched-second = { $row } came second, and matched its partner in { $other }, which had arrived { $gap } earlier.
story-matched-anti = { $row } has a partner in { $other }, so it is left out of the result.
story-waiting-watermark = { $row } is waiting for a partner in { $other } until the watermark reaches { $until }. { $holder }
story-waiting-window = { $row } is waiting for its window to close, when the watermark reaches { $until }. { $holder }
story-waiting-temporal = { $row } is waiting for the watermark to reach its own time, { $until }, so that no older version from { $other } can still come. { $holder }
story-waiting-clock = { $row } is waiting for a partner in { $other } until the clock reaches { $until }.
story-waiting-ttl = { $row } is waiting for a partner in { $other } until its TTL ends at { $until }.
story-waiting-forever = { $row } is waiting for a partner in { $other }. With no TTL, it will wait for ever.
story-waiting-version = { $row } is stored as a version, and no row of { $other } has used it yet.
story-too-late = { $outcome }: its partner in { $other } came { $gap } later, and the bound is { $bound }. It missed by { $by }.
story-too-early = { $outcome }: its partner in { $other } came { $gap } earlier, and the bound is { $bound }. It missed by { $by }.
story-none-later = { $outcome }: its partner in { $other } came { $gap } later, and the bounds allow no later partner.
story-none-earlier = { $outcome }: its partner in { $other } came { $gap } earlier, and the bounds allow no earlier partner.
story-outside = { $outcome }: its partner in { $other } is { $gap } away, which is { $by } outside the bounds.
story-on-the-bound = { $outcome }: its partner in { $other } is { $gap } away, exactly on a bound that the comparison leaves out.
story-no-version = { $outcome }: { $other } had no version of its key at its time. The first is from { $gap } later.
story-version-deleted = { $outcome }: its key had been deleted from { $other } by its time.
story-version-unused = { $row } is a version that no row asked for.
story-other-window = { $outcome }: its partner in { $other } is { $gap } away, but in another window.
story-late = { $outcome }: it came { $behind } behind the watermark, too late for the join to keep it.
story-late-window = { $row } was dropped as late: it came { $behind } behind the watermark, and its window had closed.
story-partner-gone = { $outcome }: it came { $behind } behind the watermark, and its partner in { $other } had been cleaned up { $before } earlier.
story-partner-late = { $outcome }: its partner in { $other } would have matched, but came { $behind } behind the watermark.
story-expired = { $outcome }: state TTL removed it { $before } before its partner in { $other } came.
story-partner-expired = { $outcome }: state TTL had removed its partner in { $other } { $before } earlier.
story-failed-condition = { $outcome }: { $other } has a row with its key, but the pair fails { $condition }.
story-failed-filter = { $outcome }: { $other } has a row with its key, but that row fails { $condition }.
story-after-end = { $outcome }: the watermark had already ended. It jumps to its maximum once a bounded input has been read and the others are idle, and every later row is late.
story-partner-after-end = { $outcome }: its partner in { $other } came after the watermark had ended.
story-null-key = { $outcome }: its key { $key } is NULL, and NULL equals nothing.
story-no-partner = { $outcome }: no row of { $other } has its key.
story-no-partner-yet = { $outcome }: no row of { $other } with its key has come.

## Where a watermark stands. Each is the $holder of a sentence above.

story-holder = The watermark is at { $watermark }, held there by { $table }.
story-holder-partition = The watermark is at { $watermark }, held there by partition { $partition } of { $table }.
story-holder-silent = There is no watermark yet, because { $table } has sent none.
story-holder-silent-partition = There is no watermark yet, because partition { $partition } of { $table } has sent none.
story-holder-empty = No watermark will come, because { $subtasks ->
    [one] one subtask of { $table } has
   *[other] { $subtasks } subtasks of { $table } have
  } no partition and no idle timeout.
story-holder-idle = Every input is idle, so the watermark stands still.
story-holder-ended = The watermark has already ended.

## Lookups

story-looked-up = { $row } found its row of { $other } in the database.
story-cache-hit = { $row } found its row of { $other } in the cache, where it had been for { $age }.
story-cache-miss = { $row } missed the cache, and found its row of { $other } in the database.
story-cached-miss = { $outcome }: the cache has remembered for { $age } that { $other } has no such row.
story-not-in-database = { $outcome }: { $other } had no row with its key at that moment.
story-not-looked-up = { $outcome }: it cannot meet { $condition }, so { $other } was not asked.
story-stale = { $row } got a stale answer from { $other }, cached { $age } earlier: { $got }. It should have had { $should }.
story-answer-none = no row
story-answer-row = { $values }
story-answer-rows = { $count } rows

## A row that is not at the join

story-no-join = { $row } meets no join.
story-retraction-sent = { $row } is a { $kind }: it asks for an earlier row to be taken back.
story-retraction-without-effect = { $row } is a { $kind }, and took nothing back from the sink.
story-retraction = { $row } is a { $kind }, and took { $count ->
    [one] one row
   *[other] { $count } rows
  } back from the sink.
story-in-database = { $row } is a write to the database. Lookups see it from then on, unless a cache answers first.
story-after-scan = { $row } never reached { $join }: without FOR SYSTEM_TIME AS OF, its table is read once, and it was written after that.
story-filtered = { $row } never reached { $join }: it fails { $condition }.
story-held = { $row } is waiting for the watermark before it goes on to { $join }. { $holder }
story-waiting-earlier = { $row } has not reached { $join }: it is waiting at an earlier join.
story-late-earlier = { $row } never reached { $join }: an earlier operator dropped it as late.
story-deduplicated = { $row } takes no part in { $join }: ROW_NUMBER or an upsert kept another row of its key.
story-tied = { $row } takes no part in { $join }: it ties with an older row of its key, and the older one stays.
story-aggregated = { $row } went into an aggregate, and only the aggregate's result reaches { $join }.
story-replaced = { $row } is an old version: a later change updated or deleted it.
story-not-reached = { $row } never reached { $join }: an earlier join did not pass it on.

## A row that is wrong in the sink. The cause follows.

story-fault-missing = A row for { $row } is missing from { $sink }
story-fault-extra = A row for { $row } is in { $sink }, and should not be
story-fault-old = The row for { $row } in { $sink } keeps an old { $column }
story-fault-wrong = The row for { $row } in { $sink } has the wrong { $column }

## Steps of a story

step-now = Now
step-arrived = Arrived.
step-arrived-timed = Arrived on partition { $partition }, with event time { $time }.
step-filtered = Filtered out: it fails { $condition }.
step-kept = { $operator } kept it as its key's row.
step-placed = { $operator } gave it one of the places that the query selects.
step-outranked = { $operator } leaves it out, because other rows of its key have the places that the query selects.
step-held = { $operator } holds it until the watermark passes.
step-duplicate = { $operator } dropped it in favour of the row that its key had.
step-tied = { $operator } dropped it: it ties with the row that its key had, and the older row stays.
step-displaced = { $operator } replaced it with a newer or better row.
step-replaced = { $operator } took it back, after a later change.
step-aggregated = { $operator } added it to its group.
step-late = { $operator } dropped it: it came { $behind } behind the watermark.
step-after-end = { $operator } dropped it: the watermark had already ended.
step-looked-up = Looked up in { $other }.
step-stored = Stored by { $join }, with no end.
step-stored-watermark = Stored by { $join } until the watermark reaches { $until }.
step-stored-ttl = Stored by { $join } until its TTL ends at { $until }.
step-stored-clock = Stored by { $join } until the clock reaches { $until }.
step-not-stored = Reached { $join }, which did not store it.
step-behind = Reached { $join } with the watermark at { $watermark }, and was not stored.
step-behind-end = Reached { $join } after the watermark had ended, and was not stored.
step-matched = Matched { $partner }.
step-matched-more =
    Matched { $count ->
        [one] one more row
       *[other] { $count } more rows
    }.
step-unmatched = Its pair with { $partner } was retracted.
step-padded = Sent on with NULLs for { $other }.
step-unpadded = Its row with NULLs was retracted.
step-evicted = Cleaned out of { $join }.
step-expired = Removed from { $join } by state TTL.
step-ended = A later change updated or deleted it at { $join }.
step-partner-came = { $partner } came, and did not match.
step-written = A row made from it reached { $sink } as { $kind }.
step-written-more = Rows made from it reached the sink { $count ->
    [one] once more
   *[other] { $count } more times
  }.
step-overwritten = Another row with the same key overwrote it in { $sink }.
step-taken-back = A { $kind } took that row back from { $sink }.

## The smallest change

remedy-bound = Widen the bound to { $value }
remedy-delay = Raise the watermark delay of { $table } to { $value }
remedy-window = Widen the window to { $value }
remedy-ttl = Raise the state TTL to { $value }
remedy-cache = Expire cached rows after { $value }
remedy-both = { $first }. { $second }

## The result against the batch answer

diff-too-large = The batch answer has more than { $limit } pairs, which is too many to compare.
diff-not-sampled = This job mixes rows of different keys, so its result cannot be told from a sample of them. Shorten the run to see it.
diff-label-order = Order of arrival

## Figures

why-join = { $operator }: { $left } with { $right }
why-sample = Rows and their fates are from a sample: one key in { $one_in }. Match rates count every row.
why-rate = Matched { $share } { $denominator } ({ $matched } of { $of }).
why-job-rate = Of the rows that have a partner with their key, { $share } met their partners at every join ({ $matched } of { $of }).
why-no-rate = No row has had a partner to match yet.
why-cut-short = One key has too many rows to follow, so fates stop at { $time }.
why-no-join = This job has no join.
why-of-key-matches = of { $rows } rows with a key match in { $partners }
why-of-lookups = of { $rows } rows looked up in { $partners }

## The command line

why-fix = To save it: { $fix }.
why-more-rows = Rows of this key not shown: { $count }. --json has them all.
why-no-such-key = No row has the key { $key }. Give a value of the join key, such as { $example }.
why-no-rows = No row of the run has a key.
step-forgotten = State TTL removed it from { $operator }, which no longer knows of it.
