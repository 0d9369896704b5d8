//! Iteratively reweighted least squares.

use super::control::Control;
use super::definition::{Solution, Solver};
use super::line_search::{ROUNDING_DISTANCE, backtrack};
use super::objective::{Curvature, Objective, Point};
use super::secants::Secants;
use crate::error::{Error, Result};
use crate::linalg::{Symmetric, add_scaled};
use crate::trace::Stop;

/// Iteratively reweighted least squares, the default solver.
///
/// Each step δ solves the weighted least-squares problem XᵀWX δ = Xᵀu for the row scores u.
/// W holds the observed information where that gives a positive-definite system, and is blended with
/// Fisher's otherwise. Where XᵀWX costs several passes, one factorisation serves for as long as it keeps
/// converging fast.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Irls;

impl Irls {
    /// Up to this cost in passes, a new XᵀWX at every step is the quickest way.
    pub(crate) const CHEAP: f64 = 1.8;
}

impl Solver for Irls {
    fn solve(
        &self,
        objective: &dyn Objective,
        start: &[f64],
        control: &mut Control,
    ) -> Result<Solution> {
        let cost = control.curvature_cost(objective);
        let mut asked = if cost < 1.0 { Curvature::Observed } else { Curvature::Approximate };
        let mut point = objective.evaluate(start, asked)?.ok_or(Error::NoValidStart)?;
        let (mut matrix, mut secants) = (None, Secants::new(10));
        let mut pace = Pace::default();
        loop {
            let mut stop = control.record(objective, &point)?;
            // The information for the covariance is no Hessian, and would slow the last step.
            let is_new = point.hessian.is_some()
                && (asked != Curvature::Expected || objective.is_canonical());
            let is_newton = is_new && asked != Curvature::Approximate;
            if is_new {
                matrix = positive_definite(objective, &point)?;
                secants.clear();
            }
            let Some(factor) = matrix.as_ref().and_then(Symmetric::factor) else {
                return Ok(Solution {
                    coefficients: point.coefficients,
                    stop: stop.unwrap_or(Stop::Stalled),
                });
            };
            let step = secants.step(&point.gradient, 1.0, |gradient| factor.solve(gradient));
            let distance = objective.distance(&point, &step);
            let is_rounding = is_newton && distance <= ROUNDING_DISTANCE;
            // A last step from fresh information gains far more than this margin.
            let tolerance =
                control.tolerance() * if asked == Curvature::Expected { 3.0 } else { 1.0 };
            let is_close =
                distance <= tolerance || (is_rounding && distance >= 0.9 * pace.distance);
            if is_close
                && (is_newton || asked == Curvature::Expected)
                && stop != Some(Stop::Cancelled)
            {
                add_scaled(&mut point.coefficients, 1.0, &step);
                stop = Some(Stop::Converged);
            }
            if let Some(stop) = stop {
                return Ok(Solution { coefficients: point.coefficients, stop });
            }
            asked = pace.plan(cost, is_newton, distance, control.tolerance());
            match backtrack(objective, &point, &step, asked)? {
                Some(next) => {
                    if asked != Curvature::Observed {
                        secants.push(&point, &next);
                    }
                    point = next;
                }
                None if is_newton => {
                    let stop = if is_rounding { Stop::Converged } else { Stop::Stalled };
                    return Ok(Solution { coefficients: point.coefficients, stop });
                }
                None => {
                    asked = Curvature::Observed;
                    point = objective
                        .evaluate(&point.coefficients, asked)?
                        .ok_or(Error::NoValidStart)?;
                    (pace, control.is_resuming) = (Pace::default(), true);
                }
            }
        }
    }

    fn uses_curvature(&self) -> bool {
        true
    }
}

/// The point's curvature, or the nearest thing to it that can be factored.
fn positive_definite(objective: &dyn Objective, point: &Point) -> Result<Option<Symmetric>> {
    if let Some(hessian) = point.hessian.as_ref().filter(|hessian| hessian.factor().is_some()) {
        return Ok(Some(hessian.clone()));
    }
    let Some(fisher) = objective
        .evaluate(&point.coefficients, Curvature::Expected)?
        .and_then(|point| point.hessian)
    else {
        return Ok(None);
    };
    // Fisher's weights alone crawl along a concave ridge, so as little of them is taken as will do.
    let blend = |share: f64| {
        let blend = Symmetric::new(&*fisher * share + point.hessian.as_deref()? * (1.0 - share));
        blend.factor().is_some().then_some(blend)
    };
    let least = [0.03, 0.1, 0.3, 0.6]
        .into_iter()
        .find(|&share| !objective.is_canonical() && blend(share).is_some());
    Ok(least.and_then(|share| blend(1.5 * share)).or_else(|| fisher.damped()))
}

/// How fast the distance to the optimum is shrinking.
struct Pace {
    distance: f64,
    /// Steps since the last Hessian.
    age: f64,
}

impl Default for Pace {
    fn default() -> Self {
        Self { distance: f64::INFINITY, age: 0.0 }
    }
}

impl Pace {
    /// The curvature to compute at the next point.
    fn plan(&mut self, cost: f64, is_newton: bool, distance: f64, tolerance: f64) -> Curvature {
        // Newton's method squares the distance, or its own last ratio if that is slower.
        let ratio = distance / self.distance;
        let rate = if is_newton {
            distance.max(if self.age == 0.0 { ratio * ratio } else { 0.0 })
        } else if ratio > 0.0 {
            ratio
        } else {
            0.1
        };
        *self = Self { distance, age: if is_newton { 0.0 } else { self.age + 1.0 } };
        let passes_left = (tolerance / distance).ln() / rate.ln();
        // A Hessian formed far from the optimum is soon stale.
        let would_last = distance <= 0.03 || self.age > 2.0 + cost;
        if cost >= 1.0 && distance * rate <= 2.0 * tolerance {
            Curvature::Expected
        } else if cost <= Irls::CHEAP || (would_last && (rate >= 1.0 || passes_left > 3.0 + cost)) {
            Curvature::Observed
        } else {
            Curvature::None
        }
    }
}
