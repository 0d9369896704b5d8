//! The fused pass: η, the family's terms, the score and XᵀWX for each block while it is in cache.

use fearless_simd::Simd;
use serde::{Deserialize, Serialize};

use super::block::{Block, Cost, Scratch};
use super::likelihood::Likelihood;
use super::pass::Pass;
use crate::design::{Basis, Gram};
use crate::family::Terms;
use crate::linalg::add_scaled;
use crate::simd::{Lane, Wide, vectorised};

/// Weighted sums over the rows, in which u is a row's score and W its expected information.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Totals {
    pub deviance: f64,
    pub pearson: f64,
    /// Σ W.
    pub information: f64,
    /// Σ W (|η| + scale)², which sizes the rounding of the Newton decrement.
    pub square_size: f64,
    /// Σ |u| (|η| + scale), which sizes the rounding of the deviance.
    pub score_size: f64,
    /// How far the nearest η is from an end of its range.
    pub margin: f64,
    /// Whether no row's observed information is negative.
    pub is_concave: bool,
}

impl Totals {
    const EMPTY: Self = Self {
        deviance: 0.0,
        pearson: 0.0,
        information: 0.0,
        square_size: 0.0,
        score_size: 0.0,
        margin: f64::INFINITY,
        is_concave: true,
    };

    fn merge(&mut self, other: Self) {
        self.deviance += other.deviance;
        self.pearson += other.pearson;
        self.information += other.information;
        self.square_size += other.square_size;
        self.score_size += other.score_size;
        self.margin = self.margin.min(other.margin);
        self.is_concave &= other.is_concave;
    }
}

/// The mergeable state of a pass. Vectors and matrices are by slot.
#[derive(Serialize, Deserialize)]
pub(crate) struct Sums {
    pub totals: Totals,
    /// For [`Basis::unjoin`].
    pub score: Vec<f64>,
    pub gram: Option<Gram>,
}

/// The deviance and its derivatives at one point.
#[derive(Serialize, Deserialize)]
pub(crate) struct Fused {
    /// From [`Basis::join`].
    pub coefficients: Vec<f64>,
    pub with_gram: bool,
    /// Whether W is the observed information, and not the expected.
    pub is_observed: bool,
    /// The weight of ln(1 + scale / distance to each finite edge) in each row's half deviance.
    /// Unlike a plain logarithm, that gives no reward for running far away.
    pub barrier: f64,
}

impl Pass for Fused {
    const NAME: &'static str = "the deviance";
    type State = Sums;

    fn cost(&self, basis: &Basis) -> Cost {
        Cost::new(basis, self.with_gram)
    }

    fn start(&self, basis: &Basis) -> Sums {
        let gram = self.with_gram.then(|| Gram::new(basis));
        Sums { totals: Totals::EMPTY, score: vec![0.0; basis.joined_len()], gram }
    }

    fn add(&self, likelihood: &Likelihood, sums: &mut Sums, block: &Block, scratch: &mut Scratch) {
        let joined = Block { x: block.x.joined(), ..*block };
        joined.linear_predictor(&self.coefficients, &mut scratch.eta);
        if likelihood.ends.has_edge() || block.data.weights_of_any_kind().next().is_some() {
            let margin =
                vectorised!(simd => likelihood.margin(simd, block.weights, &mut scratch.eta));
            sums.totals.margin = sums.totals.margin.min(margin);
        }
        if sums.totals.margin <= 0.0 {
            return;
        }
        likelihood.terms(block.y, scratch);
        let Scratch { eta, terms, .. } = scratch;
        if self.barrier > 0.0 {
            likelihood.add_barrier(self.barrier, eta, terms);
        }
        sums.totals.merge(vectorised!(simd => likelihood.weigh(simd, block.weights, eta, terms)));
        joined.x.add_transposed_product(&terms.score, &mut sums.score);
        if let Some(gram) = &mut sums.gram {
            gram.add(&block.x, if self.is_observed { &terms.observed } else { &terms.expected });
        }
    }

    fn merge(&self, sums: &mut Sums, other: Sums) {
        sums.totals.merge(other.totals);
        add_scaled(&mut sums.score, 1.0, &other.score);
        sums.gram.iter_mut().zip(other.gram).for_each(|(gram, other)| gram.merge(&other));
    }
}

impl Likelihood<'_> {
    /// The least distance to an end, after moving the rows of weight zero out of harm's way.
    #[inline(always)]
    fn margin<S: Simd>(&self, simd: S, weights: &[f64], eta: &mut [f64]) -> f64 {
        let (ends, centre) = (self.ends, Wide::splat(simd, self.centre));
        let mut margin = Wide::splat(simd, f64::INFINITY);
        for at in Wide::<S>::steps(eta.len()) {
            let (weight, value) = (Wide::load(simd, weights, at), Wide::load(simd, eta, at));
            margin = weight.if_zero(margin, margin.min((value - ends.low).min(-value + ends.high)));
            weight.if_zero(centre, value).store(eta, at);
        }
        margin.least()
    }

    /// Multiplies the terms by the rows' weights, and sums them.
    #[inline(always)]
    fn weigh<S: Simd>(&self, simd: S, weights: &[f64], eta: &[f64], terms: &mut Terms) -> Totals {
        let [mut deviance, mut pearson, mut information, mut square_size, mut score_size, mut bend] =
            [Wide::splat(simd, 0.0); 6];
        for at in Wide::<S>::steps(eta.len()) {
            let weight = Wide::load(simd, weights, at);
            let score = weight.times(terms.score.load(simd, at));
            let expected = weight.times(terms.expected.load(simd, at));
            let observed = weight.times(terms.observed.load(simd, at));
            terms.score.store(at, score);
            terms.expected.store(at, expected);
            terms.observed.store(at, observed);
            let size = Wide::load(simd, eta, at).abs() + self.scale;
            deviance = deviance + weight.times(terms.deviance.load(simd, at));
            pearson = pearson + weight.times(terms.pearson.load(simd, at));
            information = information + expected;
            square_size = square_size + expected * size * size;
            score_size = score_size + score.abs() * size;
            bend = bend.min(observed + (expected + score.abs() * (1.0 / self.scale)) * 1e-8);
        }
        Totals {
            deviance: deviance.sum(),
            pearson: pearson.sum(),
            information: information.sum(),
            square_size: square_size.sum(),
            score_size: score_size.sum(),
            margin: f64::INFINITY,
            is_concave: bend.least() >= 0.0,
        }
    }
}
