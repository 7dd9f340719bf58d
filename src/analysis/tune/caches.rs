//! The smallest lookup caches that keep the database's load and the stale answers within their limits.

use super::bounds::Problem;
use super::study::Choice;
use super::survey::Survey;
use super::trial::add_lookups;
use super::{Study, ladder};
use joinlab_core::{DAY, Message, SECOND};
use joinlab_planner::edit::settings::{Kind, Owner, Setting};
use joinlab_views::tuning::{Figures, Metric};

const SIZES: &[i64] = &[10, 12, 15, 20, 25, 30, 40, 50, 60, 80];
/// More rows than any cache could be given.
const UNLIMITED: i64 = 800_000_000;

/// How many keys the cache of this setting's table would hold, if nothing limited it.
pub fn most_keys(study: &Study, survey: &Survey, rows: &Setting) -> i64 {
    let ttl = study.settings().into_iter().find(|it| it.owner == rows.owner && it.kind == Kind::CacheTtl);
    let choice: Choice = [(rows.id.clone(), UNLIMITED)].into_iter().chain(ttl.map(|it| (it.id, DAY))).collect();
    let loads = study.with(&choice).map(|(_, plan)| survey.meter.lookups(&plan)).unwrap_or_default();
    let own = loads.iter().filter(|load| study.plan.table_named(&load.table).map(Owner::Table) == Some(rows.owner));
    own.map(|load| load.cached_keys as i64).max().unwrap_or(0)
}

struct Caches<'a> {
    study: &'a Study,
    survey: &'a Survey,
    /// For each table its TTL, and then for each its rows, since 0 rows must have the last word.
    choice: Choice,
    /// The ids of the settings that stay as they are, whatever the choice says.
    held: Vec<String>,
}

/// Limits on queries a second and on the share of stale answers. If both cannot hold, freshness wins.
pub fn cheapest(problem: Problem, queries: Option<f64>, stale: Option<f64>) -> Result<Choice, Message> {
    let Problem { study, survey, requirements, .. } = problem;
    let settings = study.settings();
    let of = |kind| settings.iter().filter(move |setting| setting.kind == kind);
    let fresh_enough = |figures: &Figures| stale.is_none_or(|limit| figures[Metric::StaleRate] <= Some(limit));
    let tables = of(Kind::CacheTtl).count();
    if tables == 0 || (queries.is_none() && fresh_enough(&survey.now)) {
        return Ok(Choice::new());
    }
    let ttls: Vec<_> = ladder::coarse().filter(|ttl| (SECOND..=DAY).contains(ttl)).collect();
    let start = |setting: &Setting| match setting.kind {
        Kind::CacheTtl => setting.value.filter(|_| stale.is_none() || queries.is_none()).unwrap_or(DAY),
        _ => setting.value.filter(|_| queries.is_none()).unwrap_or(UNLIMITED),
    };
    let choice = of(Kind::CacheTtl).chain(of(Kind::CacheRows)).map(|it| (it.id.clone(), start(it))).collect();
    // If stale answers do not matter, a cache that never expires has no use for a TTL.
    let has_cache = |ttl: &Setting| of(Kind::CacheRows).any(|rows| rows.owner == ttl.owner && rows.value != Some(0));
    let lasting = of(Kind::CacheTtl).filter(|ttl| stale.is_none() && ttl.value.is_none() && has_cache(ttl));
    let held = lasting.map(|ttl| ttl.id.clone()).chain(requirements.pinned.iter().cloned()).collect();
    let mut caches = Caches { study, survey, choice, held };
    let load = |figures: &Figures| figures[Metric::QueriesPerSecond].unwrap_or(0.0);
    let longest = caches.choice.clone();
    let set_ttls = |bound: fn(i64, i64) -> i64| {
        let longest = &longest;
        move |choice: &mut Choice, ttl| (0..tables).for_each(|it| choice[it].1 = bound(longest[it].1, ttl))
    };
    if stale.is_some() {
        let falling: Vec<_> = ttls.iter().rev().copied().collect();
        if !caches.first_that(&falling, set_ttls(i64::min), fresh_enough)? {
            return Ok(caches.free(of(Kind::CacheRows).map(|setting| (setting.id.clone(), 0))));
        }
    } else if let Some(limit) = queries {
        // Nothing says how stale an answer may be, so entries live no longer than the load demands.
        let unset: Vec<_> = of(Kind::CacheTtl).map(|setting| setting.value.is_none()).collect();
        let raise = |choice: &mut Choice, ttl| {
            (0..tables).for_each(|it| choice[it].1 = if unset[it] { ttl } else { longest[it].1.max(ttl) });
        };
        caches.first_that(&ttls, raise, |figures| load(figures) <= 0.9 * limit)?;
    }
    let Some(limit) = queries else { return Ok(caches.free(caches.choice.clone())) };
    let sizes: Vec<_> = ladder::rows(SIZES).collect();
    for table in 0..tables {
        // The tables that are still to come get an equal share of what the limit leaves.
        let least = load(&caches.figures()?);
        let share = least + (limit - least).max(0.0) / (tables - table) as f64;
        caches.first_that(
            &sizes,
            |choice, rows| choice[tables + table].1 = rows,
            |it| load(it) <= share * 1.000_001,
        )?;
    }
    let uncached: Vec<_> =
        caches.choice[tables..].iter().map(|(id, rows)| *rows == 0 && !caches.held.contains(id)).collect();
    let needed = (0..).zip(caches.choice.clone()).filter(|(place, _)| uncached.get(*place) != Some(&true));
    Ok(caches.free(needed.map(|(_, setting)| setting)))
}

impl Caches<'_> {
    /// Those of the settings that may move.
    fn free(&self, settings: impl IntoIterator<Item = (String, i64)>) -> Choice {
        settings.into_iter().filter(|(id, _)| !self.held.contains(id)).collect()
    }

    fn figures(&self) -> Result<Figures, Message> {
        let mut figures = Figures::default();
        add_lookups(&mut figures, &self.survey.meter.lookups(&self.study.with(&self.free(self.choice.clone()))?.1));
        Ok(figures)
    }

    /// Sets the first value that is good enough, given that all later ones are too. If none is, it sets the last.
    fn first_that(
        &mut self,
        values: &[i64],
        set: impl Fn(&mut Choice, i64),
        is_good: impl Fn(&Figures) -> bool,
    ) -> Result<bool, Message> {
        let (mut low, mut high) = (0, values.len());
        while low < high {
            let middle = low.midpoint(high);
            set(&mut self.choice, values[middle]);
            if is_good(&self.figures()?) { high = middle } else { low = middle + 1 }
        }
        set(&mut self.choice, values[low.min(values.len() - 1)]);
        Ok(low < values.len())
    }
}
