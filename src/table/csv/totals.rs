//! Noticing a row near the end that sums or averages those above it.

use rayon::prelude::*;

use super::grid::Grid;
use super::records::text;
use crate::simd::vectorised;
use crate::table::{Column, Table, TableError, cell};

/// How far from the end such a row may be. Other summaries and notes can follow it.
const LAST_ROWS: usize = 4;
/// How many of a row's first cells may hold its label. A row number or a blank can come before it.
const LABEL_CELLS: usize = 3;
/// A row with no label is a sum only of so many cells that are not zero, or more.
const LEAST_TERMS: usize = 5;
const LABELS: &str =
    "total totals subtotal sum overall mean means average averages avg gesamt summe";

/// The labels of the last rows, the very last first.
#[derive(Clone, Copy, Default)]
pub(super) struct Footer([Option<Label>; LAST_ROWS]);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Label {
    /// Rows above have it too, as they may the level `Average`.
    Repeated,
    New,
}

impl Footer {
    pub fn of(grid: &Grid<'_>, width: usize) -> Self {
        let cell = |row, at| grid.cell(grid.place(row, at));
        Self(std::array::from_fn(|back| {
            let row = grid.rows.checked_sub(back + 1)?;
            let label = |at| match (0..row).any(|other| cell(other, at) == cell(row, at)) {
                true => Label::Repeated,
                false => Label::New,
            };
            (0..width.min(LABEL_CELLS)).filter(|&at| is_label(&cell(row, at))).map(label).max()
        }))
    }

    /// Moves on by some rows, which end in `next`.
    pub fn follow(&mut self, next: Self, rows: usize) {
        let old = self.0;
        self.0 =
            std::array::from_fn(|back| back.checked_sub(rows).map_or(next.0[back], |at| old[at]));
    }
}

fn is_label(cell: &[u8]) -> bool {
    let cell = text(cell).to_lowercase();
    let mut words = cell.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    cell == "all"
        || (words.clone().count() <= 2
            && words.any(|word| LABELS.split(' ').any(|own| own == word)))
}

/// The rows so far, column by column.
#[derive(Default)]
pub(super) struct Totals {
    columns: Vec<Tally>,
    rows: usize,
}

/// A column's sum, which is NaN for text, and how many of its cells are numbers and not zero.
#[derive(Clone, Default)]
struct Tally {
    sum: f64,
    count: usize,
    /// Counted only as far as it matters.
    nonzero: usize,
    /// Its last cells, the very last at the end.
    tail: Vec<f64>,
}

impl Totals {
    pub fn add(&mut self, table: &Table) {
        self.rows += table.rows;
        self.columns.resize(table.columns.len(), Tally::default());
        let columns = self.columns.par_iter_mut().zip(&table.columns);
        let least = 1 + (1 << 16) / table.rows.max(1);
        columns.with_min_len(least).for_each(|(tally, column)| tally.add(column));
    }

    /// Refuses the highest of the last rows that summarises those above it.
    pub fn check(&self, footer: Footer) -> Result<(), TableError> {
        let (mut above, mut found) = (self.columns.clone(), None);
        for (row, label) in (3..=self.rows).rev().zip(footer.0) {
            let cells = above.iter_mut().map(|tally| (tally.pop(), &*tally));
            let cells: Vec<_> =
                cells.filter(|(cell, tally)| !(cell + tally.sum).is_nan()).collect();
            let is_summary = match label {
                None => are_exact_sums(&cells),
                Some(Label::Repeated) => has_sum(&cells),
                Some(Label::New) => has_sum(&cells) || are_means(&cells),
            };
            found = is_summary.then_some(TableError::TotalRow { row }).or(found);
        }
        found.map_or(Ok(()), Err)
    }
}

/// A row's numbers, each with the tally of those above it.
type Numbers<'a> = [(f64, &'a Tally)];

/// The cells may have been rounded after they were summed.
fn has_sum(cells: &Numbers) -> bool {
    cells.iter().any(|(cell, above)| above.nonzero > 1 && above.is_sum(*cell, 0.01))
}

fn are_exact_sums(cells: &Numbers) -> bool {
    let sums = cells
        .iter()
        .filter(|(cell, above)| above.nonzero >= LEAST_TERMS && above.is_sum(*cell, 1e-9));
    2 * sums.count() > cells.len().max(2)
}

/// Most cells of a dummy are its rounded mean, and one whole number easily is by chance.
fn are_means(cells: &Numbers) -> bool {
    let telling = cells.iter().filter(|(cell, _)| ![0.0, 1.0].contains(cell));
    let means: Vec<_> = telling.clone().filter(|(cell, above)| above.is_mean(*cell)).collect();
    2 * means.len() > telling.count() && (means.len() > 1 || means[0].0.fract() != 0.0)
}

impl Tally {
    fn add(&mut self, column: &Column) {
        let parsed = column.untyped().and_then(|factor| {
            let number = |level: &str| cell::number(level, factor.scheme.decimal);
            factor.parse(|level| number(level).or_else(|| cell::boolean(level))).ok()
        });
        let Some(values) = column.numbers().or(parsed.as_deref()) else {
            self.sum = f64::NAN;
            return;
        };
        // A block is read twice while it is in cache.
        vectorised!(_simd => for values in values.chunks(1024) {
            self.sum += sum(values);
            self.count += values.iter().filter(|value| !value.is_nan()).count();
        });
        let nonzero = values.iter().filter(|value| value.abs() > 0.0);
        self.nonzero += nonzero.take(LEAST_TERMS + LAST_ROWS - self.nonzero).count();
        self.tail.extend(&values[values.len().saturating_sub(LAST_ROWS)..]);
        self.tail.drain(..self.tail.len().saturating_sub(LAST_ROWS));
    }

    /// Takes the last cell out.
    fn pop(&mut self) -> f64 {
        let last = self.tail.pop().unwrap_or(f64::NAN);
        if !last.is_nan() {
            self.sum -= last;
            self.count -= 1;
            self.nonzero -= usize::from(last != 0.0);
        }
        last
    }

    fn is_sum(&self, value: f64, tolerance: f64) -> bool {
        (value - self.sum).abs() < tolerance * self.sum.abs()
    }

    /// To as many decimal places as the value has.
    fn is_mean(&self, value: f64) -> bool {
        let mean = self.sum / self.count as f64;
        let places = value.to_string().split_once('.').map_or(0, |(_, places)| places.len());
        (value - mean).abs() <= 0.5 * 0.1f64.powi(places as i32) + 1e-9 * mean.abs()
    }
}

/// Skips NaN. Eight running sums need not wait for each other.
#[inline(always)]
fn sum(values: &[f64]) -> f64 {
    let mut sums = [0.0; 8];
    let mut add = |values: &[f64]| {
        sums.iter_mut().zip(values).for_each(|(sum, &x)| *sum += if x.is_nan() { 0.0 } else { x });
    };
    let (eights, rest) = values.as_chunks::<8>();
    eights.iter().for_each(|eight| add(eight));
    add(rest);
    sums.iter().sum()
}
