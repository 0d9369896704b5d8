//! Optima on the edge of the mean's range.
//!
//! Backtracking jams on the first edge that it meets. A logarithmic barrier keeps every row off
//! the edge instead, and is weakened tenfold at a time. Each minimum on the way meets the
//! Karush–Kuhn–Tucker conditions to within the barrier's weight.

use super::start::is_valid;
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
    let inside = theta.clone();
    let mut changes = [vec![0.0; theta.len()], vec![0.0; theta.len()]];
    let (mut margin, mut is_closing) = (f64::INFINITY, false);
    for stage in 1..=22 {
        let weight = 0.1f64.powi(stage);
        objective.set_barrier(weight * size);
        let mut start = extrapolate(&theta, &changes, |rate| rate);
        if objective.evaluate(&start, Curvature::Observed)?.is_none() {
            start.clone_from(&theta);
        }
        let tolerance = 0.003 * (weight / survey.count.max(1.0)).sqrt();
        let solution = Irls.solve(objective, &start, &mut Control::new(tolerance, 500))?;
        let is_solved =
            solution.stop == Stop::Converged && is_valid(objective, &solution.coefficients)?;
        let Some(totals) = objective.totals().filter(|_| is_solved) else {
            // Rounding ends the path at last; an earlier failure proves nothing.
            is_closing &= stage > 9;
            break;
        };
        if stage > 1 {
            changes.swap(0, 1);
            changes[0] = difference(&solution.coefficients, &theta);
        }
        let ratio = totals.margin / margin;
        (theta, margin, is_closing) = (solution.coefficients, totals.margin, ratio < 0.7);
        if stage > 8 && (margin <= 1e-12 * scale || ratio > 0.99) {
            break;
        }
    }
    objective.set_barrier(0.0);
    let is_on_edge = is_closing && margin <= 1e-6 * scale;
    if is_on_edge {
        theta = path_end(
            objective,
            extrapolate(&theta, &changes, |rate| rate / (1.0 - rate)),
            &inside,
        )?
        .unwrap_or(theta);
    }
    Ok(PathEnd { theta, is_on_edge })
}

/// The path's `end`, drawn towards a point `inside` by just enough that rounding cannot cross the
/// edge.
fn path_end(objective: &Deviance, end: Vec<f64>, inside: &[f64]) -> Result<Option<Vec<f64>>> {
    let (basis, offset) = (&objective.frame.basis, objective.likelihood.survey.offset);
    let plain = basis.expand(objective.frame.position(&end)).into_iter().enumerate();
    let terms =
        plain.map(|(column, value)| (column, value.abs() * (1.0 + basis.centre(column).abs())));
    let room = 2.0 * f64::EPSILON * (basis.row_bound(terms) + offset.most.max(-offset.least));
    for power in -50..-32 {
        let mut theta = end.clone();
        add_scaled(&mut theta, 2f64.powi(power), &difference(inside, &end));
        if is_valid(objective, &theta)?
            && objective.totals().is_some_and(|totals| totals.margin >= room)
        {
            return Ok(Some(theta));
        }
    }
    Ok(None)
}

/// Continues the path by `share(rate)` of its latest change, for each of the rates at which
/// changes shrink: with the barrier's weight where a row presses on the edge, and with its square
/// root where a row only touches it.
fn extrapolate(
    theta: &[f64],
    [latest, earlier]: &[Vec<f64>; 2],
    share: impl Fn(f64) -> f64,
) -> Vec<f64> {
    let (fast, slow) = (0.1, 0.1f64.sqrt());
    let of_earlier = (share(fast) - share(slow)) / (1.0 / fast - 1.0 / slow);
    let mut point = theta.to_vec();
    add_scaled(&mut point, share(fast) - of_earlier / fast, latest);
    add_scaled(&mut point, of_earlier, earlier);
    point
}
