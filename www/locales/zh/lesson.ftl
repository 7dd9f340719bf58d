## A lesson's file

lesson-too-large = 课程文件超过了 { $limit }。
lesson-bad-file = 无法读取课程文件。第 { $line } 行：{ $cause }
lesson-newer = 这节课的格式版本是 { $version }，而此 JoinLab 只能读取版本 { $known }。请用更新的 JoinLab 打开。
lesson-step-count = 一节课应有 1 到 { $limit } 个步骤。
lesson-link-too-long = 这节课太长，放不进链接。请缩短文字，或改为生成数据而不是逐行列出。
lesson-has-files = 这节课包含你自己的数据，它的链接也会包含。如果确实需要，请在 [workload.data] 下设置 in_links = true。
lesson-bad-scenario = 无法读取场景：{ $cause }。
lesson-not-in-sql = SQL 中没有“{ $text }”。
lesson-unknown-point = 页面上没有名为“{ $point }”的部分。
lesson-unknown-figure = 没有名为“{ $name }”的指标。
lesson-no-such-row = “{ $row }”不是一行数据。请写出表名和实体编号，例如“orders 2”。
lesson-bad-check = “{ $check }”不是有效的检查。请写出指标、比较符和带单位的限值，例如“correct >= 99.5%”或“latency_p99 < 2 min”。
lesson-check-fails = 检查不成立。{ $figure }：{ $value }，而不是 { $wanted }。
lesson-right-options = 上一步的预测在这里应当恰有一个选项成立，实际有 { $count } 个。
lesson-ends-in-prediction = 最后一步是预测。请再加一步来揭晓答案。
lesson-start-passes = 挑战一开始就已满足全部目标。
lesson-solution-fails = 参考解法没有达到目标。{ $goal }：{ $value }，而不是 { $wanted }。
lesson-too-many-events = 作业约有 { $events } 个事件，而课程最多允许 { $limit } 个。
lesson-in-step = 第 { $step } 步：{ $cause }
lesson-in-challenge = 挑战：{ $cause }
lesson-in-solution = 参考解法：{ $cause }

## Grading

lesson-does-not-run = SQL 无法运行，原因见编辑器下方。
lesson-other-table = 挑战中没有表 { $table } 的数据。请保留原来的表名。
lesson-needs-column = 结果中需要有名为 { $column } 的列。
lesson-goal = { $goal }：{ $value }（目标：{ $wanted }）
lesson-over = 大于 { $limit }
lesson-under = 小于 { $limit }
lesson-exactly = 等于 { $limit }
lesson-correct = 正确率
lesson-wrong = 错误或多余的行
lesson-events-in = 输入行数
lesson-result-rows = 结果行数
lesson-sum = { $column } 之和
lesson-never = 等不到
lesson-latency-typical = 结果的一般等待
lesson-latency-long = 结果的最长等待（P99）
lesson-padding-typical = 补 NULL 的一般等待
lesson-padding-long = 补 NULL 的最长等待（P99）
lesson-side-output = 侧输出行数
lesson-restarts = 重启次数
lesson-watermark = 水位线
lesson-sinks = 写入的结果表
lesson-advice = 建议“{ $id }”
