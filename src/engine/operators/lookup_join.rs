//! Flink's synchronous `LookupJoinRunner`, with its `CachingLookupFunction`.

use std::rc::Rc;

use super::calc::CalcOperator;
use super::{Operator, Pairs};
use crate::context::{Context, Shared};
use crate::database::IndexId;
use crate::element::InputId;
use crate::failure::Failure;
use crate::lookup_cache::{CacheId, LookupAnswer};
use crate::report::{Partner, ReportKind};
use joinlab_core::{DataType, Row, Side, Value};
use joinlab_planner::plan::{Expr, Lookup, NodeId, PhysicalOp, Plan};

/// Asks the cache or the database for each row, as it is now. It keeps no state, so a retraction is looked up afresh.
#[derive(Clone)]
pub struct LookupJoin {
    pairs: Pairs,
    /// The key's values, over the input row, in the order of the index's columns.
    key: Rc<[Expr]>,
    /// The part of the condition that reads only the input row. A row that fails it is not looked up.
    pre_filter: Option<Rc<Expr>>,
    calc: CalcOperator,
    pub index: IndexId,
    pub key_types: Rc<[DataType]>,
    pub cache: Option<CacheId>,
}

pub enum Question {
    Key(Value),
    /// Nothing needs to be asked. A row that fails the pre-filter has no answer at all.
    Settled(Option<LookupAnswer>),
}

impl LookupJoin {
    /// `None` if the node is no lookup join.
    pub fn at(plan: &Plan, node: NodeId, shared: &mut Shared) -> Option<Self> {
        let PhysicalOp::Join(join) = &plan.nodes[node].op else { return None };
        Some(Self::new(plan, node, Pairs::new(plan, node, join), join.lookup()?, shared))
    }

    pub fn new(plan: &Plan, node: NodeId, pairs: Pairs, lookup: &Lookup, shared: &mut Shared) -> Self {
        let (join, table) = (&pairs.join, &plan.tables[lookup.table]);
        let input = &plan.nodes[plan.nodes[node].inputs[0]].columns;
        let joined = join.keys[Side::Right].iter().zip(&join.keys[Side::Left]);
        let mut key: Vec<_> = joined.map(|(right, left)| (*right, Expr::column(*left, input))).collect();
        key.extend(lookup.constants.iter().cloned());
        key.sort_by_key(|(column, _)| *column);
        let (columns, key): (Vec<_>, Vec<_>) = key.into_iter().unzip();
        let index = shared.database.index(lookup.table, &table.primary_key, &columns);
        let key_types: Rc<[_]> = columns.iter().map(|column| table.stored[*column].ty.clone()).collect();
        let cache = lookup.cache.map(|options| shared.caches.open(node, index, options, key_types.to_vec()));
        let conditions = join.condition.iter().cloned().flat_map(Expr::conjuncts);
        let pre_filter = Expr::all(conditions.filter(|it| it.reads_only(0..input.len()) && it.is_deterministic()));
        let calc = CalcOperator::new(&lookup.calc);
        Self { key: key.into(), pre_filter: pre_filter.map(Rc::new), calc, index, key_types, cache, pairs }
    }

    /// `None` if any part of it is NULL.
    fn key(&self, row: &Row, context: &Context) -> Result<Option<Value>, Failure> {
        let scope = context.shared.scope(row, &[]);
        if let [only] = &*self.key {
            return Ok(Some(only.eval(&scope)?).filter(|key| !key.is_null()));
        }
        let parts = self.key.iter().map(|part| part.eval(&scope)).collect::<Result<Vec<_>, _>>()?;
        Ok((!parts.iter().any(Value::is_null)).then(|| Value::Row(Rc::new(parts))))
    }

    pub fn question(&self, row: &Row, context: &Context) -> Result<Question, Failure> {
        if !self.pre_filter.as_ref().map_or(Ok(true), |filter| filter.holds(&context.shared.scope(row, &[])))? {
            return Ok(Question::Settled(None));
        }
        Ok(match self.key(row, context)? {
            Some(key) => Question::Key(key),
            None => Question::Settled(Some(LookupAnswer::for_null_key())),
        })
    }

    /// Asks the cache and then the database, which without a cluster answers at once.
    fn fetch(&self, key: &Value, context: &mut Context) -> LookupAnswer {
        let Shared { now, database, caches, .. } = &mut *context.shared;
        let counters = &mut context.local.counters;
        let mut cache = self.cache.map(|id| caches.get_mut(id));
        if let Some(answer) = cache.as_mut().and_then(|cache| cache.ask(key, *now, database, counters)) {
            return answer;
        }
        counters.queries += 1;
        let found = database.query(self.index, key);
        if let Some(cache) = cache {
            cache.put(key, found, *now);
        }
        LookupAnswer::from_database(found)
    }

    /// Joins the row with what was found for it. In reports, the row arrives only now.
    pub fn answer(&mut self, mut row: Row, answer: Option<LookupAnswer>, context: &mut Context) -> Result<(), Failure> {
        context.arrived(InputId::FIRST, &mut row);
        if !row.kind.adds() {
            context.retracted(InputId::FIRST, &row, None);
        }
        let mut matched = false;
        if let Some(answer) = answer {
            context.report_with(row.entry, |reports| ReportKind::LookedUp(reports.attach_answer(&answer)));
            for stored in &answer.found {
                if let Some(found) = self.calc.apply(stored, context)?
                    && self.pairs.meet([&row, &found], context)?
                {
                    context.report_with(row.entry, |reports| {
                        let partner = Partner::Database(reports.attach_row(stored));
                        if row.kind.adds() { ReportKind::Matched(partner) } else { ReportKind::Unmatched(partner) }
                    });
                    self.pairs.emit_unreported(row.kind, [&row, &found], context);
                    matched = true;
                }
            }
        }
        if !matched && self.pairs.preserves(Side::Left) {
            self.pairs.pad(row.kind, Side::Left, &row, context);
        }
        Ok(())
    }
}

impl Operator for LookupJoin {
    fn row(&mut self, _: InputId, _: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        let answer = match self.question(&row, context)? {
            Question::Settled(answer) => answer,
            Question::Key(key) => Some(self.fetch(&key, context)),
        };
        self.answer(row, answer, context)
    }
}
