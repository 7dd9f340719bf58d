api-sql = Flink SQL
api-interval-join = DataStream intervalJoin
api-interval-join-side-output = intervalJoin，带侧输出
api-interval-join-replay = intervalJoin，重放侧输出
api-window-join = DataStream Window Join
api-co-group = DataStream coGroup
api-co-process = 带超时的 CoProcess

## The choice

datastream-run-as = 运行方式
datastream-another-api = 换一种 API…
datastream-allowed-lateness = 允许迟到
datastream-unknown-key = JoinLab 没有 { $key } 这项设置。它自己的设置是 { $known }。
datastream-unknown-api = '{ $value }' 不是 Join 的运行方式。请使用以下之一：{ $known }。
datastream-lateness-needs-window = 只有 DataStream 窗口才有允许迟到时间。请删除这一行，或把 'joinlab.api' 设为 'window-join' 或 'co-group'。
datastream-needs-one-join = DataStream API 只模拟两条流之间的一个 Join，前后只能有过滤和投影。
datastream-needs-window = 这种 DataStream Join 需要 Window Join：两侧输入使用相同的 TUMBLE 或 HOP，并按 window_start 和 window_end 关联。
datastream-needs-bounds = 这种 DataStream Join 需要事件时间的上界和下界，且两侧输入都有水位线。
datastream-no-cumulate = DataStream API 有滚动窗口和滑动窗口，但没有累积窗口。
datastream-reversed-bounds = 下界大于上界，DataStream Join 不允许这样。
datastream-inner-only = 这种 DataStream Join 只能看到成对的行，因此总是 Inner Join。要输出没有对端行的行，请使用 'co-group' 或 'co-process'。
datastream-fix-inner = 改为 Inner Join，找不到对端的行会被丢弃
datastream-replay-limit = 重放会保留每一条输入行，而 JoinLab 的上限是 { $limit }。请缩短运行时长或降低速率。
datastream-export = 这个场景用 DataStream API 运行 Join，而 SQL 脚本做不到。这里的作业及其预期结果都是 SQL Join 的。

## What the job is

datastream-reason-drop = { $left }.keyBy(…).intervalJoin({ $right }.keyBy(…)) 会丢弃所有落后于水位线的行，即使它的对端行还在状态里。
datastream-reason-side-output = { $left }.keyBy(…).intervalJoin({ $right }.keyBy(…)) 不关联落后于水位线的行。sideOutputLeftLateData 和 sideOutputRightLateData 会留下这些行。
datastream-reason-replay = intervalJoin 把迟到的行送到侧输出。流结束时，一个模型化的批作业把它们与 { $left } 和 { $right } 的全部数据关联，补上缺失的匹配。
datastream-reason-window = { $call }.where(…).equalTo(…).window(…) 在每个 { $size } 的窗口关闭时关联一次。更晚的行会被丢弃，也没有侧输出可以接收它们。
datastream-reason-lateness = { $call }.where(…).equalTo(…).window(…) 把每个 { $size } 的窗口再保留 { $lateness }。这段时间内到达的行会让同一个键的窗口带着全部行再次触发。
datastream-reason-co-process = KeyedCoProcessFunction 为 { $left } 的每一行配上 { $right } 的一行，然后清除两者。设在边界上的定时器把没有对端行的行送到侧输出。

## A row's story

datastream-dropped = { $row } 被丢弃：它到达时已落后水位线 { $behind }，而 intervalJoin 不为迟到的行查找对端行。
datastream-sidelined = { $row } 进入了侧输出：它到达时已落后水位线 { $behind }，而 intervalJoin 不为迟到的行查找对端行。
datastream-partner-sidelined = { $row } 没有关联上：它在 { $other } 中的对端行到达时已落后水位线 { $behind }，进入了侧输出。
datastream-repaired = { $row } 直到重放侧输出时才匹配到它在 { $other } 中的对端行，因为运行中的作业把迟到的行放到了一边。
datastream-beyond-lateness = { $row } 因迟到被丢弃：它到达时已落后水位线 { $behind }，连窗口 { $lateness } 的允许迟到时间也已过去。
datastream-matched-after-padding = { $row } 在窗口关闭时被补了 NULL，窗口再次触发时又匹配到 { $other } 中一条迟到的行。两行都留在结果里。
datastream-waiting = { $row } 正在等待 { $other } 中的对端行。算上允许迟到时间，它的窗口会保留到水位线到达 { $until }。{ $holder }
datastream-past-timeout = { $outcome }：它到达时已落后水位线 { $behind }，超时时刻已经过去。
datastream-partner-taken = { $outcome }：它在 { $other } 中的对端行已经和另一行配对，而这个函数在一行配对后就会清除它。
datastream-timed-out = { $sentence }它的定时器把它送到了侧输出。
datastream-step-side-output = 送到侧输出。
datastream-remedy-lateness = 允许迟到 { $value }
datastream-diff-label = 再次触发

## Side outputs

datastream-side-output = 侧输出
datastream-side-output-late = 迟到的行
datastream-side-output-timed-out = 超时的行
datastream-side-output-meaning = Join 送到侧输出的输入行。“侧输出”标签页列出了它们。
datastream-side-output-total = 侧输出：{ $rows } 行。
datastream-no-side-output = 这个作业没有侧输出。
datastream-late-rows = { $table } 中迟到的行
datastream-timed-out-rows = { $table } 中超时的行
datastream-sent = 送出时间
datastream-none-yet = 暂时没有。

preset-side-output = 侧输出
preset-side-output-summary = 一次补数送来了落后于水位线的支付，DataStream 的 Interval Join 把它们放进侧输出。“对比”会显示 SQL 能匹配其中多少，以及重放如何修复结果。
