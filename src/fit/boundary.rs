//! Optima on the edge of the mean's range.
//!
//! Backtracking jams on the first edge that it meets. A logarithmic barrier keeps every row off
//! the edge instead, and is weakened tenfold at a time. Each minimum on the way meets the
//! Karush–Kuhn–Tucker conditions to within the barrier's weight.

use crate::error::Result;
use crate::linalg::{add_scaled, difference};
use crate::objective::Deviance;
use crate::solver::{Control, Curvature, Irls, Objective, Solver, Stop};

/// Where the barrier's path led.
pub(super) struct PathEnd {
    pub theta: Vec<f64>,
    /// Whether rows closed on the edge as the barrier weakened. If not, the optimum is inside.
    pub is_on_edge: bool,
}

/// Follows the path from a point well inside the range.
pub(super) fn follow_barrier(objective: &mut Deviance, mut theta: Vec<f64>) -> Result<PathEnd> {
    let (scale, survey) = (objective.likelihood.scale, objective.likelihood.survey);
    objective.evaluate(&theta, Curvature::None)?;
    let size =
        objective.totals().map_or(1.0, |totals| totals.deviance.max(1e-6 * totals.square_size))
            / survey.weight;
    let (mut change, mut margin, mut is_closing) = (vec![0.0; theta.len()], f64::INFINITY, false);
    for stage in 1..=22 {
        let weight = 0.1f64.powi(stage);
        objective.set_barrier(weight * size);
        // Near its end the path is straight in the barrier's weight.
        let mut start = theta.clone();
        add_scaled(&mut start, 0.1, &change);
        if objective.evaluate(&start, Curvature::Observed)?.is_none() {
            start.clone_from(&theta);
        }
        let tolerance = 0.01 * (weight / survey.count.max(1.0)).sqrt();
        let solution = Irls.solve(objective, &start, &mut Control::new(tolerance, 200))?;
        let is_valid = objective.evaluate(&solution.coefficients, Curvature::None)?.is_some();
        let Some(totals) =
            objective.totals().filter(|_| is_valid && solution.stop == Stop::Converged)
        else {
            // Rounding ends the path at last; an earlier failure proves nothing.
            is_closing &= stage > 9;
            break;
        };
        if stage > 1 {
            change = difference(&solution.coefficients, &theta);
        }
        let ratio = totals.margin / margin;
        (theta, margin, is_closing) = (solution.coefficients, totals.margin, ratio < 0.7);
        if stage > 8 && (margin <= 1e-12 * scale || (ratio > 0.99 && margin > 1e-8 * scale)) {
            break;
        }
        if margin <= 1e-9 * scale && !is_closing && stage > 12 {
            is_closing = ratio < 0.99 || margin <= 1e-11 * scale;
            break;
        }
    }
    objective.set_barrier(0.0);
    Ok(PathEnd { theta, is_on_edge: is_closing && margin <= 1e-6 * scale })
}
