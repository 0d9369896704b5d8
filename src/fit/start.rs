//! Points to start from.

use crate::design::Gram;
use crate::error::{Error, Result};
use crate::linalg::{Cholesky, Constraint, SparseVector, add_scaled, maximise};
use crate::objective::{Block, Cost, Deviance, Scratch, Summary};
use crate::simd::Lane;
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
    } else if let Some(factor) = objective.shape.gram.as_deref().and_then(Cholesky::new) {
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
    let (frame, basis) = (&objective.frame, &objective.frame.basis);
    let origin = frame.origin_by_slot();
    let visit = |summary: &mut Summary, block: &Block, scratch: &mut Scratch| {
        block.linear_predictor(&origin, &mut scratch.eta);
        summary.merge(Summary::new(&scratch.eta, block.weights));
    };
    objective.rows.fold(basis, Cost::new(basis, false), || Summary::EMPTY, visit, Summary::merge)
}

/// A point whose every η is well inside its range, by linear program. Each round adds the worst
/// row of each block, so the rows are never all held at once.
fn feasible(objective: &Deviance) -> Result<Option<Vec<f64>>> {
    let (likelihood, frame, size) =
        (objective.likelihood, &objective.frame, objective.frame.dimension());
    let (ends, basis) = (likelihood.ends, &frame.basis);
    let units: Vec<_> =
        objective.shape.largest.iter().map(|largest| likelihood.scale / largest).collect();
    let origin = frame.origin_by_slot();
    let mut goal = vec![0.0; size + 1];
    goal[size] = 1.0;
    let mut constraints = Vec::new();
    // The program's answer is a corner of its box, so the box is kept as small as will do.
    for reach in (0..=10).map(|power| 4f64.powi(power)) {
        let mut bounds = vec![(-reach, reach); size];
        bounds.push((0.0, 0.25));
        let (mut theta, mut margin) = (vec![0.0; size], 0.25);
        for _ in 0..100 + 20 * size {
            let slots = basis.by_slot(&frame.position(&theta));
            let visit = |worst: &mut Vec<Constraint>, block: &Block, scratch: &mut Scratch| {
                block.linear_predictor(&slots, &mut scratch.eta);
                let rows = (0..block.y.len()).filter(|&row| block.weights[row] > 0.0);
                let gaps = rows.flat_map(|row| {
                    [(1.0, ends.low), (-1.0, ends.high)]
                        .map(|(sign, edge)| (sign * (scratch.eta[row] - edge), row, sign, edge))
                });
                let nearest = gaps.min_by(|a, b| a.0.total_cmp(&b.0));
                let Some((_, row, sign, edge)) =
                    nearest.filter(|nearest| nearest.0 < 0.5 * margin * likelihood.scale)
                else {
                    return;
                };
                block.linear_predictor(&origin, &mut scratch.eta);
                let mut values = vec![0.0; basis.slots()];
                block.x.for_each_in_row(row, |slot, value| {
                    values[slot] = sign * value / likelihood.scale
                });
                let terms = frame
                    .gather(&values)
                    .into_iter()
                    .zip(&units)
                    .map(|(value, unit)| value * unit)
                    .chain([-1.0]);
                let terms: SparseVector = terms.enumerate().filter(|term| term.1 != 0.0).collect();
                worst.push(Constraint {
                    terms,
                    least: sign * (edge - scratch.eta[row]) / likelihood.scale,
                });
            };
            let worst = objective.rows.fold(
                basis,
                Cost::new(basis, false),
                Vec::new,
                visit,
                |all, more| all.extend(more),
            )?;
            if worst.is_empty() {
                return Ok(Some(theta));
            }
            constraints.extend(worst);
            let Some(z) = maximise(&goal, &bounds, &constraints).filter(|z| z[size] > 1e-7) else {
                break;
            };
            (theta, margin) = (z.iter().zip(&units).map(|(z, unit)| z * unit).collect(), z[size]);
        }
    }
    Ok(None)
}

/// Where undamped Fisher scoring leads from means equal to the responses. That is the customary
/// path, and where the likelihood has several maxima it can find another.
pub(super) fn from_responses(objective: &Deviance, steps: usize) -> Result<Option<Vec<f64>>> {
    let (likelihood, frame) = (objective.likelihood, &objective.frame);
    let (basis, range) = (&frame.basis, likelihood.family.range());
    let origin = frame.origin_by_slot();
    let visit = |(gram, target): &mut (Gram, Vec<f64>), block: &Block, scratch: &mut Scratch| {
        block.linear_predictor(&origin, &mut scratch.eta);
        let mut responses = scratch.eta.clone();
        for ((eta, &y), weight) in scratch.eta.iter_mut().zip(block.y).zip(block.weights) {
            let mu = if range.1 == 1.0 {
                (weight * y + 0.5) / (weight + 1.0)
            } else if y == range.0 {
                y + 0.1
            } else {
                y
            };
            *eta = likelihood.link.link(mu);
        }
        likelihood.terms(block.y, scratch);
        let weights = &mut scratch.terms.expected;
        for (row, weight) in block.weights.iter().enumerate() {
            let pull = weight.times(
                weights[row] * (scratch.eta[row] - responses[row]) + scratch.terms.score[row],
            );
            (weights[row], responses[row]) =
                if pull.is_finite() { (weight.times(weights[row]), pull) } else { (0.0, 0.0) };
        }
        gram.add(&block.x, weights);
        block.x.add_transposed_product(&responses, target);
    };
    let new = || (Gram::new(basis), vec![0.0; basis.slots()]);
    let (gram, target) =
        objective.rows.fold(basis, Cost::new(basis, true), new, visit, |sums, other| {
            sums.0.merge(&other.0);
            add_scaled(&mut sums.1, 1.0, &other.1);
        })?;
    let Some(factor) = Cholesky::new(&gram.select(basis, &frame.free)) else { return Ok(None) };
    let (mut theta, mut valid) = (factor.solve(&frame.gather(&target)), None::<Vec<f64>>);
    for _ in 0..steps {
        let Some(point) = objective.evaluate(&theta, Curvature::Expected)? else {
            let Some(valid) = &valid else { break };
            theta.iter_mut().zip(valid).for_each(|(value, valid)| *value = 0.5 * (*value + valid));
            continue;
        };
        let Some(factor) = point.hessian.as_deref().and_then(Cholesky::new) else { break };
        let step = factor.solve(&point.gradient);
        valid = Some(theta.clone());
        if objective.distance(&point, &step) < 1e-3 {
            break;
        }
        add_scaled(&mut theta, -1.0, &step);
    }
    Ok(valid)
}
