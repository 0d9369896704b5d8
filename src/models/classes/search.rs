//! The search for the maximum of a likelihood for classes, finite or not.

use std::cell::RefCell;

use ndarray::Array2;

use super::objective::ClassDeviance;
use super::problem::Problem;
use super::separation::{self, Separated};
use super::{multinomial, ordinal};
use crate::error::{Error, Result};
use crate::fit::Settings;
use crate::linalg::{Cholesky, add_scaled, difference};
use crate::solver::{Control, Curvature, Irls, Iterate, Objective, Point, Solver, Stop};

/// A maximum, or the limit in which the likelihood reaches its supremum.
pub(super) struct Maximum {
    /// The fit to the margins that are not separated, with zero for what they leave open.
    pub parameters: Vec<f64>,
    /// A, where AAᵀ is the covariance of the raw coefficients.
    pub root: Array2<f64>,
    pub deviance: f64,
    pub separated: Option<Separated>,
    pub trace: Vec<Iterate>,
}

/// Runs the solver, setting separated margins aside until the rest have a maximum.
pub(super) fn maximise(problem: Problem, settings: &Settings) -> Result<Maximum> {
    let start = if problem.layout.is_ordinal { ordinal::start } else { multinomial::start };
    let (mut parameters, mut separated) = (start(&problem), None::<Separated>);
    let mut trace = Vec::new();
    loop {
        let mut free: Vec<_> = (0..parameters.len()).collect();
        for open in separated.iter().flat_map(|separated| &separated.open) {
            let multiple = parameters[open.parameter];
            add_scaled(&mut parameters, -multiple, &open.vector);
            free.retain(|&index| index != open.parameter);
        }
        let theta: Vec<_> = free.iter().map(|&index| parameters[index]).collect();
        let direction = separated.as_ref().map(|separated| &separated.direction);
        let objective = ClassDeviance { problem, direction, free, informed: RefCell::new(None) };

        let mut lookout = Lookout::new(&objective, separated.as_ref());
        let mut watch = |point: &Point| lookout.see(point);
        let mut control = Control {
            observer: settings.observer,
            watch: Some(&mut watch),
            is_resuming: !trace.is_empty(),
            trace,
            ..Control::new(settings.tolerance, settings.max_iterations.unwrap_or(200))
        };
        let (theta, stop) = if theta.is_empty() {
            (theta, Stop::Converged)
        } else {
            let solution = Irls.solve(&objective, &theta, &mut control)?;
            (solution.coefficients, solution.stop)
        };
        trace = control.trace;
        parameters = objective.parameters(&theta);

        if lookout.found.is_none() {
            let (value, factor) = information(&objective, &theta)?;
            let factor = factor.filter(|_| stop == Stop::Converged);
            // A margin whose probability has underflowed can hide only where the information is singular.
            let root = factor.as_ref().and_then(|factor| factor.accurate_inverse_root(1e7));
            if root.is_none() && !theta.is_empty() {
                lookout.look(&theta, true)?;
            }
            if lookout.found.is_none() {
                let root = root.or_else(|| factor.as_ref().map(Cholesky::inverse_root));
                let Some(root) = root.or_else(|| theta.is_empty().then(|| Array2::zeros((0, 0))))
                else {
                    let stop = if stop == Stop::Converged { Stop::Stalled } else { stop };
                    let mut control = Control { trace, ..Control::new(0.0, 0) };
                    return Err(control.failure(stop, objective.raw_coefficients(&theta)));
                };
                let root = raw_root(&objective, &root);
                return Ok(Maximum { parameters, root, deviance: 2.0 * value, separated, trace });
            }
        }
        separated = lookout.found;
    }
}

/// The value and the factored Hessian at θ, or at the solver's last point if that is too near to differ.
fn information(objective: &ClassDeviance, theta: &[f64]) -> Result<(f64, Option<Cholesky>)> {
    let is_near =
        |point: &Point| objective.movement(&difference(theta, &point.coefficients)) <= 1e-7;
    let point = match objective.informed.take().filter(is_near) {
        Some(point) => point,
        None => objective.evaluate(theta, Curvature::Observed)?.ok_or(Error::Overflow)?,
    };
    let hessian = point.hessian.filter(|_| !theta.is_empty());
    Ok((point.value.max(0.0), hessian.as_deref().and_then(Cholesky::new)))
}

fn raw_root(objective: &ClassDeviance, root: &Array2<f64>) -> Array2<f64> {
    let mut raw = Array2::zeros((objective.problem.raw_layout().len(), root.ncols()));
    for (mut out, column) in raw.columns_mut().into_iter().zip(root.columns()) {
        let parameters = objective.parameters(&column.to_vec());
        out.assign(&ndarray::aview1(&objective.problem.raw(&parameters)));
    }
    raw
}

/// Watches the solver's path for steps that stay long after the value has levelled off.
struct Lookout<'a> {
    objective: &'a ClassDeviance<'a>,
    known: Option<&'a Separated>,
    path: Vec<(Vec<f64>, f64)>,
    /// The length of path at which to look again. It doubles, which bounds the cost of false alarms.
    next_look: usize,
    found: Option<Separated>,
}

impl<'a> Lookout<'a> {
    fn new(objective: &'a ClassDeviance<'a>, known: Option<&'a Separated>) -> Self {
        Self { objective, known, path: Vec::new(), next_look: 9, found: None }
    }

    fn see(&mut self, point: &Point) -> Result<bool> {
        self.path.push((point.coefficients.clone(), point.value));
        if let [(_, start), .., (first, _), (second, before), (third, value)] = &self.path[..]
            && self.path.len() >= self.next_look
        {
            let moved = |to, from| self.objective.movement(&difference(to, from));
            let is_flat = before - value <= 1e-3 * value || *value <= 1e-3 * start;
            if is_flat && moved(third, second) >= (0.5 * moved(second, first)).max(1e-3) {
                self.next_look = 2 * self.path.len();
                self.look(&point.coefficients, false)?;
            }
        }
        Ok(self.found.is_some())
    }

    fn look(&mut self, theta: &[f64], is_last_chance: bool) -> Result<()> {
        let objective = self.objective;
        let earlier = self.path.iter().rev().take(3).next_back().map_or(theta, |(from, _)| from);
        let position = objective.parameters(theta);
        let step = objective.parameters(&difference(theta, earlier));
        self.found =
            separation::find(&objective.problem, self.known, position, step, is_last_chance)?;
        Ok(())
    }
}
