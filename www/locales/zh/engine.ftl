engine-no-partition = 有一行指定了分区 { $partition }，但它的表只有 { $partitions } 个分区（从 0 开始编号）。
engine-limit-rows = 运行已停止：一个事件让某个算子输出了超过 { $rows } 行或 { $bytes }，超出了 JoinLab 的上限。请改用取值更分散的关联键，或收窄时间范围。
engine-limit-pairs = 运行已停止：Join 在同一时刻需要比较超过 { $limit } 对行，超出了 JoinLab 的上限。请改用取值更分散的关联键，或收窄时间范围。
engine-key-conflict = 两条有效行的结果表主键相同，ON CONFLICT DO ERROR 使作业失败。Flink 的报错是“Primary key constraint violation”。
engine-null-in-sink = 结果表的 { $column } 列是 NOT NULL，查询却写入了 NULL。Flink 会报错“Column '{ $column }' is NOT NULL, however, a null value is being written into it.”请过滤掉这些行，或者 SET 'table.exec.sink.not-null-enforcer' = 'DROP'。
engine-rank-expired = Top-N 需要的一行已被状态 TTL 清除。Flink 会报错“Index { $index } out of bounds for length { $rows }”。请调大 TTL，或者把行号也选出来。
