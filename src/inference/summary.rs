//! A fit's table of coefficients, and its printed summary.

use std::fmt;

use super::glance::Glance;
use super::tidy::Tidy;
use crate::error::{Error, Result};
use crate::family::Family;
use crate::fit::{Estimation, FitResult, Warning};
use crate::link::Link;
use crate::text::number;

impl FitResult {
    /// The coefficients with their tests, and Wald limits at a `level` such as 0.95. A fit by
    /// [`firth`](crate::GlmBuilder::firth) gives its own tests and limits, at 0.95 only.
    ///
    /// ```
    /// use glmfit::{Family, Glm, ndarray::array};
    ///
    /// let treated = array![[0.0], [0.0], [0.0], [1.0], [1.0], [1.0]];
    /// let fit = Glm::fit(&treated, &[0.0, 0.0, 1.0, 0.0, 1.0, 1.0], Family::Binomial)?;
    /// let odds_ratios = fit.tidy(0.95)?.exponentiate();
    /// assert!((odds_ratios.coefficients[1].estimate - 4.0).abs() < 1e-9);
    /// # Ok::<(), glmfit::Error>(())
    /// ```
    pub fn tidy(&self, level: f64) -> Result<Tidy> {
        let table = self.tidy_tests(level)?;
        let Some(profile) = self.estimation.profile() else { return Ok(table) };
        let expected = "0.95 for a Firth fit's own limits; `tidy_profile` finds others";
        Error::check_option(level == 0.95, "the confidence level", level, expected)?;
        Ok(table.with_profile(&profile.limits))
    }

    /// The table with the fit's own tests, and Wald limits.
    pub(super) fn tidy_tests(&self, level: f64) -> Result<Tidy> {
        let mut table =
            self.tabulate(&self.names, &self.coefficients, &self.standard_errors, level)?;
        let tests = self.statistics().into_iter().zip(self.p_values());
        for (line, test) in table.coefficients.iter_mut().zip(tests) {
            (line.statistic, line.p_value) = test;
        }
        Ok(table)
    }

    /// A table of any estimates whose errors come from this fit's covariance.
    pub(super) fn tabulate<'a>(
        &self,
        names: impl IntoIterator<Item = impl Into<String>>,
        estimates: impl IntoIterator<Item = &'a f64>,
        standard_errors: impl IntoIterator<Item = &'a f64>,
        level: f64,
    ) -> Result<Tidy> {
        let table = Tidy::wald(names, estimates, standard_errors, self.df_tests(), level)?;
        Ok(Tidy { covariance: self.covariance_kind, ..table })
    }

    /// The summary that `Display` gives, around a table of your choice: exponentiated, say, or
    /// with other limits.
    pub fn summary(&self, tidy: &Tidy) -> String {
        let dispersion = match (self.theta(), self.theta_standard_error()) {
            (Some(theta), Some(error)) => {
                format!("θ: {}, std. error: {}", number(theta, 6), number(error, 5))
            }
            _ if self.family.has_fixed_dispersion() => "Dispersion: fixed at 1".into(),
            _ => format!("Dispersion: {} (Pearson)", number(self.dispersion, 5)),
        };
        let (family, method) = match self.estimation {
            Estimation::Likelihood => (self.family.to_string(), ""),
            Estimation::Theta { .. } => ("negative-binomial".into(), ""),
            Estimation::Firth { profile: None, .. } => ("binomial".into(), ", by Firth's method"),
            Estimation::Firth { .. } => (
                "binomial".into(),
                ", by Firth's method\nTests and limits are those of the penalised likelihood.",
            ),
        };
        let figures = self.glance().lines(Some(dispersion), &self.warnings);
        let note = self.high_dimensional_ratio().map_or(String::new(), |ratio| {
            format!(
                "\nNote: at p / n = {ratio:.2} the slopes tend to be too large and their intervals too \
                 narrow.\nThe Sur–Candès correction allows for this: `sur_candes`, or `glmfit debias`."
            )
        });
        format!("Family: {family}, link: {}{method}\n\n{tidy}\n\n{figures}{note}", self.link())
    }

    /// p / n for a plain logistic fit to single trials, if the slopes are inflated by about 5% or
    /// more and are enough in number for the theory of many columns to hold.
    fn high_dimensional_ratio(&self) -> Option<f64> {
        let slopes = self.rank.saturating_sub(usize::from(self.has_intercept())) as f64;
        let is_logistic = self.family == Family::Binomial && *self.link() == Link::Logit;
        let is_plain = matches!(self.estimation, Estimation::Likelihood) && !self.has_offset();
        let has_single_trials = self.totals[0] == self.nobs;
        let is_finite = self.predictor.directions.is_empty();
        let applies = is_logistic && is_plain && has_single_trials && is_finite;
        (applies && slopes >= 10.0 && slopes >= 0.05 * self.nobs).then(|| slopes / self.nobs)
    }
}

impl Glance {
    /// What a summary says below its table.
    pub(crate) fn lines(&self, dispersion: Option<String>, warnings: &[Warning]) -> String {
        let deviance = |name, deviance, df| {
            format!("{name} deviance: {} on {df} degrees of freedom", number(deviance, 7))
        };
        let mut lines = vec![
            deviance("Null", self.null_deviance, self.df_null),
            deviance("Residual", self.deviance, self.df_residual),
        ];
        lines.extend(dispersion);
        if !self.log_likelihood.is_nan() {
            let [log_likelihood, aic, bic] =
                [self.log_likelihood, self.aic, self.bic].map(|value| number(value, 7));
            lines.push(format!("Log-likelihood: {log_likelihood}, AIC: {aic}, BIC: {bic}"));
        }
        if self.pseudo_r_squared.is_finite() {
            lines.push(format!("Pseudo-R² (deviance): {:.4}", self.pseudo_r_squared));
        }
        lines.push(format!("Observations: {}, iterations: {}", self.nobs, self.iterations));
        lines.extend(warnings.iter().map(|warning| format!("Warning: {warning}")));
        lines.join("\n")
    }
}

impl fmt::Display for FitResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary(&self.tidy(0.95).map_err(|_| fmt::Error)?))
    }
}
