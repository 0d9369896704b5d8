//! The backtracking that every solver shares.

use super::objective::{Curvature, Objective, Point};
use crate::error::Result;
use crate::linalg::{add_scaled, dot};

/// A step that has stopped helping within this distance of the optimum is lost in rounding.
pub(super) const ROUNDING_DISTANCE: f64 = 1e-6;

/// Moves along `step`, shortened until the point is valid and lower. `None` if it never is.
pub(super) fn backtrack(
    objective: &dyn Objective,
    from: &Point,
    step: &[f64],
    curvature: Curvature,
) -> Result<Option<Point>> {
    let slope = dot(&from.gradient, step);
    if slope >= 0.0 || !slope.is_finite() {
        return Ok(None);
    }
    let mut length = 1.0;
    for trial in 0..100 {
        let mut coefficients = from.coefficients.clone();
        add_scaled(&mut coefficients, length, step);
        if coefficients == from.coefficients {
            break;
        }
        // A step from a flat stretch can be too long by many orders of magnitude.
        let mut shrink = 0.5f64.powi(1 + trial / 4);
        if let Some(point) = objective.evaluate(&coefficients, curvature)? {
            let rise = point.value - from.value;
            // Where rounding hides the change in value, the slopes still tell it.
            let is_level = rise.abs() <= from.noise;
            let fall =
                if is_level { -0.5 * length * (slope + dot(&point.gradient, step)) } else { -rise };
            if fall >= -1e-4 * length * slope {
                let value = if is_level { point.value.min(from.value) } else { point.value };
                return Ok(Some(Point { value, ..point }));
            }
            let parabola = 0.5 * length * slope / (fall + length * slope);
            shrink *= 2.0 * parabola.clamp(0.2, 0.5);
        }
        length *= if shrink > 0.0 { shrink } else { 0.1 };
    }
    Ok(None)
}
