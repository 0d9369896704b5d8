//! The printed summary of a fit.

use std::fmt;

use super::result::FitResult;
use crate::text::{number, p_value, write_table};

impl fmt::Display for FitResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Family: {}, link: {}\n", self.family, self.link())?;
        let statistic = if self.family.has_fixed_dispersion() { "z" } else { "t" };
        let header = ["", "estimate", "std. error", statistic, "p-value", "2.5%", "97.5%"];
        let mut lines = vec![header.map(String::from).to_vec()];
        let (statistics, p_values) = (self.statistics(), self.p_values());
        let limits = self.wald_intervals(0.95).map_err(|_| fmt::Error)?;
        for (index, name) in self.names.iter().enumerate() {
            lines.push(vec![
                name.clone(),
                number(self.coefficients[index], 6),
                number(self.standard_errors[index], 5),
                number(statistics[index], 4),
                p_value(p_values[index]),
                number(limits[[index, 0]], 4),
                number(limits[[index, 1]], 4),
            ]);
        }
        write_table(f, &lines)?;
        writeln!(f, "Limits are those of 95% Wald intervals.\n")?;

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
        write!(f, "Observations: {}, iterations: {}", self.nobs, self.iterations)?;
        self.warnings.iter().try_for_each(|warning| write!(f, "\nWarning: {warning}"))
    }
}
