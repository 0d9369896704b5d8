//! The quadratic model in whichever form suits the working set, and when to renew it.

use std::borrow::Cow;
use std::sync::Arc;

use super::covariance_form::CovarianceForm;
use super::descent::Descent;
use super::penalty::Penalty;
use super::residual_form::ResidualForm;
use super::working::{Point, Working};

/// The share of the error that a step with a new Hessian is taken to leave.
const FRESH_RATE: f64 = 0.003;

/// How far the model's ridge may be from the true one, as a share of it.
const RIDGE_SLACK: f64 = 0.12;

enum Form {
    Covariance(CovarianceForm),
    Residual(ResidualForm),
}

/// A Hessian, which is kept across steps and penalties until a new one would pay for itself.
pub(super) struct Curvature {
    form: Form,
    /// The steps taken with it, and their total size against the noise.
    age: usize,
    travelled: f64,
    /// What a new one costs and what this one's age has cost, both in passes.
    price: f64,
    waste: f64,
    /// The share by which the model overstates the ridge; see [`hold_ridge`](Self::hold_ridge).
    excess: f64,
}

impl Curvature {
    pub fn new(working: &Working, point: &Point) -> Self {
        let curvatures = Arc::clone(&point.curvatures);
        let form = if is_stored(working) {
            Form::Covariance(CovarianceForm::new(working, curvatures))
        } else {
            Form::Residual(ResidualForm::new(working, curvatures))
        };
        Self { form, age: 0, travelled: 0.0, price: price(working), waste: 0.0, excess: 0.0 }
    }

    /// Follows the working set in gaining members.
    pub fn catch_up(&mut self, working: &Working, point: &Point) {
        match &mut self.form {
            Form::Covariance(form) if is_stored(working) => form.catch_up(working),
            _ => *self = Self::new(working, point),
        }
        self.price = price(working);
    }

    /// Follows it in losing those that were not `kept`.
    pub fn retain(&mut self, kept: &[bool], working: &Working, point: &Point) {
        match &mut self.form {
            Form::Covariance(form) => form.retain(kept),
            Form::Residual(_) => *self = Self::new(working, point),
        }
    }

    /// Each new ridge needs a new factorisation. Where that costs more than a few steps, the model
    /// keeps one ridge while λ falls past it, and the difference counts as part of the Hessian.
    pub fn hold_ridge(&mut self, working: &Working, penalty: &Penalty, lambda: f64, before: f64) {
        let size = working.len();
        let has_ridge = working.members.iter().any(|(at, _)| penalty.ridge[at.column] > 0.0);
        let is_dear = has_ridge && self.is_exact() && size * size > 100 * (working.rows + size);
        let kept = (1.0 + self.excess) * before / lambda - 1.0;
        self.excess = match is_dear && before < (1.0 + RIDGE_SLACK) * lambda {
            false => 0.0,
            true if kept <= RIDGE_SLACK => kept,
            true => -RIDGE_SLACK,
        };
    }

    pub fn times(&self, working: &Working, v: &[f64], penalty: &Penalty) -> Vec<f64> {
        let mut product = match &self.form {
            Form::Covariance(form) => form.times(v),
            Form::Residual(form) => form.times(working, v),
        };
        penalty.add_ridge(&mut product, self.excess, v);
        product
    }

    /// The minimum of the model with this gradient at `start`, plus the penalty.
    pub fn minimise(
        &mut self,
        working: &Working,
        start: &[f64],
        gradient: &[f64],
        penalty: &Penalty,
    ) -> Vec<f64> {
        // The excess goes with the ridge, so its slope at the start is taken from the gradient.
        let (mut gradient, mut held) = (Cow::Borrowed(gradient), Cow::Borrowed(penalty));
        if self.excess != 0.0 {
            penalty.add_ridge(gradient.to_mut(), -self.excess, start);
            held.to_mut().ridge.iter_mut().for_each(|ridge| *ridge *= 1.0 + self.excess);
        }
        let mut descent =
            Descent { gradient: &gradient, penalty: &held, coefficients: start.to_vec() };
        match &mut self.form {
            Form::Covariance(form) => form.minimise(&mut descent),
            Form::Residual(form) => form.minimise(working, &mut descent),
        }
        descent.coefficients
    }

    /// See [`CovarianceForm::solve_on_face`].
    pub fn solve_on_face(&self, v: &[f64]) -> Option<Vec<f64>> {
        if let Form::Covariance(form) = &self.form { Some(form.solve_on_face(v)) } else { None }
    }

    /// The share of the error that a step may leave because the ridge is held.
    pub fn ridge_error(&self) -> f64 {
        self.excess.abs()
    }

    /// Whether the model's minimum is found to rounding.
    pub fn is_exact(&self) -> bool {
        matches!(self.form, Form::Covariance(_))
    }

    /// Whether the coefficients have moved enough since it was made to explain a step that left
    /// this share of the error.
    pub fn could_cause(&self, rate: f64) -> bool {
        self.travelled > 0.05 * rate
    }

    pub fn has_aged(&self) -> bool {
        self.age > 0
    }

    pub fn is_due(&self) -> bool {
        self.age > 0 && (self.waste >= self.price || !self.is_exact())
    }

    /// Records a step of this size against the noise.
    pub fn travel(&mut self, size: f64) {
        (self.age, self.travelled) = (self.age + 1, self.travelled + size);
    }

    /// Records that the last step left this share of the error.
    pub fn observe(&mut self, rate: f64) {
        let rate = (rate - self.ridge_error()).max(0.0);
        if self.age > 0 && self.could_cause(rate) {
            let lost = (1.0 - rate.ln() / FRESH_RATE.ln()).clamp(0.0, 1.0);
            self.waste += if rate > 0.5 { lost.max(self.price / 3.0) } else { lost };
        } else if self.age > 0 && rate > 0.5 {
            // One row's deviance can make the noise look far larger than it is for the rest.
            self.waste += self.price / 8.0;
        }
    }
}

/// XᵀWX is stored while it is small, or not much larger than the columns themselves.
fn is_stored(working: &Working) -> bool {
    let size = working.len();
    size <= 400 || (size <= 3000 && size * size <= 4 * working.entries())
}

fn price(working: &Working) -> f64 {
    let (size, rows, entries) =
        (working.len() as f64, working.rows as f64, working.entries() as f64);
    let pass = entries + 20.0 * rows * working.predictors as f64 + 0.5 * size * size;
    (2.0 * entries + entries * entries / rows / 12.0 + size.powi(3) / 25.0) / pass
}
