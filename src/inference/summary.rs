//! A fit's table of coefficients, and its printed summary.

use std::fmt;

use super::tidy::Tidy;
use crate::error::Result;
use crate::fit::FitResult;
use crate::text::number;

impl FitResult {
    /// The coefficients with their tests, and Wald limits at a `level` such as 0.95.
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
        self.tabulate(&self.names, &self.coefficients, &self.standard_errors, level)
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
    pub fn summary(&self, table: &Tidy) -> String {
        let mut text = String::new();
        self.write_summary(&mut text, table).expect("writing to a string cannot fail");
        text
    }

    fn write_summary(&self, f: &mut impl fmt::Write, table: &Tidy) -> fmt::Result {
        writeln!(f, "Family: {}, link: {}\n\n{table}\n", self.family, self.link())?;
        let deviances = [
            ("Null", self.null_deviance, self.df_null()),
            ("Residual", self.deviance, self.df_residual()),
        ];
        for (name, deviance, df) in deviances {
            writeln!(f, "{name} deviance: {} on {df} degrees of freedom", number(deviance, 7))?;
        }
        if self.family.has_fixed_dispersion() {
            writeln!(f, "Dispersion: fixed at 1")?;
        } else {
            writeln!(f, "Dispersion: {} (Pearson)", number(self.dispersion, 5))?;
        }
        if !self.log_likelihood.is_nan() {
            let [log_likelihood, aic, bic] =
                [self.log_likelihood, self.aic(), self.bic()].map(|value| number(value, 7));
            writeln!(f, "Log-likelihood: {log_likelihood}, AIC: {aic}, BIC: {bic}")?;
        }
        if self.pseudo_r_squared().is_finite() {
            writeln!(f, "Pseudo-R² (deviance): {:.4}", self.pseudo_r_squared())?;
        }
        write!(f, "Observations: {}, iterations: {}", self.nobs, self.iterations)?;
        self.warnings.iter().try_for_each(|warning| write!(f, "\nWarning: {warning}"))
    }
}

impl fmt::Display for FitResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_summary(f, &self.tidy(0.95).map_err(|_| fmt::Error)?)
    }
}
