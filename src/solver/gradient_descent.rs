//! Gradient descent, with a step that adapts or with a fixed rate.

use super::control::Control;
use super::definition::{Solution, Solver};
use super::lbfgs::descend;
use super::objective::{Curvature, Objective};
use crate::error::{Error, Result};
use crate::linalg::add_scaled;
use crate::trace::Stop;

/// Steps against the gradient.
///
/// The default works on standardised columns, sizes each step by the last one (Barzilai and
/// Borwein) and shortens it until the loss falls, so it reaches the optimum with no tuning.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GradientDescent {
    rate: Option<f64>,
    least_change: Option<f64>,
}

impl GradientDescent {
    /// The textbook form: β ← β − rate × the gradient of the summed negative log-likelihood, on
    /// the raw columns, from β = 0 unless a start is given.
    #[must_use]
    pub fn fixed_rate(rate: f64) -> Self {
        Self { rate: Some(rate), least_change: None }
    }

    /// Ends a [`fixed_rate`](Self::fixed_rate) descent once a step changes the loss by less than
    /// this. That can be well short of the optimum, and the result says so in
    /// [`stop`](crate::FitResult::stop).
    #[must_use]
    pub fn stop_on_loss_change(self, least_change: f64) -> Self {
        Self { least_change: Some(least_change), ..self }
    }
}

impl Solver for GradientDescent {
    fn solve(
        &self,
        objective: &dyn Objective,
        start: &[f64],
        control: &mut Control,
    ) -> Result<Solution> {
        if let Some(change) = self.least_change {
            let (what, is_valid) =
                ("the least change in loss", change > 0.0 && self.rate.is_some());
            Error::check_option(is_valid, what, change, "positive, and used with a fixed rate")?;
        }
        let Some(rate) = self.rate else { return descend(objective, start, control, false) };
        Error::check_option(
            rate > 0.0 && rate.is_finite(),
            "the learning rate",
            rate,
            "positive and finite",
        )?;

        let mut point = objective.evaluate(start, Curvature::None)?.ok_or(Error::NoValidStart)?;
        let mut change = f64::INFINITY;
        let stop = loop {
            let stop = control.record(objective, &point)?;
            if stop != Some(Stop::Cancelled) {
                if objective.distance(&point, &objective.precondition(&point.gradient))
                    <= control.tolerance()
                {
                    break Stop::Converged;
                }
                if self.least_change.is_some_and(|least| change < least) {
                    break Stop::SmallLossChange;
                }
            }
            if let Some(stop) = stop {
                break stop;
            }
            let mut coefficients = point.coefficients.clone();
            add_scaled(&mut coefficients, -rate, &objective.raw_gradient(&point.gradient));
            let Some(next) = objective.evaluate(&coefficients, Curvature::None)? else {
                break Stop::Stalled;
            };
            change = (next.value - point.value).abs();
            point = next;
        };
        Ok(Solution { coefficients: point.coefficients, stop })
    }

    fn starts_from_zero(&self) -> bool {
        self.rate.is_some()
    }
}
