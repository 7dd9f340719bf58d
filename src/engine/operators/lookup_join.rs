//! Flink's synchronous `LookupJoinRunner`, with its `CachingLookupFunction`.

use std::rc::Rc;

use super::calc::CalcOperator;
use super::{Operator, Pairs};
use crate::context::{Context, Shared};
use crate::database::{Found, IndexId};
use crate::{LookupSource, What};
use joinlab_core::{DataType, Row, Side, Value};
use joinlab_planner::plan::{Expr, Lookup, NodeId, Op, Plan};
use joinlab_planner::scalar::Failure;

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
    pub cache: Option<usize>,
}

pub enum Question {
    Key(Value),
    /// There is nobody to ask. A row that fails the pre-filter has no answer at all.
    Settled(Option<Answer>),
}

#[derive(Clone)]
pub struct Answer {
    pub source: LookupSource,
    pub found: Found,
    /// What the database holds, if that is something else.
    pub current: Option<Found>,
}

impl LookupJoin {
    /// `None` if the node is no lookup join.
    pub fn at(plan: &Plan, node: NodeId, shared: &mut Shared) -> Option<Self> {
        let Op::Join(join) = &plan.nodes[node].op else { return None };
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
        let nothing = || Answer { source: LookupSource::NullKey, found: Found::new(), current: None };
        Ok(self.key(row, context)?.map_or_else(|| Question::Settled(Some(nothing())), Question::Key))
    }

    fn fetch(&self, key: Value, context: &mut Context) -> Answer {
        let (now, counters, shared) = (context.now(), &mut context.local.counters, &mut *context.shared);
        let current = Found::from(shared.database.query(self.index, &key));
        let mut cache = self.cache.map(|cache| &mut shared.caches.0[cache]);
        if let Some(cached) = cache.as_mut().and_then(|cache| cache.get(&key, now)) {
            let (found, source) = (cached.rows.clone(), LookupSource::Cache(cached.written));
            let stale = found != current;
            counters.cache_hits += 1;
            counters.stale += u64::from(stale);
            return Answer { source, found, current: stale.then_some(current) };
        }
        counters.queries += 1;
        counters.cache_misses += u64::from(cache.is_some());
        if let Some(expires) = cache.and_then(|cache| cache.put(&key, &current, now)) {
            context.set_ttl_timer(expires, key);
        }
        Answer { source: LookupSource::Database, found: current, current: None }
    }

    /// Joins the row with what was found for it.
    pub fn answer(&mut self, row: &Row, answer: Option<Answer>, context: &mut Context) -> Result<(), Failure> {
        let (side, mut matched) = (Side::Left, false);
        context.report(|| What::Arrived { side, key: row.key(&self.pairs.join.keys[side]), row: row.clone() });
        if let Some(Answer { source, found, current }) = answer {
            let current = current.map(Found::into_vec);
            context.report(|| What::LookedUp { row: row.clone(), source, found: found.to_vec(), current });
            for stored in found {
                if let Some(found) = self.calc.apply(&stored, context)?
                    && self.pairs.meet([row, &found], context)?
                {
                    self.pairs.emit(row.kind, [row, &found], side, context);
                    matched = true;
                }
            }
        }
        if !matched && self.pairs.preserves(side) {
            self.pairs.pad(row.kind, side, row, context);
        }
        Ok(())
    }
}

impl Operator for LookupJoin {
    fn row(&mut self, _: Side, _: Value, row: Row, context: &mut Context) -> Result<(), Failure> {
        let answer = match self.question(&row, context)? {
            Question::Settled(answer) => answer,
            Question::Key(key) => Some(self.fetch(key, context)),
        };
        self.answer(&row, answer, context)
    }

    fn expire(&mut self, key: Value, context: &mut Context) {
        let now = context.now();
        if let Some(again) = self.cache.and_then(|cache| context.shared.caches.0[cache].expire(&key, now)) {
            context.set_ttl_timer(again, key);
        }
    }
}
