//! Products of vectors and of matrices.

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, MatMut, MatRef, Par};
use ndarray::{Array2, ArrayView1};

/// The dot product over the length of the shorter vector.
#[inline]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let len = a.len().min(b.len());
    ArrayView1::from(&a[..len]).dot(&ArrayView1::from(&b[..len]))
}

/// `out += scale × values`, over the length of the shorter vector.
#[inline]
pub(crate) fn add_scaled(out: &mut [f64], scale: f64, values: &[f64]) {
    out.iter_mut().zip(values).for_each(|(out, value)| *out += scale * value);
}

pub(crate) fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

/// Adds the lower triangle of ABᵀ to `out`. All three are stored by row: `a` and `b` have `size`
/// rows, and the rows of `out` are `stride` apart.
pub(crate) fn add_lower_product(out: &mut [f64], stride: usize, a: &[f64], b: &[f64], size: usize) {
    let depth = a.len() / size.max(1);
    let out = MatMut::from_column_major_slice_with_stride_mut(out, size, size, stride);
    let (a, b) = (
        MatRef::from_row_major_slice(a, size, depth),
        MatRef::from_row_major_slice(b, size, depth),
    );
    let (upper, full) = (BlockStructure::TriangularUpper, BlockStructure::Rectangular);
    matmul(out, upper, Accum::Add, b, full, a.transpose(), full, 1.0, Par::Seq);
}

/// AB, where `a` has `depth` columns and `b` has `depth` rows. All three are stored by row.
pub(crate) fn product(a: &[f64], b: &[f64], depth: usize) -> Vec<f64> {
    let (rows, columns) = (a.len() / depth, b.len() / depth);
    let mut out = vec![0.0; rows * columns];
    faer::linalg::matmul::matmul(
        MatMut::from_column_major_slice_mut(&mut out, columns, rows),
        Accum::Replace,
        MatRef::from_column_major_slice(b, columns, depth),
        MatRef::from_column_major_slice(a, depth, rows),
        1.0,
        Par::Seq,
    );
    out
}

/// AAᵀ, exactly symmetric.
pub(crate) fn outer_square(a: &Array2<f64>) -> Array2<f64> {
    let (size, by_row) = (a.nrows(), a.iter().copied().collect::<Vec<_>>());
    let mut lower = vec![0.0; size * size];
    add_lower_product(&mut lower, size, &by_row, &by_row, size);
    Array2::from_shape_fn((size, size), |(j, k)| lower[j.max(k) * size + j.min(k)])
}
