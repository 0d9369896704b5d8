//! Weighted products of columns with each other.

use std::ops::Range;

use fearless_simd::Simd;
use rayon::prelude::*;

use super::column::Column;
use crate::linalg::{Aligned, add_scaled, dot_table};
use crate::simd::vectorised;

/// A panel of so many weighted columns and rows stays in the second-level cache.
const PANEL: usize = 36;
const ROWS: usize = 512;

/// aᵀWb for each `(a, reach)` on the left and each b among the first `reach` on the right.
/// The reaches must not decrease.
pub(crate) fn cross_products(
    left: &[(&Column, usize)],
    right: &[&Column],
    weights: &[f64],
) -> Vec<Vec<f64>> {
    let mut products: Vec<Vec<f64>> = left.iter().map(|&(_, reach)| vec![0.0; reach]).collect();
    add_dense(left, right, weights, &mut products);
    if left.iter().map(|(a, _)| a).chain(right).all(|column| column.dense().is_some()) {
        return products;
    }
    let by_row = SparseRows::new(right, weights.len());
    products.par_iter_mut().zip(left).for_each(|(out, (a, _))| {
        for (out, b) in out.iter_mut().zip(right) {
            match (a.dense(), b.dense()) {
                (Some(a), None) => *out = b.weighted_dot(weights, a),
                (None, Some(b)) => *out = a.weighted_dot(weights, b),
                _ => {}
            }
        }
        if a.dense().is_none() {
            a.for_each(|row, value| by_row.add_row(row, value * weights[row], out));
        }
    });
    products
}

fn add_dense(left: &[(&Column, usize)], right: &[&Column], weights: &[f64], out: &mut [Vec<f64>]) {
    let left: Vec<_> = dense_with_places(left.iter().map(|&(column, _)| column));
    let right: Vec<_> = dense_with_places(right.iter().copied());
    let span = weights.len().div_ceil(8).next_multiple_of(ROWS);
    let spans = || (0..weights.len()).step_by(span).map(|at| at..weights.len().min(at + span));
    let tasks: Vec<_> =
        left.chunks(PANEL).flat_map(|panel| spans().map(move |rows| (panel, rows))).collect();
    let task = |(panel, rows): &(&[Placed], Range<usize>)| {
        let reach = out[panel[panel.len() - 1].1].len();
        let right = &right[..right.partition_point(|&(_, place)| place < reach)];
        vectorised!(simd => panel_products(simd, panel, right, weights, rows.clone()))
    };
    let tables: Vec<_> = if left.len() * right.len() * weights.len() < 1 << 20 {
        tasks.iter().map(task).collect()
    } else {
        tasks.par_iter().with_max_len(1).map(task).collect()
    };
    for ((panel, _), table) in tasks.iter().zip(tables) {
        for (j, &(_, place)) in panel.iter().enumerate() {
            for (&(_, other), sums) in right.iter().zip(&table) {
                if let Some(out) = out[place].get_mut(other) {
                    *out += sums[j];
                }
            }
        }
    }
}

type Placed<'a> = (&'a [f64], usize);

fn dense_with_places<'a>(columns: impl Iterator<Item = &'a Column>) -> Vec<Placed<'a>> {
    columns.enumerate().filter_map(|(place, column)| Some((column.dense()?, place))).collect()
}

/// For each column on the right, its products with the panel's over these rows.
#[inline(always)]
fn panel_products<S: Simd>(
    simd: S,
    panel: &[Placed],
    right: &[Placed],
    weights: &[f64],
    rows: Range<usize>,
) -> Vec<[f64; PANEL]> {
    let mut table = vec![[0.0; PANEL]; right.len()];
    let stride = ROWS.min(rows.len());
    let mut weighted = Aligned::zeros(panel.len().next_multiple_of(3) * stride);
    for first in rows.clone().step_by(ROWS) {
        let rows = first..rows.end.min(first + ROWS);
        for (out, (column, _)) in weighted.chunks_mut(stride).zip(panel) {
            let products = out.iter_mut().zip(&column[rows.clone()]).zip(&weights[rows.clone()]);
            products.for_each(|((out, value), weight)| *out = value * weight);
        }
        for (group, table) in right.chunks(4).zip(table.chunks_mut(4)) {
            let group = [0, 1, 2, 3].map(|k| &group[k % group.len()].0[rows.clone()]);
            for (index, three) in weighted.chunks(3 * stride).enumerate() {
                let three = [0, 1, 2].map(|j| &three[j * stride..][..rows.len()]);
                let sums = dot_table(simd, three, group, |_| ());
                for (k, out) in table.iter_mut().enumerate() {
                    add_scaled(&mut out[3 * index..], 1.0, &[sums[0][k], sums[1][k], sums[2][k]]);
                }
            }
        }
    }
    table
}

/// The sparse ones among some columns, by row.
struct SparseRows {
    starts: Vec<usize>,
    entries: Vec<(usize, f64)>,
}

impl SparseRows {
    fn new(columns: &[&Column], rows: usize) -> Self {
        let sparse = || columns.iter().enumerate().filter(|(_, column)| column.dense().is_none());
        let mut starts = vec![0; rows + 2];
        sparse().for_each(|(_, column)| column.for_each(|row, _| starts[row + 2] += 1));
        (2..rows + 2).for_each(|row| starts[row] += starts[row - 1]);
        let mut entries = vec![(0, 0.0); starts[rows + 1]];
        for (place, column) in sparse() {
            column.for_each(|row, value| {
                entries[starts[row + 1]] = (place, value);
                starts[row + 1] += 1;
            });
        }
        Self { starts, entries }
    }

    fn add_row(&self, row: usize, scale: f64, out: &mut [f64]) {
        for &(place, value) in &self.entries[self.starts[row]..self.starts[row + 1]] {
            let Some(out) = out.get_mut(place) else { break };
            *out += scale * value;
        }
    }
}
