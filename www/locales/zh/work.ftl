## Work that was set aside

work-earlier = 之前的工作
work-before-opening = 打开其他内容之前
work-before-turning = 课程翻页或重置之前
work-before-schema = SQL 中的表变化之前
work-before-inferring = “根据 SQL 生成”之前
work-before-importing = 使用你的数据之前
work-before-example = 演示隐患示例之前
work-before-restoring = 回到之前的工作之前

work-set-aside = 这次修改去掉了{ $lost }。修改前的版本保存在“文件 > 之前的工作”里。
work-go-back = 回到该版本
work-list = { $list }、{ $item }
work-lost-rows = 逐行列出的 { $count } 行数据
work-lost-values = 所列数据行中的 { $count } 个值
work-lost-knobs = 表 { $tables } 的负载设置
work-lost-file = 文件 { $name } 中的数据
work-lost-cluster = 集群的设置
work-lost-variants = “对比”中的方案

work-not-kept = 这个浏览器不会在刷新后保留你的工作。请用“文件 > 保存场景”保存。
work-incident-exists = 这个故障已经存在。请移动时间游标后再添加。
