//! A loaded block of the design, and its products with vectors.

use std::cell::RefCell;
use std::ops::Range;

use super::ahead::Ahead;
use super::basis::Basis;
use super::dense;
use super::matrix::Design;
use super::places::{Places, gather, scatter};
use crate::linalg::add_scaled;
use crate::simd::{Buffer, Lane, vectorised};

/// The vectors of work space that go with a block.
pub(super) const SPARE: usize = 9;

/// Some rows of the design in the columns of a [`Basis`].
///
/// Vectors over columns are laid out by slot. Vectors over rows have the padded [`len`](Self::len),
/// and hold zeros in the padding.
pub(crate) struct Panel<'a> {
    pub(super) design: &'a Design<'a>,
    pub basis: &'a Basis,
    pub rows: Range<usize>,
    pub(super) columns: &'a [Buffer],
    /// Each row's slot in each plain factor, and in each coded part that has values.
    pub(super) factors: &'a [Places],
    pub(super) valued: &'a [Places],
    pub(super) joints: &'a [Places],
    pub(super) spare: &'a RefCell<[Buffer; SPARE]>,
    pub(super) ahead: &'a Ahead,
}

/// The rows of one coded part.
#[derive(Clone, Copy)]
pub(super) struct Codes<'a> {
    pub start: usize,
    pub codes: &'a [u32],
    pub values: Option<&'a [f64]>,
}

impl Codes<'_> {
    pub fn is_plain(&self) -> bool {
        self.values.is_none()
    }

    /// `factors` times this part's values.
    pub fn times<'b>(&self, factors: &'b [f64], room: &'b mut Buffer) -> &'b [f64] {
        let Some(values) = self.values else { return factors };
        let products = room.resize(factors.len());
        products[values.len()..].fill(0.0);
        products
            .iter_mut()
            .zip(values)
            .zip(factors)
            .for_each(|((out, value), factor)| *out = value * factor);
        products
    }
}

impl<'a> Panel<'a> {
    /// The number of rows, padding included.
    pub fn len(&self) -> usize {
        self.columns[0].len()
    }

    pub(super) fn part(&self, index: usize) -> Codes<'_> {
        let part = &self.design.coded[index];
        Codes {
            start: self.basis.coded[index].start,
            codes: &part.codes[self.rows.clone()],
            values: part.values.as_ref().map(|values| &values[self.rows.clone()]),
        }
    }

    pub(super) fn coded(&self) -> impl Iterator<Item = Codes<'_>> {
        (0..self.basis.coded.len()).map(|index| self.part(index))
    }

    /// The same block with its small factors taken together, which is quicker. Its products take
    /// vectors from [`Basis::join`], and give sums for [`Basis::unjoin`].
    pub fn joined(&self) -> Self {
        self.with_factors(if self.joints.is_empty() { self.factors } else { self.joints })
    }

    pub(super) fn with_factors(&self, factors: &'a [Places]) -> Self {
        Self { factors, rows: self.rows.clone(), ..*self }
    }

    /// Each coded part that has values, with its rows' slots.
    fn with_values(&self) -> impl Iterator<Item = (Codes<'_>, &[Places])> {
        self.coded().filter(|part| !part.is_plain()).zip(self.valued.chunks(1))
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
        vectorised!(simd => dense::add_product(simd, self.columns, self.ahead, coefficients, out));
        self.add_scattered_product(coefficients, out);
    }

    /// The coded and sparse columns' part of `out += Xβ`.
    pub(super) fn add_scattered_product(&self, coefficients: &[f64], out: &mut [f64]) {
        if self.basis.is_dense() {
            return;
        }
        let [terms, room, ..] = &mut *self.spare.borrow_mut();
        if !self.factors.is_empty() {
            gather(coefficients, self.factors, self.len(), terms, self.ahead);
            add_scaled(out, 1.0, &terms[..self.rows.len()]);
        }
        for (part, places) in self.with_values() {
            gather(coefficients, places, self.len(), terms, self.ahead);
            add_scaled(out, 1.0, part.times(terms, room));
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
        let [left, room, ..] = &mut *self.spare.borrow_mut();
        left.resize(v.len()).copy_from_slice(v);
        vectorised!(simd => dense::add_transposed_product(simd, self.columns, self.ahead, left, out));
        self.scatter(v, room.resize(v.len()), out, |v, value| v * value, |sum, term| *sum += term);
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
        self.add_scattered_squares(weights, out);
    }

    /// The part of `out += diag(XᵀWX)` for the coded and sparse columns.
    pub(super) fn add_scattered_squares(&self, weights: &[f64], out: &mut [f64]) {
        let [room, ..] = &mut *self.spare.borrow_mut();
        let square = |weight, value| weight * value * value;
        self.scatter(weights, room.resize(weights.len()), out, square, |sum, term| *sum += term);
    }

    /// Raises `out` to each column's largest size on the rows of positive weight.
    pub fn raise_to_largest(&self, weights: &[f64], out: &mut [f64]) {
        vectorised!(simd => dense::raise_to_largest(simd, self.columns, weights, out));
        self.basis.coded.iter().filter(|part| part.is_plain).for_each(|part| {
            // Whatever rows a level has, its column's largest size is taken to be 1.
            if out[part.start] == 0.0 {
                out[part.slots()].fill(1.0);
            }
        });
        let [room, ..] = &mut *self.spare.borrow_mut();
        let size = |weight: f64, value: f64| weight.if_zero(0.0, value.abs());
        self.with_factors(&[]).scatter(
            weights,
            room.resize(weights.len()),
            out,
            size,
            |most, size| *most = most.max(size),
        );
    }

    /// Calls `update(out[slot], term(v[row], value))` for each coded and sparse entry.
    /// `v` has the padded length, as has `room`.
    #[inline(always)]
    pub(super) fn scatter<T: Copy>(
        &self,
        v: &[T],
        room: &mut [T],
        out: &mut [T],
        term: impl Fn(T, f64) -> T,
        update: impl Fn(&mut T, T) + Copy,
    ) {
        scatter(out, self.factors, v, update, self.ahead);
        for (part, places) in self.with_values() {
            let values = part.values.unwrap_or_default();
            room[values.len()..].copy_from_slice(&v[values.len()..]);
            let terms = room.iter_mut().zip(v).zip(values);
            terms.for_each(|((out, &v), &value)| *out = term(v, value));
            scatter(out, places, room, update, self.ahead);
        }
        let start = self.basis.sparse_start;
        self.for_sparse(0..self.rows.len(), |row, columns, values| {
            columns.iter().zip(values).for_each(|(&column, &value)| {
                update(&mut out[start + column], term(v[row], value))
            });
        });
    }
}
