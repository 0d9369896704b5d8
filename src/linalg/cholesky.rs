//! The Cholesky factorisation.

use ndarray::Array2;

use super::backend;
use super::products::{add_scaled, dot};

/// R, upper triangular, such that RᵀR is a positive-definite matrix.
#[derive(Clone, Debug)]
pub(crate) struct Cholesky {
    upper: Vec<f64>,
    diagonal: Vec<f64>,
}

impl Cholesky {
    /// Factors a symmetric matrix, unless it is indefinite or singular to working precision.
    pub fn new(matrix: &Array2<f64>) -> Option<Self> {
        let (size, diagonal) = (matrix.nrows(), matrix.diag().to_vec());
        let mut upper = matrix
            .as_slice_memory_order()
            .map_or_else(|| matrix.iter().copied().collect(), <[f64]>::to_vec);
        backend::factor(&mut upper, size)?;
        let has_pivot = |(j, entry): (usize, &f64)| upper[j * (size + 1)].powi(2) > 1e-15 * entry;
        diagonal.iter().enumerate().all(has_pivot).then_some(Self { upper, diagonal })
    }

    /// The factor of a positive multiple of the matrix.
    pub(super) fn scaled(&self, by: f64) -> Self {
        let times = |values: &[f64], by: f64| values.iter().map(|value| value * by).collect();
        Self { upper: times(&self.upper, by.sqrt()), diagonal: times(&self.diagonal, by) }
    }

    fn row(&self, j: usize) -> (f64, &[f64]) {
        let size = self.diagonal.len();
        (self.upper[j * (size + 1)], &self.upper[j * (size + 1) + 1..(j + 1) * size])
    }

    /// The x with RᵀRx = b.
    pub fn solve(&self, b: &[f64]) -> Vec<f64> {
        let mut x = b.to_vec();
        for j in 0..x.len() {
            let (pivot, rest) = self.row(j);
            let value = x[j] / pivot;
            x[j] = value;
            add_scaled(&mut x[j + 1..], -value, rest);
        }
        for j in (0..x.len()).rev() {
            let (pivot, rest) = self.row(j);
            x[j] = (x[j] - dot(rest, &x[j + 1..])) / pivot;
        }
        x
    }

    /// R⁻¹, whose product with its own transpose is the inverse of the matrix.
    pub fn inverse_root(&self) -> Array2<f64> {
        let size = self.diagonal.len();
        Array2::from_shape_vec((size, size), backend::invert(&self.upper, size))
            .expect("the inverse is square")
    }

    /// [`inverse_root`](Self::inverse_root), unless the earlier columns inflate some column's
    /// variance, and with it the rounding error, by more than a factor of `limit`.
    pub fn accurate_inverse_root(&self, limit: f64) -> Option<Array2<f64>> {
        let root = self.inverse_root();
        let mut inflation = vec![0.0; self.diagonal.len()];
        for (row, entry) in root.rows().into_iter().zip(&self.diagonal) {
            inflation.iter_mut().zip(row).for_each(|(sum, value)| *sum += value * entry * value);
        }
        inflation.iter().all(|&inflation| inflation <= limit).then_some(root)
    }
}
