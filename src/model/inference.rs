//! Inference and diagnostics for a model fitted through a formula.
//!
//! Each method encodes the table again, and hands the rows to its namesake on [`FitResult`].

use std::ops::Range;

use ndarray::{Array1, Array2};

use super::{Model, on_frame};
use crate::error::{Error, Result};
use crate::fit::{Covariance, FitResult};
use crate::formula::{Frame, Term};
use crate::inference::{
    Anova, Glance, Influence, Overdispersion, Residual, TermTest, Tidy, VarianceInflation, WaldTest,
};
use crate::table::{MISSING, Table};

impl Model {
    pub(crate) fn with_frame<T>(
        &self,
        table: &Table,
        work: impl FnOnce(&Frame) -> Result<T>,
    ) -> Result<T> {
        on_frame(&self.encoding, table, work)
    }

    fn with_fit(&self, fit: FitResult) -> Self {
        Self { fit, ..self.clone() }
    }

    /// See [`FitResult::tidy`].
    pub fn tidy(&self, level: f64) -> Result<Tidy> {
        self.fit.tidy(level)
    }

    /// See [`FitResult::tidy_profile`].
    pub fn tidy_profile(&self, table: &Table, level: f64) -> Result<Tidy> {
        self.with_frame(table, |frame| self.fit.tidy_profile(frame.data(), level))
    }

    /// See [`FitResult::profile_intervals`].
    pub fn profile_intervals(&self, table: &Table, level: f64) -> Result<Array2<f64>> {
        self.with_frame(table, |frame| self.fit.profile_intervals(frame.data(), level))
    }

    /// See [`FitResult::profile_interval`].
    pub fn profile_interval(&self, table: &Table, name: &str, level: f64) -> Result<[f64; 2]> {
        self.with_frame(table, |frame| self.fit.profile_interval(frame.data(), name, level))
    }

    /// See [`FitResult::glance`].
    pub fn glance(&self) -> Glance {
        self.fit.glance()
    }

    /// See [`FitResult::summary`].
    pub fn summary(&self, tidy: &Tidy) -> String {
        self.heading() + &self.fit.summary(tidy)
    }

    /// See [`FitResult::with_covariance`].
    pub fn with_covariance(&self, table: &Table, kind: Covariance) -> Result<Self> {
        let fit = self.with_frame(table, |frame| self.fit.with_covariance(frame.data(), kind))?;
        Ok(self.with_fit(fit))
    }

    /// [`FitResult::with_clusters`], with the labels in a column of any type. A fitted row must
    /// have one: [`Formula::require`](crate::Formula::require) leaves out those that do not.
    pub fn with_clusters(&self, table: &Table, column: &str) -> Result<Self> {
        let column = table.column(column)?;
        let fit = self.with_frame(table, |frame| {
            let rows = frame.rows().iter();
            let labels: Vec<f64> = match column.numbers().filter(|_| !column.has_codes()) {
                Some(numbers) => rows.map(|&row| numbers[row] + 0.0).collect(),
                None => {
                    let factor = column.to_factor();
                    let label = |code| if code == MISSING { f64::NAN } else { f64::from(code) };
                    rows.map(|&row| label(factor.codes[row])).collect()
                }
            };
            if let Some(index) = labels.iter().position(|label| label.is_nan()) {
                let (row, value) = (frame.source_row(index), f64::NAN);
                return Err(Error::Value { what: "the cluster", row, value, expected: "present" });
            }
            self.fit.with_clusters(frame.data(), labels.into_iter().map(f64::to_bits))
        })?;
        Ok(self.with_fit(fit))
    }

    /// See [`FitResult::wald_test`].
    pub fn wald_test(
        &self,
        hypotheses: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<WaldTest> {
        self.fit.wald_test(hypotheses)
    }

    /// Tests the formula's terms on the table that was fitted. Unless they are added in turn, a
    /// term that is part of an interaction is not tested.
    ///
    /// ```
    /// use glmfit::{Family, Glm, Table, inference::TermTest};
    ///
    /// let looms = Table::new()
    ///     .with("breaks", [45, 24, 25, 28, 29, 19])?
    ///     .with("wool", ["a", "a", "a", "b", "b", "b"])?
    ///     .with("tension", ["low", "mid", "top", "low", "mid", "top"])?;
    /// let model = Glm::builder(Family::Poisson).fit_formula("breaks ~ wool + tension", &looms)?;
    /// let table = model.anova(&looms, TermTest::Drop)?;
    /// assert_eq!(table.get("tension").unwrap().df, 2);
    /// # Ok::<(), glmfit::Error>(())
    /// ```
    pub fn anova(&self, table: &Table, method: TermTest) -> Result<Anova> {
        let terms = self.encoding.terms();
        let is_tested = |term: &&Term| {
            method == TermTest::Sequential || !terms.iter().any(|other| term.is_marginal_to(other))
        };
        let groups = groups(terms.iter().filter(is_tested));
        self.with_frame(table, |frame| self.fit.anova_of_groups(frame.data(), method, &groups))
    }

    /// The [variance inflation](FitResult::variance_inflation) of each term.
    pub fn variance_inflation(&self) -> Result<VarianceInflation> {
        self.fit.inflation_of_groups(&groups(self.encoding.terms().iter()))
    }

    /// [`FitResult::deviance_on`] the complete rows of a table.
    pub fn deviance_on(&self, table: &Table) -> Result<f64> {
        self.with_frame(table, |frame| self.fit.deviance_on(frame.data()))
    }

    /// See [`FitResult::overdispersion`].
    pub fn overdispersion(&self, table: &Table) -> Result<Overdispersion> {
        self.with_frame(table, |frame| self.fit.overdispersion(frame.data()))
    }

    /// [`FitResult::residuals`] for each row of the table, with NaN where it is incomplete.
    pub fn residuals(&self, table: &Table, kind: Residual) -> Result<Array1<f64>> {
        self.with_frame(table, |frame| Ok(spread(frame, self.fit.residuals(frame.data(), kind)?)))
    }

    /// [`FitResult::influence`] for each row of the table, with NaN where it was not fitted.
    pub fn influence(&self, table: &Table) -> Result<Influence> {
        self.with_frame(table, |frame| {
            Ok(self.fit.influence(frame.data())?.map(|column| spread(frame, column)))
        })
    }

    /// [`FitResult::leverage`] for each row of the table, with NaN where it was not fitted.
    pub fn leverage(&self, table: &Table) -> Result<Array1<f64>> {
        self.with_frame(table, |frame| Ok(spread(frame, self.fit.leverage(frame.data())?)))
    }

    /// [`FitResult::cooks_distance`] for each row of the table, with NaN where it was not fitted.
    pub fn cooks_distance(&self, table: &Table) -> Result<Array1<f64>> {
        Ok(self.influence(table)?.cooks_distance)
    }
}

impl Anova {
    /// As [`of_fits`](Self::of_fits), with each model named by its formula.
    ///
    /// A variable with missing values leaves the larger model fewer rows, which is refused. Give
    /// its name to the smaller formula's [`require`](crate::Formula::require).
    pub fn of_models<'a>(models: impl IntoIterator<Item = &'a Model>) -> Result<Self> {
        let models: Vec<_> = models.into_iter().collect();
        let name = |model: &Model| model.encoding.formula().trim().to_owned();
        let table = Self::of_named_fits(models.iter().map(|it| (name(it), &it.fit)).collect())?;
        for (a, b) in models.iter().zip(&models[1..]) {
            // Indices mean the same only in one table, and a saved model has none.
            let is_one_table = a.counts.total == b.counts.total && a.rows.len() == b.rows.len();
            if is_one_table && a.rows != b.rows {
                let reason = "missing values leave them different rows".into();
                return Err(Error::NotNested { reason });
            }
        }
        Ok(table)
    }
}

fn groups<'a>(terms: impl Iterator<Item = &'a Term>) -> Vec<(&'a str, Range<usize>)> {
    terms.map(|term| (term.label(), term.columns())).collect()
}

/// Puts a figure for each row of the frame at its row of the table.
fn spread(frame: &Frame, figures: Array1<f64>) -> Array1<f64> {
    if figures.len() == frame.table().nrows() {
        return figures;
    }
    let mut all = Array1::from_elem(frame.table().nrows(), f64::NAN);
    frame.rows().iter().zip(figures).for_each(|(&row, figure)| all[row] = figure);
    all
}
