//! The two factorisation steps, through LAPACK. Matrices are square and stored by row.

use ndarray::{Array2, ArrayView2, ArrayViewMut2};
use ndarray_linalg::{CholeskyInplace, Diag, SolveTriangular, UPLO};

/// Overwrites the upper triangle of a symmetric matrix with R, where RᵀR is the matrix.
pub(super) fn factor(matrix: &mut [f64], size: usize) -> Option<()> {
    // LAPACK refuses a leading dimension of zero.
    if size > 0 {
        ArrayViewMut2::from_shape((size, size), &mut *matrix)
            .ok()?
            .cholesky_inplace(UPLO::Upper)
            .ok()?;
    }
    // OpenBLAS lets a pivot of NaN through.
    matrix.iter().step_by(size + 1).all(|pivot| pivot.is_finite()).then_some(())
}

/// R⁻¹, from the upper triangle of `factor`.
pub(super) fn invert(factor: &[f64], size: usize) -> Vec<f64> {
    let factor = ArrayView2::from_shape((size, size), factor).ok().filter(|_| size > 0);
    let inverse = factor.and_then(|factor| {
        factor.solve_triangular(UPLO::Upper, Diag::NonUnit, &Array2::eye(size)).ok()
    });
    inverse.map_or_else(
        || vec![f64::NAN; size * size],
        |inverse: Array2<f64>| inverse.iter().copied().collect(),
    )
}
