## The course's pages

learn-mode = 学习
learn-course = 教程
learn-title = 从一次次事故里学会流式 Join
learn-lead = 每一课都从一次生产事故讲起。你一步步重放它，预测 Flink 接下来会怎么做，然后动手修好作业。JoinLab 会实际运行你的修改来评分。
learn-lessons = 课程
learn-guide = 该用哪种 Join？
learn-guide-lead = 按你自己的数据回答几个问题，然后打开一个用对了 Join、可以运行的作业。
learn-claims = 常见误解
learn-claims-lead = 关于 Flink 的 Join，这些说法流传很广，但在 Flink 2.3 上没有一条成立。大多数都能打开一个作业，看看实际会发生什么。
learn-glossary = 术语表
learn-glossary-lead = 带虚线的词，鼠标悬停或用 Tab 键选中时就会显示这些定义。
learn-for-trainers = 讲师用
learn-agenda = 议程
learn-agenda-link = 本工作坊的链接
learn-key = 参考答案
learn-key-of = 参考答案：{ $agenda }
learn-key-lead = 每道预测题及其答案，每个挑战及其参考解法。其他解法只要达到目标，同样算通过。
learn-notes = 讲师备注
learn-minutes = { $minutes } 分钟
learn-start = 开始第一课
learn-continue = 继续：{ $title }
learn-take = 课程：{ $title }
learn-open-scenario = 打开这个作业
learn-see-it = 运行看看
learn-claim = 误解
learn-truth = Flink 的实际行为
learn-own = 你自己的课程
learn-own-how = 一节课就是一个文本文件。从“文件”菜单打开，用“分享”发给别人。格式见 docs/lessons.md。
learn-not-fetched = 教程加载失败。请检查网络后刷新页面。
learn-no-such-page = 教程中没有这个页面。

## Progress

learn-progress = 已通过的课程
learn-solved-count = 已通过 { $solved } / { $lessons }
learn-begun = 已开始
learn-solved = 已通过
learn-solved-with-hints = 已通过，用了 { $hints } 条提示
learn-solved-after-solution = 看过参考解法后通过
learn-with-guesses = { $state }；预测答对 { $right } / { $asked }
learn-results = 你的成绩
learn-results-stay = 成绩只保存在这个浏览器里。
learn-summary-head = JoinLab：{ $lessons } 课中已通过 { $solved } 课
learn-summary-line = - { $title }：{ $result }
learn-copy-results = 复制成绩
learn-forget = 清除成绩
learn-cleared = 成绩和未完成的挑战已清除。
learn-restore = 撤销清除
learn-delete-cleared = 永久删除

## A lesson

learn-lesson = 本课
learn-all-lessons = 全部课程
learn-pages = 本课各页
learn-page = { $kind } · { $page } / { $pages }
learn-incident = 事故
learn-step = 观察
learn-prediction = 预测
learn-challenge = 挑战
learn-solution = 参考解法
learn-reset = 重置本页的作业
learn-back = 上一页
learn-next = 下一页
learn-skip = 直接看答案
learn-to-challenge = 开始挑战
learn-show-solution = 看解法
learn-next-lesson = 下一课
learn-finish = 完成
learn-right = 答对了。
learn-wrong = 不对。答案是：
learn-answer = 答案是：
learn-goals = 目标
learn-goal = 目标：{ $wanted }
learn-met = 已达到
learn-not-met = 未达到
learn-correct-meaning = 正确率：结果里本该有的行（含未匹配的），你的作业给对了多少。
learn-hint = 提示 { $hint } / { $hints }
learn-passed = 通过！
learn-passed-detail = 你的作业达到了全部目标。
learn-strayed = 生产数据可由不得你改。目标是在本课原有的数据上测量的，所以可能与图中不同。

## Presenting, embedding, copying

learn-present = 演讲模式
learn-stop-presenting = 退出演讲模式
learn-notes-button = 备注
learn-print = 打印
learn-embed = 用于 Wiki 的 HTML
learn-copy-embed = 复制嵌入代码
learn-copy-link = 复制链接
learn-copied = 已复制
learn-open-whole = 在 JoinLab 中打开
