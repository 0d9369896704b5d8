//! What each row is like at a point, or on a path.

use serde::{Deserialize, Serialize};

use super::block::{Block, Direction, Scratch};
use super::likelihood::Likelihood;
use crate::design::Basis;
use crate::simd::{Buffer, Lane};

/// Finite coefficients and any separating directions, in the plain columns of a basis.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Position {
    pub coefficients: Vec<f64>,
    pub directions: Vec<Direction>,
}

impl Position {
    pub fn from_raw(basis: &Basis, coefficients: &[f64], directions: &[Direction]) -> Self {
        let encode = |raw: &Direction| Direction {
            coefficients: basis.encode(raw.coefficients.clone()),
            threshold: raw.threshold,
        };
        Self {
            coefficients: basis.encode(coefficients.to_vec()),
            directions: directions.iter().map(encode).collect(),
        }
    }

    /// Fills `scratch` with each row's η, mean and terms. A separated row is at its limit, where
    /// it has no score and no information.
    pub fn evaluate(&self, likelihood: &Likelihood, block: &Block, scratch: &mut Scratch) {
        let basis = block.x.basis;
        block.linear_predictor(&basis.by_slot(&self.coefficients), &mut scratch.eta);
        if likelihood.ends.has_edge() {
            // Rounding must not carry a row that was fitted on the edge across it.
            let (ends, slack) = (likelihood.ends, 1e-14 * likelihood.scale);
            for eta in scratch.eta.iter_mut() {
                let inside = eta.clamp(ends.low + slack, ends.high - slack);
                let is_near = (inside - *eta).abs() <= 1e4 * slack;
                if is_near && (*eta <= ends.low || *eta >= ends.high) {
                    *eta = inside;
                }
            }
        }
        for direction in self.directions.iter().rev() {
            let products = block.x.product(&basis.by_slot(&direction.coefficients));
            for (eta, &product) in scratch.eta.iter_mut().zip(&*products) {
                *eta = direction.side(product).map_or(*eta, |side| side * f64::INFINITY);
            }
        }
        likelihood.terms(block.y, scratch);
        if self.directions.is_empty() {
            return;
        }
        let (Scratch { eta, means, terms, .. }, family) = (scratch, likelihood.family);
        for (row, &eta) in eta.iter().enumerate().filter(|(_, eta)| eta.is_infinite()) {
            let (y, mu) = (block.y[row], likelihood.ends.mean(eta));
            (means.mean.value[row], means.slope[row], means.bend[row]) = (mu, 0.0, 0.0);
            (terms.score[row], terms.expected[row]) = (0.0, 0.0);
            terms.deviance[row] = if y == mu { 0.0 } else { family.deviance(y, mu) };
            terms.pearson[row] = (y - mu).times((y - mu) / family.variance(mu));
        }
    }
}

/// Which rows may be running away, going by a solver's path.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Doubt {
    /// The point and the steps that led to it, in the plain columns of the basis.
    pub position: Vec<f64>,
    pub step: Vec<f64>,
    /// Whether every row that could run away is in doubt, and not only those that seem to.
    pub is_thorough: bool,
    /// Whether rows may be dragged to a limit against their own likelihood.
    pub with_drift: bool,
}

impl Doubt {
    /// The way in which each row in doubt would run, and zero for the other rows.
    pub fn signs(&self, likelihood: &Likelihood, block: &Block, scratch: &mut Scratch) -> Buffer {
        let basis = block.x.basis;
        let (ends, typical) = (likelihood.ends, likelihood.link.inverse(likelihood.centre));
        let far = [-1.0, 1.0]
            .map(|sign| likelihood.link.link(ends.mean(sign) + 1e-3 * (typical - ends.mean(sign))));
        block.linear_predictor(&basis.by_slot(&self.position), &mut scratch.eta);
        let mut signs = block.x.product(&basis.by_slot(&self.step));
        for ((out, &y), &eta) in signs.iter_mut().zip(block.y).zip(&*scratch.eta) {
            let is_far = |&sign: &f64| sign * eta >= sign * far[usize::from(sign > 0.0)];
            let is_in_doubt = |sign: &f64| {
                self.is_thorough || is_far(sign) || sign * *out > 1e-3 * likelihood.scale
            };
            let drift = self.with_drift.then(|| ends.drift(likelihood.family, y, eta)).flatten();
            *out = drift.filter(is_far).or(ends.escape(y).filter(is_in_doubt)).unwrap_or(0.0);
        }
        signs
    }
}
