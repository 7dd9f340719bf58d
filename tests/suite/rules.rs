//! Each rewrite rule's example, planned with and without the rule. `UPDATE_EXPECT=1` rewrites the snapshots.

use expect_test::expect_file;
use joinlab_planner::plan::{Options, Plan, Rule, compile, compile_without};
use joinlab_planner::sql::Checked;
use joinlab_protocol::text::english;

const TABLES: &str = include_str!("../../fixtures/plans/tables.sql");

fn describe(plan: Checked<Plan>) -> String {
    match plan {
        Ok(plan) => plan.describe(),
        Err(error) => format!("{}\n", english(&error.cause)),
    }
}

#[test]
fn each_rule_changes_the_plan_of_its_example() {
    for rule in Rule::ALL {
        let script = format!("{TABLES}{}", rule.example());
        let plan = compile(&script, &Options::default()).unwrap_or_else(|error| panic!("{rule:?}: {error:?}"));
        let with_rule = plan.describe();
        let without_rule = describe(compile_without(*rule, &script, &Options::default()));
        assert_ne!(with_rule, without_rule, "{rule:?} does nothing to its example");

        let example = rule.example().lines().map(str::trim).collect::<Vec<_>>().join("\n");
        let snapshot = format!("{example}\n\nWithout the rule:\n{without_rule}\nWith it:\n{with_rule}");
        let path = format!("{}/fixtures/plans/{rule:?}.txt", env!("CARGO_MANIFEST_DIR"));
        expect_file![path].assert_eq(&snapshot);
    }
}
