plan-reason-interval = 条件从两侧限定了 { $right } 的事件时间：在 { $left } 之后 { $lower } 到 { $upper } 之间，因此水位线可以清理旧的行。
plan-reason-proctime-interval = 条件从两侧限定了 { $right } 的到达时间：在 { $left } 之后 { $lower } 到 { $upper } 之间，因此旧的行会随处理时间清理。
plan-reason-window = 两路输入使用相同的 { $size } 窗口，并按窗口的起止时间关联，因此每个窗口只在关闭时关联一次。
plan-reason-temporal = FOR SYSTEM_TIME AS OF 使用事件时间，{ $left } 的每一行都会关联到 { $right } 在当时有效的版本。
plan-reason-lookup = FOR SYSTEM_TIME AS OF 使用处理时间，{ $left } 的每一行到达时都会去维表 { $right } 中查询。
plan-reason-semi = { $right } 上的子查询只决定 { $left } 的哪些行会输出。没有时间限制，因此两路输入都会保留在状态中。
plan-reason-regular = 条件中没有时间限制，任何一行将来都可能等到对端行，因此两路输入都会保留在状态中。
plan-reason-plain-time = 条件比较了时间，但 { $column } 只是没有水位线的普通时间戳，因此两路输入都会保留在状态中。
plan-reason-lost-time = 条件比较了时间，但 { $column } 经过上游的 Regular Join、聚合或 CAST 之后已不再是时间属性，因此两路输入都会保留在状态中。
plan-reason-one-bound = 条件只限定了时间的一侧，因此两路输入都会保留在状态中。
plan-reason-mixed-clocks = 条件拿事件时间和处理时间作比较，因此两路输入都会保留在状态中。
plan-reason-odd-bounds = 条件比较了时间，但不是“时间 + 常量”形式的一个下界加一个上界，因此两路输入都会保留在状态中。
plan-reason-one-edge = Window Join 要求 window_start 和 window_end 都有等值条件。只写其中一个时，两路输入都会保留在状态中。

plan-no-query = 脚本中没有可运行的 SELECT 或 INSERT。请在建表语句之后添加。
plan-table-elsewhere = 没有声明名为 { $table } 的表或视图。脚本里有 { $others }：请在表名前写上数据库名，或用 USE 选择数据库。
plan-unknown-table = 上文没有声明名为 { $table } 的表或视图。请把它的 CREATE 语句也粘贴进来。
plan-unknown-alias = FROM 子句中没有名为 { $table } 的表或别名。
plan-unknown-column = 这里的表都没有名为 { $column } 的列。名称区分大小写。
plan-unknown-column-in = { $table } 没有名为 { $column } 的列。名称区分大小写。
plan-unknown-key-column = 主键中的 { $column } 不是这张表的物理列。
plan-ambiguous-column = 这里有多张表都有名为 { $column } 的列。请指明是哪一张。
plan-duplicate-alias = FROM 子句中有两张表都叫 { $table }。请给其中一张起别名。
plan-duplicate-column = 表中已有名为 { $column } 的列。
plan-table-exists = 已经声明过名为 { $table } 的表或视图。
plan-view-not-table = { $view } 是视图，而这里只能用表。
plan-hint-unknown-input = Hint 中的 { $name } 不是这个查询的输入。有别名的输入要用别名来指定。

plan-bad-duration = { $key } 需要一个时长，而 '{ $value }' 不是。请写成 '30 s'、'10 min' 或 '1 d' 这样的形式。
plan-bad-value = '{ $value }' 不是 { $key } 的有效值。
plan-bad-zone = '{ $zone }' 不是时区。请写成 'Asia/Shanghai' 或 'GMT+08:00' 这样的形式。
plan-kafka-with-key = { $table } 是只有插入的 Kafka 表，不能有主键。请去掉主键，或改用 upsert-kafka 连接器。
plan-upsert-without-key = { $table } 是 Upsert 表，必须有 PRIMARY KEY。
plan-legacy-cache-pair = lookup.cache.max-rows 和 lookup.cache.ttl 必须配合使用。请同时设置，或都不设置。
plan-partial-cache-unbounded = PARTIAL 缓存需要设置 lookup.partial-cache.max-rows、expire-after-write 或 expire-after-access。旧的 lookup.cache 系列参数不算。
plan-watermark-on-proctime = 处理时间上不能声明水位线。请把水位线声明在记录事件自身时间的列上。
plan-watermark-type = 水位线需要精度不超过 3 的 TIMESTAMP 或 TIMESTAMP_LTZ，而这里是 { $ty }。请声明为 TIMESTAMP(3)，或添加一个这种类型的计算列。

plan-column-count = 这里需要 { $needed } 列，实际有 { $given } 列。
plan-union-types = UNION 各分支中 { $column } 的类型分别是 { $left } 和 { $right }，两者不兼容。请对其中一个做 CAST。
plan-union-time = { $column } 在 UNION 的一个分支中是时间属性，在另一个分支中不是。请两边都做 CAST，或都不做。
plan-misplaced-aggregate = { $function } 是聚合函数，只能出现在 SELECT 列表或 HAVING 中，且不能嵌套在另一个聚合函数里。
plan-aggregate-arguments = { $function } 不能用于 ({ $types })。
plan-count-of-several = COUNT 只接受一列。要统计多列的组合，请先用 CONCAT_WS 把它们拼成一个字符串。
plan-not-grouped = { $column } 既不在 GROUP BY 中，也不在聚合函数里。请把它加到其中一处。
plan-rank-without-order = ROW_NUMBER() 需要 ORDER BY 来确定哪一行排在最前。
plan-rank-end = 对行号的过滤必须给出不小于 1 的最后名次，例如 <= 3。
plan-qualify-version = Flink 1.20 没有 QUALIFY。请在子查询中选出 ROW_NUMBER()，再用 WHERE 过滤。
plan-selected-subquery-version = Flink 1.20 无法处理选择列表中引用外层查询的子查询。请改写成与 GROUP BY 结果的 LEFT JOIN。
plan-correlated-having = Flink 1.20 在这个 HAVING 中会判断错误的列，得到错误的结果，JoinLab 不模拟这一行为。请把子查询中与外层查询比较的列加进它的 GROUP BY。
plan-qualify-without-rank = QUALIFY 只用于过滤 ROW_NUMBER() 这类窗口函数。其他条件请使用 WHERE。
plan-window-arguments = { $function } 的长度必须是正的常量，单位为秒、分钟、小时或天。
plan-window-multiple = 窗口大小必须是滑动步长或累积步长的整数倍。
plan-window-plain-time = 窗口需要时间属性，而 { $column } 在这里只是普通时间戳。请为它声明 WATERMARK，并在所有 Regular Join 之前开窗。
plan-window-edge = { $function } 要求 GROUP BY 中有参数完全相同的同一种窗口。

plan-key-types = 这个 Join 比较的是 { $left } 和 { $right }，而 Flink 不会自动转换关联键的类型。
plan-rowtime-types = 两路输入的事件时间类型分别是 { $left } 和 { $right }。请都声明为 TIMESTAMP，或都声明为 TIMESTAMP_LTZ。
plan-needs-inserts = { $operator } 只接受插入，而它的输入会被 { $origin } 更新。请把它放到那一步之前，或改用 Regular Join 或 Temporal Join。
plan-as-of-misplaced = FOR SYSTEM_TIME AS OF 只能写在 Join 的右表上。
plan-as-of-plain-time = FOR SYSTEM_TIME AS OF 需要左侧输入的时间属性：PROCTIME() 列，或者带水位线且没有经过 Regular Join 的列。
plan-as-of-join-type = FOR SYSTEM_TIME AS OF 只支持 INNER 和 LEFT Join，不支持 { $kind }。
plan-proctime-temporal = 使用处理时间时，FOR SYSTEM_TIME AS OF 需要一张可以点查的维表，例如 JDBC 表。要关联版本表，请使用事件时间。
plan-proctime-window-join = Window Join 只支持事件时间。请在带水位线的列上开窗。
plan-lookup-without-key = 维表查询需要对 { $table } 的某个物理列做等值比较，该列外面不能套函数或类型转换。
plan-lookup-null-safe = 维表查询不能按 NULL 查找。请用 = 代替 IS NOT DISTINCT FROM。
plan-list-beside-window = 右侧输入直接是窗口函数时，Flink 无法处理 ON 中的 IN 列表。请把该输入写成 (SELECT * FROM TABLE(…))，或把列表改写成 OR。
plan-lookup-in-filtered-view = Flink 不能通过带过滤条件的视图查询维表。请直接关联 { $table }，并把过滤条件写进 ON。
plan-lookup-with-watermark = Flink 不能把带水位线的表当作维表查询。请删除 { $table } 的 WATERMARK：Lookup Join 用不到它。
plan-proctime-interval-rowtime = 基于处理时间的 Interval Join 不能向下游传递事件时间 { $column }。请在 Join 之前的子查询中把它 CAST 为普通时间戳。
plan-exists-after-as-of = 在带有 FOR SYSTEM_TIME AS OF 的查询中，Flink 无法为相关子查询生成执行计划。请先对表应用子查询，再做 Join。
plan-versions-without-time = 使用事件时间时，{ $table } 必须是带水位线的版本表。要查询数据库中的维表，请使用 PROCTIME() 列。
plan-versions-without-key = { $table } 没有主键，Flink 无法判断哪些行是同一条记录的不同版本。请声明主键，或在视图中用 ROW_NUMBER() 去重。
plan-versions-constant-key = Temporal Join 的关联键是一个常量，Flink 无法为它生成执行计划。请把固定该键的条件移到 Join 之后的 WHERE 中。
plan-versions-wrong-key = Temporal Join 必须按 { $table } 的完整主键关联，且主键上不能有类型转换：{ $key }。

plan-sink-type = 结果表的 { $column } 列是 { $needed }，查询给出的却是 { $given }。请添加 CAST，或检查列的顺序。
plan-append-sink = { $table } 只接受插入，而 { $origin } 会回撤已经输出的行。
plan-sink-without-key = 查询会更新已输出的行，因此 { $table } 需要 PRIMARY KEY 来应用这些更新。
plan-sink-key-differs = Flink 无法确定查询对 { $table } 的每个主键 ({ $key }) 都只产生一行。从 2.3 起，它要求指明两行主键相同时如何处理。
plan-two-rowtimes = 结果表只能接收一个事件时间属性，而查询中有多个：{ $columns }。请只保留一个，其余 CAST 为普通时间戳。
plan-on-conflict-version = Flink 1.20 没有 ON CONFLICT 子句。
plan-on-conflict-sink = ON CONFLICT 只适用于 Upsert 结果表，而 { $table } 不是。
plan-on-conflict-watermarks = DO NOTHING 和 DO ERROR 靠水位线来裁决冲突，因此每张源表都需要水位线。请声明水位线，或改用 DO DEDUPLICATE。

plan-fix-use = 改用 { $name }
plan-fix-left-join = 改用 LEFT JOIN，{ $table } 中没有被引用的行不会输出
plan-fix-on-conflict = 添加 ON CONFLICT DO DEDUPLICATE
plan-fix-remove-on-conflict = 删除 ON CONFLICT
plan-fix-changelog-format = 用 debezium-json 写出变更日志
plan-fix-upsert-sink = 写入带主键的结果表，如 upsert-kafka 或 JDBC
plan-fix-one-query = 注释掉其他查询

plan-construct-scalar-subquery = 用作值的子查询（选择列表或 WHERE 中不带 GROUP BY 的单个聚合调用除外）
plan-construct-nested-exists = 不是 WHERE 中独立条件的 EXISTS 或 IN (SELECT …)
plan-construct-uncorrelated-exists = 与外层查询不相关的 EXISTS
plan-construct-correlated-or = 在 OR 之下引用外层查询的子查询
plan-construct-deep-correlation = 在自身 WHERE 之外引用外层查询的子查询
plan-construct-correlated-grouping = 在 WHERE 的等值条件之外引用外层查询的分组子查询
plan-construct-correlated-aggregate = 对引用外层查询且没有 GROUP BY 的聚合使用 EXISTS 或 IN
plan-construct-not-in-after-as-of = 带有 FOR SYSTEM_TIME AS OF 的查询中的 NOT IN (SELECT …)
plan-construct-aggregate = 聚合函数 { $function }
plan-construct-row-number = 没有过滤为一段固定名次（例如 <= 3）的 ROW_NUMBER()
plan-construct-several-queries = 一个脚本中的多个查询
plan-limit-operators = 超过 { $limit } 个算子的查询
plan-limit-tables = 超过 { $limit } 张表的脚本
plan-limit-parallelism = 大于 { $limit } 的并行度
plan-limit-overlap = 同时属于 { $limit } 个以上窗口的行
