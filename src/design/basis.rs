//! The columns that a pass works on, which span the same space as the design's.

use std::sync::{Arc, LazyLock, OnceLock};

use serde::{Deserialize, Serialize};

use super::crossing::{Table, cross_every_pair};
use super::joint::Joint;
use super::matrix::Design;
use super::places::CodedSlots;

/// Dense columns are handled this many at a time.
pub(super) const GROUP: usize = 4;

/// The most entries in a small design.
const SMALL: usize = 20_000;

/// Column 0 is all ones. Columns 1 to p are the design's, the dense ones shifted and scaled.
/// Any after those are derived: combinations of the columns before them.
///
/// In a loaded block each column has a *slot*: first the dense and derived ones, padded to a
/// whole group, then one for every code of each coded part, then the sparse columns.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Basis {
    pub(super) shift: Vec<f64>,
    pub(super) scale: Vec<f64>,
    pub(super) derived: Vec<Vec<f64>>,
    pub(super) slot_of: Vec<usize>,
    pub(super) dense: usize,
    pub(super) coded: Vec<CodedSlots>,
    pub(super) joints: Vec<Joint>,
    #[serde(skip)]
    tables: OnceLock<Arc<[Table]>>,
    pub(super) sparse_start: usize,
    slots: usize,
    /// Entries of a row that are neither dense nor zero.
    scattered: usize,
    /// The design's number of rows, which decides what is worth preparing.
    rows: usize,
}

impl Basis {
    /// The column of ones and the design's columns as they are.
    pub fn raw(design: &Design) -> Self {
        Self::for_rows(design, design.rows)
    }

    fn for_rows(design: &Design, rows: usize) -> Self {
        let mut slot_of = vec![0; design.columns + 1];
        let mut dense = 1usize;
        for part in &design.dense {
            for index in 0..part.values.ncols() {
                slot_of[1 + part.first_column + index] = dense;
                dense += 1;
            }
        }
        let mut slots = dense.next_multiple_of(GROUP);
        let mut coded = Vec::new();
        for part in &design.coded {
            let count = part.column_of_code.len();
            coded.push(CodedSlots { start: slots, count, is_plain: part.values.is_none() });
            for (code, column) in part.column_of_code.iter().enumerate() {
                column.inspect(|column| slot_of[1 + column] = slots + code);
            }
            slots += count;
        }
        let (sparse_start, mut scattered) = (slots, design.coded.len());
        if let Some(sparse) = &design.sparse {
            (0..design.columns).for_each(|column| slot_of[1 + column] = slots + column);
            slots += design.columns;
            scattered += sparse.view().nnz().div_ceil(design.rows.max(1));
        }
        let (shift, scale) = (vec![0.0; slot_of.len()], vec![1.0; slot_of.len()]);
        Self {
            shift,
            scale,
            derived: Vec::new(),
            slot_of,
            dense,
            joints: Joint::partition(&coded, rows),
            tables: OnceLock::new(),
            coded,
            sparse_start,
            slots,
            scattered,
            rows,
        }
    }

    /// The column of ones alone, for passes that need no predictor.
    pub fn constant() -> &'static Self {
        static CONSTANT: LazyLock<Basis> = LazyLock::new(|| Basis::raw(&Design::with_shape(0, 0)));
        &CONSTANT
    }

    /// Scales the dense columns by powers of two, and centres them if asked, going by a few rows.
    ///
    /// A rough centre is enough to make a timestamp harmless, and needs no pass of its own.
    pub fn standardised(design: &Design, rows: &[usize], centre: bool) -> Self {
        let mut basis = Self::raw(design);
        let mut values = Vec::with_capacity(rows.len());
        let median = |values: &mut [f64]| {
            values.sort_unstable_by(f64::total_cmp);
            values.get(values.len() / 2).copied().filter(|median| median.is_finite())
        };
        for part in &design.dense {
            for (index, column) in part.values.columns().into_iter().enumerate() {
                values.clear();
                values.extend(rows.iter().map(|&row| column[row]));
                let shift = if centre { median(&mut values).unwrap_or(0.0) } else { 0.0 };
                values.iter_mut().for_each(|value| *value = (*value - shift).abs());
                values.retain(|value| value.is_normal());
                let mut spread =
                    median(&mut values).unwrap_or(if shift.is_normal() { shift } else { 1.0 });
                // The few rows may all be in the tail of something like a bell curve.
                if spread.abs() < 1e-30 {
                    let sizes = column.iter().map(|value| (value - shift).abs());
                    spread = sizes.filter(|size| size.is_finite()).fold(spread.abs(), f64::max);
                }
                basis.shift[1 + part.first_column + index] = shift;
                basis.scale[1 + part.first_column + index] =
                    libm::scalbn(1.0, -libm::ilogb(spread));
            }
        }
        basis
    }

    /// The same for so many `rows` that are not at hand, going by a dense `sample` of them.
    /// `outline` has their columns.
    pub fn from_sample(outline: &Design, rows: usize, sample: &Design, centre: bool) -> Self {
        let all = Self::standardised(sample, &Vec::from_iter(0..sample.rows), centre);
        let mut basis = Self::for_rows(outline, rows);
        for column in 1..basis.plain() {
            if basis.is_filled(column) {
                (basis.shift[column], basis.scale[column]) = (all.shift[column], all.scale[column]);
            }
        }
        basis
    }

    /// Adds a combination of the present columns as a new one, and returns its index.
    pub fn derive(&mut self, combination: Vec<f64>) -> usize {
        let from = self.padded();
        self.dense += 1;
        self.move_scattered(from);
        self.slot_of.push(self.dense - 1);
        self.derived.push(combination);
        self.slot_of.len() - 1
    }

    pub fn without_derived(&self) -> Self {
        let mut basis = self.clone();
        basis.slot_of.truncate(self.plain());
        basis.dense -= std::mem::take(&mut basis.derived).len();
        basis.move_scattered(self.padded());
        basis
    }

    /// Moves the coded and sparse slots, which started at `from`, to follow the dense ones.
    fn move_scattered(&mut self, from: usize) {
        let to = self.padded();
        let scattered = self.slot_of.iter_mut().filter(|slot| **slot >= from);
        let starts = self.coded.iter_mut().map(|part| &mut part.start);
        let starts = starts.chain([&mut self.sparse_start, &mut self.slots]);
        scattered.chain(starts).for_each(|slot| *slot = *slot - from + to);
    }

    /// The number of columns, derived ones included.
    pub fn len(&self) -> usize {
        self.slot_of.len()
    }

    /// The number of columns before the derived ones: p + 1.
    pub fn plain(&self) -> usize {
        self.shift.len()
    }

    pub fn slots(&self) -> usize {
        self.slots
    }

    pub fn slot(&self, column: usize) -> usize {
        self.slot_of[column]
    }

    pub(super) fn padded(&self) -> usize {
        self.dense.next_multiple_of(GROUP)
    }

    /// The tables in which XᵀWX crosses the coded parts, chosen when they are first needed.
    pub(super) fn tables(&self) -> &[Table] {
        if self.coded.len() < 2 {
            return &[];
        }
        self.tables.get_or_init(|| cross_every_pair(&self.coded, self.rows).into())
    }

    /// Whether the design is small enough for derived columns to be summed in twice the precision.
    pub fn is_small(&self) -> bool {
        self.rows * (self.plain() - 1) <= SMALL
    }

    pub fn is_dense(&self) -> bool {
        self.slots == self.padded()
    }

    /// What a plain column was shifted by, in its scaled units.
    pub fn centre(&self, column: usize) -> f64 {
        self.shift[column] * self.scale[column]
    }

    /// What a plain column was multiplied by.
    pub fn scale(&self, column: usize) -> f64 {
        self.scale[column]
    }

    /// Rough processor cycles for one row of a pass without XᵀWX, and the further ones with it.
    pub fn cycles(&self) -> (usize, usize) {
        let (dense, scattered) = (self.dense, self.scattered);
        (
            30 + 2 * dense + 2 * scattered,
            dense * dense / 12 + scattered * (scattered + 4 + dense / 2),
        )
    }

    /// Roughly how many numbers XᵀWX is summed in. A factor's own levels never meet.
    pub fn gram_size(&self) -> usize {
        let own: usize = self.coded.iter().map(|part| part.count.pow(2) - part.count).sum();
        self.slots * self.slots - own
    }

    /// Whether a column has an entry in every row.
    pub fn is_filled(&self, column: usize) -> bool {
        self.slot_of[column] < self.dense
    }

    /// A bound on a sum along any row, given a bound on each column's term.
    pub fn row_bound(&self, terms: impl Iterator<Item = (usize, f64)>) -> f64 {
        let (mut filled, mut rest, mut largest) = (0.0, 0.0, 0.0f64);
        for (column, term) in terms {
            if self.is_filled(column) {
                filled += term;
            } else {
                (rest, largest) = (rest + term, largest.max(term));
            }
        }
        filled + (largest * self.scattered as f64).min(rest)
    }

    /// Coefficients of the columns, laid out by slot. Missing trailing ones are zero.
    pub fn by_slot(&self, coefficients: &[f64]) -> Vec<f64> {
        let mut slots = vec![0.0; self.slots];
        self.slot_of.iter().zip(coefficients).for_each(|(&slot, &value)| slots[slot] = value);
        slots
    }

    /// The intercept's coefficient and those of the design's own columns, laid out by slot.
    pub fn raw_by_slot(&self, raw: &[f64]) -> Vec<f64> {
        self.by_slot(&self.encode(raw.to_vec()))
    }

    /// The same combination in terms of the plain columns alone.
    pub fn expand(&self, mut coefficients: Vec<f64>) -> Vec<f64> {
        while coefficients.len() > self.plain() {
            let combination = &self.derived[coefficients.len() - 1 - self.plain()];
            if let Some(multiple) = coefficients.pop().filter(|&multiple| multiple != 0.0) {
                coefficients
                    .iter_mut()
                    .zip(combination)
                    .for_each(|(sum, part)| *sum += multiple * part);
            }
        }
        coefficients
    }

    /// The same combination in terms of the ones and the design's own columns.
    pub fn decode(&self, coefficients: Vec<f64>) -> Vec<f64> {
        let mut raw = self.expand(coefficients);
        for column in 1..raw.len() {
            raw[column] *= self.scale[column];
            raw[0] = f64::mul_add(-raw[column], self.shift[column], raw[0]);
        }
        raw
    }

    /// The inverse of [`decode`](Self::decode), onto the plain columns.
    pub fn encode(&self, mut raw: Vec<f64>) -> Vec<f64> {
        for column in 1..raw.len() {
            raw[0] = f64::mul_add(raw[column], self.shift[column], raw[0]);
            raw[column] /= self.scale[column];
        }
        raw
    }
}
