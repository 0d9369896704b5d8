//! Noticing a last row that sums the others.

use super::records::text;
use crate::table::{Column, Table, TableError, cell};

/// How many of a row's first cells may hold its label. A row number or a blank can come before it.
pub(super) const LABEL_CELLS: usize = 3;

pub(super) fn is_total_label(cell: &[u8]) -> bool {
    let cell = text(cell);
    let words = ["total", "totals", "grand total", "sum"];
    words.iter().any(|word| word.eq_ignore_ascii_case(cell.trim_end_matches(':')))
}

/// For each column, the sum of its cells so far and the last of them. Text sums to NaN.
#[derive(Default)]
pub(super) struct Totals {
    columns: Vec<[f64; 2]>,
    rows: usize,
}

impl Totals {
    pub fn add(&mut self, table: &Table) {
        let Some(last_row) = table.rows.checked_sub(1) else { return };
        self.rows += table.rows;
        self.columns.resize(table.columns.len(), [0.0; 2]);
        for ([sum, last], column) in self.columns.iter_mut().zip(&table.columns) {
            let (added, cell) = sum_and_cell(column, last_row).unwrap_or((f64::NAN, f64::NAN));
            (*sum, *last) = (*sum + added, cell);
        }
    }

    pub fn check_last_row(&self) -> Result<(), TableError> {
        let is_sum = |&[all, last]: &[f64; 2]| (all - 2.0 * last).abs() < 1e-4 * (all - last).abs();
        let is_total = self.rows > 2 && self.columns.iter().any(is_sum);
        if is_total { Err(TableError::TotalRow { row: self.rows }) } else { Ok(()) }
    }
}

fn sum_and_cell(column: &Column, row: usize) -> Option<(f64, f64)> {
    if let Some(values) = column.numbers() {
        return Some((sum(values), values[row]));
    }
    let factor = column.untyped()?;
    let read =
        |level: &str| cell::number(level, factor.scheme.decimal).or_else(|| cell::boolean(level));
    let values = factor.parse(read).ok()?;
    Some((sum(&values), values[row]))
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
