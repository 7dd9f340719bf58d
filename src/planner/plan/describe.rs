//! The plan as text, in the manner of Flink's `EXPLAIN`.

use super::{Column, Join, Node, NodeId, Op, Plan, Strategy};
use joinlab_core::Side;

impl Plan {
    /// One line for each operator, from the sink down.
    pub fn describe(&self) -> String {
        let mut text = String::new();
        self.describe_from(self.nodes.len() - 1, "", "", &mut text);
        text
    }

    fn describe_from(&self, id: NodeId, branch: &str, indent: &str, text: &mut String) {
        let node = &self.nodes[id];
        let mut terms = self.terms(node);
        terms.push(("changelogMode", node.mode.to_string()));
        let terms: Vec<_> =
            terms.iter().filter(|(_, it)| !it.is_empty()).map(|(name, it)| format!("{name}=[{it}]")).collect();
        *text += &format!("{branch}{}({})\n", node.op.name(), terms.join(", "));
        for (position, input) in node.inputs.iter().enumerate() {
            let (branch, rail) = if position + 1 == node.inputs.len() { ("+- ", "   ") } else { (":- ", ":  ") };
            self.describe_from(*input, &format!("{indent}{branch}"), &format!("{indent}{rail}"), text);
        }
    }

    fn terms(&self, node: &Node) -> Vec<(&'static str, String)> {
        let input = node.inputs.first().map_or(&[][..], |input| &self.nodes[*input].columns);
        let mut terms = match &node.op {
            Op::Source(table) | Op::Sink { table: Some(table), .. } => {
                vec![("table", self.tables[*table].name.clone())]
            }
            Op::Join(join) => self.join_terms(node, join),
            op => op.state_keys().map(|[key, _]| ("key", names(input, key))).into_iter().collect(),
        };
        if let Op::Calc(super::Calc { filter: Some(filter), .. })
        | Op::ChangelogNormalize { filter: Some(filter), .. } = &node.op
        {
            terms.push(("where", filter.display(input)));
        }
        terms.push(("select", names(&node.columns, 0..node.columns.len())));
        terms
    }

    fn join_terms(&self, node: &Node, join: &Join) -> Vec<(&'static str, String)> {
        let left = &self.nodes[node.inputs[0]].columns;
        let (right, right_keys) = match join.lookup() {
            Some(lookup) => (&lookup.columns, &self.tables[lookup.table].stored),
            None => (&self.nodes[node.inputs[1]].columns, &self.nodes[node.inputs[1]].columns),
        };
        let pairs = join.keys[Side::Left].iter().zip(&join.keys[Side::Right]);
        let keys: Vec<_> = pairs.map(|(l, r)| format!("{} = {}", left[*l].name, right_keys[*r].name)).collect();
        let condition = join.condition.as_ref().map(|condition| condition.display(&[&left[..], &right[..]].concat()));
        let mut terms = vec![
            ("joinType", join.kind.keyword().into()),
            ("key", keys.join(", ")),
            ("where", condition.unwrap_or_default()),
        ];
        terms.extend(match &join.strategy {
            Strategy::Regular(regular) => {
                Some(("inputSpecs", format!("{:?}, {:?}", regular.layout[0], regular.layout[1])))
            }
            Strategy::Interval(it) => Some(("bounds", format!("{} ms, {} ms", it.lower.offset, it.upper.offset))),
            Strategy::Window { window, .. } => Some(("window", format!("{:?}, {} ms", window.kind, window.size))),
            Strategy::Lookup(lookup) => Some(("table", self.tables[lookup.table].name.clone())),
            Strategy::Temporal { .. } => None,
        });
        terms
    }
}

fn names(columns: &[Column], picked: impl IntoIterator<Item = usize>) -> String {
    picked.into_iter().map(|at| columns[at].name.as_str()).collect::<Vec<_>>().join(", ")
}
