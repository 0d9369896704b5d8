//! The proximal Newton iteration, on the working set at one penalty.

use super::anderson::Anderson;
use super::curvature::Curvature;
use super::loss::Loss;
use super::penalty::Penalty;
use super::working::{Point, Working};
use crate::linalg::{add_scaled, difference, dot};
use crate::trace::Stop;

/// When to stop.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    /// The distance from the optimum, as the change in the means against their noise.
    pub tolerance: f64,
    /// Whether that distance may be the one left *after* the last step, going by the rate at which
    /// steps have been shrinking. That saves a pass for each penalty of a path.
    pub anticipates: bool,
    pub max_iterations: usize,
}

/// The minimum on the working set.
pub(super) struct Minimum {
    pub coefficients: Vec<f64>,
    pub loss: f64,
    /// The Newton decrement of the last point that was evaluated.
    pub last_step: f64,
}

pub(super) struct Newton<'a> {
    pub loss: &'a dyn Loss,
    pub working: Working,
    pub curvature: Curvature,
    pub point: Point,
    /// The last few penalties, the latest first, each with its optimum or a point very near it.
    pub past: Vec<(f64, Point)>,
    /// The share of the error that a step is expected to leave.
    pub rate: f64,
    /// A barrier's curvature changes too fast for a Hessian to be kept.
    pub has_barrier: bool,
    /// The steps taken at this penalty.
    pub iterations: usize,
}

impl Newton<'_> {
    /// Every point that has to follow the working set.
    pub fn for_each_point(&mut self, mut visit: impl FnMut(&Working, &mut Point)) {
        let others = self.past.iter_mut().map(|(_, point)| point);
        others.chain([&mut self.point]).for_each(|point| visit(&self.working, point));
    }

    /// Takes the first step at a new penalty. What the Hessian fails to explain of the gradient,
    /// g − Hβ, is smooth along the path, and is extrapolated with these weights on the past.
    pub fn predict(&mut self, weights: &[f64], penalty: &Penalty) {
        self.renew_if_due();
        let Point { coefficients, gradient, .. } = &self.point;
        let (mut step, mut corrected) = (vec![0.0; gradient.len()], gradient.clone());
        for (&weight, (_, past)) in weights.iter().zip(&self.past) {
            add_scaled(&mut step, weight, &difference(&past.coefficients, coefficients));
            add_scaled(&mut corrected, weight, &difference(&past.gradient, gradient));
        }
        add_scaled(&mut corrected, -1.0, &self.curvature.times(&self.working, &step, penalty));
        let target = self.curvature.minimise(&self.working, coefficients, &corrected, penalty);
        let decrease = penalty.decrease(&corrected, coefficients, &target);
        self.iterations += 1;
        self.try_step(target, decrease, penalty);
    }

    pub fn converge(&mut self, penalty: &Penalty, goal: Goal) -> Result<Minimum, Stop> {
        let predicted_from = self.past.first().filter(|_| self.iterations == 1);
        let mut anderson = predicted_from
            .map_or_else(Anderson::default, |(_, past)| Anderson::after(past, &self.point));
        let mut before = None::<f64>;
        loop {
            if self.renew_if_due() {
                anderson.clear();
            }
            let Point { coefficients, gradient, value, .. } = &self.point;
            let target = self.curvature.minimise(&self.working, coefficients, gradient, penalty);
            let decrease = penalty.decrease(gradient, coefficients, &target);
            if !decrease.is_finite() {
                return Err(Stop::Stalled);
            }
            let size = decrease.max(0.0).sqrt();
            let rate = before.replace(size).map(|before| size / before);
            self.rate =
                rate.map_or(1.3 * self.rate, |rate| rate.max(0.5 * self.rate)).clamp(1e-3, 1.0);
            rate.inspect(|&rate| self.curvature.observe(rate));

            let mixed = anderson.mix(&self.point, &target, penalty, &self.curvature);
            let anticipates = goal.anticipates && self.curvature.is_exact() && !self.has_barrier;
            let expected = self.rate.max(self.curvature.ridge_error());
            let left = if anticipates { size * (2.0 * expected).min(1.0) } else { size };
            let is_rounding = rate.is_some_and(|rate| rate > 0.9)
                && decrease <= value.rounding
                && !self.curvature.could_cause(1.0);
            if left <= goal.tolerance * value.noise()
                || is_rounding
                || (decrease <= value.floor && !self.has_barrier)
            {
                let target = mixed.filter(|_| left < size).unwrap_or(target);
                let step = difference(&target, coefficients);
                let loss = (value.loss + dot(gradient, &step) + 0.5 * size * size).max(0.0);
                return Ok(Minimum { coefficients: target, loss, last_step: size });
            }
            if self.iterations >= goal.max_iterations {
                return Err(Stop::IterationLimit);
            }
            self.iterations += 1;

            let is_mixed = mixed.is_some();
            if mixed.is_some_and(|mixed| self.try_step(mixed, decrease, penalty)) {
                continue;
            }
            if is_mixed {
                anderson.clear();
            }
            if !self.try_step(target.clone(), decrease, penalty) {
                anderson.clear();
                before = None;
                self.rate = 1.0;
                if self.curvature.has_aged() {
                    self.curvature = Curvature::new(&self.working, &self.point);
                } else {
                    self.backtrack(&target, decrease, penalty)?;
                }
            }
        }
    }

    fn renew_if_due(&mut self) -> bool {
        let is_due = self.curvature.is_due() || (self.has_barrier && self.curvature.has_aged());
        if is_due {
            self.curvature = Curvature::new(&self.working, &self.point);
        }
        is_due
    }

    fn backtrack(&mut self, target: &[f64], decrease: f64, penalty: &Penalty) -> Result<(), Stop> {
        let step = difference(target, &self.point.coefficients);
        for share in (1..60).map(|halvings| 0.5f64.powi(halvings)) {
            let mut trial = self.point.coefficients.clone();
            add_scaled(&mut trial, share, &step);
            if self.try_step(trial, share * share * decrease, penalty) {
                self.curvature.observe(1.0);
                return Ok(());
            }
        }
        Err(Stop::Stalled)
    }

    /// Moves to these coefficients if they are valid and lower the objective, rounding apart.
    fn try_step(&mut self, coefficients: Vec<f64>, decrease: f64, penalty: &Penalty) -> bool {
        let trial = self.working.evaluate(self.loss, coefficients);
        let objective = |point: &Point| point.value.loss + penalty.value(&point.coefficients);
        let (value, now) = (self.point.value, objective(&self.point));
        let is_lower = objective(&trial) <= now * (1.0 + 1e-14) + value.rounding - 1e-4 * decrease;
        let is_taken = is_lower && trial.gradient.iter().all(|slope| slope.is_finite());
        if is_taken {
            self.curvature.travel(decrease.max(0.0).sqrt() / value.noise());
            self.point = trial;
        }
        is_taken
    }
}
