//! One column held by itself, and the products of a few of them with vectors.

use std::ops::Range;

use fearless_simd::Simd;

use crate::linalg::{Aligned, add_scaled, dot_table, in_lines, long_dot};
use crate::simd::{WIDEST, Wide, vectorised};

/// A column. A dense one is padded with zeros to a whole register, as are the vectors it meets.
#[derive(Debug)]
pub(crate) enum Column {
    Dense(Aligned),
    Sparse { rows: Vec<u32>, values: Vec<f64> },
}

impl Column {
    pub fn dense(&self) -> Option<&[f64]> {
        match self {
            Self::Dense(values) => Some(values),
            Self::Sparse { .. } => None,
        }
    }

    /// The numbers stored.
    pub fn values(&self) -> &[f64] {
        match self {
            Self::Dense(values) => values,
            Self::Sparse { values, .. } => values,
        }
    }

    /// Visits the stored `(row, value)` pairs.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize, f64)) {
        match self {
            Self::Dense(values) => values.iter().enumerate().for_each(|(row, &x)| visit(row, x)),
            Self::Sparse { rows, values } => {
                rows.iter().zip(values).for_each(|(&row, &x)| visit(row as usize, x));
            }
        }
    }

    /// xᵀv.
    pub fn dot(&self, v: &[f64]) -> f64 {
        if let Some(x) = self.dense() {
            return vectorised!(simd => long_dot(simd, x, v));
        }
        let mut sum = 0.0;
        self.for_each(|row, x| sum += x * v[row]);
        sum
    }

    /// xᵀWv.
    pub fn weighted_dot(&self, weights: &[f64], v: &[f64]) -> f64 {
        if let Some(x) = self.dense() {
            return vectorised!(simd => triple_product(simd, x, weights, v));
        }
        let mut sum = 0.0;
        self.for_each(|row, x| sum += x * weights[row] * v[row]);
        sum
    }

    /// xᵀWx.
    pub fn weighted_square(&self, weights: &[f64]) -> f64 {
        if let Some(x) = self.dense() {
            return self.weighted_dot(weights, x);
        }
        let mut sum = 0.0;
        self.for_each(|row, x| sum += x * weights[row] * x);
        sum
    }

    /// `out += scale × x`.
    pub fn add_to(&self, out: &mut [f64], scale: f64) {
        match self.dense() {
            Some(x) => vectorised!(_simd => add_scaled(out, scale, x)),
            None => self.for_each(|row, x| out[row] += scale * x),
        }
    }

    /// `out += scale × Wx`.
    pub fn add_weighted_to(&self, out: &mut [f64], scale: f64, weights: &[f64]) {
        match self.dense() {
            Some(x) => vectorised!(_simd => {
                let rows = out.iter_mut().zip(x).zip(weights);
                rows.for_each(|((out, x), weight)| *out += scale * x * weight);
            }),
            None => self.for_each(|row, x| out[row] += scale * x * weights[row]),
        }
    }
}

#[inline(always)]
fn triple_product<S: Simd>(simd: S, a: &[f64], b: &[f64], c: &[f64]) -> f64 {
    let (b, c, mut sum) = (&b[..a.len()], &c[..a.len()], Wide::splat(simd, 0.0));
    for at in Wide::<S>::steps(a.len()) {
        let product = Wide::load(simd, a, at) * Wide::load(simd, b, at);
        sum = sum.add_product(product, Wide::load(simd, c, at));
    }
    sum.sum()
}

/// Dense columns are read this many at a time.
const GROUP: usize = 8;

/// `out += Σ coefficient × column` on these rows of some dense columns.
pub(crate) fn add_columns(terms: &[(&[f64], f64)], rows: &Range<usize>, out: &mut [f64]) {
    let (groups, rest) = terms.as_chunks::<GROUP>();
    vectorised!(simd => {
        for group in groups {
            add_group(simd, group, rows.start, out);
        }
        for term in rest {
            add_group(simd, &[*term], rows.start, out);
        }
    });
}

#[inline(always)]
fn add_group<S: Simd, const N: usize>(
    simd: S,
    terms: &[(&[f64], f64); N],
    first: usize,
    out: &mut [f64],
) {
    let out = out.as_chunks_mut::<WIDEST>().0;
    let columns = in_lines(terms.map(|(column, _)| &column[first..]), out.len());
    for (line, out) in out.iter_mut().enumerate() {
        let mut sum = Wide::load(simd, out, 0);
        for k in 0..N {
            let coefficient = Wide::splat(simd, terms[k].1);
            sum = sum.add_product(Wide::load(simd, &columns[k][line], 0), coefficient);
        }
        sum.store(out, 0);
    }
}

/// Adds the product of `v` with these rows of each dense column to that column's place in `out`.
pub(crate) fn add_column_products(
    columns: &[(&[f64], usize)],
    rows: &Range<usize>,
    v: &[f64],
    out: &mut [f64],
) {
    let (groups, rest) = columns.as_chunks::<GROUP>();
    vectorised!(simd => {
        // Backwards, because the columns that were added last are the likeliest to be in cache.
        for (column, place) in rest {
            out[*place] += long_dot(simd, v, &column[rows.clone()]);
        }
        for group in groups.iter().rev() {
            let [sums] = dot_table(simd, [v], group.map(|(column, _)| &column[rows.clone()]), |_| ());
            group.iter().zip(sums).for_each(|((_, place), sum)| out[*place] += sum);
        }
    });
}
