## 没有结论的原因

verdict-stopped = 运行触及上限，没有跑到结束。
verdict-too-many-rows = 结果表超过 { $limit } 行。请缩短运行时长。
verdict-too-much-input = 输入数据占用内存过多，无法全部保留。请缩短运行时长。
verdict-no-sample = 这次运行超过 { $limit } 个事件，而作业会混合不同键的行，任何抽样都不能代表它。请缩短运行时长。
verdict-none = 没有对结果作出判定。{ $cause }

## 结论

verdict-right = 结果正确：全部 { $rows } 行都符合 SQL 的含义。
verdict-right-in-sample = 所有被抽样的键，结果都正确。
verdict-right-and-empty = 结果为空，这些数据的批处理结果也为空。
verdict-right-but = { $rows }但是{ $reason }。
verdict-right-and-missed = { $rows }按这样的写法，有关联行的行中有 { $share } 没有关联上。
verdict-right-so-far = { $rows }换一批数据就可能出错，请看警告。
verdict-died = 作业已失败，{ $of } 行中有 { $missing } 行没有写入结果表。{ $cause }
verdict-died-unjudged = 作业已失败。{ $cause }
verdict-wrong = { $what }：{ $reason }。
verdict-wrong-mostly = { $what }，最常见的原因是{ $reason }。
verdict-wrong-probably = { $what }，原因很可能是{ $reason }。
verdict-some-rows = { $of } 行中有 { $count } 行
verdict-share-of-rows = { $share } 的行
verdict-missing = { $rows }{ $number ->
   *[other] 缺失
  }
verdict-extra = { $rows }不该出现在结果表里
verdict-old = { $rows }{ $number ->
   *[other] 保留了旧的
  } { $column }
verdict-null = { $rows }{ $number ->
   *[other] 缺少
  } { $column }
verdict-other = { $rows }的 { $column } { $number ->
   *[other] 有误
  }

## 原因

blame-died = 作业在处理到这里之前就失败了
blame-operator = { $operator }
blame-expired = { $table } 的状态在 { $ttl } 后过期
blame-late = 有行到达 { $operator } 时已落后于水位线
blame-watermark-ended = 这些行到达 { $operator } 时，水位线已经结束
blame-stale = 缓存给出了 { $table } 的过时数据
blame-unscanned = { $table } 在作业一次性读取之后发生了变更
blame-repeated = 作业重启后重复写出了一些行，而结果表既没有主键也没有事务
blame-fired-again = 窗口在允许迟到时间内再次触发，之前输出的行不会撤回
blame-waiting = 有些行还在作业中等待
blame-order = 结果取决于各行到达的顺序或处理时间
diff-because = 原因是{ $reason }。
diff-probably = 原因很可能是{ $reason }。
diff-label-died = 作业失败
diff-label-hazard = 隐患

## 页面

verdict-label = 结论
verdict-correct = 正确率
verdict-meaning = 运行结束时，结果表中符合 SQL 含义的行所占的比例。
verdict-counts = 正确 { $right } 行，缺失 { $missing } 行，多余 { $extra } 行，错误 { $wrong } 行。
verdict-counts-between = { $counts }这些数字来自对键的抽样，比例在 { $least } 到 { $most } 之间。
verdict-share-between = { $share }（按键抽样，在 { $least } 到 { $most } 之间）
verdict-pending = 运行算完后会给出结论。
verdict-show-rows = 查看这些行
verdict-guesses = * 基于猜测：{ $guesses }。请在调优中填写，或使用你自己的数据。
guess-delays = { $tables } 的延迟
guess-changes = { $tables } 的行何时变更
guess-rate = 速率
guess-both = { $first }；{ $second }
