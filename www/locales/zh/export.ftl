export-button = 导出为 Flink 作业
export-too-large = 这个场景约有 { $events } 个事件，而导出最多支持 { $limit } 个。请降低速率或缩短时长。
export-too-many-bytes = 作业的输入和输出合计超过 { $limit }，太大而无法导出。请降低速率、缩短时长或减小行宽。
export-needs-lookups = Flink 的 filesystem 连接器不支持维表查询，而换成普通 Join 后作业无法运行。{ $cause }
export-folder-in-use = { $folder } 中已有文件。请指定一个新的或空的文件夹。
export-cannot-write = 无法写入 { $path }：{ $cause }。
export-done = 作业已写入 { $folder }，运行方法见其中的 README.md。

export-readme =
    # 从 JoinLab 导出的 Flink 作业

    | 文件 | 内容 |
    |---|---|
    | `job.sql` | 查询语句，所有表都使用 Flink 的 filesystem 连接器 |
    | `data/` | 各表的数据，按到达顺序排列，格式为 JSON Lines |
    | `expected.jsonl` | 在 JoinLab 中，变更日志合并后得到的最终结果 |

    ## 运行

    `job.sql` 中的路径以下方命令中的文件夹开头。请把本文件夹放到该位置，或把这段路径替换为集群所有机器都能访问的位置。然后在 Flink 的目录下执行：

    ```sh
    bin/start-cluster.sh
    bin/sql-client.sh -f { $script }
    ```

    不需要额外的 JAR。结果以 Debezium JSON 格式的变更日志写入 `out/`：`"op":"c"` 表示新增 `after` 中的行，`"op":"d"` 表示回撤 `before` 中的行。再次运行前请清空 `out/`。

    ## 可能的差异

    Flink 会全速读取文件，各文件的进度互不相同，水位线也按系统时间定期发出。只要没有迟到的行，也没有依赖处理时间的逻辑（如状态 TTL、空闲超时和 `PROCTIME()`），它的变更日志合并后就与 `expected.jsonl` 一致。
export-readme-lookups = filesystem 连接器不支持维表查询。数据库表被导出为一个文件，内容是运行结束时的各行；维表查询则改为与该文件做 Join，不带缓存。在 JoinLab 中关联到较早版本或缓存版本的行，在这里会关联到最新版本。
export-readme-upserts = Upsert 表被写成完整的变更日志，每条变更都带有它所替换的行。
export-readme-sink-key = 结果表没有主键。多条有效行的键相同时，`out/` 中会全部保留，而 `expected.jsonl` 中只有一条。
export-readme-functions = JoinLab 用替身执行了以下函数，请用 `ADD JAR` 添加它们的 JAR：{ $functions }。
