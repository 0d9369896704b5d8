//! The elastic net's penalty on the standardised coefficients.

use super::working::Working;

/// Σ lassoⱼ |βⱼ| + ridgeⱼ βⱼ² / 2, with entries for each column or for each working coefficient.
#[derive(Clone, Debug, Default)]
pub(super) struct Penalty {
    pub lasso: Vec<f64>,
    pub ridge: Vec<f64>,
}

impl Penalty {
    /// From the columns' penalty at λ = 1, that of the working coefficients at `lambda`.
    pub fn of(&self, working: &Working, lambda: f64) -> Self {
        let pick = |all: &[f64]| {
            let own = working.members.iter().map(|(at, _)| all[at.column]);
            own.map(|own| if own == 0.0 { 0.0 } else { own * lambda }).collect()
        };
        Self { lasso: pick(&self.lasso), ridge: pick(&self.ridge) }
    }

    pub fn spares(&self, j: usize) -> bool {
        self.lasso[j] == 0.0 && self.ridge[j] == 0.0
    }

    /// Whether a coefficient is held at zero whatever λ is.
    pub fn excludes(&self, j: usize) -> bool {
        self.lasso[j] == f64::INFINITY
    }

    /// `out += scale × ridge × v`.
    pub fn add_ridge(&self, out: &mut [f64], scale: f64, v: &[f64]) {
        let terms = out.iter_mut().zip(&self.ridge).zip(v);
        terms.for_each(|((out, ridge), v)| *out += scale * ridge * v);
    }

    pub fn value(&self, coefficients: &[f64]) -> f64 {
        let terms = coefficients.iter().zip(&self.lasso).zip(&self.ridge);
        terms.map(|((beta, lasso), ridge)| lasso * beta.abs() + 0.5 * ridge * beta * beta).sum()
    }

    /// The derivative in a coefficient that is not at a kink.
    pub fn slope(&self, j: usize, beta: f64) -> f64 {
        self.lasso[j].copysign(beta) + self.ridge[j] * beta
    }

    /// Whether a coefficient can go from one value to the other without meeting or leaving a kink.
    pub fn is_smooth_between(&self, j: usize, from: f64, to: f64) -> bool {
        self.lasso[j] == 0.0 || from.partial_cmp(&0.0) == to.partial_cmp(&0.0)
    }

    pub fn is_one_face(&self, from: &[f64], to: &[f64]) -> bool {
        from.iter().zip(to).enumerate().all(|(j, (&from, &to))| self.is_smooth_between(j, from, to))
    }

    /// The fall in the objective that its slopes predict for a step: the square of Newton's
    /// decrement. Each term is found whole, so a short step loses nothing to cancellation.
    pub fn decrease(&self, gradient: &[f64], from: &[f64], to: &[f64]) -> f64 {
        let term = |j: usize| {
            (gradient[j] + self.ridge[j] * from[j]) * (from[j] - to[j])
                + self.lasso[j] * (from[j].abs() - to[j].abs())
        };
        (0..from.len()).map(term).sum()
    }
}
