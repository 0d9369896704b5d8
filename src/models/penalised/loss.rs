//! The smooth part of the objective, deviance / (2 Σw), row by row.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::{AddAssign, Range};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fearless_simd::Simd;

use super::sample::Sample;
use crate::linalg::{Aligned, add_scaled, dot};
use crate::models::classes::{Classes, softmax};
use crate::objective::{Likelihood, Scratch};
use crate::simd::{BLOCK, Buffer, Lane, Wide, vectorised};

/// For each linear predictor, a number for each row.
pub(super) type ByRow = Vec<Aligned>;

/// A likelihood with one or more linear predictors for each row.
pub(super) trait Loss: Sync {
    fn predictors(&self) -> usize;

    /// Keeps each η from the edges of its range by a logarithmic barrier of this weight, and says
    /// whether there are any edges.
    fn set_barrier(&self, _weight: f64) -> bool {
        false
    }

    /// Replaces Xβ on these rows with the loss's derivative in each η, and fills `curvatures`.
    ///
    /// With one predictor a row's curvature is its second derivative. With several, they are its
    /// weight times the probabilities p, and the second derivatives are weight × (diag(p) − ppᵀ).
    fn evaluate(
        &self,
        rows: Range<usize>,
        eta: &mut [&mut [f64]],
        curvatures: &mut [&mut [f64]],
    ) -> Value;
}

/// The loss, which is infinite if a mean is not valid, and how finely it can be known.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Value {
    pub loss: f64,
    /// The rounding in the loss.
    pub rounding: f64,
    /// The square of the Newton decrement that the rounding of η could cause.
    pub floor: f64,
    /// Whether only a barrier keeps some η from an edge of its range.
    pub is_on_edge: bool,
}

impl Value {
    /// The root mean deviance.
    pub fn noise(&self) -> f64 {
        (2.0 * self.loss).max(0.0).sqrt()
    }
}

impl AddAssign for Value {
    fn add_assign(&mut self, other: Self) {
        self.loss += other.loss;
        self.rounding += other.rounding;
        self.floor += other.floor;
        self.is_on_edge |= other.is_on_edge;
    }
}

/// The sum of several predictors' curvatures in each row, and nothing for one predictor's.
pub(super) fn row_totals(curvatures: &[Aligned]) -> Vec<f64> {
    let [first, rest @ ..] = curvatures else { return Vec::new() };
    let mut totals = if rest.is_empty() { Vec::new() } else { first.to_vec() };
    rest.iter().for_each(|own| add_scaled(&mut totals, 1.0, own));
    totals
}

/// Each row's second derivative in predictors `k` and `c`, given the [`row_totals`].
pub(super) fn pair_weights<'a>(
    curvatures: &'a [Aligned],
    totals: &[f64],
    k: usize,
    c: usize,
) -> Cow<'a, [f64]> {
    if let [only] = curvatures {
        return Cow::Borrowed(only);
    }
    let others = || curvatures[..k].iter().chain(&curvatures[k + 1..]);
    let weight = |(row, (&own, &total)): (usize, (&f64, &f64))| {
        let partner = if k != c {
            -curvatures[c][row]
        } else if own <= 0.5 * total {
            total - own
        } else {
            // The difference would lose its digits where one class is nearly certain.
            others().map(|other| other[row]).sum()
        };
        own.times(partner / total)
    };
    curvatures[k].iter().zip(totals).enumerate().map(weight).collect()
}

/// The probabilities behind several predictors' curvatures, and nothing for one predictor's.
pub(super) fn shares(curvatures: &[Aligned], totals: &[f64]) -> ByRow {
    let mut shares = if totals.is_empty() { Vec::new() } else { curvatures.to_vec() };
    for shares in &mut shares {
        shares.iter_mut().zip(totals).for_each(|(share, total)| *share = share.times(1.0 / total));
    }
    shares
}

/// The sum of the curvatures, which is about the Hessian's diagonal for a standardised column.
pub(super) fn total(curvatures: &[Aligned]) -> f64 {
    curvatures.iter().map(|own| ndarray::aview1(own).sum()).sum()
}

/// Any family with any link.
pub(super) struct MeanLoss<'a> {
    pub likelihood: &'a Likelihood<'a>,
    /// The bits of the barrier's weight.
    pub barrier: AtomicU64,
    pub sample: &'a Sample,
}

thread_local! {
    static SCRATCH: RefCell<Box<Scratch>> = RefCell::default();
}

impl Loss for MeanLoss<'_> {
    fn predictors(&self) -> usize {
        1
    }

    fn set_barrier(&self, weight: f64) -> bool {
        self.barrier.store(weight.to_bits(), Relaxed);
        self.likelihood.ends.has_edge()
    }

    fn evaluate(
        &self,
        rows: Range<usize>,
        eta: &mut [&mut [f64]],
        curvatures: &mut [&mut [f64]],
    ) -> Value {
        let (mut value, mut scratch) = (Value::default(), SCRATCH.take());
        let blocks = eta[0].chunks_mut(BLOCK).zip(curvatures[0].chunks_mut(BLOCK));
        for (first, (eta, curvatures)) in rows.step_by(BLOCK).zip(blocks) {
            let rows = first..first + eta.len();
            let margin =
                vectorised!(simd => self.place(simd, first, eta, scratch.eta.resize(eta.len())));
            if margin <= 0.0 {
                value.loss = f64::INFINITY;
                break;
            }
            value.is_on_edge |=
                margin < 1e-6 * self.likelihood.scale && self.barrier.load(Relaxed) != 0;
            self.likelihood.terms(&self.sample.y[rows], &mut scratch);
            if let barrier @ f64::MIN_POSITIVE.. = f64::from_bits(self.barrier.load(Relaxed)) {
                let Scratch { eta, terms, .. } = &mut *scratch;
                self.likelihood.add_barrier(barrier, eta, terms);
            }
            value += vectorised!(simd => self.weigh(simd, first, &scratch, eta, curvatures));
        }
        SCRATCH.set(scratch);
        value
    }
}

impl MeanLoss<'_> {
    /// Adds the offset, keeps the padding out of harm's way, and gives the least distance to an end.
    #[inline(always)]
    fn place<S: Simd>(&self, simd: S, first: usize, products: &[f64], eta: &mut [f64]) -> f64 {
        let (ends, centre) = (self.likelihood.ends, Wide::splat(simd, self.likelihood.centre));
        let (mut least, mut most) = (centre, centre);
        for at in Wide::<S>::steps(eta.len()) {
            let value =
                Wide::load(simd, products, at) + Wide::load(simd, &self.sample.offset, first + at);
            let value = Wide::load(simd, &self.sample.weights, first + at).if_zero(centre, value);
            (least, most) = (least.min(value), most.max(value));
            value.store(eta, at);
        }
        let (low, high) = (least.least() - ends.low, ends.high - most.greatest());
        if low.is_nan() || high.is_nan() { 0.0 } else { low.min(high) }
    }

    #[inline(always)]
    fn weigh<S: Simd>(
        &self,
        simd: S,
        first: usize,
        Scratch { eta, terms, .. }: &Scratch,
        slopes: &mut [f64],
        curvatures: &mut [f64],
    ) -> Value {
        let [mut deviance, mut score_size, mut square_size] = [Wide::splat(simd, 0.0); 3];
        for at in Wide::<S>::steps(slopes.len()) {
            let weight = Wide::load(simd, &self.sample.weights, first + at);
            let score = weight.times(Wide::load(simd, &terms.score, at));
            // Newton's weights, kept positive where the likelihood is not concave.
            let least = Wide::load(simd, &terms.expected, at) * 0.01;
            let curvature = weight.times(Wide::load(simd, &terms.observed, at).max(least));
            (-score).store(slopes, at);
            curvature.store(curvatures, at);
            let size = Wide::load(simd, eta, at).abs() + self.likelihood.scale;
            deviance = deviance + weight.times(Wide::load(simd, &terms.deviance, at));
            score_size = score_size + score.abs() * size;
            square_size = square_size + curvature * size * size;
        }
        let loss = 0.5 * deviance.sum();
        let rounding = 1e-15 * score_size.sum() + 1e-14 * loss;
        Value { loss, rounding, floor: 1e-30 * square_size.sum(), is_on_edge: false }
    }
}

/// The multinomial, with a linear predictor for every class.
pub(super) struct ClassLoss<'a> {
    pub classes: &'a Classes,
    pub sample: &'a Sample,
}

impl Loss for ClassLoss<'_> {
    fn predictors(&self) -> usize {
        self.classes.len()
    }

    fn evaluate(
        &self,
        rows: Range<usize>,
        eta: &mut [&mut [f64]],
        curvatures: &mut [&mut [f64]],
    ) -> Value {
        let (mut value, mut shares) = (Value::default(), vec![Buffer::default(); eta.len()]);
        for first in rows.clone().step_by(BLOCK) {
            let block = first..rows.end.min(first + BLOCK);
            let here = block.start - rows.start..block.end - rows.start;
            let classes = self.classes.indices(&self.sample.y[block.clone()]);
            let weights = &self.sample.weights[block];
            for (shares, eta) in shares.iter_mut().zip(&*eta) {
                shares.resize(here.len()).copy_from_slice(&eta[here.clone()]);
            }
            let mut losses = softmax(&mut shares);
            for ((loss, &class), row) in losses.iter_mut().zip(&*classes).zip(here.clone()) {
                value.rounding += 1e-15 * weights[row - here.start] * (1.0 + loss.abs());
                *loss -= eta[class as usize][row];
            }
            value.loss += dot(weights, &losses);
            for (class, shares) in shares.iter().enumerate() {
                let out =
                    eta[class][here.clone()].iter_mut().zip(&mut curvatures[class][here.clone()]);
                let rows = out.zip(shares.iter().zip(&*classes).zip(weights));
                vectorised!(_simd => for ((slope, curvature), ((share, &own), weight)) in rows {
                    *slope = weight * (share - f64::from(own == class as f64));
                    *curvature = weight * share;
                });
            }
        }
        Value { floor: 1e-15 * value.rounding, ..value }
    }
}
