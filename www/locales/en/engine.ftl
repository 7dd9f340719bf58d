engine-no-partition = A row names partition { $partition }, but its table has only { $partitions }, counted from 0.
engine-limit-rows = The run stopped: one event made an operator emit more than { $rows } rows or { $bytes }, which is JoinLab's limit. Join on a key with more distinct values, or narrow the time bounds.
engine-limit-pairs = The run stopped: its joins had to test more than { $limit } pairs of rows at one instant, which is JoinLab's limit. Join on a key with more distinct values, or narrow the time bounds.
engine-key-conflict = Two live rows have the same sink key, and ON CONFLICT DO ERROR fails the job. Flink says "Primary key constraint violation".
engine-null-in-sink = The sink's column { $column } is NOT NULL, and the query gives it a NULL. Flink fails with "Column '{ $column }' is NOT NULL, however, a null value is being written into it." Filter such rows out, or SET 'table.exec.sink.not-null-enforcer' = 'DROP'.
engine-rank-expired = The top-N needs a row that its state TTL has removed. Flink fails with "Index { $index } out of bounds for length { $rows }". Raise the TTL, or select the row number.
