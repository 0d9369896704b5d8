//! The table of estimates that every kind of model prints.

use std::fmt;

use ndarray::Array2;
use serde::Serialize;

use super::figure::figure;
use crate::distribution::student;
use crate::error::{Error, Result};
use crate::fit::Covariance;
use crate::text::{number, p_value, percent, write_table};

/// How confidence limits were found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Interval {
    /// Estimate ± quantile × standard error, with the tests' distribution.
    #[default]
    Wald,
    /// Where the deviance, minimised over the other coefficients, has risen by the dispersion
    /// times the χ²₁ quantile.
    Profile,
}

/// One line of a [`Tidy`] table.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Coefficient {
    /// The class of the response to which it belongs, in a model that has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    /// Its name, without the class.
    pub term: String,
    /// NaN if it is aliased, and ±∞ or NaN if it is separated.
    #[serde(serialize_with = "figure")]
    pub estimate: f64,
    /// The standard error, which exponentiating leaves alone.
    #[serde(serialize_with = "figure")]
    pub std_error: f64,
    /// z or t.
    #[serde(serialize_with = "figure")]
    pub statistic: f64,
    /// The two-sided p-value.
    #[serde(serialize_with = "figure")]
    pub p_value: f64,
    /// The lower confidence limit.
    #[serde(serialize_with = "figure")]
    pub conf_low: f64,
    /// The upper confidence limit.
    #[serde(serialize_with = "figure")]
    pub conf_high: f64,
}

impl Coefficient {
    /// The term, after its class if it has one: `virginica: width`.
    pub fn name(&self) -> String {
        full_name(self.class.as_deref(), &self.term)
    }
}

pub(crate) fn full_name(class: Option<&str>, term: &str) -> String {
    class.map_or_else(|| term.into(), |class| format!("{class}: {term}"))
}

/// Estimates with their tests and confidence limits, like broom's `tidy`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Tidy {
    /// The lines of the table.
    pub coefficients: Vec<Coefficient>,
    /// How the limits were found.
    pub interval: Interval,
    /// The confidence level, such as 0.95.
    pub level: f64,
    /// Where the standard errors come from.
    pub covariance: Covariance,
    /// The degrees of freedom of the t tests, which are infinite for z tests.
    #[serde(serialize_with = "figure")]
    pub df_tests: f64,
    /// Whether the estimates and limits have been [exponentiated](Self::exponentiate).
    pub exponentiated: bool,
}

impl Tidy {
    /// Wald tests and limits on `df_tests` degrees of freedom, under the model's own covariance.
    pub(crate) fn wald<'a>(
        names: impl IntoIterator<Item = impl Into<String>>,
        estimates: impl IntoIterator<Item = &'a f64>,
        standard_errors: impl IntoIterator<Item = &'a f64>,
        df_tests: f64,
        level: f64,
    ) -> Result<Self> {
        Error::check_level(level)?;
        let quantile = -student::quantile(0.5 * (1.0 - level), df_tests);
        let lines = names.into_iter().zip(estimates).zip(standard_errors);
        let coefficients = lines.map(|((term, &estimate), &std_error)| Coefficient {
            class: None,
            term: term.into(),
            estimate,
            std_error,
            statistic: estimate / std_error,
            p_value: 2.0 * student::survival((estimate / std_error).abs(), df_tests),
            conf_low: estimate - quantile * std_error,
            conf_high: estimate + quantile * std_error,
        });
        Ok(Self {
            coefficients: coefficients.collect(),
            interval: Interval::Wald,
            level,
            covariance: Covariance::Model,
            df_tests,
            exponentiated: false,
        })
    }

    /// Replaces the limits with profile ones, given as a row of two for each line.
    pub(crate) fn with_profile(mut self, limits: &Array2<f64>) -> Self {
        for (line, limits) in self.coefficients.iter_mut().zip(limits.rows()) {
            (line.conf_low, line.conf_high) = (limits[0], limits[1]);
        }
        Self { interval: Interval::Profile, ..self }
    }

    /// Turns the estimates and limits into odds ratios (logit link) or rate ratios (log link).
    /// Standard errors and tests stay on the scale of the link. A second call does nothing.
    #[must_use]
    pub fn exponentiate(mut self) -> Self {
        if !self.exponentiated {
            for line in &mut self.coefficients {
                for value in [&mut line.estimate, &mut line.conf_low, &mut line.conf_high] {
                    *value = value.exp();
                }
            }
        }
        Self { exponentiated: true, ..self }
    }

    /// The line of this [name](Coefficient::name).
    pub fn get(&self, name: &str) -> Option<&Coefficient> {
        self.coefficients.iter().find(|line| name.ends_with(&line.term) && line.name() == name)
    }
}

impl fmt::Display for Tidy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let estimate = if self.exponentiated { "exp(estimate)" } else { "estimate" };
        let statistic = if self.df_tests.is_infinite() { "z" } else { "t" };
        let [low, high] = [-0.5, 0.5].map(|side| percent(0.5 + side * self.level));
        let header = ["", estimate, "std. error", statistic, "p-value", &low, &high];
        let mut lines = vec![header.map(String::from).to_vec()];
        for line in &self.coefficients {
            lines.push(vec![
                line.name(),
                number(line.estimate, 6),
                number(line.std_error, 5),
                number(line.statistic, 4),
                p_value(line.p_value),
                number(line.conf_low, 4),
                number(line.conf_high, 4),
            ]);
        }
        write_table(f, &lines)?;
        let method = match self.interval {
            Interval::Wald => "Wald",
            Interval::Profile => "profile-likelihood",
        };
        let (level, covariance) = (percent(self.level), self.covariance);
        write!(f, "Limits are those of {level} {method} intervals. ")?;
        write!(f, "Standard errors are {covariance}")?;
        f.write_str(if self.exponentiated { ", and not exponentiated." } else { "." })
    }
}
