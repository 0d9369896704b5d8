//! Coordinate descent on a quadratic model of the loss, plus the penalty.

use super::penalty::Penalty;

/// The model's Hessian H, together with the step d taken so far.
pub(super) trait Quadratic {
    fn diagonal(&self, j: usize) -> f64;
    /// (Hd)ⱼ.
    fn bend(&self, j: usize) -> f64;
    /// Records that dⱼ has grown by `change`.
    fn shift(&mut self, j: usize, change: f64);
}

/// The problem: minimise gᵀd + dᵀHd / 2 + penalty(β + d). `coefficients` is β + d so far.
pub(super) struct Descent<'a> {
    pub gradient: &'a [f64],
    pub penalty: &'a Penalty,
    pub coefficients: Vec<f64>,
}

/// What one sweep did.
#[derive(Default)]
pub(super) struct Sweep {
    /// About twice the fall in the model.
    pub gain: f64,
    /// How many coefficients left zero, reached it or crossed it.
    pub flips: usize,
}

impl Descent<'_> {
    /// Minimises in each coordinate in turn, or in those at zero only, by soft thresholding.
    pub fn sweep(&mut self, model: &mut impl Quadratic, zeros_only: bool) -> Sweep {
        let mut sweep = Sweep::default();
        for j in 0..self.coefficients.len() {
            if zeros_only && self.is_free(j) {
                continue;
            }
            let (old, diagonal) = (self.coefficients[j], model.diagonal(j));
            let (lasso, ridge) = (self.penalty.lasso[j], self.penalty.ridge[j]);
            let pull = diagonal * old - self.gradient[j] - model.bend(j);
            // A tie, as between two copies of a column, is not for rounding to break.
            let is_held = pull.abs() <= lasso * if old == 0.0 { 1.0 + 1e-10 } else { 1.0 };
            let new =
                if is_held { 0.0 } else { (pull - lasso.copysign(pull)) / (diagonal + ridge) };
            if new != old {
                sweep.gain += (diagonal + ridge) * (new - old).powi(2);
                sweep.flips += usize::from(!self.penalty.is_smooth_between(j, old, new));
                self.set(model, j, new);
            }
        }
        sweep
    }

    pub fn set(&mut self, model: &mut impl Quadratic, j: usize, value: f64) {
        model.shift(j, value - self.coefficients[j]);
        self.coefficients[j] = value;
    }

    /// Whether the penalty is smooth at this coefficient. Those that are make up the *face*.
    pub fn is_free(&self, j: usize) -> bool {
        self.coefficients[j] != 0.0 || self.penalty.lasso[j] == 0.0
    }

    /// Minus the derivative of the whole objective in a free coefficient, given (Hd)ⱼ.
    pub fn pull(&self, j: usize, bend: f64) -> f64 {
        -(self.gradient[j] + self.penalty.slope(j, self.coefficients[j]) + bend)
    }
}

/// A diagonal entry of H, raised so that dependent columns leave H positive definite. Only the
/// speed of the iteration depends on H, not its limit. `typical` is the size of such entries.
pub(super) fn damped(diagonal: f64, typical: f64) -> f64 {
    diagonal * (1.0 + 1e-11) + 1e-20 * typical + 1e-290
}
