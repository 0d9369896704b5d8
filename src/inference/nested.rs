//! Comparing fits of which each contains the last.

use super::anova::{Anova, TermTest};
use crate::error::{Error, Result};
use crate::fit::FitResult;

impl Anova {
    /// Likelihood-ratio tests between nested fits, from the lowest rank to the highest.
    ///
    /// They are refused if their rows, families or links differ, or if their ranks and deviances
    /// show that they are not nested. Beyond that, nesting is taken on trust.
    ///
    /// ```
    /// use glmfit::{Family, Glm, inference::Anova, ndarray::{array, s}};
    ///
    /// let x = array![[1.0, 1.0], [2.0, 4.0], [3.0, 9.0], [4.0, 16.0]];
    /// let y = array![5.0, 20.0, 22.0, 6.0];
    /// let line = Glm::fit(x.slice(s![.., ..1]), &y, Family::Poisson)?;
    /// let curve = Glm::fit(&x, &y, Family::Poisson)?;
    /// assert!(Anova::of_fits([&line, &curve])?.terms[0].p_value < 0.001);
    /// # Ok::<(), glmfit::Error>(())
    /// ```
    pub fn of_fits<'a>(fits: impl IntoIterator<Item = &'a FitResult>) -> Result<Self> {
        Self::of_named_fits((1..).map(|place| format!("model {place}")).zip(fits).collect())
    }

    pub(crate) fn of_named_fits(mut fits: Vec<(String, &FitResult)>) -> Result<Self> {
        fits.iter()
            .try_for_each(|(_, fit)| fit.check_likelihood_ratio("an analysis of deviance"))?;
        fits.sort_by_key(|(_, fit)| fit.rank);
        let [(name, smallest), .., (_, largest)] = &fits[..] else {
            let (what, value) = ("the number of models to compare", fits.len() as f64);
            return Err(Error::Argument { what, value, expected: "at least 2" });
        };
        let mut table = Self::new(largest, TermTest::Sequential, name, smallest.stage());
        for ((_, smaller), (name, larger)) in fits.iter().zip(&fits[1..]) {
            let change = gain(smaller, larger).map_err(|reason| Error::NotNested { reason })?;
            table.terms.push(largest.line(name, smaller.stage(), larger.stage(), change));
        }
        Ok(table)
    }
}

/// The fall in deviance from one fit to the other, or why that means nothing.
fn gain(smaller: &FitResult, larger: &FitResult) -> Result<f64, String> {
    // Each estimate of θ gives its deviance another scale, so only the likelihoods compare.
    let has_own_theta = |fit: &FitResult| fit.theta_standard_error().is_some();
    let by_likelihood = has_own_theta(smaller) && has_own_theta(larger);
    if smaller.family != larger.family && !by_likelihood || smaller.link() != larger.link() {
        return Err("their families or links differ; compare them by AIC, or test a Poisson fit \
                    with `overdispersion`"
            .into());
    }
    let size = larger.totals[1].abs() + 1e3 * (larger.totals[0] * larger.deviance).sqrt();
    if let Some(difference) = smaller.difference_from(larger.nobs, larger.totals, size) {
        return Err(difference);
    }
    let has_plain_null = |fit: &FitResult| fit.has_intercept() && !fit.has_offset();
    let share_a_null = has_plain_null(smaller) && has_plain_null(larger) && !by_likelihood;
    if share_a_null && (smaller.null_deviance / larger.null_deviance - 1.0).abs() > 1e-9 {
        return Err("the responses differ".into());
    }
    if smaller.rank == larger.rank {
        return Err(format!("two of them have rank {}", larger.rank));
    }
    let gain = match by_likelihood {
        true => 2.0 * (larger.log_likelihood - smaller.log_likelihood),
        false => smaller.deviance - larger.deviance,
    };
    if gain < -1e-7 * larger.deviance.max(1e-3 * larger.null_deviance) {
        return Err("the one of higher rank fits worse".into());
    }
    Ok(gain)
}
