tune-match-rate = 匹配率
tune-correct = 结果正确率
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
tune-progress-sweep = 第 { $run } 次完整运行，共 { $total } 次
tune-progress-try = 正在用完整运行尝试开销最小的参数
tune-progress-confirm = 正在用其他数据验证：第 { $seed } 个种子，共 { $total } 个
tune-unknown-setting = 本作业没有可扫描的参数“{ $id }”。可选的有：{ $known }。
tune-one-or-two-settings = 请扫描一个参数，或两个不同的参数。
tune-too-many-pairs = Join 产生的匹配太多，无法跟踪。请改用区分度更高的关联键，或减少事件数。
tune-no-goal = 请至少填写一个目标。
tune-no-join = 本作业没有可调优的 Join。
tune-no-partners = 没有任何一行存在键相同的对端行，怎么调参数都无法匹配。请检查关联键。

tune-met = 在找到的参数中，这一组满足所有目标且开销最小。
tune-met-already = 作业现有的参数已满足所有目标，也没有找到开销更小的。
tune-impossible = 没有参数能满足这个目标。{ $figure } 最好也只有 { $value }，而要求是 { $goal }。
tune-impossible-together = 没有参数能同时满足这些目标。最接近的一组中，{ $figure } 为 { $value }，而要求是 { $goal }。
tune-too-small = 样本太小，不足以支撑 { $target }：有对端行的只有 { $rows } 行。这些参数适合当前样本，但在样本之外未必成立。
tune-unsteady = 样本太小或波动太大，不足以支撑这些目标。它们在当前种子下成立，但换一个种子后 { $figure } 为 { $value }，而要求是 { $goal }。
tune-note-within = 状态不超过 { $limit } 时，匹配率最高约为 { $rate }（估算值）。
tune-note-never-within = 无论怎样调整边界、窗口或 Join 的 TTL，都无法把状态控制在 { $limit } 以内。
tune-note-confidence = 基于总共 { $rows } 行，在 95% 的置信度下匹配率不低于 { $rate }。
tune-state-interval = 状态峰值 { $peak } 是由少量的行推算的，其 95% 置信区间为 { $low } 至 { $high }。
tune-note-rows-needed = 要观察到这么远的长尾，一次运行大约需要 { $rows } 行有对端行的数据。
tune-note-no-seeds = 数据是给定的而非生成的，因此没有其他种子可供验证。
tune-note-wall-clock = 状态 TTL 按系统时间计时。如果数据源积压或作业停机可能超过 { $ttl }，请把这段时间也加上。
tune-note-other-state = { $operator } 也有状态，同样受 table.exec.state.ttl 控制。匹配率反映不出它过期的代价：请确认这个 TTL 长于同一个键相邻两行的间隔。
tune-note-short-run = 数据只覆盖 { $span }，短于它们的保留时间 { $setting }。生产环境中的状态会更大。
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
tune-assume-every-partner = 在 Regular Join 中，只要一行因 TTL 错过了任何一条对端行，就算漏关联，即使它已经匹配过第一条。
tune-assume-left-out = 与 { $table } 的 Join 使用的键不同于抽样的键，未计入匹配率。
tune-assume-amount = 漏关联金额是漏关联各行的 { $column } 之和。

tune-report-title = Join 调优：{ $title }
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
tune-cli-guessed-delay = { $tables } 的延迟是 JoinLab 根据 SQL 本身猜测的，据此得出的答案没有意义。请用你自己的数字说明延迟，例如 { $flags }，或用 --data 提供数据。
tune-cli-holds = 达标：{ $name } 为 { $value }，要求 { $goal }
tune-cli-missed = 未达标：{ $name } 为 { $value }，要求 { $goal }
tune-cli-unmeasured = 未达标：这次运行没有 { $name }
tune-cli-requirements-missed = 有 { $count } 项要求未达标。
