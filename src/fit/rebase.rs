//! New columns for a fit whose working weights have made the old ones ill conditioned.

use super::aliasing::Columns;
use super::start;
use crate::error::Result;
use crate::objective::{Deviance, Position, Weigh};
use crate::solver::{Curvature, Objective, Point};

/// Whether the raw coefficients, as doubles, still give the fit at `theta`.
pub(super) fn survives_rounding(
    objective: &Deviance,
    theta: &[f64],
    point: &Point,
) -> Result<bool> {
    let frame = objective.frame.plain();
    let rounded = frame.coordinates(&objective.frame.raw(theta));
    let plain =
        Deviance::new(objective.likelihood, objective.rows, frame, objective.shape.clone(), true);
    let again = plain.evaluate(&rounded, Curvature::None)?;
    Ok(again.is_some_and(|again| again.value - point.value <= 1e-8 * point.unit.max(point.value)))
}

/// Makes the columns well conditioned under the working weights, which can differ from the prior
/// ones by many orders of magnitude.
pub(super) fn rebase(objective: &mut Deviance, theta: &mut Vec<f64>) -> Result<()> {
    let (likelihood, rows, old) = (objective.likelihood, objective.rows, &objective.frame);
    let coefficients = old.basis.expand(old.position(theta));
    let weigh = Weigh::Working(Position { coefficients, directions: Vec::new() });
    let mut frame = old.plain();
    if let Ok((shape, lost)) =
        (Columns { rows, weigh: Some((likelihood, &weigh)), with_gram: true })
            .orthogonalise(&mut frame, 0.0)
        && lost.is_empty()
    {
        let rebased = frame.coordinates(&old.raw(theta));
        let fresh = Deviance::new(likelihood, rows, frame, shape, objective.shows_intercept);
        if start::is_valid(&fresh, &rebased)? {
            (*objective, *theta) = (fresh, rebased);
        }
    }
    Ok(())
}
