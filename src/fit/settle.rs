//! Running a solver, and finding out what kind of point it reached.

use ndarray::Array2;

use super::aliasing::Columns;
use super::boundary::follow_barrier;
use super::separation::{Separated, Suspicion, can_solve};
use super::start;
use crate::error::Result;
use crate::linalg::{Cholesky, difference, dot};
use crate::objective::{Block, Deviance, Evaluation, Scratch};
use crate::simd::Lane;
use crate::solver::{Control, Curvature, Objective, Point, Solution, Solver, Stop};

/// The information at a fit may magnify rounding by this much, which leaves nine digits.
const LARGEST_INFLATION: f64 = 1e7;

/// How a run of a solver ended.
pub(super) enum Outcome {
    Finite(Finite),
    Separated(Separated),
}

/// A point at which to report the fit.
pub(super) struct Finite {
    pub deviance: f64,
    pub pearson: f64,
    /// A, where AAᵀ is the inverse of the information in θ.
    pub root: Option<Array2<f64>>,
    pub is_on_edge: bool,
    pub stop: Stop,
}

/// What the exact information says of a point.
struct Verdict {
    evaluation: Evaluation,
    root: Option<Array2<f64>>,
    /// The distance to the optimum; infinite unless the maximum is proved finite.
    distance: f64,
}

impl Verdict {
    fn at(objective: &Deviance, theta: &[f64]) -> Result<Option<Self>> {
        let Some(evaluation) = objective.information(theta)? else { return Ok(None) };
        let point = &evaluation.point;
        let (step, root) = match &point.hessian {
            None => (Some(objective.precondition(&point.gradient)), None),
            Some(information) => {
                let factor = Cholesky::new(information);
                let root = factor
                    .as_ref()
                    .and_then(|factor| factor.accurate_inverse_root(LARGEST_INFLATION));
                (
                    factor.filter(|_| root.is_some()).map(|factor| factor.solve(&point.gradient)),
                    root,
                )
            }
        };
        // Under separation a Newton step moves some row by about its score over its weight. No
        // link makes that as small as this before the score underflows, and a row lost to
        // underflow can hide only in a direction in which the information is singular.
        let is_finite = |step: &Vec<f64>| {
            !objective.likelihood.ends.can_diverge()
                || objective.relative_movement(theta, step) <= 1e-4
        };
        let distance =
            step.filter(is_finite).map_or(f64::INFINITY, |step| objective.distance(point, &step));
        Ok(Some(Self { evaluation, root, distance }))
    }

    /// Accepts a point at which the only rows that could still tell it apart from its neighbours
    /// have underflowed. The coefficients concerned get vast standard errors.
    fn if_flat(self, objective: &Deviance) -> Option<Outcome> {
        let Evaluation { point, totals, .. } = &self.evaluation;
        let factor = Cholesky::damped(point.hessian.as_deref()?)?;
        let is_level = dot(&point.gradient, &factor.solve(&point.gradient)) <= 1e-16 * point.unit;
        let (ends, y) = (objective.likelihood.ends, objective.likelihood.survey.y);
        // Where a row can be stranded far from its response at a finite cost, flat is not best.
        let strands = |y| {
            ends.escape(y).is_none() && ends.drift(objective.likelihood.family, y, 1.0).is_some()
        };
        let can_escape = [y.least, y.most].into_iter().any(|y| ends.escape(y).is_some());
        let is_proved = totals.is_concave
            && can_escape
            && !strands(y.most)
            && can_solve(point.gradient.len(), objective.rows);
        (is_level && is_proved).then(|| {
            Self { root: Some(factor.inverse_root()), ..self }.finite(Stop::Converged, false)
        })
    }

    fn finite(self, stop: Stop, is_on_edge: bool) -> Outcome {
        let totals = self.evaluation.totals;
        let root = self.root.filter(|_| !is_on_edge);
        Outcome::Finite(Finite {
            deviance: totals.deviance.max(0.0),
            pearson: totals.pearson,
            root,
            is_on_edge,
            stop,
        })
    }
}

/// Signs, along a solver's path, that it will never arrive.
struct Lookout {
    /// The last three points, and their values.
    recent: Vec<(Vec<f64>, f64)>,
    first_value: f64,
    count: usize,
    /// The count at which to look again. It doubles, which bounds the cost of false alarms.
    next_look: usize,
    minds_the_edge: bool,
    is_jammed: bool,
    /// The count at which to look at the conditioning again.
    next_review: usize,
    separated: Option<Separated>,
}

impl Lookout {
    fn see(&mut self, objective: &Deviance, point: &Point) -> Result<bool> {
        self.count += 1;
        if self.count == 1 {
            self.first_value = point.value;
        }
        if let Some(hessian) = point.hessian.as_deref().filter(|_| self.count >= self.next_review) {
            self.next_review = self.count * 3 / 2;
            if Cholesky::new(hessian)
                .and_then(|factor| factor.accurate_inverse_root(1e12))
                .is_none()
            {
                return Ok(true);
            }
        }
        if self.count + 3 <= self.next_look {
            return Ok(false);
        }
        self.recent.drain(..self.recent.len().saturating_sub(2));
        self.recent.push((point.coefficients.clone(), point.value));
        let [(first, _), (second, before), (third, value)] = &self.recent[..] else {
            return Ok(false);
        };
        let margin = objective.totals().map_or(f64::INFINITY, |totals| totals.margin);
        self.is_jammed = self.minds_the_edge && margin <= 1e-5 * objective.likelihood.scale;

        let (earlier, later) = (
            objective.movement(&difference(second, first)),
            objective.movement(&difference(third, second)),
        );
        let is_flat = before - value <= 1e-3 * value || *value <= 1e-3 * self.first_value;
        if is_flat && later >= 0.5 * earlier && later >= 1e-3 * objective.likelihood.scale {
            self.next_look = 2 * self.count;
            self.separated = Suspicion::find(objective, third, &difference(third, first), false)?;
            self.recent.clear();
        }
        Ok(self.is_jammed || self.separated.is_some())
    }

    fn run(
        &mut self,
        solver: &dyn Solver,
        objective: &Deviance,
        theta: &[f64],
        control: &mut Control,
    ) -> Result<Solution> {
        let mut watch = |point: &Point| self.see(objective, point);
        let trace = std::mem::take(&mut control.trace);
        let mut watched =
            Control { watch: Some(&mut watch), is_resuming: !trace.is_empty(), trace, ..*control };
        let solution = solver.solve(objective, theta, &mut watched);
        control.trace = watched.trace;
        let solution = solution?;
        crate::Error::check_length(
            "the solver's coefficients",
            solution.coefficients.len(),
            theta.len(),
            "free coefficient",
        )?;
        Ok(solution)
    }
}

/// Moves `theta` to the optimum, or finds that some rows have none.
pub(super) fn settle(
    solver: &dyn Solver,
    objective: &mut Deviance,
    theta: &mut Vec<f64>,
    control: &mut Control,
) -> Result<Outcome> {
    let (tolerance, likelihood) = (control.tolerance, objective.likelihood);
    let mut lookout = Lookout {
        recent: Vec::new(),
        first_value: 0.0,
        count: 0,
        next_look: if solver.uses_curvature() { 7 } else { 50 },
        minds_the_edge: likelihood.ends.has_edge(),
        is_jammed: false,
        next_review: 25,
        separated: None,
    };
    let (mut is_rebased, mut rebases, mut retries) = (false, 0, 0);
    loop {
        control.tolerance = tolerance * 0.01f64.powi(retries);
        let Solution { coefficients, stop } = lookout.run(solver, objective, theta, control)?;
        control.tolerance = tolerance;
        let step =
            difference(&coefficients, lookout.recent.first().map_or(&*theta, |recent| &recent.0));
        *theta = coefficients;
        if let Some(separated) = lookout.separated.take() {
            return Ok(Outcome::Separated(separated));
        }

        let mut verdict = Verdict::at(objective, theta)?;
        let is_near_edge = verdict
            .as_ref()
            .is_none_or(|verdict| verdict.evaluation.totals.margin <= 1e-7 * likelihood.scale);
        // A fixed rate that overshoots has not jammed.
        let is_stalled = stop == Stop::Stalled && !solver.starts_from_zero();
        let needs_barrier =
            lookout.minds_the_edge && (lookout.is_jammed || is_near_edge || is_stalled);
        let allowed = if retries < 2 { 10.0 * tolerance } else { 100.0 * tolerance.max(1e-8) };
        if let Some(verdict) = verdict.take_if(|verdict| {
            stop == Stop::Converged && !needs_barrier && verdict.distance <= allowed
        }) {
            if is_rebased && !survives_rounding(objective, theta, &verdict.evaluation.point)? {
                return Err(control.failure(Stop::Stalled, objective.raw_coefficients(theta)));
            }
            return Ok(verdict.finite(stop, false));
        }

        let is_ill_conditioned = objective.shape.gram.is_some()
            && verdict.as_ref().is_some_and(|verdict| verdict.root.is_none());
        let is_reviewed = stop == Stop::Cancelled
            && lookout.count * 3 / 2 == lookout.next_review
            && control.trace.len() <= control.max_iterations;
        let can_rebase =
            is_ill_conditioned && rebases < 2 && matches!(stop, Stop::Converged | Stop::Stalled);
        let can_retry = stop == Stop::Converged && retries < 2;
        let is_last_chance = needs_barrier || (!is_reviewed && (!can_retry || is_ill_conditioned));
        let is_in_doubt = verdict.as_ref().is_none_or(|verdict| verdict.distance.is_infinite());
        for is_thorough in [false, true]
            .into_iter()
            .filter(|&is_thorough| is_in_doubt && (is_last_chance || !is_thorough))
        {
            if let Some(separated) = Suspicion::find(objective, theta, &step, is_thorough)? {
                return Ok(Outcome::Separated(separated));
            }
        }

        if needs_barrier {
            (lookout.minds_the_edge, lookout.is_jammed) = (false, false);
            let end = follow_barrier(objective, start::constant(objective, None)?)?;
            *theta = end.theta;
            if let Some(verdict) = Verdict::at(objective, theta)?.filter(|_| end.is_on_edge) {
                control.is_resuming = false;
                control.record(objective, &verdict.evaluation.point)?;
                return Ok(verdict.finite(Stop::Converged, true));
            }
        } else if is_reviewed || can_rebase {
            rebases += usize::from(can_rebase);
            if is_ill_conditioned {
                is_rebased = true;
                rebase(objective, theta)?;
            }
        } else if can_retry {
            retries += 1;
        } else {
            let outcome = verdict.and_then(|verdict| match stop {
                Stop::SmallLossChange => Some(verdict.finite(stop, false)),
                _ if is_in_doubt && solver.uses_curvature() => verdict.if_flat(objective),
                _ => None,
            });
            let stop = if stop == Stop::Converged { Stop::Stalled } else { stop };
            return outcome.ok_or_else(|| control.failure(stop, objective.raw_coefficients(theta)));
        }
        lookout.recent.clear();
    }
}

/// Whether the raw coefficients, as doubles, still give the fit at `theta`.
fn survives_rounding(objective: &Deviance, theta: &[f64], point: &Point) -> Result<bool> {
    let frame = objective.frame.plain();
    let rounded = frame.coordinates(&objective.frame.raw(theta));
    let plain =
        Deviance::new(objective.likelihood, objective.rows, frame, objective.shape.clone(), true);
    let again = plain.evaluate(&rounded, Curvature::None)?;
    Ok(again.is_some_and(|again| again.value - point.value <= 1e-8 * point.unit.max(point.value)))
}

/// Makes the columns well conditioned under the working weights, which can differ from the prior
/// ones by many orders of magnitude.
fn rebase(objective: &mut Deviance, theta: &mut Vec<f64>) -> Result<()> {
    let (likelihood, rows, old) = (objective.likelihood, objective.rows, &objective.frame);
    let position = old.basis.expand(old.position(theta));
    let weigh = |block: &Block, scratch: &mut Scratch, weights: &mut [f64]| {
        block.linear_predictor(&block.x.basis.by_slot(&position), &mut scratch.eta);
        likelihood.terms(block.y, scratch);
        weights
            .iter_mut()
            .zip(&*scratch.terms.expected)
            .for_each(|(weight, &expected)| *weight = weight.times(expected));
    };
    let mut frame = old.plain();
    if let Ok((shape, lost)) =
        (Columns { rows, weigh: Some(&weigh), with_gram: true }).orthogonalise(&mut frame, 0.0)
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
