tune-mode = 调优
tune-language = zh-CN
tune-sample = 样本
tune-sample-quick = 快速：25,000 个事件
tune-sample-thorough = 充分：250,000 个事件
tune-sample-as-written = 场景自身的事件
tune-progress = 运行进度
tune-cancel = 取消
tune-cancelled = 已取消
tune-resume = 继续
tune-done = 全部运行完毕
tune-no-figures = 运行一次后显示指标。
tune-questions = 关于你的数据
tune-why-delays = SQL 没有说明匹配行要多久才到，而合适的边界或 TTL 取决于它。请在此回答，或导入你的数据文件。
tune-why-changes = TTL 必须长于需要该状态的更新和删除。在你说明它们多晚到来之前，调优不会缩短它。
tune-ask-delay = { $table } 的行在对应的 { $follows } 行之后多久到来？
tune-ask-median = 一半在此时间内
tune-ask-slow = 99% 在此时间内
tune-ask-longest = 全部在此时间内（可选）
tune-ask-changes = { $table } 的行写入后多久会被更新或删除？
tune-ask-mean = 平均
tune-ask-example = 例如 { $example }
tune-ask-use = 确定
tune-answer-first = 说明上面的延迟之后，才会显示丢失情况和推荐。

tune-goals = 目标
tune-goal-match-rate = 匹配率下限（%）
tune-goal-correct = 结果正确率不低于（%）
tune-join-goals = 为每个 Join 设定目标
tune-goal-join = join{ $join }（{ $table }）不低于（%）
tune-outage = 需承受的故障时长（小时）
tune-outage-meaning = 每个 TTL 都会加上这段时间，用于数据源停滞或作业停止
tune-pins =
    { $count ->
        [0] 固定设置
       *[other] 固定设置（{ $count }）
    }
tune-goals-changed = 已过期：目标已更改，请重新获取推荐。
tune-guess = 猜测
tune-guess-meaning = 它基于 JoinLab 假设的值：{ $fields }
tune-goal-state = 状态峰值上限（GB）
tune-goal-queries = 每秒查询数上限
tune-goal-stale = 旧值比例上限（%）
tune-goal-any = 不限
tune-recommend = 推荐参数

tune-as-written = 当前写法的作业
tune-basis = 来自一次完整运行。有对端行可匹配的共 { $rows } 行。
tune-invitation = 填写目标后点击“推荐参数”，即可得到满足目标且开销最小的参数，并经完整运行验证。
tune-apply = 应用到 SQL
tune-applied = 已应用
tune-was = 原为 { $value }
tune-spread = 其他种子：{ $spread }
tune-all-figures = 全部指标及波动范围

tune-delays = 延迟分布
tune-delays-hint = 拖动边界即可修改 SQL
tune-inside = 约 { $share } 在边界之内
tune-handle = 延迟分布上的边界：{ $setting }

tune-first-setting = 要扫描的参数
tune-second-setting = 第二个参数，用于热力图
tune-against = 与 { $setting }
tune-against-nothing = 添加第二个参数…
tune-chart-latency = 延迟
tune-chart-padding = 补 NULL 延迟
tune-percentile = p{ $percentile }
tune-about = ≈{ $value }
tune-use = 采用
tune-in-use = 当前值
tune-legend-estimates = 灰色是单遍估算值，完整运行后会被替换
tune-legend-exact = 每个点都是一次完整运行，点击可查看
tune-legend-grid = 横轴：{ $across }。纵轴：{ $up }
tune-all-points = 以表格显示所有点

tune-copy-markdown = 复制为 Markdown
tune-copied = 已复制
tune-save-report = 报告
tune-open = 在 JoinLab 中打开这个场景
tune-caption = { $figure }，随“{ $across }”变化
tune-caption-percentiles = { $figure }（实线 p50，虚线 p99），随“{ $across }”变化
tune-caption-grid = { $figure }，随“{ $across }”（横轴）和“{ $up }”（纵轴）变化
tune-caption-delays = { $title }，以及各延迟以内的行占比
