## 没有结论的原因

verdict-stopped = 运行触及上限，没有跑到结束。
verdict-too-many-rows = 结果表超过 { $limit } 行。请缩短运行时长。
verdict-too-much-input = 输入数据占用内存过多，无法全部保留。请缩短运行时长。
verdict-no-sample = 这次运行超过 { $limit } 个事件，而作业会混合不同键的行，任何抽样都不能代表它。请缩短运行时长。
