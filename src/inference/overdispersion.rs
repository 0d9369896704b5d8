//! Testing whether the response varies more than its family allows.

use std::fmt;

use serde::Serialize;

use super::figure::figure;
use super::fitted::own_weights;
use crate::data::Data;
use crate::distribution::{chi_squared, normal};
use crate::error::{Error, Result};
use crate::family::Family;
use crate::fit::FitResult;
use crate::simd::Lane;
use crate::text::{number, p_value};

/// Two one-sided tests that the dispersion is 1.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Overdispersion {
    /// The mean over the rows of (w (y − μ)² − (y − μ) V′(μ)) / V(μ), which estimates the
    /// dispersion. The second part has mean zero, and cancels the noise of small counts.
    #[serde(serialize_with = "figure")]
    pub dispersion: f64,
    /// That mean less 1, over its standard error. For counts this is Cameron and Trivedi's test.
    #[serde(serialize_with = "figure")]
    pub statistic: f64,
    /// The upper normal tail of the statistic.
    #[serde(serialize_with = "figure")]
    pub p_value: f64,
    /// Pearson's χ².
    #[serde(serialize_with = "figure")]
    pub pearson_chi_squared: f64,
    /// Its degrees of freedom.
    pub df_residual: f64,
    /// Its upper tail, which can be trusted only if the expected counts are not small.
    #[serde(serialize_with = "figure")]
    pub pearson_p_value: f64,
}

impl FitResult {
    /// Tests the fitted rows for more variance than a Poisson, binomial or other family of fixed
    /// dispersion allows. A quasi family is tested as its parent.
    ///
    /// Single trials are refused: their mean fixes their variance.
    ///
    /// ```
    /// use glmfit::{Data, Family, Glm, ndarray::array};
    ///
    /// let data = Data::new(array![[0.0], [0.0], [1.0], [1.0]], &[1.0, 19.0, 2.0, 38.0]);
    /// let test = Glm::builder(Family::Poisson).fit_data(&data)?.overdispersion(&data)?;
    /// assert!((test.pearson_chi_squared - 48.6).abs() < 1e-7 && test.pearson_p_value < 1e-9);
    /// # Ok::<(), glmfit::Error>(())
    /// ```
    pub fn overdispersion(&self, data: &Data) -> Result<Overdispersion> {
        let refusal = |second: String| {
            Err(Error::Combination { first: "the test of overdispersion".into(), second })
        };
        let is_quasi = matches!(self.family, Family::QuasiBinomial | Family::QuasiPoisson);
        if !is_quasi && !self.family.has_fixed_dispersion() {
            return refusal(format!("the {} family, whose dispersion is free", self.family));
        }
        let [sum, squares, grouped] = self.on_own_rows(data, |fitted| {
            let family = fitted.likelihood.family;
            fitted.total(|[sum, squares, grouped], block, scratch| {
                for (row, &weight) in own_weights(block).iter().enumerate() {
                    let (y, mu) = (block.y[row], scratch.means.mean.value[row]);
                    let is_single = weight == 1.0 && (y == 0.0 || y == 1.0);
                    let variance = family.variance(mu);
                    // A single trial's excess is exactly zero, as is that of a row at its limit.
                    if block.weights[row] == 0.0 || is_single && scratch.means.with_complement {
                        continue;
                    }
                    let skew = (y - mu) * family.variance_derivative(mu) / variance;
                    let excess =
                        variance.if_zero(0.0, weight * scratch.terms.pearson[row] - skew - 1.0);
                    let copies = block.weights[row] / weight;
                    *sum += copies * excess;
                    *squares += copies * excess * excess;
                    *grouped += copies;
                }
            })
        })?;
        if grouped == 0.0 {
            return refusal("a response of single trials, whose mean fixes its variance".into());
        }
        let (n, df_residual) = (self.nobs, self.df_residual());
        if df_residual <= 0.0 {
            return refusal("a fit with no residual degrees of freedom".into());
        }
        let statistic = sum / (n * (squares - sum * sum / n) / (n - 1.0)).sqrt();
        Ok(Overdispersion {
            dispersion: 1.0 + sum / n,
            statistic,
            p_value: normal::survival(statistic),
            pearson_chi_squared: self.pearson,
            df_residual,
            pearson_p_value: chi_squared::survival(self.pearson, df_residual),
        })
    }
}

impl fmt::Display for Overdispersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pearson = self.pearson_chi_squared;
        let ratio = pearson / self.df_residual;
        let [dispersion, z, pearson, ratio] =
            [self.dispersion, self.statistic, pearson, ratio].map(|value| number(value, 5));
        let [p, pearson_p] = [self.p_value, self.pearson_p_value].map(p_value);
        writeln!(f, "One-sided tests of overdispersion:")?;
        writeln!(f, "Moment test: dispersion {dispersion}, z = {z}, p-value {p}")?;
        let df = self.df_residual;
        write!(
            f,
            "Pearson's test: dispersion {ratio}, χ² = {pearson} on {df} degrees of freedom, "
        )?;
        write!(f, "p-value {pearson_p}")
    }
}
