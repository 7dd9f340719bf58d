scenario-title = { $title }
scenario-untitled = 你的作业
scenario-newer = 这个场景的格式版本是 { $version }，而当前的 JoinLab 只能读取版本 { $known }。请用更新的 JoinLab 打开。
scenario-too-large = 场景最大不能超过 { $limit }。
scenario-bad-file = 这不是有效的场景文件。第 { $line } 行：{ $cause }
scenario-not-a-link = 这不是场景链接：# 之后的部分应以“v1.”开头。
scenario-damaged-link = 链接已损坏或被截断。请让对方重新发送，或改发场景文件。
scenario-unreadable-link = 这个链接可能来自更新版本的 JoinLab：{ $cause }
scenario-link-too-long = 链接会超过 { $limit } 个字符。请改为把场景保存为文件。
scenario-computes-with-secret = 无法生成链接：SQL 第 { $line } 行的计算用到了带密码或令牌的地址，去掉它会改变结果。请把它换成 ****** 之类的虚构值。

run-event-limit = 运行达到 { $limit } 个事件的上限后停止，指标只统计到此处。请降低速率或缩短时长。
run-state-limit = 运行在 { $events } 个事件后停止：状态中和传输中的行超过了 { $limit } 行。指标只统计到此处。请限制状态，或降低速率。
run-output-limit = 运行在 { $events } 个事件后停止：输出达到了 { $limit } 行的上限。指标只统计到此处。请检查关联键的区分度是否足够。
run-bytes-limit = 运行在 { $events } 个事件后停止：状态超过了 { $limit }。指标只统计到此处。请限制状态，或降低速率、减小行宽。
run-pair-limit = 运行在 { $events } 个事件后停止：Join 已比较了 { $limit } 对行。指标只统计到此处。请检查关联键的区分度是否足够。
