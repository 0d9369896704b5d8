//! Points to start from.

use super::start_passes::{FromResponses, HeldPart, NearestToEdge};
use crate::error::{Error, Result};
use crate::linalg::{Cholesky, Symmetric, add_scaled, maximise};
use crate::objective::{Deviance, Summary};
use crate::solver::{Curvature, Objective};

pub(super) fn is_valid(objective: &Deviance, theta: &[f64]) -> Result<bool> {
    Ok(objective.evaluate(theta, Curvature::None)?.is_some())
}

/// A valid point that gives every row nearly the same mean. `intercept` is the null model's.
pub(super) fn constant(objective: &Deviance, intercept: Option<f64>) -> Result<Vec<f64>> {
    let (likelihood, frame) = (objective.likelihood, &objective.frame);
    let mut unit = vec![0.0; frame.dimension()];
    let offset =
        if frame.is_held_at_zero() { likelihood.survey.offset } else { held_part(objective)? };
    if frame.has_intercept() {
        unit[0] = 1.0;
    } else if let Some(factor) = objective.shape.gram.as_ref().and_then(Symmetric::factor) {
        unit = factor.solve(&objective.shape.sums);
    }
    let offsets = [offset.sum / likelihood.survey.weight, offset.most, offset.least];
    let levels =
        intercept.into_iter().chain(offsets.map(|offset| likelihood.centre - offset)).chain([0.0]);
    let is_sure = frame.has_intercept()
        && frame.is_held_at_zero()
        && (intercept.is_some() || offset.least == offset.most);
    for level in levels {
        let theta: Vec<_> = unit.iter().map(|part| part * level).collect();
        if is_sure || is_valid(objective, &theta)? {
            return Ok(theta);
        }
    }
    objective.rows.data.check_predictors()?;
    let theta = if likelihood.ends.has_edge() { feasible(objective)? } else { None };
    match theta {
        Some(theta) if is_valid(objective, &theta)? => Ok(theta),
        _ => Err(Error::NoValidStart),
    }
}

/// The part of η that no free coefficient changes: the offset and the held columns.
fn held_part(objective: &Deviance) -> Result<Summary> {
    let Deviance { likelihood, rows, frame, .. } = objective;
    rows.run(likelihood, &frame.basis, &HeldPart { origin: frame.origin_by_slot() })
}

/// A point whose every η is well inside its range, by linear program. Each round adds some of the
/// worst rows, so the rows are never all held at once.
fn feasible(objective: &Deviance) -> Result<Option<Vec<f64>>> {
    let (likelihood, frame, size) =
        (objective.likelihood, &objective.frame, objective.frame.dimension());
    let basis = &frame.basis;
    let units: Vec<_> =
        objective.shape.largest.iter().map(|largest| likelihood.scale / largest).collect();
    let mut goal = vec![0.0; size + 1];
    goal[size] = 1.0;
    let (mut constraints, mut failure) = (Vec::new(), None);
    // The program's answer is a corner of its box, so the box is kept as small as will do.
    for reach in (0..=10).map(|power| 4f64.powi(power)) {
        let mut bounds = vec![(-reach, reach); size];
        bounds.push((0.0, 0.25));
        let (mut theta, mut margin) = (vec![0.0; size], 0.25);
        for _ in 0..100 + 20 * size {
            let nearest = NearestToEdge {
                position: basis.by_slot(&frame.position(&theta)),
                origin: frame.origin_by_slot(),
                units: frame
                    .free
                    .iter()
                    .map(|&column| basis.slot(column))
                    .zip(units.clone())
                    .collect(),
                within: 0.5 * margin * likelihood.scale,
            };
            let worst = objective.rows.run(likelihood, basis, &nearest)?;
            if worst.is_empty() {
                return Ok(Some(theta));
            }
            constraints.extend(worst.into_iter().map(|(_, constraint)| constraint));
            let found = maximise(&goal, &bounds, &constraints);
            let z = match found {
                Ok(Some(z)) if z[size] > 1e-7 => z,
                _ => {
                    failure = found.err();
                    break;
                }
            };
            (theta, margin) = (z.iter().zip(&units).map(|(z, unit)| z * unit).collect(), z[size]);
        }
    }
    // The last box holds all the others, so only its answer counts.
    failure.map_or(Ok(None), Err)
}

/// Where undamped Fisher scoring leads from means equal to the responses. That is the customary
/// path, and where the likelihood has several maxima it can find another.
pub(super) fn from_responses(objective: &Deviance, steps: usize) -> Result<Option<Vec<f64>>> {
    let (likelihood, frame) = (objective.likelihood, &objective.frame);
    let (basis, pass) = (&frame.basis, FromResponses { origin: frame.origin_by_slot() });
    let (gram, target) = objective.rows.run(likelihood, basis, &pass)?;
    let Some(factor) = Cholesky::new(&gram.select(basis, &frame.free)) else { return Ok(None) };
    let (mut theta, mut valid) = (factor.solve(&frame.gather(&target)), None::<Vec<f64>>);
    for _ in 0..steps {
        let Some(point) = objective.evaluate(&theta, Curvature::Expected)? else {
            let Some(valid) = &valid else { break };
            theta.iter_mut().zip(valid).for_each(|(value, valid)| *value = 0.5 * (*value + valid));
            continue;
        };
        let Some(factor) = point.hessian.as_ref().and_then(Symmetric::factor) else { break };
        let step = factor.solve(&point.gradient);
        valid = Some(theta.clone());
        if objective.distance(&point, &step) < 1e-3 {
            break;
        }
        add_scaled(&mut theta, -1.0, &step);
    }
    Ok(valid)
}
