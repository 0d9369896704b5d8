//! What the exact information says of the point at which a solver stopped.

use ndarray::Array2;

use super::separation::can_solve;
use crate::error::Result;
use crate::linalg::{Symmetric, dot};
use crate::objective::{Deviance, Evaluation};
use crate::solver::{Objective, Stop};

/// The information at a fit may magnify rounding by this much, which leaves nine digits.
const LARGEST_INFLATION: f64 = 1e7;

/// Under separation a Newton step moves some row by about its score over its weight. No link
/// makes that as small as this before the score underflows, and a row lost to underflow can hide
/// only in a direction in which the information is singular.
const FINITE_MOVEMENT: f64 = 1e-4;

/// A point at which to report the fit.
pub(super) struct Finite {
    pub deviance: f64,
    pub pearson: f64,
    /// A, where AAᵀ is the inverse of the information in θ.
    pub root: Option<Array2<f64>>,
    pub is_on_edge: bool,
    pub stop: Stop,
}

pub(super) struct Verdict {
    pub evaluation: Evaluation,
    root: Option<Array2<f64>>,
    /// The distance to the optimum; infinite unless the maximum is proved finite.
    pub distance: f64,
}

impl Verdict {
    /// `None` if some row's mean is not valid.
    pub fn at(objective: &Deviance, theta: &[f64]) -> Result<Option<Self>> {
        let Some(evaluation) = objective.information(theta)? else { return Ok(None) };
        let point = &evaluation.point;
        let factor = point.hessian.as_ref().and_then(Symmetric::factor);
        let root = factor.and_then(|factor| factor.accurate_inverse_root(LARGEST_INFLATION));
        let step = match point.hessian {
            None => Some(objective.precondition(&point.gradient)),
            Some(_) => {
                factor.filter(|_| root.is_some()).map(|factor| factor.solve(&point.gradient))
            }
        };
        // Where η is vast, any step is lost in its rounding, however far off the optimum is.
        let (likelihood, totals) = (objective.likelihood, evaluation.totals);
        let is_resolved =
            totals.square_size <= totals.information * (1e9 * likelihood.scale).powi(2);
        let is_finite = |step: &Vec<f64>| {
            is_resolved && objective.relative_movement(theta, step) <= FINITE_MOVEMENT
        };
        let distance = step
            .filter(|step| !likelihood.ends.can_diverge() || is_finite(step))
            .map_or(f64::INFINITY, |step| objective.distance(point, &step));
        Ok(Some(Self { evaluation, root, distance }))
    }

    pub fn is_ill_conditioned(&self) -> bool {
        self.evaluation.point.hessian.is_some() && self.root.is_none()
    }

    pub fn interior(self, stop: Stop) -> Finite {
        let (totals, root) = (self.evaluation.totals, self.root);
        Finite {
            deviance: totals.deviance.max(0.0),
            pearson: totals.pearson,
            root,
            is_on_edge: false,
            stop,
        }
    }

    pub fn on_edge(self) -> Finite {
        Finite { root: None, is_on_edge: true, ..self.interior(Stop::Converged) }
    }

    /// Once separation is ruled out, accepts a point that only rows lost to rounding could tell
    /// from its neighbours. The coefficients concerned get vast standard errors.
    pub fn if_flat(self, objective: &Deviance) -> Option<Finite> {
        let (Evaluation { point, totals, .. }, likelihood) =
            (&self.evaluation, objective.likelihood);
        let damped = point.hessian.as_ref()?.damped()?;
        let factor = damped.factor()?;
        let is_level = dot(&point.gradient, &factor.solve(&point.gradient)) <= 1e-16 * point.unit;
        // Where a row can be stranded far from its response at a finite cost, flat is not best.
        let is_best = totals.is_concave && likelihood.can_escape() && !likelihood.can_drift();
        (is_level && is_best && can_solve(point.gradient.len(), objective.rows))
            .then(|| Finite { root: Some(factor.inverse_root()), ..self.interior(Stop::Converged) })
    }
}
