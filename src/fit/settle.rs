//! Running a solver, and finding out what kind of point it reached.

use super::boundary::follow_barrier;
use super::lookout::{Alarm, Lookout};
use super::rebase::{rebase, survives_rounding};
use super::separation::{Effort, Separated, Suspicion};
use super::start;
use super::verdict::{Finite, Verdict};
use crate::error::Result;
use crate::linalg::difference;
use crate::objective::Deviance;
use crate::solver::{Control, Objective, Solution, Solver, Stop};

/// How a run of a solver ended.
pub(super) enum Outcome {
    Finite(Finite),
    Separated(Separated),
}

/// What to try when a solver has stopped somewhere other than a proved optimum.
#[derive(PartialEq)]
enum Remedy {
    Barrier,
    /// Go on in better columns.
    Rebase,
    /// Go on to a tighter tolerance.
    Tighten,
    None,
}

/// Moves `theta` to the optimum, or finds that some rows have none.
pub(super) fn settle(
    solver: &dyn Solver,
    objective: &mut Deviance,
    theta: &mut Vec<f64>,
    control: &mut Control,
) -> Result<Outcome> {
    let (tolerance, likelihood) = (control.tolerance, objective.likelihood);
    let mut lookout = Lookout::new(solver, likelihood.ends.has_edge());
    let (mut is_rebased, mut rebases_left, mut tightenings) = (false, 2, 0);
    loop {
        let tighter = tolerance * 0.01f64.powi(tightenings);
        let (Solution { coefficients, stop }, alarm) =
            lookout.run(solver, objective, theta, tighter, control)?;
        let step = difference(&coefficients, lookout.earlier().unwrap_or(theta));
        *theta = coefficients;
        if let Some(Alarm::Separated(separated)) = alarm {
            return Ok(Outcome::Separated(separated));
        }

        let mut verdict = Verdict::at(objective, theta)?;
        let margin = verdict.as_ref().map_or(0.0, |verdict| verdict.evaluation.totals.margin);
        // A fixed rate that overshoots has not jammed.
        let is_jammed = matches!(alarm, Some(Alarm::Jammed))
            || (stop == Stop::Stalled && !solver.starts_from_zero());
        let needs_barrier =
            lookout.minds_the_edge && (is_jammed || margin <= 1e-7 * likelihood.scale);
        let allowed = if tightenings < 2 { 10.0 * tolerance } else { 100.0 * tolerance.max(1e-8) };
        let is_optimum = |verdict: &mut Verdict| {
            stop == Stop::Converged && !needs_barrier && verdict.distance <= allowed
        };
        if let Some(verdict) = verdict.take_if(is_optimum) {
            if is_rebased && !survives_rounding(objective, theta, &verdict.evaluation.point)? {
                return Err(control.failure(Stop::Stalled, objective.raw_coefficients(theta)));
            }
            return Ok(Outcome::Finite(verdict.interior(stop)));
        }

        let is_ill_conditioned = verdict.as_ref().is_some_and(Verdict::is_ill_conditioned);
        let has_time = control.trace.len() <= control.max_iterations;
        let was_interrupted = matches!(alarm, Some(Alarm::IllConditioned)) && has_time;
        let remedy = match stop {
            _ if needs_barrier => Remedy::Barrier,
            _ if was_interrupted => Remedy::Rebase,
            Stop::Converged | Stop::Stalled if is_ill_conditioned && rebases_left > 0 => {
                Remedy::Rebase
            }
            Stop::Converged if tightenings < 2 => Remedy::Tighten,
            _ => Remedy::None,
        };

        let is_in_doubt = verdict.as_ref().is_none_or(|verdict| verdict.distance.is_infinite());
        if is_in_doubt {
            let mut found = Suspicion::find(objective, theta, &step, Effort::Program)?;
            if found.is_none() && remedy != Remedy::Tighten && (needs_barrier || !was_interrupted) {
                found = Suspicion::find(objective, theta, &step, Effort::Thorough)?;
            }
            if let Some(separated) = found {
                return Ok(Outcome::Separated(separated));
            }
        }

        match remedy {
            Remedy::Barrier => {
                lookout.minds_the_edge = false;
                let end = follow_barrier(objective, start::constant(objective, None)?)?;
                *theta = end.theta;
                if let Some(verdict) = Verdict::at(objective, theta)?.filter(|_| end.is_on_edge) {
                    control.note(
                        objective.raw_coefficients(theta),
                        verdict.evaluation.totals.deviance,
                    )?;
                    return Ok(Outcome::Finite(verdict.on_edge()));
                }
            }
            Remedy::Rebase if is_ill_conditioned => {
                (is_rebased, rebases_left) = (true, rebases_left - i32::from(!was_interrupted));
                rebase(objective, theta)?;
            }
            // The Hessian was only indefinite.
            Remedy::Rebase => {}
            Remedy::Tighten => tightenings += 1,
            Remedy::None => {
                let finite = verdict.and_then(|verdict| match stop {
                    Stop::SmallLossChange => Some(verdict.interior(stop)),
                    _ if is_in_doubt && solver.uses_curvature() => verdict.if_flat(objective),
                    _ => None,
                });
                let stop = match stop {
                    _ if !has_time => Stop::IterationLimit,
                    Stop::Converged => Stop::Stalled,
                    stop => stop,
                };
                return finite
                    .map(Outcome::Finite)
                    .ok_or_else(|| control.failure(stop, objective.raw_coefficients(theta)));
            }
        }
    }
}
