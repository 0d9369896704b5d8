//! The products of a block's dense columns, a group at a time.

use fearless_simd::Simd;

use super::ahead::{Ahead, Piece};
use super::basis::GROUP;
use crate::linalg::dot_table;
use crate::simd::{Buffer, Lane, Wide};

#[inline(always)]
pub(super) fn add_product<S: Simd>(
    simd: S,
    columns: &[Buffer],
    ahead: &Ahead,
    coefficients: &[f64],
    out: &mut [f64],
) {
    for (group, coefficients) in
        columns.as_chunks::<GROUP>().0.iter().zip(coefficients.as_chunks::<GROUP>().0)
    {
        let piece = ahead.next();
        let coefficients = *coefficients;
        for (at, out) in Wide::<S>::steps(out.len()).zip(out.chunks_exact_mut(Wide::<S>::LEN)) {
            piece.fetch(at);
            let mut sum = Wide::load(simd, out, 0);
            for k in 0..GROUP {
                sum = sum.add_product(group[k].load(simd, at), Wide::splat(simd, coefficients[k]));
            }
            sum.store(out, 0);
        }
    }
}

#[inline(always)]
pub(super) fn add_transposed_product<S: Simd>(
    simd: S,
    columns: &[Buffer],
    ahead: &Ahead,
    v: &Buffer,
    out: &mut [f64],
) {
    let groups = columns.as_chunks::<GROUP>().0;
    for (group, out) in groups.iter().zip(out.as_chunks_mut::<GROUP>().0) {
        let [sums] = dot_tile(simd, [v], group, ahead.next());
        out.iter_mut().zip(sums).for_each(|(out, sum)| *out += sum);
    }
}

/// The dot product of each vector on the left with each column of a group.
#[inline(always)]
pub(super) fn dot_tile<S: Simd, const N: usize>(
    simd: S,
    left: [&Buffer; N],
    group: &[Buffer; GROUP],
    piece: Piece,
) -> [[f64; GROUP]; N] {
    let (mut vectors, [a, b, c, d]) = ([&[][..]; N], group);
    vectors.iter_mut().zip(left).for_each(|(vector, left)| *vector = &left[..]);
    dot_table(simd, vectors, [a, b, c, d], |row| piece.fetch(row))
}

#[inline(always)]
pub(super) fn raise_to_largest<S: Simd>(
    simd: S,
    columns: &[Buffer],
    weights: &[f64],
    out: &mut [f64],
) {
    for (column, out) in columns.iter().zip(out) {
        let mut most = Wide::splat(simd, *out);
        for at in Wide::<S>::steps(weights.len()) {
            most =
                most.max(Wide::load(simd, weights, at).if_zero(most, column.load(simd, at).abs()));
        }
        *out = most.greatest();
    }
}
