//! A loaded block of the design, and its products with vectors.

use std::cell::RefCell;
use std::ops::Range;

use fearless_simd::{Simd, prelude::*};

use super::basis::{Basis, GROUP};
use super::matrix::Design;
use crate::simd::{BLOCK, Buffer, Lane, Wide, vectorised};

/// A matrix with more entries than this is read from main memory in every pass.
pub(super) const LARGER_THAN_CACHE: usize = 1 << 20;

/// Some rows of the design in the columns of a [`Basis`].
///
/// Vectors over columns are laid out by slot. Vectors over rows have the padded [`len`](Self::len),
/// and hold zeros in the padding.
pub(crate) struct Panel<'a> {
    pub(super) design: &'a Design<'a>,
    pub basis: &'a Basis,
    pub rows: Range<usize>,
    pub(super) columns: &'a [Buffer],
    /// Work space for the products.
    pub(super) spare: &'a RefCell<[Buffer; GROUP]>,
}

/// The rows of one coded part.
#[derive(Clone, Copy)]
pub(super) struct Codes<'a> {
    pub start: usize,
    pub count: usize,
    pub codes: &'a [u32],
    pub values: Option<&'a [f64]>,
}

impl Codes<'_> {
    /// `factors` times this part's values.
    pub fn times<'b>(&self, factors: &'b [f64], room: &'b mut Buffer) -> &'b [f64] {
        let Some(values) = self.values else { return factors };
        let products = room.resize(values.len());
        products
            .iter_mut()
            .zip(values)
            .zip(factors)
            .for_each(|((out, value), factor)| *out = value * factor);
        products
    }
}

impl Panel<'_> {
    /// The number of rows, padding included.
    pub fn len(&self) -> usize {
        self.columns[0].len()
    }

    /// The next block of a dense matrix too large for the cache, in one piece for each column.
    pub(super) fn upcoming(&self) -> impl Iterator<Item = &[f64]> {
        let matrix = self
            .design
            .dense
            .first()
            .map(|part| &part.values)
            .filter(|matrix| matrix.len() > LARGER_THAN_CACHE);
        let values = matrix.and_then(|matrix| matrix.as_slice_memory_order()).unwrap_or_default();
        let (first, stride, count) = match matrix {
            Some(matrix) if matrix.is_standard_layout() => {
                (self.rows.end * matrix.ncols(), BLOCK, matrix.ncols())
            }
            Some(matrix) => (self.rows.end, matrix.nrows(), matrix.ncols()),
            None => (0, 0, 0),
        };
        (0..count).map_while(move |piece| values.get(first + piece * stride..)?.get(..BLOCK))
    }

    pub(super) fn coded(&self) -> impl Iterator<Item = Codes<'_>> {
        self.design.coded.iter().zip(&self.basis.coded_starts).map(|(part, &start)| Codes {
            start,
            count: part.column_of_code.len(),
            codes: &part.codes[self.rows.clone()],
            values: part.values.as_ref().map(|values| &values[self.rows.clone()]),
        })
    }

    /// Visits each row of the sparse part as its index in the block, its columns and its values.
    pub(super) fn for_sparse(
        &self,
        rows: Range<usize>,
        mut visit: impl FnMut(usize, &[usize], &[f64]),
    ) {
        let Some(sparse) = self.design.sparse.as_ref().filter(|_| self.basis.plain() > 1) else {
            return;
        };
        let sparse = sparse.view();
        let (starts, columns, values) = (sparse.indptr(), sparse.indices(), sparse.data());
        for row in rows {
            let entries = starts.outer_inds_sz(self.rows.start + row);
            visit(row, &columns[entries.clone()], &values[entries]);
        }
    }

    /// Visits the `(slot, value)` pairs of one row of the block, in order of slot.
    pub fn for_each_in_row(&self, row: usize, mut visit: impl FnMut(usize, f64)) {
        self.columns[..self.basis.dense]
            .iter()
            .enumerate()
            .for_each(|(slot, column)| visit(slot, column[row]));
        for part in self.coded() {
            visit(
                part.start + part.codes[row] as usize,
                part.values.map_or(1.0, |values| values[row]),
            );
        }
        self.for_sparse(row..row + 1, |_, columns, values| {
            columns
                .iter()
                .zip(values)
                .for_each(|(column, &value)| visit(self.basis.sparse_start + column, value));
        });
    }

    /// Xβ.
    pub fn product(&self, coefficients: &[f64]) -> Buffer {
        let mut out = Buffer::default();
        self.add_product(coefficients, out.resize(self.len()));
        out
    }

    /// Xβ, carrying the rounding error of every product and sum along (Ogita, Rump and Oishi, 2005).
    pub(super) fn exact_product(&self, coefficients: &[f64]) -> Buffer {
        let mut out = Buffer::default();
        for (row, out) in out.resize(self.len())[..self.rows.len()].iter_mut().enumerate() {
            let (mut sum, mut lost) = (0.0, 0.0);
            self.for_each_in_row(row, |slot, value| {
                let term = value * coefficients[slot];
                let total = sum + term;
                let kept = total - sum;
                lost += value.mul_add(coefficients[slot], -term)
                    + (sum - (total - kept))
                    + (term - kept);
                sum = total;
            });
            *out = sum + lost;
        }
        out
    }

    /// `out += Xβ`.
    pub fn add_product(&self, coefficients: &[f64], out: &mut [f64]) {
        vectorised!(simd => add_dense_product(simd, self.columns, coefficients, out));
        self.add_scattered_product(coefficients, out);
    }

    /// The coded and sparse columns' part of `out += Xβ`.
    pub(super) fn add_scattered_product(&self, coefficients: &[f64], out: &mut [f64]) {
        for part in self.coded() {
            let table = &coefficients[part.start..][..part.count];
            let terms = out.iter_mut().zip(part.codes);
            match part.values {
                None => terms.for_each(|(out, &code)| *out += table[code as usize]),
                Some(values) => terms
                    .zip(values)
                    .for_each(|((out, &code), value)| *out += table[code as usize] * value),
            }
        }
        let table = &coefficients[self.basis.sparse_start..];
        self.for_sparse(0..self.rows.len(), |row, columns, values| {
            out[row] += columns
                .iter()
                .zip(values)
                .map(|(&column, value)| table[column] * value)
                .sum::<f64>();
        });
    }

    /// `out += Xᵀv`.
    pub fn add_transposed_product(&self, v: &[f64], out: &mut [f64]) {
        let [left, ..] = &mut *self.spare.borrow_mut();
        left.resize(v.len()).copy_from_slice(v);
        vectorised!(simd => add_dense_transposed_product(simd, self.columns, left, out));
        self.scatter(v, out, |sum, v, value| *sum += v * value);
    }

    /// `out += diag(XᵀWX)`.
    pub fn add_squares(&self, weights: &[f64], out: &mut [f64]) {
        for (column, out) in self.columns.iter().zip(&mut *out) {
            *out += column
                .iter()
                .zip(weights)
                .map(|(value, weight)| weight * value * value)
                .sum::<f64>();
        }
        self.scatter(weights, out, |sum, weight, value| *sum += weight * value * value);
    }

    /// Raises `out` to each column's largest size on the rows of positive weight.
    pub fn raise_to_largest(&self, weights: &[f64], out: &mut [f64]) {
        vectorised!(simd => raise_dense(simd, self.columns, weights, out));
        self.scatter(weights, out, |most, weight, value| {
            *most = most.max(weight.if_zero(0.0, value.abs()))
        });
    }

    /// Calls `update(out[slot], v[row], value)` for each coded and sparse entry.
    #[inline(always)]
    fn scatter(&self, v: &[f64], out: &mut [f64], update: impl Fn(&mut f64, f64, f64)) {
        for part in self.coded() {
            let table = &mut out[part.start..][..part.count];
            let terms = part.codes.iter().zip(v);
            match part.values {
                None => terms.for_each(|(&code, &v)| update(&mut table[code as usize], v, 1.0)),
                Some(values) => terms
                    .zip(values)
                    .for_each(|((&code, &v), &value)| update(&mut table[code as usize], v, value)),
            }
        }
        let table = &mut out[self.basis.sparse_start..];
        self.for_sparse(0..self.rows.len(), |row, columns, values| {
            columns
                .iter()
                .zip(values)
                .for_each(|(&column, &value)| update(&mut table[column], v[row], value));
        });
    }
}

#[inline(always)]
fn add_dense_product<S: Simd>(simd: S, columns: &[Buffer], coefficients: &[f64], out: &mut [f64]) {
    for (group, coefficients) in
        columns.as_chunks::<GROUP>().0.iter().zip(coefficients.as_chunks::<GROUP>().0)
    {
        let coefficients = *coefficients;
        for (at, out) in Wide::<S>::steps(out.len()).zip(out.chunks_exact_mut(Wide::<S>::LEN)) {
            let mut sum = Wide::load(simd, out, 0);
            for k in 0..GROUP {
                sum = sum.add_product(group[k].load(simd, at), Wide::splat(simd, coefficients[k]));
            }
            sum.store(out, 0);
        }
    }
}

#[inline(always)]
fn add_dense_transposed_product<S: Simd>(simd: S, columns: &[Buffer], v: &Buffer, out: &mut [f64]) {
    for (group, out) in columns.as_chunks::<GROUP>().0.iter().zip(out.as_chunks_mut::<GROUP>().0) {
        let [sums] = dot_tile(simd, [v], group);
        out.iter_mut().zip(sums).for_each(|(out, sum)| *out += sum);
    }
}

/// The dot product of each vector on the left with each column of a group.
#[inline(always)]
pub(super) fn dot_tile<S: Simd, const N: usize>(
    simd: S,
    left: [&Buffer; N],
    group: &[Buffer; GROUP],
) -> [[f64; GROUP]; N] {
    let mut sums = [[S::f64s::splat(simd, 0.0); GROUP]; N];
    for index in 0..left[0].len() / S::f64s::LEN {
        for (k, column) in group.iter().enumerate() {
            let right = column.register(simd, index);
            for (sums, left) in sums.iter_mut().zip(left) {
                sums[k] = left.register(simd, index).mul_add(right, sums[k]);
            }
        }
    }
    let mut totals = [[0.0; GROUP]; N];
    for (totals, sums) in totals.iter_mut().zip(sums) {
        for (total, sum) in totals.iter_mut().zip(sums) {
            *total = sum.reduce_sum();
        }
    }
    totals
}

#[inline(always)]
fn raise_dense<S: Simd>(simd: S, columns: &[Buffer], weights: &[f64], out: &mut [f64]) {
    for (column, out) in columns.iter().zip(out) {
        let mut most = Wide::splat(simd, *out);
        for at in Wide::<S>::steps(weights.len()) {
            most =
                most.max(Wide::load(simd, weights, at).if_zero(most, column.load(simd, at).abs()));
        }
        *out = most.greatest();
    }
}
