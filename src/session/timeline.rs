//! The rows in sight as marks or, where they are too many, as density. Its size does not grow with the run.

use joinlab_analysis::{Holder, Input, RowIndex, View};
use joinlab_core::{Map, Message, Set, TableId, msg, text};
use joinlab_engine::Removal;
use joinlab_planner::plan::{NodeId, PhysicalOp, Source};
use joinlab_protocol::{Lane, Mark, OUTCOMES, Picture, Tie, TieKind, Timeline, ViewState, Watermark};
use joinlab_scenario::run::{Run, Sample};
use joinlab_views::{Fate, Outcome};

/// The most rows of one lane that are drawn one by one.
const MAX_MARKS: usize = 150;
const MAX_TIES: usize = 400;
/// Bars in a lane of density.
const SLICES: usize = 120;

pub struct Scene<'a> {
    pub view: View<'a>,
    /// At the view's moment.
    pub run: &'a Run,
    pub join: Option<NodeId>,
    pub view_state: &'a ViewState,
    pub span: [f64; 2],
    pub series: &'a [Sample],
}

fn time_of(input: &Input) -> f64 {
    input.time.map_or(input.arrival.0, |time| time.0) as f64
}

impl Scene<'_> {
    pub fn timeline(&self) -> Timeline {
        let (rows, tables, query) = (self.view.ledger.rows(), self.tables(), &self.view_state.inspector);
        let [first, last] = rows.iter().map(time_of).fold(self.span, |[first, last], it| [first.min(it), last.max(it)]);
        let margin = ((last - first) * 0.025).max(100.0);
        let whole = [first - margin, last + margin];
        let range = self.view_state.range.unwrap_or(whole);
        let found: Option<Set<_>> = (!query.search.trim().is_empty()).then(|| self.view.find(&query.search).collect());
        let is_wanted = |row: &RowIndex| {
            query.fate.is_none_or(|fate| self.fate(*row) == Some(fate))
                && found.as_ref().is_none_or(|it| it.contains(row))
        };
        let (mut by_table, mut ranks) =
            (vec![Vec::new(); self.run.plan().tables.len()], Vec::with_capacity(rows.len()));
        let mut counts = vec![0; by_table.len()];
        for (row, input) in (0..).zip(rows) {
            let table = usize::from(input.id.table);
            ranks.push(counts[table]);
            counts[table] += 1;
            if (range[0]..=range[1]).contains(&time_of(input)) {
                by_table[table].push(row);
            }
        }
        let (mut lanes, mut drawn, mut thinned) = (Vec::new(), Vec::new(), false);
        for &table in &tables {
            let (mut lane, in_sight) = (self.lane(table), &mut by_table[table]);
            if in_sight.len() > MAX_MARKS {
                in_sight.retain(is_wanted);
            }
            if in_sight.len() <= MAX_MARKS {
                drawn.append(in_sight);
            } else if self.view_state.picture == Picture::Clocks {
                drawn.extend(self.thin(in_sight));
                thinned = true;
            } else {
                self.fill(&mut lane, in_sight, range);
            }
            lanes.push(lane);
        }
        let selected = query.selected.and_then(|id| self.view.ledger.index_of(id));
        let lane_of =
            |row: RowIndex| tables.iter().position(|table| *table == usize::from(rows[row as usize].id.table));
        drawn.extend(selected.filter(|row| lane_of(*row).is_some() && !drawn.contains(row)));
        let may_add = |row: RowIndex, of: RowIndex| {
            lane_of(row).is_some_and(|lane| Some(of) == selected || (!thinned && lanes[lane].density.is_empty()))
        };
        let ties = self.ties(&mut drawn, selected, may_add);
        let mark = |row: RowIndex| {
            let dimmed = !is_wanted(&row) && Some(row) != selected;
            self.mark(row, lane_of(row).unwrap_or(0), ranks[row as usize], dimmed)
        };
        let band = self.join.zip(selected).and_then(|(join, row)| self.view.band(join, row));
        Timeline {
            whole,
            range,
            marks: drawn.into_iter().map(mark).collect(),
            ties,
            band: band.map(|(from, to)| [from as f64, to as f64]),
            watermark: self.join.map(|join| self.run.engine().watermark(join).into()).unwrap_or_default(),
            curve: self.curve(),
            note: self.note(thinned, &lanes),
            lanes,
        }
    }

    /// The tables that the job scans, and the one that the join in sight looks rows up in.
    fn tables(&self) -> Vec<TableId> {
        let tables = self.run.plan().nodes.iter().enumerate().filter_map(|(node, it)| match &it.op {
            PhysicalOp::Source(Source { table }) => Some(*table),
            PhysicalOp::Join(join) if Some(node) == self.join => join.lookup().map(|lookup| lookup.table),
            _ => None,
        });
        tables.collect::<indexmap::IndexSet<_, foldhash::fast::FixedState>>().into_iter().collect()
    }

    /// `None` until the row has arrived.
    fn fate(&self, row: RowIndex) -> Option<Fate> {
        let at_a_join = self.join.and_then(|join| self.view.fate(join, row)).or_else(|| self.view.last_fate(row));
        at_a_join.or_else(|| ((row as usize) < self.view.rows().len()).then_some(Fate::NotReached))
    }

    fn lane(&self, table: TableId) -> Lane {
        let (plan, engine) = (self.run.plan(), self.run.engine());
        let source = plan.source_of(table);
        let watermark =
            source.filter(|_| plan.tables[table].watermark.is_some()).map(|node| engine.watermark(node).into());
        let remark = source.filter(|_| watermark.is_some_and(|it| it != Watermark::End)).and_then(|node| {
            match Holder::of(engine, node) {
                None => Some(msg!("page-lane-idle")),
                Some(it) if it.empty_subtasks > 0 => Some(msg!("page-lane-empty", subtasks = it.empty_subtasks)),
                Some(it) => (it.partitions > 1).then(|| msg!("page-lane-held", partition = it.partition)),
            }
        });
        let written = || self.view.rows().iter().filter(|input| usize::from(input.id.table) == table).count() as u64;
        let rows = source.map_or_else(written, |node| engine.counters(node).rows_out);
        let name = plan.tables[table].name.clone();
        Lane { table, name, rows, watermark: watermark.unwrap_or_default(), remark, density: Vec::new(), peak: 0 }
    }

    fn fill(&self, lane: &mut Lane, rows: &[RowIndex], [from, to]: [f64; 2]) {
        let (mut totals, arrived) = ([0; SLICES], self.view.rows().len());
        lane.density = vec![[0; 4]; SLICES];
        for &row in rows {
            let share = (time_of(&self.view.ledger.rows()[row as usize]) - from) / (to - from);
            let slice = ((share * SLICES as f64) as usize).min(SLICES - 1);
            totals[slice] += 1;
            if let Some(fate) = Some(row).filter(|row| (*row as usize) < arrived).and_then(|row| self.fate(row)) {
                lane.density[slice][OUTCOMES.iter().position(|it| *it == fate.outcome()).unwrap_or(0)] += 1;
            }
        }
        lane.peak = totals.into_iter().max().unwrap_or(0);
    }

    /// Takes every nth row, and separately every nth lost row, because the first sample would miss most lost rows.
    fn thin(&self, rows: &[RowIndex]) -> Vec<RowIndex> {
        let at_end = Scene { view: self.view.ledger.at(self.view.ledger.reached()), ..*self };
        let is_lost = |row: &&RowIndex| at_end.fate(**row).is_some_and(|fate| fate.outcome() == Outcome::Lost);
        let (lost, others): (Vec<RowIndex>, Vec<RowIndex>) = rows.iter().partition(is_lost);
        let choose = |rows: Vec<RowIndex>, most: usize| {
            let step = rows.len().div_ceil(most).max(1);
            rows.into_iter().step_by(step)
        };
        choose(others, MAX_MARKS).chain(choose(lost, MAX_MARKS / 3)).collect()
    }

    /// The lines from the drawn rows to their partners. Adds a partner to `drawn` if its lane can show it.
    fn ties(
        &self,
        drawn: &mut Vec<RowIndex>,
        selected: Option<RowIndex>,
        may_add: impl Fn(RowIndex, RowIndex) -> bool,
    ) -> Vec<Tie> {
        let Some(join) = self.join.filter(|_| !drawn.is_empty()) else { return Vec::new() };
        let mut places: Map<RowIndex, usize> = drawn.iter().copied().zip(0..).collect();
        let missed = drawn.iter().filter(|row| self.fate(**row).is_some_and(|fate| fate.outcome() == Outcome::Lost));
        let missed = missed.filter_map(|row| Some(([*row, self.view.near_miss(join, *row)?], TieKind::Missed)));
        let pairs = self.view.pairs(join).rev().filter(|pair| pair.rows.iter().any(|row| places.contains_key(row)));
        let pairs = pairs.map(|pair| (pair.rows, if pair.retracted { TieKind::Retracted } else { TieKind::Matched }));
        let mut lines: Vec<_> = missed.chain(pairs).collect();
        let is_of_selected = |(rows, _): &([RowIndex; 2], TieKind)| rows.iter().any(|row| Some(*row) == selected);
        // Against arrival time most rows lie on one diagonal, and their lines would cover each other.
        lines.retain(|line| self.view_state.picture != Picture::Clocks || is_of_selected(line));
        lines.sort_by_key(|line| !is_of_selected(line));
        let (mut ties, mut seen) = (Vec::new(), Set::default());
        for ([one, other], kind) in lines {
            let is_placed = |row, of| places.contains_key(&row) || may_add(row, of);
            if ties.len() < MAX_TIES
                && is_placed(one, other)
                && is_placed(other, one)
                && seen.insert((one.min(other), one.max(other)))
            {
                let marks = [one, other].map(|row| {
                    *places.entry(row).or_insert_with(|| {
                        drawn.push(row);
                        drawn.len() - 1
                    })
                });
                ties.push(Tie { marks, kind });
            }
        }
        ties
    }

    fn mark(&self, row: RowIndex, lane: usize, rank: u32, dimmed: bool) -> Mark {
        let input = &self.view.ledger.rows()[row as usize];
        let now = self.run.position().at;
        let held = self.join.filter(|join| self.view.was_stored(*join, row)).map(|join| {
            match self.view.left_state(join, row) {
                Some((at, why)) => (at.min(now).0 as f64, matches!(why, Removal::Evicted | Removal::Expired)),
                None => (now.0 as f64, false),
            }
        });
        let key = text::plain_or_null(&input.key);
        let (time, arrival) = (input.time.map(|time| time.0 as f64), input.arrival.0 as f64);
        Mark { id: input.id, lane, rank, key, time, arrival, fate: self.fate(row), held, dimmed }
    }

    fn curve(&self) -> Vec<[f64; 2]> {
        let Some(join) = self.join.filter(|_| self.view_state.picture == Picture::Clocks) else { return Vec::new() };
        let past = self.series.iter().filter(|sample| sample.moment <= self.view.moment);
        let points = past.map(|sample| (sample.moment.at, sample.nodes[join].watermark));
        let points = points.chain([(self.run.position().at, self.run.engine().watermark(join))]);
        points.filter(|(_, it)| !it.is_unset() && !it.is_end()).map(|(at, it)| [at.0 as f64, it.0 as f64]).collect()
    }

    fn note(&self, thinned: bool, lanes: &[Lane]) -> Option<Message> {
        let is_dense = lanes.iter().any(|lane| !lane.density.is_empty());
        let hint = thinned.then(|| msg!("page-thinned")).or(is_dense.then(|| msg!("page-dense")));
        self.view.ledger.sample().label().or(hint)
    }
}
