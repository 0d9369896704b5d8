//! The limited-memory BFGS method.

use super::control::Control;
use super::definition::{Solution, Solver};
use super::line_search::{ROUNDING_DISTANCE, backtrack};
use super::objective::{Curvature, Objective};
use super::secants::Secants;
use crate::error::{Error, Result};
use crate::trace::Stop;

/// Limited-memory BFGS on standardised columns, for when XᵀWX is too costly to form at each step.
///
/// With [`covariance(false)`](crate::GlmBuilder::covariance) and over 2,000 columns, the fit
/// never forms it.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Lbfgs;

impl Solver for Lbfgs {
    fn solve(
        &self,
        objective: &dyn Objective,
        start: &[f64],
        control: &mut Control,
    ) -> Result<Solution> {
        descend(objective, start, control, true)
    }
}

/// Descends on standardised columns, with the step's size taken from the last step and, if
/// `bend` is set, its direction from the last twenty.
pub(super) fn descend(
    objective: &dyn Objective,
    start: &[f64],
    control: &mut Control,
    bend: bool,
) -> Result<Solution> {
    let precondition = |gradient: &[f64]| objective.precondition(gradient);
    let mut point = objective.evaluate(start, Curvature::None)?.ok_or(Error::NoValidStart)?;
    let (mut secants, none) = (Secants::new(if bend { 20 } else { 1 }), Secants::new(0));
    let mut scale = 1.0;
    let stop = loop {
        let stop = control.record(objective, &point)?;
        let steepest = none.step(&point.gradient, 1.0, precondition);
        let distance = objective.distance(&point, &steepest);
        // The gradient understates the distance by up to the condition number.
        if distance <= 0.01 * control.tolerance() && stop != Some(Stop::Cancelled) {
            break Stop::Converged;
        }
        if let Some(stop) = stop {
            break stop;
        }
        let step = if bend { &secants } else { &none }.step(&point.gradient, scale, precondition);
        let mut next = backtrack(objective, &point, &step, Curvature::None)?;
        if next.is_none() && (scale != 1.0 || !secants.is_empty()) {
            secants.clear();
            next = backtrack(objective, &point, &steepest, Curvature::None)?;
        }
        let Some(next) = next else {
            break if distance <= ROUNDING_DISTANCE { Stop::Converged } else { Stop::Stalled };
        };
        secants.push(&point, &next);
        // Where the objective is concave, longer steps do better.
        scale = secants.scale(precondition).unwrap_or(2.0 * scale);
        point = next;
    };
    Ok(Solution { coefficients: point.coefficients, stop })
}
