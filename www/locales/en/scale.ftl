scale-join = { $operator } of { $left } and { $right }
scale-operator = { $operator } of { $table }
scale-empty-sample = The workload's one_in must be 1 or more.
scale-bad-volume = The production volume must be from { $least } to { $most } orders a day.
scale-bad-period = The production period must be from { $least } to { $most }.
scale-bad-task-managers = The cluster must have from 1 to { $most } TaskManagers.

scale-method-listed = These figures are of the listed rows alone. Only a generated workload can be scaled to another volume.
scale-method-whole = Every one of { $orders } orders a day is simulated, over { $period }.
scale-method-sample = Of { $orders } orders a day over { $period }, one in { $one_in } is simulated with all of its rows, and stands for the others.
scale-method-fitted = The orders come from the generator that was fitted to your files, and not from the files themselves.
scale-method-steady = The job reaches its steady state within { $warm_up }, so { $length } are simulated and stand for the rest of the period.
scale-method-extended = The job keeps rows for longer than the stated { $stated }, so it is run on to { $length }. The figures are those of its steady state.
scale-method-guessed = These values of the workload are guesses: { $fields }.
scale-never-steady = There is no steady state: { $operator } keeps rows for ever. These figures are those after { $period }, and the state goes on growing.
scale-not-yet-steady = There is no steady state in this run: rows are kept for { $held }, and it covers only { $period }. In production the state will be larger.
scale-method-watermarks = Watermarks advance as they would with every order, so rows are late and state is cleared as in production.
scale-method-keys = Where orders share keys, the hottest keys keep their own share and subtask, and the others are sampled. State with one row for each key is worked out from the number of keys that the full traffic reaches.
scale-method-changes = Only some of the changes to { $table } are simulated, so the output and versions that they cause are too low.
scale-method-cache =
    Caches are modelled on the unsampled keys, taking lookups to be independent, with { $task_managers ->
        [one] one TaskManager. Their bytes leave out the JVM's overhead.
       *[other] one cache in each of { $task_managers } TaskManagers. Their bytes leave out the JVM's overhead.
    }
scale-method-enough = The sample holds { $rows } rows of state on average, which puts the mean within 5% of a full run.
scale-method-few = The sample holds only { $rows } rows of state on average, under { $enough }, so figures are 95% intervals.
scale-method-bytes = Bytes follow Flink's row and state layout, as in an uncompressed savepoint. RocksDB's files are compressed, and heap state takes several times as much.

scale-millions = { IN($count, 1000000) } million
scale-hundred-millions = { IN($count, 1000000) } million
scale-billions = { IN($count, 1000000000) } billion
scale-interval = { $low } to { $high }
scale-busiest = The busiest of { $subtasks } subtasks, number { $subtask }, holds { $rows } rows, { $bytes }.
scale-hot-key = The key { $key } holds { $share } of the state.

scale-cli-title = At production volume
scale-cli-total = All operators
scale-cli-state = { $name }: at peak { $rows } rows, { $bytes }; on average { $mean }
scale-cli-output = Output: { $rate } rows a second
scale-cli-lookup = Lookups in { $table }: { $queries } queries a second, { $peak } at peak; { $hits } cache hits, { $stale } stale; each cache holds { $bytes }

scale-title = At production volume
scale-hint = Projected from a sample of whole orders
scale-per-day = Orders a day
scale-rows-a-second = Rows a second
scale-period = Running for
scale-task-managers = TaskManagers
scale-peak-bytes = Peak state
scale-peak-rows = Peak state rows
scale-mean-bytes = Average state
scale-output = Rows out
scale-operator-column = Operator
scale-lookup-column = Lookup in
scale-lookups = Lookups
scale-queries = Database queries
scale-peak-queries = At peak
scale-hits = Cache hits
scale-stale = Stale
scale-cache = Each cache
scale-cached-keys = { $keys } keys
scale-subtask = Subtask { $subtask }: { $rows } rows, { $bytes }
scale-method = How this is worked out
