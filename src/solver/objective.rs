//! What a solver is given.

use crate::error::Result;
use crate::linalg::{Symmetric, dot};

/// Which second derivatives to compute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Curvature {
    /// None.
    None,
    /// Any positive-definite estimate that is already at hand.
    Approximate,
    /// The Hessian, which may be indefinite.
    Observed,
    /// The Fisher information.
    Expected,
}

/// An objective at one point.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Point {
    /// The point, in the objective's own coordinates.
    pub coefficients: Vec<f64>,
    /// Half the deviance: the negative log-likelihood at dispersion 1, less a constant.
    pub value: f64,
    /// A bound on the rounding error of `value`.
    pub noise: f64,
    /// The gradient of `value`.
    pub gradient: Vec<f64>,
    /// The curvature that was asked for.
    pub hessian: Option<Symmetric>,
    /// The squared Newton decrement of a step that changes the fit by its own size.
    pub(crate) unit: f64,
}

/// A function to minimise, in coordinates chosen to be well conditioned.
///
/// The library makes these, and a [`Solver`](super::Solver) uses them. Every vector that is passed to
/// one must be as long as the solver's start.
pub trait Objective {
    /// The value and derivatives, or `None` where some row's mean is not valid.
    fn evaluate(&self, coefficients: &[f64], curvature: Curvature) -> Result<Option<Point>>;

    /// How much a Newton-like `step` from `point` changes the fit, on the scale of the tolerance.
    fn distance(&self, point: &Point, step: &[f64]) -> f64 {
        (dot(&point.gradient, step).abs() / point.unit).sqrt()
    }

    /// The gradient as a step on standardised columns: a guess at the inverse Hessian times it.
    fn precondition(&self, gradient: &[f64]) -> Vec<f64> {
        gradient.to_vec()
    }

    /// The gradient in the raw coefficients, as a step in the objective's coordinates.
    fn raw_gradient(&self, gradient: &[f64]) -> Vec<f64> {
        gradient.to_vec()
    }

    /// The coefficients on the scale of the data.
    fn raw_coefficients(&self, coefficients: &[f64]) -> Vec<f64> {
        coefficients.to_vec()
    }

    /// How many evaluations without curvature cost as much as one with it, factored. Zero asks
    /// for a fresh Hessian at every step, for an objective whose curvature changes abruptly.
    fn curvature_cost(&self) -> f64 {
        1.0
    }

    /// Whether observed and expected curvature are the same.
    fn is_canonical(&self) -> bool {
        false
    }
}
