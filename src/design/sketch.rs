//! A column in sixteen bits a row, which bounds its products at a quarter of the reading.

use fearless_simd::Simd;

use crate::linalg::long_dot;
use crate::simd::{Lane, Wide, prefetch, vectorised};

/// Sums in single precision are kept this many at a time, over so many rows.
const LANES: usize = 32;
const RUN: usize = 2048;

/// Each value as the nearest multiple of `unit`.
pub(super) struct Sketch {
    multiples: Vec<i16>,
    unit: f64,
}

/// A vector's direction in single precision, and its length.
pub(super) struct Probe {
    direction: Vec<f32>,
    length: f64,
}

impl Sketch {
    pub fn new(values: &[f64]) -> Self {
        let mut multiples = vec![0; values.len().next_multiple_of(LANES)];
        let unit = vectorised!(simd => round(simd, values, &mut multiples));
        Self { multiples, unit }
    }

    pub fn probe(v: &[f64]) -> Probe {
        let length = vectorised!(simd => long_dot(simd, v, v)).sqrt();
        let factor = length.if_zero(0.0, length.recip());
        let mut direction = Vec::with_capacity(v.len() + LANES);
        direction.extend(v.iter().map(|value| (value * factor) as f32));
        direction.resize(v.len().next_multiple_of(LANES), 0.0);
        Probe { direction, length }
    }

    /// Asks for the first rows. A short sketch is over before the processor would think of it.
    pub fn prefetch(&self) {
        prefetch(&self.multiples[..self.multiples.len().min(RUN / 2)]);
    }

    /// The product with a vector, and a bound on its error.
    ///
    /// Rounding to a multiple is worth at most half a unit in each row, and the single-precision
    /// sums less than a quarter. The Cauchy–Schwarz inequality adds them up.
    pub fn dot(&self, probe: &Probe) -> (f64, f64) {
        let mut total = 0.0;
        for (multiples, v) in self.multiples.chunks(RUN).zip(probe.direction.chunks(RUN)) {
            let sums = vectorised!(_simd => sum_products(multiples, v));
            total += sums.chunks(8).map(|part| f64::from(part.iter().sum::<f32>())).sum::<f64>();
        }
        let unit = self.unit * probe.length;
        (total * unit, 0.75 * unit * (self.multiples.len() as f64).sqrt())
    }
}

#[inline(always)]
fn sum_products(multiples: &[i16], v: &[f32]) -> [f32; LANES] {
    let mut sums = [0.0; LANES];
    for (x, v) in multiples.as_chunks::<LANES>().0.iter().zip(v.as_chunks::<LANES>().0) {
        for k in 0..LANES {
            sums[k] += f32::from(x[k]) * v[k];
        }
    }
    sums
}

#[inline(always)]
fn round<S: Simd>(simd: S, values: &[f64], multiples: &mut [i16]) -> f64 {
    // Adding 1.5 × 2⁵² leaves the nearest integer in the low bits, which a cast would do slowly.
    const SHIFT: f64 = 6_755_399_441_055_744.0;
    let mut largest = Wide::splat(simd, 1e-290);
    for at in Wide::<S>::steps(values.len()) {
        largest = largest.max(Wide::load(simd, values, at).abs());
    }
    let factor = f64::from(i16::MAX) / largest.greatest();
    for (out, value) in multiples.iter_mut().zip(values) {
        *out = (value * factor + SHIFT).to_bits() as i16;
    }
    factor.recip()
}
