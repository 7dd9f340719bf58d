tune-match-rate = 匹配率
tune-correct = 结果正确率
tune-match-rate-at = join{ $join } 的匹配率
tune-lost-per-day = 每天漏关联行数
tune-lost-amount-per-day = 每天漏关联金额
tune-peak-state-bytes = 状态峰值
tune-peak-state-rows = 状态峰值行数
tune-latency = 延迟 p{ $percentile }
tune-padding-latency = 补 NULL 延迟 p{ $percentile }
tune-hit-rate = 缓存命中率
tune-queries = 每秒查询数
tune-stale-rate = 旧值比例
tune-cache-bytes = 缓存内存
tune-percent = { $percent }%
tune-at-least = 不低于 { $limit }
tune-at-most = 不超过 { $limit }
tune-range = { $low } 至 { $high }
tune-none = –
tune-no-limit = 不限
tune-no-cache = 不缓存
tune-setting-at-join = { $setting }（关联 { $partner } 时）
tune-delays-by-time = 从 { $left } 到 { $right } 的时间
tune-delays-by-arrival = { $left } 与 { $right } 之间的最长等待（按到达时间）

tune-progress-survey = 正在按当前写法运行作业
tune-progress-audit = 正在检查当前作业的结果
tune-progress-no-ttls = 正在去掉 TTL 运行作业，以查看被其掩盖的情况
tune-progress-sweep = 第 { $run } 次完整运行，共 { $total } 次
tune-progress-try = 正在用完整运行尝试开销最小的参数
tune-progress-confirm = 正在用其他数据确认：第 { $run } 次，共 { $total } 次
tune-unknown-setting = 此作业没有设置“{ $id }”。可用的有：{ $known }。
tune-one-or-two-settings = 请扫描一个参数，或两个不同的参数。
tune-too-many-pairs = Join 产生的匹配太多，无法跟踪。请改用区分度更高的关联键，或减少事件数。
tune-no-goal = 请至少填写一个目标。
tune-unknown-join = 此作业没有 join{ $join }。它的 Join 编号从 1 到 { $count }。
tune-guessed-delay = { $tables } 的延迟只是猜测，请先说明延迟。
tune-no-join = 本作业没有可调优的 Join。
tune-no-partners = 没有任何一行存在键相同的对端行，怎么调参数都无法匹配。请检查关联键。

tune-met = 在找到的参数中，这一组满足所有目标且开销最小。
tune-met-already = 作业现有的设置已满足所有目标，无需更改。
tune-impossible = 没有参数能满足这个目标。{ $figure } 最好也只有 { $value }，而要求是 { $goal }。
tune-impossible-together = 没有参数能同时满足这些目标。最接近的一组中，{ $figure } 为 { $value }，而要求是 { $goal }。
tune-too-small = 样本太小，不足以支撑 { $target }：有对端行的只有 { $rows } 行。这些参数适合当前样本，但在样本之外未必成立。
tune-export-too-short = 导出的数据时间太短，看不到最慢的行，因此这些设置在生产中可能丢失更多行。{ $cause }
tune-less-correct = 满足目标的设置会降低结果正确率：从 { $from } 降到 { $to }。如可接受，请为结果正确率设定目标。
tune-note-less-correct = 这些设置会降低结果正确率：从 { $from } 降到 { $to }。可以为结果正确率设定目标来限制它。
tune-note-still-wrong = 只有 { $share } 的结果是正确的。其余出错的原因见对此作业的建议。
tune-note-crosses-zero = “{ $setting }”从 0 变为 { $value }，因此会接受查询原本排除的那一侧的匹配行。达到目标需要这些行。请检查数据源的时钟，或固定这个边界。
tune-note-time-condition = 常规 Join 中的时间条件同样会丢失行，而调优不会修改它。请手动放宽，或改为 Interval Join。
tune-note-pinned = 以下设置已固定，保持不变：{ $settings }。
tune-note-short-ttl = “{ $setting }”保持为 { $ttl }，但后续变更和故障需要 { $needed }，结果可能出错。
tune-note-outlives-changes = 每个 TTL 都长于需要该状态的更新、删除和重复行，最多需要 { $needed }。
tune-note-outage = 状态 TTL 按处理时间计算，因此每个 TTL 都包含 { $outage } 的余量，用于数据源停滞或作业停止。
tune-note-guessed-changes = 尚未说明 { $table } 的行多久之后会被更新或删除，因此这些变更所需的 TTL 均未缩短。请说明平均时间，例如 --changes { $table }=2d。
tune-note-lasting-partner = { $table } 的行随时可能变更，而每次变更都需要所有与之关联过的行，因此这些行的 TTL 未缩短。Temporal Join 或 Lookup Join 则无需保留它们。
tune-note-confidence-at = 根据总共 { $rows } 行，有 95% 的把握 join{ $join } 的匹配率不低于 { $rate }。
tune-note-guessed = 部分指标基于猜测：{ $fields }。请在负载或生产数据量中说明，或提供你自己的数据。
tune-unsteady = 样本太小或波动太大，不足以支持这些目标。目标在此样本上成立，但在另一批数据上{ $figure }为 { $value }，而要求是{ $goal }。
tune-note-within = 状态不超过 { $limit } 时，匹配率最高约为 { $rate }（估算值）。
tune-note-never-within = 无论怎样调整边界、窗口或 Join 的 TTL，都无法把状态控制在 { $limit } 以内。
tune-note-confidence = 基于总共 { $rows } 行，在 95% 的置信度下匹配率不低于 { $rate }。
tune-state-interval = 状态峰值 { $peak } 是由少量的行推算的，其 95% 置信区间为 { $low } 至 { $high }。
tune-note-rows-needed = 要观察到这么远的长尾，一次运行大约需要 { $rows } 行有对端行的数据。
tune-note-no-seeds = 数据是给定的而非生成的，因此没有其他种子可供验证。
tune-note-wall-clock = 状态 TTL 按系统时间计时。如果数据源积压或作业停机可能超过 { $ttl }，请把这段时间也加上。
tune-note-other-state = { $operator } 的状态受 table.exec.state.ttl 控制，而它的某个键随时可能再收到一行，因此该 TTL 未缩短。
tune-note-window = 每个窗口边界都会拆散跨越它的匹配。Interval Join 没有这种边界。
tune-note-unused = 本作业没有与目标“{ $figure }”对应的指标，因此未使用该目标。

tune-assume-generated = 每次运行都使用由种子 { $seed } 生成的同样 { $events } 个事件，直到最后一个事件到达。
tune-assume-listed = 每次运行都使用给定的同样 { $events } 个事件。
tune-assume-lengthened = 为了观察到罕见的延迟，负载以相同速率运行 { $to }，而不是 { $from }。
tune-assume-delay =
    { $rows ->
        [1] { $table } 中 { $share } 的行在对应的 { $first } 行之后 { $delay } 内到来。
       *[other] { $table } 中 { $share } 的行在前一行或对应的 { $first } 行之后 { $delay } 内到来。
    }
tune-assume-rate = 匹配率是指 { $denominator } 已匹配的比例，样本中这样的行有 { $of } 行。
tune-assume-every-join = 每一行只计一次，在任何一个 Join 中漏掉都算漏关联。
tune-assume-every-partner = 只要错过任何一个匹配行，该行即算丢失，即使已经匹配到第一个。只有当多行共用一个键、并由时间限制决定归属时，匹配到一个即可。
tune-assume-left-out = 与 { $table } 的 Join 使用的键与样本不同。它的丢失会计入，但其设置不参与调优。
tune-assume-amount = 漏关联金额是漏关联各行的 { $column } 之和。

tune-report-title = Join 调优：{ $title }
tune-title-with-files = { $title }（数据：{ $files }）
tune-recommendation = 推荐结果
tune-curves = 参数扫描
tune-sql = SQL
tune-sql-changed = 采用这些参数后的 SQL
tune-assumptions = 假设与方法
tune-setting = 参数
tune-figure = 指标
tune-now = 调整前
tune-recommended = 调整后
tune-other-seeds = 在其他 { $count } 个种子下
tune-goal = 目标
tune-source = 来源
tune-full-run = 完整运行
tune-estimate = 估算
tune-run-failed = 估算；完整运行已停止：{ $cause }

tune-cli-requirement-form = 请在引号内写出指标、>= 或 <=，以及限值：'match_rate>=99.7%'
tune-cli-unknown-figure = 没有“{ $name }”这个指标。可选的有：{ $known }
tune-cli-wrong-sign = { $name } 要用 { $sign }
tune-cli-target-in-percent = 目标以百分数表示：请写 99.7，而不是 0.997
tune-cli-not-percent = 请写 0 到 100 之间的百分数，如 99.7
tune-cli-not-share = 比例请写成 99.7% 或 0.997
tune-cli-not-bytes = 请写一个大小，如 500MB 或 20GB
tune-cli-not-duration = 请写一个时长，如 500ms 或 5min
tune-cli-not-number = 请写一个不小于 0 的数
tune-cli-not-join = 请用编号指定 Join，例如 join2=99.9
tune-cli-goal-twice = “{ $figure }”有两个目标，请只保留一个。
tune-cli-guessed = 注意：{ $name } 基于猜测：{ $fields }。请在场景文件中说明，或使用 --data 或 --changes。
tune-cli-guessed-delay = { $tables } 的延迟是 JoinLab 根据 SQL 本身猜测的，据此得出的答案没有意义。请用你自己的数字说明延迟，例如 { $flags }，或用 --data 提供数据。
tune-cli-holds = 达标：{ $name } 为 { $value }，要求 { $goal }
tune-cli-missed = 未达标：{ $name } 为 { $value }，要求 { $goal }
tune-cli-unmeasured = 未达标：这次运行没有 { $name }
tune-cli-requirements-missed = 有 { $count } 项要求未达标。
