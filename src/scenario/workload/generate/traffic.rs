//! When each entity begins, from the rate, the daily curve and the burst.

use crate::workload::{START, Workload};
use joinlab_core::{DAY, Draw, HOUR, MINUTE, Millis};

/// The daily curve is followed in steps of this length.
const STEP: Millis = 10 * MINUTE;
/// The time of day at which the daily curve is highest.
const PEAK: Millis = 20 * HOUR;

#[derive(Debug)]
pub struct Traffic {
    spells: Vec<Spell>,
    jitter: Draw,
    /// Entities are numbered from 1 to this.
    pub entities: u32,
}

/// A stretch of time with one rate.
#[derive(Debug)]
struct Spell {
    from: Millis,
    entities_before: f64,
    per_milli: f64,
}

impl Traffic {
    pub fn new(workload: &Workload, draw: Draw) -> Self {
        let (burst, end) = (&workload.burst, workload.duration.0);
        let busy = burst.from.0..burst.from.0 + burst.length.0;
        let steps = if workload.daily_curve > 0.0 { end / STEP } else { 0 };
        let mut edges: Vec<_> = (0..=steps).map(|step| step * STEP).chain([end]).collect();
        edges.extend([busy.start, busy.end].into_iter().filter(|edge| burst.factor != 1.0 && *edge < end));
        edges.sort_unstable();
        edges.dedup();
        let (mut spells, mut total) = (Vec::new(), 0.0);
        for (&from, &until) in edges.iter().zip(&edges[1..]) {
            let phase = ((START.0 + (from + until) / 2 - PEAK) % DAY) as f64 / DAY as f64;
            let curve = 1.0 + workload.daily_curve * libm::cos(phase * std::f64::consts::TAU);
            let rate = workload.rate / f64::from(workload.one_in);
            let per_milli = rate / 1000.0 * curve * if busy.contains(&from) { burst.factor } else { 1.0 };
            spells.push(Spell { from, entities_before: total, per_milli });
            total += per_milli * (until - from) as f64;
        }
        // Rounding must not cost the last entity. The cap leaves room to count one past it.
        Self { spells, jitter: draw.of("begins"), entities: ((total + 1e-6) as u32).min(u32::MAX / 2) }
    }

    /// Entity n begins at a random place in the nth unit of expected traffic, so its time needs no other's.
    pub fn begins(&self, entity: u32) -> i64 {
        let position = f64::from(entity.saturating_sub(1)) + self.jitter.unit(entity, 0);
        let spell = &self.spells[self.spells.partition_point(|spell| spell.entities_before <= position) - 1];
        let into = ((position - spell.entities_before) / spell.per_milli).min(crate::workload::LONGEST as f64);
        START.0 + spell.from + into as i64
    }
}
