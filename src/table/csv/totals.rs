//! Noticing a last row that sums or averages the others.

use super::records::text;
use crate::table::{Column, Table, TableError, cell};

/// How many of a row's first cells may hold its label. A row number or a blank can come before it.
pub(super) const LABEL_CELLS: usize = 3;

/// What a row's label says that it holds.
#[derive(Clone, Copy)]
pub(super) enum Footer {
    Sum,
    Mean,
}

impl Footer {
    pub fn labelled(cell: &[u8]) -> Option<Self> {
        match text(cell).trim_end_matches(':').to_ascii_lowercase().as_str() {
            "total" | "totals" | "grand total" | "sum" => Some(Self::Sum),
            "mean" | "means" | "average" | "averages" | "avg" => Some(Self::Mean),
            _ => None,
        }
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
        let mut filled = self.columns.iter().filter(|tally| !(tally.sum + tally.last).is_nan());
        let is_footer = match footer {
            Footer::Sum => filled.any(Tally::ends_with_sum),
            // `Average` is a common level too, and one cell can be near a mean by chance.
            Footer::Mean => {
                filled.clone().all(Tally::ends_with_mean)
                    && filled.any(|tally| tally.last.fract() != 0.0)
            }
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

    /// To as many decimal places as the last cell has.
    fn ends_with_mean(&self) -> bool {
        let mean = (self.sum - self.last) / (self.count - 1.0);
        let places = self.last.to_string().split_once('.').map_or(0, |(_, places)| places.len());
        (self.last - mean).abs() <= 0.5 * 0.1f64.powi(places as i32) + 1e-9 * mean.abs()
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
