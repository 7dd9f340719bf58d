## Work that was set aside

work-earlier = Earlier work
work-before-opening = Before something else was opened
work-before-turning = Before the lesson's page was turned or reset
work-before-schema = Before the SQL's tables changed
work-before-inferring = Before "Generate from SQL"
work-before-importing = Before your data was used
work-before-example = Before a hazard's example was shown
work-before-restoring = Before going back to earlier work

work-set-aside = This change leaves out { $lost }. The version from before it is under File > Earlier work.
work-go-back = Go back to it
work-list = { $list }, and { $item }
work-lost-rows =
    { $count ->
        [one] one listed row
       *[other] { $count } listed rows
    }
work-lost-values =
    { $count ->
        [one] one value of a listed row
       *[other] { $count } values of listed rows
    }
work-lost-knobs = the workload's settings for { $tables }
work-lost-file = the rows of { $name }
work-lost-cluster = settings of the cluster
work-lost-variants = the variants in Compare

work-not-kept = This browser will not keep your work across a reload. Save it with File > Save the scenario.
work-incident-exists = That incident is already there. Move the cursor to add another.
