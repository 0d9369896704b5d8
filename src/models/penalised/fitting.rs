//! The ways to fit: at one penalty, along a path, or with cross-validation.

use super::builder::ElasticNet;
use super::fit::PenalisedFit;
use super::model::PenalisedModel;
use super::options::{Folds, Penalties};
use super::path::Path;
use super::prepare::Training;
use super::validation::{Validation, validate};
use crate::data::{Data, Values};
use crate::design::Design;
use crate::error::Result;
use crate::formula::{Formula, Frame};
use crate::table::Table;

impl ElasticNet {
    /// Fits `y` on the columns of `x` at one penalty λ.
    ///
    /// # Errors
    ///
    /// Those of [`GlmBuilder::fit`](crate::GlmBuilder::fit) for faulty data;
    /// [`UnpenalisedSeparation`](crate::Error::UnpenalisedSeparation) if columns without a penalty
    /// separate the rows; and [`PenaltyNotConverged`](crate::Error::PenaltyNotConverged).
    pub fn fit<'a>(
        &self,
        x: impl Into<Design<'a>>,
        y: impl Into<Values<'a>>,
        penalty: f64,
    ) -> Result<PenalisedFit> {
        self.fit_data(&Data::new(x, y), penalty)
    }

    /// Fits data that may have weights, an offset or names, at one penalty λ.
    pub fn fit_data(&self, data: &Data, penalty: f64) -> Result<PenalisedFit> {
        self.path(data, &Penalties::Given(vec![penalty]))?.fit(0)
    }

    /// Fits a [`Formula`], or its text, to the complete rows of a table at one penalty λ.
    ///
    /// There is an intercept unless the formula or the builder removes it.
    pub fn fit_formula(
        &self,
        formula: impl Into<Formula>,
        table: &Table,
        penalty: f64,
    ) -> Result<PenalisedModel> {
        self.fit_frame(&self.frame(formula.into(), table)?, penalty)
    }

    /// Fits rows that are already encoded, at one penalty λ. The frame's formula decides whether
    /// there is an intercept, and a multinomial model needs a
    /// [categorical response](Formula::categorical_response).
    pub fn fit_frame(&self, frame: &Frame<'_>, penalty: f64) -> Result<PenalisedModel> {
        let path = self.trace(Training::of_frame(frame), &Penalties::Given(vec![penalty]))?;
        path.with_formula(frame).fit(0)
    }

    /// Fits at each of some penalties. That takes a few times as long as the last alone.
    pub fn path(&self, data: &Data, penalties: &Penalties) -> Result<Path> {
        self.trace(Training::of_data(data), penalties)
    }

    /// As [`path`](Self::path), for a formula and the complete rows of a table.
    pub fn path_formula(
        &self,
        formula: impl Into<Formula>,
        table: &Table,
        penalties: &Penalties,
    ) -> Result<Path<PenalisedModel>> {
        let frame = self.frame(formula.into(), table)?;
        Ok(self.trace(Training::of_frame(&frame), penalties)?.with_formula(&frame))
    }

    /// Fits a path, and measures each penalty by the deviance of rows that were held out.
    ///
    /// # Errors
    ///
    /// Those of [`fit`](Self::fit), within [`Error::Fold`](crate::Error::Fold) if they arise
    /// once a fold is held out.
    pub fn cross_validate(
        &self,
        data: &Data,
        penalties: &Penalties,
        folds: &Folds,
    ) -> Result<Validation> {
        self.validate(Training::of_data(data), penalties, folds)
    }

    /// As [`cross_validate`](Self::cross_validate), for a formula and the complete rows of a table.
    /// The formula learns its levels and knots once, from all the rows.
    pub fn cross_validate_formula(
        &self,
        formula: impl Into<Formula>,
        table: &Table,
        penalties: &Penalties,
        folds: &Folds,
    ) -> Result<Validation<PenalisedModel>> {
        let frame = self.frame(formula.into(), table)?;
        let validation =
            self.validate(Training::of_frame(&frame), penalties, &folds.within(&frame)?)?;
        Ok(validation.with_formula(&frame))
    }

    fn frame<'t>(&self, formula: Formula, table: &'t Table) -> Result<Frame<'t>> {
        let formula = if self.is_multinomial { formula.categorical_response() } else { formula };
        if self.shared.intercept { formula } else { formula.without_intercept() }.frame(table)
    }

    fn trace(&self, rows: Training, penalties: &Penalties) -> Result<Path> {
        penalties.check()?;
        self.with_problem(rows, |problem, sample, description| {
            Ok(Path::new(description, problem.trace(sample, penalties)?))
        })
    }

    fn validate(&self, rows: Training, penalties: &Penalties, folds: &Folds) -> Result<Validation> {
        penalties.check()?;
        self.with_problem(rows, |problem, sample, description| {
            let is_binary = || sample.y.iter().all(|&y| y == 0.0 || y == 1.0);
            let is_stratified =
                self.is_multinomial || (self.shared.family.is_binomial() && is_binary());
            let (count, folds) = folds.assign(sample, problem.data, is_stratified)?;
            let path = Path::new(description, problem.trace(sample, penalties)?);
            validate(problem, sample, path, count, &folds)
        })
    }
}
