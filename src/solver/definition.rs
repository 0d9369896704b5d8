//! What a solver is given, and what it gives back.

use std::fmt::Debug;

use super::control::Control;
use crate::error::Result;
use crate::linalg::{Symmetric, dot};
use crate::trace::Stop;

/// A way to minimise an [`Objective`].
///
/// Aliasing, separation, boundaries and inference are handled around the solver, and a point that
/// it calls converged is checked, so it need only descend.
pub trait Solver: Debug + Send + Sync {
    /// Descends from `start`, at which the objective is defined, calling [`Control::record`] at
    /// the start and after every step.
    fn solve(
        &self,
        objective: &dyn Objective,
        start: &[f64],
        control: &mut Control,
    ) -> Result<Solution>;

    /// Whether it asks for Hessians. If not, it is allowed 10,000 iterations by default in place
    /// of 1,000, and any number of columns.
    fn uses_curvature(&self) -> bool {
        false
    }

    /// Whether to start from zero coefficients, if they are valid and no start is given.
    fn starts_from_zero(&self) -> bool {
        false
    }
}

/// Where a solver ended.
#[derive(Clone, Debug)]
pub struct Solution {
    /// The last iterate.
    pub coefficients: Vec<f64>,
    /// Why it is the last.
    pub stop: Stop,
}

/// Which second derivatives to compute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
