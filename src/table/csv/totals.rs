//! Noticing a last row that sums or averages the others.

use super::grid::Grid;
use super::records::text;
use crate::table::{Column, Table, TableError, cell};

/// How many of a row's first cells may hold its label. A row number or a blank can come before it.
const LABEL_CELLS: usize = 3;

/// What the labels of the last rows say that they hold.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Footer {
    Sum,
    Mean,
    /// A row of each, so that neither agrees with all the rows above it.
    Both,
}

impl Footer {
    pub fn of(grid: &Grid<'_>, width: usize) -> Option<Self> {
        let cell = |row, at| grid.cell(grid.place(row, at));
        let label = |row: usize, at: usize| {
            match text(&cell(row, at)).trim_end_matches(':').to_ascii_lowercase().as_str() {
                "total" | "totals" | "grand total" | "sum" => Some(Self::Sum),
                // `Average` is a common level too, whose rows are near the mean.
                "mean" | "means" | "average" | "averages" | "avg" => {
                    (0..row).all(|other| cell(other, at) != cell(row, at)).then_some(Self::Mean)
                }
                _ => None,
            }
        };
        let from_end = |back: usize| {
            let row = grid.rows.checked_sub(back)?;
            (0..width.min(LABEL_CELLS)).filter_map(|at| label(row, at)).min()
        };
        let last = from_end(1)?;
        Some(if from_end(2).is_some_and(|other| other != last) { Self::Both } else { last })
    }
}

/// The rows so far, column by column.
#[derive(Default)]
pub(super) struct Totals {
    columns: Vec<Tally>,
    rows: usize,
}

/// The sum and count of a column's numbers, and its last cell. Text sums to NaN.
#[derive(Clone, Copy, Default)]
struct Tally {
    sum: f64,
    count: f64,
    last: f64,
}

impl Totals {
    pub fn add(&mut self, table: &Table) {
        if table.rows == 0 {
            return;
        }
        self.rows += table.rows;
        self.columns.resize(table.columns.len(), Tally::default());
        for (tally, column) in self.columns.iter_mut().zip(&table.columns) {
            tally.add(column);
        }
    }

    pub fn check_last_row(&self, footer: Footer) -> Result<(), TableError> {
        let is_footer = match footer {
            Footer::Sum => self.columns.iter().any(Tally::ends_with_sum),
            Footer::Mean => self.columns.iter().any(Tally::ends_with_mean),
            Footer::Both => true,
        };
        if is_footer && self.rows > 2 {
            Err(TableError::TotalRow { row: self.rows })
        } else {
            Ok(())
        }
    }
}

impl Tally {
    fn add(&mut self, column: &Column) {
        let parsed = column.untyped().and_then(|factor| {
            let number = |level: &str| cell::number(level, factor.scheme.decimal);
            factor.parse(|level| number(level).or_else(|| cell::boolean(level))).ok()
        });
        let values = column.numbers().or(parsed.as_deref());
        self.sum += values.map_or(f64::NAN, sum);
        let values = values.unwrap_or_default();
        self.count += values.iter().filter(|value| !value.is_nan()).count() as f64;
        self.last = values.last().copied().unwrap_or(f64::NAN);
    }

    fn ends_with_sum(&self) -> bool {
        let others = self.sum - self.last;
        (self.last - others).abs() < 1e-4 * others.abs()
    }

    /// To as many decimal places as the last cell has. Many a whole number is a rounded mean.
    fn ends_with_mean(&self) -> bool {
        let mean = (self.sum - self.last) / (self.count - 1.0);
        let places = self.last.to_string().split_once('.').map(|(_, places)| places.len() as i32);
        let rounding = places.map_or(0.0, |places| 0.5 * 0.1f64.powi(places));
        (self.last - mean).abs() <= rounding + 1e-9 * mean.abs()
    }
}

/// Skips NaN. Eight running sums need not wait for each other.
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
