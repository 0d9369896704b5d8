//! The corrected coefficient table.

use std::fmt;

use serde::Serialize;

use super::Constants;
use crate::distribution::chi_squared;
use crate::error::{Error, Result};
use crate::inference::{Anova, TermTest, Tidy};
use crate::text::number;

pub(super) const NAME: &str = "the Sur–Candès correction";

/// A logistic fit corrected for having many columns. `Display` gives its table.
///
/// Made by [`FitResult::sur_candes`](crate::FitResult::sur_candes) or
/// [`Model::sur_candes`](crate::Model::sur_candes).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Correction {
    /// The solution of the equations for these data.
    pub constants: Constants,
    /// The corrected coefficients, with z tests and normal intervals.
    ///
    /// A slope is β̂ⱼ / α, with standard error σ / (α τⱼ √n), where τⱼ is its column's residual
    /// standard deviation given the others. The intercept is the one that gives the logits their mean
    /// β₀. The theory gives it no standard error, so its other figures are NaN.
    #[serde(flatten)]
    pub tidy: Tidy,
    /// The fit's, by which its tests are told from those of other models.
    #[serde(skip)]
    pub(super) deviance: f64,
}

impl Correction {
    /// Divides likelihood-ratio statistics by κσ² / λ, which restores their χ² distribution when the
    /// coefficients tested are few against p. The divisor becomes the table's dispersion.
    ///
    /// The tests must have the corrected fit as their larger model: [`TermTest::Drop`], or a
    /// comparison with one smaller model.
    pub fn rescale(&self, mut tests: Anova) -> Result<Anova> {
        let larger = match (tests.method, &tests.terms[..]) {
            (TermTest::Drop, _) => tests.baseline_deviance,
            (TermTest::Sequential, [only]) => only.residual_deviance,
            _ => return Err(refusal("sequential or Wald tests; drop each term instead")),
        };
        if (larger - self.deviance).abs() > 1e-8 * self.deviance {
            return Err(refusal("tests of another fit"));
        }
        tests.dispersion = self.constants.likelihood_ratio_scale();
        for line in tests.terms.iter_mut().filter(|line| line.df > 0) {
            line.statistic = line.deviance / tests.dispersion;
            line.p_value = chi_squared::survival(line.statistic, line.df as f64);
        }
        Ok(tests)
    }
}

impl fmt::Display for Correction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Constants { kappa, signal, alpha, sigma, lambda, .. } = self.constants;
        writeln!(f, "Sur–Candès correction for p / n = {}\n", number(kappa, 4))?;
        writeln!(f, "{}\n", self.tidy)?;
        let scale = self.constants.likelihood_ratio_scale();
        let [signal, alpha, sigma, lambda, scale] =
            [signal, alpha, sigma, lambda, scale].map(|value| number(value, 5));
        writeln!(f, "Variance of the true logits: {signal}")?;
        writeln!(f, "Inflation of the slopes: α = {alpha}, with σ = {sigma} and λ = {lambda}")?;
        write!(f, "Inflation of likelihood-ratio statistics: {scale}")
    }
}

pub(super) fn refusal(obstacle: &str) -> Error {
    Error::combination(NAME, obstacle)
}
