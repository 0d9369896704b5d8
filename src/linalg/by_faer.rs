//! The two factorisation steps, in pure Rust. Matrices are square and stored by row.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{MatMut, MatRef, Par};

/// Overwrites the upper triangle of a symmetric matrix with R, where RᵀR is the matrix.
pub(super) fn factor(matrix: &mut [f64], size: usize) -> Option<()> {
    let mut memory =
        MemBuffer::new(cholesky_in_place_scratch::<f64>(size, Par::Seq, Default::default()));
    let lower = MatMut::from_column_major_slice_mut(matrix, size, size);
    cholesky_in_place(
        lower,
        Default::default(),
        Par::Seq,
        MemStack::new(&mut memory),
        Default::default(),
    )
    .ok()?;
    Some(())
}

/// R⁻¹, from the upper triangle of `factor`.
pub(super) fn invert(factor: &[f64], size: usize) -> Vec<f64> {
    let mut inverse = vec![0.0; size * size];
    let out = MatMut::from_column_major_slice_mut(&mut inverse, size, size);
    invert_lower_triangular(out, MatRef::from_column_major_slice(factor, size, size), Par::Seq);
    inverse
}
