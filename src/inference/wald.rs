//! Wald tests of linear hypotheses.

use std::fmt;

use ndarray::{Array1, Array2, ArrayView2, aview1};
use serde::Serialize;

use super::figure::figure;
use super::hypothesis;
use super::tidy::Tidy;
use crate::data::Values;
use crate::distribution::fisher;
use crate::error::{Error, Result};
use crate::fit::FitResult;
use crate::linalg::{add_scaled, dot};
use crate::text::{number, p_value, printable};

/// A joint test that Lβ = c.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WaldTest {
    /// χ² if the dispersion is fixed. Otherwise F, which is χ² over `df`.
    #[serde(serialize_with = "figure")]
    pub statistic: f64,
    /// The number of hypotheses that do not follow from the others.
    pub df: usize,
    /// The upper tail of the statistic.
    #[serde(serialize_with = "figure")]
    pub p_value: f64,
    /// Each hypothesis alone: its left side less its right, with 95% limits.
    pub differences: Tidy,
}

/// Differences from a hypothesis, rotated so that they are independent and of variance 1.
#[derive(Default)]
pub(super) struct Whitened {
    /// Orthonormal combinations of the columns of the covariance's root.
    axes: Vec<Vec<f64>>,
    scores: Vec<f64>,
}

impl Whitened {
    /// Adds a difference whose variance is ‖spread‖², by Gram and Schmidt's method. It is `false`
    /// if the earlier ones leave that no variance, yet do not account for it.
    pub fn add(&mut self, mut spread: Vec<f64>, mut difference: f64) -> bool {
        let (whole, mut size) = (dot(&spread, &spread).sqrt(), difference.abs());
        // A second sweep removes what rounding left in the first.
        for (axis, score) in [(); 2].iter().flat_map(|()| self.axes.iter().zip(&self.scores)) {
            let share = dot(axis, &spread);
            add_scaled(&mut spread, -share, axis);
            (difference, size) = (difference - share * score, size + (share * score).abs());
        }
        let left = dot(&spread, &spread).sqrt();
        if left <= 1e-11 * whole {
            return difference.abs() <= 1e-8 * (size + whole);
        }
        self.axes.push(spread.iter().map(|part| part / left).collect());
        self.scores.push(difference / left);
        true
    }

    pub fn df(&self) -> usize {
        self.scores.len()
    }

    pub fn chi_squared(&self) -> f64 {
        dot(&self.scores, &self.scores)
    }

    /// What to take from the raw coefficients to meet the hypothesis at the least cost.
    pub fn shortest_step(&self, root: &Array2<f64>) -> Array1<f64> {
        let mut step = vec![0.0; root.ncols()];
        let parts = self.axes.iter().zip(&self.scores);
        parts.for_each(|(axis, &score)| add_scaled(&mut step, score, axis));
        root.dot(&aview1(&step))
    }
}

impl FitResult {
    /// Tests hypotheses together, each a linear equation in the coefficients' [names](Self::names),
    /// such as `"a = b"` or `"2 * a + b = 1"`. With no `=`, the right side is zero.
    ///
    /// ```
    /// use glmfit::{Data, Family, Glm, ndarray::array};
    ///
    /// let x = array![[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]];
    /// let data = Data::new(&x, &[10.0, 30.0, 60.0]).names(["low", "high"]);
    /// let test = Glm::builder(Family::Poisson).fit_data(&data)?.wald_test(["high = low"])?;
    /// assert!((test.statistic - 20.0 * 2f64.ln().powi(2)).abs() < 1e-7);
    /// # Ok::<(), glmfit::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Hypothesis`] for one that cannot be read, contradicts the others, or names an
    /// aliased or separated coefficient.
    pub fn wald_test(
        &self,
        hypotheses: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<WaldTest> {
        let read = |text: &str| {
            let (multiples, value) = hypothesis::parse(text, &self.names)?;
            Ok((text.trim().to_owned(), multiples, value))
        };
        self.test(hypotheses.into_iter().map(|text| read(text.as_ref())).collect::<Result<_>>()?)
    }

    /// Tests that `contrasts` × β = `values`. The matrix has a column for each coefficient.
    pub fn wald_test_matrix<'a>(
        &self,
        contrasts: impl Into<ArrayView2<'a, f64>>,
        values: impl Into<Values<'a>>,
    ) -> Result<WaldTest> {
        let (contrasts, values) = (contrasts.into(), values.into().0);
        let each = "coefficient";
        Error::check_length("a row of the contrasts", contrasts.ncols(), self.names.len(), each)?;
        Error::check_length("the values", values.len(), contrasts.nrows(), "contrast")?;
        let rows = contrasts.rows().into_iter().zip(&values).zip(1..);
        self.test(rows.map(|((row, &c), at)| (format!("contrast {at}"), row.to_vec(), c)).collect())
    }

    fn test(&self, hypotheses: Vec<(String, Vec<f64>, f64)>) -> Result<WaldTest> {
        let count = hypotheses.len() as f64;
        Error::check_option(count > 0.0, "the number of hypotheses", count, "at least 1")?;
        let (root, first) = (self.needed_root("a Wald test")?, usize::from(!self.has_intercept()));
        let (mut whitened, mut differences, mut errors) = (Whitened::default(), vec![], vec![]);
        for (text, multiples, value) in &hypotheses {
            let fault = |reason: &str| {
                Err(Error::Hypothesis { hypothesis: text.clone(), reason: reason.into() })
            };
            if !(value + multiples.iter().sum::<f64>()).is_finite() {
                return fault("its numbers must be finite");
            }
            if multiples.iter().all(|&multiple| multiple == 0.0) {
                return fault("it involves no coefficient");
            }
            let (mut spread, mut difference) = (Array1::zeros(root.ncols()), -value);
            for (index, &multiple) in multiples.iter().enumerate().filter(|(_, m)| **m != 0.0) {
                if !self.coefficients[index].is_finite() {
                    let name = printable(&self.names[index]);
                    return fault(&format!("`{name}` is aliased or separated"));
                }
                spread.scaled_add(multiple, &root.row(first + index));
                difference += multiple * self.coefficients[index];
            }
            differences.push(difference);
            errors.push(spread.dot(&spread).sqrt());
            if !whitened.add(spread.to_vec(), difference) {
                return fault(
                    "it contradicts the other hypotheses, or the covariance has too low a rank, as \
                     with fewer clusters than hypotheses",
                );
            }
        }
        let (statistic, p_value) = self.judge(whitened.chi_squared(), whitened.df());
        let labels = hypotheses.into_iter().map(|(text, ..)| text);
        let differences = self.tabulate(labels, &differences, &errors, 0.95)?;
        Ok(WaldTest { statistic, df: whitened.df(), p_value, differences })
    }

    /// The statistic to report, χ² or F, and its p-value.
    pub(super) fn judge(&self, chi_squared: f64, df: usize) -> (f64, f64) {
        if df == 0 {
            return (f64::NAN, f64::NAN);
        }
        let f = chi_squared / df as f64;
        let statistic = if self.df_tests().is_infinite() { chi_squared } else { f };
        (statistic, fisher::survival(f, df as f64, self.df_tests()))
    }

    /// The root of the covariance, without which there is no `method`.
    pub(super) fn needed_root(&self, method: &str) -> Result<&Array2<f64>> {
        self.root.as_ref().ok_or_else(|| Error::combination(method, "a fit that has no covariance"))
    }
}

impl fmt::Display for WaldTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (df, residual) = (self.df, self.differences.df_tests);
        let statistic = number(self.statistic, 5);
        writeln!(f, "{}\n", self.differences)?;
        if residual.is_infinite() {
            write!(f, "Joint Wald test: χ² = {statistic} on {df}")?;
        } else {
            write!(f, "Joint Wald test: F = {statistic} on {df} and {residual}")?;
        }
        write!(f, " degrees of freedom, p-value {}", p_value(self.p_value))
    }
}
