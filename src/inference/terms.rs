//! Testing the terms of one model.

use std::ops::Range;

use super::anova::{Anova, AnovaLine, Stage, TermTest};
use super::fitted::Fitted;
use super::wald::Whitened;
use crate::data::Data;
use crate::error::{Error, Result};
use crate::fit::FitResult;

/// A name, and the columns of `x` that it stands for.
pub(crate) type Group<'a> = (&'a str, Range<usize>);

const METHOD: &str = "an analysis of deviance";

impl FitResult {
    /// Tests each column of the fitted rows.
    ///
    /// ```
    /// use glmfit::{Data, Family, Glm, inference::TermTest, ndarray::array};
    ///
    /// let x = array![[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]];
    /// let data = Data::new(&x, &[12.0, 30.0, 15.0, 33.0]).names(["urban", "young"]);
    /// let table = Glm::builder(Family::Poisson).fit_data(&data)?.anova(&data, TermTest::Drop)?;
    /// assert!(table.terms[0].p_value < 0.001 && table.terms[1].p_value > 0.5);
    /// # Ok::<(), glmfit::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Unless the tests are Wald's, [`Error::OtherRows`] for rows that are not the fitted ones, and
    /// [`Error::Combination`] for a robust covariance, Firth's method or a fit that stopped early.
    pub fn anova(&self, data: &Data, method: TermTest) -> Result<Anova> {
        self.anova_of_groups(data, method, &self.single_columns())
    }

    /// Tests groups of columns, such as a factor's dummies. Each has a name and a range of the
    /// columns of `x`. A column in no group stays in every model.
    pub fn anova_of_groups(
        &self,
        data: &Data,
        method: TermTest,
        groups: &[(&str, Range<usize>)],
    ) -> Result<Anova> {
        self.check_groups(groups)?;
        match method {
            TermTest::Sequential => self.refitting(METHOD, data, |rows| rows.add_in_turn(groups)),
            TermTest::Drop => self.refitting(METHOD, data, |rows| rows.drop_each(groups)),
            TermTest::Wald => self.wald_of_groups(groups),
        }
    }

    pub(super) fn single_columns(&self) -> Vec<Group<'_>> {
        let names = self.names.iter().skip(usize::from(self.has_intercept()));
        names.enumerate().map(|(column, name)| (name.as_str(), column..column + 1)).collect()
    }

    pub(super) fn check_groups(&self, groups: &[Group]) -> Result<()> {
        let width = self.predictor.coefficients.len() - 1;
        groups.iter().try_for_each(|(_, Range { start, end })| {
            let expected = "beyond its start, and at most the number of columns";
            let is_valid = start < end && *end <= width;
            Error::check_option(is_valid, "the end of a group of columns", *end as f64, expected)
        })
    }

    fn wald_of_groups(&self, groups: &[Group]) -> Result<Anova> {
        self.needed_root("a Wald test")?;
        let line = |(term, columns): &Group| {
            let raw = 1 + columns.start..1 + columns.end;
            let df = raw.len() - self.aliased_columns().filter(|at| raw.contains(at)).count();
            let chi_squared = self.whiten(columns).map_or(f64::NAN, |all| all.chi_squared());
            let (statistic, p_value) = self.judge(chi_squared, df);
            AnovaLine {
                term: (*term).into(),
                df,
                deviance: f64::NAN,
                df_residual: self.df_residual() + df as f64,
                residual_deviance: f64::NAN,
                statistic,
                p_value,
            }
        };
        let table = Anova::new(self, TermTest::Wald, "(whole model)", self.stage());
        Ok(Anova { terms: groups.iter().map(line).collect(), ..table })
    }

    /// The distance from zero of these columns' coefficients, the aliased ones apart. There is none
    /// if one is separated, or if their covariance is singular.
    fn whiten(&self, columns: &Range<usize>) -> Option<Whitened> {
        let (root, first) = (self.root.as_ref()?, usize::from(!self.has_intercept()));
        let mut whitened = Whitened::default();
        for raw in 1 + columns.start..1 + columns.end {
            let estimate = self.coefficients[raw - first];
            let is_usable = match estimate.is_finite() {
                true => whitened.add(root.row(raw).to_vec(), estimate),
                false => self.aliased_columns().any(|column| column == raw),
            };
            is_usable.then_some(())?;
        }
        Some(whitened)
    }
}

impl Fitted<'_> {
    /// The fit without these groups. An aliased column may take the place of one that goes.
    fn without(
        &self,
        groups: &[Group],
        start: Option<&[f64]>,
    ) -> Result<(Stage, Option<Vec<f64>>)> {
        let (fit, mut held) = (self.fit, vec![None; self.basis.plain()]);
        held[0] = (!fit.has_intercept()).then_some(0.0);
        groups.iter().for_each(|(_, columns)| held[1..][columns.clone()].fill(Some(0.0)));
        if held[1..].iter().all(Option::is_some) {
            let rank = usize::from(fit.has_intercept());
            return Ok((Stage { deviance: fit.null_deviance, rank }, None));
        }
        if groups.is_empty() {
            return Ok((fit.stage(), None));
        }
        let free = held.iter().filter(|value| value.is_none()).count().min(fit.rank);
        Ok(match self.refit(&held, start)? {
            Some(refit) => {
                (Stage { deviance: refit.deviance, rank: refit.rank }, Some(refit.coefficients))
            }
            None => (Stage { deviance: f64::NAN, rank: free }, None),
        })
    }

    fn add_in_turn(&self, groups: &[Group]) -> Result<Anova> {
        let (mut before, mut start) = self.without(groups, None)?;
        let name = if start.is_some() { "(other columns)" } else { "(null model)" };
        let mut table = Anova::new(self.fit, TermTest::Sequential, name, before);
        for (index, (term, _)) in groups.iter().enumerate() {
            let after;
            (after, start) = self.without(&groups[index + 1..], start.as_deref())?;
            table.terms.push(self.fit.line(term, before, after, before.deviance - after.deviance));
            before = after;
        }
        Ok(table)
    }

    fn drop_each(&self, groups: &[Group]) -> Result<Anova> {
        let (fit, whole) = (self.fit, self.fit.stage());
        let mut table = Anova::new(fit, TermTest::Drop, "(whole model)", whole);
        for group in groups {
            // The Wald test's quadratic says where the smaller fit is, unless that is far away.
            let is_near = |all: &Whitened| all.chi_squared() * fit.dispersion <= 0.2 * fit.deviance;
            let near = fit.whiten(&group.1).filter(is_near).zip(fit.root.as_ref());
            let start = near.map(|(whitened, root)| {
                (&ndarray::aview1(&fit.predictor.coefficients) - whitened.shortest_step(root))
                    .to_vec()
            });
            let (smaller, _) = self.without(std::slice::from_ref(group), start.as_deref())?;
            table.terms.push(fit.line(group.0, whole, smaller, smaller.deviance - whole.deviance));
        }
        Ok(table)
    }
}
