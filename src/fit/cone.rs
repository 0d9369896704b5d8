//! The directions that move each of some rows only the way it gains, found by linear program.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::aliasing::Alias;
use crate::design::{Basis, Panel};
use crate::error::Result;
use crate::linalg::{
    Constraint, SparseVector, add_scaled, can_exceed, maximise, missed_zero, sparse_dot,
};

/// Under this, a row's movement is within the linear program's own tolerance.
const MOVED: f64 = 1e-7;

/// Distinct sparse vectors, by the bits of their entries.
pub(crate) type DistinctRows = BTreeSet<Vec<(usize, u64)>>;

/// How each row moves along each of some combinations of columns.
#[derive(Serialize, Deserialize)]
pub(crate) struct Projection {
    by_slot: Vec<SparseVector>,
}

impl Projection {
    pub fn new(basis: &Basis, along: &[Alias]) -> Self {
        let mut by_slot = vec![Vec::new(); basis.slots()];
        for (index, alias) in along.iter().enumerate() {
            alias
                .null
                .iter()
                .for_each(|&(column, value)| by_slot[basis.slot(column)].push((index, value)));
        }
        Self { by_slot }
    }

    /// Adds a row's movements, times `sign`, unless they are all rounding.
    pub fn insert(&self, x: &Panel, row: usize, sign: f64, rows: &mut DistinctRows) {
        let mut terms = SparseVector::with_capacity(32);
        x.for_each_in_row(row, |slot, value| {
            terms.extend(
                self.by_slot[slot].iter().map(|&(index, part)| (index, sign * value * part)),
            )
        });
        terms.sort_by_key(|term| term.0);
        let sums = terms.chunk_by(|a, b| a.0 == b.0).filter_map(|terms| {
            let (sum, size) = terms
                .iter()
                .fold((0.0, 0.0), |(sum, size), term| (sum + term.1, size + term.1.abs()));
            (sum.abs() > 1e-9 * size).then_some((terms[0].0, f64::to_bits(sum)))
        });
        rows.extend(Some(sums.collect::<Vec<_>>()).filter(|sums| !sums.is_empty()));
    }
}

/// The z with a·z ≥ 0 for every row a.
pub(crate) struct Cone {
    /// Each is a·z − margin ≥ 0, where the margin is one more variable.
    rows: Vec<Constraint>,
    /// What each variable was multiplied by, to bring its entries near 1.
    scales: Vec<f64>,
}

impl Cone {
    pub fn new(rows: DistinctRows, dimension: usize) -> Self {
        let mut logs = vec![(0.0, 0.0f64); dimension];
        for &(index, bits) in rows.iter().flatten() {
            logs[index] = (logs[index].0 + f64::from_bits(bits).abs().ln(), logs[index].1 + 1.0);
        }
        let scales = logs.into_iter().map(|(sum, count)| (-sum / count.max(1.0)).exp()).collect();
        let mut cone = Self { rows: Vec::new(), scales };
        cone.rows = rows
            .into_iter()
            .map(|row| {
                let terms = row.into_iter().map(|(index, bits)| (index, f64::from_bits(bits)));
                let mut row = cone.constraint(terms);
                row.terms.push((dimension, -1.0));
                row
            })
            .collect();
        cone
    }

    fn constraint(&self, row: impl ExactSizeIterator<Item = (usize, f64)>) -> Constraint {
        let mut terms = SparseVector::with_capacity(row.len() + 1);
        terms.extend(row.map(|(index, value)| (index, value * self.scales[index])));
        let largest = terms.iter().fold(0.0, |most, term| term.1.abs().max(most));
        terms.iter_mut().for_each(|term| term.1 /= largest);
        Constraint { terms, least: 0.0 }
    }

    /// A direction that moves every row that any direction moves, if there is such a row.
    pub fn widest_direction(&self) -> Result<Option<Vec<f64>>> {
        let mut bounds = vec![(-1.0, 1.0); self.scales.len()];
        bounds.push((0.0, 0.0));
        let mut direction = vec![0.0; bounds.len()];
        let mut unmoved: Vec<_> = self.rows.iter().collect();
        while !unmoved.is_empty() {
            let mut objective = vec![0.0; bounds.len()];
            unmoved
                .iter()
                .flat_map(|row| &row.terms)
                .for_each(|&(index, value)| objective[index] += value / unmoved.len() as f64);
            let z = match maximise(&objective, &bounds, &self.rows) {
                Ok(Some(z)) => z,
                // The rows moved so far can be set aside, and the rest looked at again.
                _ if unmoved.len() < self.rows.len() => break,
                Ok(None) => return Err(missed_zero()),
                Err(error) => return Err(error),
            };
            let before = unmoved.len();
            unmoved.retain(|row| sparse_dot(&row.terms, &z) <= MOVED);
            if unmoved.len() == before {
                break;
            }
            add_scaled(&mut direction, 1.0, &z);
        }
        let unscaled = direction.iter().zip(&self.scales).map(|(z, scale)| z * scale);
        Ok((unmoved.len() < self.rows.len()).then(|| unscaled.collect()))
    }

    /// Whether it is proved that f·z < 0 for every z that moves all the rows.
    pub fn rules_out(&self, f: SparseVector) -> bool {
        matches!(self.moves_all(&[f]), Ok(false))
    }

    /// Whether some z moves every row while f·z ≥ 0 for each of the `conditions` f.
    fn moves_all(&self, conditions: &[SparseVector]) -> Result<bool> {
        let conditions: Vec<_> =
            conditions.iter().map(|terms| self.constraint(terms.iter().copied())).collect();
        // A level of its own, the usual case, needs no program.
        let is_opposite = |a: &Constraint, b: &Constraint| {
            a.terms.len() == b.terms.len() + 1
                && a.terms
                    .iter()
                    .zip(&b.terms)
                    .all(|(a, b)| a.0 == b.0 && (a.1 + b.1).abs() < 1e-12)
        };
        if conditions
            .iter()
            .any(|condition| self.rows.iter().any(|row| is_opposite(row, condition)))
        {
            return Ok(false);
        }
        can_exceed(MOVED, self.scales.len() + 1, conditions.iter().chain(&self.rows).collect())
    }

    /// Of some groups of variables, which are left once as many as possible, from the last, are
    /// held at zero while every row still moves. `known` is a z that moves them all.
    pub fn needed(mut self, known: &[f64], groups: &[Vec<usize>]) -> Vec<bool> {
        // The rows that barely move are the likeliest to forbid any other direction.
        let z: Vec<_> =
            known.iter().zip(&self.scales).map(|(z, scale)| z / scale).chain([0.0]).collect();
        self.rows.sort_by_cached_key(|row| sparse_dot(&row.terms, &z).abs().to_bits());
        let (mut held_at_zero, mut needed) = (Vec::new(), vec![false; groups.len()]);
        for (group, is_needed) in groups.iter().zip(&mut needed).rev() {
            let before = held_at_zero.len();
            held_at_zero.extend(group.iter().flat_map(|&at| [vec![(at, 1.0)], vec![(at, -1.0)]]));
            *is_needed = !matches!(self.moves_all(&held_at_zero), Ok(true));
            if *is_needed {
                held_at_zero.truncate(before);
            }
        }
        needed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_fails_proves_nothing() {
        let cone = |entry: f64| {
            let rows = [vec![(0, 1.0), (1, entry)], vec![(0, 1.0), (1, -1.0)]];
            let bits =
                |row: Vec<(usize, f64)>| row.iter().map(|&(at, x)| (at, x.to_bits())).collect();
            Cone::new(rows.into_iter().map(bits).collect(), 2)
        };
        assert!(cone(1.0).rules_out(vec![(0, -1.0)]));
        assert!(!cone(1.0).rules_out(vec![(1, -1.0)]));
        assert!(!cone(f64::NAN).rules_out(vec![(0, -1.0)]));
    }
}
