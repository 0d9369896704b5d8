//! Watching a solver's path for signs that it will never arrive.

use super::separation::{Effort, Separated, Suspicion};
use crate::error::{Error, Result};
use crate::linalg::difference;
use crate::objective::Deviance;
use crate::solver::{Control, Point, Solution, Solver};

/// Why a solver was interrupted.
pub(super) enum Alarm {
    Separated(Separated),
    /// A row has all but reached an edge of its range.
    Jammed,
    /// The Hessian has too few digits to give a good step.
    IllConditioned,
}

pub(super) struct Lookout {
    pub minds_the_edge: bool,
    /// The last three points, and their values.
    recent: Vec<(Vec<f64>, f64)>,
    first_value: f64,
    count: usize,
    /// The counts at which to look again for separation, and at the conditioning. They grow
    /// geometrically, which bounds the cost of false alarms.
    next_look: usize,
    next_review: usize,
}

impl Lookout {
    pub fn new(solver: &dyn Solver, minds_the_edge: bool) -> Self {
        let next_look = if solver.uses_curvature() { 7 } else { 50 };
        Self {
            minds_the_edge,
            recent: Vec::new(),
            first_value: 0.0,
            count: 0,
            next_look,
            next_review: 25,
        }
    }

    /// Runs the solver on from `theta`, continuing the trace.
    pub fn run(
        &mut self,
        solver: &dyn Solver,
        objective: &Deviance,
        theta: &[f64],
        tolerance: f64,
        control: &mut Control,
    ) -> Result<(Solution, Option<Alarm>)> {
        self.recent.clear();
        let mut alarm = None;
        let mut watch = |point: &Point| {
            alarm = self.see(objective, point)?;
            Ok(alarm.is_some())
        };
        let trace = std::mem::take(&mut control.trace);
        let mut watched = Control { watch: Some(&mut watch), trace, tolerance, ..*control };
        let solution = solver.solve(objective, theta, &mut watched);
        control.trace = watched.trace;
        control.is_resuming = !control.trace.is_empty();
        let solution = solution?;
        let found = solution.coefficients.len();
        Error::check_length("the solver's coefficients", found, theta.len(), "free coefficient")?;
        Ok((solution, alarm))
    }

    /// A point from a few steps ago, if one was kept.
    pub fn earlier(&self) -> Option<&[f64]> {
        self.recent.first().map(|(theta, _)| theta.as_slice())
    }

    fn see(&mut self, objective: &Deviance, point: &Point) -> Result<Option<Alarm>> {
        self.count += 1;
        if self.count == 1 {
            self.first_value = point.value;
        }
        if let Some(hessian) = point.hessian.as_ref().filter(|_| self.count >= self.next_review) {
            self.next_review = self.count * 3 / 2;
            if hessian.factor().and_then(|factor| factor.accurate_inverse_root(1e12)).is_none() {
                return Ok(Some(Alarm::IllConditioned));
            }
        }
        if self.count + 3 <= self.next_look {
            return Ok(None);
        }
        self.recent.drain(..self.recent.len().saturating_sub(2));
        self.recent.push((point.coefficients.clone(), point.value));
        let [(first, _), (second, before), (third, value)] = &self.recent[..] else {
            return Ok(None);
        };

        // Divergence: the deviance has all but settled, and the steps do not shrink.
        let scale = objective.likelihood.scale;
        let margin = objective.totals().map_or(f64::INFINITY, |totals| totals.margin);
        let earlier = objective.movement(&difference(second, first));
        let later = objective.movement(&difference(third, second));
        let is_flat = before - value <= 1e-3 * value || *value <= 1e-3 * self.first_value;
        if is_flat && later >= 0.5 * earlier && later >= 1e-3 * scale {
            // While the deviance is collapsing, a few more steps will part the rows by themselves.
            let is_collapsing = *value <= 0.85 * before;
            let effort = if is_collapsing { Effort::Guess } else { Effort::Program };
            self.next_look = if is_collapsing { self.count * 5 / 4 } else { 2 * self.count };
            let found = Suspicion::find(objective, third, &difference(third, first), effort)?;
            self.recent.clear();
            if found.is_some() {
                return Ok(found.map(Alarm::Separated));
            }
        }
        Ok((self.minds_the_edge && margin <= 1e-5 * scale).then_some(Alarm::Jammed))
    }
}
