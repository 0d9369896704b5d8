//! XᵀWX, summed block by block.

use fearless_simd::{Simd, prelude::*};
use ndarray::Array2;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::basis::{Basis, GROUP};
use super::panel::{Panel, dot_tile};
use crate::linalg;
use crate::simd::{Buffer, prefetch, vectorised};

/// Up to this many dense columns, tiles held in registers beat a general matrix product.
const TILED: usize = 64;

/// The lower triangle of XᵀWX, by slot.
#[derive(Clone, Debug)]
pub(crate) struct Gram {
    slots: usize,
    lower: Vec<f64>,
    /// Work space: a block's dense columns times the weights.
    weighted: Vec<f64>,
}

impl Gram {
    pub fn new(basis: &Basis) -> Self {
        Self { slots: basis.slots(), lower: vec![0.0; basis.slots().pow(2)], weighted: Vec::new() }
    }

    pub fn merge(&mut self, other: &Self) {
        let rows = self.lower.chunks_mut(self.slots).zip(other.lower.chunks(self.slots));
        for (slot, (row, other)) in rows.enumerate() {
            linalg::add_scaled(&mut row[..=slot], 1.0, other);
        }
    }

    /// The entry for two slots.
    pub fn entry(&self, j: usize, k: usize) -> f64 {
        self.lower[j.max(k) * self.slots + j.min(k)]
    }

    /// The symmetric matrix for these columns of the basis.
    pub fn select(&self, basis: &Basis, columns: &[usize]) -> Array2<f64> {
        Array2::from_shape_fn((columns.len(), columns.len()), |(j, k)| {
            self.entry(basis.slot(columns[j]), basis.slot(columns[k]))
        })
    }

    /// Adds one block. Weights may be negative.
    pub fn add(&mut self, panel: &Panel, weights: &[f64]) {
        if panel.basis.dense <= TILED {
            vectorised!(simd => self.add_tiles(simd, panel, weights));
        } else {
            self.add_by_matrix_product(panel, weights);
        }
        if !panel.basis.is_dense() {
            vectorised!(_simd => self.add_dense_against_scattered(panel, weights));
            self.add_scattered(panel, weights);
        }
    }

    #[inline(always)]
    fn add_tiles<S: Simd>(&mut self, simd: S, panel: &Panel, weights: &[f64]) {
        let dense = panel.basis.dense;
        // Sixteen sums need more registers than the narrower instruction sets have.
        let height = if S::f64s::LEN == 8 { 4 } else { 3 };
        let weighted = &mut *panel.spare.borrow_mut();
        let upcoming = &mut panel.upcoming();
        for first in (0..dense).step_by(height) {
            let height = height.min(dense - first);
            for (out, column) in weighted.iter_mut().zip(&panel.columns[first..first + height]) {
                multiply(out.resize(weights.len()), column, weights);
            }
            let [a, b, c, d] = &*weighted;
            match height {
                1 => self.add_tile_row(simd, panel, first, [a], upcoming),
                2 => self.add_tile_row(simd, panel, first, [a, b], upcoming),
                3 => self.add_tile_row(simd, panel, first, [a, b, c], upcoming),
                _ => self.add_tile_row(simd, panel, first, [a, b, c, d], upcoming),
            }
        }
    }

    #[inline(always)]
    fn add_tile_row<'a, S: Simd, const N: usize>(
        &mut self,
        simd: S,
        panel: &Panel,
        first: usize,
        weighted: [&Buffer; N],
        upcoming: &mut impl Iterator<Item = &'a [f64]>,
    ) {
        for (index, group) in
            panel.columns.as_chunks::<GROUP>().0[..=(first + N - 1) / GROUP].iter().enumerate()
        {
            // The memory is idle while the tiles are summed.
            upcoming.next().into_iter().for_each(prefetch);
            for (row, sums) in dot_tile(simd, weighted, group).iter().enumerate() {
                let out = &mut self.lower[(first + row) * self.slots + index * GROUP..][..GROUP];
                out.iter_mut().zip(sums).for_each(|(out, sum)| *out += sum);
            }
        }
    }

    fn add_by_matrix_product(&mut self, panel: &Panel, weights: &[f64]) {
        let (dense, len) = (panel.basis.dense, weights.len());
        self.weighted.resize(2 * dense * len, 0.0);
        let (plain, weighted) = self.weighted.split_at_mut(dense * len);
        for ((plain, weighted), column) in
            plain.chunks_mut(len).zip(weighted.chunks_mut(len)).zip(panel.columns)
        {
            plain.copy_from_slice(column);
            vectorised!(_simd => multiply(weighted, column, weights));
        }
        linalg::add_lower_product(&mut self.lower, self.slots, weighted, plain, dense);
    }

    #[inline(always)]
    fn add_dense_against_scattered(&mut self, panel: &Panel, weights: &[f64]) {
        let (slots, rows) = (self.slots, panel.rows.len());
        self.weighted.resize(GROUP * rows, 0.0);
        let weighted = self.weighted.as_chunks_mut::<GROUP>().0;
        for (index, group) in panel.columns.as_chunks::<GROUP>().0.iter().enumerate() {
            let group = group.each_ref().map(|column| &column[..rows]);
            for (row, (out, weight)) in weighted.iter_mut().zip(weights).enumerate() {
                *out = group.map(|column| column[row] * weight);
            }
            let lower = &mut self.lower[index * GROUP..];
            let mut add = |slot: usize, value: f64, dense: &[f64; GROUP]| {
                if let Some(out) = lower[slot * slots..].first_chunk_mut::<GROUP>() {
                    *out = std::array::from_fn(|k| out[k] + value * dense[k]);
                }
            };
            for part in panel.coded() {
                for (row, (&code, dense)) in part.codes.iter().zip(&*weighted).enumerate() {
                    add(
                        part.start + code as usize,
                        part.values.map_or(1.0, |values| values[row]),
                        dense,
                    );
                }
            }
            panel.for_sparse(0..rows, |row, columns, values| {
                for (column, &value) in columns.iter().zip(values) {
                    add(panel.basis.sparse_start + column, value, &weighted[row]);
                }
            });
        }
    }

    /// Weighted cross-tabulation. A design has coded parts or a sparse one, never both.
    fn add_scattered(&mut self, panel: &Panel, weights: &[f64]) {
        let slots = self.slots;
        let [once, twice, ..] = &mut *panel.spare.borrow_mut();
        for (index, part) in panel.coded().enumerate() {
            let weights = part.times(weights, once);
            // A plain factor's diagonal is its column of sums, which is quicker to copy if it is short.
            let is_copied = part.values.is_none() && part.count <= 64;
            for slot in part.start..part.start + if is_copied { part.count } else { 0 } {
                self.lower[slot * (slots + 1)] = self.lower[slot * slots];
            }
            for other in panel.coded().take(index + usize::from(!is_copied)) {
                let table = &mut self.lower[part.start * slots + other.start..];
                let cells = part.codes.iter().zip(other.codes).zip(other.times(weights, twice));
                cells.for_each(|((&row, &column), weight)| {
                    table[row as usize * slots + column as usize] += weight
                });
            }
        }
        let start = panel.basis.sparse_start;
        panel.for_sparse(0..panel.rows.len(), |row, columns, values| {
            for (index, (column, value)) in columns.iter().zip(values).enumerate() {
                let (out, weight) =
                    (&mut self.lower[(start + column) * slots + start..], weights[row] * value);
                columns[..=index]
                    .iter()
                    .zip(values)
                    .for_each(|(&other, value)| out[other] += weight * value);
            }
        });
    }
}

/// Each row as far as the diagonal.
impl Serialize for Gram {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..self.slots).map(|j| &self.lower[j * self.slots..][..=j]))
    }
}

impl<'de> Deserialize<'de> for Gram {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut rows = Vec::<Vec<f64>>::deserialize(deserializer)?;
        let slots = rows.len();
        rows.iter_mut().for_each(|row| row.resize(slots, 0.0));
        Ok(Self { slots, lower: rows.concat(), weighted: Vec::new() })
    }
}

#[inline(always)]
fn multiply(out: &mut [f64], values: &[f64], weights: &[f64]) {
    out.iter_mut()
        .zip(values)
        .zip(weights)
        .for_each(|((out, value), weight)| *out = value * weight);
}
