## Why there is none

verdict-stopped = The run stopped at a limit before its end.
verdict-too-many-rows = The sink holds over { $limit } rows. Shorten the run.
verdict-too-much-input = The input takes too much memory to keep. Shorten the run.
verdict-no-sample = The run has over { $limit } events, and the job mixes rows of different keys, so no sample can stand for it. Shorten the run.
verdict-none = The result was not judged. { $cause }

## The sentence

verdict-right = { $rows ->
    [one] The result is right: its one row is what the SQL means.
   *[other] The result is right: all { $rows } rows are what the SQL means.
  }
verdict-right-in-sample = The result is right for every key that was sampled.
verdict-right-and-empty = The result is empty, as is the batch answer on these rows.
verdict-right-but = { $rows } But { $reason }.
verdict-right-and-missed = { $rows } As it is written, { $share } of the rows that have a partner miss it.
verdict-right-so-far = { $rows } Other rows can go wrong: see the warnings.
verdict-died = The job died, and { $missing } of { $of } rows never reached the sink. { $cause }
verdict-died-unjudged = The job died. { $cause }
verdict-wrong = { $what }: { $reason }.
verdict-wrong-mostly = { $what }, most often because { $reason }.
verdict-wrong-probably = { $what }, probably because { $reason }.
verdict-some-rows = { $count } of { $of ->
    [one] 1 row
   *[other] { $of } rows
  }
verdict-share-of-rows = { $share } of rows
verdict-missing = { $rows } { $number ->
    [one] is
   *[other] are
  } missing
verdict-extra = { $rows } should not be in the sink
verdict-old = { $rows } { $number ->
    [one] keeps
   *[other] keep
  } an old { $column }
verdict-null = { $rows } { $number ->
    [one] has
   *[other] have
  } no { $column }
verdict-other = { $rows } { $number ->
    [one] has
   *[other] have
  } the wrong { $column }

## Causes, as clauses

blame-died = the job died before it got that far
blame-operator = { $operator }
blame-expired = the state of { $table } expired after { $ttl }
blame-late = rows came behind the watermark at { $operator }
blame-watermark-ended = the watermark had already ended at { $operator } when the rows came
blame-stale = the cache gave an outdated row of { $table }
blame-unscanned = { $table } changed after the job had read it once
blame-repeated = the job wrote rows again after a restart, to a sink with no key and no transactions
blame-fired-again = a window fired again within its allowed lateness, and its earlier rows are not taken back
blame-waiting = rows are still waiting in the job
blame-order = the answer depends on the order or the processing time in which rows came
diff-because = This is because { $reason }.
diff-probably = This is probably because { $reason }.
diff-label-died = Job died
diff-label-hazard = Hazard

## On the page

verdict-label = Verdict
verdict-correct = Correct
verdict-meaning = The share of rows in the sink that are what the SQL means, at the end of the run.
verdict-counts = Right: { $right }. Missing: { $missing }. Extra: { $extra }. Wrong: { $wrong }.
verdict-counts-between = { $counts } These are from a sample of the keys, and the share is between { $least } and { $most }.
verdict-share-between = { $share }, between { $least } and { $most } by a sample of the keys
verdict-pending = The result is judged once the run has been computed.
verdict-show-rows = Show the rows
verdict-guesses = * Rests on guesses: { $guesses }. State them in Tune, or use your own data.
guess-delays = the delay of { $tables }
guess-changes = when rows of { $tables } change
guess-rate = the rate
guess-both = { $first }; { $second }
