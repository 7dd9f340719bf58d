## Refusals and results

export-button = Export for Flink
export-too-large = This scenario has about { $events } events, and an export takes { $limit } at most. Lower the rate or the duration.
export-needs-lookups = Flink's filesystem connector has no lookups, and the job does not run with a join in their place. { $cause }
export-folder-in-use = { $folder } already has files in it. Name a new or empty folder.
export-cannot-write = Cannot write { $path }: { $cause }.
export-done = Wrote the job to { $folder }. Its README.md says how to run it.

## The README of an exported job, in Markdown

export-readme =
    # A Flink job exported from JoinLab

    | File | Holds |
    |---|---|
    | `job.sql` | The query, with every table on Flink's filesystem connector |
    | `data/` | Each table's rows in order of arrival, as JSON lines |
    | `expected.jsonl` | The table that the result folds into in JoinLab |

    ## Run it

    The paths in `job.sql` start with the folder that the command below names. Put this folder there, or replace that
    text with a place that all of the cluster's machines can reach. Then, in Flink's own folder:

    ```sh
    bin/start-cluster.sh
    bin/sql-client.sh -f { $script }
    ```

    No extra JAR is needed. The result goes to `out/` as a changelog in Debezium's JSON: `"op":"c"` adds the row in
    `after`, and `"op":"d"` takes back the row in `before`. Empty `out/` before another run.

    ## What may differ

    Flink reads the files as fast as it can, each at its own pace, and emits watermarks on the wall clock. Its changelog
    folds into `expected.jsonl` as long as no row is late and nothing depends on processing time, as state TTL, idle
    timeouts and `PROCTIME()` do.
export-readme-lookups = The filesystem connector has no lookups. A database table is a file of its rows as they stand at the end, and a lookup is a join with that file, without a cache. Rows that met an older or a cached version in JoinLab get the last one here.
export-readme-upserts = An upsert table is written as a full changelog, in which each change names the row that it replaces.
export-readme-sink-key = The result table has no primary key. Where several live rows share a key, `out/` has them all and `expected.jsonl` has one.
export-readme-functions = JoinLab ran stand-ins for these functions, so add their JARs with `ADD JAR`: { $functions }.
