//! Counting, recording and stopping a solver's iterations.

use std::fmt;
use std::ops::ControlFlow;

use super::objective::{Objective, Point};
use crate::error::{Error, Result};
use crate::trace::{Iterate, Stop};

/// A user's view of each iterate.
pub(crate) type Observer = dyn Fn(&Iterate) -> ControlFlow<()> + Send + Sync;

/// The fit's own view of each iterate. `true` takes over from the solver.
pub(crate) type Watch<'a> = &'a mut dyn FnMut(&Point) -> Result<bool>;

/// A solver's tolerance and iteration limit, and the trace that it leaves.
pub struct Control<'a> {
    pub(crate) tolerance: f64,
    pub(crate) max_iterations: usize,
    pub(crate) observer: Option<&'a Observer>,
    pub(crate) watch: Option<Watch<'a>>,
    pub(crate) trace: Vec<Iterate>,
    /// Whether the next point is where an earlier run of a solver ended, and so is no step.
    pub(crate) is_resuming: bool,
    /// Whether IRLS must form a Hessian at every step, whatever that costs.
    pub(crate) needs_hessians: bool,
}

impl Control<'_> {
    pub(crate) fn new(tolerance: f64, max_iterations: usize) -> Self {
        Self {
            tolerance,
            max_iterations,
            observer: None,
            watch: None,
            trace: Vec::new(),
            is_resuming: false,
            needs_hessians: false,
        }
    }

    /// The [`Objective::distance`] from the optimum at which to stop.
    pub fn tolerance(&self) -> f64 {
        self.tolerance
    }

    /// Adds a point to the trace and shows it to the observer.
    ///
    /// Gives the reason to stop, if there is one. A solver that has converged at this point says
    /// so in place of [`Stop::IterationLimit`].
    pub fn record(&mut self, objective: &dyn Objective, point: &Point) -> Result<Option<Stop>> {
        if std::mem::take(&mut self.is_resuming) {
            self.trace.pop();
        }
        self.note(objective.raw_coefficients(&point.coefficients), 2.0 * point.value)?;
        if let Some(watch) = &mut self.watch
            && watch(point)?
        {
            return Ok(Some(Stop::Cancelled));
        }
        Ok((self.trace.len() > self.max_iterations).then_some(Stop::IterationLimit))
    }

    /// The [`Objective::curvature_cost`] by which IRLS is to plan.
    pub(crate) fn curvature_cost(&self, objective: &dyn Objective) -> f64 {
        if self.needs_hessians { 0.0 } else { objective.curvature_cost() }
    }

    pub(crate) fn note(&mut self, coefficients: Vec<f64>, deviance: f64) -> Result<()> {
        let mut iterate = Iterate { iteration: self.trace.len(), coefficients, deviance };
        if self.observer.is_some_and(|observer| observer(&iterate).is_break()) {
            return Err(Error::Cancelled { last: iterate });
        }
        if iterate.coefficients.len() > 1000 {
            iterate.coefficients = Vec::new();
        }
        self.trace.push(iterate);
        Ok(())
    }

    /// The error for a solver that stopped at these raw coefficients, short of the optimum.
    pub(crate) fn failure(&mut self, stop: Stop, coefficients: Vec<f64>) -> Error {
        let trace = std::mem::take(&mut self.trace);
        let deviance = trace.last().map_or(f64::NAN, |last| last.deviance);
        let last = Iterate { iteration: trace.len().saturating_sub(1), coefficients, deviance };
        Error::NotConverged { stop, last, trace }
    }
}

impl fmt::Debug for Control<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Control")
            .field("tolerance", &self.tolerance)
            .field("max_iterations", &self.max_iterations)
            .finish_non_exhaustive()
    }
}
