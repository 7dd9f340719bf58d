//! The plan as text, in the manner of Flink's `EXPLAIN`.

use super::operators::{NodeContext, column_names};
use super::{NodeId, Plan};

impl Plan {
    /// One line for each operator, from each sink down. A shared operator is listed under each of its readers.
    pub fn describe(&self) -> String {
        let mut text = String::new();
        for (sink, _) in self.sinks() {
            self.describe_from(sink, "", "", &mut text);
        }
        text
    }

    fn describe_from(&self, id: NodeId, branch: &str, indent: &str, text: &mut String) {
        let node = &self.nodes[id];
        let context = NodeContext::new(&self.nodes, &node.inputs, &node.columns, &self.config);
        let mut terms = node.op.explain(&context, &self.tables);
        terms.push(("select", column_names(&node.columns, 0..node.columns.len())));
        terms.push(("changelogMode", node.mode.to_string()));
        terms.retain(|(_, value)| !value.is_empty());
        let terms: Vec<_> = terms.iter().map(|(name, value)| format!("{name}=[{value}]")).collect();
        *text += &format!("{branch}{}({})\n", node.op.name(), terms.join(", ").replace('\n', "\\n"));
        for (position, input) in node.inputs.iter().enumerate() {
            let (branch, rail) = if position + 1 == node.inputs.len() { ("+- ", "   ") } else { (":- ", ":  ") };
            self.describe_from(*input, &format!("{indent}{branch}"), &format!("{indent}{rail}"), text);
        }
    }
}
