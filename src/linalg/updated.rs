//! A Cholesky factor whose matrix gains and loses rows, at O(size²) for each.

use super::backend;
use super::long::long_dot;
use super::products::add_scaled;
use crate::simd::vectorised;

/// R, upper triangular, such that RᵀR is the matrix. Each row starts at its diagonal.
#[derive(Debug, Default)]
pub(crate) struct UpdatedCholesky {
    rows: Vec<Vec<f64>>,
}

impl UpdatedCholesky {
    /// Factors a symmetric matrix, stored by row, unless it is not positive definite.
    pub fn new(mut matrix: Vec<f64>, size: usize) -> Option<Self> {
        backend::factor(&mut matrix, size)?;
        let row = |j: usize| matrix[j * (size + 1)..(j + 1) * size].to_vec();
        Some(Self { rows: (0..size).map(row).collect() })
    }

    /// Borders the matrix with one more column. Should that make it singular, its diagonal entry
    /// is raised by about as much as rounding has left in doubt.
    pub fn push(&mut self, mut column: Vec<f64>, diagonal: f64) {
        self.solve_transposed(&mut column);
        let explained: f64 = column.iter().map(|value| value * value).sum();
        self.rows.iter_mut().zip(column).for_each(|(row, value)| row.push(value));
        self.rows.push(vec![(diagonal - explained).max(1e-12 * diagonal).sqrt()]);
    }

    /// Deletes one row and column of the matrix, by Givens rotations.
    pub fn remove(&mut self, index: usize) {
        let mut spill = self.rows.remove(index);
        let (above, below) = self.rows.split_at_mut(index);
        above.iter_mut().enumerate().for_each(|(j, row)| _ = row.remove(index - j));
        vectorised!(_simd => for (j, row) in below.iter_mut().enumerate() {
            let spill = &mut spill[j + 1..];
            let length = (row[0] * row[0] + spill[0] * spill[0]).sqrt();
            let (cos, sin) = (row[0] / length, spill[0] / length);
            for (kept, spilt) in row.iter_mut().zip(spill) {
                (*kept, *spilt) = (cos * *kept + sin * *spilt, cos * *spilt - sin * *kept);
            }
        });
    }

    /// The x with RᵀRx = b.
    pub fn solve(&self, b: &[f64]) -> Vec<f64> {
        let mut x = b.to_vec();
        self.solve_transposed(&mut x);
        vectorised!(simd => for (j, row) in self.rows.iter().enumerate().rev() {
            x[j] = (x[j] - long_dot(simd, &row[1..], &x[j + 1..])) / row[0];
        });
        x
    }

    fn solve_transposed(&self, x: &mut [f64]) {
        vectorised!(_simd => for (j, row) in self.rows.iter().enumerate() {
            let value = x[j] / row[0];
            x[j] = value;
            add_scaled(&mut x[j + 1..], -value, &row[1..]);
        });
    }
}
